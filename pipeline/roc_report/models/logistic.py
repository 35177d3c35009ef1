"""`logistic`: a logistic regression on a list of terms."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from pydantic import Field

from roc_report import limits
from roc_report.config.model import Terms
from roc_report.errors import refuse
from roc_report.models.design import Design
from roc_report.models.fit_summary import fit_notices, summarize
from roc_report.models.fitting import FitEntry, TermLearner
from roc_report.models.learner import Fitted, Refit, Refitter
from roc_report.models.linear import LogisticFit, Solved, firth_fit
from roc_report.models.optimism import optimism
from roc_report.models.sample import Sample
from roc_report.models.scales import LogOdds
from roc_report.results.fits import Fit
from roc_report.results.models import Traits
from roc_report.results.study import Notice
from roc_report.stats.arrays import Floats
from roc_report.stats.basis import dependent, log_odds
from roc_report.stats.logistic import BLOCK, Regression, Sums, from_nearby, maximum_likelihood
from roc_report.stats.refits import refit_many
from roc_report.workers import Workers


class LogisticEntry(FitEntry):
    logistic: Terms | None = Field(default=None, description="The terms of a logistic fit, or `all`.")
    penalty: Literal["firth", "ridge", "lasso"] | None = Field(default=None, description="Shrink the coefficients.")
    lambda_: float | None = Field(
        default=None,
        alias="lambda",
        ge=1e-8,
        le=1e8,
        description="Of ridge or lasso, on glmnet's scale. Default: tuned.",
    )
    optimism: int | None = Field(
        default=None, ge=20, le=limits.RESAMPLES, description="Resamples for Harrell's correction of apparent figures."
    )


class Logistic(TermLearner):
    key, Settings = "logistic", LogisticEntry
    traits = Traits(probabilities=True, fitted=True, treatment="a logistic regression")
    most_columns = limits.COEFFICIENTS
    remedy_for_width = "Use fewer terms or levels, set `penalty: lasso` or `ridge`, or screen the columns with `each`."

    @classmethod
    def is_meant(cls, entry: Any) -> bool:
        return super().is_meant(entry) and entry.penalty in (None, "firth")

    def check(self, sample: Sample) -> None:
        if self.spec.entry.lambda_:
            raise refuse(self.spec.place("lambda"), "lambda needs `penalty: ridge` or `lasso`. Add one, or remove it.")
        super().check(sample)

    def fit(self, sample: Sample) -> LogisticFit:
        design = Design.learn(self, sample)
        x = design.matrix(sample := design.filled(sample))
        centers = np.median(x[:, :: len(sample) // 1000 + 1], axis=1)
        x[1:] -= centers[1:, None]
        solved = Solved.of(x, sample, self.spec.entry.penalty == "firth")
        coefficients, scale = (
            solved.coefficients(solved.solution.beta, len(x)),
            LogOdds(inclusive=self.spec.entry.inclusive),
        )
        degrees, is_firth = max(len(solved.basis.kept) - 1, 1), solved.solution is not solved.ordinary
        return LogisticFit(scale, design, centers, coefficients, degrees, is_firth, solved)

    def refitter(self, sample: Sample, whole: Refit) -> Refitter:
        """While the design stays the same, each fit starts from the whole's, and small ones are made together."""
        plain, fitted = super().refitter(sample, whole), whole.fitted
        assert isinstance(fitted, LogisticFit) and fitted.solved
        solved = fitted.solved
        x, start, whole_sums = solved.basis.x, solved.solution.beta, solved.sums

        is_large = len(sample) > 4 * BLOCK and not fitted.is_firth

        def refit_of(beta: Floats, is_firth: bool = False) -> Refit:
            coefficients = solved.coefficients(beta, len(fitted.coefficients))
            scores = log_odds(x, beta)
            return Refit(replace(fitted, coefficients=coefficients, is_firth=is_firth, solved=None), scores)

        def one(weight: Floats) -> Refit:
            if self.has_fixed_design:
                problem = replace(solved.problem, cases=sample.cases.keeping(weight))
                sums = _training_sums(solved, problem, whole_sums)
                lost = sums.information.diagonal() < 1e-9 * whole_sums.information.diagonal()
                if not (lost.any() or dependent(sums.information, 1e-8)):
                    if is_large and (beta := from_nearby(problem, start, sums)) is not None:
                        return refit_of(beta)
                    if fitted.is_firth or (solution := maximum_likelihood(problem, start, sums)).separated:
                        return refit_of(firth_fit(problem, start, rough=True).beta, is_firth=True)
                    return refit_of(solution.beta)
            [anew] = plain(weight[None])
            return anew._replace(fitted=replace(anew.fitted, solved=None))  # type: ignore[type-var]

        def together(weights: Floats) -> list[Refit]:
            betas, converged = refit_many(x, sample.cases.positive, weights, start)
            return [
                refit_of(beta) if done else one(weight)
                for beta, done, weight in zip(betas, converged, weights, strict=True)
            ]

        is_small = len(sample) <= BLOCK and self.has_fixed_design and not fitted.is_firth
        return lambda weights: together(weights) if is_small and len(weights) > 1 else list(map(one, weights))

    @property
    def span(self) -> frozenset[object]:
        if self.fills_gaps:
            return frozenset()
        found: set[object] = set()
        for term in self.spec.terms:
            names = [self.data.header_name(column) for column in term.columns]
            if term.form == "interaction":
                found.add(
                    tuple(sorted(zip(names, (column in self.categories for column in term.columns), strict=True)))
                )
            elif term.form == "log":
                found.add((names[0], "log"))
            elif term.form == "spline":
                found |= {names[0], (names[0], term.knots)}
            elif term.columns[0] in self.categories:
                found |= {names[0], *((names[0], form) for form in ("category", "log", 3, 4, 5, 6, 7))}
            else:
                found.add(names[0])
        return frozenset(found)

    def regressors(self, sample: Sample) -> Floats:
        return Design.learn(self, sample).matrix(sample)

    def summary(self, sample: Sample, whole: Refit, refits: Sequence[Any], workers: Workers) -> Fit:
        assert isinstance(whole.fitted, LogisticFit) and whole.table is not None
        firth_folds = sum(refit.is_firth for refit in refits)
        fit = summarize(whole.fitted, whole.table, firth_folds, self.spec.config.confidence)
        return replace(fit, optimism=optimism(self, sample, whole, workers))

    def notices(self, sample: Sample, fitted: Fitted, refits: Sequence[Any], test: Sample | None) -> list[Notice]:
        assert isinstance(fitted, LogisticFit)
        return fit_notices(self.spec.name, fitted, refits) + super().notices(sample, fitted, refits, test)


def _training_sums(solved: Solved, training: Regression, whole: Sums) -> Sums:
    """At the whole fit's coefficients. For a fold, its own rows' sums are taken off, with no pass over the others."""
    cases, weight = solved.sample.cases, training.cases.weight
    assert weight is not None
    rows = np.flatnonzero(weight != (1 if cases.weight is None else cases.weight))
    removed = (part := cases[rows]).weighted(np.ones(len(rows))) - weight[rows]
    if removed.min(initial=0) < 0 or 2 * len(rows) > len(cases):
        return training.sums(solved.solution.beta)
    fold = Regression(training.x.take(rows, axis=1), part.keeping(removed))
    return Sums._make(map(operator.sub, whole, fold.sums(solved.solution.beta)))
