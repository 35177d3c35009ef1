"""A model, and a screen of many."""

from dataclasses import dataclass, field
from typing import Any, Literal

from roc_report.results.figures import Figures
from roc_report.results.fits import Fit, Imputation
from roc_report.stats.estimate import Measured, Undefined


@dataclass(frozen=True)
class Traits:
    """What a kind of model is like, so that no other code need ask for a kind by name."""

    ranks: bool = True
    """Whether it has scores, and so a curve."""
    probabilities: bool = False
    fitted: bool = False
    """Whether its scores are learnt from these data."""
    elsewhere: bool = False
    """Whether it is the output of a model whose training rows we cannot know."""
    flexible: bool = False
    """Whether it can learn its training rows by heart, so that apparent figures say nothing."""
    treatment: str = ""
    """For a methods paragraph: "taken as measured", "a random forest of 100 trees"."""


@dataclass(frozen=True)
class Screening:
    rank: int
    p: float | None
    """Two-sided, against an AUC of 0.5."""
    p_adjusted: float | None
    """Benjamini-Hochberg, over the columns of this `each`."""


@dataclass(frozen=True)
class Screen:
    """A whole `each`: pick the best column, then use it."""

    name: str
    columns: int
    best: str
    """The model that was picked on all the training rows. Its own AUC is flattered by that."""
    auc: Measured | Undefined
    """Held out, with the best column picked again in each training set."""
    n: int
    basis: str
    picked: dict[str, float]
    """The share of training sets in which each model was the best."""


@dataclass(frozen=True)
class GridPoint:
    """A position of the cutoff explorer, counted on the same cases as `Model.counted`."""

    threshold: float
    call: str
    named: str | None
    """The label of the model's cutoff that stands here."""
    tp: int | float
    fp: int | float
    fn: int | float
    tn: int | float
    metrics: dict[str, float | None]
    """sensitivity, specificity, ppv, npv, accuracy."""


@dataclass(frozen=True)
class Model:
    name: str
    kind: str
    columns: list[str]
    terms: list[str]
    score: str
    """What a cutoff applies to: the column, or "predicted probability"."""
    direction: Literal["higher", "lower"]
    direction_learnt: bool
    inclusive: bool
    levels: list[str] | None
    """Level i, counted from 1, has the score i."""
    apparent: Figures
    validated: Figures | None
    on_test_set: bool
    main_cutoff: int = 0
    """The cutoff that stands for the model: the first that the config lists, or else the chosen default."""
    detailed: bool = True
    """False for a screened column outside the ten best: only AUC, counts, sensitivity and specificity."""
    fit: Fit | None = None
    screen: Screening | None = None
    grid: list[GridPoint] = field(default_factory=list)
    traits: Traits = field(default_factory=Traits)
    cross_validated: Figures | None = None
    """In folds of the training rows, where `validated` is a test set."""
    imputation: Imputation | None = None
    learnt: dict[str, Any] | None = None
    """All that it takes to score a new case. None for a model that cannot be stored."""

    @property
    def learns_scores(self) -> bool:
        """Whether the order that it puts on cases comes from the data."""
        return self.traits.fitted or self.direction_learnt

    @property
    def lead(self) -> Figures:
        """The figures that rank the model."""
        return self.validated or self.apparent

    @property
    def counted(self) -> Figures:
        """The figures that a printed cutoff gives when applied: on the test set if there is one."""
        return self.lead if self.on_test_set else self.apparent
