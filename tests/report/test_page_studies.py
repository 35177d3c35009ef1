"""What the page says of model studies, populations and periods."""

import re
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import pytest

import roc_report
from roc_report.report.outline import Outline
from roc_report.report.page import render_page
from roc_report.report.prose import discussion, findings
from roc_report.report.prose.methods import methods, references
from roc_report.report.prose.sources import SOURCES
from roc_report.report.wording import NAME, headline
from studies import table

QUICK = {"outcome": "y", "positive_class": 1, "resamples": 0, "validation": {"folds": 3, "repeats": 1}}


def analyze(data, *models, **settings):
    return roc_report.analyze({**QUICK, "models": list(models), **settings}, data)


@pytest.fixture
def text_of(renderer):
    def text(analysis, *sections):
        page = re.sub("<(svg|style|script).*?</\\1>", "", render_page(analysis, renderer, sections), flags=re.DOTALL)
        return " ".join(unescape(re.sub(r"<[^>]+>", " ", page)).split())

    return text


def test_a_screen_leads_with_the_whole_procedure(analysis_of):
    results = analysis_of("screen").results
    [screen] = results.screens
    whole, winner = headline(results).split(f" {screen.best} came first; ")
    assert whole.startswith(f"Picking the best of 150 columns gives a cross-validated AUC of {screen.auc.value:.3f} (")
    assert winner.startswith(f"its selected AUC, {results.model(screen.best).apparent.auc.value:.3f},")


def test_no_figure_of_a_selected_column_is_called_just_cross_validated(analysis_of, text_of):
    text = text_of(analysis_of("screen"), "summary")
    assert "Sensitivity selected, cross-validated" in text
    assert "Sensitivity cross-validated" not in text


def test_the_summary_counts_each_model_s_cases_where_they_differ(analysis_of, text_of):
    assert "fit 233 cases" in text_of(analysis_of("everything"), "summary")
    assert "radius 569 cases" not in text_of(analysis_of("breast_cancer"), "summary")


def test_methods_give_the_resamples_that_each_model_got(analysis_of):
    results = analysis_of("breast_cancer").results
    text, fit = NAME.sub(r"\1", methods(Outline(results))), results.model("combined")
    assert "for radius and compactness come from 2,000 bootstrap resamples stratified by class." in text
    assert f"for combined come from {fit.apparent.cutoffs[fit.main_cutoff].refits} bootstrap resamples" in text


def test_a_screen_of_few_columns_says_how_surely_the_best_is_best():
    text = headline(analyze(table(240, a=2, b=0.3), {"each": ["b", "a"]}).results)
    assert "a ranks ahead of b. The data support a difference" in text


def test_a_p_value_stands_beside_the_shared_cases_that_it_tested():
    data = table(300, a=1.5, b=0.6)
    data.loc[:149, "b"] = np.nan
    results = analyze(data, {"predictor": "a", "cutoffs": [0]}, {"predictor": "b", "cutoffs": [0.5]}).results
    shared = data.dropna()
    sick, well = shared[shared.y == 1], shared[shared.y == 0]
    area = np.mean(np.sign(sick.a.to_numpy()[:, None] - well.a.to_numpy())) / 2 + 0.5
    assert f"On the 150 cases that the two share, the AUC is {area:.3f} for a" in headline(results)
    rates = (
        f"On the 60 positive cases that both have, it is {np.mean(sick.a > 0):.1%}, against {np.mean(sick.b > 0.5):.1%}"
    )
    assert rates in discussion.best_model(Outline(results))


def test_the_default_cutoff_is_not_said_to_be_stated(text_of):
    fit = {"name": "fit", "logistic": ["a"]}
    assert "stated in advance" not in text_of(analyze(table(), fit), "errors", "methods")
    assert "was stated in advance" in text_of(analyze(table(), fit, cutoffs=[0.5]), "methods")


def test_a_level_left_out_of_a_test_is_named():
    data = table(240).assign(site=["tiny"] * 10 + ["north"] * 115 + ["south"] * 115)
    results = analyze(data, {"predictor": "a"}, subgroups=["site"]).results
    assert "That test leaves out tiny" in findings.subgroups(Outline(results), results.models[0])


def test_methods_describe_only_the_sections_that_show(analysis_of):
    outline = Outline(analysis_of("breast_cancer").results)
    hidden = ["Brier", "McNemar", "bootstrap", "Odds ratios"]
    assert all(word in methods(outline) for word in hidden)
    outline.shown = ["summary", "methods"]
    assert [word for word in hidden if word in methods(outline) + references(outline)] == []


