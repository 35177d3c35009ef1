"""Short score tables for large training sets. Each has the same best cuts as the full one would.

A coarse table of bins shows where those cuts can lie. Only the cases there are told apart, and the rest stand at ±∞.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from roc_report.stats.arrays import Floats, Ints, blocks
from roc_report.stats.cases import Cases
from roc_report.stats.fold_fits import FoldScores
from roc_report.stats.rules import Rule
from roc_report.stats.search import window
from roc_report.stats.table import ScoreTable, tabulate
from roc_report.workers import Workers

BINS = 1 << 12


def of_scores(rules: Sequence[Rule], scores: Floats, cases: Cases) -> ScoreTable:
    """For one fit."""
    if len(scores) <= 16 * BINS or not (binning := _Bins.spanning(scores)):
        return tabulate(scores, cases)[0]
    bins = np.concatenate([binning.numbers(scores[rows].copy()) for rows in blocks(len(scores), 4)])
    counts = cases.by_class(bins, BINS)
    start, stop = _candidate_bins(rules, [counts], cases.is_whole)
    rows = np.flatnonzero((bins >= start) & (bins < stop))
    near = tabulate(scores[rows], cases[rows])[0]
    return _between(counts[:, :start], near.scores, near.counts, counts[:, stop:], cases.is_whole)


def of_marker(rules: Sequence[Rule], table: ScoreTable, level: Ints, fold: Ints, cases: Cases) -> Iterator[ScoreTable]:
    """For scores that no fold changes: their `table` without each fold's cases, with no new sort."""
    shift, is_whole = (len(table) // BINS).bit_length(), table.is_whole and cases.is_whole
    coarse = table.at(np.append(np.arange(0, len(table), 1 << shift), len(table)))
    counts = np.array(coarse.counts) - _by_fold(level >> shift, len(coarse), fold, cases)
    if not shift:
        yield from (ScoreTable.of_counts(table.scores, each, is_whole) for each in counts)
        return
    start, stop = _candidate_bins(rules, counts, is_whole)
    levels = range(len(table))[start << shift : stop << shift]
    near = table.between(levels.start, levels.stop)
    rows = np.flatnonzero((level >= levels.start) & (level < levels.stop))
    fold = fold[rows]
    for number, each in enumerate(counts):
        own = rows[fold == number]
        kept = near.counts - cases[own].by_class(level[own] - levels.start, len(near))
        yield _between(each[:, :start], near.scores, kept, each[:, stop:], is_whole)


def of_folds(
    rules: Sequence[Rule], scores: FoldScores, whole: Floats, cases: Cases, workers: Workers
) -> Iterator[ScoreTable]:
    """For each fold's own fit, whose scores lie near those of the `whole` sample's."""
    binning = _Bins.spanning(whole) or _Bins(whole[0], 1)
    fold, folds = scores.fold, range(len(scores.betas))
    lowest, highest = np.empty((2, len(cases)), dtype=np.int16)

    def binned(rows: slice) -> Floats:
        bins, part = binning.numbers(scores.roughly(rows)), cases[rows]
        lowest[rows], highest[rows] = bins.min(axis=0), bins.max(axis=0)
        bins[fold[rows], np.arange(len(part))] = BINS
        bins += part.positive * np.int16(BINS + 1)
        return np.array([np.bincount(each, part.weight, 2 * (BINS + 1)) for each in bins])

    counts = workers.total(binned, list(blocks(len(cases)))).reshape(len(folds), 2, -1)[..., :BINS]
    start, stop = _candidate_bins(rules, counts, cases.is_whole)
    # The margins are for the rough scores' last digits.
    side = (highest >= start - 1).view(np.int8) + (lowest > stop).view(np.int8)
    ends = (
        binning.lower_edge(start - 0.5) if start else -np.inf,
        binning.lower_edge(stop + 0.5) if stop < BINS else np.inf,
    )
    by_fold, near = _by_fold(side, 3, fold, cases), np.flatnonzero(side == 1)
    scores, cases = replace(scores, x=scores.x[:, near], fold=fold[near]), cases[near]
    for number in folds:
        own, far = scores.by_fold(slice(None), number), by_fold.sum(axis=0) - by_fold[number]
        side = np.where(scores.fold == number, 3, (own >= ends[0]).view(np.int8) + (own >= ends[1]).view(np.int8))
        outer, rows = far + cases.by_class(side, 4)[:, :3], np.flatnonzero(side == 1)
        table = tabulate(own[rows], cases[rows])[0]
        yield _between(outer[:, :1], table.scores, table.counts, outer[:, 2:], cases.is_whole)


class _Bins:
    """Equally wide. The first and last are open."""

    def __init__(self, low: float, width: float) -> None:
        self.low, self.width = low, width

    @classmethod
    def spanning(cls, scores: Floats) -> "_Bins | None":
        """The bulk of them, so that a long tail does not crowd the rest into a few bins."""
        low, high = np.quantile(scores[:: len(scores) // BINS + 1], [0.002, 0.998])
        return cls(low, (high - low) / BINS) if high - low > 1e-6 * max(abs(high), 1e-100) else None

    def numbers(self, scores: Floats) -> Ints:
        """Overwrites the scores."""
        scores -= self.low
        scores *= 1 / self.width
        return scores.clip(0, BINS - 1, out=scores).astype(np.int16)

    def lower_edge(self, bin_number: float) -> float:
        return self.low + bin_number * self.width


def _by_fold(bins: Ints, size: int, fold: Ints, cases: Cases) -> Floats:
    """The weight by fold, class and bin."""
    count = int(fold.max()) + 1
    cells = np.multiply(fold, size, dtype=np.int32)
    cells += bins
    return cases.by_class(cells, count * size).reshape(2, count, size).swapaxes(0, 1)


def _candidate_bins(rules: Sequence[Rule], counts: Sequence[Floats] | Floats, is_whole: bool) -> tuple[int, int]:
    """Those that may hold any table's optimum, and an occupied bin on each side so that its neighbors are real."""
    size, ends = counts[0].shape[1], []
    for coarse in (ScoreTable.of_counts(np.arange(float(size)), each, is_whole) for each in counts):
        for start, stop in (window(rule.within_rounding(is_whole), coarse, 1) for rule in rules):
            ends += [coarse.neighbors(start)[0], coarse.neighbors(stop)[1]]
    return int(max(min(ends), 0)), int(min(max(ends), size - 1)) + 1


def _between(
    below: Floats, scores: Floats, counts: Floats | tuple[Floats, Floats], above: Floats, is_whole: bool
) -> ScoreTable:
    """All counts have a row for each class."""
    counts = np.column_stack([below.sum(axis=1), counts, above.sum(axis=1)])
    return ScoreTable.of_counts(np.r_[-np.inf, scores, np.inf], counts, is_whole)
