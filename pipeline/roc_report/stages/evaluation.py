"""One model from end to end: learn it, choose its cutoffs, and judge both on cases that they never saw."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from roc_report.models.cutoffs import Choice, worded
from roc_report.models.learner import Learner
from roc_report.models.scales import Scale
from roc_report.models.stored import stored
from roc_report.results.figures import Figures
from roc_report.results.models import GridPoint, Model
from roc_report.results.study import Notice
from roc_report.stages import drawings, explorer, notices
from roc_report.stages.analysis import Distribution, ModelDrawings, Scores
from roc_report.stages.bands import Bands
from roc_report.stages.division import Division
from roc_report.stages.measures import Measurer
from roc_report.stages.period_figures import by_period
from roc_report.stages.predictors import Profile, summary_of_numbers
from roc_report.stages.preparation import Prepared
from roc_report.stats.arrays import Flags, Floats, Ints
from roc_report.stats.auc import row_wins
from roc_report.stats.estimate import ChiSquare
from roc_report.validation.cutoff_intervals import with_intervals
from roc_report.validation.predictions import Predictions
from roc_report.validation.schemes import TestSet
from roc_report.validation.training import Trained
from roc_report.workers import Workers


class RanksAndCalls(NamedTuple):
    """What comparisons need of a model's leading predictions. The rest would take too much memory to keep."""

    level: Ints | None
    """To be ranked again among the entries that two models share."""
    wins: Ints | Floats | None
    """In its place, where all models are judged on all the entries at once."""
    called: Flags
    among: Flags | None
    degrees: int


@dataclass(frozen=True)
class Evaluated:
    learner: Learner
    model: Model
    judged: RanksAndCalls | None
    """None where its own rows are too few to be held out."""
    nested_tests: dict[str, ChiSquare | None]
    """By the name of the smaller model."""
    notices: list[Notice]
    drawings: ModelDrawings | None = None
    profile: Profile | None = None
    scores: Scores | None = None


def evaluate(
    learner: Learner, nested: Sequence[Learner], prepared: Prepared, workers: Workers, with_scores: bool
) -> Evaluated:
    spec, division = learner.spec, prepared.division
    trained = Trained.on(learner, division.training)
    fitted, own = trained.whole.fitted, trained.apparent
    judged = [scheme.predict(trained, workers) for scheme in division.schemes]
    lead, refits = judged[0] or own, judged[-1].refits if judged[-1] else ()
    counted = own if lead.whole else lead
    held_out = [each if each and each.basis != own.basis else None for each in judged]

    def cutoffs_and_figures() -> tuple[list[Choice], dict[int, Floats], list[Any]]:
        choices, resampled = with_intervals(trained)
        choices = [worded(choice, fitted.scale, [own.ranking.table, counted.ranking.table]) for choice in choices]
        return choices, resampled, _figures(trained, choices, [own, *held_out], prepared)

    summary = partial(learner.summary, trained.sample, trained.whole, refits, workers)
    jobs: list[Callable[[], Any]] = [
        cutoffs_and_figures,
        summary,
        *(partial(fitted.test_against, each) for each in nested),
    ]
    (choices, resampled, figures), fit, *tests = workers.map(operator.call, jobs)
    learnt, imputation = stored(fitted, choices[spec.main_cutoff].cut), learner.imputation(division.everyone)
    model = model_record(learner, fitted.scale, *figures, learnt=learnt, imputation=imputation, fit=fit)
    test = division.test and division.test.where(learner.usable(division.test))
    result = Evaluated(
        learner,
        model,
        _ranks_and_calls(lead, spec.main_cutoff, prepared.shares_rows) if judged[0] else None,
        {smaller.spec.name: found for smaller, found in zip(nested, tests, strict=True)},
        learner.notices(trained.sample, fitted, refits, test) + notices.of_model(model, lead, learner, prepared),
    )
    if not spec.traits.ranks:
        return result
    drawn = drawings.of_model(model, trained, lead, resampled)
    return replace(
        result,
        model=replace(model, grid=_grid(model, counted, fitted.scale, choices, drawn.distribution, division.unit)),
        drawings=drawn,
        profile=_profile(trained, division, drawn.distribution),
        scores=_scores(model, counted, fitted.scale, division.unit) if with_scores else None,
    )


def _grid(
    model: Model, counted: Predictions, scale: Scale, choices: list[Choice], spread: Distribution, unit: float | None
) -> list[GridPoint]:
    """Empty on rows that the model learnt by heart, where every cutoff looks excellent."""
    if model.traits.flexible and not model.on_test_set:
        return []
    named = [(choice, cutoff.label) for choice, cutoff in zip(choices, model.apparent.cutoffs, strict=False)]
    return explorer.grid(counted.ranking.table, scale, spread, named, unit)


def _scores(model: Model, counted: Predictions, scale: Scale, unit: float | None) -> Scores:
    return Scores(counted.ranking.table.times(unit), scale, counted.sample if model.fit else None)


def _figures(trained: Trained, choices: list[Choice], bases: list[Predictions | None], prepared: Prepared) -> list[Any]:
    spec, scale = trained.learner.spec, trained.whole.fitted.scale
    bands = Bands.of(spec.bands, trained.choosing.table, scale) if spec.bands else None
    measurer = Measurer(trained, choices, prepared.division.unit, bands)
    periods = by_period(prepared.periods, measurer, bases) if prepared.periods else [[]] * len(bases)
    return [
        each and replace(measurer.figures(each, prepared.subgroups), periods=list(own))
        for each, own in zip(bases, periods, strict=True)
    ]


def _profile(trained: Trained, division: Division, drawing: Distribution) -> Profile | None:
    """Where the scores are a column's own values on all the rows, it need not be sorted again."""
    spec = trained.learner.spec
    if spec.traits.fitted or spec.levels or division.test:
        return None
    table = drawings.as_shown(trained.ranking.table, trained.whole.fitted.scale)
    return Profile(summary_of_numbers(spec.columns[0], table, trained.sample.cases, division.everyone.cases), drawing)


def model_record(
    learner: Learner,
    scale: Scale,
    apparent: Figures,
    validated: Figures | None = None,
    cross_validated: Figures | None = None,
    **more: Any,
) -> Model:
    spec = learner.spec
    return Model(
        spec.name,
        learner.kind,
        spec.columns,
        [term.name for term in spec.terms],
        scale.label,
        "lower" if scale.sign < 0 else "higher",
        learner.learns and not spec.traits.fitted,
        spec.entry.inclusive,
        spec.levels,
        apparent,
        validated,
        validated is not None and validated.basis == TestSet.basis,
        spec.main_cutoff,
        traits=learner.traits,
        cross_validated=cross_validated,
        **more,
    )


def _ranks_and_calls(predictions: Predictions, cutoff: int, shares_rows: bool) -> RanksAndCalls:
    ranking = predictions.ranking
    wins = row_wins(ranking.table, ranking.level, ranking.cases) if shares_rows else None
    return RanksAndCalls(
        None if shares_rows else ranking.level, wins, predictions.calls[cutoff], predictions.among, ranking.degrees
    )
