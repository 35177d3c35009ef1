"""A screen: every column's AUC, test and cutoff, and which columns earn the full treatment."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from roc_report.models.marker import Marker
from roc_report.models.specs import ModelSpec
from roc_report.stages.cutoffs import choose, record, worded
from roc_report.stages.evaluation import describe
from roc_report.stages.preparation import Prepared
from roc_report.stages.ranking import Ranking, auc_figures
from roc_report.stages.results import Figures, Model, Screening
from roc_report.stats.auc import chance_p
from roc_report.stats.confusion import tally
from roc_report.stats.distributions import benjamini_hochberg
from roc_report.stats.measures import measure

FEATURED = 10


def screen_column(spec: ModelSpec, prepared: Prepared) -> tuple[Model, float | None]:
    """The column's brief figures, and its p-value against 0.5."""
    sample, confidence = prepared.sample_of(spec), prepared.file.config.confidence
    marker = Marker(spec, sample, prepared.used.classes)
    rankings = [
        (Ranking(sample.cases[sample.training], marker.level, [sample.training], [marker.table]), sample.training)
    ]
    if sample.has_test_set and (test := sample.cases[sample.judged]).has_both:
        rankings.append((Ranking.of(marker.scores[sample.judged], test), sample.judged))
    tables = [ranking.tables[0] for ranking, _ in rankings]
    choices = [worded(choose(cutoff, marker.table, marker.scale), marker.scale, tables) for cutoff in spec.cutoffs]

    def brief(ranking: Ranking, rows: slice) -> Figures:
        figures = auc_figures(ranking, ranking.areas(), confidence)
        for choice in choices:
            counted = tally(choice.cut.calls(marker.scores[rows]), ranking.cases)
            figures.cutoffs.append(
                record(choice, counted, measure(counted, confidence, ("sensitivity", "specificity")))
            )
        return figures

    apparent, *tested = (brief(*each) for each in rankings)
    model = describe(spec, marker.scale.sign, marker.scale.label, apparent, tested[0] if tested else None, sample)
    return model, chance_p(marker.table, apparent.auc, rankings[0][0].cases)


def ranked_screens(specs: Sequence[ModelSpec], screened: Sequence[tuple[Model, float | None]]) -> dict[str, Model]:
    """Each `each` is a family of its own. Its order comes from the training rows, so a test set stays untouched."""
    models = {}
    for _, family in groupby(zip(specs, screened, strict=True), lambda pair: pair[0].index):
        members = sorted((found for _, found in family), key=lambda found: -(found[0].apparent.auc.value or 0))
        adjusted = benjamini_hochberg([p for _, p in members])
        for rank, ((model, p), p_adjusted) in enumerate(zip(members, adjusted, strict=True), 1):
            models[model.name] = replace(model, detailed=rank <= FEATURED, screen=Screening(rank, p, p_adjusted))
    return models
