"""A screen: every column's AUC, test and cutoff; which columns earn the full treatment; and what picking is worth."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from roc_report.models.best_column import BestColumn, Pick
from roc_report.models.cutoffs import Choice, choose, worded
from roc_report.models.predictor import Predictor
from roc_report.models.sample import Sample
from roc_report.models.scales import Cut, Scale
from roc_report.results.figures import Figures
from roc_report.results.models import Model, Screen, Screening
from roc_report.stages.division import Division
from roc_report.stages.evaluation import model_record
from roc_report.stages.measures import Measurer, cutoff_record, ranking_figures
from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.auc import auc_estimate, chance_z, delong, too_few_for_interval
from roc_report.stats.confusion import Confusion, Tally
from roc_report.stats.distributions import benjamini_hochberg, normal_p
from roc_report.stats.estimate import Measured, Undefined, finite
from roc_report.stats.measures import measure
from roc_report.stats.search import best_in_stack
from roc_report.stats.table import ScoreTable, stack
from roc_report.validation.schemes import TestSet
from roc_report.validation.training import BATCH_CELLS, Trained
from roc_report.workers import Workers

FEATURED = 10
METRICS = ("sensitivity", "specificity")


class _Column(NamedTuple):
    learner: Predictor
    scale: Scale
    apparent: Figures
    tested: Figures | None = None


def screen(family: Sequence[Predictor], division: Division, workers: Workers) -> tuple[list[Model], Screen | None]:
    """The columns of one `each`, best first. The training rows order them, so a test set stays untouched."""
    size = BATCH_CELLS // len(division.everyone) if division.everyone.cases.is_simple else 0
    procedure = BestColumn(family, division.training, Workers.for_rows(len(family) * len(division.training)))
    if size > 1:
        batches = [slice(start, start + size) for start in range(0, len(family), size)]
        found = workers.map(lambda at: _together(family[at], procedure.areas.whole[at], division), batches, "Screening")
        columns = list(chain.from_iterable(found))
    else:
        columns = workers.map(lambda learner: _alone(learner, division, workers), family, "Screening")
    columns.sort(key=lambda column: -round(column.apparent.auc.value or 0, 12))
    adjusted = benjamini_hochberg([column.apparent.auc.p for column in columns])
    ranked = [
        model_record(*column, detailed=rank <= FEATURED, screen=Screening(rank, column.apparent.auc.p, p_adjusted))
        for rank, (column, p_adjusted) in enumerate(zip(columns, adjusted, strict=True), 1)
    ]
    return ranked, _procedure(procedure, ranked[0], division, workers) if len(family) > 1 else None


def _procedure(procedure: BestColumn, best: Model, division: Division, workers: Workers) -> Screen:
    scheme, spec, family = division.schemes[0], procedure.spec, procedure.members
    name = spec.entry.name or f"best of {len(family):,} columns"
    if scheme.independent and best.validated:
        return Screen(name, len(family), best.name, best.lead.auc, best.lead.n, best.lead.basis, {best.name: 1.0})
    held_out = None
    if scheme.record.folds:
        held_out = scheme.predict(Trained.on(procedure, division.training), workers)
    if held_out is None:
        unknown = Undefined(reason="no cases were held out from the choice of the best column")
        return Screen(name, len(family), best.name, unknown, best.apparent.n, "apparent", {})
    picks = Counter(refit.name for refit in held_out.refits if isinstance(refit, Pick))
    figures = ranking_figures(held_out.ranking, spec.config.confidence, picked_from=len(family))
    shares = {column: count / picks.total() for column, count in picks.most_common()}
    return Screen(name, len(family), best.name, figures.auc, figures.n, held_out.basis, shares)


def _alone(learner: Predictor, division: Division, workers: Workers) -> _Column:
    trained, test = Trained.on(learner, division.training), division.test
    tested = division.schemes[0].predict(trained, workers) if test else None
    judged, scale = [trained.apparent, *filter(None, [tested])], trained.whole.fitted.scale
    choices = [worded(choice, scale, [each.ranking.table for each in judged]) for choice in trained.choices]
    measurer = Measurer(trained, choices, division.unit)
    figures = [
        replace(
            ranking_figures(each.ranking, learner.spec.config.confidence),
            n_thresholds=len(each.ranking.table) + 1,
            cutoffs=measurer.cutoffs(each, METRICS, len(learner.spec.cutoffs)),
            basis=each.basis,
        )
        for each in judged
    ]
    return _Column(learner, scale, *figures)


def _together(batch: Sequence[Predictor], areas: Floats, division: Division) -> list[_Column]:
    """What `_alone` gives, for many short columns of a simple random sample at once."""

    def stacked(sample: Sample) -> ScoreTable:
        return stack(np.array([marker.score(sample) for marker in markers]), sample.cases)

    markers = [learner.as_stated for learner in batch]
    if batch[0].learns:
        lower = areas.round(12) < 0.5
        markers = [marker.reversed() if is_lower else marker for marker, is_lower in zip(markers, lower, strict=True)]
    stacks = [stacked(part) for part in (division.training, division.test) if part]
    scales = [marker.scale for marker in markers]
    choices = [_choices(at, batch[0], stacks, scales) for at in range(len(batch[0].spec.cutoffs))]
    figures: Any = (
        _figures(batch[0], tables, choices, basis)
        for tables, basis in zip(stacks, ("apparent", TestSet.basis), strict=False)
    )
    return list(map(_Column, batch, scales, *figures))


def _positions(tables: ScoreTable, cuts: Sequence[Cut]) -> Ints:
    boundaries = np.array([[cut.boundary] for cut in cuts])
    return np.asarray((tables.scores < boundaries if cuts[0].inclusive else tables.scores <= boundaries).sum(axis=1))


def _choices(at: int, learner: Predictor, stacks: Sequence[ScoreTable], scales: Sequence[Scale]) -> list[Choice]:
    if (cutoff := learner.spec.cutoffs[at]).rule is None:
        return [Choice(cutoff, cut := scale.at(cutoff.threshold), [], scale.call(cut)) for scale in scales]
    optima = best_in_stack(cutoff.rule, stacks[0])
    boundaries = scales[0].midway(*stacks[0].on_either_side(np.array([best for best, *_ in optima])))
    cuts = [
        Cut(scale.shown(edge), edge, scale.inclusive) for scale, edge in zip(scales, boundaries.tolist(), strict=True)
    ]
    sides = np.array([tables.on_either_side(_positions(tables, cuts)) for tables in stacks])
    gaps = np.column_stack([sides[:, 0].max(axis=0), sides[:, 1].min(axis=0)]).tolist()
    ties = {
        member: choose(cutoff, stacks[0][member], scales[member]).ties
        for member, found in enumerate(optima)
        if found[1:]
    }
    return [
        Choice(cutoff, cut, ties.get(member, []), scale.call(cut, gap))
        for member, (scale, cut, gap) in enumerate(zip(scales, cuts, gaps, strict=True))
    ]


def _figures(
    learner: Predictor, tables: ScoreTable, choices: Sequence[list[Choice]], basis: str
) -> list[Figures | None]:
    """None for a column whose rows here lack a class."""
    confidence, members = learner.spec.config.confidence, np.arange(len(tables.fn))
    with np.errstate(all="ignore"):
        values, variances, z = (each.tolist() for each in (*delong(tables), chance_z(tables)))
    distinct = np.count_nonzero(np.diff(tables.fn + tables.tn), axis=1).tolist()
    sizes = np.column_stack([tables.positives, tables.negatives]).astype(np.int64).tolist()
    counts = [
        tables.confusion((members, _positions(tables, [one.cut for one in each]))).cells.T.tolist() for each in choices
    ]

    def of_column(at: int) -> Figures:
        (positives, negatives), tallies = sizes[at], [Tally(Confusion(*cells[at])) for cells in counts]
        cutoffs = [
            cutoff_record(own[at], learner.spec, counted, measure(counted, confidence, METRICS))
            for own, counted in zip(choices, tallies, strict=True)
        ]
        auc = auc_estimate(values[at], variances[at], units := (negatives, positives), confidence)
        return Figures(
            positives + negatives,
            positives,
            negatives,
            Measured(auc.value, auc.low, auc.high, auc.se, finite(normal_p(z[at]))),
            distinct[at] + 1,
            cutoffs,
            "delong" if auc.se else "score",
            too_few_for_interval(units),
            basis=basis,
        )

    return [of_column(at) if all(sizes[at]) else None for at in range(len(sizes))]
