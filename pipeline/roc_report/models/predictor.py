"""`predictor` and `each`: one column in its own units."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from roc_report import limits
from roc_report.config.base import Labels, Text
from roc_report.config.model import ModelEntry, SweepingEntry
from roc_report.errors import listed, quoted, refuse
from roc_report.models.learner import Fitted, Learner, Refit, Refitter
from roc_report.models.sample import Columns, Sample
from roc_report.models.scales import Scale
from roc_report.results.models import Traits
from roc_report.stats.arrays import Floats
from roc_report.stats.auc import area
from roc_report.stats.table import tabulate


class DirectedEntry(ModelEntry):
    direction: Literal["higher", "lower", "auto"] | None = Field(default=None, description="Which values are positive.")


class PredictorEntry(DirectedEntry):
    predictor: Text | None = Field(default=None, description="One column, in its own units.")
    levels: Annotated[list[Text], Field(min_length=2, max_length=limits.CATEGORY_LEVELS)] | None = Field(
        default=None, description="The labels of a text column, lowest first."
    )


class EachEntry(DirectedEntry, SweepingEntry):
    each: Labels | None = Field(default=None, description="Columns or patterns to screen one by one, or `all`.")


def label_values(columns: Columns, column: str, values: dict[str, float]) -> Floats:
    """NaN for a label that has no value."""
    labels = columns.data.labels(column)
    by_code = np.full(len(labels.names) + 1, np.nan)
    for label, value in values.items():
        if (code := labels.find(label)) is not None:
            by_code[code] = value
    return by_code[columns.codes(column)]


@dataclass(frozen=True)
class Marker(Fitted):
    """The column that its scale names, or the position of its level from 1 up."""

    scale: Scale
    degrees: int = 0

    def score(self, columns: Columns) -> Floats:
        column, levels = self.scale.label, self.scale.levels
        if levels:
            values = label_values(columns, column, {level: at for at, level in enumerate(levels, 1)})
        else:
            values = columns.numbers(column)
        return values if self.scale.sign > 0 else -values

    def reversed(self) -> "Marker":
        return replace(self, scale=replace(self.scale, sign=-self.scale.sign))


class Predictor(Learner):
    key, traits = "predictor", Traits(treatment="taken as measured")
    Settings: ClassVar[type[ModelEntry]] = PredictorEntry

    @property
    def learns(self) -> bool:
        return self.spec.direction == "auto"

    @cached_property
    def categories(self) -> set[str]:
        [column] = self.spec.columns
        if not self.spec.levels and self.data[column].is_text and not self.data[column].is_coded:
            raise refuse(
                self.spec.place(),
                f"column {quoted(column)} holds text ({listed(self.data.labels(column).names)}). "
                "Put its labels in order with `levels`, or use it in a logistic model.",
            )
        return {column} if self.spec.levels else set()

    @cached_property
    def as_stated(self) -> Marker:
        sign = -1 if self.spec.direction == "lower" else 1
        return Marker(Scale(self.spec.columns[0], self.spec.entry.inclusive, sign, self.spec.levels), int(self.learns))

    def check(self, sample: Sample) -> None:
        if self.spec.levels:
            finding = "which is not among the model's levels. Add it there, or list it under `missing`."
            sample.refuse_any(self.spec.columns[0], np.isnan(self.as_stated.score(sample)), finding, as_label=True)

    def fit(self, sample: Sample) -> Marker:
        marker = self.as_stated
        is_reversed = self.learns and area(tabulate(marker.score(sample), sample.cases)[0]) < 0.5
        return marker.reversed() if is_reversed else marker

    def refitter(self, sample: Sample, whole: Refit) -> Refitter:
        """The column is sorted once. A fit that agrees with the whole's is that very fit, which spares more work."""
        assert isinstance(whole.fitted, Marker)
        other = Refit(whole.fitted.reversed(), -whole.scores)
        higher, lower = (whole, other) if whole.fitted.scale.sign > 0 else (other, whole)
        level = tabulate(higher.scores, sample.cases)[1]
        return lambda weights: [
            lower if area(tabulate(level, sample.cases.keeping(weight))[0]) < 0.5 else higher for weight in weights
        ]

    @property
    def span(self) -> frozenset[object]:
        return frozenset([self.data.header_name(self.spec.columns[0])])

    def regressors(self, sample: Sample) -> list[Floats]:
        return [self.as_stated.score(sample)]


class Each(Predictor):
    key, Settings, screens = "each", EachEntry, True
    kind = Predictor.key
