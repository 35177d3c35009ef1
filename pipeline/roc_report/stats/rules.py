"""What a chosen cutoff maximizes. A rule is one entry in RULES."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from roc_report.stats.arrays import Floats
from roc_report.stats.cases import ROUNDING
from roc_report.stats.confusion import Confusion
from roc_report.stats.metrics import METRICS, sensitivity, specificity

LARGEST = 1e300
MOVED_BY_PREVALENCE = ("accuracy", "cost", "top", "f1", "mcc", "kappa")


class RuleKind(NamedTuple):
    label: str
    objective: Callable[..., Any]
    """Of a Confusion and the rule's numbers."""
    bound: int = 0
    """−1 where the rule's number is a floor, and 1 where it is a cap."""
    ceiling: Callable[..., Any] | None = None
    """The most between two cuts, for an objective that can fall with a true positive more or a false positive less."""


def _called(c: Confusion) -> Any:
    return (c.tp + c.fp) / c.n


RULES: dict[str, RuleKind] = {
    "closest_topleft": RuleKind(
        "closest to the top-left corner", lambda c: -((c.fn / c.positives) ** 2) - (c.fp / c.negatives) ** 2
    ),
    "youden": RuleKind("highest Youden’s index", METRICS["youden"].value),
    "accuracy": RuleKind("highest accuracy", METRICS["accuracy"].value),
    "min_sensitivity": RuleKind(
        "most specific with sensitivity at least {:g}",
        lambda c, least: (sensitivity(c) >= least) * (1 + specificity(c)),
        bound=-1,
    ),
    "min_specificity": RuleKind(
        "most sensitive with specificity at least {:g}",
        lambda c, least: (specificity(c) >= least) * (1 + sensitivity(c)),
        bound=-1,
    ),
    "top": RuleKind(
        "flags a share of at most {:g}",
        lambda c, most: (_called(c) <= most) * (1 + _called(c)),
        bound=1,
        ceiling=lambda lower, upper, most: (_called(upper) <= most) * (1 + np.minimum(_called(lower), most)),
    ),
    "cost": RuleKind(
        "lowest cost, at {:g} for a false negative and {:g} for a false positive",
        lambda c, missed, alarm: -(missed * c.fn + alarm * c.fp) / ((missed + alarm) * c.n),
    ),
}


@dataclass(frozen=True)
class Rule:
    name: str
    """A key of RULES, or of METRICS for a metric to maximize."""
    numbers: tuple[float, ...] = ()
    prevalence: float | None = None
    """The mix of classes at which the objective is weighed, if not the sample's."""

    @property
    def kind(self) -> RuleKind:
        return RULES.get(self.name) or RuleKind(f"highest {self.name.replace('_', ' ')}", METRICS[self.name].value)

    @property
    def label(self) -> str:
        weighed = self.prevalence is not None and self.name in MOVED_BY_PREVALENCE
        return self.kind.label.format(*self.numbers) + (f", at a prevalence of {self.prevalence:g}" if weighed else "")

    def within_rounding(self, is_whole: bool) -> "Rule":
        """With its floor or cap eased, where rounding could put a cut that just meets it on the wrong side."""
        if not self.kind.bound or (is_whole and self.prevalence is None):
            return self
        return replace(self, numbers=(self.numbers[0] * (1 + self.kind.bound * (1e-14 if is_whole else ROUNDING)),))

    def values(self, confusion: Confusion, undefined: float = -LARGEST) -> Floats:
        with np.errstate(all="ignore"):
            values = np.minimum(self.kind.objective(confusion.at_prevalence(self.prevalence), *self.numbers), LARGEST)
        values[np.isnan(values)] = undefined
        return values  # type: ignore[no-any-return]

    def ceiling(self, lower: Confusion, upper: Confusion) -> Floats:
        """No cut between two cuts beats their corner: the lower's true positives with the upper's false positives."""
        if own := self.kind.ceiling:
            return own(lower.at_prevalence(self.prevalence), upper.at_prevalence(self.prevalence), *self.numbers)  # type: ignore[no-any-return]
        return self.values(Confusion(lower.tp, upper.fp, lower.fn, upper.tn), undefined=LARGEST)

    def exact(self, cells: Floats) -> Fraction | float:
        objective = (self.name not in RULES and METRICS[self.name].exact) or self.kind.objective
        confusion = Confusion(*(Fraction(int(cell)) for cell in cells))
        # A setting means the decimal that was typed, not the float nearest to it.
        numbers = (Fraction(repr(number)) for number in self.numbers)
        prevalence = None if self.prevalence is None else Fraction(repr(self.prevalence))
        try:
            return objective(confusion.at_prevalence(prevalence), *numbers)  # type: ignore[no-any-return]
        except ZeroDivisionError:
            return float(self.values(Confusion(*cells[:, None]))[0])
