"""Seeded, stratified draws of cases: folds, a test set, or bootstrap resamples."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from roc_report.stats.arrays import Flags, Floats, Ints
from roc_report.stats.cases import Cases

FEWEST = 2
"""Cases of each class that every part must have."""


class Split(NamedTuple):
    """One part is held out. The training set is the rest."""

    entries: Ints
    """Its places in the partition."""
    test: Ints
    """The rows."""
    weight: Floats | None
    """Where a row's cases are divided: the weight that is held out."""

    def train(self, cases: Cases) -> Floats:
        """The weight that each row keeps."""
        kept = np.ones(len(cases)) if cases.weight is None else cases.weight.copy()
        kept[self.test] = 0 if self.weight is None else kept[self.test] - self.weight
        return kept


@dataclass(frozen=True, eq=False)
class Partition:
    """Each row has an entry in each repeat. A row with a count has one for each part that got some of its cases."""

    part: Ints
    """Numbered on through the repeats."""
    rows: Ints | None = None
    """None where its entries are just the rows, in their order."""
    weight: Floats | None = None
    repeats: int = 1

    @property
    def row(self) -> Ints:
        return np.arange(len(self.part), dtype=np.int32) if self.rows is None else self.rows

    @property
    def all_parts(self) -> int:
        """In all the repeats together."""
        return int(self.part.max()) + 1

    @property
    def parts(self) -> int:
        return self.all_parts // self.repeats

    @property
    def follows_rows(self) -> bool:
        return self.rows is None

    @cached_property
    def splits(self) -> list[Split]:
        order = self.part.argsort(kind="stable").astype(np.int32)
        parts = [entries for entries in np.split(order, np.bincount(self.part).cumsum()) if len(entries)]
        return [
            Split(at, at if self.follows_rows else self.row[at], None if self.weight is None else self.weight[at])
            for at in parts
        ]

    def held_out(self, cases: Cases) -> Cases:
        """A row for each entry, with the weight that its part holds out."""
        if self.follows_rows:
            return cases
        stacked, weight = cases[self.row], None if cases.weight is None else cases.weight[self.row]
        return stacked.keeping(weight if self.weight is None else self.weight)

    def entries(self, cases: Cases) -> Cases:
        """Weighted so that each case counts once over all the repeats."""
        return cases if self.follows_rows else self.held_out(cases).times(np.full(len(self.part), 1 / self.repeats))

    def where(self, rows: Flags) -> "Partition":
        if self.rows is None:
            return Partition(self.part[rows])
        kept = rows[self.rows]
        weight = None if self.weight is None else self.weight[kept]
        return Partition(self.part[kept], (rows.cumsum(dtype=np.int32) - 1)[self.rows[kept]], weight, self.repeats)


def default_repeats(cases: Cases) -> int:
    """Enough that the seed moves an AUC by about 0.005. A cluster counts as one case, but every row takes time."""
    return min(math.ceil(2000 / cases.unit_count), math.ceil(20_000 / len(cases)), 10)


