"""Seeded tables for the benchmarks: correlated markers, half skewed with few ties, half rounded like lab values."""

import numpy as np
import pandas as pd


def table(rows, markers, seed=11, prevalence=0.2):
    rng = np.random.default_rng(seed)
    ill, shared = rng.random(rows) < prevalence, rng.normal(scale=0.5, size=rows)
    columns = {"status": pd.Categorical.from_codes(ill.astype(int), ["control", "case"]).astype(str)}
    for number, effect in enumerate(rng.uniform(0.2, 1.5, markers)):
        level = rng.normal(effect * ill + shared)
        columns[f"x{number}"] = np.round(50 + 10 * level, 1) if number % 2 else np.round(np.exp(level), 6)
    return pd.DataFrame(columns)
