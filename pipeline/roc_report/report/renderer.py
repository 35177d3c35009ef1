"""Turns charts into SVG in the background, and gets ready for that while the data are read."""

import re
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from typing import Any, Self

from roc_report.errors import refuse
from roc_report.report.labels import WIDE
from roc_report.report.palette import FAINT, GRID, INK, MUTED

FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
SIZE, TITLE_SIZE = 13.4, 16.5
SET_AT = {SIZE: 11.5, TITLE_SIZE: 13}
"""Text is laid out larger than it is set, so that it still fits in a font as wide as DejaVu Sans."""
STYLE = {
    "font": FONT,
    "aria": False,
    "background": "white",
    "padding": {"top": 3, "bottom": 3, "left": 8, "right": 6},
    "view": {"stroke": None},
    "title": {"fontSize": TITLE_SIZE, "color": INK, "subtitleFontSize": SIZE, "subtitleColor": MUTED, "offset": 6}
    | {"lineHeight": 16, "subtitleLineHeight": 14, "subtitlePadding": 1},
    "axis": {"labelFontSize": SIZE, "labelColor": MUTED, "labelLineHeight": 13, "titleLineHeight": 14}
    | {"titleFontSize": SIZE, "titleColor": INK, "titleFontWeight": "normal", "titlePadding": 3}
    | {"gridColor": GRID, "domainColor": FAINT, "ticks": False, "labelPadding": 5},
    "legend": {"labelFontSize": SIZE, "labelColor": INK, "rowPadding": 0, "columnPadding": 4, "symbolSize": 80}
    | {"layout": {"bottom": {"direction": "vertical", "margin": 0, "offset": 5, "frame": "bounds"}}},
    "text": {"fontSize": SIZE},
}
_FIELDS = {"x": "quantitative", "y": "quantitative", "stroke": "nominal", "fill": "nominal"}
WARM_UP = {
    "title": "a",
    "data": {"values": [{"x": x, "y": x, "stroke": x % 2, "fill": x % 2} for x in range(200)]},
    "encoding": {channel: {"field": channel, "type": kind} for channel, kind in _FIELDS.items()},
    "layer": [{"mark": mark} for mark in ("area", "line", "rule", "point")],
}
"""The first chart takes ten times as long as later ones, so this one is drawn during the analysis."""
THREADS = 6
"""They keep vl-convert's one engine in work while Python is busy. A second would cost more to warm up than it saves."""
ADDRESS_SPACE = 64 * 2**30

# Markup only: Vega escapes angle brackets in text, so users' words never match.
TEXT = re.compile(r">([^<]+)<")
INVISIBLE = re.compile(
    r'<path class="(?:background|foreground)"[^>]*/>|<text [^>]* opacity="0".*?</text>|<line [^>]*x2="0" y2="0"[^>]*/>'
)
NEEDLESS = re.compile(
    r' (?:class|role|aria-\w+|pointer-events|font-family)="[^"]*"'
    r'| (?:opacity="1"|font-weight="normal"|stroke-dasharray="(?:1,0)?"|stroke-width="1"|transform="translate\(0,0\)")'
    r'| (?:font-size="11.5px"|text-anchor="start"|[xy]2="0"|xmlns:xlink="[^"]*")'
)
# The floor of an area comes as a point under each of its top's.
LEVEL_RUN = re.compile(r"(L[\d.]+(,[\d.]+))(?:L[\d.]+\2(?=L[\d.]+\2[LZ]))+")
SPARE_DIGITS = re.compile(r'(?<=\.\d\d)\d+(?=")|(?<=\.\d)\d+(?![\de"])')
FONT_SIZE = re.compile(r'(?<=font-size=")[\d.]+')


def _svg(spec: dict[str, Any]) -> str:
    import vl_convert
    from pydantic_core import to_json

    # Without a font for wide letters, they would be measured a quarter too narrow. No label has this space of its own.
    padded = WIDE.sub("\\g<0>\N{NO-BREAK SPACE}", to_json({**spec, "config": STYLE}).decode())
    parts = TEXT.split(INVISIBLE.sub("", vl_convert.vegalite_to_svg(padded).replace("\N{NO-BREAK SPACE}", "")))
    markup = FONT_SIZE.sub(lambda size: str(SET_AT.get(float(size[0]), size[0])), "\0".join(parts[::2]))
    markup = LEVEL_RUN.sub(r"\1", SPARE_DIGITS.sub("", NEEDLESS.sub("", markup)))
    parts[::2], parts[1::2] = markup.split("\0"), [f">{text}<" for text in parts[1::2]]
    return "".join(parts).replace(
        "<svg ", f'<svg font-family="{FONT}" font-size="{SET_AT[SIZE]}" overflow="visible" ', 1
    )


class ChartRenderer:
    """Serves every report of a run, from any thread. Leaving the `with` block drops what is still to be drawn."""

    def __init__(self) -> None:
        if sys.platform != "win32":
            import resource

            if 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] < ADDRESS_SPACE:
                raise refuse(
                    "run-report",
                    "drawing charts needs about 150 MB, but reserves far more address space than `ulimit -v` allows "
                    "here. Lift that limit, or use `ulimit -d` instead.",
                )
        self._threads = ThreadPoolExecutor(THREADS, "charts")
        self.draw(WARM_UP)

    def expect_page(self) -> None:
        """Loads altair meanwhile. That holds up other Python code, so a config's mistakes come first."""
        self._threads.submit(import_module, "altair")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def draw(self, spec: dict[str, Any]) -> Future[str]:
        """Queues a Vega-Lite specification without waiting for it. The future holds its SVG."""
        return self._threads.submit(_svg, spec)
