"""What a careful colleague would point out, in plain words. Each doubt about a model is one entry in DOUBTS."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from roc_report.dataset.notices import reading_notices
from roc_report.errors import listed
from roc_report.models.learner import Learner
from roc_report.models.sample import Sample
from roc_report.results.models import Model
from roc_report.results.study import Notice
from roc_report.stages.division import Division
from roc_report.stages.measures import FEWEST_FOR_CLAIM
from roc_report.stages.preparation import Prepared
from roc_report.stats.estimate import Estimate
from roc_report.stats.shortfalls import shortfalls
from roc_report.validation.predictions import Grouping, Predictions, members

SERIOUS_LOSS = 0.1
SERIOUSLY_FILLED = 0.2
FILLED_BY = {"median": "by the median", "regression": "by regression"}
MOST_NAMED = 2
LARGE_FALL = 0.1
"""Of an AUC, or of a subgroup's sensitivity or specificity."""


class Evidence(NamedTuple):
    model: Model
    lead: Predictions
    learner: Learner
    division: Division
    subgroups: list[Grouping]


class Doubt(NamedTuple):
    code: str
    text: str
    """Follows the model's name."""
    about: str
    serious: bool = True


def _missing_rows(seen: Evidence) -> Iterator[Doubt]:
    everyone = seen.division.everyone
    if (usable := seen.learner.usable(everyone)) is not None and (lost := everyone.cases[~usable]).n:
        text = (
            f"leaves out {lost.n:,} of {everyone.cases.n:,} cases for missing values "
            f"({lost.positives:,} positive, {lost.negatives:,} negative)."
        )
        serious = lost.n > SERIOUS_LOSS * everyone.cases.n
        can_impute = serious and "impute" in seen.learner.Settings.model_fields
        yield Doubt(
            "missing_rows", text + " To keep them, set `impute: median` or `regression`." * can_impute, "data", serious
        )


def _imputed(seen: Evidence) -> Iterator[Doubt]:
    model, cases = seen.model, seen.division.everyone.cases.n
    if not (model.imputation and (filled := Counter(model.imputation.filled))):
        return
    total, counts = filled.total(), listed((f"{column} {count:,}" for column, count in filled.most_common()), str)
    ways = {
        "with the commonest level" if column in seen.learner.categories else FILLED_BY[model.imputation.method]
        for column in filled
    }
    text = (
        f"fills in {total:,} missing value{'s' * (total > 1)} among {cases:,} cases ({counts}), "
        f"{' or '.join(sorted(ways))} in each training set."
    )
    if model.fit and any(each.se for each in model.fit.coefficients):
        text += " Its coefficients’ intervals take them as measured."
    yield Doubt("imputed", text, "data", total > SERIOUSLY_FILLED * cases * len(model.columns))


def _reversed(seen: Evidence) -> Iterator[Doubt]:
    model, traits = seen.model, seen.model.traits
    auc, main = model.apparent.auc, model.apparent.cutoffs[model.main_cutoff]
    if auc.value is not None and auc.value < 0.5 and not traits.fitted:
        other, clear = "higher" if model.direction == "lower" else "lower", (auc.high or 0) < 0.5
        finding = "runs the other way" if clear else "leans the other way, though perhaps by chance"
        remedy = f"If that is expected, set `direction: {other}`."
        if traits.probabilities:
            remedy = "They may be the probabilities of the other class."
        yield Doubt("reversed", f"{finding}: {other} values go with the positive class. {remedy}", "roc", clear)
    elif model.on_test_set and (model.lead.auc.high or 1) < 0.5:
        text = "runs the other way in the test set. Check that its columns and labels mean the same there."
        yield Doubt("reversed", text, "roc")
    if not traits.ranks and main.tp * main.tn < main.fp * main.fn:
        yield Doubt("reversed", "does worse than chance: its labels may be the other way round.", "errors")


def _perfect(seen: Evidence) -> Iterator[Doubt]:
    model, main = seen.model, seen.model.apparent.cutoffs[seen.model.main_cutoff]
    if {model.apparent.auc.value, model.lead.auc.value} <= {0, 1} or not (model.traits.ranks or main.fp + main.fn):
        text = (
            "separates the classes perfectly. Unless the sample is tiny, that often means a leak: "
            "check that it was not derived from the outcome, or recorded after it."
        )
        yield Doubt("perfect", text, "roc")


