import re
import subprocess
import sys
from xml.etree import ElementTree

import altair as alt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import roc_report
from roc_report.report import renderer as renderer_module
from roc_report.report.charts.scores import dividing_value
from roc_report.report.drawing.lettering import legible, width, wrapped
from roc_report.report.drawing.palette import POSITIVE
from roc_report.report.drawing.plot import Plot
from roc_report.report.drawing.scale import Scale
from roc_report.report.drawing.spec import layered_chart
from roc_report.report.renderer import ChartRenderer

SVG = "{http://www.w3.org/2000/svg}"
quick = settings(max_examples=60)


def one_point(title="A point"):
    plot = Plot(Scale(0, 10, "x"), Scale(1, 100, "y", log=True), title, height=200)
    plot.point(2, 10, POSITIVE)
    return plot


def test_the_spec_is_valid_vega_lite():
    alt.LayerChart.validate(layered_chart().to_dict(validate=True))


def test_a_point_lies_at_its_ticks(renderer):
    svg = renderer.draw(one_point().finished()).result()
    assert re.search(rf'<path transform="translate\(54,100\)"[^>]*fill="{POSITIVE.color}"', svg)
    assert re.search(r'translate\(54,[\d.]+\)"[^>]*>2</text>', svg)
    assert re.search(r'translate\(-[\d.]+,104\)"[^>]*>10</text>', svg)


def test_words_in_a_chart_come_through_unchanged(renderer):
    title = '<b class="x"> 0.123456 & 中\x00\ud800'
    svg = ElementTree.fromstring(renderer.draw(one_point(title).finished()).result())
    assert '<b class="x"> 0.123456 & 中' in [text.text for text in svg.iter(f"{SVG}text")]


def test_every_chart_is_a_whole_svg_file(page_of, any_study):
    charts = re.findall(r'<svg role="img".*?</svg>', page_of(any_study), re.DOTALL)
    assert charts
    for chart in charts:
        assert ElementTree.fromstring(chart).get("aria-label")
        assert not re.search(r"NaN|undefined|Infinity", chart)


@quick
@given(st.text(max_size=200), st.integers(60, 300))
def test_wrapped_text_fits_and_is_whole_unless_marked(text, room):
    lines = wrapped(text, room)
    assert len(lines) <= 2
    assert all(width(line) <= room for line in lines)
    assert "…" in lines[-1] or "".join(lines).replace(" ", "") == legible(text).replace(" ", "")


@quick
@given(st.floats(-1e12, 1e12), st.floats(1e-3, 1e12), st.booleans())
def test_ticks_lie_on_the_axis_and_say_their_value(low, span, log):
    low = abs(low) + 1e-9 if log else low
    # No drawn range is narrower than a billionth of its values.
    scale = Scale(low, low + max(span, 1e-9 * abs(low)), log=log)
    ticks = scale.ticks(270)
    assert ticks
    for value, label in ticks:
        assert scale.holds(value)
        assert float(label.replace(",", "").replace("−", "-")) == pytest.approx(value, rel=1e-14)


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("inclusive", [False, True])
def test_among_bars_a_cutoff_stands_between_the_calls(direction, inclusive):
    data = pd.DataFrame({"y": list("abaab") * 24, "x": [1, 2, 2, 3, 5, 5] * 20})
    models = [{"predictor": "x", "direction": direction, "inclusive": inclusive, "cutoffs": [2]}]
    analysis = roc_report.analyze({"dataset": "f", "outcome": "y", "positive_class": "a", "models": models}, data=data)
    [model], bars = analysis.results.models, analysis.models["x"].distribution
    assert bars.bars
    assert model.grid
    for point in model.grid:
        above = np.arange(len(bars.x)) > dividing_value(model, bars, point.threshold)
        called = above if direction == "higher" else ~above
        assert bars.positive[called].sum() == pytest.approx(point.metrics["sensitivity"])


def test_a_dead_worker_is_an_error_and_not_a_wait(monkeypatch):
    monkeypatch.setattr(renderer_module, "WORKER", ("-c", "raise SystemExit(7)"))
    with ChartRenderer() as broken, pytest.raises(roc_report.InputError, match="status 7"):
        broken.draw(one_point().finished()).result(timeout=30)


def test_leaving_with_charts_pending_is_silent(capfd):
    with pytest.raises(KeyboardInterrupt), ChartRenderer() as interrupted:
        pending = [interrupted.draw(one_point().finished()) for _ in range(300)]
        raise KeyboardInterrupt
    assert all(chart.done() for chart in pending)
    assert capfd.readouterr() == ("", "")


def test_a_plain_script_draws_and_imports_nothing_from_its_folder(tmp_path):
    (tmp_path / "altair.py").write_text("raise SystemExit(1)")
    script = f"""
import sys
from roc_report.report.renderer import ChartRenderer
import roc_report.report.wording
with ChartRenderer() as renderer:
    print(renderer.draw({one_point().finished()!r}).result()[:4], *{{"numpy", "jinja2"}} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("<svg\n", "")
