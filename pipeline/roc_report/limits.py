"""What the product refuses. docs/config.md lists the same figures."""

CONFIG_BYTES = 1_000_000
CONFIG_DEPTH = 20
CONFIG_VALUES = 100_000
"""Counted with every alias expanded."""
MODELS = 200
SCREENED_COLUMNS = 50_000
CUTOFFS = 50
COEFFICIENTS = 500
WIDE_COEFFICIENTS = 50_000
"""For ridge, lasso and scikit-learn's classifiers."""
PENALIZED_RANK = 2000
"""The smaller of a penalized fit's rows and coefficients."""
SINGLE_CASES = 10_000_000
"""In a table of counts that a classifier must take one by one."""
DERIVED_COLUMNS = 200
EXPRESSION_LENGTH = 10_000
EXPRESSION_DEPTH = 250
"""A sum of n terms is n deep."""
CATEGORY_LEVELS = 100
FOLDS = 100
REPEATS = 100
BANDS = 100
PERIODS = 1000
RESAMPLES = 100_000
RUNS_COMPARED = 90
CASES = 10**12
MAGNITUDE = 1e100
"""Larger numbers would overflow when multiplied and squared."""
