"""One chart: marks in the data's units, with a title, a key and labels laid out around them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from roc_report.report.drawing.labels import NEAR, Box, Room
from roc_report.report.drawing.lettering import BOLD, LINE, legible, shortened, width, wrapped
from roc_report.report.drawing.palette import INK, MUTED, PAPER, Pen, weight
from roc_report.report.drawing.scale import Scale
from roc_report.stats.arrays import Floats

WIDTH = 340
"""Of every chart: it fills a phone, half a printed page or a third of a wide screen with text of one size."""
LEFT, RIGHT = 54, 16
SQUARE = WIDTH - LEFT - RIGHT
SWATCH = 30
STRAIGHT = 0.12
"""Pixels by which a point may lie off the line between its neighbours and still be dropped."""
THINNINGS = 5

Numbers = Sequence[float] | Floats
Swatch = Literal["line", "point", "both", "area"]


class Key(NamedTuple):
    text: str
    pen: Pen
    swatch: Swatch


class Label(NamedTuple):
    x: float
    y: float
    text: str
    needed: bool


class Plot:
    """Takes positions in the data's units, and keeps them in pixels from the top left of the plotting area."""

    def __init__(self, x: Scale, y: Scale, title: str, height: int = 170, left: int = LEFT) -> None:
        self.x, self.y, self.title, self.height = x, y, title, height
        self._y_ticks = y.ticks(height, upright=True)
        widest = max((width(label) for _, label in self._y_ticks), default=0)
        self.left = max(left, math.ceil(widest) + (22 if y.title else 10))
        self.width = WIDTH - self.left - RIGHT
        self._heading = wrapped(title, (WIDTH - 8) / BOLD) if title else []
        self.top = 12 + LINE * len(self._heading)
        self._layers: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        self._keys: list[Key] = []
        self._labels: list[Label] = []
        self._strokes: list[Floats] = []
        self._dots: list[Box] = []

    @property
    def description(self) -> str:
        """For screen readers, and for the name of a saved file."""
        return legible(": ".join(filter(None, [self.title, " by ".join(filter(None, [self.y.title, self.x.title]))])))

    def across(self, x: float) -> float:
        return self.x.fraction(x) * self.width

    def down(self, y: float) -> float:
        return (1 - self.y.fraction(y)) * self.height

    def in_svg(self, x: float, y: float) -> tuple[float, float]:
        return round(self.left + self.across(x), 1), round(self.top + self.down(y), 1)

    def line(self, x: Numbers, y: Numbers, pen: Pen) -> None:
        """Undefined points are skipped."""
        across, down = self._pixels(x, y)
        if len(across):
            self._strokes.append(np.array([across, down]))
            self._add("lines", x=across, y=down, series=len(self._strokes), **_stroke(pen))

    def area(self, x: Numbers, low: Numbers, high: Numbers, pen: Pen, opacity: float = 0.15) -> None:
        across, lower, upper = self._pixels(x, low, high)
        series = len(self._layers["areas"])
        self._add("areas", x=across, y=upper, y2=lower, series=series, color=pen.color, opacity=opacity)

    def rule(self, x: float, y: float, x2: float, y2: float, pen: Pen) -> None:
        ends = self.across(x), self.down(y), self.across(x2), self.down(y2)
        self._strokes.append(np.array([ends[::2], ends[1::2]]))
        self._rule(*ends, pen)

    def upright(self, x: float, pen: Pen) -> None:
        self.rule(x, self.y.low, x, self.y.high, pen)

    def bar(self, x: float, y: float, x2: float, y2: float, pen: Pen, opacity: float = 0.7) -> None:
        self._bar(Box(self.across(x), self.down(y2), self.across(x2), self.down(y)), pen, opacity)

    def point(self, x: float, y: float, pen: Pen, size: int = 70, *, hollow: bool = False) -> None:
        across, down = self.across(x), self.down(y)
        self._dots.append(Box(across - 4, down - 4, across + 4, down + 4))
        self._point(across, down, pen, size, hollow)

    def label(self, x: float, y: float, text: str, *, needed: bool = True) -> None:
        """Beside a point, wherever there is room. One that is not needed brings its own dot, or is left out."""
        self._labels.append(Label(self.across(x), self.down(y), shortened(legible(text), self.width * 0.6), needed))

    def margin_text(self, y: float, lines: Sequence[str]) -> None:
        for row, line in enumerate(lines):
            self._text(-8, self.down(y) + 4 + (row - (len(lines) - 1) / 2) * (LINE - 1), line, "right")

    def key(self, text: str, pen: Pen, swatch: Swatch = "line") -> None:
        self._keys.append(Key(text, pen, swatch))

    def finished(self) -> dict[str, Any]:
        """The request that the drawing process takes. Both of its scales count pixels."""
        self._rule(0, self.height, self.width, self.height, Pen(MUTED, width=1))
        self._place_labels()
        for row, line in enumerate(self._heading):
            self._text(4 - self.left, 13 - self.top + row * LINE, line, "left", bold=True)
        if self.y.title:
            self._text(12 - self.left, self.height / 2, self.y.title, "center", angle=270)
        bottom = self.height + 20
        for line in wrapped(self.x.title, self.width + RIGHT) if self.x.title else []:
            bottom += LINE
            self._text(self.width / 2, bottom, line, "center")
        bottom = self._place_keys(bottom + 5) + 6
        x_ticks = [(self.across(value), label) for value, label in self.x.ticks(self.width)]
        y_ticks = [(self.down(value), label) for value, label in self._y_ticks]
        parameters: dict[str, object] = {}
        for axis, ticks in (("x", x_ticks), ("y", y_ticks)):
            parameters[f"{axis}Ticks"] = [position for position, _ in ticks]
            parameters[f"{axis}Labels"] = [label for _, label in ticks]
        padding = {"left": self.left, "top": self.top, "right": RIGHT, "bottom": bottom - self.height}
        frame = {"width": self.width, "height": self.height, "padding": padding}
        return {"frame": frame, "parameters": parameters, "layers": dict(self._layers)}

    def _pixels(self, x: Numbers, *ys: Numbers) -> list[list[float]]:
        columns = np.array([x, *ys], dtype=float)
        xs, *rest = columns[:, np.isfinite(columns).all(axis=0)].tolist()
        pixels = [list(map(self.across, xs)), *(list(map(self.down, y)) for y in rest)]
        return list(_corners(np.array(pixels)).round(1).tolist())

    def _place_labels(self) -> None:
        if not self._labels:
            return
        room = Room(self.width, self.height, self._strokes)
        for dot in self._dots:
            room.take(dot)
        for x, y, text, needed in self._labels:
            box = room.beside(x, y, width(text) * (BOLD if needed else 1), needed=needed)
            if box is None:
                continue
            self._text(
                (box.left + box.right) / 2, box.bottom - 3, text, "center", color=INK if needed else MUTED, bold=needed
            )
            nearest = min(max(x, box.left), box.right), min(max(y, box.top), box.bottom)
            if math.dist((x, y), nearest) > 2 * NEAR:
                self._rule(x, y, *nearest, Pen(MUTED, width=0.7))
            if not needed:
                self._point(x, y, Pen(MUTED), 34, hollow=False)

    def _place_keys(self, bottom: int) -> int:
        """In one row if they fit, else in two columns or in one. Returns the lowest baseline."""
        widths = [SWATCH + width(legible(key.text)) + 12 for key in self._keys]
        for per_row in (len(widths) or 1, 2, 1):
            columns = [max(widths[column::per_row], default=0) for column in range(per_row)]
            if sum(columns) <= WIDTH - 24:
                break
        start = max(min(0, WIDTH - sum(columns) - self.left), 4 - self.left)
        for position, (text, pen, swatch) in enumerate(self._keys):
            x = start + sum(columns[: position % per_row])
            if position % per_row == 0:
                bottom += LINE + 2
            if swatch in ("line", "both"):
                self._rule(x, bottom - 4, x + SWATCH - 6, bottom - 4, pen)
            if swatch in ("point", "both"):
                self._point(x + SWATCH / 2 - 3, bottom - 4, pen, 60, hollow=False)
            if swatch == "area":
                self._bar(Box(x + 6, bottom - 9, x + SWATCH - 6, bottom + 1), pen, 0.15 if pen.dash else 0.7)
            for row, line in enumerate(wrapped(text, self.width + RIGHT - x - SWATCH)):
                bottom += LINE if row else 0
                self._text(x + SWATCH, bottom, line, "left")
        return bottom

    def _add(self, layer: str, **row: object) -> None:
        self._layers[layer].append(row)

    def _rule(self, x: float, y: float, x2: float, y2: float, pen: Pen) -> None:
        self._add("rules", x=x, y=y, x2=x2, y2=y2, **_stroke(pen))

    def _bar(self, box: Box, pen: Pen, opacity: float) -> None:
        x, y, x2, y2 = box
        self._add("bars", x=x, y=y, x2=x2, y2=y2, color=pen.color, outline=pen.color, opacity=opacity)

    def _point(self, x: float, y: float, pen: Pen, size: int, hollow: bool) -> None:
        color, outline = (PAPER, pen.color) if hollow else (pen.color, PAPER)
        self._add("points", x=x, y=y, color=color, outline=outline, shape=pen.shape, size=size * weight(pen.shape))

    def _text(
        self, x: float, y: float, text: str, align: str, *, color: str = INK, bold: bool = False, angle: int = 0
    ) -> None:
        self._add(
            "texts", x=x, y=y, text=text, align=align, color=color, fontWeight="bold" if bold else "normal", angle=angle
        )


def _corners(pixels: Floats) -> Floats:
    """Drops the points on straight stretches: each costs time to draw and room on the page."""
    x, kept = pixels[0], np.ones(pixels.shape[1], dtype=bool)
    for _ in range(THINNINGS):
        # Every other point at a time, so that the neighbours of a dropped point stay.
        left = np.flatnonzero(kept)
        before, point, after = left[:-2:2], left[1:-1:2], left[2::2]
        chord = x[after] - x[before] + 1j * (pixels[1:, after] - pixels[1:, before])
        step = x[point] - x[before] + 1j * (pixels[1:, point] - pixels[1:, before])
        straight = np.abs((step * chord.conj()).imag) <= STRAIGHT * np.abs(chord)
        kept[point] = ~(straight & (np.abs(step) <= np.abs(chord))).all(axis=0)
    return pixels[:, kept]


def _stroke(pen: Pen) -> dict[str, object]:
    return {"color": pen.color, "dash": pen.dash, "width": pen.width}
