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
