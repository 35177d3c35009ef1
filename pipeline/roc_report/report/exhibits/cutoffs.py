"""Tables of what models do at their cutoffs."""

from collections.abc import Iterable, Iterator
from functools import partial

from roc_report.report.digits import STYLES, count_text, interval_text, share_text, threshold_text
from roc_report.report.exhibits.cells import (
    Cell,
    Heading,
    Row,
    estimate,
    in_hindsight,
    metric,
    named,
    number,
    rule,
    unbroken,
)
from roc_report.report.outline import ModelView, Outline, with_limits
from roc_report.report.wording import joined
from roc_report.results.figures import Cutoff
from roc_report.stages.analysis import EXPLORED
from roc_report.stats.metrics import METRICS

TABLED = 20


def worked(outline: Outline, only: ModelView | None = None) -> Iterator[Row]:
    """Each rule's leading sensitivity and specificity, beside the sums on its matrix."""
    for model in [only] if only else outline.tabulated:
        for position, cutoff in enumerate(model.in_matrices.cutoffs):
            basis, figures = model.cutoff_bases(position)[0]
            row: dict[Heading, Cell] = {"Model": named(model), "Positive if": rule(cutoff, cutoff.label)}
            for name, right, wrong in (("sensitivity", cutoff.tp, cutoff.fn), ("specificity", cutoff.tn, cutoff.fp)):
                sums = Cell(f"{count_text(right)} / ({count_text(right)} + {count_text(wrong)})", numeric=True)
                if basis and figures is not model.in_matrices:
                    sums = sums._replace(below=f"= {share_text(cutoff.metrics[name].value)}, {model.counted.basis}")
                row[METRICS[name].label] = metric(figures.cutoffs[position], name, basis)
                row["From the matrix", METRICS[name].formula] = sums
            yield row


def origins(outline: Outline, only_chosen: bool = False) -> Iterator[Row]:
    for model in outline.scored:
        for cutoff, judged in zip(model.apparent.cutoffs, model.counted.cutoffs, strict=True):
            show, unit = partial(threshold_text, cutoff.call), "levels counted from 1" if model.levels else ""
            spread = interval_text(with_limits(cutoff, "threshold"), show)
            if cutoff.chosen or not only_chosen:
                yield {
                    "Model": named(model),
                    "Positive if": rule(cutoff),
                    "How it was set": cutoff.label,
                    ("Bootstrap interval", outline.ci): spread and Cell(spread, unit, order=cutoff.threshold_low),
                    "Just as good": joined(map(show, cutoff.ties)),
                    ("In hindsight", f"the rule’s {model.counted.basis} pick"): in_hindsight(judged),
                }


def _limit(cutoff: Cutoff, idle_call: str, aim: float, measure: str) -> Cell:
    call = "(no cutoff reaches the aim)" if cutoff.call == idle_call else unbroken(cutoff.call)
    return Cell(call, f"aim: {share_text(aim)} {measure}", order=cutoff.threshold)


def gray_zones(outline: Outline) -> Iterator[Row]:
    for model in outline.scored:
        if (set_as := model.apparent.gray_zone) is None:
            continue
        if set_as.crossed:
            why = f"“{set_as.rule_out.call}” meets both aims on the cases that set it"
            yield {"Model": named(model), "Ruled out unless": Cell("no gray zone", why)}
            continue
        for basis, figures in model.by_basis(learnt=True):
            if zone := figures.gray_zone:
                positive, negative = count_text(zone.positive_between), count_text(zone.negative_between)
                yield {
                    "Model": named(model, basis),
                    "Ruled out unless": _limit(set_as.rule_out, "everyone", zone.sensitivity, "sensitivity"),
                    "Sensitivity": metric(zone.rule_out, "sensitivity"),
                    "Ruled in if": _limit(set_as.rule_in, "no one", zone.specificity, "specificity"),
                    "Specificity": metric(zone.rule_in, "specificity"),
                    "Left between": estimate(zone.share_between, share_text),
                    "Cases between": Cell(f"{positive} positive", f"{negative} negative"),
                }


def measures(outline: Outline, model: ModelView, positions: Iterable[int]) -> Iterator[Row]:
    columns = {
        (unbroken(model.counted.cutoffs[position].call), basis or "all cases"): figures.cutoffs[position]
        for position in positions
        for basis, figures in model.cutoff_bases(position)
    }
    for name, facts in METRICS.items():
        cells = {top: metric(each, name) for top, each in columns.items() if name in each.metrics}
        if cells and (name != "net_benefit" or model.traits.probabilities):
            yield {"Measure": Cell(facts.label, facts.formula), **cells}


def at_prevalence(outline: Outline) -> Iterator[Row]:
    for model in outline.models:
        for position, cutoff in enumerate(model.lead.cutoffs):
            basis = model.cutoff_bases(position)[0].basis
            shown = {
                METRICS[name].label: estimate(value, STYLES[METRICS[name].style], basis)
                for name, value in (cutoff.at_prevalence or {}).items()
            }
            if shown:
                yield {"Model": named(model), "Positive if": rule(cutoff, cutoff.label), **shown}


def positions(outline: Outline, model: ModelView) -> Iterator[Row]:
    """The explorer, for readers without scripts: the model's own cutoffs, and the roundest of each stretch."""
    size = len(model.grid) // TABLED + 1
    stretches = (model.grid[start : start + size] for start in range(0, len(model.grid), size))
    roundest = {min((point.call for point in each), key=lambda call: len(call.rstrip("0"))) for each in stretches}
    for point in (point for point in model.grid if point.named or point.call in roundest):
        row: dict[Heading, Cell] = {"Positive if": Cell(point.call, point.named or "", order=point.threshold)}
        row |= {name.upper(): number(getattr(point, name)) for name in ("tp", "fn", "fp", "tn")}
        for name in EXPLORED:
            heading = name.upper() if name in ("ppv", "npv") else METRICS[name].label
            row[heading] = number(point.metrics[name], share_text, f"undefined, because {METRICS[name].undefined}")
        yield row
