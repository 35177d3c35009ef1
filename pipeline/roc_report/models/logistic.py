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
from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.basis import condition, dependent, gram, log_odds
from roc_report.stats.firth import firth
from roc_report.stats.logistic import Regression, Sums, added, maximum_likelihood, spread
from roc_report.stats.rules import Rule
from roc_report.stats.search import table_for_search
from roc_report.stats.table import ScoreTable, tabulate


class Logistic:
    def __init__(self, spec: ModelSpec, sample: Sample, classes: Classes) -> None:
        self.spec, self.sample = spec, sample
        self.scale: Scale = LogOdds(inclusive=spec.entry.inclusive)
        self.design = Design(spec, sample, [sample.training])
        self._x, self.kept, self.to_raw = condition(self.design.matrix(), [sample.training])
        problem = Regression(self._x, sample.cases, [sample.training])
        self.ordinary = maximum_likelihood(problem)
        self.penalized = self.ordinary.separated or spec.entry.penalty is not None
        start = None if self.ordinary.separated else self.ordinary.beta
        self.solution = firth(problem, start) if self.penalized else self.ordinary
        self.learnt = len(self.kept) - 1
        self.firth_folds: list[slice] = []
        self.unseen = set(self.design.unseen)
        # Kept by fold, so that a fold's fit starts from this one without a pass over the rows.
        self._by_part = [
            (part, replace(problem, spans=[part]).sums(self.solution.beta), gram(self._x, [part]))
            for part in sample.folds or [sample.training]
        ]
        self.sums = added([sums for _, sums, _ in self._by_part])
        self.spread = spread(problem, self.solution.beta, self.sums.information)
        self.scores = log_odds(self._x, self.solution.beta, sample.parts)

    def tabulated(self) -> tuple[ScoreTable, Ints]:
        # The design matrix is the largest thing held, and sorting needs the room.
        del self._x
        return tabulate(self.scores[self.sample.training], self.sample.cases[self.sample.training])

    def fold(self, held_out: slice, rules: Sequence[Rule]) -> Fold:
        training = [slice(0, held_out.start), slice(held_out.stop, len(self.sample.row))]
        x, start, sums = self._without(held_out, training)
        problem = Regression(x, self.sample.cases, training)
        solution = None if self.penalized else maximum_likelihood(problem, start, sums)
        if solution is None or solution.separated:
            self.firth_folds.append(held_out)
            solution = firth(problem, start)
        table = None
        if rules:
            cases = self.sample.cases.without(held_out)
            table = table_for_search(rules, log_odds(x, solution.beta, training), cases)
        return Fold(log_odds(x, solution.beta, [held_out]), self.scale, table)

    def _without(self, held_out: slice, training: list[slice]) -> tuple[Floats, Floats | None, Sums | None]:
        """The design for a fold's fit, with a start and its sums where the whole fit's will serve."""
        others = [(sums, products) for part, sums, products in self._by_part if part != held_out]
        has_knots = any(term.kind == "spline" for term in self.spec.terms)
        if not has_knots and not dependent(np.sum([products for _, products in others], axis=0), 1e-8):
            return self._x, self.solution.beta, added([sums for sums, _ in others])
        design = Design(self.spec, self.sample, training)
        self.unseen |= design.unseen
        return condition(design.matrix(), training).x, None, None

    def likelihood(self) -> Likelihood:
        return Likelihood(self.ordinary.deviance, len(self.kept), self.spread.design_df)
