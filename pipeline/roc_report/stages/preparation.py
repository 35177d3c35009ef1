"""Load the data and hold the models against it. The last of a user's mistakes are found here, before any figure."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from roc_report.config.loading import ConfigFile
from roc_report.dataset.data import Dataset
from roc_report.dataset.rows import UsedRows, used_rows
from roc_report.dataset.suitability import why_no_category, why_passed_over
from roc_report.errors import Problems, listed, quoted, refuse
from roc_report.models.learner import Learner, ModelSpec
from roc_report.results.study import Notice
from roc_report.stages.check_plans import require_parts
from roc_report.stages.division import Division, divide, required_columns
from roc_report.stages.periods import Periods
from roc_report.stages.planning import Plan, outcome_of
from roc_report.validation.predictions import Grouping


@dataclass(frozen=True)
class Prepared:
    file: ConfigFile
    used: UsedRows
    division: Division
    learners: list[Learner]
    subgroups: list[Grouping]
    periods: Periods | None
    notices: list[Notice]

    @cached_property
    def shares_rows(self) -> bool:
        """Whether every comparison is of all the judged rows at once, each taken once."""
        scheme = self.division.schemes[0]
        is_once = scheme.independent or scheme.judged is scheme.training
        return is_once and scheme.fold is None and all(learner.present is None for learner in self.learners)


def prepare(plan: Plan) -> Prepared:
    (file, data, specs), problems = plan, Problems()
    config = file.config
    if config.time:
        data.date_formats[data.header_name(config.time.column)] = config.time.format
    data.load()
    with problems.gathering():
        used = used_rows(data, outcome_of(config), config.count, required_columns(config, data))
        division = divide(config, used)
        periods = Periods.of(config.time, division) if config.time else None
    if problems.found:
        _read_numbers(data, specs, problems)
    problems.raise_any()
    for index, column in enumerate(config.subgroups):
        if finding := why_no_category(used, column):
            problems.add(file.place("subgroups", index), finding)
    learners, notices = _learners(plan, used, division, problems)
    problems.raise_any()
    subgroups = [division.grouping(each, data.labels(each).names, data.labels(each).codes) for each in config.subgroups]
    levels = [f"{grouping.column}={name}" for grouping in subgroups for name in grouping.names]
    require_parts(file, levels, periods.grouping.names if periods else [])
    return Prepared(file, used, division, learners, subgroups, periods, division.notices + notices)


def _read_numbers(data: Dataset, specs: list[ModelSpec], problems: Problems) -> None:
    """So that the predictors' bad cells are in the same list of mistakes."""
    named = (column for spec in specs if not (spec.levels or spec.swept) for column in spec.columns)
    for column in dict.fromkeys(named):
        with problems.gathering():
            if not data[column].is_text:
                data.numbers(column)


def _learners(plan: Plan, used: UsedRows, division: Division, problems: Problems) -> tuple[list[Learner], list[Notice]]:
    learners: list[Learner] = []
    passed_over: dict[str, dict[str, None]] = defaultdict(dict)
    for spec in plan.specs:
        with problems.gathering():
            learners += filter(None, [_learner(spec, used, division, passed_over)])
    if not problems.found:
        for index in sorted({spec.index for spec in plan.specs} - {learner.spec.index for learner in learners}):
            problems.add(plan.file.place("models", index), "no column of numbers is left for this model. Name one.")
    texts = (f"Left out of `all` and `each` {why}: {listed(columns)}." for why, columns in passed_over.items())
    return learners, [Notice("columns_left_out", None, text) for text in texts]


def _learner(
    spec: ModelSpec, used: UsedRows, division: Division, passed_over: dict[str, dict[str, None]]
) -> Learner | None:
    """Swept-up columns that do not suit are noted in `passed_over`, by reason. None where no column is left."""
    if spec.swept:
        reasons = {term: why_passed_over(used, term.name, numbers_only=spec.screened) for term in spec.terms}
        for term, why in reasons.items():
            if why:
                passed_over[why][term.name] = None
        if not (terms := tuple(term for term, why in reasons.items() if not why)):
            return None
        spec = spec if terms == spec.terms else replace(spec, terms=terms)
    learner, training, everyone = spec.kind(spec, used), division.training, division.everyone
    if not (cases := training.where(learner.usable(training)).cases).has_both:
        if spec.swept and spec.screened:
            passed_over["for want of values in both classes"][spec.columns[0]] = None
            return None
        gaps = [column for column in spec.columns if training.of(learner.gaps(column)).any()]
        raise refuse(
            spec.place(),
            f"with values missing in {listed(gaps)}, model {quoted(spec.name)} is left with "
            f"{cases.positives:,} positive and {cases.negatives:,} negative cases. "
            "It needs both classes: fill the gaps or leave the column out.",
        )
    learner.check(everyone.where(learner.usable(everyone)))
    return learner
