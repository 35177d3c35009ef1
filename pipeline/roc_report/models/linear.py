"""A fitted model whose log-odds are a weighted sum of a design's columns, and the regression behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import harmonic_mean

import numpy as np

from roc_report.models.design import Design
from roc_report.models.learner import Fitted, Learner, StoredFloats
from roc_report.models.sample import Columns, Sample
from roc_report.models.scales import LogOdds
from roc_report.stats.arrays import Floats, blocks
from roc_report.stats.basis import Basis, condition, on_grid
from roc_report.stats.design_matrix import products
from roc_report.stats.distributions import chi_square_p
from roc_report.stats.estimate import ChiSquare
from roc_report.stats.firth import firth
from roc_report.stats.fit_tests import jackknife_covariance, joint_test
from roc_report.stats.logistic import Regression, Solution, Sums, covariance, maximum_likelihood

QUICK_CELLS = 20_000


@dataclass(frozen=True, eq=False)
class LinearModel(Fitted):
    scale: LogOdds
    design: Design
    centers: StoredFloats
    """Taken off the columns first, so that a large offset costs no digits."""
    coefficients: StoredFloats
    """Of the centered columns, the intercept's first. Zero for one that was dropped."""

    def __post_init__(self) -> None:
        if not self.centers.shape == self.coefficients.shape == (len(self.design.names),):
            raise ValueError("the coefficients do not match the design")

    def score(self, columns: Columns) -> Floats:
        # Column by column: a matrix product may round two equal rows differently.
        total = np.full(len(columns), self.coefficients[0])
        for values, center, weight in zip(
            self.design.values(columns), self.centers[1:], self.coefficients[1:], strict=True
        ):
            for rows in blocks(len(total), 4):
                total[rows] += (values[rows] - center) * weight
        return on_grid(total, out=total)

    @property
    def fills_gaps(self) -> bool:
        return self.design.fills is not None

    @property
    def inputs(self) -> dict[str, Sequence[str] | None]:
        factors = sorted(self.design.factors, key=lambda factor: bool(factor.levels))
        return {factor.column: factor.levels if factor.form == "category" else None for factor in factors}


def firth_fit(problem: Regression, start: Floats | None, rough: bool = False) -> Solution:
    """The penalty weighs as half a case for each coefficient, so sampling weights are scaled to the cases at hand.

    Otherwise a class that was oversampled would weigh as a few cases, and the penalty would swamp it.
    """
    if (cases := problem.cases).sampling is not None:
        factor = harmonic_mean(cases.effective_sizes) / harmonic_mean(cases.weight_sums)
        problem = replace(problem, cases=cases.times(np.full(len(cases), factor)))
    return firth(problem, start, rough)


@dataclass(frozen=True, eq=False)
class Solved:
    """A regression on the training rows, which tests and summaries need and scoring does not."""

    sample: Sample
    basis: Basis
    problem: Regression
    ordinary: Solution
    solution: Solution
    """Firth's, where that was asked for or no ordinary fit exists."""

    @classmethod
    def of(cls, columns: Sequence[Floats], sample: Sample, penalized: bool) -> "Solved":
        basis = condition(columns, len(sample))
        ordinary = maximum_likelihood(problem := Regression(basis.x, sample.cases))
        start = None if ordinary.separated else ordinary.beta
        solution = firth_fit(problem, start) if penalized or start is None else ordinary
        return cls(sample, basis, problem, ordinary, solution)

    @cached_property
    def sums(self) -> Sums:
        return self.problem.sums(self.solution.beta)

    @cached_property
    def products(self) -> Floats:
        return products(self.basis.x, len(self.sample))

    @cached_property
    def covariance(self) -> Floats:
        return covariance(self.problem, self.solution.beta, self.sums.information)

    @cached_property
    def _jackknife(self) -> Floats:
        return jackknife_covariance(self.problem, self.solution.beta, self.sums.information)

    def wald_test(self, contrasts: Floats) -> ChiSquare | None:
        cases = self.sample.cases
        covariance, units = (self.covariance, None) if cases.is_simple else (self._jackknife, cases.unit_count)
        return joint_test(contrasts @ self.solution.beta, contrasts @ covariance @ contrasts.T, units)

    def coefficients(self, beta: Floats) -> Floats:
        found = np.zeros(len(self.basis.centers))
        found[self.basis.kept] = self.basis.to_raw @ beta
        return found


@dataclass(frozen=True, eq=False)
class LogisticFit(LinearModel):
    degrees: int = 1
    is_firth: bool = False
    solved: Solved | None = None
    """Left out of a refit."""

    @property
    def quick(self) -> bool:
        solved = self.solved
        return solved is not None and not self.is_firth and len(solved.basis.x) * len(solved.sample) <= QUICK_CELLS

    def moved_to(self, beta: Floats, is_firth: bool = False) -> "LogisticFit":
        """A refit with the same design. `beta` is of its basis."""
        assert self.solved
        return replace(self, coefficients=self.solved.coefficients(beta), is_firth=is_firth, solved=None)

    def test_against(self, smaller: Learner) -> ChiSquare | None:
        """The likelihood-ratio test. Clusters and weights have no likelihood, so there the added terms' own is used."""
        assert self.solved
        sample, x = self.solved.sample, self.solved.basis.x
        inner = condition(smaller.regressors(sample), len(sample)).x
        if (df := len(x) - len(inner)) < 1:
            return None
        if not sample.cases.is_simple:
            # The directions of this fit's coefficients that the smaller model cannot reach.
            overlap = np.linalg.solve(self.solved.products, products(x, len(sample), inner))
            return self.solved.wald_test(np.linalg.svd(overlap)[0][:, -df:].T)
        deviance = maximum_likelihood(Regression(inner, sample.cases)).deviance
        statistic = max(deviance - self.solved.ordinary.deviance, 0)
        return ChiSquare(statistic, df, chi_square_p(statistic, df))
