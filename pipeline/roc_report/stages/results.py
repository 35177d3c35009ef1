"""Everything that a run finds. These records are the results JSON, field for field (docs/results.md)."""

from dataclasses import dataclass, field
from typing import Literal

from roc_report.stats.estimate import ChiSquare, Estimate, Measured, Undefined

FORMAT_VERSION = 1
GENERATOR = "roc-report"
AnyEstimate = Estimate | Measured | Undefined
"""Spelt out so that a stored estimate is read back with all its fields."""


@dataclass(frozen=True)
class Notice:
    code: str
    model: str | None
    text: str
    """Whole sentences that name their model, so that they can stand anywhere."""
    about: str = "data"
    """The section whose numbers it concerns."""
    serious: bool = False
    """Whether it changes how the headline should be read."""


@dataclass(frozen=True)
class LeftOut:
    reason: str
    """A phrase: "outcome is missing", "age is outside keep"."""
    model: str | None
    """None where the cases are left out of every model."""
    positive: int
    negative: int
    other: int
    """Cases of neither class, or with no outcome."""


@dataclass(frozen=True)
class Rows:
    """With `count`, these are cases; `records` is always the number of rows in the table."""

    records: int
    read: int
    used: int
    positive: int
    negative: int
    prevalence: float
    clusters: int | None
    left_out: list[LeftOut]


@dataclass(frozen=True)
class Validation:
    kind: Literal["folds", "folds_column", "holdout", "split_column", "external", "none"]
    """What was done: `none` also where the classes were too small for what was asked."""
    folds: int | None = None
    source: str | None = None
    """The column or file that defines the folds or the test set."""
    training: int | None = None
    test: int | None = None
    test_positive: int | None = None

    @property
    def has_test_set(self) -> bool:
        return self.test is not None


@dataclass(frozen=True)
class Study:
    outcome: str
    positive_name: str
    """For the page: from `class_names`, or else the labels."""
    negative_name: str
    positive_labels: list[str]
    negative_labels: list[str]
    validation: Validation
    confidence: float
    resamples: int
    seed: int
    cluster: str | None
    count: str | None
    prevalence: float | None
    """The stated prevalence behind `at_prevalence`."""
    reading: list[str]
    """Sentences on how the data were read and what was merged."""


@dataclass(frozen=True)
class ClassSummary:
    n: int
    missing: int
    mean: float | None = None
    sd: float | None = None
    q1: float | None = None
    median: float | None = None
    q3: float | None = None


@dataclass(frozen=True)
class LevelCount:
    name: str
    positive: int
    negative: int


@dataclass(frozen=True)
class Predictor:
    """A column that a model uses, over all used rows."""

    name: str
    positive: ClassSummary
    negative: ClassSummary
    levels: list[LevelCount] | None
    """For a text column, which has no mean or quartiles."""


@dataclass(frozen=True)
class Cutoff:
    rule: str
    """As in the config: "15", "youden", "min_sensitivity: 0.9"."""
    label: str
    """In words: "stated in advance", "closest to the top-left corner"."""
    chosen: bool
    """Whether it was chosen from the data."""
    call: str
    """Who is called positive, with digits enough to give this matrix: "radius_mean > 14.15", "everyone"."""
    threshold: float | None
    """None where everyone or no one is called positive, and for `predicted_class`."""
    tp: int
    fp: int
    fn: int
    tn: int
    metrics: dict[str, AnyEstimate]
    threshold_low: float | None = None
    """The bootstrap interval of a chosen cutoff. None at an end that is open."""
    threshold_high: float | None = None
    ties: list[float | None] = field(default_factory=list)
    """Other thresholds that are just as good, up to twenty."""
    hindsight_threshold: float | None = None
    at_prevalence: dict[str, AnyEstimate] | None = None


@dataclass(frozen=True)
class GrayZone:
    sensitivity: float
    specificity: float
    rule_out: Cutoff
    """Cases that this cutoff does not call positive are ruled out."""
    rule_in: Cutoff
    positive_between: int
    negative_between: int
    share_between: AnyEstimate
    """Zero where one cutoff meets both aims."""


@dataclass(frozen=True)
class PartialAuc:
    focus: Literal["specificity", "sensitivity"]
    range: tuple[float, float]
    value: float | None
    standardized: float | None


@dataclass(frozen=True)
class Calibration:
    brier: AnyEstimate
    intercept: AnyEstimate
    slope: AnyEstimate


@dataclass(frozen=True)
class Subgroup:
    name: str
    """ "sex=f"."""
    column: str
    level: str
    n: int
    positive: int
    negative: int
    auc: Measured | Undefined
    cutoffs: list[Cutoff]
    auc_approximate: bool = False


@dataclass(frozen=True)
class SubgroupTest:
    name: str
    """The column."""
    test: ChiSquare | None
    differs: bool
    """Whether a sentence may say that the AUCs differ."""
    reason: str | None
    """Why there is no test, or no conclusion from it."""


@dataclass(frozen=True)
class Figures:
    """How a model does on one set of cases."""

    n: int
    positive: int
    negative: int
    auc: Measured | Undefined
    n_thresholds: int | None
    cutoffs: list[Cutoff]
    auc_method: Literal["delong", "obuchowski", "score", "refitted"] | None = None
    """Where the interval comes from. `refitted`: a mean of folds' AUCs, its variance allowing for the refits."""
    auc_approximate: bool = False
    """The interval is outside the range where simulation shows that it keeps its level."""
    gray_zone: GrayZone | None = None
    partial_auc: PartialAuc | None = None
    average_precision: AnyEstimate | None = None
    calibration: Calibration | None = None
    subgroups: list[Subgroup] = field(default_factory=list)
    subgroup_tests: list[SubgroupTest] = field(default_factory=list)


