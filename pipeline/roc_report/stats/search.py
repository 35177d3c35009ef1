"""The best cut of a score table under a rule: shortlisted in floats, settled exactly."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.cases import ROUNDING, Cases
from roc_report.stats.rules import Rule
from roc_report.stats.table import ScoreTable, tabulate

DENSE = 4096
"""Up to this many cuts, trying each is quicker than ruling stretches out."""
BINS = 1 << 14


def best_positions(rule: Rule, table: ScoreTable) -> list[int]:
    """The equal optima, most sensitive first. A cut that another beats or equals on both errors is none."""
    rule = rule.within_rounding(table.is_whole)
    start, stop = _window(rule, table, math.isqrt(len(table)) // 4) if len(table) > DENSE else (0, len(table))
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
    at = np.arange(len(tables.scores)), np.array([best for best, *_ in best_in_stack(rule, tables)])
    padded = np.pad(tables.scores, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
    return padded[at], padded[:, 1:][at]


def table_for_search(rules: Sequence[Rule], scores: Floats, cases: Cases) -> ScoreTable:
    """A table with the same optima as the full one. Only the rows near them are sorted."""
    lowest, highest = scores.min(), scores.max()
    if len(scores) <= 4 * BINS or not highest - lowest > 1e-200:
        return tabulate(scores, cases)[0]
    bins = np.empty(len(scores), dtype=np.int16)
    for start in range(0, len(scores), 8 * BINS):
        block = slice(start, start + 8 * BINS)
        bins[block] = (scores[block] - lowest) * ((BINS - 1) / (highest - lowest))
    counts = cases.by_class(bins, BINS)
    start, stop = _candidate_bins(
        rules, ScoreTable.of_counts(np.arange(BINS, dtype=np.float64), counts, cases.is_whole)
    )
    rows = np.flatnonzero((bins >= start) & (bins < stop))
    near = tabulate(scores[rows], cases[rows])[0]
    below, above = counts[:, :start].sum(axis=1), counts[:, stop:].sum(axis=1)
    counts = np.column_stack([below, near.counts, above])
    return ScoreTable.of_counts(np.r_[-np.inf, near.scores, np.inf], counts, cases.is_whole)


def table_without(rules: Sequence[Rule], table: ScoreTable, level: Ints, cases: Cases) -> ScoreTable:
    """A table with the same optima as `table.without(level, cases)`, at a cost that follows those rows alone."""
    if len(table) <= 4 * BINS:
        return table.without(level, cases)
    stride = len(table) // BINS
    edges = np.append(np.arange(0, len(table), stride), len(table))
    start, stop = edges[list(_candidate_bins(rules, table.at(edges).without(level // stride, cases)))]
    positions = np.arange(start - (start > 0), stop + 1 + (stop < len(table)))
    positions[[0, -1]] = 0, len(table)
    return table.at(positions).without(np.clip(level, start - 1, stop) - (start - (start > 0)), cases)


def _candidate_bins(rules: Sequence[Rule], coarse: ScoreTable) -> tuple[int, int]:
    """The bins that may hold an optimum, and one more occupied bin on each side so that its neighbors are real."""
    windows = [_window(rule.within_rounding(coarse.is_whole), coarse, 1) for rule in rules]
    numbered = replace(coarse, scores=np.arange(len(coarse), dtype=np.float64))
    first = max(numbered.neighbors(min(start for start, _ in windows))[0], 0)
    last = min(numbered.neighbors(max(stop for _, stop in windows))[1], len(coarse) - 1)
    return int(first), int(last) + 1


def _window(rule: Rule, table: ScoreTable, stride: int) -> tuple[int, int]:
    """The positions between which every optimum lies, judged from every `stride`th."""
    edges = np.append(np.arange(0, len(table), stride), len(table))
    ceiling = rule.ceiling(table.confusion(edges[:-1]), table.confusion(edges[1:]))
    candidates = np.flatnonzero(ceiling >= _nearly(rule.values(table.confusion(edges)).max()))
    return int(edges[candidates[0]]), int(edges[candidates[-1] + 1])


def _nearly(value: Any) -> Any:
    return value - ROUNDING * np.maximum(1, abs(value))
