"""Divide the used rows into a training part, a test set and folds, as the config asks."""

from dataclasses import dataclass

import numpy as np

from roc_report import limits
from roc_report.config.schema import Config, ValidationPlan
from roc_report.dataset.data import Dataset
from roc_report.dataset.labels import among, label_codes
from roc_report.dataset.rows import UsedRows
from roc_report.errors import listed, quoted, refuse
from roc_report.models.sample import Sample
from roc_report.results.study import Notice
from roc_report.stats import splits
from roc_report.stats.arrays import Flags, Ints
from roc_report.stats.cases import Cases
from roc_report.stats.splits import Partition
from roc_report.validation.schemes import CrossValidation, Scheme, TestSet


@dataclass(frozen=True)
class Division:
    everyone: Sample
    training: Sample
    test: Sample | None
    schemes: list[Scheme]
    """The first gives the leading figures."""
    notices: list[Notice]


def required_columns(config: Config, data: Dataset) -> dict[str, Flags]:
    """Without these a row has no place in the study. With each, the rows that lack it."""
    plan = config.validation if isinstance(config.validation, ValidationPlan) else None
    named = [plan.split_column, None if plan.split_column or plan.external else plan.folds_column] if plan else []
    return {column: data.gaps(column) for column in named if column}


def divide(config: Config, used: UsedRows) -> Division:
    everyone = training = Sample(used.data, used.row, used.cases)
    plan, notices, test = config.validation, list[Notice](), None
    if isinstance(plan, str):
        return Division(everyone, everyone, None, [Scheme(everyone)], [])
    schemes: list[Scheme] = []
    if tested := _test_set(plan, everyone, config, notices):
        training, test = tested.training, tested.test
        schemes.append(tested)
        notices += _shared_clusters(training, test, used.cluster)
    if folds := _folds(plan, training, config.seed, used.cluster):
        schemes.append(CrossValidation(training, folds, plan.folds_column))
        if folds.parts < (plan.folds or 0):
            text = f"{folds.parts} folds were used, not {plan.folds}, so that each has two cases of each class."
            notices.append(Notice("fewer_folds", None, text, "comparison"))
    elif schemes and (plan.folds or plan.folds_column):
        notices.append(Notice("fewer_folds", None, "The training rows are too few for folds.", "comparison"))
    if not schemes:
        text = (
            "The classes are too small to set cases aside, so nothing is validated. "
            "Chosen cutoffs and fits are judged on the cases that they came from, which flatters them."
        )
        notices.append(Notice("not_validated", None, text, "comparison", serious=True))
    return Division(everyone, training, test, schemes or [Scheme(everyone)], notices)


def _test_set(plan: ValidationPlan, everyone: Sample, config: Config, notices: list[Notice]) -> TestSet | None:
    data, cases = everyone.data, everyone.cases
    if plan.holdout:
        if not (drawn := splits.holdout(cases, plan.holdout, config.seed)):
            return None
        entries = Sample(data, everyone.row[drawn.row], drawn.entries(cases))
        origin = "drawn at random within each class" + ", keeping clusters whole" * (cases.cluster is not None)
        return TestSet(entries[drawn.part == 0], entries[drawn.part == 1], "holdout", None, origin)
    if source := plan.split_column:
        labels = data.labels(source)
        in_test = everyone.of(
            among(labels, label_codes(labels, plan.test or [], source, data.place("validation", "test")))
        )
        kind, origin = "split_column", f"marked by the column {source}"
        if len(trained := np.flatnonzero(np.bincount(everyone.codes(source)[~in_test]))) > 1:
            # Many labels could name people.
            which = listed(labels.names[code] for code in trained) if len(trained) <= 6 else f"{len(trained):,}"
            notices.append(
                Notice(
                    "training_labels", None, f"The training rows are those with every other label of {source}: {which}."
                )
            )
    elif plan.external:
        source, in_test = data.tables[1].name, everyone.row >= data.main.size
        kind, origin = "external", f"from {source}"
    else:
        return None
    training, test = everyone[~in_test], everyone[in_test]
    for name, part in (("training part", training.cases), ("test set", test.cases)):
        if not part.has_both:
            raise refuse(
                data.place("validation"),
                f"the {name} has {part.positives:,} positive and {part.negatives:,} negative cases. It needs both "
                "classes.",
            )
    return TestSet(training, test, kind, source, origin)


def _shared_clusters(training: Sample, test: Sample, column: str | None) -> list[Notice]:
    if column is None or not (shared := len(np.intersect1d(training.cases.cluster, test.cases.cluster))):  # type: ignore[arg-type]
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
    return Partition.of_rows(part) if np.count_nonzero(sizes.min(axis=0) > splits.FEWEST - 0.5) >= 2 else None


def _divided_clusters(cases: Cases, part: Ints) -> int:
    if cases.cluster is None:
        return 0
    one_part = np.zeros(cases.cluster.max() + 1, dtype=part.dtype)
    one_part[cases.cluster] = part
    return len(np.unique(cases.cluster[one_part[cases.cluster] != part]))