def _thinly_judged(seen: Evidence) -> Iterator[Doubt]:
    model, scheme, ranking = seen.model, seen.division.schemes[0], seen.lead.ranking
    if model.validated is None and scheme.record.kind != "none":
        text = "has too few cases left to be validated, so its figures are apparent ones and may flatter it."
        yield Doubt("not_validated", text, "comparison")
    elif model.validated is None and model.learns_scores:
        yield Doubt("not_validated", "is judged on the cases that it learnt from, which flatters it.", "comparison")
    if (fewest := min(model.lead.positive, model.lead.negative)) < FEWEST_FOR_CLAIM <= min(scheme.judged.cases.units):
        yield Doubt("few_events", f"is judged on only {fewest} cases of one class. Read it as a rough guide.", "roc")
    folds = [] if ranking.fold is None else [ranking.cases[rows] for rows in members(ranking.fold).values()]
    if unranked := sum(fold.n for fold in folds if not fold.has_both):
        text = (
            f"has a cross-validated AUC from only {model.lead.n - unranked:,} of its {model.lead.n:,} cases: "
            "the others are in folds that hold one class, and so have no AUC."
        )
        yield Doubt("one_class_folds", text, "comparison", unranked > SERIOUS_LOSS * model.lead.n)


def _tied_cutoffs(seen: Evidence) -> Iterator[Doubt]:
    for cutoff in seen.model.apparent.cutoffs:
        if cutoff.ties:
            others = listed(("an end of the range" if tie is None else f"{tie:.6g}" for tie in cutoff.ties), str)
            text = f"has other cutoffs that do just as well ({cutoff.label}): {others}. The most sensitive is used."
            yield Doubt("tied_cutoffs", text, "errors", False)


def _is_beyond(estimate: Estimate | None, factor: float) -> bool:
    """Whether it is off 1 by this factor, and its interval excludes 1."""
    if estimate is None or estimate.value is None or estimate.low is None or estimate.high is None:
        return False
    return not (1 / factor < estimate.value < factor or estimate.low <= 1 <= estimate.high)


def _miscalibrated(seen: Evidence) -> Iterator[Doubt]:
    model, found = seen.model, seen.model.lead.calibration
    if found is None or (model.traits.fitted and not model.validated):
        return
    # Probabilities made for a population are bound to be off in a sample with another mix of classes.
    stated = model.lead.at_prevalence.calibration if model.traits.elsewhere and model.lead.at_prevalence else None
    found = stated or found
    faults, ratio, slope = [], found.observed_expected, found.slope
    if ratio and _is_beyond(ratio, 1.5):
        faults.append(f"there are {ratio.value:.2g} times as many positive cases as they predict")
    if _is_beyond(slope, 1.7) and (model.lead.auc.low or 0) > 0.5:
        faults.append(
            f"they are too {'extreme' if (slope.value or 0) < 1 else 'timid'} (calibration slope {slope.value:.2g})"
        )
    if faults:
        where = " in the test set" if model.on_test_set else " on held-out cases" * model.traits.fitted
        where += " at the stated prevalence" * bool(stated)
        yield Doubt(
            "miscalibrated",
            f"gives probabilities that are far off{where}: {', and '.join(faults)}. Do not read them as risks.",
            "calibration",
        )
    if model.traits.elsewhere and (
        certain := seen.lead.ranking.cases.count((seen.lead.scores == 0) | (seen.lead.scores == 1))
    ):
        text = (
            f"gives {certain:,} case{'s' * (certain > 1)} a probability of exactly 0 or 1. "
            "Such a value counts in the Brier score and every "
            "other figure, but has no log-odds for the calibration intercept and slope."
        )
        yield Doubt("certain_probabilities", text, "calibration", False)


def _falls_in_test(seen: Evidence) -> Iterator[Doubt]:
    model = seen.model
    earlier = model.cross_validated if model.traits.flexible else model.apparent
    if not (model.on_test_set and earlier) or earlier.auc.value is None or model.lead.auc.value is None:
        return
    fall, error = earlier.auc.value - model.lead.auc.value, math.hypot(earlier.auc.se or 0, model.lead.auc.se or 0)
    if fall >= max(LARGE_FALL, 1.645 * error):
        text = (
            f"falls from an AUC of {earlier.auc.value:.3f} on the training rows ({earlier.basis}) to "
            f"{model.lead.auc.value:.3f} in the test set. It is overfitted, or the test cases are of another kind."
        )
        yield Doubt("test_set_fall", text, "roc")


