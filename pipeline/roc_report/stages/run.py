"""The stages in reading order: screens, models, predictors, comparisons."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from typing import Any

from threadpoolctl import threadpool_limits

from roc_report.models.learner import Learner
from roc_report.results.models import Model, Screen
from roc_report.results.run import Results
from roc_report.results.study import Notice, Provenance, Timeline
from roc_report.stages import notices
from roc_report.stages.analysis import Analysis
from roc_report.stages.comparison import Pairing, compare
from roc_report.stages.division import Division
from roc_report.stages.evaluation import Evaluated, evaluate
from roc_report.stages.predictors import Profile, profile_labels, profile_numbers
from roc_report.stages.preparation import Prepared
from roc_report.stages.provenance import provenance, rows_record, study_record
from roc_report.stages.ranking import rank_models
from roc_report.stages.screening import FEATURED, screen
from roc_report.workers import Progress, Workers

MOST_DRAWN = 24


def run_stages(prepared: Prepared, progress: Progress, with_scores: bool) -> Analysis:
    # The last digits of a sum depend on how BLAS shares it among threads.
    with threadpool_limits(1, "blas"):
        return _run(prepared, Workers.for_rows(len(prepared.division.everyone), progress), with_scores)


def _run(prepared: Prepared, workers: Workers, with_scores: bool) -> Analysis:
    config, division = prepared.file.config, prepared.division
    screened, screens = _screens(prepared, workers)
    asked_for = {config.reference, *(check.model for check in config.checks)}
    brief = {name for name, model in screened.items() if not (model.detailed or name in asked_for)}
    featured = [learner for learner in prepared.learners if learner.spec.name not in brief]
    pairing = Pairing.of(featured, config.reference)

    evaluated, origin = _evaluate_all(featured, pairing, prepared, workers, with_scores)
    models = screened | {
        one.model.name: replace(one.model, screen=screened.get(one.model.name, one.model).screen) for one in evaluated
    }
    profiles = workers.map(operator.call, _profile_jobs(evaluated, division), "Describing the predictors")
    workers.progress("Comparing the models", 0, 1)
    compared = compare(evaluated, pairing, division.schemes[0], config.confidence, workers)
    ranking, ranked_on = rank_models([one.model for one in evaluated], compared.comparisons, pairing.reference)

    found = [*notices.of_study(prepared), *prepared.notices, *_selection(screens, division)]
    found += chain(*(each.notices for each in profiles), *(each.notices for each in evaluated), compared.notices)
    results = Results(
        title=config.title or f"Classification of {config.outcome}",
        author=config.author,
        study=study_record(prepared),
        rows=rows_record(prepared, featured),
        predictors=[profile.summary for profile in profiles],
        models=[models[learner.spec.name] for learner in prepared.learners],
        ranking=ranking,
        comparisons=compared.comparisons,
        reference=pairing.reference,
        overall_test=compared.overall,
        notices=list(dict.fromkeys(found)),
        notes={str(section): note for section, note in config.notes.items()},
        provenance=origin,
        screens=screens,
        timeline=_timeline(prepared, featured, workers),
        ranked_on=ranked_on,
    )
    return Analysis(
        results,
        {profile.summary.name: profile.drawing for profile in profiles[:MOST_DRAWN] if profile.drawing},
        {one.model.name: one.drawings for one in evaluated if one.drawings},
        {one.model.name: one.scores for one in evaluated if one.scores},
    )


def _evaluate_all(
    learners: list[Learner], pairing: Pairing, prepared: Prepared, workers: Workers, with_scores: bool
) -> tuple[list[Evaluated], Provenance]:
    """Fits take longest, so they start first, and share their folds among threads. The data are hashed meanwhile."""
    single = replace(workers, threads=workers.threads // len(learners))

    def judge(learner: Learner) -> Evaluated:
        own = workers if learner.traits.fitted else single
        return evaluate(learner, pairing.nested[learner.spec.name], prepared, own, with_scores)

    queue = sorted(learners, key=lambda learner: not learner.traits.fitted)
    jobs: list[Callable[[], Any]] = [*(partial(judge, learner) for learner in queue), partial(provenance, prepared)]
    *finished, origin = workers.map(operator.call, jobs, "Judging the models")
    return sorted(finished, key=lambda one: learners.index(one.learner)), origin


def _screens(prepared: Prepared, workers: Workers) -> tuple[dict[str, Model], list[Screen]]:
    """Each `each` is a family of its own."""
    columns: list[Any] = [learner for learner in prepared.learners if learner.screens]
    found = [
        screen(list(family), prepared.division, workers) for _, family in groupby(columns, lambda one: one.spec.index)
    ]
    return {model.name: model for models, _ in found for model in models}, [whole for _, whole in found if whole]


def _profile_jobs(evaluated: Sequence[Evaluated], division: Division) -> list[Callable[[], Profile]]:
    """One for each column. A column that is a model of its own has been sorted already."""
    name_of, jobs = division.everyone.data.header_name, dict[str, Callable[[], Profile]]()
    ready = {name_of(one.model.columns[0]): one.profile for one in reversed(evaluated) if one.profile}
    for one in evaluated:
        for column in one.model.columns:
            if name_of(column) in ready:
                job = partial(ready.__getitem__, name_of(column))
            elif column in one.learner.categories:
                job = partial(profile_labels, column, division, one.model.levels)
            else:
                job = partial(profile_numbers, column, division, len(jobs) < MOST_DRAWN)
            jobs.setdefault(name_of(column), job)
    return list(jobs.values())


def _timeline(prepared: Prepared, featured: Sequence[Learner], workers: Workers) -> Timeline | None:
    if (periods := prepared.periods) is None:
        return None
    columns = {column: column in one.categories for one in featured for column in one.spec.columns}
    drifts = workers.map(lambda column: periods.predictor_drift(column, columns[column]), list(columns))
    return periods.timeline(
        prepared.division.everyone, dict(zip(columns, drifts, strict=True)), prepared.file.config.confidence
    )


def _selection(screens: Sequence[Screen], division: Division) -> list[Notice]:
    if not (screened := sum(each.columns for each in screens if each.columns > FEATURED)):
        return []
    text = f"The columns shown in full were picked as the best of {screened:,}. Picking them flatters "
    if division.schemes[0].independent:
        text += "their training figures. The test set took no part in the choice."
    else:
        text += (
            "all their own figures, cross-validated ones too. Only the screen’s AUC and adjusted p-values allow for it."
        )
    return [Notice("selected", None, text, "screen", serious=True)]
