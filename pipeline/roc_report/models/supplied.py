"""`probability` and `predicted_class`: the output of a model that was made elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import Field

from roc_report import limits
from roc_report.config.base import Labels, Text
from roc_report.config.model import ModelEntry
from roc_report.dataset.labels import label_codes
from roc_report.models.learner import Fitted, Learner
from roc_report.models.predictor import Marker, label_values
from roc_report.models.sample import Columns, Sample
from roc_report.models.scales import Scale, Verdicts
from roc_report.results.models import Traits
from roc_report.stats.arrays import Floats


class ProbabilityEntry(ModelEntry):
    probability: Text | None = Field(default=None, description="A column of probabilities made elsewhere.")


class PredictedClassEntry(ModelEntry):
    predicted_class: Text | None = Field(default=None, description="A column of classes made elsewhere.")
    positive: Labels | None = Field(default=None, description="The predicted labels that mean positive.")


class Probability(Learner):
    key, Settings = "probability", ProbabilityEntry
    traits = Traits(probabilities=True, elsewhere=True, treatment="taken as probabilities made elsewhere")

    @cached_property
    def categories(self) -> set[str]:
        return set()

    def check(self, sample: Sample) -> None:
        values = sample.numbers(column := self.spec.columns[0])
        finding = "which is no probability. Give shares from 0 to 1, not percentages, or use the column as a predictor."
        sample.refuse_any(column, (values < 0) | (values > 1), finding)

    def fit(self, sample: Sample) -> Marker:
        return Marker(Scale(self.spec.columns[0], self.spec.entry.inclusive, is_probability=True))


@dataclass(frozen=True)
class Calls(Fitted):
    scale: Verdicts
    meanings: dict[str, float]
    """By label: 1 for positive, 0 for negative."""

    def score(self, columns: Columns) -> Floats:
        return label_values(columns, self.scale.label, self.meanings)

    @property
    def inputs(self) -> dict[str, Sequence[str] | None]:
        return {self.scale.label: list(self.meanings)}


class PredictedClass(Learner):
    key, Settings = "predicted_class", PredictedClassEntry
    traits = Traits(ranks=False, elsewhere=True, treatment="taken as classes made elsewhere")

    @cached_property
    def categories(self) -> set[str]:
        return set(self.spec.columns)

    def check(self, sample: Sample) -> None:
        finding = "which is in neither class of the outcome. Name the labels that mean positive with `positive`"
        if self.spec.entry.positive:
            finding = "a second label that is not positive. Add it to `positive`"
        finding += ", or list it under `missing` if it means that there is no prediction."
        sample.refuse_any(self.spec.columns[0], np.isnan(self.fit(sample).score(sample)), finding, as_label=True)

    def fit(self, sample: Sample) -> Calls:
        [column], classes = self.spec.columns, self.used.classes
        labels = self.data.labels(column)
        meant = {name: classes.labels.find(name) for name in labels.names[: limits.CATEGORY_LEVELS]}
        meanings = {name: 0.0 for name, code in meant.items() if code in (classes.negative or ())}
        if typed := self.spec.entry.positive:
            positive = label_codes(labels, typed, column, self.spec.place("positive"))
            others = np.bincount(labels.codes[self.used.row] + 1, minlength=len(labels.names) + 1)[1:]
            others[positive] = 0
            meanings = {name: 0.0 for name in meanings if labels.find(name) not in positive}
            meanings = (meanings or {labels.names[others.argmax()]: 0.0}) | dict.fromkeys(typed, 1.0)
        else:
            meanings |= {name: 1.0 for name, code in meant.items() if code in classes.positive}
        return Calls(Verdicts(column, inclusive=False), meanings)
