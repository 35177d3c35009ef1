"""The score table: distinct scores in order, with the weight of each class below each. Higher is positive."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from roc_report.stats.arrays import Flags, Floats, Ints, blocks
from roc_report.stats.cases import ROUNDING, Cases, summable
from roc_report.stats.confusion import Confusion

MANY_ROWS = 1 << 15


@dataclass(frozen=True)
class ScoreTable:
    """Position i, from 0 to len(scores), is the cut that calls scores[i:] positive. A level may be empty.

    With a leading axis it is a stack of tables, for which `counts`, `confusion()` and `wins` work too.
    """

    scores: Floats
    fn: Floats
    """At each position, the positives below it."""
    tn: Floats
    is_whole: bool = True
    """Whether all weights are whole numbers. If not, ties between cuts are judged within rounding."""

    @classmethod
    def of_counts(cls, scores: Floats, counts: Floats | Ints, is_whole: bool | None = None) -> "ScoreTable":
        if is_whole is None:
            is_whole = bool((counts == np.rint(counts)).all())
        below = np.zeros((2, len(scores) + 1))
        for running, each in zip(below, counts, strict=True):
            # Running sums are several times quicker in integers.
            running[1:] = (each.astype(np.int64, copy=False) if is_whole else each).cumsum()
        return cls(scores, below[1], below[0], is_whole)

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, member: int) -> "ScoreTable":
        return ScoreTable(self.scores[member], self.fn[member], self.tn[member], self.is_whole)

    @property
    def positives(self) -> Any:
        return self.fn.T[-1]

    @property
    def negatives(self) -> Any:
        return self.tn.T[-1]

    @property
    def counts(self) -> tuple[Floats, Floats]:
        """The negatives, and the positives, at each level."""
        return self.tn[..., 1:] - self.tn[..., :-1], self.fn[..., 1:] - self.fn[..., :-1]

    def confusion(self, positions: Any = slice(None)) -> Confusion:
        fn, tn = self.fn[positions], self.tn[positions]
        return Confusion((self.positives - fn.T).T, (self.negatives - tn.T).T, fn, tn)

    def position(self, threshold: Any, inclusive: bool = False) -> Any:
        return self.scores.searchsorted(threshold, "left" if inclusive else "right")

    def neighbors(self, position: int) -> tuple[float, float]:
        """The nearest scores that some case has on either side of a cut; infinite at the ends."""
        first = max(below.searchsorted(below[position], "left") for below in (self.fn, self.tn))
        last = min(below.searchsorted(below[position], "right") for below in (self.fn, self.tn)) - 1
        lower = float(self.scores[first - 1]) if first else -np.inf
        return lower, float(self.scores[last]) if last < len(self) else np.inf

    def on_either_side(self, positions: Ints) -> tuple[Floats, Floats]:
        """For a stack, with a position for each table: the scores just below and above; infinite at the ends."""
        members, last = np.arange(len(positions)), self.scores.shape[1] - 1
        lower, upper = self.scores[members, positions - 1], self.scores[members, np.minimum(positions, last)]
        return np.where(positions > 0, lower, -np.inf), np.where(positions <= last, upper, np.inf)

    def at(self, positions: Ints) -> "ScoreTable":
        """Only these cuts, the first and last among them. Each merged stretch takes its lowest score."""
        return ScoreTable(self.scores[positions[:-1]], self.fn[positions], self.tn[positions], self.is_whole)

    def times(self, unit: float | None) -> "ScoreTable":
        return self if unit is None else ScoreTable(self.scores, self.fn * unit, self.tn * unit, is_whole=False)

    def reversed(self) -> "ScoreTable":
        """The table of the negated scores."""
        above = self.confusion()
        return ScoreTable(-self.scores[::-1], above.tp[::-1], above.fp[::-1], self.is_whole)

    def at_prevalence(self, prevalence: float) -> "ScoreTable":
        """With the classes weighed so that the positives have this share of the same total."""
        total = self.positives + self.negatives
        fn, tn = self.fn * (prevalence * total / self.positives), self.tn * ((1 - prevalence) * total / self.negatives)
        return ScoreTable(self.scores, fn, tn, is_whole=False)

    def quantiles(self, below: Floats, shares: Any) -> Floats:
        return (_count_quantiles if self.is_whole else quantiles)(self.scores, below[1:], shares)

    def between(self, start: int, stop: int) -> "ScoreTable":
        """A run of its levels. It still counts all the cases below them."""
        cuts = slice(start, stop + 1)
        return ScoreTable(self.scores[..., start:stop], self.fn[..., cuts], self.tn[..., cuts], self.is_whole)

    def blocks(self) -> "Iterator[ScoreTable]":
        return (self.between(levels.start, levels.stop) for levels in blocks(self.scores.shape[-1], 4))

    def wins(self, positive: bool, within: "ScoreTable | None" = None) -> Floats:
        """For a case of one class at each level, of all or `within` a block: twice the others that it beats."""
        levels = self if within is None else within
        below = levels.tn if positive else levels.fn
        doubled = below[..., :-1] + below[..., 1:]
        return doubled if positive else np.subtract(2 * self.fn[..., -1:], doubled, out=doubled)


def quantiles(ordered: Floats, running_weight: Floats, shares: Any) -> Floats:
    """Weights that are not counts have no ranks to interpolate between, so they invert the distribution function."""
    total, counts = running_weight[-1], np.rint(running_weight)
    if np.abs(counts - running_weight).max() <= ROUNDING * total:
        return _count_quantiles(ordered, counts, shares)
    lower = running_weight.searchsorted(np.maximum(np.asarray(shares) - ROUNDING, 0) * total, "right")
    upper = running_weight.searchsorted(np.minimum(np.asarray(shares) + ROUNDING, 1) * total, "left")
    return ordered[lower] / 2 + ordered[upper] / 2  # type: ignore[no-any-return]


def _count_quantiles(ordered: Floats, running_count: Floats, shares: Any) -> Floats:
    """Of values that repeat, as R's and numpy's default would give them."""
    rank = np.asarray(shares) * (running_count[-1] - 1)
    lower, upper = (ordered[running_count.searchsorted(at, "right")] for at in (np.floor(rank), np.ceil(rank)))
    return lower + (upper - lower) * (rank - np.floor(rank))  # type: ignore[no-any-return]


def tabulate(scores: Floats | Ints, cases: Cases) -> tuple[ScoreTable, Ints]:
    """The table, and each row's level in it. Integer scores are levels of an earlier table."""
    if scores.dtype.kind == "i" and (size := int(scores.max(initial=0)) + 1) <= 2 * len(scores):
        level: Any = scores
        counts = cases.by_class(level, size)
        return ScoreTable.of_counts(np.arange(size, dtype=np.float64), counts, cases.is_whole), level
    if len(scores) > MANY_ROWS and len(np.unique(probe := scores[:: len(scores) >> 13])) < len(probe) / 2:
        distinct, level = _hashed(scores.astype(np.float64, copy=False))
        return ScoreTable.of_counts(distinct, cases.by_class(level, len(distinct)), cases.is_whole), level
    return _of_sorted(*in_order(scores.astype(np.float64, copy=False)), cases)


