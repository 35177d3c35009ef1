"""Declared checks: each can pass and can fail, or is refused; one with nothing to go on has no verdict."""

import re

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import ks_2samp
from sklearn.metrics import roc_auc_score

import roc_report
from studies import ROOT, run, table

MODELS = """\
    cutoffs: [99, youden, {min_sensitivity: 0.9}]
  - {name: fit, logistic: [a, b], cutoffs: youden}
  - {name: turned, predictor: b, direction: auto}
  - {name: calls, predicted_class: call}
partial_auc: {specificity: [0.8, 1]}
subgroups: [site]
"""


@pytest.fixture
def with_check(folder, extend):
    data = table().assign(call=lambda t: np.where(t.a > 0.5, "yes", "no"), site=np.resize(["x", "z", "w"], 120))
    data.replace({"y": {1: "yes", 0: "no"}}).to_csv("d.csv", index=False)
    return lambda check, more="": extend(f"{MODELS}checks: [{{{check}}}]\n{more}")


@pytest.mark.parametrize(
    ("check", "passes"),
    [
        ("metric: auc, at_least: 0.75", True),
        ("metric: auc, at_least: 0.75, at_most: 1", True),
        ("metric: auc, bound: low, at_least: 0.75", False),
        ("metric: specificity, cutoff: 99, at_least: 1", True),
        ("metric: specificity, cutoff: youden, at_most: 0.2", False),
        ("metric: ppv, cutoff: 99.0, at_most: 0.99", False),
        ("metric: threshold, cutoff: youden, bound: high, at_most: 5", True),
        ("metric: auc, at_least: 0.99, min_positives: 48", False),
        ("metric: auc, at_least: 0.99, min_positives: 49", None),
        ("metric: auc, at_least: 0.6, subgroup: site=x, min_positives: 30", None),
    ],
)
def test_verdicts(with_check, check, passes):
    with_check(f"model: a, {check}")
    found = roc_report.analyze("study.yaml").results
    assert (found.checks[0].passed, found.passed) == (passes, passes is not False)


@pytest.mark.parametrize(
    ("check", "said"),
    [
        ("model: a, metric: auc, at_least: 90", "cannot pass. Write a share as a fraction"),
        ("model: a, metric: auc, at_least: 0", "at_least cannot fail"),
        ("model: a, metric: auc, at_least: 0.7, at_most: 95", "at_most cannot fail"),
        ("model: a, metric: auc, at_least: 0.9, at_most: 0.8", "at_least is above at_most"),
        ("model: a, metric: auc, bound: low, at_least: 1", "cannot pass"),
        ("model: a, metric: auc, max_drop: 5", "max_drop cannot fail"),
        ("model: a, metric: auc, max_drop: 0.05", "Add --history"),
        ("model: fit, metric: brier, max_rise: 0.05", "Add --history"),
        ("model: a, metric: psi, at_most: 0.25", "period: latest"),
        ("model: a, metric: psi, period: latest, at_most: 0.25", "there are no periods"),
        ("model: a, metric: auc, at_least: 0.7, over: 7", "remove over"),
        ("model: a, metric: gini, at_least: 40", "cannot pass"),
        ("model: fit, metric: brier, at_most: 1", "cannot fail"),
        ("model: fit, metric: threshold, at_most: 50", "cannot fail"),
        ("model: a, metric: lr_positive, cutoff: 99, at_most: -1", "cannot pass"),
        ("model: a, metric: partial_auc, at_least: 0.7", "from 0 to 0.2"),
        ("model: a, metric: threshold, cutoff: 99, bound: low, at_least: 1", "is stated"),
        ("model: a, metric: threshold, cutoff: 99, at_least: 1", "is stated"),
        ("model: a, metric: net_benefit, cutoff: 99, at_least: 0.1", "gives no probabilities"),
        ("model: a, metric: observed_expected, at_least: 0.8", "gives no probabilities"),
        ("model: calls, metric: auc, at_least: 0.7", "gives no scores"),
        ("model: a, metric: auc, subgroup: site=q, at_least: 0.7", 'no subgroup "site=q"'),
        ("model: a, metric: psi, subgroup: site=x, at_most: 0.2", "not given by subgroup"),
    ],
)
def test_a_check_with_a_foregone_verdict_is_refused(command, with_check, check, said):
    with_check(check)
    done = command("study.yaml", "--check")
    assert (done.exit_code, done.stderr[:14]) == (2, "study.yaml:13:")
    assert said in done.stderr


@pytest.mark.parametrize(
    "check",
    [
        "model: fit, metric: slope, at_least: 0.8",
        "model: fit, metric: intercept, at_most: 0.2",
        "model: fit, metric: observed_expected, at_most: 1.2",
        "model: turned, metric: auc, at_least: 0.5",
        "model: a, metric: sensitivity, cutoff: {min_sensitivity: 0.9}, at_least: 0.9",
    ],
)
def test_what_learning_settles_is_checked_only_on_held_out_cases(command, with_check, check):
    with_check(check)
    assert command("study.yaml", "--check").exit_code == 0
    with_check(check, "validation: none")
    assert command("study.yaml", "--check").exit_code == 2


