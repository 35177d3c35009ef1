"""A fit's terms as columns of numbers, with the words that let a reader rebuild them."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from roc_report import limits
from roc_report.config.model import Term
from roc_report.errors import refuse
from roc_report.models.inputs import categories
from roc_report.models.sample import Sample
from roc_report.models.specs import ModelSpec
from roc_report.stats.arrays import Floats
from roc_report.stats.basis import spline_columns, spline_shares, spline_weights
from roc_report.stats.table import quantiles


class Column(NamedTuple):
    name: str
    values: Callable[[], Floats]
    """Made on demand, so that one at a time is held beside the matrix."""


class Design:
    """Levels and knots come from the training rows alone."""

    def __init__(self, spec: ModelSpec, sample: Sample, training: Sequence[slice]) -> None:
        self.sample, self.training, self.categories = sample, training, categories(spec, sample)
        self.definitions: dict[str, None] = {}
        self.constant: list[str] = []
        self.unseen: set[str] = set()
        """Columns with a level that only rows outside the training have."""
        self.columns = [Column("intercept", lambda: np.ones(1))]
        for term in spec.terms:
            factors = [self._factor(term, column) for column in term.columns]
            if len(self.columns) + prod(map(len, factors)) > limits.COEFFICIENTS + 1:
                raise refuse(
                    sample.data.place("models", spec.index),
                    f"this fit is past the limit of {limits.COEFFICIENTS} coefficients. Use fewer terms or levels, "
                    "or screen the columns with `each`.",
                )
            if not all(factors):
                self.constant.append(term.name)
            for parts in product(*factors):
                self.columns.append(Column(":".join(part.name for part in parts), partial(_product, parts)))
            if term.kind == "interaction":
                self.definitions["a:b is a times b."] = None

    def matrix(self) -> Floats:
        x = np.empty((len(self.columns), len(self.sample.row)))
        for row, column in zip(x, self.columns, strict=True):
            row[:] = column.values()
        return x

    def _factor(self, term: Term, column: str) -> list[Column]:
        if term.kind == "log":
            self.definitions["log is the natural logarithm."] = None
            return [Column(term.name, lambda: np.log(self.sample.numbers(column)))]
        if term.kind == "spline":
            return self._spline(term, column)
        if column in self.categories:
            return self._indicators(column)
        return [Column(column, partial(self.sample.numbers, column))]

    def _indicators(self, column: str) -> list[Column]:
        codes, names = self.sample.codes(column), self.sample.data.labels(column).names
        seen = np.flatnonzero(sum(np.bincount(codes[rows], minlength=len(names)) for rows in self.training))
        if np.count_nonzero(np.bincount(codes)) > len(seen):
            self.unseen.add(column)
        self.definitions[
            f"{column}=level is 1 where {column} is that level, and 0 otherwise; the reference is {names[seen[0]]}."
        ] = None
        return [Column(f"{column}={names[code]}", partial(np.equal, codes, code)) for code in seen[1:]]

    def _spline(self, term: Term, column: str) -> list[Column]:
        values, weight = self.sample.numbers(column), self.sample.cases.weight
        learnt = np.concatenate([values[rows] for rows in self.training])
        if weight is None:
            ordered, running = np.sort(learnt), np.arange(1.0, len(learnt) + 1)
        else:
            order = learnt.argsort()
            ordered, running = learnt[order], np.concatenate([weight[rows] for rows in self.training])[order].cumsum()
        knots = np.unique(quantiles(ordered, running, spline_shares(term.knots)))
        columns = [Column(column, lambda: values)]
        if len(knots) < 3:
            self.constant.append(f"the curved part of {term.name}")
            return columns
        curved = zip(spline_columns(values, knots), spline_weights(knots), strict=True)
        for number, (curve, weights) in enumerate(curved, 1):
            columns.append(Column(f"{term.name}{number}", partial(np.asarray, curve)))
            cubes = signed_sum(
                [(w, f"max({column} − {k:.15g}, 0)³") for w, k in zip(weights, knots, strict=True) if w], 12
            )
            self.definitions[f"{columns[-1].name} = ({cubes}) / {knots[-1] - knots[0]:.12g}²"] = None
        return columns


def _product(parts: Sequence[Column]) -> Floats:
    values = parts[0].values()
    for part in parts[1:]:
        values = values * part.values()
    return values


def signed_sum(terms: Sequence[tuple[float, str]], digits: int) -> str:
    text = " ".join(
        f"{'−' if weight < 0 else '+'} {abs(weight):.{digits}g}" + (f" × {name}" if name else "")
        for weight, name in terms
    )
    return (text[2:] if text[0] == "+" else "−" + text[2:]).replace("− -", "+ ")
