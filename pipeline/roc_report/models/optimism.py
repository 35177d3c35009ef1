"""Harrell's bootstrap: a fit's apparent figures, less what fits to resamples gain on their own rows."""

import numpy as np

from roc_report.models.fitting import TermLearner
from roc_report.models.learner import Refit
from roc_report.models.sample import Sample
from roc_report.results.fits import Optimism
from roc_report.stats import splits
from roc_report.stats.arrays import Floats
from roc_report.stats.cases import Cases
from roc_report.stats.estimate import Estimate, Undefined
from roc_report.stats.optimism import performance
from roc_report.workers import Workers

BATCH_CELLS, LARGEST_BATCH = 1 << 17, 50
MOST_SINGLE_CASES = 100_000


def optimism(learner: TermLearner, sample: Sample, whole: Refit, workers: Workers) -> Optimism | None:
    """Each resample is learnt from afresh, imputation and tuning included."""
    if not (count := learner.spec.entry.optimism):
        return None
    apparent = performance(whole.scores[None], sample.cases, sample.cases.weighted(np.ones((1, len(sample)))))[:, 0]
    if learner.spec.config.count and learner.tunes and sample.cases.n <= MOST_SINGLE_CASES:
        sample = _one_row_each(sample)
    refit, cases, seed = learner.refitter(sample, whole), sample.cases, learner.spec.config.seed
    size = min(max(BATCH_CELLS // len(sample), 1), LARGEST_BATCH)

    def gains(first: int) -> Floats:
        draws = splits.resamples(cases, min(size, count - first), seed + ((first + 1) << 32), stratified=False)
        weights = np.array([each for each in draws if each[cases.positive].any() and each[~cases.positive].any()])
        if not len(weights):
            return np.empty((3, 0))
        scores = np.array([each.scores for each in refit(weights)])
        return performance(scores, cases, weights) - performance(scores, cases, cases.weighted(np.ones(scores.shape)))

    found = np.hstack(workers.map(gains, range(0, count, size), f"Resampling {learner.spec.name}"))
    auc, slope, brier = map(_corrected, apparent, found)
    return Optimism(auc, slope, brier, found.shape[1])


def _one_row_each(sample: Sample) -> Sample:
    """Inner folds divide a row's count, but must keep together the copies that a resample makes of one case."""
    if sample.cases.cluster is not None:
        return sample
    each = sample.single_cases()
    return Sample(each.data, each.row, Cases(each.cases.positive, None, np.arange(len(each)), each.cases.sampling))


def _corrected(apparent: float, gains: Floats) -> Estimate:
    defined = gains[~np.isnan(gains)]
    if np.isnan(apparent) or 2 * len(defined) <= len(gains):
        return Undefined(reason="the fit, or that of most resamples, is constant or separates the classes")
    return Estimate(float(apparent - defined.mean()))