def test_each_citation_has_its_reference(analysis_of, any_study):
    outline = Outline(analysis_of(any_study).results)
    cited = set(re.findall(r"\(([A-Z][^()]*, \d{4})\)", NAME.sub("", methods(outline))))
    assert cited
    assert set(references(outline).splitlines()) == {SOURCES[citation] for citation in cited}


def test_shrunken_coefficients_have_no_tests(text_of):
    lasso = {"name": "lasso", "logistic": ["a", "b", "noise"], "penalty": "lasso", "lambda": 0.1}
    text = text_of(analyze(table(a=1.5, b=1.5, noise=0), lasso), "fit")
    assert "Term Estimate Odds ratio Odds ratio per SD Kept in training sets" in text
    assert "It keeps 2 of 3 coefficients" in text


def test_a_model_study_shows_each_step(text_of):
    data = table(240, a=1.2, b=0.8).assign(part=["train"] * 160 + ["test"] * 80)
    data.loc[:9, "b"] = np.nan
    fit = {"name": "fit", "logistic": [{"spline": "a"}, "b", "twice"], "impute": "median", "optimism": 20}
    validation = {"split_column": "part", "test": "test", "folds": 3, "repeats": 1}
    analysis = analyze(data, fit, validation=validation, derive={"twice": "a * a"})
    text, [model] = text_of(analysis, "data", "roc", "fit", "methods"), analysis.results.models
    for figures in (model.validated, model.cross_validated, model.apparent):
        assert f"fit {figures.basis} {figures.n} {figures.auc.value:.3f}" in text
    assert "Training n = 160 Test n = 80" in text
    assert "b 4 (4.2%) 6 (4.2%) 10 fit" in text
    assert f"AUC {model.fit.optimism.auc.value:.3f} {model.apparent.auc.value:.3f}" in text
    assert f"spline(a) {model.fit.terms[0].statistic:.2f} 3" in text
    assert all(step in text for step in ("twice = a * a", "replaced by the median", "Harrell et al., 1996"))
    assert "enlarged for refitting where cross-validated" in text
    assert f"{data.y[:160].mean():.1%} in the training cases and {data.y[160:].mean():.1%} in the test cases" in text


def test_a_forest_is_never_shown_by_its_apparent_calls(text_of):
    pytest.importorskip("sklearn")
    analysis = analyze(table(), {"name": "trees", "forest": ["a", "b"], "cutoffs": [0.5]})
    [held_out] = analysis.results.models[0].validated.cutoffs
    text = text_of(analysis, "errors", "methods")
    assert f"{held_out.tp} true positive (TP) {held_out.fn} false negative (FN)" in text
    assert "Cross-validated counts" in text
    assert "Pedregosa et al., 2011" in text


def test_weighted_cells_are_not_passed_off_as_cases(text_of):
    data = table().assign(w=0.01)
    analysis = analyze(data, {"predictor": "a", "cutoffs": [0.5]}, weight="w")
    text = text_of(analysis, "data", "errors", "sensitivity")
    assert f"{analysis.results.models[0].apparent.cutoffs[0].tp:#.3g} true positive" in text
    assert "cells are sums of weights" in text


def test_follow_up_says_who_was_censored(text_of):
    data = table(200).assign(days=np.resize([10, 50, 200, 300, 400, 500, 600], 200))
    censored = sum((data.y == 0) & (data.days < 100))
    text = text_of(analyze(data, {"predictor": "a"}, follow_up={"time": "days", "horizon": 100}), "data")
    assert f"{censored} were censored before the horizon" in text
    assert "competing events are not allowed for" in text


def test_bands_and_periods_show_the_data_s_counts(text_of):
    data = table(240).assign(day=pd.date_range("2030-01-01", periods=240, freq="9h").strftime("%Y-%m-%d"))
    data["y"] = data.y.astype("Int64").mask(data.index >= 230)
    analysis = analyze(data, {"predictor": "a"}, bands=[0, 1], time={"column": "day", "by": "month"})
    text, known = text_of(analysis, "bands", "periods"), data.dropna()
    top, march = known[known.a > 1], data[data.day >= "2030-03"]
    assert f"over 1 {len(top)} {top.y.sum()} {top.y.mean():.1%}" in text
    assert text.index("over 1 ") < text.index("over 0, up to 1") < text.index("up to 0 ")
    assert f"2030-03 a {len(march)} {len(march) - 10} {march.y.sum()}" in text
    assert "outcomes are not known yet" in text


def test_a_check_with_no_verdict_neither_passes_nor_fails(analysis_of, text_of):
    analysis = analysis_of("everything")
    results = replace(analysis.results, checks=[replace(analysis.results.checks[0], passed=None)])
    text = text_of(replace(analysis, results=results), "summary")
    assert "no verdict" in text
    assert "0 of 1 passed" in text
    assert "failed" not in text
