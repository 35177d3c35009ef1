"""Do the intervals and tests keep their levels? A seeded simulation through the public API.

    python benchmarks/simulation.py [PART ...] [--scale 1] [--jobs 1]

Prints the tables of docs/validation.md. Exits with 1 if a figure misses its aim by over two standard errors.
"""

import argparse
import math
import sys
import time
import zlib
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np
from simulated_studies import PARTS

MISSED, WITHIN_NOISE = " MISSED", "†"


class Table(NamedTuple):
    title: str
    style: str
    low: float = -math.inf
    high: float = math.inf
    summary: Callable = lambda values: values.mean(axis=0)
    """Of one cell's values, a row for each study."""

    @property
    def aim(self):
        low, high = (self.style.format(limit) if math.isfinite(limit) else None for limit in (self.low, self.high))
        return (
            f"{low} to {high}" if low and high else f"{low} or more" if low else f"{high} or less" if high else "none"
        )


def coverage(title, least=0.925):
    return Table(title, "{:.1%}", low=least)


def width_ratio(values):
    threshold, width = values.T
    return width.mean() / np.ptp(np.quantile(threshold, [0.025, 0.975]))


TABLES = {
    "marker": coverage("A predictor's AUC interval covers the truth"),
    "design": coverage("Coverage with clusters, weights or censoring"),
    "measure": coverage("Coverage of other measures"),
    "censored bias": Table("Error of the AUC with censoring or weights", "{:+.3f}", -0.01, 0.01),
    "claim": Table("A difference is claimed where there is none", "{:.1%}", high=0.075),
    "subjects": Table("The test of added subject-level noise rejects", "{:.1%}", high=0.08),
    "cutoff error": Table("Validated less true, at a predictor's chosen cutoff", "{:+.3f}", -0.02, 0.02),
    "fit": coverage("A fit's cross-validated interval covers its AUC on fresh data", 0.91),
    "fit claim": Table("Two equally good fits are called different", "{:.1%}", high=0.08),
    "bias": Table("Cross-validated less true, for a fit of three markers", "{:+.3f}", -0.01, 0.01),
    "small sample": Table("A test set's figure less the population's", "{:+.3f}"),
    "subgroup": coverage("A cross-validated subgroup's interval covers its AUC", 0.91),
    "seed": Table("SD of a cross-validated AUC over seeds", "{:.4f}", high=0.008, summary=lambda v: v.mean() ** 0.5),
    "screen noise": Table("Mean headline AUC of a screen of useless columns", "{:.3f}", 0.44, 0.56),
    "screen": coverage("A screen's interval covers its winner's AUC", 0.9),
    "winner": Table("Mean apparent AUC of that screen's winner", "{:.3f}"),
    "threshold": coverage("The interval of a fit's chosen cutoff covers the best cutoff", 0.9),
    "width": Table("That interval's width over the cutoff's true 95% range", "{:.2f}", 0.8, 1.5, width_ratio),
    "noise": Table("Mean cross-validated AUC of useless columns, for other learners", "{:.3f}", 0.46, 0.54),
    "learner": coverage("Other learners' intervals cover their AUC on fresh data", 0.9),
}


def run(job):
    """For each cell, its value and that value's standard error over the studies."""
    name, column, scale = job
    part, started = PARTS[name], time.process_time()
    rng, found = np.random.default_rng(zlib.crc32(f"{name} {column}".encode())), defaultdict(list)
    for _ in range(studies := max(round(part.studies * scale), 3)):
        own = defaultdict(list)
        for table, row, value in part.study(rng, *part.columns[column]):
            own[table, row].append(value)
        for key, values in own.items():
            found[key].append(np.mean(values, axis=0))
    print(f"{name}, {column}: {time.process_time() - started:.1f} CPU s", file=sys.stderr)
    cells = {}
    for (table, row), values in found.items():
        summary, values = TABLES[table].summary, np.array(values)
        resampled = [summary(rng.choice(values, len(values))) for _ in range(200)]
        cells[table, row, column] = summary(values), np.std(resampled), studies
    return cells


def cell_text(table, value, error, _):
    gap = max(table.low - value, value - table.high)
    return table.style.format(value) + (MISSED if gap > 2 * error + 1e-9 else WITHIN_NOISE if gap > 1e-9 else "")


def markdown(name, cells):
    table, own = TABLES[name], {key[1:]: cell for key, cell in cells.items() if key[0] == name}
    rows, columns = (list(dict.fromkeys(keys)) for keys in zip(*own, strict=True))
    _, errors, studies = zip(*own.values(), strict=True)
    sizes = " or ".join(f"{size:,}" for size in sorted(set(studies)))
    error = table.style.format(max(errors)).lstrip("+")
    lines = [f"### {table.title}", "", f"Aim: {table.aim}. Studies: {sizes}. Standard errors: up to {error}.", ""]
    lines += [f"| | {' | '.join(columns)} |", "|---" + "|--:" * len(columns) + "|"]
    for row in rows:
        texts = (cell_text(table, *own[row, column]) if (row, column) in own else "" for column in columns)
        lines.append(f"| {row} | {' | '.join(texts)} |")
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all if none is named")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of studies")
    parser.add_argument("--jobs", type=int, default=1, help="processes")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(sorted(unknown))}")
    jobs = [(name, column, options.scale) for name in options.parts or PARTS for column in PARTS[name].columns]
    with ProcessPoolExecutor(options.jobs) as pool:
        cells = {key: cell for found in pool.map(run, jobs) for key, cell in found.items()}
    text = "\n\n".join(markdown(name, cells) for name in TABLES if any(key[0] == name for key in cells))
    print(text)
    return int(MISSED in text)


if __name__ == "__main__":
    sys.exit(main())
