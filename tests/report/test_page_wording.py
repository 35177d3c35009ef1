from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roc_report.report import digits
from roc_report.report.digits import estimate_text, share_text
from roc_report.report.outline import Outline
from roc_report.report.prose.findings import trade
from roc_report.report.prose.methods import methods
from roc_report.report.site import leaderboard
from roc_report.report.wording import headline, joined
from roc_report.stats.estimate import Estimate


@pytest.mark.parametrize(
    ("show", "value", "text"),
    [
        (share_text, 0.849, "84.9%"),
        (share_text, None, "–"),
        (share_text, 1, "100.0%"),
        (share_text, 0.99996, "99.996%"),
        (share_text, 1 - 1e-12, "> 99.9999%"),
        (share_text, 1e-12, "< 0.0001%"),
        (digits.index_text, 0.9998, "0.9998"),
        (digits.index_text, -0.25, "−0.250"),
        (digits.index_text, -1e-17, "0.000"),
        (digits.p_text, 0, "< 0.001"),
        (digits.p_text, 0.0432, "0.043"),
        (digits.number_text, 1234.5678, "1,235"),
        (digits.number_text, 0.099996, "0.100"),
        (digits.number_text, -3.21e-9, "−3.21e−9"),
        (digits.exact_text, 2e9, "2e9"),
        (digits.exact_text, 1000000000.5, "1,000,000,000.5"),
    ],
)
def test_digits(show, value, text):
    assert show(value) == text


@given(st.floats(0, 1, exclude_min=True, exclude_max=True))
def test_a_share_is_never_rounded_to_all_or_none(value):
    text = share_text(value)
    assert text[0] in "<>" or 0 < float(text[:-1]) < 100


def test_an_estimate_shows_the_ends_it_has():
    assert estimate_text(Estimate(0.9375, 0.9141, 0.9549)) == "0.938 (0.914 to 0.955)"
    assert estimate_text(Estimate(0.9375, 0.9141)) == "0.938 (0.914 or more)"
    assert estimate_text(Estimate(None)) == "–"


def test_a_cut_list_says_where_the_rest_is():
    assert [joined("abcde"[:n], 3) for n in (1, 2, 3, 5)] == [
        "a",
        "a and b",
        "a, b and c",
        "a, b and 3 more that the results file lists",
    ]


@pytest.fixture
def cancer(analysis_of):
    return analysis_of("breast_cancer").results


def with_pairs(results, **changes):
    return replace(results, comparisons=[replace(pair, **changes) for pair in results.comparisons])


def test_headline_names_the_best_predictor_and_then_what_combining_adds(cancer):
    both, radius, compactness = (cancer.model(name).lead.auc.value for name in ("combined", "radius", "compactness"))
    single, combined = headline(cancer).split(" With 2 predictors together, ")
    assert single.startswith(f"Of the single predictors, radius has the higher AUC, {radius:.3f} (95% CI ")
    assert f"ahead of compactness by {radius - compactness:.3f}. The data support a difference (paired DeLong" in single
    assert combined.startswith(f"combined has a cross-validated AUC of {both:.3f} (95% CI ")
    assert f"{both - radius:.3f} above radius. The added terms improve the fit (likelihood-ratio test" in combined


@pytest.mark.parametrize(
    ("changes", "phrase"),
    [
        ({}, "but not the held-out AUC, so neither is called better"),
        ({"likelihood_ratio": None}, "no evidence of a difference"),
        ({"approximate": True}, "only approximate, so no difference is claimed"),
        ({"likelihood_ratio": None, "p_holm": None, "reason": "why not"}, "against each other: why not"),
    ],
)
def test_a_small_p_alone_claims_nothing(cancer, changes, phrase):
    text = headline(with_pairs(cancer, better=None, **changes))
    assert phrase in text
    assert "support" not in text
    assert "equal" not in text


def test_a_better_fit_does_not_pass_for_a_higher_auc(cancer):
    doubt = "though the gain in AUC could be chance"
    assert doubt not in headline(cancer)
    assert doubt in headline(with_pairs(cancer, p=0.3, p_holm=0.3))


def test_the_supported_model_may_have_the_lower_auc(cancer):
    text = headline(with_pairs(cancer, better="radius", decided_by="auc"))
    assert "Even so, the cases that they share support radius" in text


def test_the_leaderboard_labels_each_figure(cancer):
    rows = {row[0]: row for row in leaderboard(cancer)}
    radius = cancer.model("radius")
    held_out = radius.lead.cutoffs[radius.main_cutoff].metrics["sensitivity"]
    assert rows["radius"][2:4] == ["radius_mean > 14.15", estimate_text(held_out, share_text)]
    assert [rows[name][1].endswith("cross-validated") for name in ("combined", "radius")] == [True, False]
    assert rows["radius"][-1] == "cross-validated"


def test_a_p_value_is_called_adjusted_only_among_several_tests(analysis_of):
    results = analysis_of("scores").results
    assert (len(results.comparisons), sum(pair.p is not None for pair in results.comparisons)) == (3, 1)
    assert "(paired DeLong test, p = " in headline(results)
    assert "(paired DeLong test, adjusted p" in headline(analysis_of("breast_cancer").results)


def test_headline_of_one_model(analysis_of):
    assert headline(analysis_of("unvalidated").results).startswith("fit has an apparent AUC of ")
    assert "AUC" not in headline(analysis_of("calls_only").results)


def test_with_a_reference_the_headline_says_which_pair_was_tested(analysis_of):
    text = headline(analysis_of("many").results)
    assert "not tested against each other. Against the reference, marker_0, the data support a difference" in text


def test_moving_the_cutoff_is_told_in_cases(cancer):
    outline = Outline(cancer)
    text = trade(outline, outline.by_name["radius"])
    assert "“radius_mean > 15” to “radius_mean > 14.15” finds 19 more Malignant cases" in text


@pytest.mark.parametrize(
    ("study", "said", "unsaid"),
    [
        (
            "breast_cancer",
            ["10-fold", "DeLong et al., 1988", "Holm", "likelihood-ratio", "bootstrap"],
            ["cluster", "Firth"],
        ),
        (
            "everything",
            ["Obuchowski", "whole clusters", "sandwich", "Partial AUC", "gray zone"],
            ["DeLong et al., 1988"],
        ),
        ("held_out", ["test cases drawn at random"], ["fold", "Holm"]),
        ("unvalidated", ["No validation", "optimistic"], ["fold", "McNemar", "paired"]),
        ("calls_only", ["Clopper and Pearson"], ["AUC", "bootstrap", "Logistic", "fold"]),
        ("screen", ["Benjamini and Hochberg", "selection"], ["Logistic"]),
        ("four_rows", ["Firth", "Newcombe"], ["fold"]),
    ],
)
def test_methods_say_what_the_run_did(analysis_of, study, said, unsaid):
    text = methods(Outline(analysis_of(study).results))
    assert [phrase for phrase in said if phrase not in text] == []
    assert [phrase for phrase in unsaid if phrase in text] == []
