"""Playwright needs a Firefox build of its own, so an ordinary one is driven by Mozilla's Marionette."""

import subprocess
import time
from pathlib import Path

import pandas as pd
import pytest
from in_page import LABEL_FAULTS, UNFOLD

CANCER = pd.read_csv(Path(__file__).parents[2] / "data" / "breast_cancer.csv")
CSS = "css selector"


@pytest.fixture(scope="module")
def firefox(program, tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile")
    command = [program("firefox-esr", "firefox"), "--headless", "--offline", "--marionette", "--profile", profile]
    from marionette_driver.marionette import Marionette

    # With port 0, Firefox takes a free one and writes it down.
    (profile / "user.js").write_text('user_pref("marionette.port", 0);')
    port = profile / "MarionetteActivePort"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 90
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.05)
            driver = Marionette("127.0.0.1", int(port.read_text()))
            driver.start_session()
            driver.set_window_rect(width=1280, height=900)
            yield driver
            driver.delete_session()
        finally:
            process.terminate()


@pytest.fixture
def visit(firefox, page_of, tmp_path):
    def open_page(study, section=""):
        (path := tmp_path / "report.html").write_text(page_of(study), encoding="utf-8")
        firefox.navigate(path.as_uri())
        if section:
            firefox.find_element(CSS, f"nav a[href='{section}']").click()
        return firefox

    return open_page


def checked_position(tab):
    """Recounts what the explorer shows from the data, and returns its rule and sensitivity."""
    rule = tab.find_element(CSS, ".explorer .call").text
    called, malignant = CANCER.eval(rule), CANCER.diagnosis == "M"
    counts = [(truth & call).sum() for truth in (malignant, ~malignant) for call in (called, ~called)]
    assert [int(cell.text) for cell in tab.find_elements(CSS, ".readout b")] == counts
    return rule, counts[0] / malignant.sum()


@pytest.mark.parametrize("study", ["breast_cancer", "everything", "awkward"])
def test_no_label_is_clipped_and_nothing_overflows(visit, program, study):
    tab = visit(study)
    tab.execute_script(UNFOLD)
    faults = tab.execute_script(f"return ({LABEL_FAULTS})()")
    # For a letter that no font has, Firefox draws a far wider box with its number. Those are not the label.
    has_font = subprocess.check_output([program("fc-list"), ":charset=8840"])
    assert [fault for fault in faults if has_font or "血" not in fault] == []
    assert tab.execute_script("return document.documentElement.scrollWidth <= innerWidth")


def test_the_explorer_follows_what_is_typed(visit):
    tab = visit("breast_cancer", "#explorer")
    tab.find_element(CSS, "[name=cutoff]").send_keys("13.5")
    assert checked_position(tab)[0] == "radius_mean > 13.5"
    tab.find_element(CSS, "[name=sensitivity]").send_keys("95")
    assert 0.95 <= checked_position(tab)[1] < 0.96


@pytest.mark.parametrize("back", [True, False])
def test_the_explorer_agrees_with_its_controls_after_back_or_reload(visit, back):
    from marionette_driver.keys import Keys

    tab = visit("breast_cancer", "#explorer")
    tab.find_element(CSS, ".explorer select").send_keys("compactness")
    tab.find_element(CSS, "[type=range]").send_keys(Keys.PAGE_UP)
    assert checked_position(tab)[0].startswith("compactness_mean")
    if back:
        tab.navigate("about:blank")
        tab.go_back()
    else:
        tab.refresh()
    shown = checked_position(tab)
    assert shown[0].startswith(tab.find_element(CSS, ".explorer select").get_property("value"))
    tab.find_element(CSS, "[type=range]").send_keys(Keys.ARROW_RIGHT, Keys.ARROW_LEFT)
    assert checked_position(tab) == shown


def test_cutoffs_sort_as_numbers(visit):
    tab = visit("breast_cancer")
    tab.execute_script(UNFOLD)
    table = tab.find_elements(CSS, ".positions table")[1]
    for _ in range(2):
        table.find_element(CSS, "button").click()
    cutoffs = [float(cell.text.split()[2]) for cell in table.find_elements(CSS, "tbody th")]
    assert len(cutoffs) > 10
    assert cutoffs == sorted(cutoffs, reverse=True)