@dataclass(frozen=True)
class Coefficient:
    name: str
    value: float
    se: float | None
    z: float | None
    p: float | None
    low: float | None
    high: float | None
    odds_ratio: AnyEstimate


@dataclass(frozen=True)
class Fit:
    method: Literal["maximum_likelihood", "firth"]
    coefficients: list[Coefficient]
    deviance: float
    df_residual: int
    null_deviance: float
    df_null: int
    aic: float
    iterations: int
    deviance_residuals: dict[str, float]
    """min, q1, median, q3, max."""
    dropped: list[str]
    equation: list[str]
    """Lines that score a new case: the log-odds, what its symbols mean, then the probability."""
    firth_folds: int = 0
    """Folds in which Firth's fit was used."""


@dataclass(frozen=True)
class Screening:
    rank: int
    p: float | None
    """Two-sided, against an AUC of 0.5."""
    p_adjusted: float | None
    """Benjamini-Hochberg, over the columns of this `each`."""


@dataclass(frozen=True)
class GridPoint:
    """A position of the cutoff explorer, counted on the same cases as `Model.counted`."""

    threshold: float
    call: str
    named: str | None
    """The label of the model's cutoff that stands here."""
    tp: int
    fp: int
    fn: int
    tn: int
    metrics: dict[str, float | None]
    """sensitivity, specificity, ppv, npv, accuracy."""


@dataclass(frozen=True)
class Model:
    name: str
    kind: Literal["predictor", "logistic", "probability", "predicted_class"]
    columns: list[str]
    terms: list[str]
    score: str
    """What a cutoff applies to: the column, or "predicted probability"."""
    direction: Literal["higher", "lower"]
    direction_learnt: bool
    inclusive: bool
    levels: list[str] | None
    """Level i, counted from 1, has the score i."""
    apparent: Figures
    validated: Figures | None
    on_test_set: bool
    main_cutoff: int = 0
    """The cutoff that stands for the model: its first chosen one, or else its first."""
    detailed: bool = True
    """False for a screened column outside the ten best: only AUC, counts, sensitivity and specificity."""
    fit: Fit | None = None
    screen: Screening | None = None
    grid: list[GridPoint] = field(default_factory=list)

    @property
    def learns_scores(self) -> bool:
        """Whether the order that it puts on cases comes from the data."""
        return self.kind == "logistic" or self.direction_learnt

    @property
    def lead(self) -> Figures:
        """The figures that rank the model."""
        return self.validated or self.apparent

    @property
    def counted(self) -> Figures:
        """The figures that a printed cutoff gives when applied: on the test set if there is one."""
        return self.lead if self.on_test_set else self.apparent


@dataclass(frozen=True)
class LikelihoodRatio(ChiSquare):
    larger: str
    p_holm: float


@dataclass(frozen=True)
class McNemar:
    """Two models' calls at their main cutoffs, among the cases of one class."""

    difference: float | None
    only_a: int
    """Cases that a gets right and b gets wrong."""
    only_b: int
    p: float | None
    differs: bool


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    n: int
    difference: Measured | Undefined
    p: float | None
    p_holm: float | None
    within_folds: bool
    approximate: bool
    """A class has too few cases for the test to keep its level, so no conclusion is drawn."""
    likelihood_ratio: LikelihoodRatio | None
    mcnemar: dict[str, McNemar]
    """sensitivity, specificity."""
    better: str | None
    """The model that the leading test supports after Holm's correction. No sentence may claim more."""
    reason: str | None
    """Why `p` is missing."""

    @property
    def leading_ratio(self) -> LikelihoodRatio | None:
        """The likelihood-ratio test decides for nested models, unless held-out cases favor the smaller."""
        test = self.likelihood_ratio
        return test if test and self.better in (None, test.larger) else None


@dataclass(frozen=True)
class Check:
    model: str
    metric: str
    cutoff: str | None
    bound: Literal["value", "low", "high"]
    basis: Literal["validated", "apparent"]
    at_least: float | None
    at_most: float | None
    max_drop: float | None
    value: float | None
    previous: float | None
    passed: bool
    text: str
    """One sentence with the figure and what was required."""
    max_rise: float | None = None


@dataclass(frozen=True)
class PastModel:
    name: str
    auc: AnyEstimate
    sensitivity: float | None
    specificity: float | None
    threshold: float | None
    call: str


@dataclass(frozen=True)
class PastRun:
    date: str
    used: int
    prevalence: float
    models: list[PastModel]
    config_changed: bool
    """Against the run before it."""
    data_changed: bool


@dataclass(frozen=True)
class Change:
    model: str | None
    figure: Literal["auc", "sensitivity", "specificity", "threshold", "prevalence"]
    before: float | None
    after: float | None
    difference: float | None


@dataclass(frozen=True)
class History:
    runs: list[PastRun]
    """Oldest first. The last is this run, and may be the only one."""
    changes: list[Change]


@dataclass(frozen=True)
class Provenance:
    name: str
    """The config's stem."""
    date: str
    config: str
    """As YAML, less the query's text and all folders."""
    config_sha256: str
    data: str
    data_sha256: str
    versions: dict[str, str]


@dataclass(frozen=True, kw_only=True)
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
    """Set where models were too many for every pair, and each was compared with this one."""
    overall_test: ChiSquare | None
    """Whether three or more AUCs differ at all."""
    notices: list[Notice]
    notes: dict[str, str]
    provenance: Provenance
    checks: list[Check] = field(default_factory=list)
    history: History | None = None

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def model(self, name: str) -> Model:
        for model in self.models:
            if model.name == name:
                return model
        raise KeyError(name)

    def comparison(self, one: str, other: str) -> Comparison | None:
        return next((pair for pair in self.comparisons if {pair.a, pair.b} == {one, other}), None)