def _weak_subgroups(seen: Evidence) -> Iterator[Doubt]:
    """One for each column, with the levels' figures as their table has them."""
    model = seen.model
    groups = {(group.column, group.level): group for group in model.lead.subgroups}
    for grouping in seen.subgroups if groups else ():
        findings = []
        for metric, code, others in _shortfalls(seen, grouping):
            level = grouping.names[code]
            share = groups[grouping.column, level].cutoffs[model.main_cutoff].metrics[metric].value or 0
            where = f"where {grouping.column} is {level}"
            findings.append(f"a {metric} of {share:.1%} {where}, against {others:.1%} at its other levels")
        if findings:
            more = [f"{len(findings) - MOST_NAMED:,} more such shortfalls"] * (len(findings) > MOST_NAMED + 1)
            named = "; and ".join(findings[:MOST_NAMED] + more if more else findings)
            yield Doubt("weak_subgroup", f"has {named} ({model.lead.basis} calls at the main cutoff).", "subgroups")


def _shortfalls(seen: Evidence, grouping: Grouping) -> Iterator[tuple[str, int, float]]:
    """Each level against its column's others, with Bonferroni's allowance for all the looks taken."""
    alpha = (1 - seen.learner.spec.config.confidence) / (2 * len(seen.model.lead.subgroups))
    called, (codes, cases) = seen.lead.calls[seen.model.main_cutoff], grouping.divide(seen.lead.sample)
    for metric, own, right in (("sensitivity", cases.positive, called), ("specificity", ~cases.positive, ~called)):
        rows = own & (codes >= 0)
        for code, others, p in shortfalls(right[rows], codes[rows], cases[rows], LARGE_FALL):
            if p < alpha:
                yield metric, code, others


DOUBTS: list[Callable[[Evidence], Iterator[Doubt]]] = [
    _missing_rows,
    _imputed,
    _reversed,
    _perfect,
    _thinly_judged,
    _tied_cutoffs,
    _miscalibrated,
    _falls_in_test,
    _weak_subgroups,
]


def of_model(model: Model, lead: Predictions, learner: Learner, prepared: Prepared) -> list[Notice]:
    seen = Evidence(model, lead, learner, prepared.division, prepared.subgroups)
    doubts = (doubt for entry in DOUBTS for doubt in entry(seen))
    return [Notice(code, model.name, f"{model.name} {text}", about, serious) for code, text, about, serious in doubts]


def _outside_groups(grouping: Grouping, everyone: Sample, part: str, about: str) -> Iterator[Notice]:
    column, codes, cases = grouping.column, everyone.of(grouping.codes), everyone.cases
    if lost := cases.count(codes < 0):
        text = f"{column} is missing for {lost:,} of {cases.n:,} cases, which are in no {part}."
        yield Notice("missing_rows", None, text, about)
    if grouping.sampling is not None and (unknown := grouping.divide(everyone)[0] != codes).any():
        names = listed((grouping.names[code] for code in np.unique(codes[unknown])), str)
        text = (
            f"Where {column} is {names}, no case is followed past the horizon to stand for the censored. "
            f"So {cases.count(unknown):,} events there count only in the overall figures."
        )
        yield Notice("few_followed", None, text, about)


def of_study(prepared: Prepared) -> list[Notice]:
    found, read, everyone = [], prepared.used.read, prepared.division.everyone
    for each in prepared.used.lost:
        text = f"{each.total:,} of {read:,} cases are left out because {each.reason}."
        found.append(Notice("missing_rows", None, text, "data", each.total > SERIOUS_LOSS * read))
    for grouping in prepared.subgroups:
        found += _outside_groups(grouping, everyone, "subgroup of it", "subgroups")
    if prepared.periods:
        found += _outside_groups(prepared.periods.grouping, everyone, "period", "periods")
    scheme = prepared.division.schemes[0]
    if (fewest := min((cases := scheme.judged.cases).effective_units)) < FEWEST_FOR_CLAIM:
        unit = "cluster" if cases.cluster is not None else "case" if cases.sampling is None else "effective case"
        text = (
            f"The smaller class has only {fewest} "
            f"{unit}{'s' * (fewest != 1)}{' in the test set' * scheme.independent}. "
            "Read the figures as a rough guide: no difference between models is claimed."
        )
        found.append(Notice("few_events", None, text, "comparison", True))
    return [*found, *reading_notices(prepared.used)]
