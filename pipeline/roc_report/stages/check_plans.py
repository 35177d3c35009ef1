"""Refuse a declared check that has no figure to judge, before any data are read."""

from collections.abc import Sequence

from roc_report.config.checks import CALIBRATION, MODEL_FIGURES, CheckEntry
from roc_report.config.loading import ConfigFile
from roc_report.config.model import PROBABILITY_KINDS
from roc_report.errors import Problems, quoted, suggestion
from roc_report.models.specs import ModelSpec


def check_references(file: ConfigFile, specs: Sequence[ModelSpec], problems: Problems) -> None:
    by_name = {spec.name: spec for spec in specs}
    for index, entry in enumerate(file.config.checks):
        if entry.model not in by_name:
            key, message = "model", f"no model {quoted(entry.model)}. {suggestion(entry.model, by_name)}"
        else:
            key, message = _mistake(entry, by_name[entry.model], file)
        if message:
            problems.add(file.place("checks", index, key), message)


def _mistake(entry: CheckEntry, spec: ModelSpec, file: ConfigFile) -> tuple[str, str]:
    rules = [cutoff.text for cutoff in spec.cutoffs]
    if entry.metric == "partial_auc" and not file.config.partial_auc:
        return "metric", "there is no partial AUC to check. Give its range with `partial_auc`."
    if entry.metric in CALIBRATION and spec.kind not in PROBABILITY_KINDS:
        return (
            "metric",
            f"{quoted(spec.name)} gives no probabilities, so it has no {entry.metric}. Check another figure.",
        )
    if entry.metric in MODEL_FIGURES:
        return "cutoff", f"{entry.metric} does not depend on a cutoff. Remove it." if entry.cutoff else ""
    if entry.cutoff is None:
        several = f"{quoted(spec.name)} has several cutoffs. Say which with `cutoff`. {suggestion('', rules)}"
        return "metric", several if len(rules) > 1 else ""
    rule = entry.rule(spec.entry.levels) or str(entry.cutoff)
    return (
        "cutoff",
        "" if rule in rules else f"{quoted(spec.name)} has no cutoff {quoted(rule)}. {suggestion(rule, rules)}",
    )
