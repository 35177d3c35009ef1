"""house_0_1 holds the built-in templates of 0.1.0, unchanged: users were told to start from copies of them."""

import re
import shutil
from pathlib import Path

import pytest

from roc_report.report.page import render_page

RELEASED = Path(__file__).with_name("house_0_1")
FRAME = ["page.html.j2", "head.html.j2", "macros.html.j2"]


def captions(page):
    return re.findall(r"<figcaption><b>Table \d+\.</b>\s*(\w+ \w+ \w+)", re.sub("</?dfn>", "", page))


@pytest.mark.parametrize("study", ["everything", "held_out", "screen"])
def test_copies_of_the_released_templates_still_fill_their_tables(analysis_of, renderer, study):
    page = render_page(analysis_of(study), renderer, templates=RELEASED)
    expected = {"The predictors by", "Sensitivity and specificity", "Paired DeLong tests", "Each cutoff and"}
    assert expected <= set(captions(page))
    assert "has the higher" in page or "Picking the best" in page
    assert 'class="appendix"' not in page


@pytest.mark.parametrize("frame", [True, False])
def test_released_and_built_in_templates_mix(analysis_of, renderer, page_of, tmp_path, frame):
    for path in RELEASED.iterdir():
        if (path.name in FRAME) == frame:
            shutil.copy(path, tmp_path)
    page = render_page(analysis_of("everything"), renderer, templates=tmp_path)
    assert re.findall('<section id="(.*?)"', page) == re.findall('<section id="(.*?)"', page_of("everything"))
    assert (captions(page) == captions(page_of("everything"))) == frame


def test_any_model_of_the_results_can_be_passed_on(analysis_of, renderer, tmp_path):
    (tmp_path / "roc.html.j2").write_text(
        '{% for model in results.models %}<hr>{{ model in outline.ranked }} {{ say("meaning", model) }}{% endfor %}'
    )
    page = render_page(analysis_of("screen"), renderer, ["roc"], tmp_path)
    assert (page.count("<hr>True Take"), page.count("<hr>False Take")) == (10, 140)
