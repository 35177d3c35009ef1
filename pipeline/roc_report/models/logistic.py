"""`logistic`: a logistic regression on a list of terms."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Literal

import numpy as np
from pydantic import Field

from roc_report import limits
from roc_report.config.model import Term, Terms
from roc_report.errors import refuse
from roc_report.models.design import Design
from roc_report.models.fit_summary import fit_notices, summarize
from roc_report.models.fitting import FitEntry, TermLearner
from roc_report.models.learner import Fitted, FoldFits, Refit, Refitter
from roc_report.models.linear import LogisticFit, Solved, firth_fit
from roc_report.models.optimism import optimism
from roc_report.models.sample import Sample
from roc_report.models.scales import LogOdds
from roc_report.results.fits import Fit
from roc_report.results.models import Traits
from roc_report.results.study import Notice
from roc_report.stats.arrays import BLOCK, Floats, blocks
from roc_report.stats.basis import log_odds, loses_rank
from roc_report.stats.fold_fits import fit_folds
from roc_report.stats.logistic import Regression, Sums, from_nearby, maximum_likelihood
from roc_report.stats.refits import refit_many
from roc_report.stats.splits import Partition
from roc_report.workers import Workers

LARGE = 4 * BLOCK
"""With more rows, a training set's fit lies very near the whole's."""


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
        design, entry = Design.learn(self, sample), self.spec.entry
        sample, scale = design.filled(sample), LogOdds(inclusive=entry.inclusive)
        solved = Solved.of(list(design.values(sample)), sample, entry.penalty == "firth")
        degrees, is_firth = max(len(solved.basis.kept) - 1, 1), solved.solution is not solved.ordinary
        coefficients = solved.coefficients(solved.solution.beta)
        return LogisticFit(scale, design, solved.basis.centers, coefficients, degrees, is_firth, solved)

    def fit_folds(self, whole: Refit, folds: Partition, workers: Workers) -> FoldFits | None:
        fit = whole.fitted
        assert isinstance(fit, LogisticFit) and fit.solved
        if not folds.follows_rows or len(folds.part) <= LARGE or fit.is_firth or not self.has_fixed_design:
            return None
        has_cases = fit.solved.sample.cases.by_class(folds.part, folds.parts).any(axis=0)
        if not has_cases.all():
            return None
        scores = fit_folds(fit.solved.problem, folds.part, fit.solved.solution.beta, workers)
        return FoldFits([fit.moved_to(beta) for beta in scores.betas], scores) if scores else None

    def refitter(self, sample: Sample, whole: Refit) -> Refitter:
        assert isinstance(whole.fitted, LogisticFit)
        return _WarmStarts(whole.fitted, sample, super().refitter(sample, whole), self.has_fixed_design)

    @property
    def span(self) -> frozenset[object]:
        return frozenset(() if self.fills_gaps else chain.from_iterable(map(self._term_span, self.spec.terms)))

    def _term_span(self, term: Term) -> list[object]:
        name, *_ = names = [self.data.header_name(column) for column in term.columns]
        is_category = [column in self.categories for column in term.columns]
        if term.form == "interaction":
            return [tuple(sorted(zip(names, is_category, strict=True)))]
        if term.form == "log":
            return [(name, "log")]
        if term.form == "spline":
            return [name, (name, term.knots)]
        # A category can take any shape over its values.
        return [name, *((name, form) for form in ("category", "log", 3, 4, 5, 6, 7) if is_category[0])]

    def regressors(self, sample: Sample) -> list[Floats]:
        return list(Design.learn(self, sample).values(sample))

    def summary(self, sample: Sample, whole: Refit, refits: Sequence[Any], workers: Workers) -> Fit:
        assert isinstance(whole.fitted, LogisticFit) and whole.table is not None
        firth_folds = sum(refit.is_firth for refit in refits)
        fit = summarize(whole.fitted, whole.table, firth_folds, self.spec.config.confidence)
        return replace(fit, optimism=optimism(self, sample, whole, workers))

    def notices(self, sample: Sample, fitted: Fitted, refits: Sequence[Any], test: Sample | None) -> list[Notice]:
        assert isinstance(fitted, LogisticFit)
        return fit_notices(self.spec.name, fitted, refits) + super().notices(sample, fitted, refits, test)


class _WarmStarts:
    """While the design stays the same, each fit starts from the whole's, and small ones are made together."""

    def __init__(self, whole: LogisticFit, sample: Sample, afresh: Refitter, has_fixed_design: bool) -> None:
        assert whole.solved
        self.whole, self.cases, self.afresh, self.has_fixed_design = whole, sample.cases, afresh, has_fixed_design
        self.solved, self.start, self.sums = whole.solved, whole.solved.solution.beta, whole.solved.sums

    def __call__(self, weights: Floats) -> list[Refit]:
        if not self.has_fixed_design:
            return list(map(self._afresh, weights))
        if len(weights) == 1 or len(self.cases) > BLOCK or self.whole.is_firth:
            return list(map(self._one, weights))
        betas, converged = refit_many(self.solved.basis.x[:, :], self.cases.positive, weights, self.start)
        return [
            self._refit(beta) if done else self._one(weight)
            for beta, done, weight in zip(betas, converged, weights, strict=True)
        ]

    def _one(self, weight: Floats) -> Refit:
        problem = replace(self.solved.problem, cases=self.cases.keeping(weight))
        sums = _training_sums(self.solved, problem, self.sums)
        if loses_rank(sums.information, self.sums.information):
            return self._afresh(weight)
        if not self.whole.is_firth:
            if len(self.cases) > LARGE:
                betas = from_nearby(self.start, sums.gradient[None], sums.information[None], problem.gradient)
                if betas is not None:
                    return self._refit(betas[0])
            if not (solution := maximum_likelihood(problem, self.start, sums)).separated:
                return self._refit(solution.beta)
        return self._refit(firth_fit(problem, self.start, rough=True).beta, is_firth=True)

    def _afresh(self, weight: Floats) -> Refit:
        [(fitted, scores, _)] = self.afresh(weight[None])
        assert isinstance(fitted, LogisticFit)
        return Refit(replace(fitted, solved=None), scores)

    def _refit(self, beta: Floats, is_firth: bool = False) -> Refit:
        scores = [log_odds(self.solved.basis.x[:, rows], beta) for rows in blocks(len(self.cases))]
        return Refit(self.whole.moved_to(beta, is_firth), np.concatenate(scores))


def _training_sums(solved: Solved, training: Regression, whole: Sums) -> Sums:
    """At the whole fit's coefficients. For a fold, its own rows' sums are taken off, with no pass over the others."""
    cases, weight = solved.sample.cases, training.cases.weight
    assert weight is not None
    rows = np.flatnonzero(weight != (1 if cases.weight is None else cases.weight))
    removed = (part := cases[rows]).weighted(np.ones(len(rows))) - weight[rows]
    if removed.min(initial=0) < 0 or 2 * len(rows) > len(cases):
        return training.sums(solved.solution.beta)
    fold = Regression(training.x[:, rows], part.keeping(removed))
    return Sums._make(map(operator.sub, whole, fold.sums(solved.solution.beta)))
