"""One model by period: its figures on the cases with an outcome, and the drift of its scores on all."""

from dataclasses import replace

import numpy as np

from roc_report.results.figures import Period
from roc_report.stages.bands import Bands
from roc_report.stages.measures import Measurer
from roc_report.stages.periods import NO_OUTCOMES, Periods
from roc_report.stats.arrays import Floats
from roc_report.stats.bands import TENTHS
from roc_report.stats.estimate import Undefined
from roc_report.validation.predictions import Predictions
from roc_report.validation.training import Trained

BY_HEART = Undefined(reason="the model learnt from these cases, and folds beside the test set would be needed")


def by_period(periods: Periods, measurer: Measurer, bases: list[Predictions | None]) -> list[list[Period]]:
    """For each set of predictions: the apparent ones, then each scheme's.

    Where a scheme holds out no case of a period, the next scheme's figures stand in, or else the apparent ones.
    """
    blank = _without_outcomes(periods, measurer)
    apparent, *held_out = (_measured(each, periods, measurer, blank) if each else {} for each in bases)
    stand_ins = apparent
    if measurer.spec.traits.flexible:
        stand_ins = {
            code: replace(period, auc=BY_HEART, cutoffs=[], ks=None, calibration=None)
            for code, period in apparent.items()
        }
    stand_ins = blank | stand_ins | held_out[-1]
    return [list(each.values()) for each in (blank | apparent, *(stand_ins | found for found in held_out))]


def _without_outcomes(periods: Periods, measurer: Measurer) -> dict[int, Period]:
    scores = _scores(measurer.trained, periods)
    known, bands, names = np.isfinite(scores), measurer.bands, periods.grouping.names
    if bands is None and (reference := periods.reference_table(scores)) is not None:
        bands = Bands.of(TENTHS, reference, measurer.scale)
    drift = periods.drift(bands.numbers(scores), known) if bands else [None] * len(names)
    each = zip(names, periods.sizes(known), drift, strict=True)
    return {code: Period(name, size, 0, 0, NO_OUTCOMES, psi, [], "") for code, (name, size, psi) in enumerate(each)}


def _scores(trained: Trained, periods: Periods) -> Floats:
    """Scores that were learnt by heart are more extreme than those of new cases, which would pass for drift."""
    with np.errstate(all="ignore"):
        scores = trained.whole.fitted.score(periods.scored)
    if not trained.learner.traits.flexible:
        return scores
    by_row = np.empty(periods.scored.data.size)
    by_row[periods.scored.row], by_row[trained.sample.row] = scores, trained.fair_scores
    return periods.scored.of(by_row)


def _measured(
    predictions: Predictions, periods: Periods, measurer: Measurer, blank: dict[int, Period]
) -> dict[int, Period]:
    found = {}
    for code, part in predictions.parts(periods.grouping).items():
        own = measurer.of_scores(part)
        found[code] = replace(
            blank[code],
            n=own.n,
            positive=own.positive,
            auc=own.auc,
            cutoffs=measurer.part_cutoffs(part, len(blank)),
            basis=part.basis,
            auc_approximate=own.auc_approximate,
            ks=own.ks,
            calibration=own.calibration,
        )
    return found
