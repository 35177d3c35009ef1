"""Load the data and hold the models against it. The last of a user's mistakes are found here, before any figure."""

from dataclasses import dataclass, replace

from roc_report.config.loading import ConfigFile
from roc_report.dataset.rows import UsedRows, used_rows
from roc_report.dataset.suitability import why_no_category, why_passed_over
from roc_report.errors import InputError, Problems, listed, quoted, refuse
from roc_report.models.design import Design
from roc_report.models.inputs import check_values, present_rows
from roc_report.models.sample import Sample
from roc_report.models.specs import ModelSpec
from roc_report.stages.planning import Plan, outcome_of, study_columns
from roc_report.stages.results import Notice, Validation
from roc_report.stages.validation import arrange
from roc_report.stats.arrays import Flags


@dataclass(frozen=True)
class Prepared:
    file: ConfigFile
    used: UsedRows
    sample: Sample
    validation: Validation
    specs: list[ModelSpec]
    present: dict[str, Flags | None]
    """By model: the sample's rows that have its columns, or None where all do."""
    notices: list[Notice]

    def sample_of(self, spec: ModelSpec) -> Sample:
        return self.sample.where(self.present[spec.name])


def prepare(plan: Plan) -> Prepared:
    (file, data, specs), problems = plan, Problems()
    data.load()
    with problems.gathering():
        required = [column for column, path in study_columns(file) if path[0] == "validation"]
        used = used_rows(data, outcome_of(file.config), file.config.count, required)
        sample, validation, notices = arrange(file.config, used)
    if problems.found:
        for column in dict.fromkeys(
            column for spec in specs if not (spec.entry.levels or spec.swept) for column in spec.columns
        ):
            with problems.gathering():
                if not data.is_text(column):
                    data.numbers(column)
    problems.raise_any()
    for index, column in enumerate(file.config.subgroups):
        if finding := why_no_category(used, column):
            problems.add(file.place("subgroups", index), finding)
    specs, present, passed_over = _suit(specs, sample, used, problems)
    problems.raise_any()
    for why, columns in passed_over.items():
        if columns:
            notices.append(Notice("columns_left_out", None, f"Left out of `all` and `each` {why}: {listed(columns)}."))
    return Prepared(file, used, sample, validation, specs, present, notices)


def _suit(
    specs: list[ModelSpec], sample: Sample, used: UsedRows, problems: Problems
) -> tuple[list[ModelSpec], dict[str, Flags | None], dict[str, list[str]]]:
    """The models that can be built, their rows, and the swept-up columns that had to be passed over."""
    data, suited, present = sample.data, [], {}
    passed_over: dict[str, list[str]] = {}

    def pass_over(column: str, why: str) -> bool:
        if column not in passed_over.setdefault(why, []):
            passed_over[why].append(column)
        return True

    def unsuited(column: str, spec: ModelSpec) -> bool:
        why = why_passed_over(used, column, numbers_only=spec.screened)
        return why is not None and pass_over(column, why)

    for spec in specs:
        with problems.gathering():
            if spec.swept:
                terms = tuple(term for term in spec.terms if not unsuited(term.columns[0], spec))
                if not terms:
                    continue
                spec = spec if terms == spec.terms else replace(spec, terms=terms)
            present[spec.name] = present_rows(spec, sample)
            own = sample.where(present[spec.name])
            if not (cases := own.cases[own.training]).has_both:
                if spec.swept and spec.screened and pass_over(spec.columns[0], "for want of values in both classes"):
                    continue
                raise _one_class(spec, sample, cases.positives, cases.negatives)
            check_values(spec, own, used)
            if spec.kind == "logistic":
                Design(spec, own, [own.training])
            suited.append(spec)
    built = {spec.index for spec in suited}
    if not problems.found:
        for index in sorted({spec.index for spec in specs} - built):
            problems.add(data.place("models", index), "no column of numbers is left for this model. Name one.")
    return suited, present, passed_over


def _one_class(spec: ModelSpec, sample: Sample, positives: int, negatives: int) -> InputError:
    gaps = [column for column in spec.columns if (sample.codes(column) < 0).any()]
    return refuse(
        sample.data.place("models", spec.index),
        f"with values missing in {listed(gaps)}, model {quoted(spec.name)} is left with {positives:,} positive and "
        f"{negatives:,} negative cases. It needs both classes: fill the gaps or leave the column out.",
    )
