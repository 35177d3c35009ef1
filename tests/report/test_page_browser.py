import re
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from roc_report.report.page import render_page
from roc_report.report.site import Entry, render_index

CANCER = pd.read_csv(Path(__file__).parents[2] / "data" / "breast_cancer.csv")
UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
LABEL_FAULTS = """() => {
  document.querySelectorAll('.stage').forEach(stage => stage.hidden = false);
  return [...document.querySelectorAll('.chart > svg')].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll('text')].map(text => [text.textContent, text.getBoundingClientRect()]);
    const depth = (a, b) => Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top);
    return labels.flatMap(([words, box], index) => [
      ...(Math.min(box.left - frame.left, frame.right - box.right, box.top - frame.top, frame.bottom - box.bottom) < -1
        ? [`clipped: ${words}`] : []),
      ...labels.slice(0, index).filter(([, other]) => depth(box, other) > 3).map(([others]) => `${words} on ${others}`),
    ]);
  });
}"""


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file. The test fails if the page asks for anything else, or logs anything."""
    tabs, complaints = [], []

    def open_page(html, width=1280, **options):
        path = tmp_path / "report.html"
        path.write_text(html, encoding="utf-8")
        tab = browser.new_page(viewport={"width": width, "height": 800}, **options)
        tabs.append(tab)
        tab.on("request", lambda request: request.url == path.as_uri() or complaints.append(request.url))
        tab.on("console", lambda message: complaints.append(message.text))
        tab.on("pageerror", lambda error: complaints.append(str(error)))
        tab.goto(path.as_uri())
        return tab

    open_page.complaints = complaints
    yield open_page
    for tab in tabs:
        tab.close()
    assert complaints == []


def test_nothing_overflows_overlaps_or_is_clipped(visit, page_of, any_study):
    tab = visit(page_of(any_study), 390)
    tab.evaluate(UNFOLD)
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    tab.set_viewport_size({"width": 1280, "height": 800})
    assert tab.evaluate("document.documentElement.scrollWidth") == 1280
    assert tab.eval_on_selector("#summary .scroll", "box => box.scrollWidth - box.clientWidth") == 0
    assert tab.evaluate(LABEL_FAULTS) == []


def test_the_answer_is_on_the_first_screen(visit, page_of):
    tab = visit(page_of("breast_cancer"))
    for part in (".headline", "#summary table", "#summary .chart"):
        box = tab.locator(part).first.bounding_box()
        assert box["y"] + box["height"] < 800


def test_numbers_are_readable_without_scripts(visit, page_of):
    tab = visit(page_of("breast_cancer"), java_script_enabled=False)
    assert tab.locator("#errors .matrix").first.locator("b").all_inner_texts() == ["161", "51", "12", "345"]
    assert "0.938" in tab.inner_text("#summary")
    assert tab.locator("#roc .chart svg").first.is_visible()
    assert not tab.locator(".explorer").is_visible()
    tab.click(".positions summary")
    assert re.search(r"radius_mean > 15\s.*\s+161\s+51\s+12\s+345", tab.inner_text(".positions"))


def checked_position(tab):
    """Recounts what the explorer shows from the data, and returns its cutoff."""
    column, cutoff = tab.inner_text(".explorer .call").split(" > ")
    called, malignant = CANCER[column] > float(cutoff), CANCER.diagnosis == "M"
    tp, fn, fp, tn = (int((truth & call).sum()) for truth in (malignant, ~malignant) for call in (called, ~called))
    assert tab.locator(".readout b").all_inner_texts() == [str(tp), str(fn), str(fp), str(tn)]
    assert tab.locator(".readout dd").all_inner_texts()[:2] == [f"{tp / 212:.1%}", f"{tn / 357:.1%}"]
    return float(cutoff)


def test_explorer_by_keyboard_matches_a_recount(visit, page_of):
    tab = visit(page_of("breast_cancer"))
    assert checked_position(tab) == 14.15
    for model in ("radius", "compactness"):
        tab.select_option(".explorer select", model)
        tab.press(".explorer input", "Home")
        seen = []
        for _ in range(8):
            seen.append(checked_position(tab))
            tab.keyboard.press("PageUp")
        assert seen == sorted(set(seen))


def test_explorer_by_mouse_moves_the_line_and_the_point(visit, page_of):
    tab = visit(page_of("breast_cancer"))
    slider, stage = tab.locator(".explorer input"), tab.locator(".stage").first
    slider.scroll_into_view_if_needed()

    def middle(locator):
        box = locator.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    x, y = middle(slider)
    tab.mouse.move(x, y)
    tab.mouse.down()
    tab.mouse.move(x - 130, y, steps=3)
    tab.mouse.up()
    cutoff = checked_position(tab)
    assert cutoff != 14.15

    def along(chart, first, second):
        left, right = (middle(chart.get_by_text(tick, exact=True).first)[0] for tick in (first, second))
        return (middle(chart.locator(".marker"))[0] - left) / (right - left)

    scores, curve = stage.locator(".chart").all()
    assert 10 + 10 * along(scores, "10", "20") == pytest.approx(cutoff, abs=0.1)
    false_positives = (CANCER.radius_mean[CANCER.diagnosis == "B"] > cutoff).mean()
    assert along(curve, "0%", "100%") == pytest.approx(false_positives, abs=0.01)


def test_explorer_by_touch(visit, page_of):
    tab = visit(page_of("breast_cancer"), 390, has_touch=True)
    tab.tap(".explorer input", position={"x": 280, "y": 14})
    assert checked_position(tab) > 14.15


def test_tables_sort_both_ways_and_leave_the_explorer_right(visit, page_of):
    tab = visit(page_of("breast_cancer"))
    table = tab.locator("#summary table").first
    for heading, order in (
        ("AUC", ["compactness", "radius", "combined"]),
        ("AUC", ["combined", "radius", "compactness"]),
        ("Model", ["combined", "compactness", "radius"]),
    ):
        table.get_by_role("button", name=heading).click()
        assert table.locator("tbody th").all_inner_texts() == order
    tab.click(".positions summary")
    tab.locator(".positions").get_by_role("button", name="TP").first.click()
    tab.press(".explorer input", "ArrowRight")
    assert 14.15 < checked_position(tab) < 15


def test_a_chart_saves_as_svg(visit, page_of):
    tab = visit(page_of("breast_cancer"))
    with tab.expect_download() as saving:
        tab.locator("#roc .save").first.press("Enter")
    assert re.fullmatch(r"radius-[\w-]+\.svg", saving.value.suggested_filename)
    svg = ElementTree.parse(saving.value.path()).getroot()
    assert {"radius", "Sensitivity", "> 14.15"} <= set(svg.itertext())
    assert svg.get("font-size") == "12"


def test_print_unfolds_even_without_scripts(visit, page_of):
    tab = visit(page_of("everything"), 680, java_script_enabled=False)
    assert "Matthews" not in tab.inner_text("#measures")
    tab.emulate_media(media="print")
    assert "Matthews" in tab.inner_text("#measures")
    assert tab.evaluate("document.documentElement.scrollWidth") == 680


def test_the_policy_stops_what_a_template_adds(visit, analysis_of, renderer, tmp_path):
    (tmp_path / "dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    (tmp_path / "data.html.j2").write_text('<img src="dot.svg"><script>document.title = "ran"</script>')
    tab = visit(render_page(analysis_of("calls_only"), renderer, templates=tmp_path))
    assert tab.title() != "ran"
    assert tab.evaluate("document.images[0].naturalWidth") == 0
    assert sum("Content Security Policy" in complaint for complaint in visit.complaints) == 2
    visit.complaints.clear()


@pytest.mark.parametrize(("study", "width"), [("breast_cancer", 1280), ("everything", 390), ("index", 1280)])
def test_no_serious_accessibility_finding(visit, page_of, analysis_of, study, width):
    from axe_playwright_python.sync_playwright import Axe

    entries = [Entry("a", analysis_of("everything").results), Entry("b", None)]
    tab = visit(render_index(entries) if study == "index" else page_of(study), width)
    found = Axe().run(tab, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    assert [
        (fault["id"], fault["nodes"][0]["html"]) for fault in found if fault["impact"] in ("serious", "critical")
    ] == []
