"""A fit's terms as columns of numbers. Levels, knots and fill values are learnt once, and then serve for any rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from math import prod

import numpy as np

from roc_report.config.model import Term
from roc_report.dataset.labels import label_codes
from roc_report.dataset.suitability import why_no_category
from roc_report.errors import Problems, listed
from roc_report.models.fills import Fills, Rows
from roc_report.models.learner import Learner
from roc_report.models.sample import Columns, Sample
from roc_report.results.study import Notice
from roc_report.stats.arrays import Flags, Floats
from roc_report.stats.basis import spline_columns, spline_knots, spline_weights

SERIOUSLY_UNSEEN = 0.05
NO_LOGARITHM = "which has no logarithm. Use the column as it is, or list the value under `missing` if it marks a gap."


@dataclass(frozen=True)
class Factor:
    """One column's part in a term."""

    column: str
    form: str = "column"
    """column, log, category or spline."""
    levels: tuple[str, ...] = ()
    """The reference first."""
    knots: tuple[float, ...] = ()
    """Fewer than three give a straight line."""

    @classmethod
    def learn(cls, term: Term, column: str, is_category: bool, sample: Sample) -> "Factor":
        if term.form == "spline":
            knots = spline_knots(sample.numbers(column), sample.cases.weight, term.knots)
            return cls(column, "spline", knots=tuple((knots + 0.0).tolist()))
        if term.form == "log" or not is_category:
            return cls(column, "log" if term.form == "log" else "column")
        labels = sample.data.labels(column)
        reference = labels.find(term.reference) if term.reference else None
        seen = np.flatnonzero(np.bincount(sample.codes(column) + 1)[1:]).tolist()
        seen.sort(key=lambda code: code != reference)
        return cls(column, "category", tuple(labels.names[code] for code in seen))

    @property
    def is_curved(self) -> bool:
        return len(self.knots) >= 3

    @property
    def names(self) -> list[str]:
        if self.form == "category":
            return [f"{self.column}={level}" for level in self.levels[1:]]
        curved = [f"spline({self.column}){number}" for number in range(1, len(self.knots) - 1)]
        return [f"log({self.column})" if self.form == "log" else self.column, *curved]

    def values(self, columns: Columns) -> Sequence[Floats]:
        """NaN where the column is missing. A level that it has not seen counts as the reference."""
        if self.form != "category":
            return self.basis(columns.numbers(self.column))
        codes, labels = columns.codes(self.column), columns.data.labels(self.column)
        gaps = np.where(codes < 0, np.nan, 0)
        return [gaps + (codes == labels.find(level)) for level in self.levels[1:]]

    def basis(self, numbers: Floats) -> list[Floats]:
        if self.is_curved:
            return [numbers, *spline_columns(numbers, np.array(self.knots))]
        return [np.log(numbers) if self.form == "log" else numbers]

    def unseen(self, columns: Columns) -> Flags:
        return columns.of(columns.data.labels(self.column).other_than(self.levels))

    def definitions(self) -> Iterator[str]:
        column, knots = self.column, self.knots
        if self.form == "log":
            yield "log is the natural logarithm."
        if self.levels:
            yield (
                f"{column}=level is 1 where {column} is that level, and 0 otherwise; the reference is {self.levels[0]}."
            )
        if not self.is_curved:
            return
        for name, weights in zip(self.names[1:], spline_weights(np.array(knots)), strict=True):
            cubes = [(w, f"max({column} − {k:.15g}, 0)³") for w, k in zip(weights, knots, strict=True) if w]
            yield f"{name} = ({signed_sum(cubes, 12)}) / {knots[-1] - knots[0]:.12g}²"


