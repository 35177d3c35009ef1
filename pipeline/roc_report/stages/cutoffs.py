"""Choose a model's cutoffs, and measure the calls that they make."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from roc_report.config.cutoffs import CutoffSpec
from roc_report.config.schema import Config
from roc_report.models.scales import Cut, Scale
from roc_report.models.specs import ModelSpec
from roc_report.stages.ranking import Ranked, Ranking
from roc_report.stages.results import Cutoff, Figures, GrayZone
from roc_report.stats.arrays import Flags, Floats
from roc_report.stats.bootstrap import resampled_neighbors
from roc_report.stats.cases import Cases
from roc_report.stats.confusion import Tally, tally
from roc_report.stats.estimate import Estimate, finite
from roc_report.stats.measures import at_prevalence, measure
from roc_report.stats.search import best_positions
from roc_report.stats.table import ScoreTable

MOST_TIES = 20


class Choice(NamedTuple):
    spec: CutoffSpec
    cut: Cut
    ties: list[float | None]
    call: str = ""
    low: float | None = None
    high: float | None = None


def choose(spec: CutoffSpec, table: ScoreTable | None, scale: Scale) -> Choice:
    if spec.rule is None:
        return Choice(spec, scale.at(spec.threshold), [])
    assert table is not None
    return choice_at(best_positions(spec.rule, table), spec, table, scale)


def choice_at(optima: list[int], spec: CutoffSpec, table: ScoreTable, scale: Scale) -> Choice:
    best, *others = (scale.between(*table.neighbors(position)) for position in optima[: MOST_TIES + 1])
    return Choice(spec, best, [finite(other.threshold) for other in others])


def worded(choice: Choice, scale: Scale, tables: Sequence[ScoreTable]) -> Choice:
    """A stated cutoff is printed as it was typed."""
    lower, upper = zip(*(table.neighbors(choice.cut.position(table)) for table in tables), strict=True)
    return choice._replace(call=scale.call(choice.cut, (max(lower), min(upper)) if choice.spec.rule else None))


def resample(choice: Choice, ranking: Ranking, scale: Scale, config: Config) -> tuple[Choice, Floats | None]:
    """The choice with its percentile interval, and the threshold of each resample."""
    if choice.spec.rule is None or not config.resamples or min(ranking.cases.units) < 2:
        return choice, None
    [table] = ranking.tables
    sides = resampled_neighbors(choice.spec.rule, table, ranking.level, ranking.cases, config.resamples, config.seed)
    thresholds = scale.thresholds(scale.midway(*sides))
    tail = (1 - config.confidence) / 2
    # An order statistic, since the ends may be infinite.
    low, high = np.quantile(thresholds, [tail, 1 - tail], method="closest_observation")
    return choice._replace(low=finite(low), high=finite(high)), thresholds


def record(choice: Choice, counted: Tally, metrics: dict[str, Estimate], prevalence: float | None = None) -> Cutoff:
    rule, (tp, fp, fn, tn) = choice.spec.rule, map(int, counted.confusion[:4])
    return Cutoff(
        choice.spec.text,
        rule.label if rule else "stated in advance",
        rule is not None,
        choice.call,
        finite(choice.cut.threshold),
        tp,
        fp,
        fn,
        tn,
        metrics,
        choice.low,
        choice.high,
        choice.ties,
        at_prevalence=None if prevalence is None else at_prevalence(metrics, prevalence),
    )


def with_calls(
    ranked: Ranked, spec: ModelSpec, scale: Scale, choices: list[Choice], calls: list[Flags], config: Config
) -> Figures:
    """`choices` and `calls` follow `spec.all_cutoffs`."""

    def measured(choice: Choice, called: Flags, cases: Cases) -> Cutoff:
        counted = tally(called, cases, choice.cut.threshold if scale.is_probability else math.nan)
        return record(choice, counted, measure(counted, config.confidence), config.prevalence)

    own = len(spec.cutoffs)
    cutoffs = [measured(choice, called, ranked.cases) for choice, called in zip(choices, calls, strict=True)]
    subgroups = []
    for subgroup, rows in zip(ranked.figures.subgroups, ranked.subgroup_rows, strict=True):
        cases = ranked.cases[rows]
        within = [measured(choice, called[rows], cases) for choice, called in zip(choices[:own], calls, strict=False)]
        subgroups.append(replace(subgroup, cutoffs=within))
    zone = None
    if spec.gray_zone:
        between = tally(calls[own] & ~calls[own + 1], ranked.cases)
        [share] = measure(between, config.confidence, ["detection_prevalence"]).values()
        aims, inside = spec.gray_zone, between.confusion
        zone = GrayZone(
            aims.sensitivity, aims.specificity, cutoffs[own], cutoffs[own + 1], int(inside.tp), int(inside.fp), share
        )
    return replace(ranked.figures, cutoffs=cutoffs[:own], gray_zone=zone, subgroups=subgroups)
