"""Where a chosen cutoff falls in stratified resamples.

A resample is never drawn in full. Its counts are drawn for the two halves of the score table, then for the halves
of those, and a stretch is dropped once no cut inside it can beat the best seen. That gives the ordinary
bootstrap's distribution exactly, at a cost near the cube root of the rows. In a long table a few such resamples show
where the cutoff falls, and the rest try only a grid of cuts that is fine there.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.cases import ROUNDING, Cases, summable
from roc_report.stats.confusion import Confusion
from roc_report.stats.rules import Rule
from roc_report.stats.table import ScoreTable

MOST_GROUPS = 1000
"""More clusters than this are resampled in random groups, which are as independent as the clusters are."""
LONG, PILOT = 20_000, 40
FEWEST_FOR_GRID = 200
"""Cases in each cell of the matrix. With fewer, single cases decide where the cut falls."""


class Stretches(NamedTuple):
    """Runs of levels [start, stop), each within one resample, with the cases below either end."""

    resample: Ints
    start: Ints
    stop: Ints
    fn_start: Floats
    tn_start: Floats
    fn_stop: Floats
    tn_stop: Floats


Halve = Callable[[Stretches, Ints], tuple[Floats, Floats]]
"""The positives and the negatives that each stretch holds before its middle."""


def resampled_neighbors(
    rule: Rule, table: ScoreTable, level: Ints, cases: Cases, resamples: int, seed: int
) -> tuple[Floats, Floats]:
    """For each resample, its scores just below and just above its best cut."""
    rng = np.random.default_rng(seed)
    scheme: _Rows | _Clusters
    if cases.cluster is not None:
        scheme = _Clusters(level, cases, rng)
    else:
        scheme = _Rows(table, rng) if table.is_whole and cases.is_simple else _WeightedRows(table, level, cases, rng)
    is_whole = table.is_whole and cases.sampling is None
    rule, rounding = rule.within_rounding(is_whole), 1e-15 if is_whole else ROUNDING

    def exact_cuts(count: int) -> Ints:
        # Small batches keep a long table's stretches in the cache; clusters share work across a batch.
        batch = 250 if len(table) > 4000 and cases.cluster is None else 2000
        draws = (scheme.draw(min(batch, count - done)) for done in range(0, count, batch))
        return np.concatenate([_search(rule, rounding, len(table), *drawn) for drawn in draws], axis=1)

    cuts = exact_cuts(min(resamples, PILOT) if len(table) > LONG and cases.cluster is None else resamples)
    if rest := resamples - cuts.shape[1]:
        shares = table.confusion(cuts[0]).cells.min(axis=1) / np.tile(cases.weight_sums[::-1], 2)
        if isinstance(scheme, _Rows) and (shares * np.tile(cases.effective_sizes[::-1], 2)).min() >= FEWEST_FOR_GRID:
            cuts = np.c_[cuts, np.tile(scheme.cuts_on_grid(rule, cuts[0], rest), (2, 1))]
        else:
            cuts = np.c_[cuts, exact_cuts(rest)]
    first, last = cuts
    lower = np.where(first > 0, table.scores[first - 1], -np.inf)
    return lower, np.where(last < len(table), table.scores[np.minimum(last, len(table) - 1)], np.inf)


class _Rows:
    def __init__(self, table: ScoreTable, rng: np.random.Generator) -> None:
        self.table, self.rng = table, rng
        self.squares = table
        """Of the cases' weights, which here are all 1."""

    def cuts_on_grid(self, rule: Rule, pilot: Ints, count: int) -> Ints:
        """The weight between neighboring cuts is gamma, with the mean and variance that resampling gives it."""
        margin, levels = 0.75 * np.ptp(pilot) + 1, len(self.table)
        grid = np.r_[np.linspace(pilot.min() - margin, pilot.max() + margin, 76), np.linspace(0, levels, 24)]
        grid = np.unique(grid.clip(0, levels).astype(np.int64))
        below = np.zeros((2, count, len(grid)))
        for running, weights, squares in zip(
            below, (self.table.fn, self.table.tn), (self.squares.fn, self.squares.tn), strict=True
        ):
            mean, variance = np.diff(weights[grid]), np.diff(squares[grid])
            scale = np.divide(variance, mean, out=np.ones(len(mean)), where=(mean > 0) & (variance > 0))
            self.rng.gamma(mean / scale, scale, (count, len(mean))).cumsum(axis=1, out=running[:, 1:])
            running *= weights[-1] / running[:, -1:]
        best = rule.values(ScoreTable(grid[:-1] * 1.0, below[0], below[1]).confusion()).argmax(axis=1)
        # Spread over their steps, so that a histogram shows no teeth.
        return np.interp(best + self.rng.uniform(-0.5, 0.5, count), np.arange(len(grid)), grid).astype(np.int64)  # type: ignore[no-any-return]

    def draw(self, size: int) -> tuple[Floats, Floats, Halve]:
        return np.full(size, self.table.positives), np.full(size, self.table.negatives), self._halve

    def _halve(self, s: Stretches, middle: Ints) -> tuple[Floats, Floats]:
        def before_middle(below: Floats, held: Floats) -> Any:
            base = below[s.start]
            share = (below[middle] - base) / np.maximum(below[s.stop] - base, 1)
            return self.rng.binomial(held.astype(np.int64), share)

        positives, negatives = s.fn_stop - s.fn_start, s.tn_stop - s.tn_start
        return before_middle(self.table.fn, positives), before_middle(self.table.tn, negatives)