def folds(cases: Cases, wanted: int, seed: int, repeats: int = 1) -> Partition | None:
    """As many folds as wanted, or as can be had."""
    for count in range(min(wanted, cases.positives // FEWEST, cases.negatives // FEWEST, *cases.units), 1, -1):
        rng, shares = np.random.default_rng(seed), np.full(count, 1 / count)
        if _fills_each_part(first := _divide(cases, shares, rng), cases, count):
            if repeats == 1:
                return first
            drawn = [first, *(_divide(cases, shares, rng) for _ in range(repeats - 1))]
            part = [each.part.astype(np.int16) + repeat * count for repeat, each in enumerate(drawn)]
            weight = None if first.weight is None else np.concatenate([each.weight for each in drawn])
            return Partition(np.concatenate(part), np.concatenate([each.row for each in drawn]), weight, repeats)
    return None


def holdout(cases: Cases, share: float, seed: int) -> Partition | None:
    """Part 0 is for training, part 1 the test set."""
    drawn = _divide(cases, np.array([1 - share, share]), np.random.default_rng(seed))
    return drawn if _fills_each_part(drawn, cases, 2) else None


def resamples(cases: Cases, count: int, seed: int, stratified: bool = True) -> Iterator[Floats]:
    """Each row's weight in each bootstrap resample. Clusters are drawn whole."""
    rng, clustered = np.random.default_rng(seed), cases.cluster is not None
    sizes = 1.0 * cases.cluster_sizes.any(axis=0) if clustered else cases.frequency
    sizes = np.ones(len(cases)) if sizes is None else np.rint(sizes)
    strata = [members for members in (_strata(cases) if stratified else [sizes > 0]) if members.any()]
    for _ in range(count):
        times = np.zeros(len(sizes))
        for members in strata:
            own = sizes[members]
            times[members] = rng.multinomial(int(own.sum()), own / own.sum())
        if clustered:
            yield cases.weighted(times[cases.cluster])
        else:
            yield times if cases.sampling is None else times * cases.sampling


def _strata(cases: Cases) -> tuple[Flags, ...]:
    """Of the clusters or, without any, of the rows."""
    if cases.cluster is None:
        return ~cases.positive, cases.positive
    has_negative, has_positive = cases.cluster_sizes > 0
    return has_negative & ~has_positive, has_negative & has_positive, has_positive & ~has_negative


def _divide(cases: Cases, shares: Floats, rng: np.random.Generator) -> Partition:
    if cases.cluster is not None:
        return Partition(_deal(_strata(cases), shares, rng)[cases.cluster])
    if cases.frequency is None or cases.n == len(cases):
        return Partition(_deal(_strata(cases), shares, rng))
    held = np.zeros((len(shares), len(cases)))
    for members in _strata(cases):
        held[:, members] = _scatter(np.rint(cases.frequency[members]).astype(np.int64), shares, rng).T
    part, row = held.nonzero()
    weight = held[part, row]
    if cases.sampling is not None and cases.weight is not None:
        # A row that goes whole to one part must leave exactly nothing in that part's training set.
        weight = np.where(weight == held.sum(axis=0)[row], cases.weight[row], weight * cases.sampling[row])
    return Partition(part.astype(np.int8), row.astype(np.int32), weight)


def _fills_each_part(partition: Partition, cases: Cases, parts: int) -> bool:
    entries = partition.entries(cases)
    return bool(Cases(entries.positive, entries.frequency).by_class(partition.part, parts).min() > FEWEST - 0.5)


def _sizes(total: int, shares: Floats, dealt: int = 0) -> Ints:
    """Equal parts take the odd cases in turn, carrying on from those already dealt."""
    if (shares == shares[0]).all():
        return np.array([(total + (dealt - part - 1) % len(shares)) // len(shares) for part in range(len(shares))])
    return np.array(np.diff(np.rint(shares.cumsum() * total), prepend=0), dtype=np.int64)


def _deal(strata: tuple[np.ndarray, ...], shares: Floats, rng: np.random.Generator) -> Ints:
    part, dealt = np.zeros(len(strata[0]), dtype=np.int8), 0
    for members in strata:
        size = int(np.count_nonzero(members))
        part[members] = rng.permutation(np.repeat(np.arange(len(shares), dtype=np.int8), _sizes(size, shares, dealt)))
        dealt += size
    return part


def _scatter(counts: Ints, shares: Floats, rng: np.random.Generator) -> Ints:
    """Divide each row's cases as a shuffle of them all would, at a cost that does not follow their number.

    Every case picks a part at random. Then randomly picked cases leave the parts that got too many.
    """
    held = rng.multinomial(counts, shares)
    surplus = held.sum(axis=0) - _sizes(int(counts.sum()), shares)
    movers = [np.zeros(0, dtype=np.intp)]
    for part in np.flatnonzero(surplus > 0):
        ends = held[:, part].cumsum()
        movers.append(ends.searchsorted(rng.choice(ends[-1], surplus[part], replace=False), "right"))
        np.subtract.at(held[:, part], movers[-1], 1)
    arrivals = np.repeat(np.arange(len(shares)), np.maximum(-surplus, 0))
    np.add.at(held, (rng.permutation(np.concatenate(movers)), arrivals), 1)
    return held