def test_a_fit_too_small_to_validate_gets_no_verdict_on_its_slope():
    data = {"y": [0, 1, 0, 0, 1, 0, 0], "a": [1, 2, 3, 4, 5, 6, 2.5]}
    found = run(data, {"name": "fit", "logistic": ["a"]}, checks=[{"model": "fit", "metric": "slope", "at_least": 0.8}])
    assert (found.model("fit").validated, found.checks[0].passed) == (None, None)


def test_no_verdict_is_not_shown_as_passed(command, folder, with_check):
    with_check("model: a, metric: auc, at_least: 0.7, min_positives: 500")
    done = command(".", "--summary", "summary.md")
    assert done.exit_code == 0
    for text in (done.stdout, (folder / "summary.md").read_text(), (folder / "reports/index.html").read_text()):
        assert "1 with no verdict" in text
        assert not re.search(r"\d passed", text)


@pytest.mark.parametrize(
    ("check", "more", "start"),
    [
        ("model: a, metric: auc", "", "The AUC of a"),
        ("model: a, metric: ppv, cutoff: youden", "", "The cross-validated ppv"),
        ("model: fit, metric: auc", "validation: none", "The apparent AUC"),
        ("model: a, metric: auc", "validation: {holdout: 0.3}", "The test-set AUC"),
    ],
)
def test_a_check_says_whose_figure_it_is(with_check, check, more, start):
    with_check(f"{check}, at_least: 0.6", more)
    assert roc_report.analyze("study.yaml").results.checks[0].text.startswith(start)


def test_a_check_holds_the_validated_figure(with_check):
    with_check("model: fit, metric: auc, at_least: 0.5")
    found = roc_report.analyze("study.yaml").results
    assert found.model("fit").apparent.auc.value != found.checks[0].value == found.model("fit").validated.auc.value


@pytest.mark.parametrize(
    ("part", "rows"),
    [
        ({}, "y >= 0"),
        ({"subgroup": "site=z"}, "site == 'z'"),
        ({"period": "2025-02"}, "day == '2025-02-10'"),
        ({"period": "latest"}, "day == '2025-03-10'"),
    ],
)
def test_figures_of_a_period_or_subgroup(part, rows):
    data = table(600, digits=4).assign(p=lambda t: expit(t.a - 2), site=np.resize(["x", "z"], 600))
    data["day"] = np.repeat(["2025-01-10", "2025-02-10", "2025-03-10"], 200)
    metrics = ("gini", "ks", "observed_expected", "accuracy", "n")
    checks = [{"model": "p", "metric": metric, "at_least": 0.3, **part} for metric in metrics]
    settings = {"subgroups": ["site"], "time": {"column": "day", "by": "month"}, "checks": checks}
    found, own = run(data, {"probability": "p", "cutoffs": 0.2}, **settings), data.query(rows)
    ill, well = own.p[own.y == 1], own.p[own.y == 0]
    expected = 2 * roc_auc_score(own.y, own.p) - 1, ks_2samp(ill, well).statistic, own.y.sum() / own.p.sum()
    assert [check.value for check in found.checks] == pytest.approx(
        [*expected, ((own.p > 0.2) == own.y).mean(), len(own)]
    )


def test_drift_is_judged_before_the_outcomes_are_in():
    data = table(600, digits=4).assign(day=np.repeat(["2025-01-10", "2025-02-10", "2025-03-10"], 200))
    data.loc[400:, "a"] += 2
    data["y"] = data.y.where(data.index < 400)
    checks = [
        {"model": "a", "metric": "psi", "period": "latest", "at_most": 0.25},
        {"model": "a", "metric": "psi", "period": "2025-02", "at_most": 0.25},
        {"model": "a", "metric": "psi", "period": "2025-01", "at_most": 0.25},
        {"model": "a", "metric": "auc", "period": "latest", "at_least": 0.7},
        {"model": "a", "metric": "auc", "period": "latest_complete", "at_least": 0.7},
    ]
    found = run(data, {"predictor": "a"}, time={"column": "day", "by": "month"}, checks=checks)
    assert [(check.period[-2:], check.passed) for check in found.checks] == [
        ("03", False),
        ("02", True),
        ("01", None),
        ("03", None),
        ("02", True),
    ]


def test_the_monitoring_example_waits_for_decembers_outcomes():
    found = roc_report.analyze(ROOT / "configs/monitoring.yaml").results
    assert [(check.period, check.passed) for check in found.checks] == [
        ("2025-12", True),
        ("2025-11", True),
        ("2025-12", None),
        (None, True),
    ]
    assert "invented" in found.title