def _of_sorted(order: Ints, ordered: Floats, cases: Cases) -> tuple[ScoreTable, Ints]:
    """Block by block, and over `ordered`, since fresh memory would take longer than the sums."""
    ends_a_tie = np.ones(len(order), dtype=bool)
    np.not_equal(ordered[:-1], ordered[1:], out=ends_a_tie[:-1])
    size, done, carried = np.count_nonzero(ends_a_tie), 0, [0, 0]
    below, level = np.zeros((2, size + 1)), np.empty(len(order), dtype=np.int32)
    for places in blocks(len(order), 4):
        rows, is_end = order[places], ends_a_tie[places]
        ends, positive = np.flatnonzero(is_end), cases.positive.take(rows)
        level[rows] = is_end.cumsum(dtype=np.int32) + (np.int32(done) - is_end)
        ordered[done : done + len(ends)] = ordered[places].take(ends)
        for side, members in enumerate((~positive, positive)):
            running = (members if cases.weight is None else members * cases.weight.take(rows)).cumsum()
            np.add(running.take(ends), carried[side], out=below[side, done + 1 : done + 1 + len(ends)])
            carried[side] += running[-1]
        done += len(ends)
    distinct = ordered[:size] if 2 * size > len(order) else ordered[:size].copy()
    return ScoreTable(distinct, below[1], below[0], cases.is_whole), level


