"""Earlier results of a config. Each run has a file of its own, so losing one costs no other."""

import glob
import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from pydantic import TypeAdapter

from roc_report.publish import stored
from roc_report.publish.files import cannot_write
from roc_report.results.figures import Figures
from roc_report.results.monitoring import History, PastRun
from roc_report.results.run import Results
from roc_report.results.study import Notice
from roc_report.stages import trends
from roc_report.stages.analysis import Analysis
from roc_report.version import VERSION, method_of

MOST_RUNS = 400
"""The page shows this many. Older files stay where they are."""
MOST_FOLLOWED = 24
"""The best models of each earlier run, which the page can show."""
MOST_BREAKDOWNS = 200
"""Past so many subgroups and periods over all models, a run keeps only those of the models that it checks."""


@dataclass(frozen=True)
class Digest:
    """All that the page needs of a stored run."""

    name: str
    config_sha256: str
    data_sha256: str
    method: int
    run: PastRun

    @classmethod
    def of(cls, results: Results) -> "Digest":
        origin, run, best = results.provenance, trends.summarize(results), results.ranking[:MOST_FOLLOWED]
        run = replace(run, models=[replace(model, score_shares=None) for model in run.models if model.name in best])
        return cls(origin.name, origin.config_sha256, origin.data_sha256, method_of(origin.versions), run)

    @property
    def inputs(self) -> str:
        """A rerun with the same of these is the same run."""
        return hashlib.sha256(f"{self.run.date}{self.config_sha256}{self.data_sha256}".encode()).hexdigest()[:10]


DIGESTS = TypeAdapter(dict[str, Digest])


class Stored(NamedTuple):
    file: Path
    digest: Digest


class Archive:
    """`folder/<name>/<number>_<date>_<inputs>.json`. A plain `folder/<name>.json` counts too.

    `folder/.<name>.digests` spares a build the reading of every run. It is made again where it is lost or behind.
    """

    def __init__(self, folder: Path, current: Results) -> None:
        name, now = current.provenance.name, Digest.of(current)
        self._digests_file, self._digests = folder / f".{name}.digests", dict[str, Digest]()
        self._damaged: list[str] = []
        files = sorted((folder / name).glob("*.json"))[-MOST_RUNS:]
        self._earlier = kept = list(self._read([*folder.glob(f"{glob.escape(name)}.json"), *files], name))
        if kept and kept[0].file not in files:
            copied = kept.pop(0)
            if all(each.digest.inputs != copied.digest.inputs for each in kept):
                kept.insert(sum(each.digest.run.date <= copied.digest.run.date for each in kept), copied)
        numbers = [int(head) for file in files if (head := file.name.partition("_")[0]).isdecimal()]
        self._path = folder / name / f"{max(numbers, default=0) + 1:06}_{now.run.date}_{now.inputs}.json"
        if kept and (kept[-1].digest.inputs, kept[-1].digest.method) == (now.inputs, now.method):
            # A rerun replaces its run, and is held against the same predecessor.
            file = kept.pop().file
            self._path = file if file in files else self._path

    def _read(self, files: list[Path], name: str) -> Iterator[Stored]:
        known: dict[str, Digest] = {}
        with suppress(OSError, ValueError):
            known = DIGESTS.validate_json(self._digests_file.read_bytes())
        for file in files:
            try:
                key = _key(file, file.stat().st_size)
                digest = known.get(key) or Digest.of(stored.loads(file.read_bytes()))
            except (OSError, ValueError):
                self._damaged.append(file.name)
                continue
            # A plain file may be replaced under the same name at any time.
            if file.parent != self._digests_file.parent:
                self._digests[key] = digest
            if digest.name == name:
                yield Stored(file, digest)

    def latest(self, count: int) -> list[Results]:
        """So many of the earlier runs in full, oldest first."""
        runs: list[Results] = []
        for each in self._earlier[::-1]:
            if len(runs) == count:
                break
            try:
                runs.insert(0, stored.loads(each.file.read_bytes()))
            except (OSError, ValueError):
                self._damaged.append(each.file.name)
                self._earlier.remove(each)
        return runs

    def with_history(self, analysis: Analysis, last: Results | None) -> Results:
        results, (run, notices) = analysis.results, trends.follow(analysis, last)
        digests = [*(each.digest for each in self._earlier), replace(Digest.of(results), run=run)]
        runs = [
            replace(
                now.run,
                config_changed=now.config_sha256 != before.config_sha256,
                data_changed=now.data_sha256 != before.data_sha256,
                method_changed=now.method != before.method,
            )
            for now, before in zip(digests, [digests[0], *digests], strict=False)
        ]
        for name in self._damaged:
            text = f"The history file {name} cannot be read, so that run is left out."
            notices.append(Notice("damaged_history", None, text, "history"))
        history = History(runs, trends.changes(trends.summarize(last), run) if last else [])
        return replace(results, history=history, notices=results.notices + notices)

    def files(self, results: Results) -> dict[Path, bytes]:
        """What adds this run."""
        record = stored.dumps(_abridged(results))
        digests = self._digests | {_key(self._path, len(record)): Digest.of(results)}
        return {self._path: record, self._digests_file: DIGESTS.dump_json(digests)}


def _key(file: Path, size: int) -> str:
    """Not the time of change, which a checkout resets."""
    return f"{VERSION} {file.name} {size}"


def _abridged(results: Results) -> Results:
    """Without the earlier runs, what only a page needs, or a screen's long tail."""
    models = [replace(model, grid=[]) for model in results.models if model.detailed]
    if sum(len(model.lead.subgroups) + len(model.lead.periods) for model in models) > MOST_BREAKDOWNS:

        def overall(figures: Figures) -> Figures:
            return replace(figures, subgroups=[], periods=[])

        checked = {check.model for check in results.checks if check.subgroup or check.period}
        models = [
            model
            if model.name in checked
            else replace(
                model,
                apparent=overall(model.apparent),
                validated=model.validated and overall(model.validated),
                cross_validated=model.cross_validated and overall(model.cross_validated),
            )
            for model in models
        ]
    history = results.history and replace(results.history, runs=results.history.runs[-1:])
    return replace(results, models=models, history=history)


@contextmanager
def opened(folder: Path, current: Results) -> Iterator[Archive]:
    """Builds of one config take turns in this block, so each sees the one before and takes the next number."""
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / f".{current.provenance.name}.lock"))
        except OSError as error:
            raise cannot_write(folder, error) from None
        yield Archive(folder, current)
