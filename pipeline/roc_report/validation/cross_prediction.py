"""Each case's score, percentile and calls, as learnt without its fold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from roc_report.models.cutoffs import choose
from roc_report.models.learner import Fitted
from roc_report.models.sample import Sample
from roc_report.stats.arrays import Flags, Floats
from roc_report.stats.percentiles import percentiles
from roc_report.stats.search import table_without
from roc_report.stats.splits import Partition, Split
from roc_report.validation.predictions import Predictions, Ranking
from roc_report.validation.training import Trained
from roc_report.workers import Workers


class HeldOut(NamedTuple):
    fitted: Fitted
    scores: Floats
    percentiles: Floats | None
    """None where the fold's fit is the whole's, which may spare ranking again."""
    calls: list[Flags]


def cross_predict(trained: Trained, folds: Partition, workers: Workers, within_folds: bool = False) -> Predictions:
    """Scores of different fits share no scale, so each is ranked among its own fit's scores of all the rows."""
    sample, splits, size = trained.sample, folds.splits, trained.batch_size
    batches = [splits[start : start + size] for start in range(0, len(splits), size)]
    stage = f"Cross-validating {trained.learner.spec.name}" if trained.learner.traits.fitted else None
    held = [each for batch in workers.map(lambda batch: _hold_out(trained, batch), batches, stage) for each in batch]
    entries = sample if folds.follows_rows else Sample(sample.data, sample.row[folds.row], folds.entries(sample.cases))

    def joined(parts: Sequence[np.ndarray]) -> np.ndarray:
        values = np.empty(len(entries), parts[0].dtype)
        for split, part in zip(splits, parts, strict=True):
            values[split.entries] = part
        return values

    own, scores, learns = trained.ranking, trained.whole.scores, trained.learner.learns
    degrees, fold = trained.whole.fitted.degrees * learns, folds.part if within_folds and learns else None
    if any(each.percentiles is not None for each in held):
        ranks = [
            percentiles(scores, sample.cases, split.test) if each.percentiles is None else each.percentiles
            for each, split in zip(held, splits, strict=True)
        ]
        scores, ranking = (
            joined([each.scores for each in held]),
            Ranking.of(joined(ranks), entries.cases, degrees, fold),
        )
    elif learns or not folds.follows_rows:
        scores, ranking = scores[folds.row], Ranking(own.table, own.level[folds.row], entries.cases, degrees, fold)
    else:
        ranking = own
    calls = [joined(parts) for parts in zip(*(each.calls for each in held), strict=True)]
    refits = [each.fitted for each in held]
    return Predictions(entries, scores, ranking, calls, "cross-validated", whole=trained.apparent, refits=refits)


def _hold_out(trained: Trained, splits: Sequence[Split]) -> list[HeldOut]:
    cases, whole = trained.sample.cases, trained.whole
    if len(splits) == 1 and not trained.learner.learns:
        # A large table's fold is taken off it, at a cost that follows the fold's rows alone.
        left_out = trained.ranking.level[splits[0].test], splits[0].held_out(cases)
        table = table_without(trained.rules, trained.ranking.table, *left_out) if trained.rules else None
        refits = [whole]
        boundaries = np.array([[choose(each.spec, table, whole.fitted.scale).cut.boundary] for each in trained.choices])
    else:
        weights = np.array([split.train(cases) for split in splits]) if splits[1:] else splits[0].train(cases)[None]
        refits = trained.refit(weights)
        boundaries = trained.boundaries(refits, weights)
    found = []
    for split, refit, own in zip(splits, refits, boundaries.T, strict=True):
        scores = refit.scores[split.test]
        ranks = None if refit is whole else percentiles(refit.scores, cases, split.test)
        calls = [
            choice.cut._replace(boundary=at).calls(scores) for choice, at in zip(trained.choices, own, strict=True)
        ]
        found.append(HeldOut(refit.fitted, scores, ranks, calls))
    return found
