"""Tables of whole models: their AUCs, and the tests between them."""

from collections.abc import Iterator
from functools import partial

from roc_report.report.digits import index_text, number_text, p_text, plain_text, points_text, share_text, signed
from roc_report.report.exhibits.cells import APPROXIMATE, Cell, Row, auc, estimate, metric, named, number, rates, rule
from roc_report.report.outline import Labeled, ModelView, Outline
from roc_report.report.wording import RATES, counted
from roc_report.results.comparisons import Comparison
from roc_report.stats.estimate import Estimate

NOT_VALIDATED = "Not validated: this model has too few held-out cases, so all its figures are apparent ones."
NEVER_DISAGREE = "the two never disagree on these cases"


def _leading_auc(outline: Outline, model: ModelView) -> Cell:
    cell = auc(model.lead, model.auc_basis)
    lacking = model.validated is None and outline.validation.kind != "none"
    return cell._replace(footnote=NOT_VALIDATED) if lacking else cell


def _other_aucs(bases: list[Labeled]) -> Row:
    return {f"{basis.capitalize()} AUC": auc(figures) for basis, figures in bases}


def summary(outline: Outline, most: int | None = None) -> Iterator[Row]:
    for screen in outline.results.screens:
        name = Cell(f"the best of {screen.columns:,} columns", screen.name if outline.results.screens[1:] else "")
        yield {"Model": name, "AUC": estimate(screen.auc, basis=screen.basis)}
    unequal = len({model.lead.n for model in outline.ranked[:most]}) > 1
    for place, model in enumerate(outline.ranked[:most], 1):
        call = rule(model.cutoff, "chosen from the data" if model.cutoff.chosen else model.cutoff.label)
        has_equation = model in outline.tabulated and model.fit and outline.shows("fit")
        yield {
            "Model": named(model, counted(model.lead.n, "case") if unequal else ""),
            "AUC": _leading_auc(outline, model) if outline.with_auc else None,
            "Positive if": call._replace(link=f"#equation-{place}") if has_equation else call,
            **rates(model.cutoff, model.cutoff_basis),
        }


def ranking(outline: Outline) -> Iterator[Row]:
    for model in outline.with_auc:
        lead = model.lead
        yield {
            "Model": named(model),
            "Cases": number(lead.n),
            "AUC": _leading_auc(outline, model),
            "Standard error": number(lead.auc.se, partial(number_text, significant=2), "it has none here"),
            ("p", "against 0.5"): None if lead.auc.p is None or model.screen else number(lead.auc.p, p_text),
            **_other_aucs(model.other_aucs),
        }


def partial_aucs(outline: Outline) -> Iterator[Row]:
    for model in outline.with_auc:
        if area := model.lead.partial_auc:
            value = number(area.value, number_text, "a class has no cases")
            yield {
                "Model": named(model),
                "Range": f"{area.focus} {' to '.join(map(share_text, area.range))}",
                "Partial AUC": value._replace(basis=model.auc_basis),
                "Standardized": number(area.standardized, index_text, "the curve lies below the diagonal there"),
            }


def _p_values(
    among: list[Comparison], pair: Comparison, p: float | None, adjusted: float | None, why: str | None
) -> Row:
    def cell(value: float | None) -> Cell:
        found = number(value, p_text, why or "this pair cannot be tested")
        return found._replace(footnote=APPROXIMATE) if pair.approximate and value is not None else found

    return {"p": cell(p), ("Adjusted p", "Holm"): cell(adjusted) if among[1:] else None}


def _undecided(pair: Comparison, p: float | None) -> str:
    return "no conclusion" if pair.approximate or p is None else "no evidence of a difference"


def pairs(outline: Outline) -> Iterator[Row]:
    for pair in outline.results.comparisons:
        models, nested = (outline.by_name[pair.a], outline.by_name[pair.b]), pair.leading_ratio
        if all(model.traits.ranks for model in models):
            undecided = "neither is supported" if nested and not pair.approximate else _undecided(pair, pair.p)
            fewer = pair.aucs and any(pair.n < model.lead.n for model in models)
            yield {
                "Pair": f"{pair.a} − {pair.b}",
                "Shared cases": number(pair.n),
                "Their AUCs there": " and ".join(map(index_text, pair.aucs or ())) if fewer else None,
                "Difference in AUC": estimate(pair.difference, signed(index_text), "", pair.approximate),
                **_p_values(outline.tested_pairs, pair, pair.p, pair.p_holm, pair.reason),
                "Finding": Cell(
                    f"supports {pair.better}" if pair.better else undecided,
                    f"by the {outline.nested_test}" if nested else "",
                ),
            }