def _hashed(scores: Floats) -> tuple[Floats, Ints]:
    """The distinct scores and each row's level. Where ties are many, only the distinct scores need sorting."""
    import pyarrow as pa

    cells = pa.Array.from_buffers(pa.float64(), len(scores), [None, pa.py_buffer(np.ascontiguousarray(scores))])
    encoded = cells.dictionary_encode()
    values, codes = (
        np.asarray(np.from_dlpack(each), dtype)
        for each, dtype in ((encoded.dictionary, float), (encoded.indices, np.int32))
    )
    distinct, level = np.unique(values, return_inverse=True)
    return distinct, level.astype(np.int32).take(codes)


def in_order(scores: Floats) -> tuple[Ints, Floats]:
    """As argsort, up to three times quicker: sort integers that hold a score's leading bits and its row."""
    if len(scores) < MANY_ROWS:
        order = scores.argsort()
        return order, scores[order]
    rows = (1 << (len(scores) - 1).bit_length()) - 1
    keys = np.empty(len(scores), dtype=np.int64)
    for places in blocks(len(keys), 4):
        bits = scores[places].view(np.int64)
        rising = bits ^ ((bits >> 63) & np.iinfo(np.int64).max)
        np.bitwise_or(rising & ~rows, np.arange(places.start, places.start + len(bits)), out=keys[places])
    keys.sort()
    order = np.bitwise_and(keys, rows, out=keys)
    ordered = scores.take(order)
    # Scores that share their leading bits may be out of order. Only those runs are sorted again.
    if len(astray := np.flatnonzero(ordered[1:] < ordered[:-1])):
        runs = _runs_around(astray, ordered, rows)
        again = runs[ordered[runs].argsort()]
        order[runs], ordered[runs] = order[again], ordered[again]
    return order, ordered


def _runs_around(places: Ints, ordered: Floats, last_bits: int) -> Ints:
    """The places of all scores that differ from those at `places` in their last bits alone."""
    bits = np.unique(ordered[places].view(np.int64) & ~last_bits)
    lowest, highest = np.sort([bits.view(np.float64), (bits | last_bits).view(np.float64)], axis=0)
    starts, stops = np.sort(ordered.searchsorted(lowest)), np.sort(ordered.searchsorted(highest, "right"))
    sizes = stops - starts
    return np.unique(np.arange(sizes.sum()) + (starts - (sizes.cumsum() - sizes)).repeat(sizes))


def stack(columns: Floats, cases: Cases, weights: Floats | None = None) -> ScoreTable:
    """The tables of many short columns at once, each with a level for every row. NaN counts for nothing.

    `weights`, a row for each column, stand in for the cases' own.
    """
    return _stacked(columns, cases, weights)[0]


def stack_with_levels(columns: Floats, cases: Cases) -> tuple[ScoreTable, Ints]:
    """And each cell's level, numbered on from one table to the next."""
    tables, order, ends_a_tie = _stacked(columns, cases, None)
    level, tie_ends = np.empty(columns.shape, dtype=np.intp), np.flatnonzero(ends_a_tie)
    level.put(order, tie_ends.repeat(np.diff(tie_ends, prepend=-1)))
    return tables, level


def _stacked(columns: Floats, cases: Cases, weights: Floats | None) -> tuple[ScoreTable, Ints, Flags]:
    """A tie is counted at its last place. The order holds places among all the cells."""
    weights = cases.weight if weights is None else summable(weights, weights.sum(axis=1, keepdims=True))
    is_whole = weights is None or bool((weights == np.rint(weights)).all())
    known = ~np.isnan(columns)
    held: Any = known if weights is None else known * weights
    # A row with NaN takes several times as long to sort.
    columns = np.where(held > 0, columns, np.inf)
    order = columns.argsort(axis=1)
    positive = cases.positive.take(order)
    order += np.arange(0, columns.size, len(cases))[:, None]
    ordered, held = columns.take(order), held.take(order)
    ends_a_tie = np.ones(ordered.shape, dtype=bool)
    ends_a_tie[:, :-1] = ordered[:, :-1] != ordered[:, 1:]
    below, has_ties = np.zeros((2, len(columns), len(cases) + 1)), not ends_a_tie.all()
    for running, members in zip(below, (~positive, positive), strict=True):
        through = (held * members).cumsum(axis=1, dtype=np.int32 if weights is None else None)
        running[:, 1:] = np.maximum.accumulate(through * ends_a_tie, axis=1) if has_ties else through
    return ScoreTable(ordered, below[1], below[0], is_whole), order, ends_a_tie
