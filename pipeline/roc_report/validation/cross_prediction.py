"""Each case's score, percentile and calls, as learnt without its fold."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from roc_report.models.cutoffs import choose
from roc_report.models.learner import Fitted
from roc_report.stats.arrays import Flags, Floats
from roc_report.stats.cases import Cases
from roc_report.stats.percentiles import percentiles
from roc_report.stats.search import table_without
from roc_report.stats.splits import Partition, Split
from roc_report.validation.predictions import Predictions, Ranking
from roc_report.validation.training import Trained
from roc_report.workers import Workers

FOLDS_BASIS = "cross-validated"


class _Pool(NamedTuple):
    """Filled in fold by fold, with a place for each entry."""

    scores: Floats
    percentiles: Floats
    calls: Flags
    """One row for each cutoff."""


def cross_predict(trained: Trained, folds: Partition, workers: Workers, within_folds: bool = False) -> Predictions:
    """Scores of different fits share no scale, so each is ranked among its own fit's scores of all the rows."""
    sample, own, whole, learns = trained.sample, trained.ranking, trained.whole, trained.learner.learns
    entries = sample.entries(folds)
    pool = _Pool(np.empty(len(entries)), np.empty(len(entries)), np.empty((len(trained.choices), len(entries)), bool))
    batches = [folds.splits[at : at + trained.batch_size] for at in range(0, len(folds.splits), trained.batch_size)]
    stage = f"Cross-validating {trained.learner.spec.name}" if trained.learner.traits.fitted else None
    hold_out = partial(_refit_without if learns or trained.batch_size > 1 else _choose_without, trained, pool)
    refits = list(chain.from_iterable(workers.map(hold_out, batches, stage)))

    degrees, fold = whole.fitted.degrees * learns, folds.part if within_folds and learns else None
    unchanged = [split for split, fitted in zip(folds.splits, refits, strict=True) if fitted is whole.fitted]
    if len(unchanged) < len(refits):
        for split in unchanged:
            _pool_scores(pool, split, whole.scores, sample.cases)
        scores, ranking = pool.scores, Ranking.of(pool.percentiles, entries.cases, degrees, fold)
    elif learns or not folds.follows_rows:
        ranking = Ranking(own.table, own.level[folds.row], entries.cases, degrees, fold)
        scores = whole.scores[folds.row]
    else:
        scores, ranking = whole.scores, own
    return Predictions(entries, scores, ranking, list(pool.calls), FOLDS_BASIS, whole=trained.choosing, refits=refits)


def _pool_scores(pool: _Pool, split: Split, scores: Floats, cases: Cases) -> None:
    pool.scores[split.entries] = scores[split.test]
    pool.percentiles[split.entries] = percentiles(scores, cases, split.test)


def _refit_without(trained: Trained, pool: _Pool, splits: Sequence[Split]) -> list[Fitted]:
    """A fold whose fit is the whole's is not ranked yet: if all are, nothing need be."""
    cases = trained.sample.cases
    weights = np.array([split.train(cases) for split in splits]) if splits[1:] else splits[0].train(cases)[None]
    refits = trained.refit(weights)
    for split, refit, boundaries in zip(splits, refits, trained.boundaries(refits, weights).T, strict=True):
        if refit is not trained.whole:
            _pool_scores(pool, split, refit.scores, cases)
        held_out = refit.scores[split.test]
        for called, choice, boundary in zip(pool.calls, trained.choices, boundaries, strict=True):
            called[split.entries] = choice.cut._replace(boundary=boundary).calls(held_out)
    return [refit.fitted for refit in refits]


def _choose_without(trained: Trained, pool: _Pool, splits: Sequence[Split]) -> list[Fitted]:
    """For scores that are not learnt. A fold is taken off their table, at a cost that follows its own rows alone."""
    ranking, fitted, rules = trained.ranking, trained.whole.fitted, trained.rules
    for split in splits:
        level = ranking.level[split.test]
        table = table_without(rules, ranking.table, level, split.held_out(ranking.cases)) if rules else None
        for called, choice in zip(pool.calls, trained.choices, strict=True):
            called[split.entries] = level >= choose(choice.spec, table, fitted.scale).cut.position(ranking.table)
    return [fitted] * len(splits)
