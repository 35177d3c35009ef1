"""Models against each other, always on the rows that both have."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np

from roc_report.models.kinds import span
from roc_report.models.sample import Sample, narrowed
from roc_report.models.specs import ModelSpec
from roc_report.stages.evaluation import Evaluated, Standing
from roc_report.stages.nesting import likelihood_ratio
from roc_report.stages.preparation import Prepared
from roc_report.stages.ranking import FEWEST_FOR_CLAIM
from roc_report.stages.results import Comparison, McNemar, Notice
from roc_report.stages.workers import Workers
from roc_report.stats.arrays import Flags
from roc_report.stats.auc import Areas, mean_of_folds, paired_areas, row_wins
from roc_report.stats.cases import Cases
from roc_report.stats.comparisons import auc_difference, mcnemar, paired_equality
from roc_report.stats.distributions import holm
from roc_report.stats.estimate import ChiSquare, Measured, Undefined
from roc_report.stats.table import tabulate

MOST_FOR_ALL_PAIRS = 12
NESTED_ON_OWN_ROWS = "DeLong's test does not hold for nested fits that are judged on their own rows"
NO_CURVE = "predicted classes have no AUC"
ONE_CLASS = "the cases that both models have do not hold both classes"
NO_VARIANCE = "the difference has no variance to test it by"


class Pairing(NamedTuple):
    pairs: list[tuple[int, int]]
    larger: dict[tuple[int, int], int]
    """For nested pairs."""
    reference: str | None

    @classmethod
    def of(cls, specs: Sequence[ModelSpec], prepared: Prepared) -> "Pairing":
        pairs, reference = list(combinations(range(len(specs)), 2)), None
        if len(specs) > MOST_FOR_ALL_PAIRS:
            reference = prepared.file.config.reference or specs[0].name
            pairs = [pair for pair in pairs if reference in (specs[pair[0]].name, specs[pair[1]].name)]
        spans = [span(spec, prepared.sample) for spec in specs]
        larger = {
            (a, b): big
            for a, b in pairs
            for small, big in ((a, b), (b, a))
            if spans[small] and spans[small] < spans[big]
        }
        return cls(pairs, larger, reference)


class Compared(NamedTuple):
    comparisons: list[Comparison]
    overall: ChiSquare | None
    notices: list[Notice]


class _Ground(NamedTuple):
    """The terms on which some models meet."""

    gaps: frozenset[bytes]
    """Their patterns of missing rows."""
    within_folds: bool


class _Meetings:
    """AUCs and their covariances. Models that meet on the same ground share one matrix."""

    def __init__(
        self, standings: dict[int, Standing], meetings: Sequence[Sequence[int]], sample: Sample, workers: Workers
    ) -> None:
        self.standings = standings
        self.gaps = {
            i: np.packbits(each.present).tobytes() for i, each in standings.items() if each.present is not None
        }
        gathered: dict[_Ground, set[int]] = defaultdict(set)
        for members in meetings:
            gathered[self.ground(members)].update(members)
        self.seats = {ground: sorted(members) for ground, members in gathered.items()}

        def of_ground(ground: _Ground) -> Areas | None:
            return _areas([standings[index] for index in self.seats[ground]], ground.within_folds, sample, workers)

        self.areas = dict(zip(self.seats, workers.map(of_ground, list(self.seats)), strict=True))

    def ground(self, members: Sequence[int]) -> _Ground:
        refitted = any(self.standings[index].learnt for index in members)
        return _Ground(frozenset(self.gaps[index] for index in members if index in self.gaps), refitted)

    def of(self, members: Sequence[int]) -> tuple[Areas, list[int]] | None:
        """These models' areas, and how much each learnt. None where their shared rows lack a class."""
        ground = self.ground(members)
        if (areas := self.areas[ground]) is None:
            return None
        seats = [self.seats[ground].index(index) for index in members]
        chosen = Areas(areas.values[seats], areas.covariance[np.ix_(seats, seats)])
        return chosen, [self.standings[index].learnt for index in members]


