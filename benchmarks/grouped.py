"""Runs the grouping recipes of docs/large-data.md on synthetic rows, and checks them against the raw rows.

.ci/with-postgres python benchmarks/grouped.py postgres
python benchmarks/grouped.py spark --python PYTHON_WITH_PYSPARK
"""

import argparse
import dataclasses
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import roc_report

VARIABLE = "ROC_REPORT_TEST_POSTGRES"
RAW = "SELECT status, score, age FROM cases"
GROUPED = "SELECT status, score, age, count(*) AS n FROM cases GROUP BY status, score, age"
CREATE = """
CREATE UNLOGGED TABLE cases AS
SELECT CASE WHEN sick = 1 THEN 'case' ELSE 'control' END AS status,
       round((30 * (random() + random() + random()) + 12 * sick)::numeric, 1) AS score,
       floor(20 + 50 * random() + 20 * sick * random())::integer AS age
FROM (SELECT (random() < 0.2)::integer AS sick FROM generate_series(1, {rows})) AS people
"""
STUDY = {
    "outcome": "status",
    "positive_class": "case",
    "models": [{"predictor": "score"}, {"predictor": "age"}, {"name": "both", "logistic": ["score", "age"]}],
}
ROWS = {"postgres": 10_000_000, "spark": 100_000_000}
TOLERANCE = 1e-9
# A fit's cutoff limits come from refits on random groups of cases, so, like its folds, they move with the rows' order.
RESAMPLED_LIMITS = ("/both/cutoffs/1/threshold_low", "/both/cutoffs/1/threshold_high")
SHARE_OF_WIDTH = 0.1

Datasets = tuple[dict[str, str], dict[str, str]]
"""The raw rows and the grouped rows, each as a config's `dataset`."""


def in_postgres(rows: int) -> Datasets:
    import sqlalchemy

    with sqlalchemy.create_engine(os.environ[VARIABLE], poolclass=sqlalchemy.NullPool).begin() as connection:
        for statement in ("SELECT setseed(0)", "DROP TABLE IF EXISTS cases", CREATE.format(rows=rows), "ANALYZE cases"):
            connection.exec_driver_sql(statement)
    return {"sql": RAW, "connection_env": VARIABLE}, {"sql": GROUPED, "connection_env": VARIABLE}


def in_spark(rows: int, folder: Path, python: str) -> Datasets:
    job = Path(__file__).resolve().with_name("grouped_spark.py")
    subprocess.run([python, job, str(rows)], cwd=folder, check=True)
    return {"path": str(folder / "cases")}, {"path": str(folder / "grouped")}


def figures(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list | tuple):
        for name, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from figures(part, f"{path}/{name}")
    else:
        yield path, value


def apparent(config: dict[str, Any]) -> dict[str, Any]:
    models = roc_report.analyze(config).results.models
    return dict(figures({model.name: dataclasses.asdict(model.apparent) for model in models}))


def compare(raw: dict[str, str], grouped: dict[str, str]) -> None:
    expected, found = apparent({**STUDY, "dataset": raw}), apparent({**STUDY, "dataset": grouped, "count": "n"})

    def agree(a: Any, b: Any) -> bool:
        both_floats = isinstance(a, float) and isinstance(b, float)
        return math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE) if both_floats else a == b

    names = sorted((expected | found).keys() - RESAMPLED_LIMITS)
    if differing := [name for name in names if not agree(expected.get(name), found.get(name))]:
        sys.exit("\n".join(f"{name}: raw {expected.get(name)}, grouped {found.get(name)}" for name in differing))
    print(f"{len(names):,} apparent values agree with those from the raw rows, to {TOLERANCE:g}.")
    low, high = (expected[name] for name in RESAMPLED_LIMITS)
    moved = max(abs(found[name] - expected[name]) for name in RESAMPLED_LIMITS) / (high - low)
    print(f"The fit's two cutoff limits, which are resampled, differ by {moved:.1%} of their interval's width.")
    if moved > SHARE_OF_WIDTH:
        sys.exit(f"That is more than {SHARE_OF_WIDTH:.0%}.")


def build(grouped: dict[str, str], folder: Path) -> None:
    config = folder / "study.yaml"
    config.write_text(json.dumps({**STUDY, "dataset": grouped, "count": "n"}))
    start = time.perf_counter()
    process = subprocess.Popen([Path(sys.executable).with_name("run-report"), config, "-o", folder, "--quiet"])
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit("run-report failed")
    rows = json.loads((folder / "study.json").read_text())["rows"]
    print(
        f"run-report: {rows['used']:,} cases in {rows['records']:,} groups, "
        f"{seconds:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("engine", choices=ROWS)
    parser.add_argument("--rows", type=int, help="default: 10 million for postgres, 100 million for spark")
    parser.add_argument("--compared-rows", type=int, default=1_000_000)
    parser.add_argument("--python", default=sys.executable, help="an interpreter that has pyspark")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def datasets(rows: int) -> Datasets:
            return in_postgres(rows) if options.engine == "postgres" else in_spark(rows, folder, options.python)

        # Timed first: a child's peak memory starts from its parent's.
        build(datasets(options.rows or ROWS[options.engine])[1], folder)
        compare(*datasets(options.compared_rows))


if __name__ == "__main__":
    main()
