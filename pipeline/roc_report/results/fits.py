"""What a fit learnt."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

import pydantic

from roc_report.results.figures import AnyEstimate
from roc_report.stats.estimate import ChiSquare

BY_ALIAS = pydantic.ConfigDict(validate_by_name=True, serialize_by_alias=True)
"""`lambda` is a field in the file, but a keyword in Python."""


@dataclass(frozen=True)
class Coefficient:
    name: str
    value: float
    se: float | None
    z: float | None
    p: float | None
    low: float | None
    high: float | None
    odds_ratio: AnyEstimate
    odds_ratio_per_sd: AnyEstimate | None = None
    """For a plain or logged column of numbers."""
    term: str | None = None
    """The term that it belongs to."""
    kept: float | None = None
    """For a lasso: the share of training sets in which it was not zero."""


@dataclass(frozen=True)
class EffectCurve:
    """A spline's log-odds against those at the column's median, with pointwise limits."""

    x: list[float]
    log_odds: list[float]
    low: list[float]
    high: list[float]
    reference: float


@dataclass(frozen=True)
class TermTest:
    """Wald's joint test of the coefficients of a spline, a category or an interaction."""

    name: str
    statistic: float | None
    df: int
    p: float | None
    curve: EffectCurve | None = None


@dataclass(frozen=True)
class Optimism:
    """Harrell's bootstrap: the corrected estimates."""

    auc: AnyEstimate
    slope: AnyEstimate
    brier: AnyEstimate
    resamples: int


@dataclass(frozen=True)
class CoefficientPath:
    lambdas: list[float]
    coefficients: dict[str, list[float]]
    """For each SD of the column. Only the largest, where there are many."""


@dataclass(frozen=True)
class Imputation:
    method: str
    filled: dict[str, int]
    """By column, over all used rows."""


@pydantic.dataclasses.dataclass(frozen=True, config=BY_ALIAS)
class Fit:
    method: Literal["maximum_likelihood", "firth", "ridge", "lasso"]
    coefficients: list[Coefficient]
    deviance: float
    df_residual: int | None
    """None for ridge and lasso, as are `aic` and `iterations`."""
    null_deviance: float
    df_null: int
    aic: float | None
    """None also with unequal sampling weights, which give no likelihood."""
    iterations: int | None
    deviance_residuals: dict[str, float]
    """min, q1, median, q3, max."""
    dropped: list[str]
    equation: list[str]
    """Lines that score a new case: the log-odds, what its symbols mean, then the probability."""
    firth_folds: int = 0
    """Folds in which Firth's fit was used."""
    lambda_: Annotated[float | None, pydantic.Field(alias="lambda")] = None
    r2_nagelkerke: float | None = None
    r2_mcfadden: float | None = None
    hosmer_lemeshow: ChiSquare | None = None
    terms: list[TermTest] = field(default_factory=list)
    optimism: Optimism | None = None
    path: CoefficientPath | None = None
    tuned: bool = False
    """Whether inner folds chose lambda."""
