"""The flow of cases, from those read to those analysed, as STARD and TRIPOD ask for it."""

from collections.abc import Iterable

import altair as alt

from roc_report.report.charts.layers import Chart, Row, frame, titled
from roc_report.report.labels import wrapped
from roc_report.report.outline import Outline
from roc_report.report.palette import INK, MUTED
from roc_report.results.study import LeftOut
from roc_report.stages.analysis import Analysis

LINE = 16
STEM = 0.07
MOST_LOSSES = 8


def _reasons(parts: Iterable[LeftOut]) -> list[str]:
    return [f"{part.reason}: {part.total:,}" for part in parts]


def _steps(outline: Outline) -> list[list[tuple[float, float, list[str]]]]:
    """Rows of boxes, each with its left and right edge as shares of the width, and its text."""
    rows, plan = outline.results.rows, outline.study.validation

    def classes(heading: str, cases: int, positive: int) -> list[str]:
        return [
            f"{cases:,} {heading}",
            f"{outline.positive}: {positive:,}",
            f"{outline.negative}: {cases - positive:,}",
        ]

    grouped = f" in {rows.records:,} rows" * (outline.study.count is not None)
    steps = [[(0.0, 1.0, [f"{rows.read:,} cases read{grouped}"])]]
    if shared := [part for part in rows.left_out if part.model is None]:
        steps.append([(0.16, 1, [f"{sum(part.total for part in shared):,} left out", *_reasons(shared)])])
    steps.append([(0, 1, classes("cases analysed", rows.used, rows.positive))])
    if plan.test is not None and plan.training is not None and plan.test_positive is not None:
        training = classes("for training", plan.training, rows.positive - plan.test_positive)
        steps.append([(0, 0.48, training), (0.52, 1, classes("for testing", plan.test, plan.test_positive))])
    losses: dict[tuple[str, ...], list[str]] = {}
    for model in outline.models:
        if own := _reasons(part for part in rows.left_out if part.model == model.name):
            losses.setdefault(tuple(own), []).append(model.name)
    notes = [[f"Also left out of {', '.join(names)}", *own] for own, names in losses.items()]
    if notes[MOST_LOSSES:]:
        notes[MOST_LOSSES:] = [["Other models’ losses are in the table of cases left out"]]
    return steps + [[(0.16, 1.0, words)] for words in notes]


def flow(outline: Outline, analysis: Analysis) -> Chart:
    """Heights are counted in lines of text."""
    boxes: list[Row] = []
    texts: list[Row] = []
    links: list[Row] = []
    top, stem_from, is_split = 0.0, 0.0, False
    for step in _steps(outline):
        blocks = [[wrapped(text, int(44 * (right - left))) for text in words] for left, right, words in step]
        bottom = top + max(sum(map(len, block)) for block in blocks) + 0.8
        for (left, right, _), block in zip(step, blocks, strict=True):
            boxes.append({"x": left, "x2": right, "y": top, "y2": bottom})
            lines = [(line, position == 0) for position, text in enumerate(block) for line in text]
            texts += [
                {"x": left, "y": top + 0.9 + at, "text": line, "heading": bold} for at, (line, bold) in enumerate(lines)
            ]
            # After the split, a model's losses belong to neither part, so no line leads to them.
            if is_split:
                continue
            if STEM < left < 0.5:
                links.append({"x": STEM, "y": stem_from, "x2": STEM, "y2": (middle := (top + bottom) / 2)})
                links.append({"x": STEM, "y": middle, "x2": left, "y2": middle})
            elif top:
                links.append({"x": left + STEM, "y": stem_from, "x2": left + STEM, "y2": top})
        top, stem_from = bottom + 1, stem_from if step[0][0] else bottom
        is_split |= len(step) > 1
    x = alt.X("x:Q", axis=None, scale={"domain": [0, 1]})
    y = alt.Y("y:Q", axis=None, scale={"domain": [top - 1, 0], "nice": False})
    spans = x, y, alt.X2("x2"), alt.Y2("y2")
    weight = alt.ExprRef("datum.heading ? 'bold' : 'normal'")
    layers = [
        frame(links).mark_rule(color=MUTED).encode(*spans),
        frame(boxes).mark_rect(fill="#f5f6f8", stroke=MUTED, strokeWidth=1).encode(*spans),
        frame(texts).mark_text(align="left", dx=8, color=INK, fontWeight=weight).encode(x, y, text=alt.Text("text:N")),
    ]
    return titled("Flow of cases", layers, height=round(LINE * (top - 1)), width=330)
