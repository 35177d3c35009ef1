"""Wall time, peak memory, system time and page faults of a command and its child processes. Needs GNU time."""

import compileall
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from typing import NamedTuple

import yaml

import roc_report

HERE = Path(__file__).resolve().parent
SCRATCH = HERE / "scratch"
RUN_REPORT = str(Path(sys.executable).with_name("run-report"))


class Cost(NamedTuple):
    seconds: float
    memory: float
    system_seconds: float
    page_faults: float

    @classmethod
    def in_turn(cls, costs):
        seconds, memory, system_seconds, page_faults = zip(*costs, strict=True)
        return cls(sum(seconds), max(memory), sum(system_seconds), sum(page_faults))

    @property
    def time(self):
        return f"{self.seconds:.2f} s ({self.system_seconds:.2f} s, {self.page_faults / 1000:,.0f}k)"

    def __str__(self):
        return f"{self.time}, {self.memory / 1e9:.2f} GB"


def prepare():
    """Without compiled bytecode, Python's start-up doubles on both sides."""
    SCRATCH.mkdir(exist_ok=True)
    for folder in (Path(roc_report.__file__).parent, sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2, workers=0)


def write_config(path, dataset, models, **settings):
    config = {"dataset": str(dataset), "outcome": "status", "positive_class": "case", "models": models, **settings}
    path.parent.mkdir(exist_ok=True)
    path.write_text(yaml.safe_dump(config))
    return path


def each_and_together(columns):
    return [*({"predictor": column} for column in columns), {"name": "combined", "logistic": list(columns)}]


def measure(command, status=0):
    """Memory is that of the largest process. Nothing watches it meanwhile, which would slow work on two cores."""
    timed = ["time", "--quiet", "--format", "\n%M %S %R %F", *map(str, command)]
    start = time.perf_counter()
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    seconds = time.perf_counter() - start
    if done.returncode != status:
        raise SystemExit(f"{command} ended with {done.returncode}:\n{done.stderr}")
    kibibytes, system_seconds, *faults = map(float, done.stderr.splitlines()[-1].split())
    return Cost(seconds, kibibytes * 1024, system_seconds, sum(faults))
