"""Tables of whole models: their AUCs, comparisons, fits and calibration."""

import re
from collections.abc import Iterator
from functools import partial

from roc_report.report.digits import index_text, number_text, p_text, plain_text, points_text, share_text, signed
from roc_report.report.exhibits.cells import APPROXIMATE, Cell, Row, auc, estimate, metric, named, number
from roc_report.report.outline import Outline, main_cutoff, on_leading_curve
from roc_report.report.wording import both_shares
from roc_report.stages.results import Comparison, Cutoff, Model
from roc_report.stats.estimate import Estimate

MOST_SCREENED = 5000
NOT_VALIDATED = "Not validated: this model has too few held-out cases, so all its figures are apparent ones."


def _leading_auc(outline: Outline, model: Model) -> Cell:
    cell = auc(model.lead)
    return cell._replace(footnote=NOT_VALIDATED) if outline.lacks_validation(model) else cell


def summary(outline: Outline, most: int | None = None) -> Iterator[Row]:
    for model in outline.ranked[:most]:
        cutoff = main_cutoff(model)
        row: Row = {
            "Model": named(outline, model),
            ("AUC", outline.ci): _leading_auc(outline, model) if outline.with_auc else None,
            "Positive if": Cell(_unbroken(cutoff.call), "chosen from the data" if cutoff.chosen else cutoff.label),
            "Sensitivity": metric(cutoff, "sensitivity", interval=False),
            "Specificity": metric(cutoff, "specificity", interval=False),
        }
        if other := outline.beside(model):
            row = {**row, (other.label, "sens. / spec."): _both_shares(main_cutoff(model, other.figures))}
        yield row


def _both_shares(cutoff: Cutoff) -> Cell:
    return Cell(both_shares(cutoff), numeric=True, order=cutoff.metrics["sensitivity"].value)


def _unbroken(call: str) -> str:
    """In a narrow column the sign stays with its number."""
    return re.sub(r"(?<= [<>≤≥]) ", "\N{NO-BREAK SPACE}", call)


def ranking(outline: Outline) -> Iterator[Row]:
    differ = outline.tested or outline.any_refitted
    lead = "Test-set AUC" if outline.tested else "Validated AUC" if differ else "AUC"
    for model in outline.with_auc:
        yield {
            "Model": named(outline, model),
            "Cases": number(model.lead.n),
            (lead, outline.ci): _leading_auc(outline, model),
            "Standard error": number(
                model.lead.auc.se, partial(number_text, significant=2), "the AUC has no standard error here"
            ),
            ("Training AUC" if outline.tested else "Apparent AUC", outline.ci): auc(model.apparent) if differ else None,
        }


def partial_aucs(outline: Outline) -> Iterator[Row]:
    for model in outline.with_auc:
        if area := model.lead.partial_auc:
            yield {
                "Model": named(outline, model),
                "Range": f"{area.focus} {' to '.join(map(share_text, area.range))}",
                "Partial AUC": number(area.value, number_text, "a class has no cases"),
                "Standardized": number(area.standardized, index_text, "the curve lies below the diagonal there"),
            }


def _p(pair: Comparison, value: float | None) -> Cell:
    cell = number(value, p_text, pair.reason or "this pair cannot be tested")
    return cell._replace(footnote=APPROXIMATE) if pair.approximate and value is not None else cell


def _finding(pair: Comparison) -> str:
    if pair.better:
        return f"supports {pair.better}"
    untested = pair.p is None and pair.likelihood_ratio is None
    return "no conclusion" if pair.approximate or untested else "no evidence of a difference"


def pairs(outline: Outline) -> Iterator[Row]:
    comparisons = outline.results.comparisons
    for pair in comparisons:
        if "predicted_class" in (outline.by_name[pair.a].kind, outline.by_name[pair.b].kind):
            continue
        yield {
            "Pair": f"{pair.a} − {pair.b}",
            "Shared cases": number(pair.n),
            ("Difference in AUC", outline.ci): estimate(
                pair.difference, signed(index_text), approximate=pair.approximate
            ),
            "p": _p(pair, pair.p),
            ("Adjusted p", "Holm"): _p(pair, pair.p_holm) if len(comparisons) > 1 else None,
            "Finding": Cell(_finding(pair), "by the likelihood-ratio test" if pair.leading_ratio else ""),
        }


