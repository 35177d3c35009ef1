"""Tables of what models do at their cutoffs."""

from collections.abc import Iterable, Iterator
from functools import partial

from roc_report.report.digits import STYLES, count_text, exact_text, interval_text, share_text
from roc_report.report.exhibits.cells import Cell, Heading, Row, estimate, metric, named, number, rule, unbroken
from roc_report.report.outline import Outline, by_basis, cutoff_bases, in_matrices, with_limits
from roc_report.report.wording import joined
from roc_report.results.figures import Cutoff
from roc_report.results.models import Model
from roc_report.stats.metrics import METRICS


def worked(outline: Outline, only: Model | None = None) -> Iterator[Row]:
    """Each rule's leading sensitivity and specificity, beside the sums on its matrix."""
    for model in [only] if only else outline.tabulated:
        for position, cutoff in enumerate(in_matrices(model).cutoffs):
            basis, figures = cutoff_bases(model, position)[0]
            row: dict[Heading, Cell] = {"Model": named(outline, model), "Positive if": rule(cutoff)}
            for name, right, wrong in (("sensitivity", cutoff.tp, cutoff.fn), ("specificity", cutoff.tn, cutoff.fp)):
                sums = Cell(f"{count_text(right)} / ({count_text(right)} + {count_text(wrong)})", numeric=True)
                if basis and figures is not in_matrices(model):
                    sums = sums._replace(below=f"= {share_text(cutoff.metrics[name].value)}, {model.counted.basis}")
                row[METRICS[name].label] = metric(figures.cutoffs[position], name, basis)
                row["From the matrix", METRICS[name].formula] = sums
            yield row


def _threshold_text(cutoff: Cutoff, value: float | None) -> str:
    """To four digits, or to those of the rule where it needs more."""
    if value is None:
        return "beyond all scores"
    needed = sum(map(str.isdigit, cutoff.call.rpartition(" ")[2].lstrip("-−0.")))
    return exact_text(float(f"{value:.{min(max(needed, 4), 15)}g}"))


def in_hindsight(cutoff: Cutoff) -> Cell | None:
    value = cutoff.hindsight_threshold
    return None if value is None else number(value, partial(_threshold_text, cutoff))


def origins(outline: Outline, only_chosen: bool = False) -> Iterator[Row]:
    for model in outline.scored:
        for cutoff, judged in zip(model.apparent.cutoffs, model.counted.cutoffs, strict=True):
            show, unit = partial(_threshold_text, cutoff), "levels counted from 1" * bool(model.levels)
            spread = interval_text(with_limits(cutoff, "threshold"), show)
            if cutoff.chosen or not only_chosen:
                yield {
                    "Model": named(outline, model),
                    "Positive if": rule(cutoff)._replace(below=""),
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
            yield {"Model": named(outline, model), "Ruled out unless": Cell("no gray zone", why)}
            continue
        for basis, figures in by_basis(model, learnt=True):
            if zone := figures.gray_zone:
                between = f"{count_text(zone.positive_between)} positive, {count_text(zone.negative_between)} negative"
                yield {
                    "Model": named(outline, model)._replace(below=basis),
                    "Ruled out unless": _limit(set_as.rule_out, "everyone", zone.sensitivity, "sensitivity"),
                    "Sensitivity": metric(zone.rule_out, "sensitivity"),
                    "Ruled in if": _limit(set_as.rule_in, "no one", zone.specificity, "specificity"),
                    "Specificity": metric(zone.rule_in, "specificity"),
                    "Left between": estimate(zone.share_between, share_text),
                    "Cases between": between,
                }


def measures(outline: Outline, model: Model, positions: Iterable[int]) -> Iterator[Row]:
    columns = {
        (unbroken(model.counted.cutoffs[position].call), basis or "all cases"): figures.cutoffs[position]
        for position in positions
        for basis, figures in cutoff_bases(model, position)
    }
    for name, facts in METRICS.items():
        cells = {top: metric(each, name) for top, each in columns.items() if name in each.metrics}
        if cells and (name != "net_benefit" or model.traits.probabilities):
            yield {"Measure": Cell(facts.label, facts.formula), **cells}


def at_prevalence(outline: Outline) -> Iterator[Row]:
    for model in outline.models:
        for position, cutoff in enumerate(model.lead.cutoffs):
            basis = cutoff_bases(model, position)[0].basis
            shown = {
                METRICS[name].label: estimate(value, STYLES[METRICS[name].style], basis)
                for name, value in (cutoff.at_prevalence or {}).items()
            }
            if shown:
                yield {"Model": named(outline, model), "Positive if": rule(cutoff), **shown}