def nested(outline: Outline) -> Iterator[Row]:
    for pair in outline.results.comparisons:
        if test := pair.likelihood_ratio:
            yield {
                "Larger model": test.larger,
                "Smaller model": pair.other_than(test.larger),
                "χ²": number(test.statistic, partial(plain_text, places=2)),
                "Degrees of freedom": number(test.df),
                **_p_values(outline.tested_pairs, pair, test.p, test.p_holm, pair.reason),
                "Finding rests on": None if pair.leading_ratio else "the held-out AUCs, not this test",
            }


def mcnemar(outline: Outline) -> Iterator[Row]:
    for pair in outline.results.comparisons:
        for name, test in pair.mcnemar.items():
            only = f"{test.only_a:,.0f}, {test.only_b:,.0f}"
            yield {
                "Pair": Cell(f"{pair.a} − {pair.b}", name),
                "Shared cases": number(test.n),
                "Their rates there": f"{share_text(test.a)} and {share_text(test.b)}",
                "Difference in points": estimate(Estimate(test.difference, test.low, test.high), signed(points_text)),
                ("Only one right", "first, second"): Cell(only, "", True, test.only_a),
                **_p_values(outline.results.comparisons, pair, test.p, test.p_holm, NEVER_DISAGREE),
                "Finding": "they differ" if test.differs else _undecided(pair, test.p),
            }


def screen(outline: Outline) -> Iterator[Row]:
    picked = {name: share for each in outline.results.screens for name, share in each.picked.items()}
    for model in outline.screened:
        if found := model.screen:
            cutoff, why = model.main(model.counted), "the column cannot be tested"
            chosen = number(picked.get(model.name, 0), share_text) if len(picked) > 1 else None
            values = {name.capitalize(): cutoff.metrics[name].value for name in RATES}
            yield {
                "Column": named(model),
                "Rank": number(found.rank),
                "Apparent AUC": auc(model.apparent),
                "p": number(found.p, p_text, why),
                "Adjusted p": number(found.p_adjusted, p_text, why),
                ("Picked", "in training sets"): chosen,
                **_other_aucs(model.by_basis(learnt=False)[:-1]),
                "Positive if": rule(cutoff),
                **{(name, model.counted.basis): number(value, share_text) for name, value in values.items()},
            }


def side_by_side(outline: Outline) -> Iterator[Row]:
    for model in (model for model in outline.tabulated if model.cross_validated):
        for basis, figures in model.by_basis(model.learns):
            found, cutoff = figures.calibration, model.main(figures)
            yield {
                "Model": named(model),
                "Figures": basis,
                "Cases": number(figures.n),
                "AUC": auc(figures) if model.traits.ranks else None,
                **rates(cutoff),
                "Calibration slope": estimate(found.slope, plain_text) if found else None,
                "Brier score": estimate(found.brier, number_text) if found else None,
            }


def calibration(outline: Outline, at_prevalence: bool = False) -> Iterator[Row]:
    for model in outline.scored:
        figures = model.lead.at_prevalence if at_prevalence else model.lead
        if figures and (found := figures.calibration) and (model.validated or not model.learns_scores):
            cell = partial(estimate, basis=model.auc_basis)
            yield {
                "Model": named(model),
                "Brier score": cell(found.brier, number_text),
                "Observed / expected": cell(found.observed_expected, number_text) if found.observed_expected else None,
                "Intercept": cell(found.intercept, plain_text),
                "Slope": cell(found.slope, plain_text),
                "ICI": cell(found.ici, number_text) if found.ici else None,
            }


def average_precision(outline: Outline) -> Iterator[Row]:
    at_stated = "AP", f"at {share_text(outline.study.prevalence)} prevalence"
    for model in outline.with_auc:
        if found := model.lead.average_precision:
            stated = model.lead.at_prevalence
            yield {
                "Model": named(model),
                "AP": estimate(found, basis=model.auc_basis),
                at_stated: estimate(stated.average_precision, basis=model.auc_basis) if stated else None,
                ("Precision", "main cutoff"): metric(model.cutoff, "ppv", model.cutoff_basis),
                ("Recall", "main cutoff"): metric(model.cutoff, "sensitivity", model.cutoff_basis),
            }
