"""How a model does on one set of cases."""

from dataclasses import dataclass, field
from typing import Literal

from roc_report.stats.estimate import ChiSquare, Estimate, Measured, Undefined

AnyEstimate = Estimate | Measured | Undefined
"""Spelt out so that a stored estimate is read back with all its fields."""
AucMethod = Literal["delong", "obuchowski", "score", "refitted"]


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
    tp: int | float
    fp: int | float
    fn: int | float
    tn: int | float
    """Whole numbers, but for sums of sampling weights."""
    metrics: dict[str, AnyEstimate]
    threshold_low: float | None = None
    """The bootstrap interval of a chosen cutoff. None at an end that is open."""
    threshold_high: float | None = None
    ties: list[float | None] = field(default_factory=list)
    """Other thresholds that are just as good, up to twenty."""
    hindsight_threshold: float | None = None
    at_prevalence: dict[str, AnyEstimate] | None = None
    stated: bool = False
    """Whether the config gives this number. The default 0.5 is neither stated nor chosen."""
    refits: int = 0
    """How often the model was fitted again for the threshold's interval. With 0, its scores were held fixed."""


@dataclass(frozen=True)
class GrayZone:
    sensitivity: float
    specificity: float
    rule_out: Cutoff
    """Cases that this cutoff does not call positive are ruled out."""
    rule_in: Cutoff
    positive_between: int | float
    negative_between: int | float
    share_between: AnyEstimate
    """Zero where one cutoff meets both aims."""
    crossed: bool = False
    """The cutoff to rule in lies at or below the one to rule out, so there is no zone."""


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
    observed_expected: AnyEstimate | None = None
    ici: AnyEstimate | None = None


@dataclass(frozen=True)
class AtPrevalence:
    """With the classes weighed as in a population of the stated prevalence."""

    average_precision: AnyEstimate
    calibration: Calibration | None = None


@dataclass(frozen=True)
class Band:
    """The cases with low < score <= high. None is an open end."""

    low: float | None
    high: float | None
    n: int
    positive: int
    rate: AnyEstimate
    lift: AnyEstimate
    gain: AnyEstimate
    """The share of all positives that are in this band or a riskier one."""
    likelihood_ratio: AnyEstimate


@dataclass(frozen=True)
class Period:
    name: str
    scored: int
    n: int
    positive: int
    auc: Measured | Undefined
    psi: float | None
    cutoffs: list[Cutoff]
    basis: str
    """A training period's figures are apparent ones, also beside a test set's."""
    auc_approximate: bool = False
    ks: AnyEstimate | None = None
    calibration: Calibration | None = None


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
    ks: AnyEstimate | None = None
    calibration: Calibration | None = None


@dataclass(frozen=True)
class SubgroupTest:
    name: str
    """The column."""
    test: ChiSquare | None
    differs: bool
    """Whether a sentence may say that the AUCs differ."""
    reason: str | None
    """Why there is no test, or no conclusion from it."""
    left_out: list[str] = field(default_factory=list)
    """The levels that were too small to take part in the test."""


@dataclass(frozen=True)
class Figures:
    """How a model does on one set of cases."""

    n: int
    positive: int
    negative: int
    auc: Measured | Undefined
    n_thresholds: int | None
    cutoffs: list[Cutoff]
    auc_method: AucMethod | None = None
    """Where the interval comes from. `refitted`: its variance allows for learning the model in each fold."""
    auc_approximate: bool = False
    """The interval is outside the range where simulation shows that it keeps its level."""
    gray_zone: GrayZone | None = None
    partial_auc: PartialAuc | None = None
    average_precision: AnyEstimate | None = None
    calibration: Calibration | None = None
    subgroups: list[Subgroup] = field(default_factory=list)
    subgroup_tests: list[SubgroupTest] = field(default_factory=list)
    basis: str = ""
    """Whose figures these are: "apparent", "cross-validated" or "test-set"."""
    gini: AnyEstimate | None = None
    ks: AnyEstimate | None = None
    bands: list[Band] = field(default_factory=list)
    periods: list[Period] = field(default_factory=list)
    at_prevalence: AtPrevalence | None = None
