"""Estimates with their intervals, one under another."""

import math
from typing import NamedTuple

from roc_report.report.digits import number_text
from roc_report.report.drawing.lettering import LINE, width, wrapped
from roc_report.report.drawing.palette import GUIDE, INK, Pen
from roc_report.report.drawing.plot import Plot
from roc_report.report.drawing.scale import Scale
from roc_report.report.outline import Outline
from roc_report.stages.analysis import Analysis
from roc_report.stages.results import Model
from roc_report.stats.estimate import Estimate

MOST_ROWS = 30
MOST_PAIRS = 15
NAME_ROOM = 140
WIDEST_RATIO = 1000


class Tree(NamedTuple):
    name: str | tuple[str, str]
    """A pair of names takes a line each."""
    estimate: Estimate
    pen: Pen
    hollow: bool = False


def labelled_rows(names: list[str] | list[str | tuple[str, str]], x: Scale, title: str) -> Plot:
    """A plot whose row i lies at y = -i."""
    labels = [
        wrapped(name, NAME_ROOM) if isinstance(name, str) else [wrapped(part, NAME_ROOM, 1)[0] for part in name]
        for name in names
    ]
    pitch = 9 + LINE * max(map(len, labels))
    left = math.ceil(max(width(line) for lines in labels for line in lines)) + 12
    plot = Plot(x, Scale(0.4 - len(names), 0.6, named=[]), title, pitch * len(names) + 10, max(left, 24))
    for row, lines in enumerate(labels):
        plot.margin_text(-row, lines)
    return plot


def _ends(trees: list[Tree]) -> list[float]:
    spans = (tree.estimate for tree in trees)
    return [end for span in spans for end in (span.low, span.value, span.high) if end is not None]


def _forest(trees: list[Tree], x: Scale, title: str, reference: float | None) -> Plot | None:
    if not _ends(trees):
        return None
    cut = f" (first {MOST_ROWS} of {len(trees)})" if len(trees) > MOST_ROWS else ""
    plot = labelled_rows([tree.name for tree in trees[:MOST_ROWS]], x, title + cut)
    if reference is not None and x.holds(reference):
        plot.upright(reference, GUIDE)
    for row, (_, found, pen, hollow) in enumerate(trees[:MOST_ROWS]):
        if found.value is None:
            continue
        if found.low is not None and found.high is not None:
            plot.rule(found.low, -row, found.high, -row, Pen(pen.color, width=1.6))
        if x.holds(found.value):
            plot.point(found.value, -row, pen, hollow=hollow)
        else:
            arrow = "triangle-right" if found.value > x.high else "triangle-left"
            plot.point(found.value, -row, pen._replace(shape=arrow), 90)
            if not any(map(x.holds, _ends([trees[row]]))):
                plot.label(found.value, -row, number_text(found.value))
    return plot


def _auc_scale(outline: Outline, trees: list[Tree]) -> Scale:
    extent = Scale.around(_ends(trees), "")
    return Scale(max(extent.low, 0), min(extent.high, 1), f"AUC ({outline.ci})")


def aucs(outline: Outline, analysis: Analysis) -> Plot | None:
    trees = [Tree(model.name, model.lead.auc, outline.pen(model)) for model in outline.with_auc]
    return _forest(trees, _auc_scale(outline, trees), "Areas under the curves", 0.5)


def _negated(found: Estimate) -> Estimate:
    return Estimate(*(end and -end for end in (found.value, found.high, found.low)))


def differences(outline: Outline, analysis: Analysis) -> Plot | None:
    pairs = [pair for pair in outline.results.comparisons if pair.difference.value is not None]
    anchor = outline.results.reference or (outline.ranked[0].name if len(pairs) > MOST_PAIRS else None)
    if anchor is None:
        title = "Differences between pairs"
        trees = [Tree((pair.a, f"− {pair.b}"), pair.difference, Pen(INK), pair.better is None) for pair in pairs]
    else:
        title = f"Differences from {anchor}"
        against = {pair.b: (pair, _negated(pair.difference)) for pair in pairs if pair.a == anchor}
        against |= {pair.a: (pair, pair.difference) for pair in pairs if pair.b == anchor}
        ranked = ((name, *against[name]) for name in outline.results.ranking if name in against)
        trees = [Tree(name, difference, Pen(INK), pair.better is None) for name, pair, difference in ranked]
    return _forest(trees, Scale.around([0, *_ends(trees)], f"Difference in AUC ({outline.ci})"), title, 0)


def odds_ratios(outline: Outline, analysis: Analysis, model: Model) -> Plot | None:
    terms = model.fit.coefficients[1:] if model.fit else []
    trees = [Tree(term.name, term.odds_ratio, outline.pen(model)) for term in terms]
    # One term in tiny units must not squeeze the others onto the line of no effect.
    usual = [tree for tree in trees if all(1 / WIDEST_RATIO <= end <= WIDEST_RATIO for end in _ends([tree]))]
    extent = [1, *(min(max(end, 1e-100), 1e100) for end in _ends(usual) or _ends(trees))]
    reach = [min(max(end, min(extent) / 3), max(extent) * 3) for end in _ends(trees)]
    x = Scale.around([*extent, *reach], f"Odds ratio ({outline.ci}, log scale)", log=True)
    return _forest(trees, x, f"{model.name}: odds ratios", 1)


def subgroups(outline: Outline, analysis: Analysis, model: Model) -> Plot | None:
    pen = outline.pen(model)
    trees = [Tree(f"{group.column} = {group.level}", group.auc, pen) for group in model.lead.subgroups]
    trees.insert(0, Tree("All cases", model.lead.auc, Pen(INK, shape="diamond")))
    return _forest(trees, _auc_scale(outline, trees), model.name, model.lead.auc.value)
