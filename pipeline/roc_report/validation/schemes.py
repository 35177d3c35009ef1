"""The ways to hold cases out. Each knows its own words, and all models share its division of the rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from roc_report.models.sample import Sample
from roc_report.results.study import Validation, ValidationKind
from roc_report.stats.arrays import Ints
from roc_report.stats.splits import Partition
from roc_report.validation.cross_prediction import FOLDS_BASIS, cross_predict
from roc_report.validation.predictions import Predictions
from roc_report.validation.training import Trained
from roc_report.workers import Workers

NO_VALIDATION = Validation(
    "none",
    summary="Not validated on other cases.",
    method="No validation was done, so figures for whatever was learnt from the data are optimistic.",
)
NOTHING_TO_VALIDATE = Validation(
    "none", summary="No fit or cutoff was learnt from them.", method="No fit or cutoff was learnt from these data."
)


class Part(NamedTuple):
    name: str
    cases: int
    positive: int


def parts(record: Validation, positive: int) -> list[Part]:
    """The parts into which a scheme divides the cases for good, given how many are positive in all. Folds make none."""
    if record.training is None or record.test is None or record.test_positive is None:
        return []
    training = Part("training cases", record.training, positive - record.test_positive)
    return [training, Part("test cases", record.test, record.test_positive)]


def of_cutoffs_alone(record: Validation) -> Validation:
    """A cross-validation in the words for a study in which no model's scores are learnt."""
    what = f"{record.folds}-fold cross-validation"
    repeats = f", repeated {record.repeats} times" if record.repeats > 1 else ""
    method = f"Chosen cutoffs were judged by {what}{repeats}, choosing anew each time."
    return replace(record, summary=f"Chosen cutoffs are checked by {what}.", method=method)


@dataclass(frozen=True, eq=False)
class Scheme:
    """On its own, no validation: a model is judged on its training rows."""

    training: Sample

    independent = False
    """Whether it judges the reported fit itself, on cases that took no part in any fit."""

    @property
    def judged(self) -> Sample:
        """The entries that it holds out."""
        return self.training

    @property
    def fold(self) -> Ints | None:
        """Each entry's, where AUCs of refitted models are means within folds."""
        return None

    @property
    def record(self) -> Validation:
        return NO_VALIDATION

    def predict(self, trained: Trained, workers: Workers) -> Predictions | None:
        """None where the model's own rows are too few."""
        return replace(trained.apparent, among=trained.learner.usable(self.training))


@dataclass(frozen=True, eq=False)
class CrossValidation(Scheme):
    folds: Partition
    column: str | None = None
    """That names the folds. They may then differ in prevalence, which would flatter pooled percentiles."""

    @cached_property
    def judged(self) -> Sample:
        return self.training.entries(self.folds)

    @property
    def fold(self) -> Ints | None:
        return self.folds.part if self.column else None

    @property
    def record(self) -> Validation:
        count, repeats = self.folds.parts, self.folds.repeats
        what = f"{count}-fold cross-validation" + f", repeated {repeats} times" * (repeats > 1)
        drawn = "stratified by class" + " and keeping clusters whole" * (self.training.cases.cluster is not None)
        method = (
            f"Performance was estimated by {what}, "
            f"{f'on the folds in the column {self.column}' if self.column else drawn}; "
            "whatever was learnt from the data was learnt again in each training set. "
            "A held-out case was ranked by its percentile among its fold’s scores of all cases, and these were pooled"
            + "; each case counted once over the repeats" * (repeats > 1)
            + (", but the AUC of a refitted model is the mean of its folds’ AUCs." if self.column else ".")
        )
        kind: ValidationKind = "folds_column" if self.column else "folds"
        summary = f"Validated by {what}."
        return Validation(kind, count, self.column, repeats=repeats, basis=FOLDS_BASIS, summary=summary, method=method)

    def predict(self, trained: Trained, workers: Workers) -> Predictions | None:
        usable = trained.learner.usable(self.training)
        folds = self.folds if usable is None else self.folds.where(usable)
        if not (self._can_judge_all if usable is None else self._can_judge(folds, trained.sample)):
            return None
        found = cross_predict(trained, folds, workers, within_folds=self.column is not None)
        return replace(found, among=trained.learner.usable(self.judged))

    @cached_property
    def _can_judge_all(self) -> bool:
        return self._can_judge(self.folds, self.training)

    def _can_judge(self, folds: Partition, sample: Sample) -> bool:
        """Whether each repeat has two folds with both classes."""
        has_both = folds.entries(sample.cases).by_class(folds.part, self.folds.parts * folds.repeats).all(axis=0)
        return bool(np.count_nonzero(has_both.reshape(folds.repeats, -1), axis=1).min() >= 2)


@dataclass(frozen=True, eq=False)
class TestSet(Scheme):
    test: Sample
    kind: ValidationKind
    source: str | None
    origin: str
    """Follows "test cases"."""

    independent, basis = True, "test-set"

    @property
    def judged(self) -> Sample:
        return self.test

    @property
    def record(self) -> Validation:
        training, test, positives = self.training.cases.n, self.test.cases.n, self.test.cases.positives
        summary = f"Models are judged on a test set of {test:,}, with {positives:,} positive."
        method = (
            f"Models were judged on {test:,} test cases {self.origin}, {positives:,} of them positive; whatever was "
            f"learnt from data came from the {training:,} training cases alone."
        )
        return Validation(self.kind, None, self.source, training, test, positives, 1, self.basis, summary, method)

    def predict(self, trained: Trained, workers: Workers) -> Predictions | None:
        usable = trained.learner.usable(self.test)
        test = self.test.where(usable)
        return replace(trained.predict(test, self.basis), among=usable) if test.cases.has_both else None
