"""The one altair chart behind every figure: six layers on shared axes, fed by named data and parameters.

Building and compiling a spec costs several times what drawing it does, so it is done once for a whole run.
"""

from typing import Any

import altair as alt

from roc_report.report.drawing.palette import GRID, MUTED

# vl-convert takes half a millisecond to measure each piece of text, with whatever fonts the machine has. Text
# of size zero is not measured: `Plot` has laid it out already, and the SVG's root element gives it its size.
UNMEASURED = 0


def _position(name: str, extent: str, **placing: Any) -> dict[str, Any]:
    axis = alt.Axis(
        values=alt.ExprRef(f"{name}Ticks"),
        labelExpr=f"{name}Labels[indexof({name}Ticks, datum.value)]",
        labelFontSize=UNMEASURED,
        labelOverlap=False,
        labelFlush=False,
        labelLimit=0,
        labelColor=MUTED,
        title=None,
        gridColor=GRID,
        domainColor=MUTED,
        tickColor=MUTED,
        tickSize=4,
        **placing,
    )
    scale = alt.Scale(domain=alt.ExprRef(extent), nice=False, zero=False)
    return {"field": name, "type": "quantitative", "scale": scale, "axis": axis}


def layered_chart() -> alt.LayerChart:
    def layer(name: str) -> alt.Chart:
        return alt.Chart(alt.NamedData(name), name=name)

    def given(field: str, kind: str = "nominal") -> dict[str, Any]:
        return {"field": field, "type": kind, "scale": None}

    place = {
        "x": _position("x", "[0, width]", labelPadding=13),
        "y": {**_position("y", "[height, 0]", labelPadding=3, labelOffset=4, domain=False), "stack": None},
    }
    ends = {"x2": {"field": "x2"}, "y2": {"field": "y2"}}
    series = {"detail": {"field": "series", "type": "nominal"}}
    filled = {"fill": given("color"), "fillOpacity": given("opacity", "quantitative")}
    stroked = {"stroke": given("color"), "strokeDash": given("dash"), "strokeWidth": given("width", "quantitative")}
    lettered = {name: alt.ExprRef(f"datum.{name}") for name in ("align", "angle", "fontWeight")}
    chart = alt.LayerChart(
        layer=[
            layer("areas")
            .transform_flatten(["x", "y", "y2"])
            .mark_area(orient="vertical")
            .encode(**place, **series, **filled, y2=ends["y2"]),
            layer("bars").mark_rect(strokeWidth=1).encode(**place, **ends, **filled, stroke=given("outline")),
            layer("rules").mark_rule().encode(**place, **ends, **stroked),
            layer("lines")
            .transform_flatten(["x", "y"])
            .mark_line(strokeJoin="round")
            .encode(**place, **series, **stroked, order={"value": None}),
            layer("points")
            .mark_point(opacity=1, strokeWidth=1.2)
            .encode(
                **place,
                fill=given("color"),
                stroke=given("outline"),
                shape=given("shape"),
                size=given("size", "quantitative"),
            ),
            layer("texts")
            .mark_text(fontSize=UNMEASURED, baseline="alphabetic", **lettered)  # type: ignore[arg-type]
            .encode(**place, text={"field": "text", "type": "nominal"}, fill=given("color")),
        ],
        params=[alt.VariableParameter(name=axis + part, value=[0, 1]) for axis in "xy" for part in ("Ticks", "Labels")],
        width=300,
        height=300,
        autosize=alt.AutoSizeParams(type="none"),
        config={"aria": False, "mark": {"invalid": None}, "view": {"stroke": None}},
    )
    return chart
