"""The best of many columns by AUC, in each of many training sets, from one sort of each column."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from roc_report.stats.arrays import Floats
from roc_report.stats.auc import doubled_wins
from roc_report.stats.cases import Cases
from roc_report.stats.table import stack, stack_with_levels


class ColumnAreas:
    """The pairs won without some rows are all the pairs won, less those rows' own, plus the pairs among them."""

    def __init__(self, columns: Sequence[Floats], cases: Cases, each: Callable[..., Iterable[None]] = map) -> None:
        """`each` maps work over batches of columns, perhaps on several threads."""
        self.cases, self.columns = cases, columns
        self.wins = np.empty((len(cases), len(columns)))
        """A row for each case, so that a fold's are quick to gather."""
        self.known = np.empty(self.wins.shape, dtype=bool)
        self.sizes = np.empty((2, len(columns)))
        step = max((1 << 16) // len(cases), 1)
        list(each(self._rank, [slice(start, start + step) for start in range(0, len(columns), step)]))
        self.won = cases.weighted(cases.positive.astype(np.float64)) @ self.wins
        self.whole = self._areas(self.won, self.sizes)

    def _rank(self, members: slice) -> None:
        values, cases = np.array(self.columns[members]), self.cases
        tables, level = stack_with_levels(values, cases)
        known, by_level = ~np.isnan(values), np.stack([tables.wins(False), tables.wins(True)], axis=-1)
        self.wins[:, members] = (by_level.take(2 * level + cases.positive) * known).T
        self.known[:, members], self.sizes[:, members] = known.T, (tables.negatives, tables.positives)

    def best(self, weight: Floats | None, either_way: bool) -> tuple[int, float]:
        """The first best column and its AUC, in a training set whose weights are nowhere above the cases' own."""

        def merit(areas: Floats) -> Floats:
            return np.nan_to_num(np.maximum(areas, 1 - areas) if either_way else areas).round(12)

        if weight is None:
            return (best := int(merit(self.whole).argmax())), float(self.whole[best])
        removed = self.cases.weighted(np.ones(len(weight))) - weight
        fold = self.cases[rows := np.flatnonzero(removed > 0)].keeping(removed[rows])
        gone = fold.weighted(np.array([~fold.positive, fold.positive], np.float64)) @ self.known[rows]
        sizes, won = self.sizes - gone, self.won - removed[rows] @ self.wins[rows]
        # The pairs within the fold are so few that, however they fall, most columns cannot be the best.
        least, most = self._areas(won, sizes), self._areas(won + 2 * gone.prod(axis=0), sizes)
        floor = np.nan_to_num(np.maximum(least, 1 - most) if either_way else least).max()
        rivals = np.flatnonzero(np.maximum(merit(least), merit(most)) >= floor - 1e-9)
        tables = stack(np.array([self.columns[at][rows] for at in rivals.tolist()]), fold)
        areas = self._areas(won[rivals] + doubled_wins(tables), sizes[:, rivals])
        return int(rivals[best := int(merit(areas).argmax())]), float(areas[best])

    @staticmethod
    def _areas(won: Floats, sizes: Floats) -> Floats:
        """NaN for a column that lacks a class."""
        return won / np.where(sizes.min(axis=0) > 1e-9, 2 * sizes.prod(axis=0), np.nan)
