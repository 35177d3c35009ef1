import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import roc_report
from roc_report.publish import stored
from studies import ROOT, leaves, table

RELEASED = ROOT / "tests/data/release_0_1_0"


def days(results):
    return [run["date"][-2:] for run in results["history"]["runs"]]


def latest(results):
    return results["history"]["runs"][-1]["models"][0]


def test_changed_data_show_and_trip_a_check(extend, night, written):
    extend("checks: [{model: a, metric: auc, max_drop: 0.05}]")
    assert (night(0, 2), written()["checks"][0]["passed"]) == (0, None)
    assert [night(1, 2), night(2, 0.5), night(2, 0.5)] == [0, 3, 3]
    history = written()["history"]
    assert (days(written()), [run["data_changed"] for run in history["runs"]]) == (["15", "16", "17"], [0, 0, 1])
    assert next(change for change in history["changes"] if change["figure"] == "auc")["difference"] < -0.2
    extend("title: New")
    night(3, 0.5)
    assert [run["config_changed"] for run in written()["history"]["runs"]] == [False, False, False, True]


def test_a_rise_in_errors_trips_a_check_and_a_recovery_does_not(extend, night):
    extend("checks: [{model: a, metric: error_rate, max_rise: 0.05}]")
    assert [night(0, 3), night(1, 0.5), night(2, 3)] == [0, 3, 0]


def test_a_median_neither_trips_after_a_lucky_night_nor_forgets_a_fall(extend, night):
    extend("checks: [{model: a, metric: auc, max_drop: 0.05, over: 5}]")
    assert [night(day, shift) for day, shift in enumerate([1.2, 1.2, 3, 1.2, 0.3, 0.3])] == [0, 0, 0, 0, 3, 3]


def test_a_run_with_too_few_positives_is_no_baseline(extend, night, written):
    extend("checks: [{model: a, metric: auc, max_drop: 0.05, min_positives: 30}]")
    assert [night(0, table(30, a=4)), night(1, 1), written()["checks"][0]["passed"]] == [0, 0, None]


@pytest.mark.parametrize(("settings", "sign"), [("higher", 1), ("lower", -1), ("lower\n    inclusive: true", -1)])
def test_a_broken_scale_shows_though_the_auc_is_flat(extend, night, written, settings, sign):
    extend(f"    direction: {settings}\n    cutoffs: youden\nchecks: [{{model: a, metric: psi, at_most: 0.25}}]")
    sound = table(400).assign(a=lambda t: sign * t.a)
    assert (night(0, sound), written()["checks"][0]["passed"]) == (0, None)
    assert (night(1, sound), latest(written())["psi"]) == (0, 0)
    before = latest(written())
    assert "cutoff_moved" not in {notice["code"] for notice in written()["notices"]}
    broken = sound.assign(a=sound.a - sign * 1.5)
    assert night(2, broken) == 3
    now, called = latest(written()), sign * broken.a > sign * before["threshold"]
    assert now["auc"]["value"] == pytest.approx(before["auc"]["value"])
    assert now["sensitivity_low"] < now["sensitivity"] < now["sensitivity_high"]
    assert now["at_earlier_cutoff"] == {
        "call": before["call"],
        "threshold": before["threshold"],
        "sensitivity": called[broken.y == 1].mean(),
        "specificity": (~called)[broken.y == 0].mean(),
        "flagged": called.mean(),
    }
    assert [notice["serious"] for notice in written()["notices"] if notice["code"] == "cutoff_moved"] == [True]


def test_the_earlier_rule_keeps_its_direction(extend, night, written):
    extend("    direction: auto\n    cutoffs: youden")
    night(0, data := table())
    called = -data.a > latest(written())["threshold"]
    night(1, data.assign(a=-data.a))
    assert latest(written())["at_earlier_cutoff"]["sensitivity"] == called[data.y == 1].mean()


def test_psi_is_over_the_earlier_runs_tenths(night, written):
    first, second = table(500, digits=9), table(300, seed=1, digits=9, a=1.8)
    night(0, first)
    night(1, second)
    edges = [-np.inf, *first.a.quantile(np.arange(1, 10) / 10), np.inf]
    actual = np.histogram(second.a, edges)[0] / 300
    assert latest(written())["psi"] == pytest.approx(((actual - 0.1) * np.log(actual / 0.1)).sum())