def compare(models: Sequence[Evaluated], pairing: Pairing, prepared: Prepared, workers: Workers) -> Compared:
    confidence, sample = prepared.file.config.confidence, prepared.sample
    standings = {index: model.standing for index, model in enumerate(models) if model.standing}
    curves = [index for index in standings if models[index].spec.kind != "predicted_class"]
    curve_pairs = [pair for pair in pairing.pairs if set(pair) <= set(curves)]
    meetings = _Meetings(standings, [*curve_pairs, *[curves] * (len(curves) > 2)], sample, workers)

    def of_pair(pair: tuple[int, int]) -> Comparison:
        a, b = (models[index] for index in pair)
        ratio, big = None, pairing.larger.get(pair)
        if big is not None:
            ratio = likelihood_ratio(models[sum(pair) - big], models[big], prepared)
        difference: Measured = Undefined(
            reason=NO_CURVE if "predicted_class" in (a.spec.kind, b.spec.kind) else ONE_CLASS
        )
        if pair in curve_pairs and (found := meetings.of(pair)):
            difference = auc_difference(*found, confidence)
        reason = getattr(difference, "reason", None if difference.p is not None else NO_VARIANCE)
        if big is not None and models[big].model.validated is None and difference.se:
            difference, reason = Measured(difference.value), NESTED_ON_OWN_ROWS
        cases, calls, within_folds = sample.cases[:0], {}, False
        if a.standing and b.standing:
            shared = _shared([a.standing.present, b.standing.present])
            rows = slice(None) if shared is None else shared
            cases, within_folds = sample.cases[sample.judged][rows], meetings.ground(pair).within_folds
            calls = _mcnemar(a.standing.called[rows], b.standing.called[rows], cases)
        few = min(cases.units) < FEWEST_FOR_CLAIM
        return Comparison(
            a.spec.name,
            b.spec.name,
            cases.n,
            difference,
            difference.p,
            None,
            within_folds,
            few,
            ratio,
            calls,
            None,
            reason,
        )

    comparisons = _concluded(workers.map(of_pair, pairing.pairs), 1 - confidence)
    overall = None
    if len(curves) > 2 and all(each.reason != NESTED_ON_OWN_ROWS for each in comparisons):
        overall = paired_equality(*found) if (found := meetings.of(curves)) else None
    return Compared(comparisons, overall, [notice for each in comparisons if (notice := _notice(each))])


def _shared(masks: Sequence[Flags | None]) -> Flags | None:
    given = [mask for mask in masks if mask is not None]
    return reduce(np.logical_and, given) if given else None


def _areas(standings: Sequence[Standing], within_folds: bool, sample: Sample, workers: Workers) -> Areas | None:
    cases, levels = sample.cases[sample.judged], [each.level for each in standings]
    runs = sample.folds if within_folds else [slice(0, len(cases))]
    if (shared := _shared([each.present for each in standings])) is not None:
        cases, levels, runs = cases[shared], [level[shared] for level in levels], narrowed(runs, shared)

    def of_run(run: slice) -> Areas:
        part = cases[run]
        each = map if within_folds else workers.map
        return paired_areas(list(each(lambda level: row_wins(*tabulate(level[run], part), part), levels)), part)

    found = workers.map(of_run, [run for run in runs if cases[run].has_both])
    return mean_of_folds(found) if found else None


def _mcnemar(a: Flags, b: Flags, cases: Cases) -> dict[str, McNemar]:
    only_a, only_b, tests = a > b, b > a, {}
    for name, members, size, right in (
        ("sensitivity", cases.positive, cases.positives, (only_a, only_b)),
        ("specificity", ~cases.positive, cases.negatives, (only_b, only_a)),
    ):
        for_a, for_b, p = mcnemar(right[0] & members, right[1] & members, cases)
        tests[name] = McNemar((for_a - for_b) / size if size else None, for_a, for_b, p if size else None, False)
    return tests


def _concluded(comparisons: list[Comparison], alpha: float) -> list[Comparison]:
    """Holm's correction within each kind of test, and what may be claimed after it."""
    by_auc = holm([each.p for each in comparisons])
    by_ratio = holm([each.likelihood_ratio.p if each.likelihood_ratio else None for each in comparisons])
    by_calls = {
        name: holm([each.mcnemar[name].p if each.mcnemar else None for each in comparisons])
        for name in ("sensitivity", "specificity")
    }
    concluded = []
    for index, (each, p_holm, ratio_p) in enumerate(zip(comparisons, by_auc, by_ratio, strict=True)):
        level, ratio = -1 if each.approximate else alpha, each.likelihood_ratio
        leader = each.a if (each.difference.value or 0) > 0 else each.b
        better = leader if p_holm is not None and p_holm < level else None
        if ratio and ratio_p is not None:
            ratio, fits_better = replace(ratio, p_holm=ratio_p), ratio_p < level
            # The likelihood ratio sees only the training rows, so held-out cases that show harm overrule it.
            if better in (None, ratio.larger) or (each.within_folds and not fits_better):
                better = ratio.larger if fits_better else None
        calls = {
            name: replace(test, differs=(p := by_calls[name][index]) is not None and p < level)
            for name, test in each.mcnemar.items()
        }
        each = replace(each, decided_by="likelihood_ratio" if ratio and better in (None, ratio.larger) else "auc")
        concluded.append(replace(each, p_holm=p_holm, likelihood_ratio=ratio, better=better, mcnemar=calls))
    return concluded


def _notice(pair: Comparison) -> Notice | None:
    if pair.likelihood_ratio and not pair.leading_ratio:
        larger = pair.likelihood_ratio.larger
        text = f"{larger} adds terms to {pair.better}, yet does worse on held-out cases. Those terms do not carry over."
        return Notice("worse_when_held_out", larger, text, "comparison", serious=True)
    if pair.p == 1 and pair.difference.se is None:
        text = f"{pair.a} and {pair.b} rank their shared cases alike, so their AUCs cannot differ there."
        return Notice("same_ranking", pair.a, text, "comparison")
    if pair.reason and pair.reason != NO_CURVE:
        text = f"The AUCs of {pair.a} and {pair.b} cannot be tested against each other: {pair.reason}."
        return Notice("not_testable", pair.a, text, "comparison")
    return None
