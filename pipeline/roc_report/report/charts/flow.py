"""The flow of cases, from those read to those analysed, as STARD and TRIPOD ask for it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import altair as alt

from roc_report.report.charts.layers import Chart, frame, rows, titled
from roc_report.report.labels import wrapped
from roc_report.report.outline import Outline
from roc_report.report.palette import INK, MUTED
from roc_report.stages.analysis import Analysis

LINE = 16
STEM = 0.07
MOST_STEPS = 12
WHOLE, ASIDE, HALVES = (0, 1), (0.16, 1), ((0, 0.48), (0.52, 1))
"""A box's left and right edge, as shares of the width."""


class Step(NamedTuple):
    cases: int
    what: str
    details: Sequence[str] = ()
    edges: tuple[float, float] = WHOLE
    linked: bool = True


def steps(outline: Outline) -> Iterator[Step]:
    def by_class(what: str, cases: int, positive: int) -> Step:
        return Step(cases, what, [f"{outline.positive}: {positive:,}", f"{outline.negative}: {cases - positive:,}"])

    def loss(model: str | None) -> Step:
        parts = [part for part in counts.left_out if part.model == model]
        reasons = tuple(f"{part.reason}: {part.total:,}" for part in parts)
        return Step(sum(part.total for part in parts), "left out", reasons, ASIDE)

    counts = outline.results.rows
    yield Step(counts.read, f"cases read in {counts.records:,} rows" if outline.study.count else "cases read")
    if (shared := loss(None)).cases:
        yield shared
    yield by_class("cases analysed", counts.used, counts.positive)
    for part, edges in zip(outline.parts, HALVES, strict=False):
        yield by_class(*part)._replace(edges=edges)
    losers: dict[Step, list[str]] = {}
    for model in outline.models:
        if (own := loss(model.name)).cases:
            losers.setdefault(own, []).append(model.name)
    for own, names in losers.items():
        # After a split, a model's losses belong to neither part, so no line leads to them.
        yield own._replace(what=f"also left out of {', '.join(names)}", linked=not outline.parts)


def flow(outline: Outline, analysis: Analysis) -> Chart:
    """Heights are counted in lines of text. Links run behind the boxes, from the last box of full width."""
    every, boxes, texts, links = list(steps(outline)), [], [], []
    top = bottom = source = 0.0
    for cases, what, details, (left, right), linked in every[:MOST_STEPS]:
        heading, *more = (wrapped(text, int(44 * (right - left))) for text in [f"{cases:,} {what}", *details])
        lines = [line for text in [heading, *more] for line in text]
        if bottom and left < 0.5:
            top = bottom + 1
        bottom, middle = max(bottom, top + len(lines) + 0.8), top + len(lines) / 2 + 0.4
        boxes += rows(x=left, x2=right, y=top, y2=bottom)
        for at, line in enumerate(lines):
            texts += rows(x=left, y=top + 0.9 + at, text=line, heading=at < len(heading))
        if linked:
            stem = STEM if left < 0.5 else left + STEM
            links += rows(x=stem, y=[source, middle], x2=[stem, left], y2=middle)
        source = middle if (left, right) == WHOLE else source
    x = alt.X("x:Q", axis=None, scale={"domain": [0, 1]})
    y = alt.Y("y:Q", axis=None, scale={"domain": [bottom, 0], "nice": False})
    spans = x, y, alt.X2("x2"), alt.Y2("y2")
    weight = alt.ExprRef("datum.heading ? 'bold' : 'normal'")
    layers = [
        frame(links).mark_rule(color=MUTED).encode(*spans),
        frame(boxes).mark_rect(fill="#f5f6f8", stroke=MUTED, strokeWidth=1).encode(*spans),
        frame(texts).mark_text(align="left", dx=8, color=INK, fontWeight=weight).encode(x, y, text=alt.Text("text:N")),
    ]
    cut = "Other models’ losses are in the table of cases left out" if every[MOST_STEPS:] else ""
    return titled("Flow of cases", layers, cut, height=round(LINE * bottom), width=330)
