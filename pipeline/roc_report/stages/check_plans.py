"""Refuse a declared check that has no figure to judge, or whose verdict is known before any figure is."""

from collections.abc import Iterator, Sequence

from roc_report.config.checks import LATEST, LATEST_COMPLETE, SETTLED_BY_FITTING, CheckEntry
from roc_report.config.loading import ConfigFile
from roc_report.config.schema import Config
from roc_report.errors import Problems, quoted, suggestion
from roc_report.models.learner import ModelSpec

Mistakes = Iterator[tuple[str, str]]
"""A check's key, and what is wrong with it. Only the first is reported, so each may take the earlier ones as passed."""


def check_references(file: ConfigFile, specs: Sequence[ModelSpec], problems: Problems) -> None:
    by_name = {spec.name: spec for spec in specs}
    for index, entry in enumerate(file.config.checks):
        if mistake := next(_mistakes(entry, by_name, file.config), None):
            problems.add(file.place("checks", index, mistake[0]), mistake[1])


def require_history(file: ConfigFile) -> None:
    """For a build that keeps none."""
    problems = Problems()
    for index, entry in enumerate(file.config.checks):
        if entry.needs_history:
            key = "max_drop" if entry.max_drop is not None else "max_rise" if entry.limits_change else "psi"
            other = f"remove {key}" if entry.limits_change else "name a period, as in `period: latest`"
            message = f"{key} compares with earlier runs, and none are kept. Add --history DIR, or {other}."
            problems.add(file.place("checks", index, key), message)
    problems.raise_any()


def require_parts(file: ConfigFile, subgroups: Sequence[str], periods: Sequence[str]) -> None:
    """Once the data are read: a misspelt level would get no verdict, night after night."""
    problems = Problems()
    for index, entry in enumerate(file.config.checks):
        for key, known in (("subgroup", subgroups), ("period", [LATEST, LATEST_COMPLETE, *periods])):
            if (name := getattr(entry, key)) and name not in known:
                message = f"the data have no {key} {quoted(name)}. {suggestion(name, known)}"
                problems.add(file.place("checks", index, key), message)
    problems.raise_any()


def _mistakes(entry: CheckEntry, specs: dict[str, ModelSpec], config: Config) -> Mistakes:
    if entry.model not in specs:
        yield "model", f"no model {quoted(entry.model)}. {suggestion(entry.model, specs)}"
    if entry.period and not config.time:
        yield "period", "there are no periods. Name the column of dates with `time`."
    if entry.subgroup and not config.subgroups:
        yield "subgroup", "there are no subgroups. Name their column under `subgroups`."
    yield from _of_figure(entry, specs[entry.model], config)
    if entry.figure.source == "cutoff":
        yield from _of_cutoff(entry, specs[entry.model], config)
    elif entry.cutoff is not None:
        yield "cutoff", f"{entry.metric} does not depend on a cutoff. Remove it."


def _of_figure(entry: CheckEntry, spec: ModelSpec, config: Config) -> Mistakes:
    name, metric, source, traits = quoted(spec.name), entry.metric, entry.figure.source, spec.traits
    if (source == "calibration" or metric == "net_benefit") and not traits.probabilities:
        yield "metric", f"{name} gives no probabilities, so it has no {metric}. Check another figure."
    if (source == "ranking" or metric == "threshold") and not traits.ranks:
        yield "metric", f"{name} gives no scores, so it has no {metric}. Check another figure."
    if metric == "partial_auc":
        if not config.partial_auc:
            yield "metric", "there is no partial AUC to check. Give its range with `partial_auc`."
        elif ends := config.partial_auc.specificity or config.partial_auc.sensitivity:
            yield from _foregone(entry, 0, round(ends[1] - ends[0], 12), "over the range given, the raw ")
    if config.validation != "none":
        return
    if (metric in SETTLED_BY_FITTING and traits.fitted) or (traits.flexible and source != "cases"):
        yield (
            "metric",
            f"with `validation: none`, {name} is judged on the rows that it was fitted to, where its {metric} looks "
            "right however bad the model is. Remove `validation: none`, or check another figure.",
        )
    if metric in ("auc", "gini") and spec.direction == "auto" and _judges_every_row(entry):
        yield from _foregone(entry, 0.5 * (metric == "auc"), 1, "with the direction read off these same rows, ")


def _of_cutoff(entry: CheckEntry, spec: ModelSpec, config: Config) -> Mistakes:
    name, cutoffs = quoted(spec.name), {cutoff.text: cutoff for cutoff in spec.cutoffs}
    if entry.cutoff is None and len(cutoffs) > 1:
        yield "metric", f"{name} has several cutoffs. Say which with `cutoff`. {suggestion('', cutoffs)}"
    text = spec.cutoffs[0].text if entry.cutoff is None else entry.rule(spec.levels) or str(entry.cutoff)
    if text not in cutoffs:
        yield "cutoff", f"{name} has no cutoff {quoted(text)}. {suggestion(text, cutoffs)}"
    rule = cutoffs[text].rule
    if entry.metric == "threshold":
        if rule is None:
            yield (
                "metric",
                f"the cutoff {quoted(text)} is stated, so its threshold never moves and has no interval. "
                "Check a chosen cutoff, or this one's sensitivity or specificity.",
            )
        if entry.bound != "value" and not config.resamples:
            yield "bound", "with `resamples: 0` a threshold has no interval. Remove one of the two."
        if spec.traits.probabilities:
            yield from _foregone(entry, 0, 1, "for a probability, the ")
    elif rule and rule.name == f"min_{entry.metric}" and config.validation == "none" and _judges_every_row(entry):
        yield from _foregone(entry, rule.numbers[0], 1, "on the rows that chose this cutoff, ")


def _judges_every_row(entry: CheckEntry) -> bool:
    return entry.bound != "low" and not entry.period and not entry.subgroup


def _foregone(entry: CheckEntry, low: float, high: float, why: str) -> Mistakes:
    if mistake := entry.foregone(low, high, why):
        yield "metric", mistake
