"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from roc_report.config.source import Source
from roc_report.dataset.arrow import from_values
from roc_report.dataset.formats.grid import LEAST_SAMPLE_ROWS, SAMPLE_CELLS, SAMPLE_ROWS, Grid, Header, Row, find_header
from roc_report.dataset.formats.reader import Batch
from roc_report.dataset.spelling import Notation, cell_text, key
from roc_report.errors import listed, quoted, refuse, suggestion
from roc_report.stats.arrays import Ints


class _Sheet(NamedTuple):
    content: Any
    start: list[Row]
    header: Header

    @property
    def merit(self) -> tuple[int, bool, int]:
        """A codebook also names the outcome, but not in the row that heads its table."""
        if not self.header.matches or self.header.row < 0:
            return self.header.matches, False, self.content.height * self.content.width
        return self.header.matches, find_header(self.start, ()).row == self.header.row, 0


class Workbook(Grid):
    def __init__(self, path: Path, data: bytes, source: Source, place: str, named: Sequence[str]) -> None:
        super().__init__(path.name, place, path)
        self._source, wanted = source, source.sheet
        archive = ZipFile(BytesIO(data)) if data.startswith(b"PK") else None
        self._is_ods = archive is not None and "content.xml" in archive.namelist()
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if wanted and not (names := [sheet.name for sheet in sheets if key(sheet.name) == key(wanted)]):
            raise refuse(place, f"no sheet {quoted(wanted)} in {self.name}. {suggestion(wanted, book.sheet_names)}")

        seen = [
            self._look_at(book.get_sheet_by_name(name, load_merged_cells=not self._is_ods), named) for name in names
        ]
        sheet = max(seen, key=lambda sheet: sheet.merit)
        alike = [other.content.name for other in seen if other.header.matches and other.merit == sheet.merit]
        if len(alike) > 1:
            raise refuse(
                place,
                f"the sheets {listed(alike)} of {self.name} all have these columns. "
                "Choose one with dataset.sheet or, with --init, with --sheet.",
            )
        self._content, self._skipped, name = sheet.content, sheet.header.row + 1, sheet.content.name
        among = f", one of {len(sheets)}" if len(sheets) > 1 and not wanted else ""
        self.notes.append(f"Read from the sheet {quoted(name)}{among}.")
        self.header_place = f"{self.name}:{max(self._skipped, 1)}"
        self.set_header(sheet.start, sheet.header.row, source, named)
        if (hides := _hides_rows(archive, book.sheet_names.index(name)) if archive else None) is None:
            self.notes.append("Hidden rows, if the sheet has any, were read like the others.")
        elif hides:
            self.hidden_rows.append(
                f"The sheet {quoted(name)} of {self.name} has rows that are hidden or filtered out. They were read "
                "like the others. To leave them out, use `keep` or `skip_rows`."
            )

    def _values(self, content: Any, most: int | None = None) -> list[list[Any]]:
        rows, skipped = content.to_python(skip_empty_area=False, nrows=most), set(self._source.skip_rows)
        # A cell merged down a column is shown in all its rows, but stored only in the first.
        for (top, left), (bottom, right) in () if self._is_ods or most else content.merged_cell_ranges:
            for row in rows[top : bottom + 1] if left == right < len(rows[0]) and top >= self._skipped else ():
                row[left] = rows[top][left]
        return [[""] * len(row) if number in skipped else row for number, row in enumerate(rows, 1)]

    def _look_at(self, content: Any, named: Sequence[str]) -> _Sheet:
        most = max(LEAST_SAMPLE_ROWS, min(SAMPLE_ROWS, SAMPLE_CELLS // max(content.width, 1)))
        rows = self._values(content, most + content.start[0]) if content.start else []
        header = find_header([list(map(_heading, row)) for row in rows], named, self._source.columns)
        start: list[Row] = [list(map(_heading if at == header.row else cell_text, row)) for at, row in enumerate(rows)]
        return _Sheet(content, start, header)

    def notation(self) -> Notation:
        shown = super().notation()
        return shown if shown.decimal else Notation(".")

    def read(self, positions: Sequence[int]) -> Iterator[Batch]:
        if self._content:
            self._rows, self._content = self._values(self._content)[self._skipped :], None
        yield {at: from_values([None if row[at] == "" else row[at] for row in self._rows]) for at in positions}

    def rows(self, numbers: Ints, width: int | None = None) -> list[Row]:
        return [list(map(cell_text, self._rows[number][:width])) for number in numbers]

    def place_of(self, row: int) -> str:
        return f"{self.name}:{self._skipped + row + 1}"


def _heading(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else cell_text(value)


def _hides_rows(archive: ZipFile, sheet: int) -> bool | None:
    """Calamine does not tell. None for the binary formats."""
    if "content.xml" in archive.namelist():
        table = archive.read("content.xml").split(b"<table:table ")[sheet + 1]
        return bool(re.search(rb'<table:table-row [^>]*visibility="(collapse|filter)"', table))
    if "xl/workbook.xml" not in archive.namelist():
        return None
    book, links = (
        ElementTree.fromstring(archive.read(f"xl/{part}")) for part in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    own = book.findall("{*}sheets/{*}sheet")[sheet].attrib
    target = next(
        link.attrib["Target"]
        for link in links
        if any(name.endswith("}id") and own[name] == link.get("Id") for name in own)
    )
    content = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    return b"hidden=" in content and bool(re.search(rb'<(\w+:)?row [^>]*hidden="(1|true)"', content))
