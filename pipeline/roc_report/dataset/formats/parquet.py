"""A Parquet file, or a folder of them as Spark and its kin write it."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from roc_report.dataset.arrow import Cells, from_numpy, is_string, texts
from roc_report.dataset.formats.reader import FIRST_CELLS, Batch, Reader, reading
from roc_report.errors import quoted, refuse

_CELLS_AT_ONCE = 20_000_000
_VERSIONED = ("_delta_log", ".hoodie", "metadata/*.metadata.json*")
"""What gives away a Delta, Hudi or Iceberg table."""
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class Parquet(Reader):
    def __init__(self, path: Path, place: str) -> None:
        super().__init__(path.resolve().name if path.is_dir() else path.name, place, path)
        self._root = path
        self._files = self._list_folder() if path.is_dir() else [path]
        self._metadata = [pq.read_metadata(file) for file in self._files]
        self._schemas = [metadata.schema.to_arrow_schema() for metadata in self._metadata]
        self._partitions = [_partition(file.relative_to(path)) for file in self._files]
        self._names: list[str] = self._schemas[0].names
        later = [*(schema.names for schema in self._schemas[1:]), *self._partitions]
        known = set(self._names)
        self._names += dict.fromkeys(name for names in later for name in names if name not in known)
        self.headings = self._names
        index = (self._schemas[0].pandas_metadata or {}).get("index_columns", [])
        self.index = {name for name in index if isinstance(name, str)}
        self.ordered = {at for at, kind in enumerate(self._schemas[0].types) if getattr(kind, "ordered", False)}
        if path.is_dir():
            self.notes.append(f"Parquet files read from the folder: {len(self._files):,}.")

    def _list_folder(self) -> list[Path]:
        table = self._root.resolve()
        while "=" in table.name:
            table = table.parent
        if any(
            any(folder.glob(sign))
            for folder in (table, table.parent)[: 1 + (table.name == "data")]
            for sign in _VERSIONED
        ):
            raise refuse(self.place, f"{self.name} also keeps a table's old versions. Export it as plain Parquet.")
        if (self._root / "_temporary").exists():
            raise refuse(self.place, f"{self.name} is still being written, or its job failed. Write it again.")
        files = sorted(
            file
            for file in self._root.rglob("*")
            if file.suffix.lower() in (".parquet", ".parq", ".pq", "")
            and file.is_file()
            and not any(part[0] in "._" and "=" not in part for part in file.relative_to(self._root).parts)
        )
        if not files:
            raise refuse(self.place, f"the folder {quoted(self.name)} has no Parquet files. Name a data file.")
        return files

    def read(self, positions: Sequence[int]) -> Iterator[Batch]:
        step = max(1, _CELLS_AT_ONCE // max(1, sum(metadata.num_rows for metadata in self._metadata)))
        for start in range(0, len(positions), step):
            yield self._read_batch(positions[start : start + step])

    def _start(self, position: int) -> Cells:
        with pq.ParquetFile(self._files[0], buffer_size=1 << 16, pre_buffer=False) as file:
            batch = next(file.iter_batches(FIRST_CELLS, columns=[self._names[position]]), None)
        return batch[0] if batch and batch.num_columns else pa.nulls(0)

    def _read_batch(self, positions: Sequence[int]) -> Batch:
        names = [self._names[position] for position in positions]
        parts = [self._read_file(number, names) for number in range(len(self._files))]
        return {
            position: _joined([part[name] for part in parts]) for position, name in zip(positions, names, strict=True)
        }

    def _read_file(self, number: int, names: list[str]) -> dict[str, Any]:
        schema, metadata = self._schemas[number], self._metadata[number]
        types = dict(zip(schema.names, schema.types, strict=True))
        stored = [name for name in names if name in types]
        labels = [name for name in stored if is_string(types[name])]
        if labels:
            # Arrow can keep text as a dictionary unless it is delta-encoded.
            groups = map(metadata.row_group, range(metadata.num_row_groups))
            chunks = (group.column(at) for group in groups for at in range(group.num_columns))
            delta = {chunk.path_in_schema for chunk in chunks if "DELTA" in str(chunk.encodings)}
            labels = [name for name in labels if name not in delta]
        with pq.ParquetFile(self._files[number], metadata=metadata, read_dictionary=labels, pre_buffer=False) as file:
            table = file.read(stored)
        columns = dict(zip(table.column_names, table.columns, strict=True))
        for name in names:
            if name not in types:
                value = self._partitions[number].get(name)
                if value is None:
                    raise refuse(
                        self.place,
                        f"{self._files[number].name} in {self.name} has no column {quoted(name)}. "
                        "Keep only the files of one table in the folder.",
                    )
                codes = from_numpy(np.zeros(metadata.num_rows, np.int32))
                level = texts(["" if value == _NO_PARTITION else value])
                columns[name] = pa.chunked_array([pa.DictionaryArray.from_arrays(codes, level)])
        return columns

    def place_of(self, row: int) -> str:
        for file, metadata in zip(self._files, self._metadata, strict=True):
            if row < metadata.num_rows:
                return f"{(self.name / file.relative_to(self._root)).as_posix()}, row {row + 1}"
            row -= metadata.num_rows
        return self.name

    def sha256(self) -> str:
        if self._files == [self._root]:
            return super().sha256()
        # Not the files' names: Spark makes new ones on every run.
        digest = hashlib.sha256(repr(self._partitions).encode())
        for path in self._files:
            with reading(self.place, self.name), path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()


def _partition(file: Path) -> dict[str, str]:
    """The columns that are kept in the names of folders, such as `site=Oslo`."""
    pairs = (part.partition("=") for part in file.parts[:-1])
    return {unquote(name): unquote(value) for name, sign, value in pairs if sign}


def _joined(parts: list[Any]) -> Any:
    if len({part.type for part in parts}) > 1:
        parts = [part.cast(pa.string()) for part in parts]
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)