class _WeightedRows(_Rows):
    """A stretch's weight is divided between its halves with the mean and variance that resampling cases gives.

    The division is binomial, so with equal weights it is the ordinary bootstrap's exactly.
    """

    def __init__(self, table: ScoreTable, level: Ints, cases: Cases, rng: np.random.Generator) -> None:
        super().__init__(table, rng)
        self.squares = ScoreTable.of_counts(table.scores, cases.by_class(level, len(table), cases.sampling), False)

    def _halve(self, s: Stretches, middle: Ints) -> tuple[Floats, Floats]:
        def before_middle(below: Floats, squares: Floats, held: Floats) -> Floats:
            left, whole = below[middle] - below[s.start], below[s.stop] - below[s.start]
            left_variance, right_variance = squares[middle] - squares[s.start], squares[s.stop] - squares[middle]
            with np.errstate(all="ignore"):
                expected = left + (held - whole) * left_variance / (left_variance + right_variance)
                share = np.where((left > 0) & (left < whole), np.fmin(np.fmax(expected / held, 0), 1), left > 0)
                trials = share * (1 - share) * held * whole * (1 / left_variance + 1 / right_variance)
            trials = np.rint(np.fmin(np.fmax(trials, 1), 1e15))
            return summable(held * (self.rng.binomial(trials.astype(np.int64), share) / trials), below[-1])

        return (
            before_middle(self.table.fn, self.squares.fn, s.fn_stop - s.fn_start),
            before_middle(self.table.tn, self.squares.tn, s.tn_stop - s.tn_start),
        )


