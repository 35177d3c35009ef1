"""A logistic fit as R's summary shows it, with odds ratios and an equation that scores a new case."""

import math

import numpy as np

from roc_report.models.design import signed_sum
from roc_report.models.logistic import Logistic
from roc_report.stages.results import Coefficient, Fit
from roc_report.stats.distributions import normal_limit, normal_p
from roc_report.stats.estimate import Estimate, Undefined, finite
from roc_report.stats.table import ScoreTable

QUARTILES = {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}


def summarize(model: Logistic, table: ScoreTable, confidence: float) -> Fit:
    names = [column.name for column in model.design.columns]
    values = model.to_raw @ model.solution.beta
    covariance = model.spread.covariance
    # Rows are scaled first, since the square of an extreme scale may not be a float.
    reach = np.abs(model.to_raw).max(axis=1)
    unit = model.to_raw / reach[:, None]
    errors = reach * np.sqrt(np.maximum(np.einsum("ij,jk,ik->i", unit, covariance, unit, optimize=True), 0))
    coefficients = [
        _coefficient(names[j], float(value), float(se), confidence)
        for j, value, se in zip(model.kept, values, errors, strict=True)
    ]
    n = table.positives + table.negatives
    digits = min(8 + len(str(int(abs(values[0])))), 17)
    terms = [(each.value, each.name if index else "") for index, each in enumerate(coefficients)]
    return Fit(
        "firth" if model.penalized else "maximum_likelihood",
        coefficients,
        model.sums.deviance,
        int(n) - len(values),
        -2 * math.fsum(size * math.log(size / n) for size in (table.positives, table.negatives)),
        int(n) - 1,
        model.sums.deviance + 2 * len(values),
        model.solution.iterations,
        {name: _residual_quantile(table, share) for name, share in QUARTILES.items()},
        model.design.constant + [name for j, name in enumerate(names) if j not in model.kept],
        [
            f"log-odds = {signed_sum(terms, digits)}",
            *model.design.definitions,
            "probability = 1 / (1 + exp(−log-odds))",
        ],
        len(model.firth_folds),
    )


def _coefficient(name: str, value: float, se: float, confidence: float) -> Coefficient:
    se = se if se > 0 else math.nan
    margin = normal_limit(confidence) * se
    ratio = [math.exp(at) if abs(at) < 700 else None for at in (value, value - margin, value + margin)]
    odds_ratio = Estimate(*ratio) if ratio[0] else Undefined(reason="it is too extreme for one unit of this term")
    z = value / se
    return Coefficient(
        name,
        value,
        finite(se),
        finite(z),
        finite(normal_p(z)),
        finite(value - margin),
        finite(value + margin),
        odds_ratio,
    )


def _residual_quantile(table: ScoreTable, share: float) -> float:
    """In rising order the deviance residuals are the negatives' by falling score, then the positives'."""

    def at(rank: int) -> float:
        positive = rank >= table.negatives
        below, rank_in_class = (table.fn, rank - table.negatives) if positive else (table.tn, rank)
        score = table.scores[below.searchsorted(below[-1] - 1 - rank_in_class, "right") - 1]
        sign = 1 if positive else -1
        return sign * math.sqrt(2 * np.logaddexp(0, -sign * score))

    rank = share * (table.positives + table.negatives - 1)
    lower, upper = at(math.floor(rank)), at(math.ceil(rank))
    return float(lower + (upper - lower) * (rank % 1))
