"""Inverse probability of censoring weights, for an event by a horizon."""

import numpy as np

from roc_report.stats.arrays import Flags, Floats


def censoring_weights(time: Floats, event: Flags, horizon: float, weight: Floats | None = None) -> Floats:
    """For one case of each row: 1/G(t−) with the event at t ≤ horizon, 1/G(horizon) if followed beyond it, or else 0.

    G is Kaplan and Meier's curve of staying uncensored. At a tied time, events come before censorings.
    """
    weight = np.ones(len(time)) if weight is None else weight
    early = time <= horizon
    times, index = np.unique(time[early], return_inverse=True)
    leaving = np.bincount(index, weight[early], len(times))
    censored = np.bincount(index, (weight * ~event)[early], len(times))
    later = np.r_[leaving[1:], weight @ ~early][::-1].cumsum()[::-1][: len(times)]
    # Where nobody stays on, there is nobody to carry the weight of those who leave.
    inverse = np.r_[1, np.cumprod(1 + np.divide(censored, later, out=np.zeros(len(times)), where=later > 0))]
    weights = np.full(len(time), inverse[-1])
    weights[early] = inverse[index] * event[early]
    return weights
