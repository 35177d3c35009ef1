"""The cases, the design of the study, and what a reader should know of them."""

from dataclasses import dataclass, field
from typing import Any, Literal

from roc_report.results.figures import AnyEstimate

ValidationKind = Literal["folds", "folds_column", "holdout", "split_column", "external", "test_from", "none"]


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

    @property
    def total(self) -> int:
        return self.positive + self.negative + self.other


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
    kind: ValidationKind
    """What was done: `none` also where the classes were too small for what was asked."""
    folds: int | None = None
    source: str | None = None
    """The column, file or date that defines the folds or the test set."""
    training: int | None = None
    test: int | None = None
    test_positive: int | None = None
    repeats: int = 1
    basis: str = "apparent"
    """The word for figures that come from it: "cross-validated", "test-set"."""
    summary: str = ""
    """A short sentence for the first screen."""
    method: str = ""
    """Sentences for a methods paragraph."""


@dataclass(frozen=True)
class FollowUp:
    time: str
    horizon: float
    censored: int
    """Cases lost before the horizon. They count only through the others' weights."""
    followed: int
    """Cases known to be free of the event at the horizon."""
    largest_weight: float


@dataclass(frozen=True)
class Derived:
    name: str
    expression: str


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
    cross_validation: Validation | None = None
    """The folds of the training rows, where there is a test set too."""
    weight: str | None = None
    follow_up: FollowUp | None = None
    derived: list[Derived] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    """The dataset's reading settings, which hold for new cases too."""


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
    overall: ClassSummary | None = None
    parts: "list[Predictor]" = field(default_factory=list)
    """With a test set: the same of the rows named "Training" and "Test"."""


@dataclass(frozen=True)
class StudyPeriod:
    name: str
    scored: int
    """Cases, with those whose outcome is not known yet."""
    n: int
    positive: int
    rate: AnyEstimate
    incomplete: bool
    reference: bool
    """Whether it holds only rows that PSI is measured against."""
    psi: dict[str, float | None]
    """By predictor."""


@dataclass(frozen=True)
class Timeline:
    column: str
    by: str
    reference: str
    """The rows that PSI is measured against, in words: "the training rows", "2025-01"."""
    periods: list[StudyPeriod]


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
