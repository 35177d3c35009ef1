"""A page's charts as files for a manuscript. They are cut from the page, so they hold no more than it does."""

import logging
import re

import vl_convert

CHART = re.compile(r'<svg role="img"[^>]* data-name="([\w-]+)".*?</svg>', re.DOTALL)
SIZE = re.compile(r' width="([\d.]+)" height="([\d.]+)"')
COLUMN_MM = 85
POINTS_PER_MM = 72 / 25.4
DPI = 300

# Taking a letter from a second font is no fault. That no font has one is, and is still reported.
logging.getLogger("vl_convert").addFilter(lambda record: not record.getMessage().startswith("Fallback from"))


def charts_of(page: str) -> dict[str, str]:
    return {found[1]: found[0] for found in CHART.finditer(page)}


def _sized(svg: str, width: float, unit: str = "") -> str:
    def size(old: re.Match[str]) -> str:
        return f' width="{width:.2f}{unit}" height="{width * float(old[2]) / float(old[1]):.2f}{unit}"'

    return SIZE.sub(size, svg, 1)


def png(svg: str) -> bytes:
    # vl-convert takes a drawing's units for points.
    return bytes(vl_convert.svg_to_png(_sized(svg, round(COLUMN_MM * POINTS_PER_MM)), ppi=DPI))


def figure_files(page: str) -> dict[str, bytes]:
    """Each chart as SVG, PDF and PNG, one column of a journal wide."""
    files = {}
    for name, svg in charts_of(page).items():
        files[f"{name}.svg"] = _sized(svg, COLUMN_MM, "mm").encode()
        files[f"{name}.pdf"] = vl_convert.svg_to_pdf(_sized(svg, COLUMN_MM * POINTS_PER_MM))
        files[f"{name}.png"] = png(svg)
    return files
