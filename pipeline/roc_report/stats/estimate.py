"""A figure with its uncertainty. What is undefined is None, never NaN or infinity."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Measured(Estimate):
    se: float | None = None
    p: float | None = None


@dataclass(frozen=True)
class Undefined(Measured):
    value: None = None
    reason: str = ""
    """Completes "undefined, because …": "nobody is called positive"."""


@dataclass(frozen=True)
class ChiSquare:
    statistic: float
    df: int
    p: float


def finite(number: float | None) -> float | None:
    return float(number) if number is not None and math.isfinite(number) else None
