"""Hold the config against the data's header. This loads little, so that most mistakes are reported at once."""

from functools import partial
from typing import Any, NamedTuple

from roc_report.config.document import KeyPath
from roc_report.config.loading import ConfigFile
from roc_report.config.schema import COLUMN_KEYS, Config
from roc_report.dataset.data import INDEPENDENT, Dataset, Origin
from roc_report.dataset.rows import Classes, Outcome
from roc_report.errors import InputError, Problems, quoted, refuse, suggestion
from roc_report.models.learner import ModelSpec
from roc_report.models.specs import Planner, typed_columns
from roc_report.stages.check_plans import check_references


class Plan(NamedTuple):
    file: ConfigFile
    data: Dataset
    specs: list[ModelSpec]


def outcome_of(config: Config) -> Outcome:
    return Outcome(
        config.outcome,
        config.positive_class,
        config.negative_class,
        config.class_names,
        censored=bool(config.follow_up),
    )


def plan(file: ConfigFile, frame: Any) -> Plan:
    config, problems = file.config, Problems(file.problems)
    with problems.gathering():
        planned = _plan(file, frame, problems)
        if not problems.found:
            return planned
        # Misspelt labels belong in the same list of mistakes, where reading them keeps no one waiting.
        if not planned.data.is_large:
            planned.data.require(config.outcome, file.place("outcome"))
            Classes.of(planned.data, outcome_of(config))
    raise InputError(*problems.found)


def _study_columns(config: Config) -> dict[KeyPath, str]:
    found: dict[KeyPath, str] = {}
    for path in (("outcome",), *COLUMN_KEYS):
        setting = getattr(config, path[0])
        column = getattr(setting, path[1], None) if path[1:] else setting
        if column and (path, column) != (("cluster",), INDEPENDENT):
            found[path] = column
    return found | {("subgroups", index): column for index, column in enumerate(config.subgroups)}


def _plan(file: ConfigFile, frame: Any, problems: Problems) -> Plan:
    config, named = file.config, _study_columns(file.config)
    if config.templates and not (file.folder / config.templates).is_dir():
        problems.add(file.place("templates"), f"no folder {quoted(config.templates)}. Give a path from the config.")
    if getattr(config.validation, "test_from", None) and not config.time:
        problems.add(file.place("validation", "test_from"), "test_from needs dates. Add `time: {column: …}`.")
    origins = [Origin(config.dataset, file.folder, partial(file.place, "dataset"), frame)]
    if external := getattr(config.validation, "external", None):
        origins.append(Origin(external, file.folder, partial(file.place, "validation", "external")))
    data = Dataset(origins, file.place, [*named.values(), *typed_columns(config.models)], config.derive, config.cluster)
    reserved = _reserved(file, data, named, problems)
    for column in config.derive:
        with problems.gathering():
            data.require(column, file.place("derive", column))
    data.require_keep(problems)
    specs = Planner(file, data, reserved, problems).specs()
    if not file.problems:
        check_references(file, specs, problems)
        names = [spec.name for spec in specs]
        if config.reference and config.reference not in names:
            remedy = suggestion(config.reference, names)
            problems.add(file.place("reference"), f"no model {quoted(config.reference)}. {remedy}")
    return Plan(file, data, specs)


def _reserved(file: ConfigFile, data: Dataset, named: dict[KeyPath, str], problems: Problems) -> dict[str, str]:
    """The role of each column that the study itself uses. Whatever an outcome is made from counts as the outcome."""
    reserved: dict[str, str] = {}
    for path, column in named.items():
        with problems.gathering():
            name, role = data.require(column, file.place(*path)), str(path[0])
            if role != "outcome" and name == data.require(file.config.outcome, file.place("outcome")):
                raise refuse(file.place(*path), f"{quoted(column)} is the outcome. Name another column here.")
            if role in ("outcome", "follow_up"):
                reserved |= dict.fromkeys([name, *data.inputs_of(column)], "outcome")
            elif role != "subgroups":
                reserved.setdefault(name, role)
    return reserved
