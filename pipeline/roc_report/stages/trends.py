"""A run as history shows it, and held against the run before: its cutoff, and the spread of its scores."""

from dataclasses import replace

import numpy as np

from roc_report.errors import InputError
from roc_report.models.stored import restored
from roc_report.results.figures import Cutoff
from roc_report.results.models import Model
from roc_report.results.monitoring import Change, EarlierCutoff, PastModel, PastRun, ScoreShares
from roc_report.results.run import Results
from roc_report.results.study import Notice
from roc_report.stages.analysis import Analysis, Scores
from roc_report.stages.drawings import as_shown
from roc_report.stats.bands import TENTHS, psi, quantile_edges
from roc_report.stats.table import ScoreTable, tabulate

FEWEST_FOR_TENTHS = 50
"""With fewer cases PSI is mostly chance, and the edges would come close to a list of the scores."""


def summarize(results: Results) -> PastRun:
    """What a stored run can say of itself."""
    if results.history:
        return results.history.runs[-1]
    models = [_past_model(model) for model in results.models if model.detailed]
    return PastRun(results.provenance.date, results.rows.used, results.rows.prevalence, models, False, False)


def _past_model(model: Model) -> PastModel:
    cutoff = model.lead.cutoffs[model.main_cutoff]
    found, cleared = cutoff.metrics["sensitivity"], cutoff.metrics["specificity"]
    return PastModel(
        *(model.name, model.lead.auc, found.value, cleared.value, cutoff.threshold, cutoff.call),
        *(found.low, found.high, cleared.low, cleared.high, cutoff.threshold_low, cutoff.threshold_high),
    )


def follow(analysis: Analysis, last: Results | None) -> tuple[PastRun, list[Notice]]:
    """This run's summary, with what only its scores can tell."""
    results, run, models, notices = analysis.results, summarize(analysis.results), [], []
    earlier_models = {model.name: model for model in last.models} if last else {}
    earlier_shares = {model.name: model.score_shares for model in summarize(last).models} if last else {}
    for past in run.models:
        model, earlier = results.model(past.name), earlier_models.get(past.name)
        # A forest's scores for the rows that it learnt by heart say nothing of new ones.
        if (scores := analysis.scores.get(model.name)) and (model.on_test_set or not model.traits.flexible):
            table = as_shown(scores.table, scores.scale)
            past = replace(past, score_shares=_score_shares(model, table))
            if earlier and (earlier.score, earlier.levels) == (model.score, model.levels):
                deployed = _as_deployed(scores, earlier, model)
                drift = _psi(earlier_shares.get(model.name), as_shown(deployed.table, deployed.scale))
                past = replace(past, psi=drift, at_earlier_cutoff=_at_cutoff_of(earlier, model, deployed))
                notices += _cutoff_moved(earlier, model, past.at_earlier_cutoff)
        models.append(past)
    return replace(run, models=models), notices


def _as_deployed(scores: Scores, earlier: Model, now: Model) -> Scores:
    """By an earlier run's fit, where it can be applied. A new fit would absorb a change in a predictor's unit."""
    if scores.rows is None or earlier.learnt is None or (earlier.kind, earlier.columns) != (now.kind, now.columns):
        return scores
    try:
        fitted = restored(earlier.learnt).fitted
        with np.errstate(all="ignore"):
            values = fitted.score(scores.rows)
    except (InputError, KeyError, TypeError, ValueError):
        return scores
    cases = scores.rows.cases[known := np.isfinite(values)]
    return Scores(tabulate(values[known], cases)[0], fitted.scale) if cases.has_both else scores


def _shares(table: ScoreTable, edges: list[float]) -> list[float]:
    below = table.confusion([0, *table.position(edges), len(table)])
    return [float(share) for share in np.diff(below.fn + below.tn) / (table.positives + table.negatives)]


def _score_shares(model: Model, table: ScoreTable) -> ScoreShares | None:
    if model.counted.n < FEWEST_FOR_TENTHS:
        return None
    edges = [band.high for band in model.counted.bands if band.high is not None]
    edges = edges or quantile_edges(table, TENTHS).tolist()
    return ScoreShares(edges, _shares(table, edges)) if edges else None


def _psi(earlier: ScoreShares | None, table: ScoreTable) -> float | None:
    return psi(np.array(earlier.shares), np.array(_shares(table, earlier.edges))) if earlier else None


def _at_cutoff_of(earlier: Model, model: Model, scores: Scores) -> EarlierCutoff | None:
    cutoff = earlier.counted.cutoffs[earlier.main_cutoff]
    if cutoff.threshold is None:
        return None
    # Where the direction has turned round, the earlier rule calls positive the very cases that today's does not.
    turned = earlier.direction != model.direction
    position = scores.table.position(scores.scale.score(cutoff.threshold), earlier.inclusive != turned)
    tp, fp, fn, tn = map(float, scores.table.confusion(position).cells)
    if turned:
        tp, fp, fn, tn = fn, tn, tp, fp
    flagged = (tp + fp) / (tp + fp + fn + tn)
    return EarlierCutoff(cutoff.call, cutoff.threshold, tp / (tp + fn), tn / (tn + fp), flagged)


def _outside(threshold: float | None, cutoff: Cutoff) -> bool:
    low, high = cutoff.threshold_low, cutoff.threshold_high
    return threshold is not None and ((low is not None and threshold < low) or (high is not None and threshold > high))


def _cutoff_moved(earlier: Model, model: Model, applied: EarlierCutoff | None) -> list[Notice]:
    before = earlier.counted.cutoffs[earlier.main_cutoff]
    now = next((cutoff for cutoff in model.counted.cutoffs if cutoff.rule == before.rule), None)
    if now is None or applied is None or not _outside(now.threshold, before):
        return []
    found, cleared = (before.metrics[name].value or 0 for name in ("sensitivity", "specificity"))
    then = "the last test set" if earlier.on_test_set else "the cases that chose it"
    text = (
        f"The cutoff chosen for {model.name} ({now.call}) lies outside the interval of the last run’s ({before.call}). "
        f"On this run’s cases the earlier rule has a sensitivity of {applied.sensitivity:.1%} and a specificity of "
        f"{applied.specificity:.1%}; on {then}, it had {found:.1%} and {cleared:.1%}."
    )
    # On new cases a cutoff often leaves its interval by chance, but seldom for one that leaves the old cutoff out.
    serious = _outside(before.threshold, now)
    text += " Check whether the score’s scale has changed." if serious else " Chance could explain a move of this size."
    return [Notice("cutoff_moved", model.name, text, "history", serious)]


def changes(last: PastRun, now: PastRun) -> list[Change]:
    earlier = {model.name: model for model in last.models}
    found = [Change(None, "prevalence", last.prevalence, now.prevalence, now.prevalence - last.prevalence)]
    for model in now.models:
        if before := earlier.get(model.name):
            for figure in ("auc", "sensitivity", "specificity", "threshold"):
                old, new = (each.auc.value if figure == "auc" else getattr(each, figure) for each in (before, model))
                found.append(Change(model.name, figure, old, new, None if old is None or new is None else new - old))
    return found
