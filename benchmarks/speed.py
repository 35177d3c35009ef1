"""Time run-report and its peers in turn, as whole processes, and print the table of docs/speed.md.

    python benchmarks/speed.py [WORK...]      # default: all of them

System time and page faults stand in brackets after each time. Needs scikit-learn and matplotlib, and Debian's
time r-cran-proc r-cran-rmarkdown r-cran-ggplot2 r-cran-data.table r-cran-rms r-cran-glmnet pandoc.
"""

import statistics
import sys

import synthetic
from timing import HERE, RUN_REPORT, SCRATCH, Cost, each_and_together, measure, prepare, write_config

TUMOURS = [HERE.parent / "data/breast_cancer.csv", "diagnosis", "M"]
TWO_COLUMNS = ["radius_mean", "compactness_mean"]
EIGHT_COLUMNS = [f"x{number}" for number in range(8)]


def ours(*arguments):
    return [RUN_REPORT, *arguments, "-o", SCRATCH / "reports"]


def scikit(study, columns):
    return [sys.executable, HERE / "peers/scikit_report.py", *study, SCRATCH / "scikit.html", *columns]


def r_report(study, columns, resamples):
    return ["Rscript", HERE / "peers/proc_report.R", *study, SCRATCH / "r.html", resamples, *columns]


def data_file(name, rows, markers, seed=11):
    if not (path := SCRATCH / name).exists():
        table = synthetic.table(rows, markers, seed)
        (table.to_csv if path.suffix == ".csv" else table.to_parquet)(path, index=False)
    return [path, "status", "case"]


def race(work, command, peers, rounds, status=0):
    """Each peer is a list of commands, whose times add up. The median of the rounds counts."""
    times = {name: [] for name in ("ours", *peers)}
    for _ in range(rounds):
        times["ours"].append(measure(command, status))
        for name, commands in peers.items():
            times[name].append(Cost.in_turn(map(measure, commands)))
    typical = {name: Cost(*map(statistics.median, zip(*runs, strict=True))) for name, runs in times.items()}
    own = typical.pop("ours")
    for name, peer in typical.items():
        print(f"| {work} | {own} | {name} | {peer} | {peer.seconds / own.seconds:.1f}x |", flush=True)


def small():
    peers = {"scikit-learn": [scikit(TUMOURS, TWO_COLUMNS)], "R": [r_report(TUMOURS, TWO_COLUMNS, 2000)]}
    race("Breast cancer, 2 columns", ours(HERE.parent / "configs/breast_cancer.yaml"), peers, 5)


def million():
    study = data_file("million.csv", 1_000_000, 8)
    config = write_config(SCRATCH / "million.yaml", study[0], each_and_together(EIGHT_COLUMNS))
    race("1,000,000 x 8, CSV", ours(config), {"scikit-learn": [scikit(study, EIGHT_COLUMNS)]}, 5)
    race("1,000,000 x 8, CSV", ours(config), {"R, no bootstrap": [r_report(study, EIGHT_COLUMNS, 0)]}, 1)


def ten_million():
    study = data_file("ten_million.parquet", 10_000_000, 8)
    config = write_config(SCRATCH / "ten_million.yaml", study[0], each_and_together(EIGHT_COLUMNS))
    race("10,000,000 x 8, Parquet", ours(config), {"scikit-learn": [scikit(study, EIGHT_COLUMNS)]}, 1)


def model_study():
    study = data_file("study.csv", 2000, 20)
    models = [
        {"name": "plain", "logistic": "all", "optimism": 500},
        {"name": "lasso", "logistic": "all", "penalty": "lasso"},
    ]
    config = write_config(SCRATCH / "study.yaml", study[0], models, validation={"folds": 10, "repeats": 5})
    peers = {"rms and glmnet, no report": [["Rscript", HERE / "peers/rms_glmnet_study.R", *study]]}
    race("Model study, 2,000 x 20", ours(config), peers, 5)


def screen():
    study = data_file("wide.csv", 500, 5000)
    config = write_config(SCRATCH / "wide.yaml", study[0], [{"each": "all"}])
    peers = {"pROC, no report": [["Rscript", HERE / "peers/proc_screen.R", *study]]}
    race("Screen of 5,000 columns x 500 rows", ours(config), peers, 5)


def twenty():
    studies = [data_file(f"small{seed}.csv", 569, 2, seed) for seed in range(20)]
    for seed, study in enumerate(studies):
        write_config(SCRATCH / f"twenty/study{seed}.yaml", study[0], each_and_together(["x0", "x1"]))
    peers = {"scikit-learn, 20 runs": [scikit(study, ["x0", "x1"]) for study in studies]}
    race("20 small configs in one call", ours(SCRATCH / "twenty"), peers, 1)


def answers():
    peers, tumours = {"scikit-learn": [scikit(TUMOURS, TWO_COLUMNS)]}, {"outcome": "diagnosis", "positive_class": "M"}
    race("`--help`", [RUN_REPORT, "--help"], peers, 5)
    for what, model in (("key", {"predictr": "radius_mean"}), ("column", {"predictor": "radius_men"})):
        config = write_config(SCRATCH / "mistake.yaml", TUMOURS[0], [model], **tumours)
        race(f"A misspelt {what}", ours(config), peers, 5, status=2)


if __name__ == "__main__":
    works = {work.__name__: work for work in (small, answers, million, ten_million, model_study, screen, twenty)}
    if unknown := set(sys.argv[1:]) - works.keys():
        raise SystemExit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join(works)}.")
    prepare()
    print("| Work | roc-report (system time, page faults) | Peer | Its time | Ratio |\n|---|--:|---|--:|--:|")
    for name in sys.argv[1:] or works:
        works[name]()
