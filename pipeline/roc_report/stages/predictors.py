"""Each column that a model uses, described by class."""

import math
from typing import NamedTuple

import numpy as np

from roc_report.models.sample import Sample
from roc_report.models.scales import Scale
from roc_report.stages.analysis import Axis, Distribution
from roc_report.stages.drawings import distribution
from roc_report.stages.results import ClassSummary, LevelCount, Predictor
from roc_report.stats.arrays import Floats
from roc_report.stats.cases import Cases
from roc_report.stats.table import ScoreTable, tabulate

FEWEST_SUMMARIZED = 6
"""From the mean, SD and quartiles of fewer cases, every value could be worked out."""


class Profile(NamedTuple):
    summary: Predictor
    drawing: Distribution


def profile(column: str, table: ScoreTable, everyone: Cases, drawing: Distribution) -> Profile:
    positive, negative = _summary(table, table.fn, everyone.positives), _summary(table, table.tn, everyone.negatives)
    return Profile(Predictor(column, positive, negative, None), drawing)


def profile_numbers(column: str, sample: Sample) -> Profile:
    values = sample.numbers(column)
    known = ~np.isnan(values)
    table = (tabulate(values, sample.cases) if known.all() else tabulate(values[known], sample.cases[known]))[0]
    return profile(column, table, sample.cases, distribution(table, Scale(column, False)))


def profile_labels(column: str, sample: Sample, order: list[str] | None) -> Profile:
    labels, cases = sample.data.labels(column), sample.cases
    counts = cases.by_class(sample.codes(column) + 1, len(labels.names) + 1)[:, 1:]
    listed = [code for code in map(labels.find, order) if code is not None] if order else range(len(labels.names))
    codes = [code for code in listed if counts[:, code].any()]
    names, (negative, positive) = [labels.names[code] for code in codes], counts[:, codes]
    levels = [LevelCount(*level) for level in zip(names, map(int, positive), map(int, negative), strict=True)]
    known = int(positive.sum()), int(negative.sum())
    summaries = ClassSummary(known[0], cases.positives - known[0]), ClassSummary(known[1], cases.negatives - known[1])
    x = np.arange(1.0, len(codes) + 1)
    drawing = Distribution(Axis(0.5, len(codes) + 0.5), x, positive / known[0], negative / known[1], names)
    return Profile(Predictor(column, *summaries, levels), drawing)


def _summary(table: ScoreTable, below: Floats, total: int) -> ClassSummary:
    n, counts = int(below[-1]), np.diff(below)
    if n < FEWEST_SUMMARIZED:
        return ClassSummary(n, total - n)
    mean = float(counts @ table.scores) / n
    squares = table.scores - mean
    sd = math.sqrt(counts @ np.square(squares, out=squares) / (n - 1))
    q1, median, q3 = table.quantiles(below, [0.25, 0.5, 0.75]).tolist()
    return ClassSummary(n, total - n, mean, sd, q1, median, q3)
