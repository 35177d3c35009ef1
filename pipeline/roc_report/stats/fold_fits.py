"""One logistic model in all the training sets of a large sample at once, with a few passes over the cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from roc_report.stats.arrays import Floats, Ints, blocks
from roc_report.stats.basis import log_odds, loses_rank
from roc_report.stats.design_matrix import DesignMatrix
from roc_report.stats.logistic import Regression, from_nearby
from roc_report.workers import Workers

MOST_CELLS = 1 << 20
"""Of all the folds' information matrices together."""


@dataclass(frozen=True)
class FoldScores:
    """The log-odds by each fold's fit. There are too many to keep, so they are worked out where needed."""

    x: DesignMatrix
    betas: Floats
    """A row for each fold."""
    fold: Ints
    """Of each case."""

    def held_out(self, rows: slice) -> Floats:
        return log_odds(self.x[:, rows], self.betas.T.take(self.fold[rows], axis=1))

    def by_fold(self, rows: slice | Ints, fold: int) -> Floats:
        return log_odds(self.x[:, rows], self.betas[fold])

    def roughly(self, rows: slice) -> Floats:
        """A row for each fold. Equal cases may differ in their last digits."""
        return self.betas @ self.x[:, rows]


def fit_folds(problem: Regression, fold: Ints, whole: Floats, workers: Workers) -> FoldScores | None:
    """From the `whole` sample's coefficients. None where a training set is too unlike it, as by lacking a level."""
    count, every = int(fold.max()) + 1, list(blocks(problem.size))
    if count * len(whole) ** 2 > MOST_CELLS:
        return None

    def own_sums(rows: slice) -> Floats:
        order = fold[rows].argsort(kind="stable")
        ends = fold[rows].take(order).searchsorted(np.arange(count + 1)).tolist()
        return _sums_of_runs(problem[order + rows.start], ends, whole)

    def training_gradients(rows: slice, betas: Floats) -> Floats:
        responses = (part := problem[rows]).responses(betas)
        responses[fold[rows], np.arange(part.size)] = 0
        return responses @ part.x[:, :].T

    own = workers.total(own_sums, every)
    total = own.sum(axis=0)
    training = total - own
    gradients, information = training[:, 0], training[:, 1:]
    if any(loses_rank(each, total[1:]) for each in information):
        return None
    betas = from_nearby(
        whole, gradients, information, lambda betas: workers.total(lambda rows: training_gradients(rows, betas), every)
    )
    return None if betas is None else FoldScores(problem.x, betas, fold)


def _sums_of_runs(part: Regression, ends: Sequence[int], beta: Floats) -> Floats:
    """For each run of cases, its gradient above its information."""
    x, residuals = part.x[:, :], part.residuals(beta)
    weighted = np.empty((len(x) + 1, part.size))
    weighted[0] = part.cases.weighted(residuals.response)
    np.multiply(x, part.cases.weighted(residuals.variance), out=weighted[1:])
    return np.array([weighted[:, start:stop] @ x[:, start:stop].T for start, stop in pairwise(ends)])
