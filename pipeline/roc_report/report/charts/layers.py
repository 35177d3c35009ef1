"""What the charts are put together from. Users' text goes into frames and titles, never into a field or expression.

Channels are given as objects: for a plain string, altair searches its whole schema, which takes 3 ms.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import altair as alt
import numpy as np

from roc_report.report.labels import labels, wrapped
from roc_report.report.palette import GUIDE, Pen
from roc_report.stats.arrays import Floats

Row = dict[str, Any]
Chart = alt.LayerChart
Axes = tuple[alt.X, alt.Y]
WIDTH = 255
DATUM: dict[str, Any] = {"x": alt.XDatum, "y": alt.YDatum, "x2": alt.X2Datum, "y2": alt.Y2Datum}
TINY = "abs(datum.value) < 1e-5 && length(datum.label) > 7 ? format(datum.value, '.12~g') : datum.label"
LINES = "split(datum.label, '\\n')"


def rows(**columns: Any) -> list[Row]:
    """A tidy frame from columns. A lone value is repeated, and what is not finite is missing."""
    arrays = np.broadcast_arrays(*(np.atleast_1d(np.asarray(column, dtype=object)) for column in columns.values()))
    cells = (
        [None if isinstance(cell, float) and not math.isfinite(cell) else cell for cell in each] for each in arrays
    )
    return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]


def placed(axes: Axes, x: Any, y: Any, **more: Any) -> list[Row]:
    """Points, under the fields that the axes read."""
    return rows(**{axes[0]["field"]: x, axes[1]["field"]: y}, **more)


def frame(data: Iterable[Row]) -> alt.Chart:
    return alt.Chart(alt.InlineData(list(data)))


def _quantity(title: str | None, width: int, domain: Sequence[float], percent: bool, log: bool) -> dict[str, Any]:
    """Without a domain, the axis fits the data."""
    ticks = {"format": "~%"} if percent else {"format": ",~g"} if log else {"labelExpr": TINY}
    scale: dict[str, Any] = {"type": "log"} if log else {"zero": False}
    scale |= {"domain": list(map(float, domain)), "nice": False} if domain else {"padding": 8, "nice": False}
    axis = {"tickCount": 5, "labelOverlap": True, "labelSeparation": 4, "labelFlush": False, **ticks}
    return {"type": "quantitative", "title": title and wrapped(title, width), "axis": axis, "scale": scale}


def across(field: str, title: str, *domain: float, percent: bool = False, log: bool = False) -> alt.X:
    return alt.X(field=field, **_quantity(title, 38, domain, percent, log))


def up(field: str, title: str | None, *domain: float, percent: bool = False) -> alt.Y:
    return alt.Y(field=field, stack=None, **_quantity(title, 34, domain, percent, False))


def down(field: str, names: Sequence[str], **options: Any) -> alt.Y:
    """Named rows, from the top."""
    axis = {"labelExpr": LINES, "labelLimit": 0, "ticks": False, "domain": False, "labelPadding": 6}
    scale = {"domain": list(names), "type": "band", "padding": 0}
    return alt.Y(field=field, type="nominal", title=None, axis=axis, scale=scale, **options)


def size_of_rows(names: Sequence[str], least: int = 22) -> dict[str, int]:
    """Long names take their room from the plot."""
    split = [name.split("\n") for name in names]
    longest, tallest = max(len(line) for lines in split for line in lines), max(map(len, split))
    return {"width": min(310 - 6 * longest, 270), "height": len(names) * max(least, 8 + 14 * tallest)}


class Series(NamedTuple):
    name: str
    pen: Pen
    x: Any = ()
    y: Any = ()


class Key:
    """Series with their pens. The legend shows lines, symbols or nothing, once for each name and pen."""

    def __init__(self, field: str, series: Sequence[Series], shows: str | None = "lines") -> None:
        self._entries = list(dict.fromkeys((each.name, each.pen) for each in series))
        names, self.pens = zip(*self._entries, strict=True)
        self.field, self.series, self.labels = field, series, labels(names)
        columns = max(1, 52 // (max(map(len, self.labels)) + 5))
        legend = {"title": None, "labelExpr": LINES, "labelLimit": 0, "symbolLimit": 0, "symbolOpacity": 1}
        legend |= {"orient": "bottom", "direction": "horizontal", "columns": columns}
        look = {"symbolType": "stroke", "symbolSize": 300} if shows == "lines" else {"symbolStrokeWidth": 0}
        self._legend = legend | look if shows else None

    def _channel(self, values: list[Any]) -> dict[str, Any]:
        scale = {"domain": self.labels, "range": values}
        return {"field": self.field, "type": "nominal", "scale": scale, "legend": self._legend}

    def rows(self, axes: Axes, first_on_top: bool = True) -> list[Row]:
        found = []
        for rank, (name, pen, x, y) in sorted(enumerate(self.series), reverse=first_on_top):
            found += placed(axes, x, y, rank=rank, **{self.field: self.labels[self._entries.index((name, pen))]})
        return found

    def strokes(self) -> tuple[alt.Stroke, alt.StrokeDash]:
        colors, dashes = [pen.color for pen in self.pens], [list(pen.dash or (1, 0)) for pen in self.pens]
        return alt.Stroke(**self._channel(colors)), alt.StrokeDash(**self._channel(dashes))

    def fill(self, **options: Any) -> alt.Fill:
        return alt.Fill(**self._channel([pen.color for pen in self.pens]), **options)

    def lines(self, axes: Axes, first_on_top: bool = True, **style: Any) -> alt.Chart:
        lines: alt.Chart = frame(self.rows(axes, first_on_top)).mark_line(order=False, strokeJoin="round", **style)
        share_a_name = len(self.labels) < len(self.series)
        return lines.encode(*axes, *self.strokes(), detail=alt.Detail("rank:N") if share_a_name else alt.Undefined)

    def symbols(self, axes: Axes, data: list[Row], size: int) -> alt.Chart:
        """A row whose `open` is true gets an open symbol."""
        # A series without a symbol of its own stands in the legend as a short bar.
        shapes = ["M-1.2,-.2h2.4v.4h-2.4z" if pen.shape == "stroke" else pen.shape for pen in self.pens]
        looks = self.fill(condition={"test": "datum.open", "value": "white"}), alt.Shape(**self._channel(shapes))
        outline = self.strokes()[:1] if any(row.get("open") for row in data) else ()
        points: alt.Chart = frame(data).mark_point(size=size, opacity=1, filled=True, strokeWidth=1.3)
        return points.encode(*axes, *outline, *looks)


def band(axes: Axes, x: Any, low: Any, high: Any, color: str) -> alt.Chart:
    area: alt.Chart = frame(placed(axes, x, low, high=high)).mark_area(color=color, opacity=0.14)
    return area.encode(*axes, y2=alt.Y2("high"))


def histogram(axes: Axes, edges: Floats, heights: Floats, **style: Any) -> alt.Chart:
    filled = heights > 0
    bars: alt.Chart = frame(placed(axes, edges[:-1][filled], heights[filled], end=edges[1:][filled])).mark_rect(**style)
    return bars.encode(*axes, x2=alt.X2("end"), y2=alt.Y2Datum(0))


def guide(pen: Pen = GUIDE, **ends: float) -> alt.Chart:
    """A line at `x` or at `y`, or from there to `x2`, `y2`."""
    # A guide that lies under all other layers decides whether their axes have a grid.
    scaled = {"type": "quantitative", "axis": {"grid": True}}
    at = (DATUM[end](float(value), **(scaled if end in ("x", "y") else {})) for end, value in ends.items())
    rule: alt.Chart = frame([{}]).mark_rule(color=pen.color, strokeDash=list(pen.dash))
    return rule.encode(*at)


def titled(
    title: str, layers: Iterable[alt.Chart | None], *remarks: str, height: int = WIDTH, width: int = WIDTH
) -> Chart:
    subtitle = [line for remark in remarks if remark for line in wrapped(remark, 48)]
    heading = alt.TitleParams(wrapped(title, 38), anchor="start", frame="bounds", subtitle=subtitle or alt.Undefined)
    chart = alt.LayerChart(title=heading, width=width, height=height)
    # Set afterwards, since the constructor serializes each layer several times to look for parameters.
    chart.layer = [layer for layer in layers if layer is not None and layer.data.values]
    return chart
