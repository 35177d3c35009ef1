"""How often a cross-validated AUC's 95% interval holds the AUC that the reported model has on new cases.

    python benchmarks/learner_coverage.py [STUDIES [LEARNER...]]      # default: 200 studies of each learner

A study has 60 + 140 cases in 5 folds, and 4,000 new cases. Needs the `ml` extra.
"""

import sys

import numpy as np
import pandas as pd

import roc_report

STUDIED, NEW = 200, 4000
# The model, its columns, and the share of their values that is missing.
LEARNERS = {
    "lasso": ({"logistic": "all", "penalty": "lasso"}, 50, 0),
    "ridge": ({"logistic": "all", "penalty": "ridge"}, 50, 0),
    "imputed": ({"logistic": "all", "impute": "regression"}, 8, 0.2),
    "forest": ({"forest": "all"}, 8, 0),
    "boosting": ({"boosting": "all"}, 8, 0),
}
SHIFTS = {"noise": 0, "weak": 0.4, "strong": 1}
"""Of the positives' first three columns, before all are made skewed."""


def study(learner, shift, seed):
    """The cross-validated AUC, and that on the new cases."""
    (model, columns, missing), rng = LEARNERS[learner], np.random.default_rng(seed)
    ill = np.arange(STUDIED + NEW) % 10 < 3
    x = rng.normal(size=(len(ill), columns)) + 0.4 * rng.normal(size=(len(ill), 1))
    x[ill, :3] += shift
    table = pd.DataFrame(np.exp(x / 3)).add_prefix("x").mask(rng.random(x.shape) < missing)
    config = {
        "outcome": "ill",
        "positive_class": 1,
        "models": [{**model, "cutoffs": [0.5]}],
        "validation": {"split_column": "part", "test": "new", "folds": 5, "repeats": 1},
        "resamples": 0,
    }
    table = table.assign(ill=ill.astype(int), part=["studied"] * STUDIED + ["new"] * NEW)
    [found] = roc_report.analyze(config, table).results.models
    return found.cross_validated.auc, found.validated.auc.value


if __name__ == "__main__":
    studies = int(sys.argv[1]) if sys.argv[1:] else 200
    print("| Learner | Signal | AUC on new cases | Cross-validated | Coverage |\n|---|---|--:|--:|--:|")
    for learner in sys.argv[2:] or LEARNERS:
        for signal, shift in SHIFTS.items():
            runs = [study(learner, shift, seed) for seed in range(studies)]
            new, held_out, covered = np.mean(
                [(new, auc.value, auc.low <= new <= auc.high) for auc, new in runs], axis=0
            )
            print(f"| {learner} | {signal} | {new:.3f} | {held_out:.3f} | {covered:.1%} |", flush=True)
