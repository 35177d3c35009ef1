"""What must reach the first screen, and what must not."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from studies import run, table

FIT = {"name": "fit", "logistic": ["a", "b"]}
TEST_SET = {"split_column": "part", "test": 1}


def cautions(*arguments, **settings):
    return {notice.code for notice in run(*arguments, **settings).notices if notice.serious}


def two_parts(**changes):
    return pd.concat([table(300).assign(part=0), table(200, seed=1).assign(part=1, **changes)])


def test_a_sound_study_has_none():
    data = two_parts().assign(site=np.resize(["x", "y", "z"], 500))
    assert cautions(data, FIT, {"predictor": "a"}, validation=TEST_SET, subgroups="site") == set()


@pytest.mark.parametrize(("shift", "stretch", "caution"), [(0, 1, False), (2, 1, True), (-2, 1, True), (0, 4, True)])
def test_probabilities_that_are_far_off(shift, stretch, caution):
    rng = np.random.default_rng(0)
    log_odds = rng.normal(-1.5, 1.2, 800)
    data = {"y": 1 * (rng.random(800) < expit(log_odds)), "p": expit(shift + stretch * log_odds)}
    assert ("miscalibrated" in cautions(data, {"probability": "p"})) == caution


@pytest.mark.parametrize("change", [lambda a: a * 18, lambda a: a / 18, lambda a: a + 5])
def test_a_predictor_in_another_unit(change):
    assert "shifted" in cautions(two_parts(a=lambda frame: change(frame.a)), {"predictor": "a"}, validation=TEST_SET)


def test_many_test_rows_with_an_unseen_level():
    data = two_parts().assign(site=np.r_[np.resize(["x", "y"], 450), ["new"] * 50])
    assert "unseen_level" in cautions(data, {"logistic": ["a", "site"]}, validation=TEST_SET)


def test_a_large_fall_from_training_to_test():
    data = two_parts(a=np.random.default_rng(5).normal(0.5, 1.2, 200))
    assert cautions(data, {"predictor": "a"}, validation=TEST_SET) == {"test_set_fall"}


def test_a_subgroup_that_the_cutoff_fails():
    data = table(600, a=2).assign(site=np.resize(["x", "y", "z"], 600))
    results = run(data.assign(a=data.a - 1.2 * (data.site == "z")), {"predictor": "a"}, subgroups="site")
    texts = [notice.text for notice in results.notices if notice.code == "weak_subgroup"]
    assert any("sensitivity" in text and "site is z" in text for text in texts)


def test_complete_cases_that_lose_many_rows_are_told_of_imputation():
    data = table().assign(b=lambda frame: frame.b.where(frame.index % 4 > 0))
    [notice] = [each for each in run(data, FIT).notices if each.code == "missing_rows"]
    assert "impute" in notice.text
