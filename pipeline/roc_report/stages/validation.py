"""Divide the used rows into folds, or into a training part and a test set. All models share the division."""

import numpy as np

from roc_report import limits
from roc_report.config.schema import Config
from roc_report.dataset.data import Dataset
from roc_report.dataset.labels import among, label_codes
from roc_report.dataset.rows import UsedRows
from roc_report.errors import listed, quoted, refuse
from roc_report.models.sample import Sample
from roc_report.stages.results import Notice, Validation
from roc_report.stats import splits
from roc_report.stats.arrays import Ints
from roc_report.stats.cases import Cases
from roc_report.stats.splits import Split


def arrange(config: Config, used: UsedRows) -> tuple[Sample, Validation, list[Notice]]:
    data, cases = used.data, used.cases
    plan, notices = config.validation, []
    if plan == "none":
        return Sample.arranged(data, used, None, False), Validation("none"), []
    assert not isinstance(plan, str)
    split: Split | None
    if plan.folds:
        kind, source, split = "folds", None, splits.folds(cases, plan.folds, config.seed)
    elif plan.holdout:
        kind, source, split = "holdout", None, splits.holdout(cases, plan.holdout, config.seed)
    elif plan.folds_column:
        kind, source, split = "folds_column", plan.folds_column, _folds_by_column(data, used, plan.folds_column)
    else:
        if plan.split_column:
            kind, source, labels = "split_column", plan.split_column, data.labels(plan.split_column)
            codes = label_codes(labels, plan.test or [], source, data.place("validation", "test"))
            in_test = among(labels, codes)[used.row]
            if len(trained := np.flatnonzero(np.bincount(labels.codes[used.row[~in_test]]))) > 1:
                # Many labels could name people.
                which = listed(labels.names[code] for code in trained) if len(trained) <= 6 else f"{len(trained):,}"
                text = f"The training rows are those with every other label of {source}: {which}."
                notices.append(Notice("training_labels", None, text))
        else:
            kind, source, in_test = "external", data.tables[1].name, used.row >= data.main.size
        part = in_test.astype(np.int8)
        _require_both_classes(data, cases, part)
        split = Split.of_rows(part, cases)
        if shared := _divided_clusters(cases, part):
            text = (
                f"{shared:,} of the {used.cluster} values occur in both the training rows and the test set. "
                "If they are the same subjects, the test figures flatter every model that learnt from them."
            )
            notices.append(Notice("shared_clusters", None, text, "comparison", serious=True))
    sample = Sample.arranged(data, used, split, kind not in ("folds", "folds_column"))
    if split is None:
        text = (
            "The classes are too small to set cases aside, so nothing is validated. "
            "Chosen cutoffs and fits are judged on the cases that they came from, which flatters them."
        )
        return sample, Validation("none"), [Notice("not_validated", None, text, "comparison", serious=True)]
    if sample.has_test_set:
        training, test = (sample.cases[part] for part in sample.parts)
        return sample, Validation(kind, None, source, training.n, test.n, test.positives), notices  # type: ignore[arg-type]
    if plan.folds and len(sample.parts) < plan.folds:
        text = f"{len(sample.parts)} folds were used, not {plan.folds}, so that each has two cases of each class."
        notices.append(Notice("fewer_folds", None, text, "comparison"))
    return sample, Validation(kind, len(sample.parts), source), notices  # type: ignore[arg-type]


def _folds_by_column(data: Dataset, used: UsedRows, column: str) -> Split | None:
    place, codes = data.place("validation", "folds_column"), data.labels(column).codes[used.row]
    occurs = np.bincount(codes) > 0
    if (count := int(occurs.sum())) > limits.FOLDS:
        raise refuse(place, f"column {quoted(column)} names {count:,} folds, past the limit of {limits.FOLDS}.")
    part = (occurs.cumsum()[codes] - 1).astype(np.int8)
    if divided := _divided_clusters(used.cases, part):
        raise refuse(
            place,
            f"column {quoted(column)} spreads {divided:,} of the values of {quoted(used.cluster)} over several folds, "
            "so a model would be "
            "judged on subjects that it learnt from. Give each cluster one fold, or use {folds: 10}. "
            "If the rows are independent, set `cluster: none`.",
        )
    sound = np.count_nonzero(used.cases.by_class(part, count).min(axis=0) >= splits.FEWEST)
    return Split.of_rows(part, used.cases) if sound >= 2 else None


def _divided_clusters(cases: Cases, part: Ints) -> int:
    if cases.cluster is None:
        return 0
    one_part = np.zeros(cases.cluster.max() + 1, dtype=part.dtype)
    one_part[cases.cluster] = part
    return len(np.unique(cases.cluster[one_part[cases.cluster] != part]))


def _require_both_classes(data: Dataset, cases: Cases, part: Ints) -> None:
    for name, (negatives, positives) in zip(("training part", "test set"), cases.by_class(part, 2).T, strict=True):
        if not (negatives and positives):
            raise refuse(
                data.place("validation"),
                f"the {name} has {positives:,.0f} positive and {negatives:,.0f} negative cases. It needs both classes.",
            )
