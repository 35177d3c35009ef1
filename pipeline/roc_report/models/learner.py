"""What every kind of model offers, so that no other code need know the kinds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from roc_report.config.cutoffs import CutoffSpec, constraint
from roc_report.config.model import GrayZone, ModelEntry, Term
from roc_report.config.schema import Config
from roc_report.dataset.data import Place
from roc_report.dataset.rows import UsedRows
from roc_report.errors import Problems
from roc_report.models.sample import Columns, Sample
from roc_report.models.scales import Scale
from roc_report.results.fits import Fit, Imputation
from roc_report.results.models import Traits
from roc_report.results.study import Notice
from roc_report.stats.arrays import Flags, Floats
from roc_report.stats.estimate import ChiSquare
from roc_report.stats.fold_fits import FoldScores
from roc_report.stats.splits import Partition
from roc_report.stats.table import ScoreTable
from roc_report.workers import Workers

StoredFloats = Annotated[
    Floats,
    PlainValidator(lambda numbers: np.array(numbers, dtype=np.float64)),
    PlainSerializer(lambda array: array.tolist()),
]
"""Lists of numbers, in a results file."""


@dataclass(frozen=True, eq=False)
class ModelSpec:
    """One model of the report, as the config describes it."""

    name: str
    kind: "type[Learner]"
    terms: tuple[Term, ...]
    cutoffs: tuple[CutoffSpec, ...]
    entry: Any
    """Has the kind's `Settings`."""
    config: Config
    index: int
    """Of the entry, in the config."""
    place: Place
    """For the entry's keys."""
    levels: list[str] | None = None
    swept: bool = False
    """Its columns came from `all` or a pattern, so those that do not suit are passed over and not refused."""

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for term in self.terms for column in term.columns))

    @property
    def traits(self) -> Traits:
        return self.kind.traits

    @property
    def screened(self) -> bool:
        return self.kind.screens

    @property
    def direction(self) -> str:
        return str(self.entry.direction or ("auto" if self.screened else "higher"))

    @property
    def cutoffs_listed(self) -> bool:
        return self.traits.ranks and bool(self.entry.cutoffs or self.config.cutoffs)

    @property
    def main_cutoff(self) -> int:
        """Of the defaults, the chosen one comes last."""
        return 0 if self.cutoffs_listed else len(self.cutoffs) - 1

    @property
    def gray_zone(self) -> GrayZone | None:
        return (self.entry.gray_zone or self.config.gray_zone) if self.traits.ranks else None

    @property
    def bands(self) -> int | list[float] | None:
        return (self.entry.bands or self.config.bands) if self.traits.ranks else None


class Fitted:
    """All that a model learnt from its training rows."""

    scale: Scale
    degrees: int = 0
    """How many numbers its ranking took from the data."""

    def score(self, columns: Columns) -> Floats:
        """Higher is positive. NaN where an input is missing."""
        raise NotImplementedError

    @property
    def inputs(self) -> dict[str, Sequence[str] | None]:
        """The columns that it scores by, each with the labels that it knows if it reads labels."""
        return {self.scale.label: self.scale.levels}

    @property
    def quick(self) -> bool:
        """Whether it can be fitted again some hundreds of times."""
        return False

    @property
    def fills_gaps(self) -> bool:
        return False

    def for_new_cases(self) -> "Fitted":
        """With no more than it needs to score them."""
        return self

    def test_against(self, smaller: "Learner") -> ChiSquare | None:
        """Whether it fits its training rows better than a model that is nested in it."""
        return None


class Refit(NamedTuple):
    fitted: Fitted
    scores: Floats
    """Of every row of the sample, those that it did not learn from too."""
    table: ScoreTable | None = None
    """Of those scores, for the fit to the whole sample."""


class FoldFits(NamedTuple):
    fitted: list[Fitted]
    scores: FoldScores


Refitter = Callable[[Floats], list[Refit]]
"""From training sets to their fits. A training set is a row of weights, one for each row of the sample."""


