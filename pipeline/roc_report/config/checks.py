"""A check as a config writes it."""

from typing import Literal, Self

from pydantic import Field, model_validator

from roc_report.config.base import Part, Text
from roc_report.config.cutoffs import WrittenCutoff, understand
from roc_report.stats.metrics import METRICS

CALIBRATION = ("brier", "intercept", "slope")
MODEL_FIGURES = ("auc", "partial_auc", "average_precision", *CALIBRATION, "n")
LOWER_IS_BETTER = ("brier", "error_rate", "false_positive_rate", "false_negative_rate", "lr_negative")
WITHOUT_INTERVAL = ("partial_auc", "average_precision", "n", *(name for name in METRICS if not METRICS[name].interval))
CheckedFigure = Literal[(*MODEL_FIGURES, "threshold", *METRICS)]  # type: ignore[valid-type]


class CheckEntry(Part):
    model: Text = Field(description="The model's name.")
    metric: CheckedFigure
    cutoff: WrittenCutoff | None = Field(default=None, description="As in the model. Needed if it has several.")
    bound: Literal["value", "low", "high"] = Field(
        default="value", description="The figure, or a confidence limit of it."
    )
    at_least: float | None = None
    at_most: float | None = None
    max_drop: float | None = Field(
        default=None, ge=0, description="The most it may fall since the last run in --history."
    )

    max_rise: float | None = Field(default=None, ge=0, description="The most it may rise since that run.")

    @model_validator(mode="after")
    def _requires_something(self) -> Self:
        if (self.at_least, self.at_most, self.max_drop, self.max_rise) == (None,) * 4:
            raise ValueError("this check requires nothing. Give at_least, at_most, max_drop or max_rise.")
        if self.metric in LOWER_IS_BETTER and self.max_drop is not None and self.max_rise is None:
            raise ValueError(f"a drop in {self.metric} is an improvement. Use max_rise to bound its worsening.")
        if self.bound != "value" and self.metric in WITHOUT_INTERVAL:
            raise ValueError(f"{self.metric} has no confidence interval. Remove bound.")
        return self

    def rule(self, levels: list[str] | None) -> str | None:
        cutoff = None if self.cutoff is None else understand(self.cutoff, levels)
        return cutoff.text if cutoff else None
