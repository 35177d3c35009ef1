"""One model from end to end: learn it, choose its cutoffs, and judge both on cases that they never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from roc_report.config.cutoffs import CutoffSpec
from roc_report.models.kinds import SCORERS
from roc_report.models.logistic import Logistic
from roc_report.models.sample import Sample
from roc_report.models.scorer import Likelihood, Scorer
from roc_report.models.specs import ModelSpec
from roc_report.results.models import Traits
from roc_report.stages import drawings, explorer, notices
from roc_report.stages.analysis import ModelDrawings, Scores
from roc_report.stages.cutoffs import Choice, choose, resample, with_calls, worded
from roc_report.stages.fit_summary import summarize
from roc_report.stages.predictors import Profile, profile
from roc_report.stages.preparation import Prepared
from roc_report.stages.ranking import Ranking, rank, without_auc
from roc_report.stages.results import Figures, Model, Notice
from roc_report.stages.workers import Workers
from roc_report.stats.arrays import Flags, Floats, Ints
from roc_report.stats.estimate import finite


class Standing(NamedTuple):
    """What comparisons need of a model, for each judged row of the whole sample."""

    level: Ints
    called: Flags
    present: Flags | None
    learnt: int
    """Not zero where the model was refitted, so that its levels compare only within folds."""


@dataclass(frozen=True)
class Evaluated:
    spec: ModelSpec
    model: Model
    standing: Standing | None
    """None where the test set lacks a class among the model's rows."""
    likelihood: Likelihood | None
    notices: list[Notice]
    drawings: ModelDrawings | None = None
    profile: Profile | None = None
    scores: Scores | None = None


class Judged(NamedTuple):
    ranking: Ranking
    scores: Floats
    calls: list[Flags]


def evaluate(spec: ModelSpec, prepared: Prepared, nested: bool, with_scores: bool, workers: Workers) -> Evaluated:
    config, sample = prepared.file.config, prepared.sample_of(spec)
    scorer = SCORERS[spec.kind](spec, sample, prepared.used.classes)
    scale, rows, refits = scorer.scale, sample.training, max(scorer.learnt, int(isinstance(scorer, Logistic)))
    in_folds = _folds(scorer, sample, spec.all_cutoffs, refits, workers)
    table, level = scorer.tabulated()
    choices = [choose(cutoff, table, scale) for cutoff in spec.all_cutoffs]
    own = Ranking(sample.cases[rows], level, [rows], [table])
    training = Judged(own, scorer.scores[rows], [choice.cut.calls(scorer.scores[rows]) for choice in choices])
    held_out = _test(scorer, sample, choices) if sample.has_test_set else None
    if in_folds:
        # Calls and probabilities are pooled, but scores from different folds' fits are never ranked together.
        held_out = Judged(Ranking.of(in_folds[0], sample.cases, sample.folds, refits) if refits else own, *in_folds)
    fit = summarize(scorer, table, config.confidence) if isinstance(scorer, Logistic) else None
    likelihood = scorer.likelihood() if nested else None
    found = notices.of_fit(scorer, fit) if isinstance(scorer, Logistic) and fit else []

    counted = held_out.ranking if held_out and sample.has_test_set else own
    tables, resampled = [own.tables[0], counted.tables[0]], {}
    for index, choice in enumerate(choices):
        choices[index], thresholds = resample(worded(choice, scale, tables), own, scale, config)
        if thresholds is not None and index < len(spec.cutoffs):
            resampled[index] = thresholds
    if spec.kind == "predicted_class":
        choices = [choices[0]._replace(call=f"{scale.label} says so", cut=scale.at(np.inf))]
    ranked = rank(own, scale.log_odds(training.scores), sample, rows, config)
    apparent, validated = with_calls(ranked, spec, scale, choices, training.calls, config), None
    if held_out:
        if held_out.ranking is not own:
            ranked = rank(held_out.ranking, scale.log_odds(held_out.scores), sample, sample.judged, config)
        validated = with_calls(ranked, spec, scale, choices, held_out.calls, config)
        if len(held_out.ranking.tables) == 1:
            hindsight = [choose(cutoff, held_out.ranking.tables[0], scale) for cutoff in spec.cutoffs]
            validated = _with_hindsight(validated, hindsight)
    model = replace(describe(spec, scale.sign, scale.label, apparent, validated, sample), fit=fit)
    if spec.kind == "predicted_class":
        model = replace(model, apparent=without_auc(apparent), validated=validated and without_auc(validated))

    lead = held_out or training
    found += notices.of_model(model, sample, prepared, lead.scores)
    standing = None if prepared.sample.has_test_set and not held_out else _standing(lead, spec, prepared)
    result = Evaluated(spec, model, standing, likelihood, found)
    if spec.kind == "predicted_class":
        return result
    cuts = [choice.cut for choice in choices]
    spread = drawings.distribution(counted.tables[0], scale, [cut.threshold for cut in cuts])
    honest = held_out is not None or not refits
    log_odds = scale.log_odds(lead.scores) if honest else None
    own_curves = drawings.curves(own, apparent, config.confidence)
    held_curves = None
    if held_out and validated:
        held_curves = (
            own_curves if held_out.ranking is own else drawings.curves(held_out.ranking, validated, config.confidence)
        )
    shows_column = fit is None and not spec.entry.levels and not sample.has_test_set
    return replace(
        result,
        model=replace(model, grid=explorer.grid(counted.tables[0], scale, spread, choices[: len(spec.cutoffs)])),
        drawings=ModelDrawings(
            spread,
            own_curves,
            held_curves,
            drawings.sweep(own.tables[0], scale, spread.axis, cuts),
            {index: drawings.histogram(thresholds) for index, thresholds in resampled.items()},
            None if log_odds is None else drawings.risks(log_odds, lead.ranking.cases, config.confidence),
        ),
        profile=profile(spec.columns[0], drawings.as_shown(own.tables[0], scale), prepared.sample.cases, spread)
        if shows_column
        else None,
        scores=Scores(counted.tables[0], scale) if with_scores else None,
    )


