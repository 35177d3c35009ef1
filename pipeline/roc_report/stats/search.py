"""The best cut of a score table under a rule: shortlisted in floats, settled exactly."""

import math
from collections.abc import Sequence

import numpy as np

from roc_report.stats.arrays import Floats
from roc_report.stats.cases import Cases
from roc_report.stats.confusion import Confusion
from roc_report.stats.rules import Rule
from roc_report.stats.table import ScoreTable, tabulate

DENSE = 4096
"""Up to this many cuts, trying each is quicker than ruling stretches out."""
BINS = 1 << 14


def best_positions(rule: Rule, table: ScoreTable) -> list[int]:
    """The equal optima, most sensitive first. A cut that another beats or equals on both errors is none."""
    start, stop = _window(rule, table, math.isqrt(len(table)) // 4) if len(table) > DENSE else (0, len(table))
    values = rule.values(table.confusion(slice(start, stop + 1)))
    shortlist = start + np.flatnonzero(values >= _nearly(values.max()))
    if len(shortlist) == 1:
        return [int(shortlist[0])]
    # Of cuts with equal sensitivity keep the last, then of those with equal specificity the first.
    shortlist = shortlist[np.diff(table.fn[shortlist], append=np.inf) > 0]
    shortlist = shortlist[np.diff(table.tn[shortlist], prepend=-np.inf) > 0]
    exact = [rule.exact(cells) for cells in table.confusion(shortlist).cells.T]
    best = max(exact)
    return [position for position, value in zip(shortlist.tolist(), exact, strict=True) if value == best]


def table_for_search(rules: Sequence[Rule], scores: Floats, cases: Cases) -> ScoreTable:
    """A table with the same optima as the full one. Only the rows near them are sorted."""
    lowest, highest = scores.min(), scores.max()
    if len(scores) <= 4 * BINS or not highest - lowest > 1e-200:
        return tabulate(scores, cases)[0]
    bins = ((scores - lowest) * ((BINS - 1) / (highest - lowest))).astype(np.int16)
    counts = cases.by_class(bins, BINS)
    coarse = ScoreTable.of_counts(np.arange(BINS, dtype=np.float64), counts)
    windows = [_window(rule, coarse, 1) for rule in rules]
    # One more occupied bin on each side, so that an optimum's neighbors are real scores.
    first = max(coarse.neighbors(min(start for start, _ in windows))[0], 0)
    last = min(coarse.neighbors(max(stop for _, stop in windows))[1], BINS - 1)
    start, stop = int(first), int(last) + 1
    rows = np.flatnonzero((bins >= start) & (bins < stop))
    near = tabulate(scores[rows], cases[rows])[0]
    below, above = counts[:, :start].sum(axis=1), counts[:, stop:].sum(axis=1)
    return ScoreTable.of_counts(np.r_[-np.inf, near.scores, np.inf], np.column_stack([below, near.counts, above]))


def _window(rule: Rule, table: ScoreTable, stride: int) -> tuple[int, int]:
    """The positions between which every optimum lies, judged from every `stride`th."""
    edges = np.append(np.arange(0, len(table), stride), len(table))
    cuts = table.confusion(edges)
    ceiling = rule.ceiling(Confusion(cuts.tp[:-1], cuts.fp[1:], cuts.fn[:-1], cuts.tn[1:]))
    hopeful = np.flatnonzero(ceiling >= _nearly(rule.values(cuts).max()))
    return int(edges[hopeful[0]]), int(edges[hopeful[-1] + 1])


def _nearly(value: float) -> float:
    return value - 1e-12 * max(1, abs(value))
