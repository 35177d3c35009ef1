"""Tables of what models do at their cutoffs."""

from collections.abc import Iterable, Iterator

from roc_report.report.digits import STYLES, exact_text, interval_text, share_text
from roc_report.report.exhibits.cells import Cell, Heading, Row, estimate, metric, named, number, rule
from roc_report.report.outline import Outline
from roc_report.report.prose.findings import meaning
from roc_report.report.wording import joined
from roc_report.stages.results import Cutoff, Model
from roc_report.stats.estimate import Estimate
from roc_report.stats.metrics import METRICS


def worked(outline: Outline, model: Model) -> Iterator[Row]:
    other = outline.beside(model)
    for position, cutoff in enumerate(model.counted.cutoffs):
        for name, right, wrong in (("sensitivity", cutoff.tp, cutoff.fn), ("specificity", cutoff.tn, cutoff.fp)):
            yield {
                "Measure": Cell(METRICS[name].label, cutoff.call),
                "Formula": Cell(f"{right:,} / ({right:,} + {wrong:,})", METRICS[name].formula),
                ("Test set" if model.on_test_set else "All cases", outline.ci): metric(cutoff, name),
                **({(other.label, outline.ci): metric(other.figures.cutoffs[position], name)} if other else {}),
                "What it means": meaning(outline, cutoff, name),
            }


def _threshold(value: float | None, cutoff: Cutoff) -> str:
    """To four digits, or to those of the rule where it needs more."""
    if value is None:
        return "beyond all scores"
    needed = sum(map(str.isdigit, cutoff.call.rpartition(" ")[2].lstrip("-−0.")))
    return exact_text(float(f"{value:.{min(max(needed, 4), 15)}g}"))


def origins(outline: Outline) -> Iterator[Row]:
    for model in outline.scored:
        for cutoff, judged in zip(model.apparent.cutoffs, model.lead.cutoffs, strict=True):

            def show(value: float | None, cutoff: Cutoff = cutoff) -> str:
                return _threshold(value, cutoff)

            hindsight = judged.hindsight_threshold if model.on_test_set and cutoff.chosen else None
            spread = interval_text(Estimate(cutoff.threshold, cutoff.threshold_low, cutoff.threshold_high), show)
            yield {
                "Model": named(outline, model),
                "Positive if": cutoff.call,
                "How it was set": Cell("chosen from the data", cutoff.label) if cutoff.chosen else cutoff.label,
                ("Bootstrap interval", outline.ci): Cell(spread, "levels counted from 1" * bool(model.levels))
                if spread
                else None,
                "Just as good": joined(map(show, cutoff.ties), 20) or None,
                ("In hindsight", "on the test set"): None if hindsight is None else show(hindsight),
            }


def _limit(cutoff: Cutoff, idle_call: str) -> str:
    return "(no cutoff reaches the aim)" if cutoff.call == idle_call else cutoff.call


def gray_zones(outline: Outline) -> Iterator[Row]:
    for model in outline.scored:
        other = outline.beside(model)
        bases = [("Test set" if model.on_test_set else "All cases", model.counted), *([other] if other else [])]
        for basis, figures in bases:
            if (zone := figures.gray_zone) and (printed := model.counted.gray_zone):
                between = f"{zone.positive_between:,} positive, {zone.negative_between:,} negative"
                yield {
                    "Model": named(outline, model)._replace(below=basis.lower()),
                    "Ruled out unless": Cell(
                        _limit(printed.rule_out, "everyone"), f"aim: {share_text(zone.sensitivity)} sensitivity"
                    ),
                    ("Sensitivity", outline.ci): metric(zone.rule_out, "sensitivity"),
                    "Ruled in if": Cell(
                        _limit(printed.rule_in, "no one"), f"aim: {share_text(zone.specificity)} specificity"
                    ),
                    ("Specificity", outline.ci): metric(zone.rule_in, "specificity"),
                    ("Left between", outline.ci): estimate(zone.share_between, share_text),
                    "Cases between": between,
                }


def measures(outline: Outline, model: Model, positions: Iterable[int]) -> Iterator[Row]:
    columns: dict[Heading, Cutoff] = {}
    other = outline.beside(model)
    for position in positions:
        cutoff = model.counted.cutoffs[position]
        columns[cutoff.call, "test set" if model.on_test_set else "all cases"] = cutoff
        if other and (model.on_test_set or other.figures.cutoffs[position].metrics != cutoff.metrics):
            heading = cutoff.call if model.on_test_set or not cutoff.chosen else cutoff.label
            columns[heading, other.label.lower()] = other.figures.cutoffs[position]
    for name, facts in METRICS.items():
        cells = {heading: metric(cutoff, name) for heading, cutoff in columns.items() if name in cutoff.metrics}
        if cells and (name != "net_benefit" or model.kind in ("logistic", "probability")):
            yield {"Measure": Cell(facts.label, facts.formula), **cells}


def at_prevalence(outline: Outline) -> Iterator[Row]:
    for model in outline.models:
        for cutoff, judged in zip(model.counted.cutoffs, model.lead.cutoffs, strict=True):
            if values := judged.at_prevalence:
                shown = {
                    (METRICS[name].label, outline.ci): estimate(value, share_text) for name, value in values.items()
                }
                yield {"Model": named(outline, model), "Positive if": rule(cutoff), **shown}  # type: ignore[dict-item]


def positions(outline: Outline, model: Model) -> Iterator[Row]:
    """The explorer's script reads these rows, in this order of columns."""
    short = {"ppv": "PPV", "npv": "NPV"}
    for point in model.grid:
        row: dict[Heading, Cell] = {"Positive if": Cell(point.call, point.named or "")}
        for name, count in (("TP", point.tp), ("FN", point.fn), ("FP", point.fp), ("TN", point.tn)):
            row[name] = number(count)
        for name in EXPLORED:
            facts, why = METRICS[name], f"undefined, because {METRICS[name].undefined}"
            row[short.get(name, facts.label)] = number(point.metrics[name], STYLES[facts.style], why)
        yield row


EXPLORED = ("sensitivity", "specificity", "ppv", "npv", "accuracy")
