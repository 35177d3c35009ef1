"""The stages in reading order: screen, models, predictors, comparisons."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count
from typing import Any

from threadpoolctl import threadpool_limits

from roc_report.models.inputs import categories
from roc_report.models.specs import ModelSpec
from roc_report.stages import notices
from roc_report.stages.analysis import Analysis
from roc_report.stages.comparison import Pairing, compare
from roc_report.stages.evaluation import Evaluated, evaluate
from roc_report.stages.predictors import Profile, profile_labels, profile_numbers
from roc_report.stages.preparation import Prepared
from roc_report.stages.provenance import provenance
from roc_report.stages.results import LeftOut, Model, Notice, Results, Rows, Study
from roc_report.stages.screening import FEATURED, batches, ranked_screens, screen
from roc_report.stages.workers import Workers

Progress = Callable[[str, int, int], None]
"""Told of a stage, the steps of it that are done, and how many it has."""

MOST_DRAWN = 24


def run_stages(prepared: Prepared, progress: Progress, with_scores: bool = False) -> Analysis:
    # The last digits of a sum depend on how BLAS shares it among threads.
    with threadpool_limits(1, "blas"):
        return _run(prepared, progress, with_scores)


def _run(prepared: Prepared, progress: Progress, with_scores: bool) -> Analysis:
    config, workers = prepared.file.config, Workers.for_rows(len(prepared.sample.row))

    def each(stage: str, jobs: Sequence[Callable[[], Any]]) -> list[Any]:
        done = count(1)

        def tracked(job: Callable[[], Any]) -> Any:
            result = job()
            progress(stage, next(done), len(jobs))
            return result

        if jobs:
            progress(stage, 0, len(jobs))
        return workers.map(tracked, jobs)

    columns = [spec for spec in prepared.specs if spec.screened]
    screens = [partial(screen, batch, prepared) for batch in batches(columns, len(prepared.sample.row))]
    models = ranked_screens(columns, list(chain.from_iterable(each("Screening", screens))))
    asked_for = {config.reference, *(check.model for check in config.checks)}
    featured = [
        spec for spec in prepared.specs if not spec.screened or models[spec.name].detailed or spec.name in asked_for
    ]
    pairing = Pairing.of(featured, prepared)
    nested = {featured[index].name for pair in pairing.larger for index in pair}
    # Fits take longest, so they start first.
    queue = sorted(featured, key=lambda spec: spec.kind != "logistic")
    spare = Workers(workers.threads // len(queue))
    jobs: list[Callable[[], Any]] = [
        partial(evaluate, spec, prepared, spec.name in nested, with_scores, spare) for spec in queue
    ]
    *finished, origin = each("Judging the models", [*jobs, partial(provenance, prepared.file, prepared.sample.data)])
    evaluated: list[Evaluated] = sorted(finished, key=lambda one: featured.index(one.spec))
    for one in evaluated:
        models[one.spec.name] = replace(one.model, screen=models[one.spec.name].screen if one.spec.screened else None)
    profiles: list[Profile] = each("Describing the predictors", _profile_jobs(evaluated, prepared))
    progress("Comparing the models", 0, 1)
    compared = compare(evaluated, pairing, prepared, workers)

    found = [*notices.of_study(prepared), *prepared.notices, *_selection(columns, prepared)]
    found += [notice for one in evaluated for notice in one.notices] + compared.notices
    found += [Notice(code, None, text, "data", serious) for code, text, serious in prepared.used.remarks()]
    ranking = sorted((one.model for one in evaluated), key=_standing, reverse=True)
    results = Results(
        title=config.title or f"Classification of {config.outcome}",
        author=config.author,
        study=_study(prepared),
        rows=_rows(prepared, featured),
        predictors=[profile.summary for profile in profiles],
        models=[models[spec.name] for spec in prepared.specs],
        ranking=[model.name for model in ranking],
        comparisons=compared.comparisons,
        reference=pairing.reference,
        overall_test=compared.overall,
        notices=list(dict.fromkeys(found)),
        notes={str(section): note for section, note in config.notes.items()},
        provenance=origin,
    )
    return Analysis(
        results,
        {profile.summary.name: profile.drawing for profile in profiles[:MOST_DRAWN]},
        {one.spec.name: one.drawings for one in evaluated if one.drawings},
        scores={one.spec.name: one.scores for one in evaluated if one.scores},
    )


def _standing(model: Model) -> tuple[bool, bool, float]:
    auc = model.lead.auc.value
    return auc is not None, model.validated is not None, round(auc or 0, 12)


def _profile_jobs(evaluated: Sequence[Evaluated], prepared: Prepared) -> list[Callable[[], Profile]]:
    """One for each column. A column that is a model of its own has been sorted already."""
    sample = prepared.sample
    jobs: dict[str, Callable[[], Profile]] = {}
    ready = {sample.data.header_name(one.spec.columns[0]): one.profile for one in reversed(evaluated) if one.profile}
    for one in evaluated:
        as_labels = categories(one.spec, sample)
        for column in one.spec.columns:
            name = sample.data.header_name(column)
            if name in ready:
                job = partial(ready.__getitem__, name)
            elif column in as_labels:
                job = partial(profile_labels, column, sample, one.spec.entry.levels)
            else:
                job = partial(profile_numbers, column, sample)
            jobs.setdefault(name, job)
    return list(jobs.values())


def _selection(columns: Sequence[ModelSpec], prepared: Prepared) -> list[Notice]:
    sizes = [sum(spec.index == index for spec in columns) for index in {spec.index for spec in columns}]
    if not (screened := sum(size for size in sizes if size > FEATURED)):
        return []
    text = f"The columns shown in full were picked as the best of {screened:,}. Picking them flatters "
    if prepared.sample.has_test_set:
        text += "their training figures. The test set took no part in the choice."
    else:
        text += "all their figures, cross-validated ones too. Trust the adjusted p-values, and confirm on new data."
    return [Notice("selected", None, text, "screen", serious=True)]


def _study(prepared: Prepared) -> Study:
    config, classes, tables = prepared.file.config, prepared.used.classes, prepared.sample.data.tables
    sides = classes.positive, classes.negative or []
    positive, negative = ([classes.labels.names[code] for code in codes] for codes in sides)
    names = [
        " or ".join(dict.fromkeys(classes.names.get(code, classes.labels.names[code]) for code in codes))
        for codes in sides
    ]
    return Study(
        config.outcome,
        names[0],
        names[1],
        positive,
        negative,
        prepared.validation,
        config.confidence,
        config.resamples,
        config.seed,
        prepared.used.cluster,
        config.count,
        config.prevalence,
        [f"{table.name}: {note}" if len(tables) > 1 else note for table in tables for note in table.notes()],
    )


def _rows(prepared: Prepared, featured: Sequence[ModelSpec]) -> Rows:
    cases = prepared.sample.cases
    left_out = [LeftOut(each.reason, None, each.positive, each.negative, each.other) for each in prepared.used.excluded]
    for spec in featured:
        if (present := prepared.present[spec.name]) is not None:
            lost = cases[~present]
            reason = f"{spec.columns[0]} is missing" if len(spec.columns) == 1 else "one of its columns is missing"
            left_out.append(LeftOut(reason, spec.name, lost.positives, lost.negatives, 0))
    clusters = None if cases.cluster is None else int(cases.cluster.max()) + 1
    size, read = prepared.sample.data.size, prepared.used.read
    return Rows(size, read, cases.n, cases.positives, cases.negatives, cases.positives / cases.n, clusters, left_out)
