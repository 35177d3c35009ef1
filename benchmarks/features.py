"""Time each feature at 100,000 and 1,000,000 rows, as whole processes, and print the table of docs/speed.md.

    python benchmarks/features.py [FEATURE...]      # default: all of them

Exits with 1 if ten times the rows cost more than 13 times the time. Needs the `test` extra, to write the files.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
import pyreadstat
import synthetic
from timing import RUN_REPORT, SCRATCH, each_and_together, measure, prepare, write_config

SIZES = (100_000, 1_000_000)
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
    return synthetic.table(rows, 4, seed=23, prevalence=0.001)


def wide(rows):
    return synthetic.table(rows, 50, seed=23)


# The table, its format, the models and other settings.
FEATURES = {
    **{suffix: (usual, suffix, USUAL, {}) for suffix in WRITERS},
    "python": (usual, "parquet", USUAL, {}),
    "holdout": (usual, "parquet", USUAL, {"validation": {"holdout": 0.2}}),
    "subgroups": (with_groups, "parquet", USUAL, {"subgroups": ["site"]}),
    "clusters": (with_groups, "parquet", USUAL, {"cluster": "subject"}),
    "splines": (usual, "parquet", [{"logistic": [{"spline": name} for name in FOUR]}], {}),
    "firth": (usual, "parquet", [{"logistic": FOUR, "penalty": "firth"}], {}),
    "separation": (separated, "parquet", [{"logistic": FOUR}], {}),
    "50-terms": (wide, "parquet", [{"logistic": "all"}], {}),
    "50-models": (wide, "parquet", [{"predictor": name} for name in FIFTY], {}),
    "screen": (wide, "parquet", [{"each": "all"}], {}),
    "ties": (heavy_ties, "parquet", USUAL, {}),
    "rare": (rare, "parquet", USUAL, {}),
}


def timed(feature, rows):
    make, suffix, models, settings = FEATURES[feature]
    if not (data := SCRATCH / f"{make.__name__}{rows}.{suffix}").exists():
        WRITERS[suffix](make(rows), data)
    config, output = write_config(SCRATCH / f"{feature}.yaml", data, models, **settings), SCRATCH / "reports"
    if feature == "python":
        return measure([sys.executable, "-c", FROM_PYTHON, config, output])
    return measure([RUN_REPORT, config, "-o", output])


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - FEATURES.keys():
        raise SystemExit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join(FEATURES)}.")
    prepare()
    print("| Feature | 100,000 rows | 1,000,000 rows | Growth | Peak memory |\n|---|--:|--:|--:|--:|")
    growths = []
    for name in sys.argv[1:] or FEATURES:
        (few, _), (many, memory) = (timed(name, rows) for rows in SIZES)
        growths.append(many / few)
        print(f"| {name} | {few:.1f} s | {many:.1f} s | {many / few:.1f}x | {memory / 1e9:.2f} GB |", flush=True)
    sys.exit(max(growths) > 13)