class Learner:
    key: ClassVar[str]
    """The config's word for the kind."""
    Settings: ClassVar[type[ModelEntry]]
    traits: ClassVar[Traits]
    screens: ClassVar[bool] = False
    """Whether an entry gives one model for each of its columns."""

    def __init__(self, spec: ModelSpec, used: UsedRows) -> None:
        self.spec, self.used, self.data = spec, used, used.data

    @classmethod
    def is_meant(cls, entry: Any) -> bool:
        return getattr(entry, cls.key) is not None

    @classmethod
    def terms_of(cls, entry: Any) -> list[Term]:
        written = getattr(entry, cls.key)
        return list(map(Term.of, written if isinstance(written, list) else [written]))

    @property
    def kind(self) -> str:
        """As the results name it."""
        return self.key

    @property
    def learns(self) -> bool:
        """Whether its scores depend on the training rows."""
        return self.traits.fitted

    @property
    def cutoffs(self) -> tuple[CutoffSpec, ...]:
        """The model's own, then the gray zone's two."""
        if not (zone := self.spec.gray_zone):
            return self.spec.cutoffs
        ends = constraint("min_sensitivity", zone.sensitivity), constraint("min_specificity", zone.specificity)
        return self.spec.cutoffs + ends

    @cached_property
    def categories(self) -> set[str]:
        """The columns that are read as labels."""
        declared = {term.columns[0] for term in self.spec.terms if term.form == "category"}
        plain = (
            column for term in self.spec.terms if term.form in ("column", "interaction") for column in term.columns
        )
        return declared | {column for column in plain if self.data[column].is_text}

    def gaps(self, column: str) -> Flags:
        return self.data.labels(column).codes < 0 if column in self.categories else np.isnan(self.data.numbers(column))

    @cached_property
    def present(self) -> Flags | None:
        """The dataset's rows that it can score. None for all."""
        missing, problems = np.zeros(self.data.size, dtype=bool), Problems()
        for column in self.spec.columns:
            with problems.gathering():
                missing |= self.gaps(column)
        problems.raise_any()
        return ~missing if missing.any() else None

    def usable(self, rows: Columns) -> Flags | None:
        return None if self.present is None else rows.of(self.present)

    def check(self, sample: Sample) -> None:
        """Refuses values that it cannot use, among its training and test rows."""

    def fit(self, sample: Sample) -> Fitted:
        raise NotImplementedError

    def out_of_sample(self, fitted: Any, sample: Sample) -> Floats:
        """For a `flexible` kind: scores of a fit's own rows that are spread as those of new cases would be."""
        raise NotImplementedError

    def refitter(self, sample: Sample, whole: Refit) -> Refitter:
        """For folds and resamples of a sample. A kind may have a quicker way, from its fit to the `whole`."""

        def refit(weight: Floats) -> Refit:
            fitted = self.fit(sample.weighted(weight))
            return Refit(fitted, fitted.score(sample))

        return lambda weights: list(map(refit, weights))

    def fit_folds(self, whole: Refit, folds: Partition, workers: Workers) -> FoldFits | None:
        """All of them at once, where a kind can and that is quicker."""
        return None

    @property
    def span(self) -> frozenset[object]:
        """What it can express as an unpenalized logistic fit. It is nested in a fit whose span is larger."""
        return frozenset()

    def regressors(self, sample: Sample) -> list[Floats]:
        """With a `span`: its columns in that fit, but for the intercept."""
        raise NotImplementedError

    def summary(self, sample: Sample, whole: Refit, refits: Sequence[Any], workers: Workers) -> Fit | None:
        """Its coefficients, and how well they fit. `refits` are the folds' fits."""
        return None

    def imputation(self, rows: Sample) -> Imputation | None:
        """The gaps that it fills in these rows."""
        return None

    def notices(self, sample: Sample, fitted: Fitted, refits: Sequence[Fitted], test: Sample | None) -> list[Notice]:
        return []
