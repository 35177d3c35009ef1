import json
import shutil

import pytest

import roc_report
from roc_report.publish import stored
from studies import ROOT, leaves, table

DAY = 86_400


def results(folder, name="study"):
    return json.loads((folder / f"reports/{name}.json").read_bytes())


@pytest.fixture
def night(command, monkeypatch):
    """Builds on a later day, from a marker of the given strength."""

    def build(day, shift):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(1_800_000_000 + day * DAY))
        table(a=shift).replace({"y": {1: "yes", 0: "no"}}).to_csv("d.csv", index=False)
        return command("study.yaml", "--history", "history").exit_code

    return build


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


@pytest.mark.parametrize("name", ["Study.yml", "index.yaml"])
def test_names_that_would_collide(command, folder, extend, name):
    extend("", name)
    assert command(".").exit_code == 2
    assert not (folder / "reports").exists()


@pytest.mark.parametrize(
    ("check", "passes"),
    [
        ("metric: auc, at_least: 0.75", True),
        ("metric: auc, bound: low, at_least: 0.75", False),
        ("metric: specificity, cutoff: 99, at_least: 1", True),
        ("metric: specificity, cutoff: youden, at_most: 0.2", False),
        ("metric: ppv, cutoff: 99.0, at_most: 1", False),
    ],
)
def test_checks(folder, extend, check, passes):
    extend(f"    cutoffs: [99, youden]\nchecks: [{{model: a, {check}}}]")
    assert roc_report.analyze("study.yaml").results.passed == passes


def test_a_check_holds_the_validated_figure(folder, extend):
    extend("  - {name: fit, logistic: [a, b]}\nchecks: [{model: fit, metric: auc, at_least: 0.5}]")
    found = roc_report.analyze("study.yaml").results
    assert found.model("fit").apparent.auc.value != found.checks[0].value == found.model("fit").validated.auc.value


def test_changed_data_show_and_trip_a_check(folder, extend, night):
    extend("checks: [{model: a, metric: auc, max_drop: 0.05}]")
    assert [night(0, 2), night(1, 2), night(2, 0.5), night(2, 0.5)] == [0, 0, 3, 3]
    history = results(folder)["history"]
    assert [(run["date"][-2:], run["data_changed"]) for run in history["runs"]] == [
        ("15", False),
        ("16", False),
        ("17", True),
    ]
    assert next(change for change in history["changes"] if change["figure"] == "auc")["difference"] < -0.2
    extend("title: New")
    night(3, 0.5)
    assert [run["config_changed"] for run in results(folder)["history"]["runs"]] == [False, False, False, True]


def test_a_rise_in_errors_trips_a_check_and_a_recovery_does_not(extend, night):
    extend("checks: [{model: a, metric: error_rate, max_rise: 0.05}]")
    assert [night(0, 3), night(1, 0.5), night(2, 3)] == [0, 3, 0]


def test_runs_keep_the_order_in_which_they_were_made(folder, night):
    for day in (5, 0, 0):
        night(day, 1)
    assert [run["date"][-2:] for run in results(folder)["history"]["runs"]] == ["20", "15"]


def test_no_table_of_an_earlier_run_remains(command, folder, extend):
    for lines, rows in (("  - logistic: [a, b]", 3), ("", 0)):
        extend(lines)
        command("study.yaml", "--csv")
        assert (folder / "reports/study-tables/coefficients.csv").read_text().count("\n") == rows + 1


def test_a_summary_is_not_added_to_a_data_file(command, folder):
    before = (folder / "d.csv").read_bytes()
    assert (command("study.yaml", "--summary", "d.csv").exit_code, (folder / "d.csv").read_bytes()) == (2, before)


def test_a_lost_or_damaged_file_costs_no_other_run(folder, night):
    for day in range(3):
        night(day, 1 + day / 10)
    first, second, _ = sorted((folder / "history/study").iterdir())
    first.unlink()
    second.write_bytes(second.read_bytes()[:900])
    assert night(3, 1) == 0
    assert [run["date"][-2:] for run in results(folder)["history"]["runs"]] == ["17", "18"]
    assert "damaged_history" in [notice["code"] for notice in results(folder)["notices"]]


def test_a_results_file_serves_as_history(command, folder, night):
    command("study.yaml")
    shutil.copytree("reports", "history")
    night(1, 1)
    assert len(results(folder)["history"]["runs"]) == 2


def test_results_stored_in_format_1_open_whole():
    content = (ROOT / "tests/data/format_1.json").read_bytes()
    assert leaves(json.loads(content)).items() <= leaves(json.loads(stored.dumps(stored.loads(content)))).items()
