"""Opens the table that a config's `dataset` names. A format's module is imported only when it is needed."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from roc_report.config.source import Source
from roc_report.dataset.formats.reader import Reader, reading
from roc_report.dataset.table import Table
from roc_report.errors import quoted, refuse, suggestion

if TYPE_CHECKING:
    import pandas

_STATISTICS_FILES = {
    ".sav": "sav",
    ".zsav": "sav",
    ".por": "por",
    ".dta": "dta",
    ".sas7bdat": "sas7bdat",
    ".xpt": "xport",
}
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_table(
    source: Source, folder: Path, place: str, named: Sequence[str], frame: "pandas.DataFrame | None" = None
) -> Table:
    """`named` holds the config's column names, the outcome first: they show where the header is."""
    reader: Reader
    if frame is not None:
        from roc_report.dataset.formats.frame import Frame

        reader = Frame(frame, place)
    elif source.sql:
        from roc_report.dataset.formats.query import Query

        reader = Query(source.sql, str(source.connection_env), place)
    elif source.path:
        with reading(place, quoted(Path(source.path).name)):
            reader = _open_file(folder / Path(source.path).expanduser(), source, place, named)
    else:
        raise refuse(place, "this names no data. Give it a path, or sql.")
    if all(heading is None for heading in reader.headings):
        raise refuse(place, f"{reader.name} is empty. It needs a header and rows of data.")
    return Table(reader, source)


def _open_file(path: Path, source: Source, place: str, named: Sequence[str]) -> Reader:
    if not (path.is_file() or path.is_dir()):
        raise refuse(place, f"no file {quoted(path.name)}. {_where_to_look(path)}")
    start = b"PAR1"
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(4)
    # The first bytes go before the name: laboratory systems export text as ".xls".
    if start in _WORKBOOK_STARTS:
        from roc_report.dataset.formats.workbook import Workbook

        return Workbook(path, source.sheet, place, named)
    if source.sheet and "sheet" in source.model_fields_set:
        raise refuse(place, f"{path.name} is not a workbook, so it has no sheets. Remove sheet.")
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if start == b"PAR1" or suffix == ".parquet":
        from roc_report.dataset.formats.parquet import Parquet

        return Parquet(path, place)
    if suffix in _STATISTICS_FILES:
        from roc_report.dataset.formats.frame import StatisticsFile

        return StatisticsFile(path, _STATISTICS_FILES[suffix], source.encoding, place)
    if suffix in (".jsonl", ".ndjson", ".json"):
        from roc_report.dataset.formats.json_lines import JsonLines

        return JsonLines(path, source.encoding, place)
    from roc_report.dataset.formats.delimited import Delimited

    return Delimited(path, source, place, named)


def _where_to_look(path: Path) -> str:
    if not path.parent.is_dir():
        return f"There is no folder {quoted(path.parent.name)}. Paths are relative to the config file."
    others = sorted(entry.name for entry in path.parent.iterdir() if entry.name[0] != "." and entry.suffix != ".yaml")
    return suggestion(path.name, others) if others else "Paths are relative to the config file."
