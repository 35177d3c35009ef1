"""A model's figures on some cases, read off its predictions alone: overall, and by subgroup."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from roc_report.models.cutoffs import Choice, choose
from roc_report.models.learner import ModelSpec
from roc_report.results.figures import (
    AtPrevalence,
    AucMethod,
    Calibration,
    Cutoff,
    Figures,
    GrayZone,
    PartialAuc,
    Subgroup,
    SubgroupTest,
)
from roc_report.stages.bands import Bands
from roc_report.stats import auc, calibration, curves
from roc_report.stats.arrays import Floats
from roc_report.stats.cases import Cases
from roc_report.stats.comparisons import group_equality
from roc_report.stats.confusion import Tally, tally
from roc_report.stats.distributions import normal_p, special
from roc_report.stats.estimate import Estimate, Undefined, finite
from roc_report.stats.measures import at_prevalence, measure
from roc_report.stats.metrics import METRICS, ONE_CLASS
from roc_report.stats.ranking_measures import RANKING_MEASURES
from roc_report.validation.predictions import Grouping, Predictions, Ranking
from roc_report.validation.training import Trained

FEWEST_FOR_CLAIM = 10
"""Of the smaller class. Below this, benchmarks/simulation.py cannot vouch for a test."""
MOST_PARTS_IN_FULL = 24
BRIEF_METRICS = ("sensitivity", "specificity", "ppv", "npv")
NO_CURVE = Undefined(reason="predicted classes give one point, not a curve")


def ranking_figures(ranking: Ranking, confidence: float, testable: bool = True, picked_from: int = 0) -> Figures:
    """The AUC alone. A fit's, on its own rows, is not `testable` against chance. A screen's is `picked_from` many."""
    cases = ranking.cases
    if (areas := ranking.areas) is None:
        reason = "no fold has both classes" if cases.has_both else ONE_CLASS
        return Figures(cases.n, cases.positives, cases.negatives, Undefined(reason=reason), None, [])
    value, variance = float(areas.values[0]), float(areas.covariance[0, 0])
    refitting = sum(auc.refit_variances(value, variance, ranking.degrees, ranking.share))
    inflated = variance + (auc.selection_variance(value, variance, picked_from) if picked_from else refitting)
    p = auc.chance_p(ranking.table, ranking.level, cases) if testable else None
    if ranking.degrees and p is not None and auc.has_variance(value, variance):
        # Refitting widens the statistic's spread as it does the interval.
        z = special().ndtri(p / 2) if ranking.fold is None else (value - 0.5) / math.sqrt(variance)
        p = normal_p(z * math.sqrt(variance / inflated))
    units = cases.effective_units
    estimate = replace(auc.auc_estimate(value, inflated, units, confidence), p=p)
    method: AucMethod = "refitted" if ranking.degrees else "delong" if cases.cluster is None else "obuchowski"
    method, is_rough = method if estimate.se else "score", auc.too_few_for_interval(units)
    return Figures(cases.n, cases.positives, cases.negatives, estimate, None, [], method, is_rough)


def cutoff_record(
    choice: Choice, spec: ModelSpec, counted: Tally, metrics: dict[str, Estimate], unit: float | None = None
) -> Cutoff:
    """`unit` is what a weight of 1 stands for, where there are sampling weights."""
    rule, stated = choice.spec.rule, spec.cutoffs_listed and choice.spec.rule is None
    tp, fp, fn, tn = (int(cell) if unit is None else float(cell * unit) for cell in counted.confusion[:4])
    unchosen = "stated in advance" if stated else "the default" if spec.traits.ranks else "as predicted"
    return Cutoff(
        choice.spec.text,
        rule.label if rule else unchosen,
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
        stated=stated,
        refits=choice.refits,
    )


class Measurer:
    """For one model. What two sets of predictions share, as a marker's do under folds, is measured once."""

    def __init__(self, trained: Trained, choices: list[Choice], unit: float | None, bands: Bands | None = None) -> None:
        self.trained, self.choices, self.unit, self.bands = trained, choices, unit, bands
        self.spec, self.scale = trained.learner.spec, trained.whole.fitted.scale
        self.config = self.spec.config
        self._measured: dict[Ranking, Figures] = {}

    def figures(self, predictions: Predictions, subgroups: Sequence[Grouping]) -> Figures:
        by_column = [self._subgroups(predictions, grouping) for grouping in subgroups]
        own = len(self.spec.cutoffs)
        cutoffs = self.cutoffs(predictions, METRICS, len(self.choices))
        if predictions.basis != "apparent":
            cutoffs[:own] = self._with_hindsight(cutoffs[:own], predictions.scored)
        return replace(
            self.of_scores(predictions, in_full=True),
            cutoffs=cutoffs[:own],
            gray_zone=self._gray_zone(predictions, *cutoffs[own:]) if self.spec.gray_zone else None,
            subgroups=[group for groups, _ in by_column for group in groups],
            subgroup_tests=[test for _, test in by_column if self.spec.traits.ranks],
            basis=predictions.basis,
            bands=self.bands.figures(predictions, self.config.confidence) if self.bands else [],
        )

    def of_scores(self, predictions: Predictions, in_full: bool = False) -> Figures:
        """All that needs no cutoff."""
        ranking, cases, confidence = predictions.ranking, predictions.ranking.cases, self.config.confidence
        if not self.spec.traits.ranks:
            return Figures(cases.n, cases.positives, cases.negatives, NO_CURVE, None, [])
        if ranking not in self._measured:
            found = ranking_figures(ranking, confidence, not self.spec.traits.fitted or predictions.basis != "apparent")
            if cases.has_both:
                names = RANKING_MEASURES if in_full else ["ks"]
                more: dict[str, Any] = {
                    name: RANKING_MEASURES[name](ranking.table, ranking.level, cases, found.auc, confidence)
                    for name in names
                }
                found = replace(found, **more, calibration=self.calibration(predictions.scores, cases, in_full))
            if in_full:
                found = replace(
                    found,
                    n_thresholds=None if predictions.is_pooled else len(ranking.table) + 1,
                    partial_auc=self._partial_auc(ranking),
                    at_prevalence=self._at_prevalence(predictions),
                )
            self._measured[ranking] = found
        return self._measured[ranking]

    def calibration(self, scores: Floats, cases: Cases, in_full: bool = True) -> Calibration | None:
        if (log_odds := self.scale.log_odds(scores)) is None:
            return None
        confidence = self.config.confidence
        return Calibration(
            calibration.brier(log_odds, cases, confidence),
            *calibration.intercept_and_slope(log_odds, cases, confidence),
            calibration.observed_over_expected(log_odds, cases, confidence),
            calibration.RiskBins.of(log_odds, cases).smoothed().ici(confidence) if in_full else None,
        )

    def cutoffs(self, predictions: Predictions, metrics: Iterable[str], count: int) -> list[Cutoff]:
        found = []
        for choice, called in zip(self.choices[:count], predictions.calls, strict=False):
            counted = tally(
                called, predictions.ranking.cases, choice.cut.threshold if self.scale.is_probability else math.nan
            )
            estimates = measure(counted, self.config.confidence, metrics)
            record = cutoff_record(choice, self.spec, counted, estimates, self.unit)
            if self.config.prevalence is not None and "lr_positive" in estimates:
                record = replace(record, at_prevalence=at_prevalence(estimates, self.config.prevalence))
            found.append(record)
        return found

    def part_cutoffs(self, part: Predictions, parts: int) -> list[Cutoff]:
        """One of many parts gets only the usual measures, and those that a check asks for."""
        checked = [check.metric for check in self.config.checks if check.metric in METRICS]
        metrics = METRICS if parts <= MOST_PARTS_IN_FULL else dict.fromkeys([*BRIEF_METRICS, *checked])
        return self.cutoffs(part, metrics, len(self.spec.cutoffs))

    def _with_hindsight(self, cutoffs: list[Cutoff], ranking: Ranking) -> list[Cutoff]:
        return [
            replace(cutoff, hindsight_threshold=finite(choose(choice.spec, ranking.table, self.scale).cut.threshold))
            if cutoff.chosen and ranking.cases.has_both
            else cutoff
            for cutoff, choice in zip(cutoffs, self.choices, strict=False)
        ]

    def _partial_auc(self, ranking: Ranking) -> PartialAuc | None:
        if (asked := self.config.partial_auc) is None:
            return None
        low, high = getattr(asked, asked.focus)
        value = curves.partial_area(ranking.table, asked.focus, low, high)
        return PartialAuc(asked.focus, (low, high), value, curves.standardized_area(value, low, high))

    def _at_prevalence(self, predictions: Predictions) -> AtPrevalence | None:
        if (prevalence := self.config.prevalence) is None:
            return None
        precision = curves.average_precision(predictions.ranking.table.at_prevalence(prevalence))
        cases = predictions.ranking.cases.at_prevalence(prevalence)
        return AtPrevalence(Estimate(precision), self.calibration(predictions.scores, cases))

    def _gray_zone(self, predictions: Predictions, rule_out: Cutoff, rule_in: Cutoff) -> GrayZone:
        aims = self.spec.gray_zone
        assert aims
        between = tally(predictions.calls[-2] & ~predictions.calls[-1], predictions.ranking.cases)
        [share] = measure(between, self.config.confidence, ["detection_prevalence"]).values()
        inside = cutoff_record(self.choices[-1], self.spec, between, {}, self.unit)
        crossed = self.choices[-1].cut.boundary <= self.choices[-2].cut.boundary
        return GrayZone(aims.sensitivity, aims.specificity, rule_out, rule_in, inside.tp, inside.fp, share, crossed)

    def _subgroups(self, predictions: Predictions, grouping: Grouping) -> tuple[list[Subgroup], SubgroupTest]:
        parts, found = predictions.parts(grouping), []
        scored = predictions.scored.parts(grouping, self.trained.sample if predictions.whole else predictions.sample)
        for code, part in parts.items():
            level, figures = grouping.names[code], self.of_scores(part)
            cutoffs = self._with_hindsight(self.part_cutoffs(part, len(parts)), scored[code])
            found.append(
                Subgroup(
                    f"{grouping.column}={level}",
                    grouping.column,
                    level,
                    figures.n,
                    figures.positive,
                    figures.negative,
                    figures.auc,
                    cutoffs,
                    figures.auc_approximate,
                    figures.ks,
                    figures.calibration,
                )
            )
        return found, _subgroup_test(grouping.column, found, parts.values(), self.config.confidence)


def _subgroup_test(
    column: str, groups: list[Subgroup], parts: Iterable[Predictions], confidence: float
) -> SubgroupTest:
    testable = {group.level: part.ranking for group, part in zip(groups, parts, strict=True) if group.auc.se}
    if len(testable) < 2:
        return SubgroupTest(column, None, False, "fewer than two levels have an AUC with a variance")
    # A level with a handful of cases has an unreliable variance, and would decide the test by chance.
    large = {level: each for level, each in testable.items() if min(each.cases.effective_units) >= FEWEST_FOR_CLAIM}
    tested = large if len(large) > 1 else testable
    left_out = [group.level for group in groups if group.level not in tested]
    test = group_equality([each.areas for each in tested.values() if each.areas])
    if test is None or len(large) < 2:
        units = "cases of" if next(iter(tested.values())).cases.cluster is None else "clusters with"
        reason = f"fewer than two levels have {FEWEST_FOR_CLAIM} {units} each class"
        return SubgroupTest(column, test, False, reason, left_out)
    return SubgroupTest(column, test, test.p < 1 - confidence, None, left_out)
