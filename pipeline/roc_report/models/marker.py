"""A model that is one column: a predictor, or probabilities or classes made elsewhere."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roc_report.dataset.rows import Classes
from roc_report.models.inputs import marker_values
from roc_report.models.sample import Sample
from roc_report.models.scales import Scale
from roc_report.models.scorer import Fold, Likelihood
from roc_report.models.specs import ModelSpec
from roc_report.stats.arrays import Ints
from roc_report.stats.auc import area
from roc_report.stats.basis import condition
from roc_report.stats.cases import Cases
from roc_report.stats.firth import firth
from roc_report.stats.logistic import Regression, maximum_likelihood, spread
from roc_report.stats.rules import Rule
from roc_report.stats.search import table_without
from roc_report.stats.table import ScoreTable, tabulate


class Marker:
    def __init__(self, spec: ModelSpec, sample: Sample, classes: Classes) -> None:
        self.sample, self.learnt = sample, int(spec.direction == "auto")
        self.scores = marker_values(spec, sample, classes)
        self.table, self.level = tabulate(self.scores[sample.training], sample.cases[sample.training])
        lower = spec.direction == "lower" or (self.learnt and area(self.table) < 0.5)
        if lower:
            self.scores, self.table, self.level = -self.scores, self.table.reversed(), len(self.table) - 1 - self.level
        sign, entry = -1 if lower else 1, spec.entry
        self.scale = Scale(spec.columns[0], entry.inclusive, sign, entry.levels, spec.kind == "probability")

    def fold(self, held_out: slice, rules: Sequence[Rule]) -> Fold:
        scores, left_out = self.scores[held_out], (self.level[held_out], self.sample.cases[held_out])
        if not self.learnt:
            return Fold(scores, self.scale, table_without(rules, self.table, *left_out) if rules else None)
        training = self.table.without(*left_out)
        lead = area(training) - 0.5
        # An AUC of exactly 0.5 means `higher`, whichever way the whole data point.
        if lead < 0 or (lead == 0 and self.scale.sign < 0):
            return Fold(-scores, replace(self.scale, sign=-self.scale.sign), training.reversed())
        return Fold(scores, self.scale, training)

    def tabulated(self) -> tuple[ScoreTable, Ints]:
        return self.table, self.level

    def likelihood(self) -> Likelihood:
        cases, values = self.sample.cases[self.sample.training], self.scores[self.sample.training]
        if cases.cluster is None and 4 * len(self.table) < len(cases):
            counts = np.array(self.table.counts)
            positive, level = counts.nonzero()
            cases, values = Cases(positive > 0, counts[positive, level]), self.table.scores[level]
        x = np.ones((2, len(values)))
        x[1] = values
        everyone = [slice(0, len(values))]
        problem = Regression(condition(x, everyone).x, cases, everyone)
        solution = maximum_likelihood(problem)
        count = len(solution.beta)
        if cases.cluster is None:
            return Likelihood(solution.deviance, count, count)
        beta = firth(problem).beta if solution.separated else solution.beta
        return Likelihood(solution.deviance, count, spread(problem, beta, problem.sums(beta).information).design_df)
