"""A logistic model: fitted on the training rows, and again without each fold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roc_report.dataset.rows import Classes
from roc_report.models.design import Design
from roc_report.models.sample import Sample
from roc_report.models.scales import LogOdds, Scale
from roc_report.models.scorer import Fold, Likelihood
from roc_report.models.specs import ModelSpec
from roc_report.stats.arrays import Floats
from roc_report.stats.basis import condition, dependent, gram, log_odds
from roc_report.stats.firth import firth
from roc_report.stats.logistic import Regression, Solution, Sums, added, maximum_likelihood, spread
from roc_report.stats.rules import Rule
from roc_report.stats.search import table_for_search
from roc_report.stats.table import tabulate


class Logistic:
    def __init__(self, spec: ModelSpec, sample: Sample, classes: Classes) -> None:
        self.spec, self.sample = spec, sample
        self.scale: Scale = LogOdds(inclusive=spec.entry.inclusive)
        self.design = Design(spec, sample, [sample.training])
        self.basis = condition(self.design.matrix(), [sample.training])
        self.problem = Regression(self.basis.x, sample.cases, [sample.training])
        self.ordinary = maximum_likelihood(self.problem)
        self.penalized = self.ordinary.separated or spec.entry.penalty is not None
        start = None if self.ordinary.separated else self.ordinary.beta
        self.solution = firth(self.problem, start) if self.penalized else self.ordinary
        self.learnt = len(self.basis.kept) - 1
        self.firth_folds = 0
        self.unseen = dict(self.design.unseen)
        # Kept by fold, so that a fold's fit starts from this one without a pass over the rows.
        parts = sample.folds or [sample.training]
        self._by_part = [
            (part, replace(self.problem, spans=[part]).sums(self.solution.beta), gram(self.basis.x, [part]))
            for part in parts
        ]
        self.sums = added([sums for _, sums, _ in self._by_part])
        self.scores = log_odds(self.basis.x, self.solution.beta)
        self.table, self.level = tabulate(self.scores[sample.training], sample.cases[sample.training])

    def fold(self, held_out: slice, rules: Sequence[Rule]) -> Fold:
        training = [slice(0, held_out.start), slice(held_out.stop, len(self.sample.row))]
        x, start, sums = self._without(held_out, training)
        problem = Regression(x, self.sample.cases, training)
        solution = None if self.penalized else maximum_likelihood(problem, start, sums)
        if solution is None or solution.separated:
            self.firth_folds += 1
            solution = firth(problem, start)
        if not rules:
            return Fold(log_odds(x[:, held_out], solution.beta), self.scale, None)
        scores = log_odds(x, solution.beta)
        held_scores = scores[held_out].copy()
        kept = np.ones(len(scores), dtype=bool)
        kept[held_out] = False
        scores = scores[kept]
        return Fold(held_scores, self.scale, table_for_search(rules, scores, self.sample.cases[kept]))

    def _without(self, held_out: slice, training: list[slice]) -> tuple[Floats, Floats | None, Sums | None]:
        """The design for a fold's fit, with a start and its sums where the whole fit's will serve."""
        others = [(sums, products) for part, sums, products in self._by_part if part != held_out]
        has_knots = any(term.kind == "spline" for term in self.spec.terms)
        if not has_knots and not dependent(np.sum([products for _, products in others], axis=0), 1e-8):
            return self.basis.x, self.solution.beta, added([sums for sums, _ in others])
        design = Design(self.spec, self.sample, training)
        self.unseen |= design.unseen
        return condition(design.matrix(), training).x, None, None

    def likelihood(self) -> Likelihood:
        return likelihood_of(self.problem, self.ordinary)


def likelihood_of(problem: Regression, solution: Solution) -> Likelihood:
    count = len(solution.beta)
    if problem.cases.cluster is None:
        return Likelihood(solution.deviance, count, count)
    beta = firth(problem).beta if solution.separated else solution.beta
    return Likelihood(solution.deviance, count, spread(problem, beta, problem.sums(beta).information).design_df)
