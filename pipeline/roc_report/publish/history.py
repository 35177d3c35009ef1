"""Earlier results of a config. Each run has a file of its own, so losing one costs no other."""

import glob
import hashlib
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from roc_report.publish import stored
from roc_report.stages.results import Change, History, Notice, PastModel, PastRun, Results

MOST_RUNS = 400
"""The page shows this many. Older files stay where they are."""


class Archive(NamedTuple):
    """`folder/<config stem>/<number>_<date>_<inputs>.json`. A plain `folder/<config stem>.json` counts too."""

    earlier: list[Results]
    damaged: list[str]
    path: Path
    """Where this run belongs."""

    @classmethod
    def read(cls, folder: Path, current: Results) -> "Archive":
        name, kept, damaged = current.provenance.name, [], []
        files = sorted((folder / name).glob("*.json"))[-MOST_RUNS:]
        for file in [*folder.glob(f"{glob.escape(name)}.json"), *files]:
            try:
                kept.append((stored.loads(file.read_bytes()), file))
            except (OSError, ValueError):
                damaged.append(file.name)
        kept = [(run, file) for run, file in kept if run.provenance.name == name]
        if kept and kept[0][1] not in files:
            copied = kept.pop(0)
            if all(_inputs(run) != _inputs(copied[0]) for run, _ in kept):
                kept.insert(sum(run.provenance.date <= copied[0].provenance.date for run, _ in kept), copied)
        numbers = [int(head) for file in files if (head := file.name.partition("_")[0]).isdecimal()]
        path = folder / name / f"{max(numbers, default=0) + 1:06}_{current.provenance.date}_{_inputs(current)}.json"
        if kept and _inputs(kept[-1][0]) == _inputs(current):
            # A rerun on the same day is the same run, and is held against the same predecessor.
            _, file = kept.pop()
            path = file if file in files else path
        return cls([run for run, _ in kept], damaged, path)


def _inputs(results: Results) -> str:
    origin = results.provenance
    return hashlib.sha256(f"{origin.date}{origin.config_sha256}{origin.data_sha256}".encode()).hexdigest()[:10]


def record_of(results: Results) -> bytes:
    """Without what only a page needs, or a screen's long tail."""
    models = [replace(model, grid=[]) for model in results.models if model.detailed]
    return stored.dumps(replace(results, models=models, history=None))


def with_history(results: Results, archive: Archive) -> Results:
    every = [*archive.earlier, results]
    runs = [_summary(run, before) for run, before in zip(every, [every[0], *every], strict=False)]
    notices = [
        Notice("damaged_history", None, f"The history file {name} cannot be read, so that run is left out.", "history")
        for name in archive.damaged
    ]
    changes = _changes(runs[-2], runs[-1]) if len(runs) > 1 else []
    return replace(results, history=History(runs, changes), notices=results.notices + notices)


def _summary(run: Results, before: Results) -> PastRun:
    models = []
    for model in run.models:
        if model.detailed:
            cutoff = model.lead.cutoffs[model.main_cutoff]
            shares = (cutoff.metrics[name].value for name in ("sensitivity", "specificity"))
            models.append(
                PastModel(model.name, model.lead.auc, next(shares), next(shares), cutoff.threshold, cutoff.call)
            )
    now, then = run.provenance, before.provenance
    changed = now.config_sha256 != then.config_sha256, now.data_sha256 != then.data_sha256
    return PastRun(now.date, run.rows.used, run.rows.prevalence, models, *changed)


def _changes(last: PastRun, now: PastRun) -> list[Change]:
    earlier = {model.name: model for model in last.models}
    pairs: list[tuple[str | None, str, float | None, float | None]] = [
        (None, "prevalence", last.prevalence, now.prevalence)
    ]
    for model in now.models:
        if before := earlier.get(model.name):
            pairs.append((model.name, "auc", before.auc.value, model.auc.value))
            for figure in ("sensitivity", "specificity", "threshold"):
                pairs.append((model.name, figure, getattr(before, figure), getattr(model, figure)))
    return [
        Change(name, figure, old, new, None if old is None or new is None else new - old)  # type: ignore[arg-type]
        for name, figure, old, new in pairs
    ]
