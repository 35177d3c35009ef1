import numpy as np
import pytest

from roc_report.stats.imputation import medians, normal_model


def correlated(rows, seed=0, missing=0.0):
    rng = np.random.default_rng(seed)
    x = (rng.normal(size=(5, rows)) + rng.normal(size=rows)) * [[1], [1e3], [1e-3], [5], [2]] + 7
    return np.where(rng.random(x.shape) < missing, np.nan, x)


def least_squares(known, target, new):
    def design(x):
        return np.vstack([np.ones(x.shape[1]), x]).T

    return design(new) @ np.linalg.lstsq(design(known), target)[0]


@pytest.mark.parametrize("seed", range(10))
def test_a_weighted_median_is_that_of_repeated_rows(seed):
    x, counts = correlated(14, seed, 0.2).round(1), np.random.default_rng(seed).integers(0, 3, 14)
    repeated = x.repeat(counts, axis=1)
    for found in (medians(x, counts * 0.1), medians(repeated, None)):
        np.testing.assert_array_equal(found, np.nanmedian(repeated, axis=1))


@pytest.mark.parametrize("weight", [None, np.ones(3)])
def test_a_column_with_no_value_has_no_median(weight):
    assert np.isnan(medians(np.full((1, 3), np.nan), weight)).all()


def test_gaps_in_one_column_get_its_least_squares_regression():
    x = correlated(3000)
    gaps = x[1] > 7.5e2
    x[0, gaps] = np.nan
    filled = normal_model(x, None, 3000).filled(x)
    np.testing.assert_allclose(filled[0, gaps], least_squares(x[1:, ~gaps], x[0, ~gaps], x[1:, gaps]), rtol=1e-3)
    np.testing.assert_array_equal(filled[~np.isnan(x)], x[~np.isnan(x)])


def test_new_rows_may_have_any_pattern_of_gaps():
    x, new = correlated(3000), correlated(200, 1, 0.5)
    assert np.isnan(new).all(axis=0).any()
    for row, found in zip(new.T, normal_model(x, None, 3000).filled(new).T, strict=True):
        known = ~np.isnan(row)
        assert found == pytest.approx(least_squares(x[known], x.T, row[known, None])[0], rel=1e-3, abs=0.02)


def test_weights_act_as_repeated_rows():
    x, counts = correlated(80, 2, 0.25), np.arange(80) % 4
    weighted, plain = normal_model(x, counts / 9, 120), normal_model(x.repeat(counts, axis=1), None, 120)
    np.testing.assert_allclose(weighted.filled(x), plain.filled(x), rtol=1e-9)


def test_constant_and_repeated_columns_are_filled():
    x = correlated(500)
    x[1], x[2] = 0.1, x[0]
    whole = x.copy()
    x[1, :9] = x[2, 5:40] = np.nan
    np.testing.assert_allclose(normal_model(x, None, 500).filled(x), whole, rtol=1e-3)
