"""Opens the table that a source names. A format's module is imported only when it is needed."""

import gzip
import zipfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from roc_report.config.source import Source
from roc_report.dataset.formats.delimited import Delimited
from roc_report.dataset.formats.frame import STATISTICS_FILES, Frame, StatisticsFile
from roc_report.dataset.formats.grid import Grid
from roc_report.dataset.formats.reader import Reader, Transposed, reading
from roc_report.dataset.table import Table
from roc_report.errors import listed, quoted, refuse, suggestion

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = (".jsonl", ".ndjson", ".json")
_ZIPPED_TABLES = (".csv", ".tsv", ".txt", ".dat", ".data", ".tab", ".xlsx", ".xls", ".ods", *_JSON)


def open_table(source: Source, folder: Path, place: str, named: Sequence[str], frame: Any = None) -> Table:
    """`named` holds the config's column names, the outcome first: they show where the header is."""
    reader: Reader
    if frame is not None:
        reader = Frame(frame, place)
    elif source.sql:
        from roc_report.dataset.formats.query import Query

        reader = Query(source.sql, str(source.connection_env), place)
    elif source.path:
        with reading(place, quoted(Path(source.path).name)):
            reader = _open_file(
                folder / Path(source.path).expanduser(), source, place, () if source.transpose else named
            )
    else:
        raise refuse(place, "this names no data. Give it a path, or sql.")
    if all(heading is None for heading in reader.headings):
        raise refuse(place, f"{reader.name} is empty. It needs a header and rows of data.")
    if not isinstance(reader, Grid) and (unfit := {"columns", "skip_rows"} & source.model_fields_set):
        raise refuse(
            place, f"{reader.name} is neither delimited text nor a workbook. Remove {listed(sorted(unfit), str)}."
        )
    return Table(Transposed(reader) if source.transpose else reader, source)


def _open_file(path: Path, source: Source, place: str, named: Sequence[str]) -> Reader:
    if not (path.is_file() or path.is_dir()):
        raise refuse(place, f"no file {quoted(path.name)}. {_where_to_look(path)}")
    start = b"PAR1" if path.is_dir() else _unpacked(path, None, 4)
    member = _zipped_table(path, place) if start == _WORKBOOK_STARTS[0] else None
    suffix, unpack = Path((member or path.name).lower().removesuffix(".gz")).suffix, partial(_unpacked, path, member)
    # The first bytes go before the name: laboratory systems export text as ".xls".
    if (unpack(4) if member else start).startswith(_WORKBOOK_STARTS):
        from roc_report.dataset.formats.workbook import Workbook

        return Workbook(path, unpack(), source, place, named)
    if source.sheet and "sheet" in source.model_fields_set:
        raise refuse(place, f"{path.name} is not a workbook, so it has no sheets. Remove sheet.")
    if start == b"PAR1" or suffix == ".parquet":
        from roc_report.dataset.formats.parquet import Parquet

        return Parquet(path, place)
    if suffix in STATISTICS_FILES:
        return StatisticsFile(path, STATISTICS_FILES[suffix], source.encoding, place)
    if suffix in _JSON:
        from roc_report.dataset.formats.json_lines import JsonLines

        return JsonLines(path, unpack(), source.encoding, place)
    return Delimited(path, unpack, source, place, named)


def _zipped_table(path: Path, place: str) -> str | None:
    """None for a workbook, which is a zip too."""
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
    if {"[Content_Types].xml", "content.xml"} & set(names):
        return None
    files = (PurePosixPath(name.lower()) for name in names)
    tables = [
        name
        for name, file in zip(names, files, strict=True)
        if file.suffix in _ZIPPED_TABLES and not file.name.startswith((".", "readme", "licen"))
    ]
    if len(tables) != 1:
        holds = f"several tables ({listed(tables)})" if tables else "no text table or workbook"
        raise refuse(place, f"{path.name} holds {holds}. Unzip it, and name one file.")
    return tables[0]


def _unpacked(path: Path, member: str | None, size: int = -1) -> bytes:
    stored: Any = zipfile.Path(path, member) if member else path
    # Twice, since a file that has been looked into is read by way of a copy.
    with stored.open("rb") as start, stored.open("rb") as file:
        return bytes((gzip.open(file) if start.read(2) == b"\x1f\x8b" else file).read(size))


def _where_to_look(path: Path) -> str:
    if not path.parent.is_dir():
        return f"There is no folder {quoted(path.parent.name)}. Paths are relative to the config file."
    others = sorted(entry.name for entry in path.parent.iterdir() if entry.name[0] != "." and entry.suffix != ".yaml")
    return suggestion(path.name, others) if others else "Paths are relative to the config file."
