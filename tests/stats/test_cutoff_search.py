import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import oracles
from roc_report.stats import search, training_tables
from roc_report.stats.bootstrap import resampled_neighbors
from roc_report.stats.cases import Cases
from roc_report.stats.fold_fits import FoldScores
from roc_report.stats.rules import Rule
from roc_report.stats.table import stack, tabulate
from roc_report.workers import Workers
from studies import EVERY_RULE

AT_A_PREVALENCE = [Rule("cost", (10, 1), 0.04), Rule("f1", (), 0.2), Rule("min_sensitivity", (0.7,), 0.3)]
RULES = [rule for rule in EVERY_RULE if rule.name != "top"]
RULES += [Rule("top", (0.2,)), Rule("top", (0.5,), 0.25), *AT_A_PREVALENCE]
each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
few_scores = st.lists(st.integers(0, 9), min_size=1, max_size=14)


def best(rule, table):
    position = search.best_positions(rule, table)[0]
    return tuple(table.confusion(position).cells), table.neighbors(position)


@each_rule
@settings(max_examples=40)
@given(few_scores, few_scores)
def test_the_best_cut_is_that_of_an_exhaustive_search(rule, ill, well):
    scores, cases = np.array(ill + well, dtype=float), Cases(np.arange(len(ill + well)) < len(ill))
    _, expected = oracles.best_cutoff(scores, cases.positive, rule.name, rule.numbers, rule.prevalence)
    assert best(rule, tabulate(scores, cases)[0])[0] == expected
    tables = stack(scores[None], cases)
    assert search.best_in_stack(rule, tables)[0][0] == expected[2] + expected[3]


@each_rule
@pytest.mark.parametrize("shift", [0, 1.5, 30])
def test_shortcuts_on_long_tables_find_what_trying_every_cut_does(rule, shift, monkeypatch):
    rng = np.random.default_rng(3)
    cases = Cases(rng.random(100_000) < 0.1)
    scores = np.exp(rng.normal(shift * cases.positive)).round(6)
    whole, level = tabulate(scores, cases)
    fold, kept = np.arange(100_000) // 10_000, slice(10_000, None)
    plain = tabulate(scores[kept], cases[kept])[0]
    x = np.array([np.ones(100_000), np.log(scores + 1), rng.normal(size=100_000)])
    fits = FoldScores(x, np.array([0, 1, 0.1]) + rng.normal(0, 0.02, (10, 3)), fold)
    refitted = tabulate(fits.by_fold(kept, 0), cases[kept])[0]
    quick = [
        best(rule, plain),
        best(rule, training_tables.of_scores([rule], scores[kept], cases[kept])),
        best(rule, next(training_tables.of_marker([rule], whole, level, fold, cases))),
        best(rule, next(training_tables.of_folds([rule], fits, x[1], cases, Workers(1, print)))),
    ]
    monkeypatch.setattr(search, "DENSE", len(scores))
    assert quick == [best(rule, plain)] * 3 + [best(rule, refitted)]


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule.prevalence is None], ids=str)
def test_a_rule_names_the_prevalence_just_where_that_moves_its_cut(rule):
    cases = Cases(np.arange(400) < 200)
    table = tabulate(np.random.default_rng(6).normal(1.0 * cases.positive), cases)[0]
    weighed = Rule(rule.name, rule.numbers, 0.05)
    assert weighed.label.endswith(", at a prevalence of 0.05") == (best(weighed, table) != best(rule, table))


def test_a_gap_below_float_precision_still_decides():
    size = 10**13
    counts = np.array([size, size + 1, size, size], dtype=float)
    table = tabulate(np.arange(4.0), Cases(np.array([False, True, False, True]), counts))[0]
    assert search.best_positions(Rule("youden"), table) == [1]


@pytest.mark.parametrize(
    "rule",
    [rule for rule in RULES if rule.name in ("closest_topleft", "cost", "f1", "min_sensitivity", "top")],
    ids=str,
)
@pytest.mark.parametrize("clustered", [False, True])
def test_the_bootstrap_falls_where_plain_resampling_does(rule, clustered):
    rng = np.random.default_rng(4)
    subject = np.arange(60) // (3 if clustered else 1)
    positive = np.arange(60) < 24
    scores = rng.normal(positive + rng.normal(size=60)[subject]).round(1)
    cases = Cases(positive, cluster=subject if clustered else None)
    quick = np.mean(resampled_neighbors(rule, *tabulate(scores, cases), cases, 4000, 1), axis=0)
    plain = []
    for _ in range(1000):
        strata = (np.unique(subject[members]) for members in (positive, ~positive))
        drawn = np.concatenate([rng.choice(stratum, len(stratum)) for stratum in strata])
        rows = np.concatenate([np.flatnonzero(subject == one) for one in drawn])
        plain.append(np.mean(best(rule, tabulate(scores[rows], Cases(positive[rows]))[0])[1]))
    assert stats.ks_2samp(quick, plain).pvalue > 0.01
    assert len(set(plain)) > 10


@pytest.mark.parametrize("rule", [Rule("youden"), Rule("min_sensitivity", (0.9,)), Rule("top", (0.1,))], ids=str)
def test_a_long_tables_bootstrap_falls_where_the_exact_one_does(rule, monkeypatch):
    rng = np.random.default_rng(5)
    cases = Cases(rng.random(50_000) < 0.2)
    table, level = tabulate(rng.normal(1.0 * cases.positive), cases)
    coarse = np.mean(resampled_neighbors(rule, table, level, cases, 3000, 1), axis=0)
    monkeypatch.setattr("roc_report.stats.bootstrap.LONG", len(table))
    exact = np.mean(resampled_neighbors(rule, table, level, cases, 3000, 2), axis=0)
    limits = np.quantile(exact, [0.025, 0.5, 0.975])
    assert np.quantile(coarse, [0.025, 0.5, 0.975]) == pytest.approx(limits, abs=np.ptp(limits) / 12)
