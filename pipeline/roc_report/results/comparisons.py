"""Two models against each other."""

from dataclasses import dataclass
from typing import Literal

from roc_report.stats.estimate import ChiSquare, Measured, Undefined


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
    n: int = 0
    """The cases of that class that both models have. All the figures here are of those."""
    a: float | None = None
    b: float | None = None
    low: float | None = None
    high: float | None = None
    p_holm: float | None = None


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
    aucs: tuple[float, float] | None = None
    """Of a and b, on the cases that were compared."""
    decided_by: Literal["auc", "likelihood_ratio"] = "auc"
    """The test that `better` rests on."""

    def other_than(self, name: str) -> str:
        return self.a if name == self.b else self.b

    @property
    def leading_ratio(self) -> LikelihoodRatio | None:
        return self.likelihood_ratio if self.decided_by == "likelihood_ratio" else None
