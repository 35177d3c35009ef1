"""Do the intervals and tests keep their levels? A seeded simulation through the public API.

    python benchmarks/simulation.py [--studies 2000]

Markers are normal with unit variance, shifted in the positive class. Prints the tables of docs/validation.md,
and exits with 1 if a figure misses its aim.
"""

import argparse
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from statistics import NormalDist

import numpy as np
import pandas as pd

import roc_report
from roc_report.stages.ranking import too_few_for_interval

NORMAL = NormalDist()
DESIGNS = [(50, 50), (10, 90), (500, 500), (100, 900), (15, 15), (15, 135), (30, 270)]
BALANCED = [(50, 50), (500, 500)]
MARKER_AUCS = [0.5, 0.7, 0.85, 0.95, 0.99]
FIT_AUCS = [0.5, 0.6, 0.8]
FIT_SIZES = [1, 3, 10]
SCREENED = 500


def shift(auc):
    return 2**0.5 * NORMAL.inv_cdf(auc)


def study(rng, design, shifts, models, **settings):
    positive = np.repeat([1, 0], design)
    columns = {name: rng.normal(size=len(positive)) + by * positive for name, by in shifts.items()}
    config = {"outcome": "y", "positive_class": 1, "models": models, "resamples": 0, "cutoffs": [0.5], **settings}
    return roc_report.analyze(config, pd.DataFrame({"y": positive, **columns})).results


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def markers(rng, design):
    """Each column of a screen is a study of its own, and has the figures that it would have as a predictor."""
    truths = {f"auc {auc} {number}": auc for auc in MARKER_AUCS for number in range(SCREENED)}
    shifts = {name: shift(auc) for name, auc in truths.items()}
    for model in study(rng, design, shifts, [{"each": "all", "direction": "higher"}], validation="none").models:
        yield "coverage", f"true AUC {truths[model.name]}", covers(model.lead.auc, truths[model.name])


def rivals(rng, design):
    models = [{"predictor": "a", "cutoffs": ["closest_topleft", "youden"]}, {"predictor": "b"}]
    results = study(rng, design, dict.fromkeys("ab", shift(0.75)), models)
    yield "claims", "two equal predictors", results.comparisons[0].better is not None
    for cutoff in results.models[0].validated.cutoffs:
        if cutoff.threshold is not None and design in BALANCED:
            fresh = {
                "sensitivity": 1 - NORMAL.cdf(cutoff.threshold - shift(0.75)),
                "specificity": NORMAL.cdf(cutoff.threshold),
            }
            for name, truth in fresh.items():
                yield "error", f"{name}, {cutoff.rule}", cutoff.metrics[name].value - truth


def added_noise(rng, design):
    results = study(rng, design, {"a": shift(0.75), "noise": 0}, [{"predictor": "a"}, {"logistic": ["a", "noise"]}])
    yield "claims", "an added noise term", results.comparisons[0].better is not None


def fits(rng, design, auc, size):
    """Two fits of `size` markers each, whose best combination has this AUC."""
    each = shift(auc) / size**0.5
    terms = {name: [f"{name}{i}" for i in range(size)] for name in "ab"}
    shifts = dict.fromkeys(terms["a"] + terms["b"], each)
    results = study(rng, design, shifts, [{"name": name, "logistic": columns} for name, columns in terms.items()])
    column = f"AUC {auc}, {size} term{'s' * (size > 1)}"
    yield "fit claims", column, results.comparisons[0].better is not None
    for model in results.models:
        slopes = np.array([coefficient.value for coefficient in model.fit.coefficients[1:]])
        on_fresh_data = NORMAL.cdf(each * slopes.sum() / np.linalg.norm(slopes) / 2**0.5)
        yield "fit coverage", column, covers(model.validated.auc, on_fresh_data)
        if (auc, size) == (0.5, 10):
            yield "noise", "validated", model.validated.auc.value
            yield "noise", "apparent", model.apparent.auc.value
        if auc == 0.8 and sum(design) == 1000:
            yield "width", column, model.validated.auc.se / model.apparent.auc.se


def run(job):
    number, (scenario, design, *settings), studies = job
    rng, found = np.random.default_rng([2027, number]), defaultdict(list)
    for _ in range(studies):
        for table, column, value in scenario(rng, design, *settings):
            found[table, column, design].append(value)
    return {key: float(np.mean(values)) for key, values in found.items()}


def meets_aim(table, column, design, value):
    """None where no aim is set."""
    if table == "coverage":
        return value >= 0.93 if not too_few_for_interval(design) and float(column.split()[-1]) <= 0.85 else None
    if table == "claims":
        return value <= 0.065 if (min(design) >= 50 if "equal" in column else sum(design) == 1000) else None
    if table == "noise":
        return 0.46 <= value <= 0.53 if column == "validated" else None
    return {
        "error": abs(value) < 0.02,
        "fit coverage": value >= 0.91,
        "fit claims": value <= 0.08,
        "width": value <= 1.25,
    }[table]


TABLES = {
    "coverage": ("A predictor's 95% AUC interval covers the truth", "{:.1%}"),
    "claims": ("A difference is claimed where there is none", "{:.1%}"),
    "error": ("Validated less true, at a chosen cutoff: mean signed error", "{:+.4f}"),
    "noise": ("Mean AUC of a fit of ten noise predictors", "{:.3f}"),
    "fit coverage": ("A fit's validated 95% interval covers its AUC on fresh data", "{:.1%}"),
    "fit claims": ("Two equally good fits are called different", "{:.1%}"),
    "width": ("A fit's validated standard error over DeLong's", "{:.3f}"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000, help="half as many for fits, ten times for coverage")
    studies = parser.parse_args().studies
    plans = [(fits, design, auc, size) for design in BALANCED for auc in FIT_AUCS for size in FIT_SIZES]
    plans += [(markers, design) for design in DESIGNS]
    plans += [(scenario, design) for scenario in (rivals, added_noise) for design in DESIGNS[:4]]
    runs = {fits: studies // 2, markers: max(10 * studies // SCREENED, 1)}
    jobs = [(number, plan, runs.get(plan[0], studies)) for number, plan in enumerate(plans)]
    with ProcessPoolExecutor() as pool:
        cells = {key: value for found in pool.map(run, jobs) for key, value in found.items()}
    missed = {key for key, value in cells.items() if meets_aim(*key, value) is False}
    for table, (title, style) in TABLES.items():
        designs = [design for design in DESIGNS if any(key[::2] == (table, design) for key in cells)]
        flags = [" (approximate)" * (table == "coverage" and too_few_for_interval(design)) for design in designs]
        headings = (f"{p} + {n}{flag} |" for (p, n), flag in zip(designs, flags, strict=True))
        print(f"### {title}\n\n| Positives + negatives |", *headings)
        print("|---" + "|--:" * len(designs) + "|")
        for column in dict.fromkeys(key[1] for key in cells if key[0] == table):
            keys = [(table, column, design) for design in designs]
            print(f"| {column} |", *(style.format(cells[key]) + " MISSED" * (key in missed) + " |" for key in keys))
        print()
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
