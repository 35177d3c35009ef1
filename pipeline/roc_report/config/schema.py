"""The whole config. Its descriptions are what editors show through the JSON Schema."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from roc_report import limits
from roc_report.config.base import AnyLabels, Labels, OpenShare, Part, Share, Text, either
from roc_report.config.checks import CheckEntry
from roc_report.config.model import Bands, Cutoffs, GrayZone, ModelEntry
from roc_report.config.sections import Section
from roc_report.config.source import Source, path_alone

Dataset = Annotated[Source, BeforeValidator(path_alone, json_schema_input_type=str | Source)]


class ValidationPlan(Part):
    folds: int | None = Field(default=None, ge=2, le=limits.FOLDS, description="Stratified cross-validation.")
    repeats: int | None = Field(
        default=None, ge=1, le=limits.REPEATS, description="How often to draw the folds. Default: fewer as cases grow."
    )
    folds_column: Text | None = Field(default=None, description="A column that names each row's fold.")
    holdout: OpenShare | None = Field(default=None, description="The share of cases to set aside as a test set.")
    split_column: Text | None = Field(default=None, description="A column that marks the test set.")
    test: Labels | None = Field(default=None, description="The label of the test rows in split_column.")
    external: Dataset | None = Field(default=None, description="A second dataset to test on.")
    test_from: Text | None = Field(default=None, description="The date of `time` from which rows are the test set.")

    @model_validator(mode="after")
    def _is_one_plan(self) -> Self:
        tests = sum(way is not None for way in (self.holdout, self.split_column, self.external, self.test_from))
        folds = sum(way is not None for way in (self.folds, self.folds_column))
        if self.repeats and not self.folds:
            raise ValueError("repeats applies only to random folds, as in {folds: 10, repeats: 5}.")
        if max(tests, folds) != 1:
            raise ValueError(
                "give folds or folds_column, or one test set (holdout, split_column, external or test_from), or both."
            )
        if (self.split_column is None) != (self.test is None):
            raise ValueError("split_column and test go together, as in {split_column: split, test: test}.")
        return self


def _ascending(ends: list[float]) -> list[float]:
    if ends[0] == ends[1]:
        raise ValueError("the range is empty. Give two different ends, such as [0.8, 1].")
    return sorted(ends)


Range = Annotated[list[Share], Field(min_length=2, max_length=2), AfterValidator(_ascending)]


class PartialRange(Part):
    specificity: Range | None = None
    sensitivity: Range | None = None

    @property
    def focus(self) -> Literal["specificity", "sensitivity"]:
        return "specificity" if self.specificity else "sensitivity"

    @model_validator(mode="after")
    def _is_one_range(self) -> Self:
        if (self.specificity is None) == (self.sensitivity is None):
            raise ValueError("give a range of specificity or of sensitivity, such as {specificity: [0.8, 1]}.")
        return self


class FollowUp(Part):
    time: Text = Field(description="The column that holds the time to the event, or to censoring.")
    horizon: float = Field(gt=0, description="Positive means the event by this time, in the column's unit.")


class Time(Part):
    column: Text = Field(description="The column of dates.")
    by: Literal["day", "week", "month", "quarter", "year"] = "month"
    format: Text | None = Field(default=None, description='Such as "%d/%m/%Y", where day and month could be swapped.')


class Config(Part):
    """A roc-report study."""

    title: Text | None = None
    author: Text | None = None
    dataset: Dataset = Field(description="A path, relative to this file, or a mapping.")
    outcome: Text = Field(description="The column that holds each row's true class.")
    positive_class: Labels = Field(description="The outcome's label, or labels, to detect.")
    negative_class: Labels | None = Field(
        default=None, description="When given, rows with any other label are left out."
    )
    class_names: dict[str, Text] = Field(default={}, description="Words for the page, by label.")
    derive: dict[str, Text] = Field(default={}, description="New columns, each from an expression.")
    models: Sequence[ModelEntry] = Field(min_length=1, max_length=limits.MODELS)
    cutoffs: Cutoffs | None = Field(default=None, description="For models without their own.")
    gray_zone: GrayZone | None = Field(default=None, description="For models without their own.")
    bands: Bands | None = Field(default=None, description="For models without their own.")
    validation: Annotated[Literal["none"] | ValidationPlan, either(Literal["none"], ValidationPlan)] = Field(
        default_factory=lambda: ValidationPlan(folds=10), description="Default: {folds: 10}."
    )
    reference: Text | None = Field(default=None, description="The one model that the others are compared with.")
    subgroups: AnyLabels = Field(default=[], description="Columns to break the results down by.")
    cluster: Text | None = Field(
        default=None, description="The column that names the subject of repeated rows, or none."
    )
    count: Text | None = Field(default=None, description="The column that says how many cases a row stands for.")
    weight: Text | None = Field(default=None, description="The column of sampling weights.")
    follow_up: FollowUp | None = Field(default=None, description="For an event by a horizon, with censoring.")
    time: Time | None = Field(default=None, description="Dates, for figures by period.")
    prevalence: OpenShare | None = Field(default=None, description="The prevalence where the test will be used.")
    partial_auc: PartialRange | None = None
    confidence: float = Field(default=0.95, ge=0.5, le=0.9999)
    resamples: int = Field(default=2000, ge=0, le=limits.RESAMPLES, description="For the intervals of chosen cutoffs.")
    seed: int = Field(default=1, ge=0, lt=2**63)
    notes: dict[Section, Text] = Field(default={}, description="Your own Markdown, by section.")
    sections: list[Section] | None = Field(default=None, description="The sections to show. Default: all that apply.")
    templates: Text | None = Field(default=None, description="A folder of your own section templates and CSS.")
    checks: list[CheckEntry] = Field(default=[], description="Figures that a build must reach.")


COLUMN_KEYS: tuple[tuple[str, ...], ...] = (
    ("cluster",),
    ("count",),
    ("weight",),
    ("follow_up", "time"),
    ("time", "column"),
    ("validation", "folds_column"),
    ("validation", "split_column"),
)
"""Beside `outcome`, the settings that name one column for the study itself, which `all` therefore leaves out."""


def json_schema(config: type[Config]) -> str:
    def tidy(node: Any) -> Any:
        """Drops pydantic's titles, which only repeat the keys, and tags that editors do not know."""
        if isinstance(node, dict):
            noise = ("discriminator", "title") if isinstance(node.get("title"), str) else ("discriminator",)
            return {key.replace("oneOf", "anyOf"): tidy(item) for key, item in node.items() if key not in noise}
        return list(map(tidy, node)) if isinstance(node, list) else node

    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **tidy(config.model_json_schema())}
    return json.dumps(schema, indent=1)
