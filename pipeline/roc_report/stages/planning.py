"""Hold the config against the data's header. This loads little, so that most mistakes are reported at once."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from roc_report.config.loading import ConfigFile
from roc_report.config.schema import Config, ValidationPlan
from roc_report.dataset.data import INDEPENDENT, Dataset, Origin
from roc_report.dataset.rows import Classes, Outcome
from roc_report.errors import InputError, Problems, quoted, refuse, suggestion
from roc_report.models.specs import KeyPath, ModelSpec, Planner, typed_columns
from roc_report.stages.check_plans import check_references

if TYPE_CHECKING:
    import pandas


class Plan(NamedTuple):
    file: ConfigFile
    data: Dataset
    specs: list[ModelSpec]


def outcome_of(config: Config) -> Outcome:
    return Outcome(config.outcome, config.positive_class, config.negative_class, config.class_names)


def plan(file: ConfigFile, frame: "pandas.DataFrame | None") -> Plan:
    config, problems = file.config, Problems(file.problems)
    with problems.gathering():
        planned = _plan(file, frame, problems)
        if not problems.found:
            return planned
        # Misspelt labels belong in the same list of mistakes. Mostly the first rows show that there are none.
        data, labels = planned.data, [*config.positive_class, *(config.negative_class or ()), *config.class_names]
        if not data.main.starts_with_labels(data.require(config.outcome, file.place("outcome")), labels):
            data.load(only=[config.outcome])
            Classes.of(data, outcome_of(config))
    raise InputError(*problems.found)


def study_columns(file: ConfigFile) -> list[tuple[str, KeyPath]]:
    config, plan = file.config, file.config.validation
    named: list[tuple[str | None, KeyPath]] = [
        (getattr(config, key), (key,)) for key in ("outcome", "cluster", "count")
    ]
    if isinstance(plan, ValidationPlan):
        named += [(getattr(plan, key), ("validation", key)) for key in ("folds_column", "split_column")]
    named += [(column, ("subgroups", index)) for index, column in enumerate(config.subgroups)]
    return [(column, path) for column, path in named if column and (column, path) != (INDEPENDENT, ("cluster",))]


def _plan(file: ConfigFile, frame: "pandas.DataFrame | None", problems: Problems) -> Plan:
    config, named = file.config, study_columns(file)
    if config.templates and not (file.folder / config.templates).is_dir():
        problems.add(file.place("templates"), f"no folder {quoted(config.templates)}. Give a path from the config.")
    origins = [Origin(config.dataset, file.folder, partial(file.place, "dataset"), frame)]
    if isinstance(config.validation, ValidationPlan) and (external := config.validation.external):
        origins.append(Origin(external, file.folder, partial(file.place, "validation", "external")))
    typed = [column for column, _ in named] + typed_columns(config.models)
    data = Dataset(origins, file.place, typed, cluster=config.cluster)
    reserved: dict[str, str] = {}
    for column, path in named:
        with problems.gathering():
            name = data.require(column, file.place(*path))
            if reserved.get(name) == "outcome":
                raise refuse(file.place(*path), f"{quoted(column)} is the outcome. Name another column here.")
            if path[0] != "subgroups":
                reserved[name] = str(path[0])
    data.check_keep(problems)
    planner = Planner(file, data, reserved, problems)
    specs = planner.specs()
    if not file.problems:
        check_references(file, specs, problems)
        names = [spec.name for spec in specs]
        if config.reference and config.reference not in names:
            remedy = suggestion(config.reference, names)
            problems.add(file.place("reference"), f"no model {quoted(config.reference)}. {remedy}")
    return Plan(file, data, specs)
