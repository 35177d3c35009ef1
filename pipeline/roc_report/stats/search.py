"""The best cut of a score table under a rule: shortlisted in floats, settled exactly."""

import math
from typing import Any

import numpy as np

from roc_report.stats.arrays import Floats
from roc_report.stats.cases import ROUNDING
from roc_report.stats.rules import Rule
from roc_report.stats.table import ScoreTable

DENSE = 4096
"""Up to this many cuts, trying each is quicker than ruling stretches out."""


def best_positions(rule: Rule, table: ScoreTable) -> list[int]:
    """The equal optima, most sensitive first. A cut that another beats or equals on both errors is none."""
    rule = rule.within_rounding(table.is_whole)
    start, stop = window(rule, table, math.isqrt(len(table)) // 4) if len(table) > DENSE else (0, len(table))
    values = rule.values(table.confusion(slice(start, stop + 1)))
    shortlist = start + np.flatnonzero(values >= _nearly(values.max()))
    if len(shortlist) == 1:
        return [int(shortlist[0])]
    # Of cuts with equal sensitivity keep the last, then of those with equal specificity the first.
    shortlist = shortlist[np.diff(table.fn[shortlist], append=np.inf) > 0]
    shortlist = shortlist[np.diff(table.tn[shortlist], prepend=-np.inf) > 0]
    if not table.is_whole:
        return shortlist.tolist()
    exact = [rule.exact(cells) for cells in table.confusion(shortlist).cells.T]
    best = max(exact)
    return [position for position, value in zip(shortlist.tolist(), exact, strict=True) if value == best]


def best_in_stack(rule: Rule, tables: ScoreTable) -> list[list[int]]:
    """`best_positions` for each table. Only those with a close call are settled one by one."""
    values, below = rule.within_rounding(tables.is_whole).values(tables.confusion()), tables.fn + tables.tn
    values[:, 1:][np.diff(below) == 0] = -np.inf
    clear = np.count_nonzero(values >= _nearly(values.max(axis=1, keepdims=True)), axis=1) == 1
    found = [[leader] for leader in values.argmax(axis=1).tolist()]
    for member in np.flatnonzero(~clear).tolist():
        # Of the positions with these counts, only the first lies between two different scores.
        found[member] = below[member].searchsorted(below[member, best_positions(rule, tables[member])]).tolist()
    return found


def best_neighbors(rule: Rule, tables: ScoreTable) -> tuple[Floats, Floats]:
    """For each table of a stack, the scores just below and just above its best cut; infinite at the ends."""
    return tables.on_either_side(np.array([best for best, *_ in best_in_stack(rule, tables)]))


def window(rule: Rule, table: ScoreTable, stride: int) -> tuple[int, int]:
    """The positions between which every optimum lies, judged from every `stride`th."""
    edges = np.append(np.arange(0, len(table), stride), len(table))
    ceiling = rule.ceiling(table.confusion(edges[:-1]), table.confusion(edges[1:]))
    candidates = np.flatnonzero(ceiling >= _nearly(rule.values(table.confusion(edges)).max()))
    return int(edges[candidates[0]]), int(edges[candidates[-1] + 1])


def _nearly(value: Any) -> Any:
    return value - ROUNDING * np.maximum(1, abs(value))
