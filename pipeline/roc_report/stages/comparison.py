"""Models against each other, always on the rows that both have."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np

from roc_report.models.kinds import SCORERS, span
from roc_report.models.sample import Sample, narrowed
from roc_report.models.scorer import Likelihood
from roc_report.models.specs import ModelSpec
from roc_report.stages.evaluation import Evaluated, Standing
from roc_report.stages.preparation import Prepared
from roc_report.stages.ranking import FEWEST_FOR_CLAIM
from roc_report.stages.results import Comparison, LikelihoodRatio, McNemar, Notice
from roc_report.stages.workers import Workers
from roc_report.stats.arrays import Flags
from roc_report.stats.auc import Areas, mean_of_folds, paired_areas, row_wins
from roc_report.stats.cases import Cases
from roc_report.stats.comparisons import auc_difference, mcnemar, paired_equality
from roc_report.stats.distributions import chi_square_p, holm
from roc_report.stats.estimate import ChiSquare, Measured, Undefined
from roc_report.stats.table import tabulate

MOST_FOR_ALL_PAIRS = 12
NESTED_ON_OWN_ROWS = "DeLong's test does not hold for nested fits that are judged on their own rows"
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


def compare(models: Sequence[Evaluated], pairing: Pairing, prepared: Prepared, workers: Workers) -> Compared:
    confidence, sample = prepared.file.config.confidence, prepared.sample
    standings = {index: model.standing for index, model in enumerate(models) if model.standing}
    gaps = {index: np.packbits(each.present).tobytes() for index, each in standings.items() if each.present is not None}
    curves = [index for index in standings if models[index].spec.kind != "predicted_class"]

    def ground(members: Sequence[int]) -> _Ground:
        refitted = any(standings[index].learnt for index in members)
        return _Ground(frozenset(gaps[index] for index in members if index in gaps), refitted)

    # Models that meet on the same ground share one covariance matrix.
    meetings = [pair for pair in pairing.pairs if set(pair) <= set(curves)] + [tuple(curves)] * (len(curves) > 2)
    gathered: dict[_Ground, set[int]] = defaultdict(set)
    for members in meetings:
        gathered[ground(members)].update(members)
    seats = {terms: sorted(members) for terms, members in gathered.items()}
    areas = {
        terms: _areas([standings[index] for index in members], terms.within_folds, sample, workers)
        for terms, members in seats.items()
    }

    @cache
    def likelihood(index: int, other: int | None) -> Likelihood | None:
        """On the rows that the model shares with the other."""
        spec = models[index].spec
        if other is None:
            return models[index].likelihood
        shared = sample.where(_shared([prepared.present[models[i].spec.name] for i in (index, other)]))
        if not shared.cases[shared.training].has_both:
            return None
        return SCORERS[spec.kind](spec, shared, prepared.used.classes).likelihood()

    def refitted(index: int, other: int) -> Likelihood | None:
        own, others = (prepared.present[models[i].spec.name] for i in (index, other))
        keeps_its_rows = others is None or (own is not None and not (own & ~others).any())
        return likelihood(index, None if keeps_its_rows else other)

    def one(pair: tuple[int, int]) -> Comparison:
        names = [models[index].model.name for index in pair]
        ratio = None
        if (big := pairing.larger.get(pair)) is not None:
            small = sum(pair) - big
            ratio = _likelihood_ratio(refitted(small, big), refitted(big, small), models[big].model.name)
        difference: Measured = Undefined(reason="the cases that both models have do not hold both classes")
        if not set(pair) <= standings.keys():
            return Comparison(
                names[0], names[1], 0, difference, None, None, False, True, ratio, {}, None, difference.reason
            )  # type: ignore[attr-defined]
        a, b = (standings[index] for index in pair)
        shared = _shared([a.present, b.present])
        rows = slice(None) if shared is None else shared
        cases, terms = sample.cases[sample.judged][rows], ground(pair)
        if not set(pair) <= set(curves):
            difference = Undefined(reason="predicted classes have no AUC")
        elif (found := areas[terms]) is not None:
            learnt = [standings[index].learnt for index in seats[terms]]
            difference = auc_difference(found, *map(seats[terms].index, pair), learnt, confidence)  # type: ignore[call-arg, arg-type]
        reason = (
            difference.reason if isinstance(difference, Undefined) else NO_VARIANCE if difference.p is None else None
        )
        if big is not None and models[big].model.validated is None and difference.se:
            difference, reason = Measured(difference.value), NESTED_ON_OWN_ROWS
        few = min(cases.units) < FEWEST_FOR_CLAIM
        calls = _mcnemar(a.called[rows], b.called[rows], cases)
        return Comparison(
            names[0],
            names[1],
            cases.n,
            difference,
            difference.p,
            None,
            terms.within_folds,
            few,
            ratio,
            calls,
            None,
            reason,
        )

    comparisons = _concluded(workers.map(one, pairing.pairs), 1 - confidence)
    overall = None
    nested_on_own_rows = any(each.reason == NESTED_ON_OWN_ROWS for each in comparisons)
    if len(curves) > 2 and not nested_on_own_rows and (found := areas[ground(curves)]) is not None:
        overall = paired_equality(found, [standings[index].learnt for index in curves])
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


def _likelihood_ratio(small: Likelihood | None, big: Likelihood | None, larger: str) -> LikelihoodRatio | None:
    if small is None or big is None or (df := big.coefficients - small.coefficients) < 1:
        return None
    # Rao and Scott: with clusters, divide by the mean design effect of the added terms.
    design_effect = float(np.fmax((big.design_df - small.design_df) / df, 1))
    statistic = max(small.deviance - big.deviance, 0) / design_effect
    p = chi_square_p(statistic, df)
    return LikelihoodRatio(statistic, df, p, larger, p)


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
        if ratio and ratio_p is not None:
            ratio, better = replace(ratio, p_holm=ratio_p), ratio.larger if ratio_p < level else None
        else:
            leader = each.a if (each.difference.value or 0) > 0 else each.b
            better = leader if p_holm is not None and p_holm < level else None
        calls = {
            name: replace(test, differs=(p := by_calls[name][index]) is not None and p < level)
            for name, test in each.mcnemar.items()
        }
        concluded.append(replace(each, p_holm=p_holm, likelihood_ratio=ratio, better=better, mcnemar=calls))
    return concluded


def _notice(pair: Comparison) -> Notice | None:
    if pair.p == 1 and pair.difference.se is None:
        text = f"{pair.a} and {pair.b} rank their shared cases alike, so their AUCs cannot differ there."
        return Notice("same_ranking", pair.a, text, "comparison")
    if pair.reason and pair.reason != "predicted classes have no AUC":
        text = f"The AUCs of {pair.a} and {pair.b} cannot be tested against each other: {pair.reason}."
        return Notice("not_testable", pair.a, text, "comparison")
    return None
