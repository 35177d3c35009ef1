"""Groups in which a share is lower than in the other groups together."""

import math
from collections.abc import Iterator

import numpy as np

from roc_report.stats.arrays import Flags, Ints
from roc_report.stats.cases import Cases
from roc_report.stats.distributions import normal_p


def shortfalls(hit: Flags, group: Ints, cases: Cases, least: float) -> Iterator[tuple[int, float, float]]:
    """Each group that is `least` or more short: the others' share, and a one-sided p with Yates's correction."""
    sizes, hits = np.bincount(group, cases.weight), np.bincount(group, cases.weighted(hit.astype(np.float64)))
    total, overall = sizes.sum(), hits.sum() / max(sizes.sum(), 1e-300)
    for code in np.flatnonzero((sizes > 0) & (sizes < total)).tolist():
        size, share = sizes[code], hits[code] / sizes[code]
        if (others := (hits.sum() - hits[code]) / (total - size)) - share >= least:
            spread = 1 / size + 1 / (total - size)
            design_effect = cases.design_effect((hit - overall) * ((group == code) - size / total))
            gap = max(others - share - spread / 2, 0)
            yield code, others, normal_p(gap / math.sqrt(overall * (1 - overall) * spread * design_effect)) / 2