@dataclass(frozen=True)
class Design:
    terms: dict[str, tuple[Factor, ...]]
    """By name. A term's columns are the products of its factors' columns."""
    fills: Fills | None = None

    @classmethod
    def learn(cls, learner: Learner, sample: Sample) -> "Design":
        fills = Fills.learn(learner, sample) if learner.spec.entry.impute else None
        sample, terms = fills.applied(sample) if fills else sample, dict[str, tuple[Factor, ...]]()
        for term in learner.spec.terms:
            factors = tuple(Factor.learn(term, column, column in learner.categories, sample) for column in term.columns)
            # A column may come twice, such as in numbers and as a category.
            terms[term.name if term.name not in terms else f"{term.name} (term {len(terms) + 1})"] = factors
        return cls(terms, fills)

    def filled(self, rows: Rows) -> Rows:
        return self.fills.applied(rows) if self.fills else rows

    @property
    def width(self) -> int:
        """Its columns, less the intercept."""
        return sum(prod(len(factor.names) for factor in factors) for factors in self.terms.values())

    @cached_property
    def names(self) -> list[tuple[str | None, str]]:
        """Each column's term, and its own name."""
        named = (
            (term, ":".join(parts))
            for term, factors in self.terms.items()
            for parts in product(*(factor.names for factor in factors))
        )
        return [(None, "intercept"), *named]

    @cached_property
    def factors(self) -> list[Factor]:
        return list(dict.fromkeys(factor for factors in self.terms.values() for factor in factors))

    def values(self, columns: Columns) -> Iterator[Floats]:
        """After the intercept's. One at a time, to spare memory."""
        columns = self.filled(columns)
        for factors in self.terms.values():
            for parts in product(*(factor.values(columns) for factor in factors)):
                yield reduce(np.multiply, parts)

    def matrix(self, columns: Columns) -> Floats:
        x = np.empty((len(self.names), len(columns)))
        x[0] = 1
        for row, values in zip(x[1:], self.values(columns), strict=True):
            row[:] = values
        return x

    def unseen(self, columns: Columns) -> dict[str, Flags]:
        """By column, where there are any: the rows with a level that the training rows lacked."""
        found = {factor.column: factor.unseen(columns) for factor in self.factors if factor.form == "category"}
        return {column: rows for column, rows in found.items() if rows.any()}

    def without_columns(self) -> list[str]:
        """What the training rows were too uniform to give."""
        empty = [name for name, factors in self.terms.items() if not all(each.names for each in factors)]
        straight = [each.column for each in self.factors if each.form == "spline" and not each.is_curved]
        return empty + [f"the curved part of spline({column})" for column in straight]

    def definitions(self) -> list[str]:
        lines = [line for factor in self.factors for line in factor.definitions()]
        return list(dict.fromkeys(lines + ["a:b is a times b."] * any(len(each) > 1 for each in self.terms.values())))


def check_terms(learner: Learner, sample: Sample) -> None:
    spec, problems = learner.spec, Problems()
    for column in spec.columns:
        if column in learner.categories and (finding := why_no_category(learner.used, column)):
            problems.add(spec.place(), finding)
    for position, term in enumerate(spec.terms):
        [column, *_] = term.columns
        with problems.gathering():
            if term.reference:
                place = spec.place(learner.key, position, "reference")
                label_codes(sample.data.labels(column), [term.reference], column, place)
            elif term.form in ("log", "spline"):
                sample.refuse_any(column, (sample.numbers(column) <= 0) & (term.form == "log"), NO_LOGARITHM)
    problems.raise_any()


def unseen_levels(name: str, design: Design, in_folds: Sequence[Design], test: Sample | None) -> list[Notice]:
    found, ending = [], f"{name} scores them as the reference level."
    if test and (unseen := design.unseen(test)):
        count, n = test.cases.count(np.logical_or.reduce(list(unseen.values()))), test.cases.n
        text = f"{count:,} of the {n:,} test cases have a level of {listed(unseen)} that the training rows lack."
        found.append(Notice("unseen_level", name, f"{text} {ending}", "fit", count > SERIOUSLY_UNSEEN * n))
    levels = {factor.column: len(factor.levels) for factor in design.factors if factor.levels}
    others = (factor for other in in_folds if other is not design for factor in other.factors if factor.levels)
    if rare := sorted({factor.column for factor in others if len(factor.levels) < levels[factor.column]}):
        text = f"Some held-out cases have a level of {listed(rare)} that their training rows lack."
        found.append(Notice("unseen_level", name, f"{text} {ending}", "fit"))
    return found


def signed_sum(terms: Sequence[tuple[float, str]], digits: int) -> str:
    text = " ".join(
        f"{'−' if weight < 0 else '+'} {abs(weight):.{digits}g}" + (f" × {name}" if name else "")
        for weight, name in terms
    )
    return (text[2:] if text[0] == "+" else "−" + text[2:]).replace("− -", "+ ")
