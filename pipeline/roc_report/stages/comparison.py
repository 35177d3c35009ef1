"""Models against each other, always on the cases that both have."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from roc_report.models.learner import Learner
from roc_report.results.comparisons import Comparison, LikelihoodRatio, McNemar
from roc_report.results.study import Notice
from roc_report.stages.evaluation import Evaluated, RanksAndCalls
from roc_report.stages.measures import FEWEST_FOR_CLAIM
from roc_report.stats.arrays import Flags, Floats, Selection
from roc_report.stats.auc import Areas, mean_of_folds, paired_areas, row_wins
from roc_report.stats.cases import Cases, nearest_count
from roc_report.stats.comparisons import auc_difference, cross_table, mcnemar, paired_difference, paired_equality
from roc_report.stats.confusion import tally
from roc_report.stats.distributions import holm
from roc_report.stats.estimate import ChiSquare, Measured, Undefined
from roc_report.stats.table import tabulate
from roc_report.validation.predictions import members
from roc_report.validation.schemes import Scheme
from roc_report.workers import Workers

MOST_FOR_ALL_PAIRS = 12
NESTED_ON_OWN_ROWS = "DeLong’s test does not hold for nested fits that are judged on their own rows"
NO_CURVE = "predicted classes have no AUC"
ONE_CLASS = "the cases that both models have do not hold both classes"
NO_VARIANCE = "the difference has no variance to test it by"


class Pairing(NamedTuple):
    pairs: list[tuple[str, str]]
    nested: dict[str, list[Learner]]
    """By model: those that it is paired with and contains."""
    reference: str | None

    @classmethod
    def of(cls, learners: Sequence[Learner], reference: str | None) -> "Pairing":
        by_name = {learner.spec.name: learner for learner in learners}
        reference = reference or (learners[0].spec.name if len(learners) > MOST_FOR_ALL_PAIRS else None)
        pairs = [pair for pair in combinations(by_name, 2) if reference in (None, *pair)]
        spans, nested = {name: learner.span for name, learner in by_name.items()}, defaultdict(list)
        for smaller, larger in (*pairs, *(pair[::-1] for pair in pairs)):
            if spans[smaller] and spans[smaller] < spans[larger]:
                nested[larger].append(by_name[smaller])
        return cls(pairs, nested, reference)


class Compared(NamedTuple):
    comparisons: list[Comparison]
    overall: ChiSquare | None
    notices: list[Notice]


def _shared(models: Sequence[RanksAndCalls]) -> tuple[Selection, list[Selection]]:
    """The entries that all these models have: among the scheme's, and among each one's own."""
    if not (masks := [each.among for each in models if each.among is not None]):
        return slice(None), [slice(None)] * len(models)
    shared = reduce(np.logical_and, masks)
    return shared, [shared if each.among is None else shared[each.among] for each in models]


class PairedAreas:
    """The AUCs and covariances of sets of models. Sets that are judged on the same entries share one matrix."""

    def __init__(
        self, models: dict[str, RanksAndCalls], sets: Sequence[Sequence[str]], scheme: Scheme, workers: Workers
    ) -> None:
        self.models, self.scheme, self.workers = models, scheme, workers
        self.gaps = {name: np.packbits(each.among).tobytes() for name, each in models.items() if each.among is not None}
        gathered: dict[Any, dict[str, None]] = defaultdict(dict)
        for names in sets:
            gathered[self._entries_key(names)].update(dict.fromkeys(names))
        self.names = {key: list(names) for key, names in gathered.items()}
        self.areas = dict(zip(self.names, workers.map(self._measure, list(self.names)), strict=True))

    def within_folds(self, names: Sequence[str]) -> bool:
        return self.scheme.fold is not None and any(self.models[name].degrees for name in names)

    def of(self, names: Sequence[str]) -> tuple[Areas, list[int]] | None:
        """These models' areas, and how much each learnt. None where their shared cases lack a class."""
        if (areas := self.areas[key := self._entries_key(names)]) is None:
            return None
        at = [self.names[key].index(name) for name in names]
        return Areas(areas.values[at], areas.covariance[np.ix_(at, at)]), [self.models[name].degrees for name in names]

    def _entries_key(self, names: Sequence[str]) -> tuple[frozenset[bytes], bool]:
        return frozenset(self.gaps[name] for name in names if name in self.gaps), self.within_folds(names)

    def _measure(self, key: tuple[frozenset[bytes], bool]) -> Areas | None:
        models = [self.models[name] for name in self.names[key]]
        if wins := [each.wins for each in models if each.wins is not None]:
            return paired_areas(wins, self.scheme.judged.cases)
        shared, own = _shared(models)
        cases = self.scheme.judged.cases[shared]
        levels = [each.level[at] for each, at in zip(models, own, strict=True) if each.level is not None]

        def among(rows: Selection) -> Areas:
            part = cases[rows]
            return paired_areas(
                self.workers.map(lambda level: row_wins(*tabulate(level[rows], part), part), levels), part
            )

        fold = self.scheme.fold
        folds: Iterable[Selection] = members(fold[shared]).values() if key[1] and fold is not None else [slice(None)]
        found = [among(rows) for rows in folds if cases[rows].has_both]
        return mean_of_folds(found) if found else None


