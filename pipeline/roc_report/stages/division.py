"""Divide the used rows into a training part, a test set and folds, as the config asks."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from roc_report import limits
from roc_report.config.schema import Config, ValidationPlan
from roc_report.dataset.data import Dataset
from roc_report.dataset.dates import typed_date
from roc_report.dataset.labels import label_codes
from roc_report.dataset.rows import UsedRows
from roc_report.errors import listed, quoted, refuse
from roc_report.models.sample import Sample
from roc_report.results.study import FollowUp, LeftOut, Notice
from roc_report.stages.weighting import (
    Censoring,
    by_horizon,
    design_unit,
    follow_up_record,
    normalized,
    uncensored,
    with_design_weights,
)
from roc_report.stats import splits
from roc_report.stats.arrays import Flags, Ints
from roc_report.stats.cases import Cases
from roc_report.stats.splits import Partition
from roc_report.validation.predictions import Grouping
from roc_report.validation.schemes import CrossValidation, Scheme, TestSet


@dataclass(frozen=True)
class Division:
    everyone: Sample
    training: Sample
    test: Sample | None
    schemes: list[Scheme]
    """The first gives the leading figures."""
    unit: float | None
    """What a weight of 1 stands for, where cases have sampling weights."""
    scored: Sample
    """With `time`: also the cases whose outcome is not known, and weighted for sampling alone."""
    scored_training: int
    """How many of those rows, from the first, are training rows."""
    follow_up: FollowUp | None
    censoring: Censoring | None
    left_out: list[LeftOut]
    notices: list[Notice]

    def grouping(self, column: str, names: list[str], codes: Ints) -> Grouping:
        return Grouping(column, names, codes, self.censoring.sampling_within(codes) if self.censoring else None)


def required_columns(config: Config, data: Dataset) -> dict[str, Flags]:
    """Without these a row has no place in the study. With each, the rows that lack it."""
    named: list[object] = [config.weight, config.follow_up and config.follow_up.time]
    if isinstance(plan := config.validation, ValidationPlan):
        has_test_rows = plan.split_column or plan.external or plan.test_from
        named += [plan.split_column, plan.test_from and config.time and config.time.column]
        named += [] if has_test_rows else [plan.folds_column]
    return {column: data[column].gaps for column in named if isinstance(column, str)}


def divide(config: Config, used: UsedRows) -> Division:
    recorded, notices = by_horizon(Sample(used.data, used.row, used.cases), config.follow_up), list[Notice]()
    sampled = with_design_weights(recorded, config.weight)
    if not (sampled.cases.has_both or config.follow_up):
        raise refuse(used.data.place("weight"), "every case of one class has a weight of 0. Both classes are needed.")
    plan = config.validation if isinstance(config.validation, ValidationPlan) else None
    tested = _test_set(plan, sampled, config, notices) if plan else None
    parts = {"training rows": tested.training, "test cases": tested.test} if tested else {"cases": sampled}
    pairs = {rows: (part, uncensored(part, config.follow_up, rows)) for rows, part in parts.items()}
    follow_up, cautions = follow_up_record(config, pairs)
    known = [part for _, part in pairs.values()]
    mean = known[0].cases.weight_sum / known[0].cases.n
    training, *test = (normalized(part, mean) for part in known)
    schemes: list[Scheme] = [replace(tested, training=training, test=test[0])] if tested else []
    if plan:
        schemes += _cross_validation(plan, training, bool(tested), config.seed, used.cluster, notices)
    followed = [sampled] if plan and plan.holdout else list(parts.values())
    return Division(
        everyone=_joined([training, *test]),
        training=training,
        test=test[0] if test else None,
        schemes=schemes or [Scheme(training)],
        unit=None if training.cases.sampling is None else mean * design_unit(sampled, config.weight),
        scored=_joined([*parts.values(), _awaiting(used, config)]) if config.time else sampled,
        scored_training=len(tested.training if tested else sampled),
        follow_up=follow_up,
        censoring=Censoring(config.follow_up, followed, mean) if config.follow_up else None,
        left_out=_left_out(config, recorded.cases, sampled.cases, follow_up),
        notices=notices + cautions + (_shared_clusters(training, test[0], used.cluster) if test else []),
    )


def _joined(samples: list[Sample]) -> Sample:
    if len(samples := [sample for sample in samples if len(sample)]) == 1:
        return samples[0]

    def joined(name: str) -> Any:
        parts = [getattr(sample.cases, name) for sample in samples]
        return None if any(part is None for part in parts) else np.concatenate(parts)

    cases = Cases(joined("positive"), joined("weight"), joined("cluster"), joined("sampling"))
    return Sample(samples[0].data, np.concatenate([sample.row for sample in samples]), cases)


def _awaiting(used: UsedRows, config: Config) -> Sample:
    row = used.awaiting
    cases = Cases(np.zeros(len(row), dtype=bool), None if used.counts is None else used.counts[row])
    return with_design_weights(Sample(used.data, row, cases), config.weight)


def _left_out(config: Config, recorded: Cases, sampled: Cases, follow_up: FollowUp | None) -> list[LeftOut]:
    weightless = recorded.positives - sampled.positives, recorded.negatives - sampled.negatives
    found = [LeftOut(f"{config.weight} is 0", None, *weightless, 0)] if any(weightless) else []
    if follow_up and follow_up.censored:
        found.append(LeftOut("follow-up ended before the horizon", None, 0, 0, follow_up.censored))
    return found


def _cross_validation(
    plan: ValidationPlan, training: Sample, has_test_set: bool, seed: int, cluster: str | None, notices: list[Notice]
) -> list[Scheme]:
    if folds := _folds(plan, training, seed, cluster):
        if folds.parts < (plan.folds or 0):
            text = f"{folds.parts} folds were used, not {plan.folds}, so that each has two cases of each class."
            notices.append(Notice("fewer_folds", None, text, "comparison"))
        return [CrossValidation(training, folds, plan.folds_column)]
    if not has_test_set:
        text = (
            "The classes are too small to set cases aside, so nothing is validated. "
            "Chosen cutoffs and fits are judged on the cases that they came from, which flatters them."
        )
        notices.append(Notice("not_validated", None, text, "comparison", serious=True))
    elif plan.folds or plan.folds_column:
        notices.append(Notice("fewer_folds", None, "The training rows are too few for folds.", "comparison"))
    return []


def _test_set(plan: ValidationPlan, everyone: Sample, config: Config, notices: list[Notice]) -> TestSet | None:
    data = everyone.data
    if plan.holdout:
        return _drawn_test_set(everyone, plan.holdout, config.seed)
    if column := plan.split_column:
        labels = data.labels(column)
        codes = label_codes(labels, plan.test or [], column, data.place("validation", "test"))
        in_test = everyone.of(labels.among(codes))
        notices += _training_labels(column, labels.names, everyone.codes(column)[~in_test])
        return TestSet(*_parts(everyone, in_test), "split_column", column, f"marked by the column {column}")
    if plan.external:
        file = data.tables[1].name
        return TestSet(*_parts(everyone, everyone.row >= data.main.size), "external", file, f"from {file}")
    if plan.test_from and (time := config.time):
        start = typed_date(plan.test_from, data.place("validation", "test_from"))
        in_test = everyone.of(data.dates(time.column, time.format)) >= start
        return TestSet(
            *_parts(everyone, in_test), "test_from", str(start), f"dated {start} or later (column {time.column})"
        )
    return None


def _drawn_test_set(everyone: Sample, share: float, seed: int) -> TestSet | None:
    if not (drawn := splits.holdout(cases := everyone.cases, share, seed)):
        return None
    entries = everyone.entries(drawn)
    origin = "drawn at random within each class" + ", keeping clusters whole" * (cases.cluster is not None)
    return TestSet(entries[drawn.part == 0], entries[drawn.part == 1], "holdout", None, origin)


def _parts(everyone: Sample, in_test: Flags) -> tuple[Sample, Sample]:
    training, test = everyone[~in_test], everyone[in_test]
    for name, part in (("training part", training.cases), ("test set", test.cases)):
        if not part.has_both:
            finding = f"the {name} has {part.positives:,} positive and {part.negatives:,} negative cases."
            raise refuse(everyone.data.place("validation"), f"{finding} It needs both classes.")
    return training, test


def _training_labels(column: str, names: list[str], codes: Ints) -> list[Notice]:
    if len(occurring := np.flatnonzero(np.bincount(codes))) < 2:
        return []
    # Many labels could name people.
    which = listed(names[code] for code in occurring) if len(occurring) <= 6 else f"{len(occurring):,}"
    text = f"The training rows are those with every other label of {column}: {which}."
    return [Notice("training_labels", None, text)]


def _shared_clusters(training: Sample, test: Sample, column: str | None) -> list[Notice]:
    one, other = training.cases.cluster, test.cases.cluster
    if one is None or other is None or not (shared := len(np.intersect1d(one, other))):
        return []
    text = (
        f"{shared:,} of the {column} values occur in both the training rows and the test set. "
        "If they are the same subjects, the test figures flatter every model that learnt from them."
    )
    return [Notice("shared_clusters", None, text, "comparison", serious=True)]


def _folds(plan: ValidationPlan, training: Sample, seed: int, cluster: str | None) -> Partition | None:
    cases = training.cases
    if plan.folds:
        return splits.folds(cases, plan.folds, seed, plan.repeats or splits.default_repeats(cases))
    if not (column := plan.folds_column):
        return None
    place, codes = training.data.place("validation", "folds_column"), training.codes(column)
    training.refuse_any(column, codes < 0, "but every training row needs a fold. Fill it in.")
    occurs = np.bincount(codes) > 0
    if (count := int(occurs.sum())) > limits.FOLDS:
        raise refuse(place, f"column {quoted(column)} names {count:,} folds, past the limit of {limits.FOLDS}.")
    part = (occurs.cumsum()[codes] - 1).astype(np.int8)
    if divided := _divided_clusters(cases, part):
        raise refuse(
            place,
            f"column {quoted(column)} spreads {divided:,} of the values of {quoted(cluster)} over several folds, "
            "so a model would be judged on subjects that it learnt from. Give each cluster one fold, or use "
            "{folds: 10}. If the rows are independent, set `cluster: none`.",
        )
    sizes = Cases(cases.positive, cases.frequency).by_class(part, count)
    return Partition(part) if np.count_nonzero(sizes.min(axis=0) > splits.FEWEST - 0.5) >= 2 else None


def _divided_clusters(cases: Cases, part: Ints) -> int:
    if cases.cluster is None:
        return 0
    one_part = np.zeros(cases.cluster.max() + 1, dtype=part.dtype)
    one_part[cases.cluster] = part
    return len(np.unique(cases.cluster[one_part[cases.cluster] != part]))
