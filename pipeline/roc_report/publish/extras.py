"""The files that a report has only on request: tables, figures and a Word file.

Users edit these, so one is ours only while it has the hash that `.<name>.sha256` records for it.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from roc_report.errors import Problems
from roc_report.publish.files import FOREIGN

EDITED = "this has been edited since run-report wrote it. Move or rename it, and build again."


class Extras:
    def __init__(self, folder: Path, name: str) -> None:
        self.word = folder / f"{name}.docx"
        self.tables, self.figures = folder / f"{name}-tables", folder / f"{name}-figures"
        self._folder, self._ledger = folder, folder / f".{name}.sha256"
        self._hashes: dict[str, str] = {}
        with suppress(OSError, ValueError, TypeError):
            self._hashes = dict(json.loads(self._ledger.read_bytes()))

    def _key(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()

    def _is_ours(self, path: Path) -> bool:
        try:
            with path.open("rb") as file:
                if recorded := self._hashes.get(self._key(path)):
                    return hashlib.file_digest(file, "sha256").hexdigest() == recorded
                from roc_report.publish.tables import is_header

                # A table needs no record, as release 0.1.0 kept none.
                return path.parent == self.tables and is_header(path.stem, file.readline(10_000))
        except OSError:
            return False

    def _present(self) -> list[Path]:
        return [path for path in (self.word, *self.tables.glob("*.csv"), *self.figures.glob("*")) if path.is_file()]

    def refuse_foreign(self, paths: Iterable[Path]) -> None:
        problems = Problems()
        for path in paths:
            if path.exists() and not self._is_ours(path):
                problems.add(str(path), EDITED if self._key(path) in self._hashes else FOREIGN)
        problems.raise_any()

    def others(self, files: Mapping[Path, bytes]) -> list[Path]:
        """What earlier builds wrote, and is neither edited nor among these files."""
        return [path for path in self._present() if path not in files and self._is_ours(path)]

    def with_ledger(self, files: Mapping[Path, bytes]) -> dict[Path, bytes]:
        """The files and their record, once it is sure that they replace nothing of a user's."""
        self.refuse_foreign(files)
        present = set(map(self._key, self._present()))
        hashes = {key: digest for key, digest in self._hashes.items() if key in present}
        hashes |= {self._key(path): hashlib.sha256(content).hexdigest() for path, content in files.items()}
        return {**files, self._ledger: json.dumps(hashes, indent=0, sort_keys=True).encode()} if files else {}

    def remove(self, paths: Iterable[Path]) -> list[Path]:
        """Returns those that are gone."""
        removed = []
        for path in paths:
            with suppress(OSError):
                path.unlink()
                removed.append(path)
                if path != self.word:
                    path.parent.rmdir()
        if removed and not self._present():
            self._ledger.unlink(missing_ok=True)
        return removed
