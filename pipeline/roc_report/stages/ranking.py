"""What the order of the scores shows, before any cutoff: AUC and its relatives, overall and by subgroup."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from roc_report.config.schema import Config
from roc_report.models.sample import Sample
from roc_report.stages.results import Calibration, Figures, PartialAuc, Subgroup, SubgroupTest
from roc_report.stats import auc, calibration, curves
from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.cases import Cases
from roc_report.stats.comparisons import group_equality
from roc_report.stats.estimate import Estimate, Measured, Undefined
from roc_report.stats.table import ScoreTable, tabulate

Method = Literal["delong", "obuchowski", "score", "refitted"]

FEWEST_FOR_CLAIM = 10
"""Of the smaller class. Below this, benchmarks/simulation.py cannot vouch for a test."""


def too_few_for_interval(units: tuple[int, int]) -> bool:
    """Where the simulation's coverage can fall below 93%. A lopsided sample needs more."""
    return min(units) < (30 if max(units) > 3 * min(units) else 15)


@dataclass(frozen=True)
class Ranking:
    """Scores of some cases, comparable only within each run of rows: the folds of a refitted model, or else all."""

    cases: Cases
    level: Ints
    runs: list[slice]
    tables: list[ScoreTable]
    """One for each run. Runs that lack a class are not listed."""
    learnt: int = 0
    """The numbers learnt anew for each run."""

    @classmethod
    def of(cls, scores: Floats | Ints, cases: Cases, runs: list[slice] | None = None, learnt: int = 0) -> "Ranking":
        sound = [run for run in runs or [slice(0, len(cases))] if cases[run].has_both]
        level, tables = np.zeros(len(cases), dtype=np.int32), []
        for run in sound:
            table, level[run] = tabulate(scores[run], cases[run])
            tables.append(table)
        return cls(cases, level, sound, tables, learnt)

    def within(self, rows: Ints) -> "Ranking":
        runs = [slice(*rows.searchsorted([run.start, run.stop])) for run in self.runs]
        return Ranking.of(self.level[rows], self.cases[rows], runs or [slice(0, 0)], self.learnt)

    def areas(self) -> auc.Areas | None:
        each = [
            auc.score_areas(table, self.level[run], self.cases[run])
            for run, table in zip(self.runs, self.tables, strict=True)
        ]
        return auc.mean_of_folds(each) if each else None


class Ranked(NamedTuple):
    """Figures that still lack their cutoffs."""

    figures: Figures
    cases: Cases
    subgroup_rows: list[Ints]


def auc_figures(ranking: Ranking, areas: auc.Areas | None, confidence: float) -> Figures:
    cases = ranking.cases
    sizes = cases.n, cases.positives, cases.negatives
    if areas is None:
        reason = "no fold has both classes" if cases.has_both else "there is only one class"
        return Figures(*sizes, Undefined(reason=reason), None, [])
    value, variance = float(areas.values[0]), float(areas.covariance[0, 0])
    variance += sum(auc.refit_variances(value, variance, ranking.learnt))
    method: Method = "refitted" if ranking.learnt else "delong" if cases.cluster is None else "obuchowski"
    n_thresholds = len(ranking.tables[0]) + 1 if len(ranking.tables) == 1 else None
    return figures_of(value, variance, method, sizes[1:], cases.units, n_thresholds, confidence)


def figures_of(
    value: float,
    variance: float,
    method: Method,
    sizes: tuple[int, int],
    units: tuple[int, int],
    n_thresholds: int | None,
    confidence: float,
) -> Figures:
    """`sizes` are the positives and the negatives."""
    estimate = auc.auc_estimate(value, variance, units, confidence)
    method = method if auc.has_variance(value, variance) else "score"
    return Figures(sum(sizes), *sizes, estimate, n_thresholds, [], method, too_few_for_interval(units))


def rank(ranking: Ranking, log_odds: Floats | None, sample: Sample, rows: slice, config: Config) -> Ranked:
    """`rows` are those of the sample that the ranking covers."""
    subgroups, subgroup_rows, tests = [], [], []
    for column in config.subgroups:
        groups, members, test = _by_level(ranking, column, sample, rows, config.confidence)
        subgroups += groups
        subgroup_rows += members
        tests.append(test)
    figures = replace(
        auc_figures(ranking, ranking.areas(), config.confidence),
        partial_auc=_partial(ranking, config),
        average_precision=Estimate(float(np.mean([curves.average_precision(table) for table in ranking.tables]))),
        calibration=None if log_odds is None else _calibration(log_odds, ranking.cases, config.confidence),
        subgroups=subgroups,
        subgroup_tests=tests,
    )
    return Ranked(figures, ranking.cases, subgroup_rows)


def without_auc(figures: Figures) -> Figures:
    """Predicted classes put no order on the cases."""
    none: Measured = Undefined(reason="predicted classes give one point, not a curve")
    subgroups = [replace(subgroup, auc=none) for subgroup in figures.subgroups]
    return Figures(figures.n, figures.positive, figures.negative, none, None, figures.cutoffs, subgroups=subgroups)


def _partial(ranking: Ranking, config: Config) -> PartialAuc | None:
    if config.partial_auc is None:
        return None
    [(focus, (low, high))] = config.partial_auc.model_dump(exclude_none=True).items()
    value = float(np.mean([curves.partial_area(table, focus, low, high) for table in ranking.tables]))  # type: ignore[arg-type]
    return PartialAuc(focus, (low, high), value, curves.standardized_area(value, low, high))  # type: ignore[arg-type]


def _calibration(log_odds: Floats, cases: Cases, confidence: float) -> Calibration:
    return Calibration(
        calibration.brier(log_odds, cases, confidence), *calibration.intercept_and_slope(log_odds, cases, confidence)
    )


def _by_level(
    ranking: Ranking, column: str, sample: Sample, rows: slice, confidence: float
) -> tuple[list[Subgroup], list[Ints], SubgroupTest]:
    codes, names = sample.codes(column)[rows], sample.data.labels(column).names
    order = codes.argsort(kind="stable").astype(np.int32)
    ends = np.bincount(codes + 1, minlength=len(names) + 1).cumsum()
    members: list[Ints] = []
    subgroups, testable = [], []
    for name, group in zip(names, np.split(order, ends[:-1])[1:], strict=True):
        if len(group):
            part = ranking.within(group)
            areas = part.areas()
            found = auc_figures(part, areas, confidence)
            sizes = found.n, found.positive, found.negative
            subgroups.append(Subgroup(f"{column}={name}", column, name, *sizes, found.auc, [], found.auc_approximate))
            members.append(group)
            if areas is not None and found.auc.se:
                testable.append((areas, min(part.cases.units)))
    if len(testable) < 2:
        return (
            subgroups,
            members,
            SubgroupTest(column, None, False, "fewer than two levels have an AUC with a variance"),
        )
    # A level with a handful of cases has an unreliable variance, and would decide the test by chance.
    large = [areas for areas, size in testable if size >= FEWEST_FOR_CLAIM]
    test = group_equality(large if len(large) > 1 else [areas for areas, _ in testable], ranking.learnt)
    if test is None or len(large) < 2:
        units = "cases of" if ranking.cases.cluster is None else "clusters with"
        reason = f"fewer than two levels have {FEWEST_FOR_CLAIM} {units} each class"
        return subgroups, members, SubgroupTest(column, test, False, reason)
    return subgroups, members, SubgroupTest(column, test, test.p < 1 - confidence, None)
