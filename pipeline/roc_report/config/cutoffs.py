"""A cutoff as a config writes it."""

import math
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, WithJsonSchema, model_validator

from roc_report.config.base import Part, Share, Text, either
from roc_report.stats.metrics import METRICS
from roc_report.stats.rules import RULES, Rule

MAXIMIZABLE = tuple(name for name, metric in METRICS.items() if metric.maximizable)


class Cost(Part):
    false_negative: float = Field(gt=0, le=1e12)
    false_positive: float = Field(gt=0, le=1e12)


class RuleWithSetting(Part):
    maximize: Literal[MAXIMIZABLE] | None = None  # type: ignore[valid-type]
    min_sensitivity: Share | None = None
    min_specificity: Share | None = None
    top: Share | None = None
    cost: Cost | None = None

    @model_validator(mode="after")
    def _is_one_rule(self) -> Self:
        if len(self.model_dump(exclude_none=True)) != 1:
            raise ValueError("a cutoff is one rule, such as {min_sensitivity: 0.9}. Give each its own list item.")
        return self


WORDS = [name for name in RULES if name not in RuleWithSetting.model_fields]
_Word = Annotated[Text, WithJsonSchema({"anyOf": [{"enum": [*WORDS]}, {"type": "number"}, {"type": "string"}]})]
WrittenCutoff = Annotated[_Word | RuleWithSetting, either(_Word, RuleWithSetting)]


class CutoffSpec(NamedTuple):
    text: str
    """The same for every way of writing the cutoff."""
    rule: Rule | None = None
    threshold: float = math.nan


def number_text(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")


def constraint(name: str, least: float) -> CutoffSpec:
    return CutoffSpec(f"{name}: {number_text(least)}", Rule(name, (least,)))


def parse_cutoff(written: str | RuleWithSetting, levels: list[str] | None) -> CutoffSpec | None:
    """None for a word that is no number, rule or level. Among levels that are words, a number is a position."""
    if isinstance(written, RuleWithSetting):
        [(name, setting)] = written.model_dump(exclude_none=True).items()
        if name == "maximize":
            return CutoffSpec(f"maximize: {setting}", Rule(setting))
        if name == "cost":
            costs = tuple(setting.values())
            return CutoffSpec(f"cost: {' to '.join(map(number_text, costs))}", Rule(name, costs))
        return constraint(name, setting)
    word, threshold = written.strip().casefold(), _number(written)
    for position, level in enumerate(levels or [], 1):
        if word == level.strip().casefold() or threshold == _number(level):
            return CutoffSpec(level, threshold=position)
    if word in WORDS:
        return CutoffSpec(word, Rule(word))
    if levels:
        misleading = any(math.isfinite(_number(level)) and _number(level) != at for at, level in enumerate(levels, 1))
        if misleading or not 0 <= threshold <= len(levels) + 1:
            return None
    return CutoffSpec(number_text(threshold), threshold=threshold) if math.isfinite(threshold) else None


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
