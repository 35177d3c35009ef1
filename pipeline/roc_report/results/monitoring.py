"""Declared checks, and earlier runs."""

from dataclasses import dataclass
from typing import Literal

from roc_report.results.figures import AnyEstimate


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
    """What `max_drop` and `max_rise` are measured from: the last run's figure, or the median of `over` runs."""
    passed: bool | None
    """None where there is no verdict. `text` says why."""
    text: str
    """One sentence with the figure and what was required."""
    max_rise: float | None = None
    period: str | None = None
    """The period that was judged, by name."""
    subgroup: str | None = None
    min_positives: int | None = None
    over: int = 1


@dataclass(frozen=True)
class EarlierCutoff:
    """A run's cases, called by the main cutoff of the run before it."""

    call: str
    threshold: float
    sensitivity: float
    specificity: float
    flagged: float
    """The share of all cases that it calls positive."""


@dataclass(frozen=True)
class ScoreShares:
    """The share of cases in each band of a score. The next run's PSI is measured against these."""

    edges: list[float]
    shares: list[float]


@dataclass(frozen=True)
class PastModel:
    name: str
    auc: AnyEstimate
    sensitivity: float | None
    specificity: float | None
    threshold: float | None
    call: str
    sensitivity_low: float | None = None
    sensitivity_high: float | None = None
    specificity_low: float | None = None
    specificity_high: float | None = None
    threshold_low: float | None = None
    threshold_high: float | None = None
    psi: float | None = None
    """Of the score, against the run before."""
    at_earlier_cutoff: EarlierCutoff | None = None
    score_shares: ScoreShares | None = None
    """Only in the latest run."""


@dataclass(frozen=True)
class PastRun:
    date: str
    used: int
    prevalence: float
    models: list[PastModel]
    config_changed: bool
    """Against the run before it."""
    data_changed: bool
    method_changed: bool = False
    """Whether the release that made it computes held-out figures or intervals in another way."""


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