def compare(
    evaluated: Sequence[Evaluated], pairing: Pairing, scheme: Scheme, confidence: float, workers: Workers
) -> Compared:
    models = {one.model.name: one for one in evaluated}
    curves = {name: one.judged for name, one in models.items() if one.judged and one.model.traits.ranks}
    sets = [pair for pair in pairing.pairs if set(pair) <= curves.keys()]
    areas = PairedAreas(curves, [*sets, *[list(curves)] * (len(curves) > 2)], scheme, workers)
    found = workers.map(lambda pair: _pair(models[pair[0]], models[pair[1]], areas, confidence), pairing.pairs)
    comparisons, overall = _concluded(found, scheme, 1 - confidence), None
    if (
        len(curves) > 2
        and all(each.reason != NESTED_ON_OWN_ROWS for each in found)
        and (every := areas.of(list(curves)))
    ):
        overall = paired_equality(*every)
    return Compared(comparisons, overall, [notice for each in comparisons if (notice := _notice(each))])


def _pair(a: Evaluated, b: Evaluated, areas: PairedAreas, confidence: float) -> Comparison:
    names = a.model.name, b.model.name
    larger, smaller = (a, b) if names[1] in a.nested_tests else (b, a)
    test = larger.nested_tests.get(smaller.model.name)
    ratio = LikelihoodRatio(test.statistic, test.df, test.p, larger.model.name, test.p) if test else None
    has_curves = set(names) <= areas.models.keys()
    difference: Measured = Undefined(reason=ONE_CLASS if a.model.traits.ranks and b.model.traits.ranks else NO_CURVE)
    if found := has_curves and areas.of(names):
        difference = auc_difference(*found, confidence)
    reason = getattr(difference, "reason", None if difference.p is not None else NO_VARIANCE)
    if smaller.model.name in larger.nested_tests and larger.model.validated is None and difference.se:
        difference, reason = Measured(difference.value), NESTED_ON_OWN_ROWS
    cases, calls = areas.scheme.judged.cases[:0], {}
    if a.judged and b.judged:
        shared, (of_a, of_b) = _shared([a.judged, b.judged])
        cases = areas.scheme.judged.cases[shared]
        calls = _calls(a.judged.called[of_a], b.judged.called[of_b], cases, confidence)
    few = min(cases.effective_units) < FEWEST_FOR_CLAIM
    return Comparison(
        *names,
        cases.n,
        difference,
        difference.p,
        None,
        has_curves and areas.within_folds(names),
        few,
        ratio,
        calls,
        None,
        reason,
        aucs=tuple(found[0].values.tolist()) if found else None,
    )


