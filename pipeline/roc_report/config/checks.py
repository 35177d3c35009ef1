"""A check as a config writes it, and what each figure can be."""

import math
from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from roc_report import limits
from roc_report.config.base import Part, Text
from roc_report.config.cutoffs import WrittenCutoff, parse_cutoff
from roc_report.stats.metrics import METRICS

LATEST, LATEST_COMPLETE = "latest", "latest_complete"


class Figure(NamedTuple):
    label: str
    source: Literal["cases", "ranking", "calibration", "cutoff"]
    low: float = 0
    high: float = 1
    interval: bool = True
    lower_is_better: bool = False
    within: tuple[str, ...] = ("period", "subgroup")
    """The parts of the data for which it is given too."""


def _of_matrix(name: str) -> Figure:
    signed = {"mcc": -1, "kappa": -1, "youden": -1, "net_benefit": -math.inf}
    errors = ("error_rate", "false_positive_rate", "false_negative_rate", "lr_negative")
    metric = METRICS[name]
    high = math.inf if metric.style == "ratio" else 1
    return Figure(name.replace("_", " "), "cutoff", signed.get(name, 0), high, bool(metric.interval), name in errors)


FIGURES = {
    "auc": Figure("AUC", "ranking"),
    "gini": Figure("Gini coefficient", "ranking", low=-1),
    "ks": Figure("KS statistic", "ranking"),
    "partial_auc": Figure("partial AUC", "ranking", interval=False, within=()),
    "average_precision": Figure("average precision", "ranking", interval=False, within=()),
    "psi": Figure("PSI", "ranking", high=math.inf, interval=False, lower_is_better=True, within=("period",)),
    "brier": Figure("Brier score", "calibration", lower_is_better=True),
    "intercept": Figure("calibration intercept", "calibration", -math.inf, math.inf),
    "slope": Figure("calibration slope", "calibration", -math.inf, math.inf),
    "observed_expected": Figure("ratio of observed to expected positives", "calibration", high=math.inf),
    "n": Figure("number of cases", "cases", high=math.inf, interval=False),
    "threshold": Figure("threshold", "cutoff", -math.inf, math.inf, within=()),
    **{name: _of_matrix(name) for name in METRICS},
}
SETTLED_BY_FITTING = ("intercept", "slope", "observed_expected")
"""On the rows that a model was fitted to, these are 0, 1 and 1 however bad it is."""
CheckedFigure = Literal[(*FIGURES,)]  # type: ignore[valid-type]


class CheckEntry(Part):
    model: Text = Field(description="The model's name.")
    metric: CheckedFigure
    cutoff: WrittenCutoff | None = Field(default=None, description="As in the model. Needed if it has several.")
    period: Text | None = Field(
        default=None, description="`latest`, `latest_complete`, or the name of a period, such as 2025-03."
    )
    subgroup: Text | None = Field(default=None, description="A column of `subgroups` and its level, as in sex=f.")
    bound: Literal["value", "low", "high"] = Field(
        default="value", description="The figure, or a confidence limit of it."
    )
    at_least: float | None = None
    at_most: float | None = None
    max_drop: float | None = Field(
        default=None, ge=0, description="The most it may fall since the last run in --history."
    )
    max_rise: float | None = Field(default=None, ge=0, description="The most it may rise since that run.")
    over: int = Field(
        default=1, ge=1, le=limits.RUNS_COMPARED, description="Measure a drop or rise from the median of so many runs."
    )
    min_positives: int | None = Field(default=None, ge=1, description="Give no verdict on fewer positive cases.")

    @property
    def figure(self) -> Figure:
        return FIGURES[self.metric]

    @property
    def limits_change(self) -> bool:
        return self.max_drop is not None or self.max_rise is not None

    @property
    def needs_history(self) -> bool:
        return self.limits_change or (self.metric == "psi" and not self.period)

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        figure = self.figure
        if self.at_least is None and self.at_most is None and not self.limits_change:
            raise ValueError("this check requires nothing. Give at_least, at_most, max_drop or max_rise.")
        if figure.lower_is_better and self.max_drop is not None and self.max_rise is None:
            raise ValueError(f"a drop in {self.metric} is an improvement. Use max_rise to bound its worsening.")
        if self.bound != "value" and not figure.interval:
            raise ValueError(f"{self.metric} has no confidence interval. Remove bound.")
        if "over" in self.model_fields_set and not self.limits_change:
            raise ValueError("over says which runs max_drop and max_rise are measured from. Add one, or remove over.")
        if self.period and self.subgroup:
            raise ValueError("a check judges a period or a subgroup. Remove one of them.")
        for part in ("period", "subgroup"):
            if getattr(self, part) and part not in figure.within:
                raise ValueError(f"{self.metric} is not given by {part}. Remove {part}, or check another figure.")
        if mistake := self.foregone(figure.low, figure.high):
            raise ValueError(mistake)
        return self

    def foregone(self, low: float, high: float, why: str = "") -> str:
        """Why the verdict is known beforehand, for a figure that lies from `low` to `high`. Empty if it is not."""
        floor = -math.inf if self.at_least is None else self.at_least
        ceiling = math.inf if self.at_most is None else self.at_most
        if floor > ceiling:
            return "at_least is above at_most, so this check cannot pass. Swap them."
        span = f"at least {low:g}" if math.isinf(high) else f"from {low:g} to {high:g}"
        known = f"{why}{self.metric} is {f'at most {high:g}' if math.isinf(low) else span}, so"
        remedy = "Write a share as a fraction: 0.9, not 90." if high == 1 and not why else "Choose another bound."
        # A lower limit never reaches the top of the range, nor an upper one its bottom.
        if (
            floor > high
            or ceiling < low
            or (self.bound, floor) == ("low", high)
            or (self.bound, ceiling) == ("high", low)
        ):
            return f"{known} this check cannot pass. {remedy}"
        steps = {"max_drop": self.max_drop, "max_rise": self.max_rise}
        idle = [key for key, step in steps.items() if step is not None and step >= high - low]
        # One side may be left open at the end of the range, as in {at_least: 0.9, at_most: 1}.
        bites = floor > low or ceiling < high or self.limits_change
        idle += ["at_least"] * (self.at_least is not None and (floor < low or not bites))
        idle += ["at_most"] * (self.at_most is not None and (ceiling > high or not bites))
        return f"{known} {idle[0]} cannot fail. {remedy}" if idle else ""

    def rule(self, levels: list[str] | None) -> str | None:
        cutoff = None if self.cutoff is None else parse_cutoff(self.cutoff, levels)
        return cutoff.text if cutoff else None
