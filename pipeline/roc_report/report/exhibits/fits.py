"""Tables of what a fit learnt."""

from collections.abc import Iterator
from functools import partial

from roc_report.report.digits import number_text, p_text, plain_text, share_text
from roc_report.report.exhibits.cells import Cell, Row, estimate, number
from roc_report.report.outline import ModelView, Outline
from roc_report.stats.estimate import Estimate

UNCERTAIN = "too large or too uncertain to compute"
two_places, precise = partial(plain_text, places=2), partial(number_text, significant=4)


def _ratio(ratio: Estimate) -> Cell:
    """A ratio such as 1.0004 for each unit needs the digits that set it apart from 1."""
    reach = max(abs(end - 1) for end in (ratio.value or 1, ratio.low or 1, ratio.high or 1))
    return estimate(ratio, partial(number_text, spread=min(reach * 10, 1) if reach < 1 else None))


def coefficients(outline: Outline, model: ModelView) -> Iterator[Row]:
    """Shrunken coefficients have no tests or intervals. A lasso's come by how often they were kept, if ever."""
    if model.fit is None:
        return
    tested = model.fit.lambda_ is None
    intercept, *others = model.fit.coefficients
    for term in [intercept, *sorted(others, key=lambda term: (not (tested or term.value), -(term.kept or 0)))]:
        if tested or term.value or term.kept:
            yield {
                "Term": term.name,
                "Estimate": estimate(Estimate(term.value, term.low, term.high), precise),
                "Standard error": number(term.se, precise, UNCERTAIN) if tested else None,
                "z": number(term.z, two_places, UNCERTAIN) if tested else None,
                "p": number(term.p, p_text, UNCERTAIN) if tested else None,
                "Odds ratio": None if term is intercept else _ratio(term.odds_ratio),
                "Odds ratio per SD": _ratio(term.odds_ratio_per_sd) if term.odds_ratio_per_sd else None,
                ("Kept", "in training sets"): None if term.kept is None else number(term.kept, share_text),
            }


def terms(outline: Outline, model: ModelView) -> Iterator[Row]:
    for term in model.fit.terms if model.fit else []:
        yield {
            "Term": term.name,
            "χ²": number(term.statistic, two_places, UNCERTAIN),
            "Degrees of freedom": number(term.df),
            "p": number(term.p, p_text, UNCERTAIN),
        }


def optimism(outline: Outline, model: ModelView) -> Iterator[Row]:
    if model.fit and (corrected := model.fit.optimism) and (own := model.apparent.calibration):
        pairs = (corrected.auc, model.apparent.auc), (corrected.slope, own.slope), (corrected.brier, own.brier)
        for name, (after, before) in zip(("AUC", "Calibration slope", "Brier score"), pairs, strict=True):
            yield {
                "Figure": name,
                "Corrected": estimate(after, plain_text),
                "Apparent": number(before.value, plain_text),
            }
