import re
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from in_page import LABEL_FAULTS, UNFOLD

from roc_report.report.page import render_page
from roc_report.report.site import Entry, render_index

CANCER = pd.read_csv(Path(__file__).parents[2] / "data" / "breast_cancer.csv")
WIDTH_OF_TEN_DIGITS = """() => {
  const canvas = document.createElement('canvas').getContext('2d');
  canvas.font = `100px ${document.querySelector('.chart > svg').getAttribute('font-family')}`;
  return canvas.measureText('0123456789').width;
}"""
SLIDER = ".explorer input[type=range]"


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file. The test fails if the page asks for anything else, or logs anything."""
    tabs, complaints = [], []

    def open_page(html, width=1280, using=None, **options):
        path = tmp_path / "report.html"
        path.write_text(html, encoding="utf-8")
        tab = (using or browser).new_page(viewport={"width": width, "height": 800}, **options)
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


def test_no_label_is_clipped_with_dejavu_alone(visit, page_of, dejavu_browser, any_study):
    tab = visit(page_of(any_study), using=dejavu_browser)
    tab.evaluate(UNFOLD)
    assert tab.evaluate(WIDTH_OF_TEN_DIGITS) == pytest.approx(636, abs=5)
    assert tab.evaluate(LABEL_FAULTS) == []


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
    assert tab.locator("#errors .matrix").nth(1).locator("b").all_inner_texts() == ["161", "51", "12", "345"]
    assert "0.938" in tab.inner_text("#summary")
    assert tab.locator("#roc .chart svg").first.is_visible()
    assert not tab.locator(".explorer").is_visible()
    tab.evaluate(UNFOLD)
    assert re.search(r"radius_mean > 15\s.*\s+161\s+51\s+12\s+345", tab.inner_text(".positions"))


def checked_position(tab):
    """Recounts what the explorer shows from the data, and returns its cutoff."""
    column, cutoff = tab.inner_text(".explorer .call").split(" > ")
    called, malignant = CANCER[column] > float(cutoff), CANCER.diagnosis == "M"
    tp, fn, fp, tn = (int((truth & call).sum()) for truth in (malignant, ~malignant) for call in (called, ~called))
    assert tab.locator(".readout b").all_inner_texts() == [str(tp), str(fn), str(fp), str(tn)]
    assert tab.locator(".readout dd").all_inner_texts()[:2] == [f"{tp / 212:.1%}", f"{tn / 357:.1%}"]
    return float(cutoff)


@pytest.fixture
def explorer(visit, page_of):
    def open_explorer(*arguments, **options):
        tab = visit(page_of("breast_cancer"), *arguments, **options)
        tab.click("nav a[href='#explorer']")
        return tab

    return open_explorer


def test_explorer_jumps_to_what_is_typed(explorer):
    tab, malignant = explorer(), CANCER.diagnosis == "M"
    tab.fill("[name=cutoff]", "13.5")
    assert (checked_position(tab), tab.inner_text(".wishes output")) == (13.5, "")
    tab.fill("[name=cutoff]", "13.4321")
    assert checked_position(tab) == pytest.approx(13.4321, abs=0.05)
    assert "nearest" in tab.inner_text(".wishes output")
    for wanted in ("95", "95%", "0.95"):
        tab.fill("[name=sensitivity]", wanted)
        assert 0.95 <= (CANCER.radius_mean[malignant] > checked_position(tab)).mean() < 0.96
    tab.fill("[name=specificity]", "95")
    assert 0.95 <= (CANCER.radius_mean[~malignant] <= checked_position(tab)).mean() < 0.96
    assert tab.input_value("[name=sensitivity]") == ""
    before = checked_position(tab)
    tab.fill("[name=cutoff]", "1,5")
    assert checked_position(tab) == before
    assert "Type a number" in tab.inner_text(".wishes output")


def test_explorer_agrees_with_its_controls_after_back(explorer):
    tab = explorer()
    tab.select_option(".explorer select", "compactness")
    tab.press(SLIDER, "PageUp")
    tab.goto("about:blank")
    tab.evaluate("history.back()")
    tab.wait_for_selector(".explorer .call")
    tab.wait_for_timeout(100)
    shown = checked_position(tab)
    assert tab.inner_text(".explorer .call").startswith(tab.input_value(".explorer select"))
    tab.press(SLIDER, "ArrowRight")
    tab.press(SLIDER, "ArrowLeft")
    assert checked_position(tab) == shown


def test_explorer_by_keyboard_matches_a_recount(explorer):
    tab = explorer()
    assert checked_position(tab) == 14.15
    for model in ("radius", "compactness"):
        tab.select_option(".explorer select", model)
        tab.press(SLIDER, "Home")
        seen = []
        for _ in range(8):
            seen.append(checked_position(tab))
            tab.keyboard.press("PageUp")
        assert seen == sorted(set(seen))


def test_explorer_by_mouse_moves_the_line_and_the_point(explorer):
    tab = explorer()
    slider, stage = tab.locator(SLIDER), tab.locator(".stage").first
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


def test_explorer_by_touch(explorer):
    tab = explorer(390, has_touch=True)
    tab.tap(SLIDER, position={"x": 280, "y": 14})
    assert checked_position(tab) > 14.15


def test_tables_sort_both_ways_and_leave_the_explorer_right(explorer):
    tab = explorer()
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
    tab.press(SLIDER, "ArrowRight")
    assert 14.15 < checked_position(tab) < 15
    table = tab.locator(".positions table").nth(1)
    table.get_by_role("button", name="Positive if").click()
    cutoffs = [float(text.split()[2]) for text in table.locator("tbody th").all_inner_texts()]
    assert len({len(str(cutoff)) for cutoff in cutoffs}) > 1
    assert cutoffs == sorted(cutoffs)


def test_a_chart_saves_as_svg(visit, page_of):
    tab = visit(page_of("breast_cancer"))
    assert tab.eval_on_selector("#roc .save", "button => getComputedStyle(button).opacity") == "1"
    with tab.expect_download() as saving:
        tab.locator("#roc .save").first.press("Enter")
    assert saving.value.suggested_filename == "roc-radius.svg"
    svg = ElementTree.parse(saving.value.path()).getroot()
    assert {"radius: ROC curve", "Sensitivity (true positive rate)", "> 14.15"} <= set(svg.itertext())


def test_no_table_is_wider_than_the_paper(visit, page_of):
    tab = visit(page_of("monitoring"))
    tab.set_viewport_size({"width": 688, "height": 900})  # A4, less its margins
    tab.emulate_media(media="print")
    assert tab.evaluate("document.documentElement.scrollWidth") == 688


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
