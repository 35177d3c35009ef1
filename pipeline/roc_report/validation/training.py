"""A learner at work on its training rows: the fit and cutoffs that are reported, and the same again on other draws."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roc_report.models.cutoffs import Choice, choose, choose_in_stack
from roc_report.models.learner import Learner, Refit, Refitter
from roc_report.models.sample import Sample
from roc_report.stats import training_tables
from roc_report.stats.arrays import Flags, Floats
from roc_report.stats.percentiles import ReferenceSample
from roc_report.stats.rules import Rule
from roc_report.stats.table import stack
from roc_report.validation.predictions import Predictions, Ranking

BATCH_CELLS = 1 << 15
"""Small training sets are worked on together, since calls into numpy would otherwise take the time."""


@dataclass(frozen=True, eq=False)
class Trained:
    learner: Learner
    sample: Sample
    whole: Refit
    ranking: Ranking
    fair_scores: Floats
    """Its scores of these rows, unless it can learn them by heart: then scores from out of the sample."""
    choosing: Ranking
    """Of those. Cutoffs and bands are chosen on it."""
    choices: list[Choice]

    @classmethod
    def on(cls, learner: Learner, rows: Sample) -> "Trained":
        sample = rows.where(learner.usable(rows))
        fitted = learner.fit(sample)
        scores = fair = fitted.score(sample)
        ranking = choosing = Ranking.of(scores, sample.cases)
        if learner.traits.flexible:
            choosing = Ranking.of(fair := learner.out_of_sample(fitted, sample), sample.cases)
        choices = [choose(cutoff, choosing.table, fitted.scale) for cutoff in learner.cutoffs]
        return cls(learner, sample, Refit(fitted, scores, ranking.table), ranking, fair, choosing, choices)

    @cached_property
    def apparent(self) -> Predictions:
        return Predictions(self.sample, self.whole.scores, self.ranking, self._calls(self.whole.scores), "apparent")

    def predict(self, sample: Sample, basis: str) -> Predictions:
        scores = self.whole.fitted.score(sample)
        return Predictions(sample, scores, Ranking.of(scores, sample.cases), self._calls(scores), basis)

    def _calls(self, scores: Floats) -> list[Flags]:
        return [choice.cut.calls(scores) for choice in self.choices]

    @cached_property
    def reference(self) -> ReferenceSample:
        return ReferenceSample.of(self.whole.scores, self.sample.cases)

    @property
    def rules(self) -> list[Rule]:
        return [choice.spec.rule for choice in self.choices if choice.spec.rule]

    @property
    def batch_size(self) -> int:
        is_slow = self.learner.traits.fitted and not self.whole.fitted.quick
        return 1 if is_slow else max(BATCH_CELLS // len(self.sample), 1)

    @cached_property
    def refit(self) -> Refitter:
        if self.learner.learns:
            return self.learner.refitter(self.sample, self.whole)
        return lambda weights: [self.whole] * len(weights)

    def boundaries(self, refits: Sequence[Refit], weights: Floats) -> Floats:
        """For each cutoff and each refit: the score at which its own training set puts the cut."""
        specs, scales = [choice.spec for choice in self.choices], [refit.fitted.scale for refit in refits]
        scores = [self._choosing_scores(*each) for each in zip(refits, weights, strict=True)]
        if len(refits) > 1 and self.rules:
            tables = stack(np.array(scores), self.sample.cases, weights)
            return np.array([choose_in_stack(spec, tables, scales) for spec in specs])
        found = np.empty((len(specs), len(refits)))
        for member, (own, weight, scale) in enumerate(zip(scores, weights, scales, strict=True)):
            table = (
                training_tables.of_scores(self.rules, own, self.sample.cases.keeping(weight)) if self.rules else None
            )
            found[:, member] = [choose(spec, table, scale).cut.boundary for spec in specs]
        return found

    def _choosing_scores(self, refit: Refit, weight: Floats) -> Floats:
        if not (self.learner.traits.flexible and self.rules):
            return refit.scores
        scores = refit.scores.copy()
        scores[weight > 0] = self.learner.out_of_sample(refit.fitted, self.sample.weighted(weight))
        return scores
