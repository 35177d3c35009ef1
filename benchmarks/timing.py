"""Wall time, peak memory, system time and page faults of a command, its child processes included. Linux only."""

import compileall
import contextlib
import ctypes
import os
import resource
import subprocess
import sys
import sysconfig
import threading
import time
from pathlib import Path
from typing import NamedTuple

import yaml

import roc_report

HERE = Path(__file__).resolve().parent
SCRATCH = HERE / "scratch"
RUN_REPORT = str(Path(sys.executable).with_name("run-report"))
PR_SET_CHILD_SUBREAPER = 36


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
    # Adopt the workers that a command leaves behind, so that their system time and page faults count too.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for folder in (Path(roc_report.__file__).parent, sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2, workers=0)


def write_config(path, dataset, models, **settings):
    config = {"dataset": str(dataset), "outcome": "status", "positive_class": "case", "models": models, **settings}
    path.parent.mkdir(exist_ok=True)
    path.write_text(yaml.safe_dump(config))
    return path


def each_and_together(columns):
    return [*({"predictor": column} for column in columns), {"name": "combined", "logistic": list(columns)}]


def _resident(pid):
    with contextlib.suppress(OSError):
        children = [
            child for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()
        ]
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 + sum(map(_resident, children))
    return 0


def measure(command, status=0):
    """Memory is the most that the processes held together, sampled every 20 ms."""
    peak, finished = [0], threading.Event()

    def sample():
        while not finished.wait(0.02):
            peak[0] = max(peak[0], _resident(process.pid))

    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    threading.Thread(target=sample).start()
    complaint = process.communicate()[1]
    seconds = time.perf_counter() - start
    finished.set()
    if process.returncode != status:
        raise SystemExit(f"{command} ended with {process.returncode}:\n{complaint}")
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    faults = after.ru_minflt + after.ru_majflt - before.ru_minflt - before.ru_majflt
    return Cost(seconds, peak[0], after.ru_stime - before.ru_stime, faults)
