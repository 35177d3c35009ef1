"""The one altair chart behind every figure: six layers on shared axes, fed by named data and parameters.

Building and compiling a spec costs several times what drawing it does, so it is done once for a whole run.
"""

from typing import Any

import altair as alt

from roc_report.report.drawing.palette import GRID, MUTED

# vl-convert takes half a millisecond to measure each piece of text, with whatever fonts the machine has. Text
# of size zero is not measured: `Plot` has laid it out already, and the SVG's root element gives it its size.
UNMEASURED = 0


def _axis(name: str, extent: str, across: str, gap: int, **placing: Any) -> dict[str, Any]:
    """Its ticks run across the plot as grid lines: a grid proper would be two more axes to draw."""
    axis = alt.Axis(
        values=alt.ExprRef(f"{name}Ticks"),
        labelExpr=f"{name}Labels[indexof({name}Ticks, datum.value)]",
        labelFontSize=UNMEASURED,
        labelOverlap=False,
        labelFlush=False,
        labelLimit=0,
        labelColor=MUTED,
        title=None,
        grid=False,
        domain=False,
        tickColor=GRID,
        tickSize=alt.ExprRef(f"-{across}"),
        labelPadding=alt.ExprRef(f"{across} + {gap}"),
        **placing,
    )
    return {"axis": axis, "scale": alt.Scale(domain=alt.ExprRef(extent), nice=False, zero=False)}


def _layer(name: str) -> alt.Chart:
    return alt.Chart(alt.NamedData(name), name=name)


def layered_chart() -> alt.LayerChart:
    x = alt.X("x:Q", **_axis("x", "[0, width]", "height", 16))
    y = alt.Y("y:Q", stack=None, **_axis("y", "[height, 0]", "width", 6, labelOffset=4))
    x2, y2, series = alt.X2("x2"), alt.Y2("y2"), alt.Detail("series:N")
    fill, opacity = alt.Fill("color:N", scale=None), alt.FillOpacity("opacity:Q", scale=None)
    outline = alt.Stroke("outline:N", scale=None)
    pen = (
        alt.Stroke("color:N", scale=None),
        alt.StrokeDash("dash:N", scale=None),
        alt.StrokeWidth("width:Q", scale=None),
    )
    symbol = alt.Shape("shape:N", scale=None), alt.Size("size:Q", scale=None)
    lettering: dict[str, Any] = {name: alt.ExprRef(f"datum.{name}") for name in ("align", "angle", "fontWeight")}
    return alt.LayerChart(
        layer=[
            _layer("areas")
            .mark_area(orient="vertical")
            .encode(x, y, y2, series, fill, opacity)
            .transform_flatten(["x", "y", "y2"]),
            _layer("bars").mark_rect(strokeWidth=1).encode(x, y, x2, y2, fill, opacity, outline),
            _layer("rules").mark_rule().encode(x, y, x2, y2, *pen),
            _layer("lines")
            .mark_line(strokeJoin="round", order=False)
            .encode(x, y, series, *pen)
            .transform_flatten(["x", "y"]),
            _layer("points").mark_point(opacity=1, strokeWidth=1.2).encode(x, y, fill, outline, *symbol),
            _layer("texts")
            .mark_text(fontSize=UNMEASURED, baseline="alphabetic", **lettering)
            .encode(x, y, fill, alt.Text("text:N")),
        ],
        params=[alt.VariableParameter(name=axis + part, value=[]) for axis in "xy" for part in ("Ticks", "Labels")],
        width=300,
        height=300,
        autosize=alt.AutoSizeParams(type="none"),
        config={"aria": False, "mark": {"invalid": None}, "view": {"stroke": None}},
    )
