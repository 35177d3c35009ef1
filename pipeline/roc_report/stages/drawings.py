"""Thinned series for the charts. Only what is drawn is thinned."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roc_report.config.cutoffs import number_text
from roc_report.models.scales import Cut, Scale
from roc_report.results.figures import Figures
from roc_report.results.models import Model
from roc_report.stages.analysis import (
    EXPLORED,
    THRESHOLD_COLUMNS,
    Axis,
    Band,
    Curve,
    Curves,
    Distribution,
    Histogram,
    ModelDrawings,
    RiskDrawings,
    Sweep,
)
from roc_report.stats import curves as shapes
from roc_report.stats.arrays import Floats
from roc_report.stats.auc import score_areas
from roc_report.stats.calibration import RiskBins
from roc_report.stats.cases import Cases
from roc_report.stats.confusion import Confusion
from roc_report.stats.density import densities, drawn_range
from roc_report.stats.metrics import METRICS
from roc_report.stats.table import ScoreTable
from roc_report.validation.predictions import Predictions, Ranking
from roc_report.validation.training import Trained

MOST_BARS = 12
SWEPT = ("sensitivity", "specificity", "false_positive_rate", "false_negative_rate", "accuracy")


def as_shown(table: ScoreTable, scale: Scale) -> ScoreTable:
    """The table in the units that users read, in rising order."""
    return table.reversed() if scale.sign < 0 else ScoreTable(scale.shown(table.scores), table.fn, table.tn)


def distribution(table: ScoreTable, scale: Scale, thresholds: Sequence[float] = ()) -> Distribution:
    table = as_shown(table, scale)
    n = table.positives + table.negatives
    # Bars of values that few cases share would be a list of the rows.
    discrete = len(table) <= MOST_BARS and (n >= 2 * len(table) or len(table) <= 2)
    if scale.levels or (discrete and not scale.is_probability):
        negatives, positives = table.counts
        values = table.scores
        names = [scale.levels[int(value) - 1] if scale.levels else number_text(value) for value in values]
        margin = np.diff(values).min() / 2 if len(values) > 1 else max(abs(values[0]), 1) / 2
        axis = Axis(float(values[0] - margin), float(values[-1] + margin))
        return Distribution(axis, values, positives / table.positives, negatives / table.negatives, names)
    low, high, log = drawn_range(table)
    if scale.is_probability and log and table.quantiles(table.fn, 0.5) < 0.05:
        # A rare outcome's probabilities would all lie against zero.
        low, high = max(low, high / 1e6), min(high, 1)
    elif scale.is_probability:
        top = max(table.quantiles(below, 0.99) for below in (table.fn, table.tn))
        low, high, log = 0.0, 1.0 if top > 0.4 else max(float(top) * 1.25, 1e-9), False
    for threshold in filter(math.isfinite, thresholds):
        margin = (high - low) / 30
        if low - 15 * margin < threshold < high + 15 * margin and not log and not (scale.is_probability and high == 1):
            low, high = min(low, threshold - margin * (not scale.is_probability)), max(high, threshold + margin)
    x, negative, positive = densities(table, low, high, log)
    ends = table.confusion([table.position(low, inclusive=True), table.position(high)])
    outside = n - (ends.tp[0] + ends.fp[0] - ends.tp[1] - ends.fp[1])
    return Distribution(Axis(low, high, log), x, positive, negative, outside=int(outside))


def of_model(
    model: Model,
    trained: Trained,
    lead: Predictions,
    resampled: dict[int, Floats],
) -> ModelDrawings:
    own, scale, config = trained.apparent, trained.whole.fitted.scale, trained.learner.spec.config
    cuts, confidence = [choice.cut for choice in trained.choices], config.confidence
    spread = distribution(lead.scored.table, scale, [cut.threshold for cut in cuts])
    apparent = validated = curves(own.ranking, model.apparent, confidence)
    if model.validated and lead.ranking is not own.ranking:
        validated = curves(lead.ranking, model.validated, confidence)
    # A fit's probabilities look right on its own rows, however wrong they are.
    log_odds = scale.log_odds(lead.scores) if model.validated or not model.traits.fitted else None
    cases, prevalence = lead.ranking.cases, config.prevalence
    return ModelDrawings(
        spread,
        apparent,
        validated if model.validated else None,
        sweep(trained.choosing.table, scale, spread.axis, cuts),
        {at: histogram(thresholds) for at, thresholds in resampled.items() if at < len(model.apparent.cutoffs)},
        None if log_odds is None else risks(log_odds, cases, confidence),
        None if log_odds is None or not prevalence else risks(log_odds, cases.at_prevalence(prevalence), confidence),
    )


def curves(ranking: Ranking, figures: Figures, confidence: float) -> Curves:
    table, cases = ranking.table, ranking.cases
    x, y = shapes.roc_curve(table)
    sizes = np.array(cases.effective_sizes, dtype=np.float64)
    if figures.auc.se and (ranking.degrees or cases.cluster is not None):
        # The band widens as the AUC's own interval did for clusters and refitting.
        plain = score_areas(table, ranking.level, replace(cases, cluster=None)).covariance[0, 0]
        sizes /= max(figures.auc.se**2 / plain, 1) if plain > 0 else 1
    band = Band(*shapes.roc_band(x, y, tuple(sizes), confidence))
    prevalence = table.positives / cases.weight_sum
    gains = Curve(prevalence * y + (1 - prevalence) * x, y) if figures.bands else None
    return Curves(Curve(x, y), band, Curve(*shapes.precision_recall_curve(table)), gains)


def metric_values(confusion: Confusion, names: Sequence[str]) -> dict[str, Floats]:
    with np.errstate(all="ignore"):
        return {name: METRICS[name].value(confusion) for name in names}


def sweep(table: ScoreTable, scale: Scale, axis: Axis, cuts: Sequence[Cut]) -> Sweep:
    evenly = (np.geomspace if axis.log else np.linspace)(axis.low, axis.high, 100)
    thresholds = np.unique(np.r_[evenly, [cut.threshold for cut in cuts if axis.low < cut.threshold < axis.high]])
    confusion = table.confusion(table.position(scale.score(thresholds), scale.inclusive))
    return Sweep(axis, thresholds, metric_values(confusion, SWEPT))


def histogram(thresholds: Floats) -> Histogram:
    fell = thresholds[np.isfinite(thresholds)]
    low, high = np.quantile(fell, [0.001, 0.999]) if len(fell) else (0.0, 0.0)
    margin = max((high - low) / 48, 1e-9 * abs(high)) if high > low else (abs(high) or 1) / 20
    counts, edges = np.histogram(np.clip(fell, low, high), 25, (low - margin, high + margin))
    return Histogram(edges, counts / len(thresholds))


def risks(log_odds: Floats, cases: Cases, confidence: float) -> RiskDrawings:
    bins = RiskBins.of(log_odds, cases)
    risk, observed, low, high = bins.groups(confidence)
    smooth = bins.smoothed()
    reach = float(bins.table.quantiles(bins.table.fn, 0.95))
    top = 1.0 if max(reach, smooth.x[-1]) > 0.5 else 1.5 * max(reach, float(smooth.x[-1]))
    thresholds, benefit, everyone = bins.decision_curve(top)
    return RiskDrawings(
        Curve(smooth.x, smooth.y),
        Curve(risk, observed),
        Band(risk, low, high),
        Histogram(*bins.histogram(top)),
        Curve(thresholds, benefit),
        Curve(thresholds, everyone),
        Band(*smooth.band(confidence)),
    )


def threshold_table(table: ScoreTable, scale: Scale) -> dict[str, Floats]:
    boundaries = scale.midway(np.r_[-np.inf, table.scores], np.r_[table.scores, np.inf])
    confusion = table.confusion()
    columns = scale.thresholds(boundaries), *confusion[:4], *metric_values(confusion, EXPLORED).values()
    return dict(zip(THRESHOLD_COLUMNS, columns, strict=True))