def _calls(a: Flags, b: Flags, cases: Cases, confidence: float) -> dict[str, McNemar]:
    counts, pooled = cross_table(a, b, cases)
    if cases.cluster is None:
        cases, (a, b) = pooled, np.indices((2, 2, 2), dtype=np.int8)[1:].reshape(2, 8) > 0
    return {
        "sensitivity": _mcnemar(a, b, cases, counts[1], True, confidence),
        "specificity": _mcnemar(~a, ~b, cases, counts[0, ::-1, ::-1], False, confidence),
    }


def _mcnemar(
    a_right: Flags, b_right: Flags, cases: Cases, counts: Floats, positive: bool, confidence: float
) -> McNemar:
    """Among the cases of one class. `counts` are its cases, by whether a is right and whether b is."""
    own = cases.positive if positive else ~cases.positive
    if not cases.weight_sums[positive]:
        return McNemar(None, 0, 0, None, False)
    only_a, only_b = (a_right > b_right) & own, (b_right > a_right) & own
    # From the same rounded counts as each model's own figures.
    cells = (tally(right & own, cases).confusion for right in (a_right, b_right))
    a, b = (float(each.tp / each.positives if positive else each.fp / each.negatives) for each in cells)
    for_a, for_b = nearest_count(counts[1, 0]), nearest_count(counts[0, 1])
    low, high = paired_difference(only_a, only_b, own, cases, confidence)
    p = mcnemar(only_a, only_b, cases)
    return McNemar(a - b, for_a, for_b, p, False, nearest_count(counts.sum()), a, b, low, high)


def _concluded(comparisons: list[Comparison], scheme: Scheme, alpha: float) -> list[Comparison]:
    """Holm's correction within each kind of test, and what may be claimed after it."""
    by_auc = holm([each.p for each in comparisons])
    by_ratio = holm([each.likelihood_ratio.p if each.likelihood_ratio else None for each in comparisons])
    by_calls = {
        name: holm([each.mcnemar[name].p if each.mcnemar else None for each in comparisons])
        for name in ("sensitivity", "specificity")
    }
    concluded = []
    for index, (each, p_holm, ratio_p) in enumerate(zip(comparisons, by_auc, by_ratio, strict=True)):
        level = -1 if each.approximate else alpha
        calls = {
            name: replace(test, p_holm=(p := by_calls[name][index]), differs=p is not None and p < level)
            for name, test in each.mcnemar.items()
        }
        ratio = each.likelihood_ratio and replace(each.likelihood_ratio, p_holm=ratio_p or 0.0)
        concluded.append(_decided(replace(each, p_holm=p_holm, likelihood_ratio=ratio, mcnemar=calls), scheme, level))
    return concluded


def _decided(pair: Comparison, scheme: Scheme, level: float) -> Comparison:
    """The likelihood ratio sees only the training rows: a test set overrules it, and folds must not contradict it."""
    difference, ratio = pair.difference.value or 0, pair.likelihood_ratio
    leader = pair.a if difference > 0 else pair.b
    by_auc = leader if pair.p_holm is not None and pair.p_holm < level else None
    if ratio is None or scheme.independent or (by_auc not in (None, ratio.larger) and ratio.p_holm < level):
        return replace(pair, better=by_auc)
    holds_up = leader == ratio.larger or difference == 0 or pair.reason == NESTED_ON_OWN_ROWS
    return replace(
        pair, better=ratio.larger if ratio.p_holm < level and holds_up else None, decided_by="likelihood_ratio"
    )


def _notice(pair: Comparison) -> Notice | None:
    if (ratio := pair.likelihood_ratio) and pair.better not in (None, ratio.larger):
        text = f"{ratio.larger} adds terms to {pair.better}, yet does worse on held-out cases."
        text += " Those terms do not carry over."
        return Notice("worse_when_held_out", ratio.larger, text, "comparison", serious=True)
    if pair.p == 1 and pair.difference.se is None:
        text = f"{pair.a} and {pair.b} rank their shared cases alike, so their AUCs cannot differ there."
        return Notice("same_ranking", pair.a, text, "comparison")
    if pair.reason and pair.reason != NO_CURVE:
        text = f"The AUCs of {pair.a} and {pair.b} cannot be tested against each other: {pair.reason}."
        return Notice("not_testable", pair.a, text, "comparison")
    return None
