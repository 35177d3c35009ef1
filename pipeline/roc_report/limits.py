"""What the product refuses. docs/config.md lists the same figures."""

CONFIG_BYTES = 1_000_000
CONFIG_DEPTH = 20
CONFIG_VALUES = 100_000
"""Counted with every alias expanded."""
MODELS = 200
SCREENED_COLUMNS = 50_000
CUTOFFS = 50
COEFFICIENTS = 500
CATEGORY_LEVELS = 100
FOLDS = 100
REPEATS = 100
BANDS = 100
PERIODS = 1000
RESAMPLES = 100_000
CASES = 10**12
MAGNITUDE = 1e100
"""Larger numbers would overflow when multiplied and squared."""
