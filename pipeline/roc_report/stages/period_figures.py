"""One model by period: its figures on the cases with an outcome, and the drift of its scores on all."""

import numpy as np

from roc_report.results.figures import Period
from roc_report.stages.bands import Bands
from roc_report.stages.measures import Measurer
from roc_report.stages.periods import TENTHS, Periods
from roc_report.stats.estimate import Undefined
from roc_report.validation.predictions import Predictions
from roc_report.validation.training import Trained


def by_period(
    periods: Periods, trained: Trained, measurer: Measurer, bases: list[Predictions | None]
) -> list[list[Period]]:
    """For each set of predictions, the apparent ones first. Those stand in for a period with no held-out case."""
    with np.errstate(all="ignore"):
        scores = trained.whole.fitted.score(periods.scored)
    known, names = np.isfinite(scores), periods.grouping.names
    bands, sizes = measurer.bands, periods.sizes(known)
    if bands is None and (reference := periods.reference_table(scores)) is not None:
        bands = Bands.of(TENTHS, reference, measurer.scale)
    drift = periods.drift(bands.numbers(scores), known) if bands else [None] * len(names)

    def measured(predictions: Predictions) -> dict[int, Period]:
        found = {}
        for code, part in predictions.parts(periods.grouping).items():
            own, cutoffs = measurer.of_scores(part), measurer.part_cutoffs(part, len(names))
            found[code] = Period(
                names[code],
                sizes[code],
                own.n,
                own.positive,
                own.auc,
                drift[code],
                cutoffs,
                part.basis,
                own.auc_approximate,
                own.ks,
                own.calibration,
            )
        return found

    each = [measured(predictions) if predictions else {} for predictions in bases]
    unknown = Undefined(reason="no outcome is known yet")
    waiting = {
        code: Period(name, sizes[code], 0, 0, unknown, drift[code], [], "")
        for code, name in enumerate(names)
        if not any(code in found for found in each)
    }
    return [[period for _, period in sorted((waiting | each[0] | found).items())] for found in each]