def nested(outline: Outline) -> Iterator[Row]:
    for pair in outline.results.comparisons:
        if test := pair.likelihood_ratio:
            yield {
                "Larger model": test.larger,
                "Smaller model": pair.a if test.larger == pair.b else pair.b,
                "χ²": number(test.statistic, partial(plain_text, places=2)),
                "Degrees of freedom": number(test.df),
                "p": _p(pair, test.p),
                ("Adjusted p", "Holm"): _p(pair, test.p_holm) if len(outline.results.comparisons) > 1 else None,
            }


def mcnemar(outline: Outline) -> Iterator[Row]:
    for pair in outline.results.comparisons:
        for name, test in pair.mcnemar.items():
            p = number(test.p, p_text, "the two never disagree on these cases")
            concluded = not pair.approximate and test.p is not None
            undecided = "no evidence of a difference" if concluded else "no conclusion"
            yield {
                "Pair": f"{pair.a} − {pair.b}",
                "Measure": name,
                ("Difference", "points"): number(test.difference, signed(points_text), "they share no such cases"),
                "Only the first right": number(test.only_a),
                "Only the second right": number(test.only_b),
                "p": p if test.p is None else _p(pair, test.p),
                "Finding": "they differ" if test.differs else undecided,
            }


def screen(outline: Outline) -> Iterator[Row]:
    for model in outline.screened[:MOST_SCREENED]:
        if found := model.screen:
            cutoff, why = main_cutoff(model), "the column cannot be tested"
            yield {
                "Column": named(outline, model),
                "Rank": number(found.rank),
                ("Training AUC" if outline.tested else "AUC", outline.ci): auc(model.apparent),
                ("Test-set AUC", outline.ci): auc(model.lead) if model.on_test_set else None,
                "Positive if": cutoff.call,
                "Sensitivity": metric(cutoff, "sensitivity", interval=False),
                "Specificity": metric(cutoff, "specificity", interval=False),
                "p": number(found.p, p_text, why),
                "Adjusted p": number(found.p_adjusted, p_text, why),
            }
    if len(outline.screened) > MOST_SCREENED:
        yield {"Column": f"{len(outline.screened) - MOST_SCREENED:,} more are in the results file"}


def coefficients(outline: Outline, model: Model) -> Iterator[Row]:
    why, precise = "too large or too uncertain to compute", partial(number_text, significant=4)
    for term in model.fit.coefficients if model.fit else []:
        ratio = term.odds_ratio
        # A ratio such as 1.0004 for each unit needs the digits that set it apart from 1.
        show = partial(
            number_text, spread=min(max(abs(term.value), term.se or 0) * 10, 1) if abs(term.value) < 1 else None
        )
        yield {
            "Term": term.name,
            ("Estimate", outline.ci): estimate(Estimate(term.value, term.low, term.high), precise),
            "Standard error": number(term.se, precise, why),
            "z": number(term.z, partial(plain_text, places=2), why),
            "p": number(term.p, p_text, why),
            ("Odds ratio", outline.ci): number(None, why=why) if ratio.value is None else estimate(ratio, show),
        }


def calibration(outline: Outline) -> Iterator[Row]:
    for model in outline.scored:
        if (found := model.lead.calibration) and (model.validated or not model.learns_scores):
            yield {
                "Model": named(outline, model),
                ("Brier score", outline.ci): estimate(found.brier, number_text),
                ("Intercept", outline.ci): estimate(found.intercept, plain_text),
                ("Slope", outline.ci): estimate(found.slope, plain_text),
            }


def average_precision(outline: Outline) -> Iterator[Row]:
    for model in outline.with_auc:
        if found := model.lead.average_precision:
            cutoff = on_leading_curve(model)
            yield {
                "Model": named(outline, model),
                "Average precision": estimate(found),
                ("Precision", "at the main cutoff"): metric(cutoff, "ppv"),
                ("Recall", "at the main cutoff"): metric(cutoff, "sensitivity"),
            }


def subgroups(outline: Outline, model: Model) -> Iterator[Row]:
    in_folds = outline.beside(model) is not None and not model.on_test_set
    for group, counted in zip(model.lead.subgroups, model.counted.subgroups, strict=True):
        cutoff, area = counted.cutoffs[model.main_cutoff], estimate(group.auc, approximate=group.auc_approximate)
        yield {
            "Subgroup": f"{group.column} = {group.level}",
            "Cases": number(group.n),
            "Positive": number(group.positive),
            ("AUC", outline.ci): None if model.kind == "predicted_class" else area,
            ("Sensitivity", outline.ci): metric(cutoff, "sensitivity"),
            ("Specificity", outline.ci): metric(cutoff, "specificity"),
            ("Cross-validated", "sens. / spec."): _both_shares(group.cutoffs[model.main_cutoff]) if in_folds else None,
        }