def test_runs_keep_the_order_in_which_they_were_made(night, written):
    for day in (5, 0, 0):
        night(day, 1)
    assert days(written()) == ["20", "15"]


def test_builds_at_once_take_a_number_each(folder):
    config = {"outcome": "y", "positive_class": 1, "models": [{"predictor": "a"}], "sections": ["summary"]}
    with ThreadPoolExecutor(3) as pool:
        made = pool.map(lambda seed: roc_report.build(config, data=table(seed=seed), history="history"), range(3))
        assert sorted(len(report.results.history.runs) for report in made) == [1, 2, 3]
    assert sorted(int(file.name[:6]) for file in (folder / "history/report").iterdir()) == [1, 2, 3]


@pytest.mark.parametrize("digests", [None, b"", b'{"a": 1}'])
def test_a_lost_or_damaged_file_costs_no_other_run(folder, night, written, digests):
    for day in range(3):
        night(day, 1 + day / 10)
    first, second, _ = sorted((folder / "history/study").iterdir())
    first.unlink()
    second.write_bytes(second.read_bytes()[:900])
    if digests is not None:
        (folder / "history/.study.digests").write_bytes(digests)
    assert (night(3, 1), days(written())) == (0, ["17", "18"])
    assert "damaged_history" in [notice["code"] for notice in written()["notices"]]


def test_a_long_history_is_not_read_again(folder, night, written, monkeypatch):
    night(0, 1)
    [first] = (folder / "history/study").iterdir()
    for number in range(2, 31):
        shutil.copy(first, first.with_name(f"{number:06}{first.name[6:]}"))
    night(1, 1)
    loads, read = stored.loads, []
    monkeypatch.setattr(stored, "loads", lambda content: read.append(content) or loads(content))
    night(2, 1)
    assert (len(days(written())), len(read), read[0].count(b"\n")) == (32, 1, 1)


def test_a_results_file_serves_as_history(command, night, written):
    command("study.yaml")
    shutil.copytree("reports", "history")
    night(1, 1)
    assert days(written()) == ["15", "16"]


@pytest.mark.parametrize("file", [ROOT / "tests/data/format_1.json", *RELEASED.glob("history/*/*.json")])
def test_what_the_first_release_stored_opens_whole(file):
    content = file.read_bytes()
    assert leaves(json.loads(content)).items() <= leaves(json.loads(stored.dumps(stored.loads(content)))).items()


@pytest.fixture
def after_upgrade(command, folder, written):
    """Builds on the history that release 0.1.0 wrote, with its data or changed ones."""
    shutil.copytree(RELEASED / "history", "history")
    (folder / "study.yaml").write_text((RELEASED / "study.yaml").read_text().replace("../", ""))
    shutil.copy(RELEASED.parent / "asah.csv", folder)

    def build(change=None):
        if change:
            change(pd.read_csv("asah.csv")).to_csv("asah.csv", index=False)
        command("study.yaml", "--history", "history")
        assert [run["method_changed"] for run in written()["history"]["runs"]] == [False, True]
        return written()["checks"][0]["passed"]

    return build


def test_a_new_method_alone_trips_no_check(after_upgrade, written):
    assert after_upgrade() is None
    assert written()["history"]["runs"][-1]["models"][0]["at_earlier_cutoff"]["sensitivity"] == 26 / 41


def test_nor_does_it_where_the_data_have_changed_harmlessly(after_upgrade):
    assert after_upgrade(lambda data: data.assign(note="new")) is True


def test_a_real_fall_on_the_night_of_an_upgrade_does(after_upgrade):
    assert after_upgrade(lambda data: data.assign(s100b=data.s100b[::-1].to_numpy())) is False


def test_a_broken_unit_shows_though_a_new_fit_absorbs_it(folder, night, written):
    study = folder / "study.yaml"
    study.write_text(study.read_text().replace("predictor: a", "logistic: [a, b]"))
    sound = table(400)
    night(0, sound)
    deployed = roc_report.predict(folder / "reports/study.json", broken := sound.assign(a=sound.a * 100 + 150))
    before, called = latest(written()), deployed["a + b_call"] == 1
    night(1, broken)
    now = latest(written())
    assert (now["specificity"], now["psi"] > 1) == (pytest.approx(before["specificity"]), True)
    assert now["at_earlier_cutoff"]["specificity"] == pytest.approx((~called)[broken.y == 0].mean())
    assert now["at_earlier_cutoff"]["specificity"] < 0.2
