"""The results file as a whole."""

from dataclasses import dataclass, field

from roc_report.results.comparisons import Comparison
from roc_report.results.models import Model, Screen
from roc_report.results.monitoring import Check, History
from roc_report.results.study import Notice, Predictor, Provenance, Rows, Study, Timeline
from roc_report.stats.estimate import ChiSquare

FORMAT_VERSION = 1
GENERATOR = "roc-report"


@dataclass(frozen=True, kw_only=True, repr=False)
class Results:
    generator: str = GENERATOR
    format_version: int = FORMAT_VERSION
    title: str
    author: str | None
    study: Study
    rows: Rows
    predictors: list[Predictor]
    models: list[Model]
    """In config order."""
    ranking: list[str]
    """The detailed models, best leading AUC first; then those that could not be validated, and those without an AUC."""
    comparisons: list[Comparison]
    reference: str | None
    """Set where each model was compared with this one, and not with all the others."""
    overall_test: ChiSquare | None
    """Whether three or more AUCs differ at all."""
    notices: list[Notice]
    notes: dict[str, str]
    provenance: Provenance
    checks: list[Check] = field(default_factory=list)
    history: History | None = None
    screens: list[Screen] = field(default_factory=list)
    timeline: Timeline | None = None
    ranked_on: str | None = None
    """Where the models' rows differ: a sentence on the rows that `ranking` rests on."""

    def __repr__(self) -> str:
        return f"<Results {self.title[:80]!r}: {self.rows.used:,} cases, {len(self.models):,} models>"

    @property
    def passed(self) -> bool:
        return all(check.passed is not False for check in self.checks)

    def model(self, name: str) -> Model:
        for model in self.models:
            if model.name == name:
                return model
        raise KeyError(name)

    def comparison(self, one: str, other: str) -> Comparison | None:
        return next((pair for pair in self.comparisons if {pair.a, pair.b} == {one, other}), None)
