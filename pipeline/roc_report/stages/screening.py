"""A screen: every column's AUC, test and cutoff, and which columns earn the full treatment."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from roc_report.config.cutoffs import CutoffSpec
from roc_report.models.scales import Cut, Scale
from roc_report.models.specs import ModelSpec
from roc_report.stages.cutoffs import Choice, choice_at, record
from roc_report.stages.evaluation import describe
from roc_report.stages.preparation import Prepared
from roc_report.stages.ranking import Ranking, auc_figures, figures_of
from roc_report.stages.results import Figures, Model, Screening
from roc_report.stats.arrays import Floats
from roc_report.stats.auc import area, chance_z, clustered_chance_z, delong
from roc_report.stats.cases import Cases
from roc_report.stats.confusion import Confusion, Tally, tally
from roc_report.stats.distributions import benjamini_hochberg, normal_p
from roc_report.stats.estimate import finite
from roc_report.stats.measures import measure
from roc_report.stats.search import best_in_stack
from roc_report.stats.table import ScoreTable, stack, tabulate

FEATURED = 10
BATCH_CELLS = 1 << 15
BRIEF_METRICS = ("sensitivity", "specificity")

Screened = tuple[Model, float | None]
"""A column's brief figures, and its p-value against 0.5."""


def batches(specs: Sequence[ModelSpec], rows: int) -> Iterator[list[ModelSpec]]:
    """Short columns of one `each` are worked on together, since calls into numpy would otherwise take the time."""
    size = max(BATCH_CELLS // rows, 1)
    for _, group in groupby(specs, lambda spec: spec.index):
        family = list(group)
        yield from (family[start : start + size] for start in range(0, len(family), size))


def screen(specs: Sequence[ModelSpec], prepared: Prepared) -> list[Screened]:
    sample, confidence, shared = prepared.sample, prepared.file.config.confidence, specs[0]
    scores = np.array([sample.numbers(spec.columns[0]) for spec in specs])
    parts = sample.parts if sample.has_test_set else [sample.training]
    stacks = [stack(scores[:, rows], sample.cases[rows]) for rows in parts]
    lower = area(stacks[0]) < 0.5 if shared.direction == "auto" else np.full(len(specs), shared.direction == "lower")
    scores[lower] *= -1
    for tables, rows in zip(stacks, parts, strict=True) if lower.any() else ():
        turned = stack(scores[lower, rows], sample.cases[rows])
        tables.scores[lower], tables.fn[lower], tables.tn[lower] = turned.scores, turned.fn, turned.tn
    scales = [
        Scale(spec.columns[0], shared.entry.inclusive, -1 if is_lower else 1)
        for spec, is_lower in zip(specs, lower.tolist(), strict=True)
    ]
    choices = [_choices(cutoff, stacks, scales) for cutoff in shared.cutoffs]
    apparent, *tested = (
        _figures(tables, scores[:, rows], sample.cases[rows], choices, confidence)
        for tables, rows in zip(stacks, parts, strict=True)
    )
    found = []
    for member, (spec, scale, z) in enumerate(zip(specs, scales, chance_z(stacks[0]).tolist(), strict=True)):
        figures = apparent[member]
        assert figures is not None
        if sample.cases.cluster is not None:
            known = np.flatnonzero(~np.isnan(scores[member, sample.training]))
            cases = sample.cases[known]
            z = clustered_chance_z(*tabulate(scores[member, known], cases), cases)
        model = describe(spec, scale.sign, scale.label, figures, tested[0][member] if tested else None, sample)
        found.append((model, finite(normal_p(z))))
    return found


def _positions(tables: ScoreTable, cuts: Sequence[Cut]) -> tuple[np.ndarray, np.ndarray]:
    boundaries = np.array([cut.boundary for cut in cuts])[:, None]
    called = cuts[0]._replace(boundary=boundaries).calls(tables.scores)  # type: ignore[arg-type]
    return np.arange(len(cuts)), np.count_nonzero(~called, axis=1)


def _neighbors(tables: ScoreTable, at: tuple[np.ndarray, np.ndarray]) -> tuple[Floats, Floats]:
    padded = np.pad(tables.scores, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
    return padded[at], padded[:, 1:][at]


def _choices(cutoff: CutoffSpec, stacks: Sequence[ScoreTable], scales: Sequence[Scale]) -> list[Choice]:
    if cutoff.rule is None:
        return [Choice(cutoff, cut := scale.at(cutoff.threshold), [], scale.call(cut)) for scale in scales]
    optima = best_in_stack(cutoff.rule, stacks[0])
    at = np.arange(len(scales)), np.array([best for best, *_ in optima])
    boundaries = scales[0].midway(*_neighbors(stacks[0], at)).tolist()
    cuts = [Cut(scale.shown(edge), edge, scale.inclusive) for scale, edge in zip(scales, boundaries, strict=True)]
    sides = np.array([_neighbors(tables, _positions(tables, cuts)) for tables in stacks])
    gaps = np.column_stack([sides[:, 0].max(axis=0), sides[:, 1].min(axis=0)]).tolist()
    choices = []
    for member, (scale, cut, tied, gap) in enumerate(zip(scales, cuts, optima, gaps, strict=True)):
        ties = choice_at(tied, cutoff, stacks[0][member], scale).ties if len(tied) > 1 else []
        choices.append(Choice(cutoff, cut, ties, scale.call(cut, gap)))
    return choices


def _figures(
    tables: ScoreTable, scores: Floats, cases: Cases, choices: Sequence[list[Choice]], confidence: float
) -> list[Figures | None]:
    """None for a column whose rows here lack a class."""
    with np.errstate(all="ignore"):
        values, variances = (each.tolist() for each in delong(tables))
    distinct = np.count_nonzero(np.diff(tables.fn + tables.tn), axis=1).tolist()
    sizes = np.column_stack([tables.positives, tables.negatives]).astype(np.int64).tolist()
    counts = [tables.confusion(_positions(tables, [one.cut for one in each])).cells.T.tolist() for each in choices]
    found: list[Figures | None] = []
    for member, (positives, negatives) in enumerate(sizes):
        own = [each[member] for each in choices]
        if not (positives and negatives):
            found.append(None)
            continue
        if cases.cluster is None:
            pair = positives, negatives
            figures = figures_of(
                values[member], variances[member], "delong", pair, pair, distinct[member] + 1, confidence
            )
            tallies = [Tally(Confusion(*each[member])) for each in counts]
        else:
            known = ~np.isnan(scores[member])
            ranking = Ranking.of(scores[member, known], cases[known])
            figures = auc_figures(ranking, ranking.areas(), confidence)
            tallies = [tally(choice.cut.calls(scores[member, known]), ranking.cases) for choice in own]
        for choice, counted in zip(own, tallies, strict=True):
            figures.cutoffs.append(record(choice, counted, measure(counted, confidence, BRIEF_METRICS)))
        found.append(figures)
    return found


def ranked_screens(specs: Sequence[ModelSpec], screened: Sequence[Screened]) -> dict[str, Model]:
    """Each `each` is a family of its own. Its order comes from the training rows, so a test set stays untouched."""
    models = {}
    for _, family in groupby(zip(specs, screened, strict=True), lambda pair: pair[0].index):
        members = sorted((found for _, found in family), key=lambda found: -(found[0].apparent.auc.value or 0))
        adjusted = benjamini_hochberg([p for _, p in members])
        for rank, ((model, p), p_adjusted) in enumerate(zip(members, adjusted, strict=True), 1):
            models[model.name] = replace(model, detailed=rank <= FEATURED, screen=Screening(rank, p, p_adjusted))
    return models
