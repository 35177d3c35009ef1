"""Tables of what a fit learnt."""

from collections.abc import Iterator
from functools import partial

from roc_report.report.digits import number_text, p_text, plain_text
from roc_report.report.exhibits.cells import Cell, Row, estimate, number
from roc_report.report.outline import Outline
from roc_report.results.models import Model
from roc_report.stats.estimate import Estimate

UNCERTAIN = "too large or too uncertain to compute"
two_places, precise = partial(plain_text, places=2), partial(number_text, significant=4)


def _ratio(ratio: Estimate) -> Cell:
    """A ratio such as 1.0004 for each unit needs the digits that set it apart from 1."""
    reach = max(abs(end - 1) for end in (ratio.value or 1, ratio.low or 1, ratio.high or 1))
    return estimate(ratio, partial(number_text, spread=min(reach * 10, 1) if reach < 1 else None))


def coefficients(outline: Outline, model: Model) -> Iterator[Row]:
    for term in model.fit.coefficients if model.fit else []:
        yield {
            "Term": term.name,
            ("Estimate", outline.ci): estimate(Estimate(term.value, term.low, term.high), precise),
            "Standard error": number(term.se, precise, UNCERTAIN),
            "z": number(term.z, two_places, UNCERTAIN),
            "p": number(term.p, p_text, UNCERTAIN),
            ("Odds ratio", outline.ci): _ratio(term.odds_ratio),
            ("Odds ratio per SD", outline.ci): term.odds_ratio_per_sd and _ratio(term.odds_ratio_per_sd),
        }


def terms(outline: Outline, model: Model) -> Iterator[Row]:
    for term in model.fit.terms if model.fit else []:
        yield {
            "Term": term.name,
            "χ²": number(term.statistic, two_places, UNCERTAIN),
            "Degrees of freedom": number(term.df),
            "p": number(term.p, p_text, UNCERTAIN),
        }
