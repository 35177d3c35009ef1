"""What every kind of model offers, so that the stages need not know the kinds."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from roc_report.models.scales import Scale
from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.rules import Rule
from roc_report.stats.table import ScoreTable


class Fold(NamedTuple):
    """A model learnt without one fold."""

    held_out: Floats
    scale: Scale
    training: ScoreTable | None
    """Fit for choosing cutoffs by the rules asked for; None if there were none."""


class Likelihood(NamedTuple):
    deviance: float
    coefficients: int
    design_df: float


class Scorer(Protocol):
    scores: Floats
    """For every row of the sample, as learnt from its training rows."""
    scale: Scale
    learnt: int
    """How many numbers the ranking takes from the data."""

    def fold(self, held_out: slice, rules: Sequence[Rule]) -> Fold: ...

    def tabulated(self) -> tuple[ScoreTable, Ints]:
        """The training rows' table and their levels in it. Called once, after the last fold."""
        ...

    def likelihood(self) -> Likelihood:
        """Of the model as an unpenalized logistic fit."""
        ...
