"""How far a chosen cutoff would move in another sample: the percentiles of a stratified bootstrap."""

from itertools import islice

import numpy as np

from roc_report.models.cutoffs import Choice
from roc_report.stats import splits
from roc_report.stats.arrays import Floats
from roc_report.stats.bootstrap import resampled_neighbors
from roc_report.stats.estimate import finite
from roc_report.validation.training import Trained

MOST_REFITS = 300
JACKKNIFE_GROUPS = 10
JACKKNIFE_ROWS = 20_000


def with_intervals(trained: Trained) -> tuple[list[Choice], dict[int, Floats]]:
    """The choices and, by the position of each chosen one, its threshold in every resample."""
    config, fitted, choices = trained.learner.spec.config, trained.whole.fitted, list(trained.choices)
    if not (trained.rules and config.resamples) or min(trained.sample.cases.units) < 2:
        return choices, {}
    refits = min(config.resamples, MOST_REFITS) * fitted.quick
    if refits:
        boundaries = _refitted(trained, refits, config.seed)
    else:
        boundaries = _with_scores_fixed(trained, config.resamples, config.seed)
    resampled = {at: fitted.scale.thresholds(each) for at, each in boundaries.items()}
    tail = (1 - config.confidence) / 2
    for at, thresholds in resampled.items():
        # An order statistic, since the ends may be infinite.
        low, high = np.quantile(thresholds, [tail, 1 - tail], method="closest_observation")
        choices[at] = choices[at]._replace(low=finite(low), high=finite(high), refits=refits)
    return choices, resampled


def _refitted(trained: Trained, count: int, seed: int) -> dict[int, Floats]:
    # Drawn in the order of the scores, so that the order of the rows changes nothing.
    order = np.lexsort((trained.ranking.level, trained.sample.cases.positive))
    draws, back, found = splits.resamples(trained.sample.cases[order], count, seed), order.argsort(), []
    while len(weights := np.array(list(islice(draws, trained.batch_size)))):
        found.append(trained.boundaries(trained.refit(weights[:, back]), weights[:, back]))
    return {at: each for at, each in enumerate(np.hstack(found)) if trained.choices[at].spec.rule}


def _with_scores_fixed(trained: Trained, count: int, seed: int) -> dict[int, Floats]:
    """A fit that is too slow to repeat so often has each resample moved by the error of its scores at the cut."""
    ranking, scale, found = trained.choosing, trained.whole.fitted.scale, {}
    # Scores from out of the sample carry that error already.
    is_exact = not trained.learner.traits.fitted or trained.learner.traits.flexible
    errors = np.zeros(len(trained.choices)) if is_exact else _score_errors(trained, seed)
    noise = np.random.default_rng(seed).standard_normal(count)
    for at, (choice, error) in enumerate(zip(trained.choices, errors, strict=True)):
        if rule := choice.spec.rule:
            sides = resampled_neighbors(rule, ranking.table, ranking.level, ranking.cases, count, seed)
            found[at] = scale.midway(*sides) + error * noise
    return found


def _score_errors(trained: Trained, seed: int) -> Floats:
    """For each cutoff: the grouped jackknife's standard error of the cut that calls as many cases positive.

    Large data are thinned first, and the error is scaled back by the root of the share that was kept.
    """
    sample, share = trained.sample, 1.0
    if len(sample) > 2 * JACKKNIFE_ROWS and (part := splits.holdout(sample.cases, JACKKNIFE_ROWS / len(sample), seed)):
        kept = sample.entries(part)[np.flatnonzero(part.part)]
        sample, share = kept, kept.cases.n / sample.cases.n
    if not (groups := splits.folds(sample.cases, JACKKNIFE_GROUPS, seed)):
        return np.zeros(len(trained.choices))
    refit = trained.refit if share == 1 else Trained.on(trained.learner, sample).refit
    fitted = trained.whole.fitted
    scores = fitted.score(sample)
    above = np.clip([np.count_nonzero(~choice.cut.calls(scores)) for choice in trained.choices], 1, len(sample) - 1)
    ordered = (np.sort(refit(split.train(sample.cases)[None])[0].scores) for split in groups.splits)
    at_cuts = np.array([fitted.scale.midway(each[above - 1], each[above]) for each in ordered])
    return np.asarray(np.sqrt(share * (len(at_cuts) - 1) * at_cuts.var(axis=0)))
