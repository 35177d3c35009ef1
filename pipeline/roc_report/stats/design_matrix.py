"""A design matrix that is made a block of cases at a time. Whole, it would take as much memory as the data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from roc_report.stats.arrays import Floats, Ints, blocks


@dataclass(frozen=True)
class ScaledColumns:
    """Stands for a matrix with a row of ones, and a row of (column − center) / reach for each column."""

    columns: Sequence[Floats]
    centers: Floats
    reaches: Floats
    size: int

    @classmethod
    def of(cls, columns: Sequence[Floats], size: int) -> "ScaledColumns":
        """Each about its median, and within ±1."""
        centers = np.array([np.median(column[:: size // 1000 + 1]) for column in columns])
        highest, lowest = (np.array([extreme(column) for column in columns]) for extreme in (np.max, np.min))
        reaches = np.maximum(highest - centers, centers - lowest)
        return cls(columns, centers, np.where(reaches > 1e-300, reaches, 1), size)

    def __len__(self) -> int:
        return len(self.columns) + 1

    def __iter__(self) -> Iterator[Floats]:
        yield np.ones(self.size)
        for column, center, reach in zip(self.columns, self.centers, self.reaches, strict=True):
            yield (column - center) * (1 / reach)

    def __getitem__(self, at: tuple[slice, slice | Ints]) -> Floats:
        """Only as `x[:, rows]`."""
        rows = at[1]
        x = np.empty((len(self), len(range(self.size)[rows] if isinstance(rows, slice) else rows)))
        x[0] = 1
        for scaled, column, center in zip(x[1:], self.columns, self.centers, strict=True):
            np.subtract(column[rows], center, out=scaled)
        x[1:] *= 1 / self.reaches[:, None]
        return x


DesignMatrix = Floats | ScaledColumns
"""One row for each coefficient, the intercept's first, and no entry beyond ±1."""


def weighted_products(x: Floats, weight: Floats | None = None) -> Floats:
    """Of each pair of a block's columns."""
    if len(x) <= 4:
        # A matrix product is slow to start on so few.
        return np.vecdot(x[:, None] if weight is None else (x * weight)[:, None], x)  # type: ignore[no-any-return]
    # A matrix times its own transpose is half the work of any other product.
    scaled = x if weight is None else x * np.sqrt(weight)
    return scaled @ scaled.T


def products(x: DesignMatrix, size: int, other: DesignMatrix | None = None) -> Floats:
    """Of each column with each of the `other` matrix's, or else with each of its own."""
    parts = (weighted_products(x[:, rows]) if other is None else x[:, rows] @ other[:, rows].T for rows in blocks(size))
    return reduce(np.add, parts)
