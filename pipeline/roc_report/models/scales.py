"""Between the scores that are ranked, where higher is positive, and the units that users read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from roc_report.config.cutoffs import number_text
from roc_report.stats.arrays import Flags, Floats
from roc_report.stats.basis import on_grid
from roc_report.stats.logistic import logit, probability
from roc_report.stats.table import ScoreTable


class Cut(NamedTuple):
    threshold: float
    """In the units shown. Infinite where everyone or no one is called positive."""
    boundary: float
    """The same, as a score."""
    inclusive: bool

    def calls(self, scores: Floats) -> Flags:
        return scores >= self.boundary if self.inclusive else scores > self.boundary

    def position(self, table: ScoreTable) -> int:
        return int(table.position(self.boundary, self.inclusive))


@dataclass(frozen=True)
class Scale:
    label: str
    inclusive: bool
    sign: int = 1
    levels: Sequence[str] | None = None
    is_probability: bool = False

    def shown(self, scores: Any) -> Any:
        return self.sign * scores + 0.0

    def score(self, shown: Any) -> Any:
        return self.sign * shown

    def log_odds(self, scores: Floats) -> Floats | None:
        return logit(scores) if self.is_probability else None

    def at(self, threshold: float) -> Cut:
        return Cut(threshold, float(self.score(threshold)), self.inclusive)

    def between(self, lower: float, upper: float) -> Cut:
        boundary = float(self.midway(lower, upper))
        return Cut(float(self.thresholds(boundary)), boundary, self.inclusive)

    def thresholds(self, boundaries: Any) -> Any:
        """As shown, but for the ends, which stay infinite even as probabilities."""
        return np.where(np.isinf(boundaries), self.sign * boundaries, self.shown(boundaries))

    def midway(self, lower: Any, upper: Any) -> Any:
        """The score that is shown halfway between two, or else the one of them that keeps the matrix."""
        with np.errstate(all="ignore"):
            middle = self._middle(lower, upper)
        inside = np.where((lower < middle) & (middle < upper), middle, upper if self.inclusive else lower)
        return np.where(lower == -np.inf, lower, np.where(upper == np.inf, upper, inside))

    def _middle(self, lower: Any, upper: Any) -> Any:
        """Halfway between 14.1 and 14.2 is 14.15, not 14.149999999999999: a new case may have just that value."""
        middle = (lower + upper) / 2
        power = 10.0 ** np.minimum(14 - np.floor(np.log10(np.maximum(abs(lower), abs(upper)))), 22)
        decimal = np.rint(middle * power) / power
        return np.where(abs(decimal - middle) < (upper - lower) / 1000, decimal, middle)

    def call(self, cut: Cut, gap: Sequence[float] | None = None) -> str:
        """Who is called positive. Given the scores on either side, the threshold is shortened as far as they allow."""
        if math.isinf(cut.threshold):
            return "everyone" if cut.boundary < 0 else "no one"
        if self.levels:
            numbers = self.sign * np.arange(1.0, len(self.levels) + 1)
            called = [level for level, is_called in zip(self.levels, cut.calls(numbers), strict=True) if is_called]
            if not called:
                return "no one"
            return f"{self.label} ≥ {called[0]}" if self.sign > 0 else f"{self.label} ≤ {called[-1]}"
        symbol = ("<≤" if self.sign < 0 else ">≥")[cut.inclusive]
        if (shown := cut.threshold if gap is None else self._shortened(cut, *gap)) is None:
            return f"log-odds {symbol} {number_text(cut.boundary)}"
        return f"{self.label} {symbol} {number_text(shown)}"

    def _shortened(self, cut: Cut, lower: float, upper: float) -> float | None:
        whole_digits = len(str(int(abs(cut.threshold))))
        for digits in range(min(max(5, whole_digits + 1), 17), 18):
            short = float(f"{cut.threshold:.{digits}g}")
            if lower < self.score(short) < upper or self.score(short) == cut.boundary:
                return short
        return None


@dataclass(frozen=True)
class LogOdds(Scale):
    """A fit is ranked on its log-odds, since probabilities saturate, and shown as probabilities."""

    label: str = "predicted probability"
    inclusive: bool = False
    is_probability: bool = True

    def shown(self, scores: Any) -> Any:
        return probability(scores)

    def score(self, shown: Any) -> Any:
        return on_grid(logit(shown))

    def log_odds(self, scores: Floats) -> Floats:
        return scores

    def _middle(self, lower: Any, upper: Any) -> Any:
        def log_sum(a: Any, b: Any) -> Any:
            return np.logaddexp(-np.logaddexp(0, -a), -np.logaddexp(0, -b))

        return log_sum(lower, upper) - log_sum(-lower, -upper)

    def _shortened(self, cut: Cut, lower: float, upper: float) -> float | None:
        return super()._shortened(cut, lower, upper) if abs(cut.boundary) < 25 else None


@dataclass(frozen=True)
class Verdicts(Scale):
    """Predicted classes, as 1 and 0. They have no threshold to show."""

    def at(self, threshold: float) -> Cut:
        return Cut(math.inf, threshold, False)

    def call(self, cut: Cut, gap: Sequence[float] | None = None) -> str:
        return f"{self.label} says so"
