import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roc_report.stats import splits
from roc_report.stats.cases import Cases


def sizes(split, cases):
    return split.entries(cases).by_class(split.part, split.parts)


@given(st.integers(1, 60), st.integers(1, 60), st.integers(2, 12))
def test_folds_are_stratified_and_shrink_to_keep_two_of_each_class(positives, negatives, wanted):
    cases = Cases(np.arange(positives + negatives) < positives)
    split = splits.folds(cases, wanted, 1)
    if min(positives, negatives) < 4:
        assert split is None
        return
    assert sorted(split.row) == list(range(len(cases)))
    assert sizes(split, cases).shape[1] == min(wanted, positives // 2, negatives // 2)
    assert np.ptp(sizes(split, cases), axis=1).max() <= 1


def test_a_cluster_stays_whole():
    rng = np.random.default_rng(0)
    cases = Cases(rng.random(300) < 0.4, cluster=rng.integers(0, 60, 300))
    for split in (splits.folds(cases, 10, 1), splits.holdout(cases, 0.3, 1)):
        assert len(set(zip(cases.cluster[split.row], split.part, strict=True))) == len(set(cases.cluster))


@pytest.mark.parametrize("scale", [1, 10**10])
def test_folds_divide_a_rows_cases(scale):
    cases = Cases(np.array([True, True, False, False]), np.array([7.0, 23, 45, 5]) * scale)
    split = splits.folds(cases, 10, 1)
    assert np.array_equal(np.bincount(split.row, split.weight), cases.weight)
    assert sizes(split, cases).tolist() == [[5 * scale] * 10, [3 * scale] * 10]


def test_counted_cases_fall_as_shuffled_ones_would():
    cases = Cases(np.array([True, True, False]), np.array([8.0, 12, 20]))
    drawn = [splits.holdout(cases, 0.25, seed) for seed in range(1500)]
    held = [split.weight[(split.row == 0) & (split.part == 1)].sum() for split in drawn]
    # Hypergeometric: 5 of 20, of which 8 are marked.
    assert (np.mean(held), np.var(held)) == pytest.approx((2, 5 * 0.4 * 0.6 * 15 / 19), abs=0.08)
