"""What a chosen cutoff maximizes. A rule is one entry in RULES."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from roc_report.stats.arrays import Floats
from roc_report.stats.confusion import Confusion
from roc_report.stats.metrics import METRICS, sensitivity, specificity

LARGEST = 1e300


class RuleKind(NamedTuple):
    label: str
    objective: Callable[..., Any]
    """Of a Confusion and the rule's numbers. Never falls with a true positive more or a false positive less."""


RULES: dict[str, RuleKind] = {
    "closest_topleft": RuleKind(
        "closest to the top-left corner", lambda c: -((c.fn / c.positives) ** 2) - (c.fp / c.negatives) ** 2
    ),
    "youden": RuleKind("highest Youden's index", METRICS["youden"].value),
    "accuracy": RuleKind("highest accuracy", METRICS["accuracy"].value),
    "min_sensitivity": RuleKind(
        "most specific with sensitivity at least {:g}",
        lambda c, least: (sensitivity(c) >= least) * (1 + specificity(c)),
    ),
    "min_specificity": RuleKind(
        "most sensitive with specificity at least {:g}",
        lambda c, least: (specificity(c) >= least) * (1 + sensitivity(c)),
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

    @property
    def label(self) -> str:
        if self.name in RULES:
            return RULES[self.name].label.format(*self.numbers)
        return f"highest {self.name.replace('_', ' ')}"

    def values(self, confusion: Confusion, undefined: float = -LARGEST) -> Floats:
        objective = RULES[self.name].objective if self.name in RULES else METRICS[self.name].value
        with np.errstate(all="ignore"):
            values = np.minimum(objective(confusion, *self.numbers), LARGEST)
        values[np.isnan(values)] = undefined
        return values  # type: ignore[no-any-return]

    def ceiling(self, corner: Confusion) -> Floats:
        """No cut between two cuts beats their corner: the lower's true positives with the upper's false positives."""
        return self.values(corner, undefined=LARGEST)

    def exact(self, cells: Floats) -> Fraction | float:
        objective = RULES[self.name].objective if self.name in RULES else METRICS[self.name].exact
        tp, fp, fn, tn = (Fraction(int(cell)) for cell in cells)
        # A setting means the decimal that was typed, not the float nearest to it.
        numbers = (Fraction(repr(number)) for number in self.numbers)
        try:
            return (objective or METRICS[self.name].value)(Confusion(tp, fp, fn, tn), *numbers)  # type: ignore[no-any-return]
        except ZeroDivisionError:
            return float(self.values(Confusion(*cells[:, None]))[0])
