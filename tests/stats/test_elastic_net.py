"""Ridge and lasso against glmnet 4.1.6 (see glmnet_answers.R), and against the conditions for an optimum."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from roc_report.stats.cases import Cases
from roc_report.stats.elastic_net import PenalizedRegression

HERE = Path(__file__).parent
GLMNET = json.loads((HERE / "glmnet_answers.json").read_text())
each_penalty = pytest.mark.parametrize("penalty", ["ridge", "lasso"])


def with_intercept(columns):
    return np.vstack([np.ones(columns.shape[1]), columns])


@cache
def study(name):
    if name == "weighted":
        births = pd.read_csv(HERE.parent / "data/birthwt.csv")
        x = births[["age", "lwt", "smoke", "ptl", "ht", "ui", "ftv"]].to_numpy().T
        return with_intercept(x), Cases(births.low.to_numpy() == 1, 0.25 * (np.arange(189) % 7))
    tumours = pd.read_csv(HERE.parents[1] / "data/breast_cancer.csv")
    x, cases = tumours.filter(like="_").to_numpy().T, Cases(tumours.diagnosis.to_numpy() == "M")
    if name == "wide":
        x, cases = np.vstack([x / (1 + np.roll(x, -shift, 0)) for shift in range(1, 6)])[:, ::10], cases[::10]
    return with_intercept(x), cases


@each_penalty
@pytest.mark.parametrize("name", GLMNET)
def test_sequence_and_coefficients_are_glmnets(name, penalty):
    (x, cases), answer = study(name), GLMNET[name][penalty]
    problem = PenalizedRegression(x, cases, penalty == "lasso")
    assert problem.lambdas()[[0, -1]] == pytest.approx(answer["ends"], rel=1e-8)
    for found in (problem.path(answer["at"]), [problem.fit(strength) for strength in answer["at"]]):
        np.testing.assert_allclose(found, answer["coefficients"], rtol=2e-5)


@each_penalty
@pytest.mark.parametrize("name", GLMNET)
def test_held_out_deviance_is_that_of_glmnet_fitted_to_each_training_set(name, penalty):
    (x, cases), deviance = study(name), np.array(GLMNET[name][penalty]["deviance"])
    problem = PenalizedRegression(x, cases, penalty == "lasso")
    tuning = problem.tune(np.arange(len(cases)) % 5)
    tried = np.isin(problem.lambdas(), tuning.lambdas)
    np.testing.assert_allclose(tuning.deviance[: tried.sum()], deviance[tried], rtol=2e-3)
    if tuning.best < problem.lambdas()[-1]:
        assert tuning.deviance.min() < deviance.min()
    else:
        assert deviance[np.abs(problem.lambdas() - tuning.best).argmin()] < deviance.min() * 1.002


@each_penalty
@pytest.mark.parametrize("seed", range(24))
def test_awkward_tables_reach_the_optimum(seed, penalty):
    rng = np.random.default_rng(seed)
    rows, columns = [(12, 5), (40, 300), (2500, 60), (150, 30)][seed % 4]
    x = np.exp(rng.normal(size=(columns, rows)) * rng.uniform(0, 3, (columns, 1)) + rng.normal(size=rows))
    positive = np.arange(rows) < rng.integers(2, rows // 2)
    x[0], x[1], x[2] = 0.1, x[3], (rng.random(rows) < 0.9) * positive
    x[4] = x[4].round() * 1e-30 if seed % 3 else x[4] + 1e4
    weight = rng.exponential(size=rows) if seed % 5 else np.ones(rows)
    problem = PenalizedRegression(with_intercept(x), Cases(positive, weight), penalty == "lasso")
    strength = problem.lambdas()[rng.integers(1, 100)]
    beta = problem.fit(strength)

    weight = weight / weight.sum()
    residuals = weight * (positive - expit(beta @ with_intercept(x)))
    centered = (x - (x @ weight)[:, None])[1:]
    deviation = np.sqrt(centered**2 @ weight)
    slopes, scaled = centered @ residuals / deviation / strength, beta[2:] * deviation
    assert beta[1] == 0
    assert abs(residuals.sum()) < 1e-9
    wanted = np.where(scaled == 0, slopes.clip(-1, 1), np.sign(scaled)) if penalty == "lasso" else scaled
    np.testing.assert_allclose(slopes, wanted, atol=1e-4)


@each_penalty
def test_weights_act_as_repeated_rows_at_any_scale(penalty):
    x, cases = study("weighted")
    fold, repeated = np.arange(189) % 4, np.repeat(np.arange(189), (4 * cases.weight).astype(int))
    weighted = PenalizedRegression(x, Cases(cases.positive, cases.weight * 1e-7), penalty == "lasso")
    plain = PenalizedRegression(x[:, repeated], Cases(cases.positive[repeated]), penalty == "lasso")
    best = weighted.tune(fold).best
    assert best == pytest.approx(plain.tune(fold[repeated]).best)
    np.testing.assert_allclose(weighted.fit(best), plain.fit(best), rtol=1e-6)


@each_penalty
def test_constant_columns_leave_the_prevalence(penalty):
    problem = PenalizedRegression(np.ones((3, 40)), Cases(np.arange(40) < 10), penalty == "lasso")
    assert problem.fit(problem.tune(np.arange(40) % 5).best) == pytest.approx([np.log(1 / 3), 0, 0])
