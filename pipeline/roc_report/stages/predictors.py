"""Each column that a model uses, described by class, and by training and test rows."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from roc_report.models.sample import Sample
from roc_report.models.scales import Scale
from roc_report.results.study import ClassSummary, LevelCount, Notice, Predictor
from roc_report.stages.analysis import Axis, Distribution
from roc_report.stages.division import Division
from roc_report.stages.drawings import distribution
from roc_report.stats.arrays import Floats
from roc_report.stats.cases import Cases
from roc_report.stats.table import ScoreTable, tabulate

FEWEST_SUMMARIZED = 6
"""From the mean, SD and quartiles of fewer cases, every value could be worked out."""
FEWEST_FOR_SHIFT = 10


class Profile(NamedTuple):
    summary: Predictor
    drawing: Distribution | None
    notices: Sequence[Notice] = ()


def profile_numbers(column: str, division: Division, is_drawn: bool) -> Profile:
    def tabulated(name: str, sample: Sample) -> tuple[ScoreTable, Predictor]:
        values = sample.numbers(column)
        known = slice(None) if not np.isnan(values).any() else ~np.isnan(values)
        table = tabulate(values[known], cases := sample.cases[known])[0]
        return table, summary_of_numbers(name, table, cases, sample.cases)

    table, summary = tabulated(column, division.everyone)
    drawing = distribution(table, Scale(column, False)) if is_drawn else None
    if division.test is None:
        return Profile(summary, drawing)
    (training, first), (test, second) = tabulated("Training", division.training), tabulated("Test", division.test)
    sizes = [
        min(part.positive.n + part.negative.n, sample.cases.unit_count, sum(sample.cases.effective_sizes))
        for part, sample in ((first, division.training), (second, division.test))
    ]
    notices = _shift(column, training, test, sizes) if min(sizes) >= FEWEST_FOR_SHIFT else []
    return Profile(replace(summary, parts=[first, second]), drawing, notices)


def profile_labels(column: str, division: Division, order: list[str] | None) -> Profile:
    labels, everyone = division.everyone.data.labels(column), division.everyone
    weights = everyone.cases.by_class(everyone.codes(column) + 1, len(labels.names) + 1)[:, 1:]
    listed = [code for code in map(labels.find, order) if code is not None] if order else range(len(labels.names))
    codes = [code for code in listed if weights[:, code].any()]
    names = [labels.names[code] for code in codes]

    def counted(name: str, sample: Sample) -> Predictor:
        cases = sample.cases
        counts = cases.counts_by_class(sample.codes(column) + 1, len(labels.names) + 1).astype(np.int64)
        (negative, positive), (lost_negative, lost_positive) = counts[:, 1:][:, codes].tolist(), counts[:, 0].tolist()
        return Predictor(
            name,
            ClassSummary(sum(positive), lost_positive),
            ClassSummary(sum(negative), lost_negative),
            [LevelCount(*level) for level in zip(names, positive, negative, strict=True)],
            ClassSummary(sum(positive + negative), lost_positive + lost_negative),
        )

    parts = [counted("Training", division.training), counted("Test", division.test)] if division.test else []
    negative, positive = weights[:, codes] / np.maximum(weights[:, codes].sum(axis=1, keepdims=True), 1e-300)
    drawing = Distribution(Axis(0.5, len(codes) + 0.5), np.arange(1.0, len(codes) + 1), positive, negative, names)
    return Profile(replace(counted(column, everyone), parts=parts), drawing)


def summary_of_numbers(name: str, table: ScoreTable, known: Cases, everyone: Cases) -> Predictor:
    return Predictor(
        name,
        _summary(table, table.fn, known.positives, everyone.positives),
        _summary(table, table.tn, known.negatives, everyone.negatives),
        None,
        # Beside a small class's withheld figures, those of both together would give them away.
        _summary(table, table.fn + table.tn, known.n, everyone.n, min(known.positives, known.negatives)),
    )


def _summary(
    table: ScoreTable, below: Floats, n: int, total: int, smallest_part: int = FEWEST_SUMMARIZED
) -> ClassSummary:
    if min(n, smallest_part) < FEWEST_SUMMARIZED:
        return ClassSummary(n, total - n)
    weights = np.diff(below)
    mean = float(weights @ table.scores / below[-1])
    squares = table.scores - mean
    sd = math.sqrt(weights @ np.square(squares, out=squares) / below[-1] * n / (n - 1))
    q1, median, q3 = table.quantiles(below, [0.25, 0.5, 0.75]).tolist()
    return ClassSummary(n, total - n, mean, sd, q1, median, q3)


def _middle(table: ScoreTable, share: float) -> Floats:
    return table.quantiles(table.fn + table.tn, [(1 - share) / 2, (1 + share) / 2])


def _share_outside(table: ScoreTable, ends: Floats) -> float:
    below = table.fn + table.tn
    return float(1 - (below[table.position(ends[1])] - below[table.position(ends[0], inclusive=True)]) / below[-1])


def _shift(column: str, training: ScoreTable, test: ScoreTable, sizes: list[int]) -> list[Notice]:
    """Far more than another mix of cases would explain: the bulk lies elsewhere, or has another scale."""
    # Three standard errors of a difference in shares, at the most. Small skewed samples differ widely by chance.
    chance = 1.5 * math.sqrt(sum(1 / size for size in sizes))
    outside = _share_outside(test, _middle(training, 0.95))
    before, after = _middle(training, 0.8), _middle(test, 0.8)
    beyond_the_narrower = max(_share_outside(test, before), _share_outside(training, after))
    ratio = np.ptp(after) / np.ptp(before) if np.ptp(before) and np.ptp(after) else 1
    if outside > max(0.4, 0.05 + chance):
        finding = f"{outside:.0%} of its test values lie outside the range of the middle 95% of its training values"
    elif not 0.2 < ratio < 5 and beyond_the_narrower > 0.2 + chance:
        finding = f"its test values are {ratio:.2g} times as spread out as its training values"
    else:
        return []
    text = f"{column} has shifted: {finding}. Check that it has the same unit and meaning in both."
    return [Notice("shifted", None, text, "data", serious=True)]
