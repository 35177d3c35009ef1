"""The drawing process: a line of JSON in for each chart, a line of JSON out with its SVG."""

import gc
import json
import os
import re
import sys
from functools import cache
from typing import Any

from roc_report.report.drawing.lettering import FONT, SIZE

# Markup only: Vega escapes angle brackets in text, so users' words never match.
TAG = re.compile(r"<[^>]+>")
INVISIBLE = re.compile(r'<path class="(?:background|foreground)"[^>]*/>')
NEEDLESS = re.compile(
    r' (?:class|role|aria-\w+|pointer-events|font-family|font-size)="[^"]*"'
    r'| (?:opacity="1"|font-weight="normal"|stroke-dasharray="")'
)
SPARE_DIGITS = re.compile(r"(?<=\.\d\d)\d+(?![\de])")


@cache
def compiled() -> dict[str, Any]:
    import altair
    import vl_convert

    from roc_report.report.drawing.spec import layered_chart

    with altair.utils.schemapi.debug_mode(False):
        return vl_convert.vegalite_to_vega(layered_chart().to_dict(validate=False))


def draw(chart: dict[str, Any]) -> str:
    """`chart` is what `Plot.finished` returns."""
    import vl_convert

    vega, layers, parameters = compiled(), chart["layers"], chart["parameters"]
    data = [source for source in vega["data"] if source.get("source", source["name"]) in layers]
    filled = {
        **vega,
        **chart["frame"],
        "data": [source if "source" in source else {**source, "values": layers[source["name"]]} for source in data],
        "signals": [{**signal, "value": parameters[signal["name"]]} for signal in vega["signals"]],
        "marks": [mark for mark in vega["marks"] if mark["name"].partition("_")[0] in layers],
    }
    svg = INVISIBLE.sub("", vl_convert.vega_to_svg(filled))
    svg = TAG.sub(lambda tag: SPARE_DIGITS.sub("", NEEDLESS.sub("", tag[0])), svg)
    return svg.replace("<svg ", f'<svg font-family="{FONT}" font-size="{SIZE}" ', 1)


def serve() -> None:
    # Whatever the libraries print must not mix with the answers.
    answers = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    try:
        gc.disable()
        compiled()
        gc.freeze()
        gc.enable()
        for line in sys.stdin.buffer:
            try:
                answer = {"svg": draw(json.loads(line))}
            except ValueError as error:
                answer = {"error": str(error)}
            answers.write(json.dumps(answer) + "\n")
            answers.flush()
    except Exception as error:
        answers.write(json.dumps({"error": repr(error)}) + "\n")
        answers.flush()


if __name__ == "__main__":
    serve()