class _Clusters:
    """Whole clusters are drawn, apart for those with only negatives, only positives, or both."""

    def __init__(self, level: Ints, cases: Cases, rng: np.random.Generator) -> None:
        assert cases.cluster is not None
        kind = (cases.cluster_sizes[0] > 0) + 2 * (cases.cluster_sizes[1] > 0)
        group = np.zeros(len(kind), dtype=np.int64)
        self.strata: list[int] = []
        for members in (np.flatnonzero(kind == which) for which in (1, 2, 3)):
            if len(members):
                size = min(len(members), max(MOST_GROUPS * len(members) // len(kind.nonzero()[0]), 20))
                group[rng.permutation(members)] = sum(self.strata) + np.arange(len(members)) % size
                self.strata.append(size)
        order = level.argsort()
        self.level, self.cases, self.group, self.rng = level[order], cases[order], group[cases.cluster[order]], rng

    def draw(self, size: int) -> tuple[Floats, Floats, Halve]:
        drawn = [self.rng.multinomial(count, np.full(count, 1 / count), size) for count in self.strata]
        times = np.ascontiguousarray(np.concatenate(drawn, axis=1).T, dtype=np.float64)

        def halve(s: Stretches, middle: Ints) -> tuple[Floats, Floats]:
            held = np.empty((2, len(middle)))
            order = s.start.argsort(kind="stable")
            for first, last in pairwise([*np.flatnonzero(np.diff(s.start[order], prepend=-1)), len(order)]):
                same = order[first:last]
                ends = np.array([s.start[same[0]], middle[same[0]]], dtype=self.level.dtype)
                rows = slice(*self.level.searchsorted(ends))
                counts = self.cases[rows].by_class(self.group[rows], len(times))
                present, resamples = np.flatnonzero(counts.any(axis=0)), s.resample[same]
                if 8 * len(present) * len(same) > times.size:
                    held[:, same] = (counts @ times)[:, resamples]
                else:
                    held[:, same] = counts[:, present] @ times[present[:, None], resamples]
            return held[1], held[0]

        negatives, positives = self.cases.by_class(self.group, len(times)) @ times
        return positives, negatives, halve


class _Best:
    """Each resample's best cut so far, and the first and last position that give its counts."""

    def __init__(self, size: int, rounding: float) -> None:
        self.rounding = rounding
        self.value = np.full(size, -np.inf)
        self.fn, self.tn = np.zeros(size), np.zeros(size)
        self.first, self.last = np.zeros(size, dtype=np.int64), np.zeros(size, dtype=np.int64)

    def matched_by(self, resample: Ints, value: Floats, fn: Floats, tn: Floats) -> Ints:
        """Which of these are at least as good: by value, then sensitivity, then specificity."""
        near = np.flatnonzero(value >= (self.value - self._margin(self.value))[resample])
        at, value, fn, tn = resample[near], value[near], fn[near], tn[near]
        higher = value - self._margin(value) > self.value[at]
        return near[higher | (fn < self.fn[at]) | ((fn == self.fn[at]) & (tn >= self.tn[at]))]  # type: ignore[no-any-return]

    def offer(self, resample: Ints, position: Ints, value: Floats, fn: Floats, tn: Floats) -> None:
        waiting = self.matched_by(resample, value, fn, tn)
        # Highest first, one for each resample at a time, so that each is judged against those before it.
        waiting = waiting[np.lexsort((-tn[waiting], fn[waiting], -value[waiting]))]
        while len(waiting):
            at, turn = np.unique(resample[waiting], return_index=True)
            new = waiting[turn]
            same = (fn[new] == self.fn[at]) & (tn[new] == self.tn[at]) & (self.value[at] > -np.inf)
            self.first[at] = np.where(same, np.minimum(self.first[at], position[new]), position[new])
            self.last[at] = np.where(same, np.maximum(self.last[at], position[new]), position[new])
            self.value[at], self.fn[at], self.tn[at] = value[new], fn[new], tn[new]
            waiting = np.delete(waiting, turn)
            waiting = waiting[self.matched_by(resample[waiting], value[waiting], fn[waiting], tn[waiting])]

    def _margin(self, value: Floats) -> Floats:
        return self.rounding * np.maximum(np.abs(value), 1)


def _search(rule: Rule, rounding: float, levels: int, positives: Floats, negatives: Floats, halve: Halve) -> Ints:
    def confusion(resample: Ints, fn: Floats, tn: Floats) -> Confusion:
        return Confusion(positives[resample] - fn, negatives[resample] - tn, fn, tn)

    def offer(resample: Ints, position: Ints, fn: Floats, tn: Floats) -> None:
        best.offer(resample, position, rule.values(confusion(resample, fn, tn)), fn, tn)

    every, none = np.arange(len(positives)), np.zeros(len(positives))
    best = _Best(len(every), rounding)
    s = Stretches(every, np.zeros_like(every), np.full_like(every, levels), none, none, positives, negatives)
    offer(every, s.start, none, none)
    offer(every, s.stop, positives, negatives)
    while True:
        ceiling = rule.ceiling(
            confusion(s.resample, s.fn_start, s.tn_start), confusion(s.resample, s.fn_stop, s.tn_stop)
        )
        live = best.matched_by(s.resample, ceiling, s.fn_start, s.tn_stop)
        occupied = s.fn_stop[live] + s.tn_stop[live] > s.fn_start[live] + s.tn_start[live]
        live = live[occupied & (s.stop[live] - s.start[live] > 1)]
        if not len(live):
            return np.stack([best.first, best.last])
        s = Stretches._make(column[live] for column in s)
        middle = (s.start + s.stop) // 2
        fn, tn = halve(s, middle)
        fn, tn = fn + s.fn_start, tn + s.tn_start
        offer(s.resample, middle, fn, tn)
        halves = s._replace(stop=middle, fn_stop=fn, tn_stop=tn), s._replace(start=middle, fn_start=fn, tn_start=tn)
        s = Stretches._make(map(np.concatenate, zip(*halves, strict=True)))
