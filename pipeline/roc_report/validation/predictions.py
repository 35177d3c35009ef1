"""What a model says of some cases. Every measure, comparison and notice reads these, and nothing of the model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from roc_report.models.learner import Fitted
from roc_report.models.sample import Sample
from roc_report.stats.arrays import Flags, Floats, Ints
from roc_report.stats.auc import Areas, mean_of_folds, score_areas
from roc_report.stats.cases import Cases
from roc_report.stats.table import ScoreTable, tabulate


class Group(NamedTuple):
    rows: Ints
    """Of the sample that it is part of."""
    sample: Sample


@dataclass(frozen=True, eq=False)
class Grouping:
    """Subgroups, or periods."""

    column: str
    names: list[str]
    codes: Ints
    """For each row of the dataset: its place in `names`, or -1."""
    sampling: Floats | None = None
    """With `follow_up`, for each such row: a case's weight, from its own group's censoring. NaN where none is known."""
    _groups: WeakKeyDictionary[Sample, dict[int, Group]] = field(default_factory=WeakKeyDictionary, init=False)

    def groups(self, sample: Sample) -> dict[int, Group]:
        """By code. Models that have the same rows share them."""
        if sample not in self._groups:
            codes, cases = self.divide(sample)
            self._groups[sample] = {
                code: Group(rows, Sample(sample.data, sample.row[rows], cases[rows]))
                for code, rows in members(codes).items()
            }
        return self._groups[sample]

    def divide(self, sample: Sample) -> tuple[Ints, Cases]:
        """Each row's code, and the cases as they are weighted within their groups."""
        codes, cases = sample.of(self.codes), sample.cases
        if self.sampling is None or cases.frequency is None:
            return codes, cases
        sampling = np.nan_to_num(sample.of(self.sampling))
        weighted = Cases(cases.positive, cases.frequency * sampling, cases.cluster, sampling)
        return np.where(sampling > 0, codes, -1), weighted


def members(codes: Ints) -> dict[int, Ints]:
    """The rows of each code that occurs, but for -1."""
    groups = np.split(codes.argsort(kind="stable").astype(np.int32), np.bincount(codes + 1).cumsum())[1:]
    return {code: rows for code, rows in enumerate(groups) if len(rows)}


@dataclass(frozen=True, eq=False)
class Ranking:
    """Cases in the order of their scores or, where those come from several fits, of their percentiles."""

    table: ScoreTable
    level: Ints
    cases: Cases
    degrees: int = 0
    """How many numbers were learnt anew for each fold."""
    fold: Ints | None = None
    """Each row's, where the AUC is a mean within folds."""
    share: float = 1.0
    """Of the weight of the cases that those numbers were learnt from."""
    _parts: "dict[Grouping, dict[int, Ranking]]" = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, scores: Floats, cases: Cases, degrees: int = 0, fold: Ints | None = None) -> "Ranking":
        return cls(*tabulate(scores, cases), cases, degrees, fold)

    def within(self, rows: Ints, cases: Cases) -> "Ranking":
        """`cases` are those of the rows."""
        table, level = tabulate(self.level.take(rows), cases)
        table = replace(table, scores=self.table.scores[table.scores.astype(int)])
        return Ranking(table, level, cases, self.degrees, share=cases.weight_sum / self.cases.weight_sum)

    def parts(self, grouping: Grouping, sample: Sample) -> "dict[int, Ranking]":
        if grouping not in self._parts:
            groups = grouping.groups(sample).items()
            self._parts[grouping] = {code: self.within(rows, own.cases) for code, (rows, own) in groups}
        return self._parts[grouping]

    @cached_property
    def areas(self) -> Areas | None:
        if self.fold is None:
            return score_areas(self.table, self.level, self.cases) if self.cases.has_both else None
        each = [areas for rows in members(self.fold).values() if (areas := self.within(rows, self.cases[rows]).areas)]
        return mean_of_folds(each) if each else None


@dataclass(frozen=True, eq=False)
class Predictions:
    """One entry for each row and repeat."""

    sample: Sample
    scores: Floats
    ranking: Ranking
    calls: list[Flags]
    """At each cutoff."""
    basis: str
    among: Flags | None = None
    """Which of its scheme's entries the model could score. None for all."""
    whole: Ranking | None = None
    """Under cross-validation: the rows as the fit to all of them ranks them for its cutoffs."""
    refits: Sequence[Fitted] = ()

    @property
    def is_pooled(self) -> bool:
        """Whether its ranking holds percentiles."""
        return self.whole is not None and self.ranking.table is not self.whole.table

    @property
    def scored(self) -> Ranking:
        """Its rows in the order of one fit's scores, which unlike percentiles have that fit's units."""
        return self.whole or self.ranking

    def parts(self, grouping: Grouping) -> "dict[int, Predictions]":
        rankings = self.ranking.parts(grouping, self.sample)
        return {
            code: Predictions(
                own, self.scores.take(rows), rankings[code], [each.take(rows) for each in self.calls], self.basis
            )
            for code, (rows, own) in grouping.groups(self.sample).items()
        }
