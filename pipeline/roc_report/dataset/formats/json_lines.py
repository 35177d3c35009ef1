"""JSON Lines: one object on each line. Arrow reads a file of uniform types; `json` reads the rest."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from roc_report.dataset.arrow import EXACT_INTEGERS, Cells, from_values, to_numpy
from roc_report.dataset.formats.reader import Reader
from roc_report.errors import quoted, refuse


class JsonLines(Reader):
    def __init__(self, path: Path, data: bytes, encoding: str | None, place: str) -> None:
        super().__init__(path.name, place, path)
        data, encoding = self.decode(data, encoding)
        self.notes.append(f"Read as JSON Lines in {encoding}.")
        self._lines = np.flatnonzero([bool(line.strip()) for line in data.split(b"\n")])
        columns = self._read_uniform(data) or self._read_mixed(data)
        self.headings, self.columns = list(columns), list(columns.values())

    def _read_uniform(self, data: bytes) -> dict[str, Cells] | None:
        if not data.lstrip().startswith(b"{"):
            return None
        try:
            table = pyarrow.json.read_json(pa.BufferReader(data))
        except pa.ArrowException:
            return None
        for cells in table.columns:
            is_rounded = cells.type == pa.float64() and (np.abs(to_numpy(cells, np.float64)) >= EXACT_INTEGERS).any()
            if is_rounded or pa.types.is_nested(cells.type):
                return None
        return dict(zip(table.column_names, table.columns, strict=True)) if len(table) == len(self._lines) else None

    def _read_mixed(self, data: bytes) -> dict[str, Cells]:
        lines = data.split(b"\n")
        columns: dict[str, list[Any]] = {}
        for row, line in enumerate(self._lines.tolist()):
            try:
                record = json.loads(lines[line].decode(), object_pairs_hook=tuple)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, tuple):
                raise refuse(
                    self.place_of(row),
                    f"{quoted(lines[line].decode().strip())} is not one whole JSON object. Put one on each line.",
                )
            for name, value in _flattened(record):
                values = columns.setdefault(name, [])
                if len(values) > row:
                    raise refuse(self.place_of(row), f"two values share the name {quoted(name)}. Rename one.")
                values += [*[None] * (row - len(values)), value]
        size = len(self._lines)
        return {name: from_values(values + [None] * (size - len(values))) for name, values in columns.items()}

    def place_of(self, row: int) -> str:
        return f"{self.name}:{self._lines[row] + 1}"


def _flattened(record: tuple[tuple[str, Any], ...], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record:
        if isinstance(value, tuple):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
