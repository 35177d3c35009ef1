"""What each case stands for: its sampling weight, and under censoring those like it who were lost."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from roc_report.config.schema import Config, FollowUp
from roc_report.errors import quoted, refuse
from roc_report.models.sample import Sample
from roc_report.results import study
from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.cases import Cases
from roc_report.stats.censoring import censoring_weights
from roc_report.validation.predictions import members

FEWEST_FOLLOWED = 20
HEAVIEST_WEIGHT = 5


def _times(sample: Sample, factor: Floats) -> Sample:
    """With each case's sampling weight multiplied, less the rows that then have none."""
    cases = sample.cases
    sampling = factor if cases.sampling is None else factor * cases.sampling
    weight = sampling if cases.frequency is None else sampling * np.rint(cases.frequency)
    return Sample(sample.data, sample.row, Cases(cases.positive, weight, cases.cluster, sampling)).where(factor > 0)


def with_design_weights(sample: Sample, column: str | None) -> Sample:
    if column is None:
        return sample
    weights = sample.numbers(column)
    sample.refuse_any(column, weights < 0, "which is no sampling weight. Give a number, 0 or more.")
    # Whole numbers past 2**51 would not add up exactly, so the scale is taken off before anything is summed.
    return _times(sample, np.nan_to_num(weights) / design_unit(sample, column))


def design_unit(sample: Sample, column: str | None) -> float:
    """The largest weight in the data."""
    return 1.0 if column is None else float(np.fmax.reduce(sample.data.numbers(column), initial=0)) or 1.0


def by_horizon(sample: Sample, follow_up: FollowUp | None) -> Sample:
    """Positive becomes the event by the horizon. The censored stay, as negatives, until `uncensored` drops them."""
    if follow_up is None:
        return sample
    times = sample.numbers(follow_up.time)
    sample.refuse_any(follow_up.time, times < 0, "which is no length of follow-up. Give a number, 0 or more.")
    return replace(sample, cases=replace(sample.cases, positive=sample.cases.positive & (times <= follow_up.horizon)))


def uncensored(sample: Sample, follow_up: FollowUp | None, rows: str) -> Sample:
    """The cases whose class at the horizon is known, weighted by the inverse of their chance of that."""
    if follow_up is None:
        return sample
    times, horizon = sample.numbers(follow_up.time), follow_up.horizon
    if not (sample.cases.positive.any() and (times > horizon).any()):
        lack = "is followed beyond" if sample.cases.positive.any() else "has the event by"
        raise refuse(
            sample.data.place("follow_up", "horizon"),
            f"none of the {rows} {lack} {horizon:g}, where {quoted(follow_up.time)} runs to {times.max():g}. "
            "Choose a horizon with both, in that column's unit.",
        )
    return _times(sample, censoring_weights(times, sample.cases.positive, horizon, sample.cases.weight))


def normalized(sample: Sample, mean: float) -> Sample:
    """Rounded, so that no figure depends on the scale that the weights came in."""
    if (sampling := sample.cases.sampling) is None:
        return sample
    plain = replace(sample, cases=Cases(sample.cases.positive, sample.cases.frequency, sample.cases.cluster))
    return _times(plain, _rounded(sampling / mean))


def _rounded(sampling: Floats) -> Floats:
    return np.maximum(np.rint(sampling * 2.0**36), sampling > 0) / 2.0**36


class Censoring(NamedTuple):
    follow_up: FollowUp
    samples: list[Sample]
    """With the censored. Each was followed in its own way."""
    mean: float
    """The weight that counts as 1."""

    def sampling_within(self, codes: Ints) -> Floats:
        """For each row of the dataset: a case's weight, by the censoring in its own group.

        A late period is followed for less time than an early one, so the study's weights would not fit either.
        NaN in a group that has censored cases, and none followed past the horizon to stand for them.
        """
        sampling, (column, horizon) = np.full(len(codes), np.nan), (self.follow_up.time, self.follow_up.horizon)
        for group in (sample[rows] for sample in self.samples for rows in members(sample.of(codes)).values()):
            times, cases = group.numbers(column), group.cases
            if (times > horizon).any() or cases.positive.all():
                inverse = censoring_weights(times, cases.positive, horizon, cases.weight)
                sampling[group.row] = inverse if cases.sampling is None else inverse * cases.sampling
        return _rounded(sampling / self.mean)


def follow_up_record(
    config: Config, parts: dict[str, tuple[Sample, Sample]]
) -> tuple[study.FollowUp | None, list[study.Notice]]:
    """`parts` are the training rows and the test set by name, each with and without the censored."""
    if (plan := config.follow_up) is None:
        return None, []
    censored = sum(before.cases.n - after.cases.n for before, after in parts.values())
    followed = {rows: after.cases.negatives for rows, (_, after) in parts.items()}
    weights = {
        rows: after.cases.weight_sums[0] / before.cases.total(before.numbers(plan.time) > plan.horizon)
        for rows, (before, after) in parts.items()
    }
    texts = [
        f"Few of the {rows} are followed beyond {plan.horizon:g}: {followed[rows]:,}, each of which must stand for "
        f"{weights[rows]:.1f}. The figures lean heavily on them. An earlier horizon would be sounder."
        for rows in parts
        if followed[rows] < FEWEST_FOLLOWED or weights[rows] > HEAVIEST_WEIGHT
    ]
    record = study.FollowUp(plan.time, plan.horizon, censored, sum(followed.values()), max(weights.values()))
    return record, [study.Notice("few_followed", None, text, serious=True) for text in texts[-1:]]
