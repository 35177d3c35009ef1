"""Each case's score, percentile and calls, as learnt without its fold."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from roc_report.models.cutoffs import choose
from roc_report.models.learner import Fitted, FoldFits
from roc_report.models.scales import Cut
from roc_report.stats import training_tables
from roc_report.stats.arrays import Flags, Floats, blocks
from roc_report.stats.splits import Partition, Split
from roc_report.stats.table import ScoreTable
from roc_report.validation.predictions import Predictions, Ranking
from roc_report.validation.training import Trained
from roc_report.workers import Workers

FOLDS_BASIS = "cross-validated"


class _Pool(NamedTuple):
    """With a place for each entry."""

    scores: Floats
    percentiles: Floats
    calls: Flags
    """One row for each cutoff."""


def cross_predict(trained: Trained, folds: Partition, workers: Workers, within_folds: bool) -> Predictions:
    """Scores of different fits share no scale, so each is ranked among its own fit's scores of all the rows."""
    sample, own, whole, learns = trained.sample, trained.ranking, trained.whole, trained.learner.learns
    entries = sample.entries(folds)
    pool = _Pool(np.empty(len(entries)), np.empty(len(entries)), np.empty((len(trained.choices), len(entries)), bool))
    refits = _hold_out(trained, folds, pool, workers)

    degrees, fold = whole.fitted.degrees * learns, folds.part if within_folds and learns else None
    if any(fitted is not whole.fitted for fitted in refits):
        for at in (at for at, fitted in enumerate(refits) if fitted is whole.fitted):
            _pool_scores(trained, pool, folds.splits[at], whole.scores)
        scores, ranking = pool.scores, Ranking.of(pool.percentiles, entries.cases, degrees, fold)
    elif learns or not folds.follows_rows:
        ranking = Ranking(own.table, own.level[folds.row], entries.cases, degrees, fold)
        scores = whole.scores[folds.row]
    else:
        scores, ranking = whole.scores, own
    return Predictions(entries, scores, ranking, list(pool.calls), FOLDS_BASIS, whole=trained.choosing, refits=refits)


def _hold_out(trained: Trained, folds: Partition, pool: _Pool, workers: Workers) -> list[Fitted]:
    """Fills the pool, and gives each fold's fit. Large data have two quicker ways than `_refit_without`."""
    learner, size = trained.learner, trained.batch_size
    if size == 1 and not learner.learns:
        _choose_without(trained, folds, pool)
        return []
    stage = f"Cross-validating {learner.spec.name}" if learner.traits.fitted else None
    if fits := learner.fit_folds(trained.whole, folds, workers):
        _pool_together(trained, fits, folds, pool, workers, stage)
        return fits.fitted
    batches = [folds.splits[at : at + size] for at in range(0, len(folds.splits), size)]
    return list(chain.from_iterable(workers.map(partial(_refit_without, trained, pool), batches, stage)))


def _pool_scores(trained: Trained, pool: _Pool, split: Split, scores: Floats) -> None:
    pool.scores[split.entries] = held_out = scores[split.test]
    pool.percentiles[split.entries] = trained.reference.percentiles(held_out, scores[trained.reference.rows])


def _refit_without(trained: Trained, pool: _Pool, splits: Sequence[Split]) -> list[Fitted]:
    """A fold whose fit is the whole's is not ranked yet: if all are, nothing need be."""
    cases = trained.sample.cases
    weights = np.array([split.train(cases) for split in splits]) if splits[1:] else splits[0].train(cases)[None]
    refits = trained.refit(weights)
    for split, refit, boundaries in zip(splits, refits, trained.boundaries(refits, weights).T, strict=True):
        if refit is not trained.whole:
            _pool_scores(trained, pool, split, refit.scores)
        held_out = refit.scores[split.test]
        for called, choice, boundary in zip(pool.calls, trained.choices, boundaries, strict=True):
            called[split.entries] = choice.cut._replace(boundary=boundary).calls(held_out)
    return [refit.fitted for refit in refits]


def _cuts(trained: Trained, tables: Iterator[ScoreTable], count: int) -> list[list[Cut]]:
    """For each of so many training sets. Their tables are made only if some cutoff is chosen."""
    scale, each = trained.whole.fitted.scale, tables if trained.rules else [None] * count
    return [[choose(choice.spec, table, scale).cut for choice in trained.choices] for table in each]


def _choose_without(trained: Trained, folds: Partition, pool: _Pool) -> None:
    """For scores that are not learnt: only the cutoffs differ between folds."""
    ranking = trained.ranking
    level = ranking.level if folds.follows_rows else ranking.level[folds.row]
    tables = training_tables.of_marker(trained.rules, ranking.table, level, folds.part, folds.held_out(ranking.cases))
    cuts = [[cut.position(ranking.table) for cut in own] for own in _cuts(trained, tables, folds.all_parts)]
    for called, positions in zip(pool.calls, np.array(cuts, dtype=level.dtype).T, strict=True):
        for rows in blocks(len(level), 4):
            called[rows] = level[rows] >= positions.take(folds.part[rows])


def _pool_together(
    trained: Trained, fits: FoldFits, folds: Partition, pool: _Pool, workers: Workers, stage: str | None
) -> None:
    """For fits that were made at once, and whose scores of all the rows are never at hand."""
    whole, cases, reference = trained.whole.scores, trained.sample.cases, trained.reference
    workers.map(lambda rows: np.copyto(pool.scores[rows], fits.scores.held_out(rows)), list(blocks(len(whole))))
    cuts = _cuts(trained, training_tables.of_folds(trained.rules, fits.scores, whole, cases, workers), folds.parts)

    def pool_fold(fold: int) -> None:
        rows = np.flatnonzero(folds.part == fold)
        held_out = pool.scores[rows]
        pool.percentiles[rows] = reference.percentiles(held_out, fits.scores.by_fold(reference.rows, fold))
        for called, cut in zip(pool.calls, cuts[fold], strict=True):
            called[rows] = cut.calls(held_out)

    workers.map(pool_fold, range(folds.parts), stage)
