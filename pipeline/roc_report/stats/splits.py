"""Seeded, stratified division of cases into folds, or into a training and a test part."""

from typing import NamedTuple

import numpy as np

from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.cases import Cases

FEWEST = 2
"""Cases of each class that every part must have."""


class Split(NamedTuple):
    """Entries in the order of their part. A row with a count has an entry in each part that got some of it."""

    row: Ints
    part: Ints
    weight: Floats | None

    @classmethod
    def of_rows(cls, part: Ints, cases: Cases) -> "Split":
        row = part.argsort(kind="stable").astype(np.int32)
        return cls(row, part[row], None if cases.weight is None else cases.weight[row])


def folds(cases: Cases, wanted: int, seed: int) -> Split | None:
    """As many folds as wanted, or as can be had."""
    for count in range(min(wanted, cases.positives // FEWEST, cases.negatives // FEWEST, *cases.units), 1, -1):
        if split := _divide(cases, np.full(count, 1 / count), seed):
            return split
    return None


def holdout(cases: Cases, share: float, seed: int) -> Split | None:
    """Part 0 is for training, part 1 the test set."""
    return _divide(cases, np.array([1 - share, share]), seed)


def _divide(cases: Cases, shares: Floats, seed: int) -> Split | None:
    rng = np.random.default_rng(seed)
    if cases.cluster is not None:
        has_negative, has_positive = cases.cluster_sizes > 0
        kinds = has_negative & ~has_positive, has_negative & has_positive, has_positive & ~has_negative
        split = Split.of_rows(_deal(kinds, shares, rng)[cases.cluster], cases)
    elif cases.weight is None:
        split = Split.of_rows(_deal((~cases.positive, cases.positive), shares, rng), cases)
    else:
        held = np.zeros((len(shares), len(cases)))
        for members in (~cases.positive, cases.positive):
            held[:, members] = _scatter(cases.weight[members].astype(np.int64), shares, rng).T
        part, row = held.nonzero()
        split = Split(row.astype(np.int32), part.astype(np.int8), held[part, row])
    sizes = Cases(cases.positive[split.row], split.weight).by_class(split.part, len(shares))
    return split if sizes.min() >= FEWEST else None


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
