"""The score table: distinct scores in order, with the cases of each class below each. Higher is positive."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.cases import Cases
from roc_report.stats.confusion import Confusion


@dataclass(frozen=True)
class ScoreTable:
    """Position i, from 0 to len(scores), is the cut that calls scores[i:] positive. A level may be empty."""

    scores: Floats
    fn: Floats
    """At each position, the positives below it."""
    tn: Floats

    @classmethod
    def of_counts(cls, scores: Floats, counts: Floats) -> "ScoreTable":
        below = np.zeros((2, len(scores) + 1))
        np.cumsum(counts, axis=1, out=below[:, 1:])
        return cls(scores, below[1], below[0])

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def positives(self) -> float:
        return float(self.fn[-1])

    @property
    def negatives(self) -> float:
        return float(self.tn[-1])

    @property
    def counts(self) -> tuple[Floats, Floats]:
        """The negatives, and the positives, at each level."""
        return self.tn[1:] - self.tn[:-1], self.fn[1:] - self.fn[:-1]

    def confusion(self, positions: Any = slice(None)) -> Confusion:
        fn, tn = self.fn[positions], self.tn[positions]
        return Confusion(self.fn[-1] - fn, self.tn[-1] - tn, fn, tn)

    def position(self, threshold: Any, inclusive: bool = False) -> Any:
        return self.scores.searchsorted(threshold, "left" if inclusive else "right")

    def neighbors(self, position: int) -> tuple[float, float]:
        """The nearest scores that some case has on either side of a cut; infinite at the ends."""
        first = max(below.searchsorted(below[position], "left") for below in (self.fn, self.tn))
        last = min(below.searchsorted(below[position], "right") for below in (self.fn, self.tn)) - 1
        return float(self.scores[first - 1]) if first else -np.inf, float(self.scores[last]) if last < len(
            self
        ) else np.inf

    def without(self, level: Ints, cases: Cases) -> "ScoreTable":
        """Take some of the table's own rows off, with no new sort."""
        part = ScoreTable.of_counts(self.scores, cases.by_class(level, len(self)))
        return ScoreTable(self.scores, np.subtract(self.fn, part.fn, part.fn), np.subtract(self.tn, part.tn, part.tn))

    def reversed(self) -> "ScoreTable":
        """The table of the negated scores."""
        return ScoreTable(-self.scores[::-1], self.fn[-1] - self.fn[::-1], self.tn[-1] - self.tn[::-1])

    def quantiles(self, below: Floats, shares: Any) -> Floats:
        return quantiles(self.scores, below[1:], shares)

    def wins(self) -> tuple[Floats, Floats]:
        """For a negative, and a positive, at each level: twice the cases of the other class that it beats."""
        return 2 * self.fn[-1] - self.fn[:-1] - self.fn[1:], self.tn[:-1] + self.tn[1:]


def quantiles(ordered: Floats, running_count: Floats, shares: Any) -> Floats:
    """Of values that repeat, as R's and numpy's default would give them."""
    rank = np.asarray(shares) * (running_count[-1] - 1)
    lower, upper = (ordered[running_count.searchsorted(at, "right")] for at in (np.floor(rank), np.ceil(rank)))
    return lower + (upper - lower) * (rank - np.floor(rank))  # type: ignore[no-any-return]


def tabulate(scores: Floats | Ints, cases: Cases) -> tuple[ScoreTable, Ints]:
    """The table, and each row's level in it. Integer scores are levels of an earlier table."""
    if scores.dtype.kind == "i" and (size := int(scores.max(initial=0)) + 1) <= 2 * len(scores):
        level: Any = scores
        return ScoreTable.of_counts(np.arange(size, dtype=np.float64), cases.by_class(level, size)), level
    order = scores.argsort()
    ordered = scores[order]
    first = np.ones(len(scores), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    distinct = ordered[first].astype(np.float64, copy=False)
    del ordered
    ordered_level = first.cumsum(dtype=np.int32)
    ordered_level -= 1
    level = np.empty(len(scores), dtype=np.int32)
    level[order] = ordered_level
    ordered_cases = Cases(cases.positive, cases.weight)[order]
    del order
    return ScoreTable.of_counts(distinct, ordered_cases.by_class(ordered_level, len(distinct))), level
