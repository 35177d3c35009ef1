"""Time each feature at 1,000, 100,000 and 1,000,000 rows, as whole processes, and print the table of docs/speed.md.

    python benchmarks/features.py [FEATURE...]      # default: all of them

System time and page faults stand in brackets after each time. Exits with 1 if ten times the rows cost more than 13
times the time. Needs the `test` extra, to write the files.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
import pyreadstat
import synthetic
from timing import RUN_REPORT, SCRATCH, each_and_together, measure, prepare, write_config

SIZES = (1000, 100_000, 1_000_000)
FOUR, FIFTY = ([f"x{number}" for number in range(count)] for count in (4, 50))
USUAL = each_and_together(FOUR)
WRITERS = {
    "parquet": pd.DataFrame.to_parquet,
    "csv": partial(pd.DataFrame.to_csv, index=False),
    "csv.gz": partial(pd.DataFrame.to_csv, index=False, compression={"method": "gzip", "compresslevel": 1}),
    "txt": partial(pd.DataFrame.to_csv, index=False, sep=";", decimal=",", encoding="utf-16"),
    "jsonl": partial(pd.DataFrame.to_json, orient="records", lines=True),
    "xlsx": partial(pd.DataFrame.to_excel, index=False),
    "sav": pyreadstat.write_sav,
    "dta": partial(pd.DataFrame.to_stata, write_index=False),
}
FROM_PYTHON = """
import sys, pandas, roc_report, yaml
config = yaml.safe_load(open(sys.argv[1]))
roc_report.build(config, sys.argv[2], data=pandas.read_parquet(config.pop("dataset")))
"""
EVALUATE = """
import sys, pandas, roc_report, yaml
table = pandas.read_parquet(yaml.safe_load(open(sys.argv[1]))["dataset"])
analysis = roc_report.evaluate(table.pop("status") == "case", table)
analysis.table("comparisons")
analysis.save(sys.argv[2] + "/evaluate.html")
"""
PREDICT = """
import sys, pandas, roc_report, yaml
table = pandas.read_parquet(yaml.safe_load(open(sys.argv[1]))["dataset"])
roc_report.predict(sys.argv[2] + "/python-predict.json", table)
"""
SCRIPTS = {"python": FROM_PYTHON, "evaluate": EVALUATE, "python-predict": PREDICT}
OPTIONS = {"docx": ["--docx"], "figures": ["--figures"]}


def usual(rows):
    return synthetic.table(rows, 4, seed=23)


def with_groups(rows):
    rng = np.random.default_rng(23)
    return usual(rows).assign(site=rng.integers(0, 12, rows), subject=rng.integers(0, rows // 4, rows))


def separated(rows):
    table = usual(rows)
    return table.assign(x3=(table.status == "case") & (table.index % 50 == 0))


def heavy_ties(rows):
    return usual(rows).assign(**{name: lambda table, name=name: pd.qcut(table[name], 5, False) for name in FOUR})


def rare(rows):
    return synthetic.table(rows, 4, seed=23, prevalence=max(0.001, 20 / rows))


def wide(rows):
    return synthetic.table(rows, 50, seed=23)


def with_gaps(rows):
    rng, table = np.random.default_rng(23), usual(rows)
    return table.assign(**{name: table[name].mask(rng.random(rows) < 0.1) for name in FOUR})


def cohort(rows):
    rng = np.random.default_rng(23)
    return usual(rows).assign(
        weight=rng.lognormal(sigma=0.7, size=rows),
        days=rng.exponential(1000, rows).round() + 1,
        date=np.datetime64("2022-01-01") + rng.integers(0, 1096, rows),
    )


def fit(**settings):
    return [{"logistic": FOUR, **settings}]


BY_MONTH = {"time": {"column": "date", "by": "month"}}
DERIVED = {"ratio": "x0 / x2", "published": "logistic(-6 + 0.5 * log(x0) + 0.07 * x1 + 0.4 * (x3 > 55))"}

# The table, its format, the models and other settings.
FEATURES = {
    **{suffix: (usual, suffix, USUAL, {}) for suffix in WRITERS},
    "python": (usual, "parquet", USUAL, {}),
    "holdout": (usual, "parquet", USUAL, {"validation": {"holdout": 0.2}}),
    "subgroups": (with_groups, "parquet", USUAL, {"subgroups": ["site"]}),
    "clusters": (with_groups, "parquet", USUAL, {"cluster": "subject"}),
    "splines": (usual, "parquet", [{"logistic": [{"spline": name} for name in FOUR]}], {}),
    "firth": (usual, "parquet", fit(penalty="firth"), {}),
    "separation": (separated, "parquet", fit(), {}),
    "50-terms": (wide, "parquet", [{"logistic": "all"}], {}),
    "50-models": (wide, "parquet", [{"predictor": name} for name in FIFTY], {}),
    "screen": (wide, "parquet", [{"each": "all"}], {}),
    "ties": (heavy_ties, "parquet", USUAL, {}),
    "rare": (rare, "parquet", USUAL, {}),
    "derive": (usual, "parquet", [{"predictor": "ratio"}, {"probability": "published"}], {"derive": DERIVED}),
    "impute-median": (with_gaps, "parquet", fit(impute="median"), {}),
    "impute-regression": (with_gaps, "parquet", fit(impute="regression"), {}),
    "ridge": (usual, "parquet", fit(penalty="ridge"), {}),
    "lasso": (usual, "parquet", fit(penalty="lasso"), {}),
    "optimism": (usual, "parquet", fit(optimism=100), {}),
    "folds-and-holdout": (usual, "parquet", USUAL, {"validation": {"holdout": 0.2, "folds": 10}}),
    "forest": (usual, "parquet", [{"forest": FOUR}], {}),
    "boosting": (usual, "parquet", [{"boosting": FOUR}], {}),
    "predict": (usual, "csv", USUAL, {}),
    "python-predict": (usual, "parquet", USUAL, {}),
    "weight": (cohort, "parquet", USUAL, {"weight": "weight"}),
    "prevalence": (usual, "parquet", USUAL, {"prevalence": 0.02}),
    "follow-up": (cohort, "parquet", USUAL, {"follow_up": {"time": "days", "horizon": 730}}),
    "bands": (usual, "parquet", USUAL, {"bands": 10, "cutoffs": [{"top": 0.1}]}),
    "36-periods": (cohort, "parquet", USUAL, BY_MONTH),
    "test-from": (cohort, "parquet", USUAL, {**BY_MONTH, "validation": {"test_from": "2024-01-01"}}),
    "evaluate": (usual, "parquet", USUAL, {}),
    "docx": (usual, "parquet", USUAL, {}),
    "figures": (usual, "parquet", USUAL, {}),
}


def timed(feature, rows):
    make, suffix, models, settings = FEATURES[feature]
    if not (data := SCRATCH / f"{make.__name__}{rows}.{suffix}").exists():
        WRITERS[suffix](make(rows), data)
    config, output = write_config(SCRATCH / f"{feature}.yaml", data, models, **settings), SCRATCH / "reports"
    output.mkdir(exist_ok=True)
    command = [RUN_REPORT, config, "-o", output, *OPTIONS.get(feature, ())]
    if feature.endswith("predict"):
        measure(command)
        command = [RUN_REPORT, "--predict", output / f"{feature}.json", data]
    return measure([sys.executable, "-c", SCRIPTS[feature], config, output] if feature in SCRIPTS else command)


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - FEATURES.keys():
        raise SystemExit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join(FEATURES)}.")
    prepare()
    print("| Feature | 1,000 rows | 100,000 rows | 1,000,000 rows | Growth | Peak memory |\n|---|--:|--:|--:|--:|--:|")
    growths = []
    for name in sys.argv[1:] or FEATURES:
        costs = [timed(name, rows) for rows in SIZES]
        growths.append(costs[-1].seconds / costs[-2].seconds)
        times = " | ".join(cost.time for cost in costs)
        print(f"| {name} | {times} | {growths[-1]:.1f}x | {costs[-1].memory / 1e9:.2f} GB |", flush=True)
    sys.exit(max(growths) > 13)
