"""Several configs as a site."""

import re

import pytest


def test_a_bad_config_spares_the_others_and_outranks_a_failed_check(command, folder, extend):
    extend("checks: [{model: a, metric: auc, at_least: 0.99}]", "strict.yaml")
    assert command(".").exit_code == 3
    extend("  - predictor: nothing", "broken.yaml")
    done = command(".", "--summary", "summary.md")
    assert (done.exit_code, "broken.yaml:7" in done.stderr) == (2, True)
    assert {file.name for file in (folder / "reports").glob("*.html")} == {"index.html", "strict.html", "study.html"}
    for text in ((folder / "reports/index.html").read_text(), (folder / "summary.md").read_text()):
        assert "1 of 1 failed" in text
        assert "could not be built" in text
        assert "stale" not in text


def test_the_page_of_a_config_that_now_fails_is_kept_and_marked(command, folder, extend, monkeypatch):
    command(".")
    page = (folder / "reports/study.html").read_bytes()
    extend("  - predictor: nothing")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1900000000")
    assert command(".", "--summary", "summary.md").exit_code == 2
    assert (folder / "reports/study.html").read_bytes() == page
    index = (folder / "reports/index.html").read_text()
    assert re.search(r'<a href="study.html">[^<]*\(stale\)</a>', index)
    for text in (index, (folder / "summary.md").read_text()):
        assert "stale, from 2027-01-15" in text


def test_only_a_report_in_a_site_links_to_the_index(command, folder):
    for config, linked in (("study.yaml", False), (".", True)):
        command(config)
        assert ('href="index.html"' in (folder / "reports/study.html").read_text()) == linked


@pytest.mark.parametrize("name", ["Study.yml", "index.yaml"])
def test_names_that_would_collide(command, folder, extend, name):
    extend("", name)
    assert command(".").exit_code == 2
    assert not (folder / "reports").exists()


def test_a_summary_is_not_added_to_a_data_file(command, folder):
    before = (folder / "d.csv").read_bytes()
    assert (command("study.yaml", "--summary", "d.csv").exit_code, (folder / "d.csv").read_bytes()) == (2, before)


def test_terminal_and_summary_give_held_out_figures_with_intervals(command, folder, extend, written):
    extend("  - {name: fit, logistic: [a, b], cutoffs: youden}")
    done = command("study.yaml", "--summary", "summary.md")
    held_out, apparent = (
        written()["models"][1][basis]["cutoffs"][0]["metrics"]["sensitivity"] for basis in ("validated", "apparent")
    )
    assert held_out["value"] != apparent["value"]
    for text in (done.stdout, (folder / "summary.md").read_text()):
        assert "cross-validated" in text.lower()
        assert "{value:.1%} ({low:.1%} to {high:.1%})".format(**held_out) in text