def describe(
    spec: ModelSpec, sign: int, score: str, apparent: Figures, validated: Figures | None, sample: Sample
) -> Model:
    apparent = replace(apparent, basis="apparent")
    validated = validated and replace(validated, basis="test-set" if sample.has_test_set else "cross-validated")
    return Model(
        spec.name,
        spec.kind,
        spec.columns,
        [term.name for term in spec.terms],
        score,
        "lower" if sign < 0 else "higher",
        spec.direction == "auto",
        spec.entry.inclusive,
        spec.entry.levels,
        apparent,
        validated,
        sample.has_test_set and validated is not None,
        spec.main_cutoff,
        traits=Traits(
            spec.kind != "predicted_class",
            spec.kind in ("logistic", "probability"),
            spec.kind == "logistic",
            spec.kind in ("probability", "predicted_class"),
        ),
    )


def _test(scorer: Scorer, sample: Sample, choices: list[Choice]) -> Judged | None:
    scores, cases = scorer.scores[sample.judged], sample.cases[sample.judged]
    if not cases.has_both:
        return None
    return Judged(Ranking.of(scores, cases), scores, [choice.cut.calls(scores) for choice in choices])


def _folds(
    scorer: Scorer, sample: Sample, cutoffs: Sequence[CutoffSpec], refits: int, workers: Workers
) -> tuple[Floats, list[Flags]] | None:
    """Each row's score, and its call at each cutoff, as learnt without its fold."""
    if sum(sample.cases[fold].has_both for fold in sample.folds) < 2:
        return None
    rules = [cutoff.rule for cutoff in cutoffs if cutoff.rule]
    scores = np.empty_like(scorer.scores) if refits else scorer.scores
    calls = [np.empty(len(scores), dtype=bool) for _ in cutoffs]

    def predict(rows: slice) -> None:
        fold = scorer.fold(rows, rules)
        if refits:
            scores[rows] = fold.held_out
        for cutoff, called in zip(cutoffs, calls, strict=True):
            called[rows] = choose(cutoff, fold.training, fold.scale).cut.calls(fold.held_out)

    workers.map(predict, [rows for rows in sample.folds if rows.start < rows.stop])
    return scores, calls


def _with_hindsight(figures: Figures, choices: list[Choice]) -> Figures:
    cutoffs = [
        replace(cutoff, hindsight_threshold=finite(choice.cut.threshold)) if cutoff.chosen else cutoff
        for cutoff, choice in zip(figures.cutoffs, choices, strict=True)
    ]
    return replace(figures, cutoffs=cutoffs)


def _standing(judged: Judged, spec: ModelSpec, prepared: Prepared) -> Standing:
    present = prepared.present[spec.name]
    present = None if present is None else present[prepared.sample.judged]

    def spread_out(values: Any) -> Any:
        if present is None:
            return values
        everywhere = np.zeros(len(present), dtype=values.dtype)
        everywhere[present] = values
        return everywhere

    level = judged.ranking.level
    level = level.astype(np.int16) if max(map(len, judged.ranking.tables)) < 2**14 else level
    return Standing(spread_out(level), spread_out(judged.calls[spec.main_cutoff]), present, judged.ranking.learnt)
