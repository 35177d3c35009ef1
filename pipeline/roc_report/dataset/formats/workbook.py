"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from python_calamine import CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

from roc_report.dataset.formats.grid import LEAST_SAMPLE_ROWS, SAMPLE_CELLS, SAMPLE_ROWS, Grid, Header, Row, find_header
from roc_report.dataset.formats.reader import Batch
from roc_report.dataset.spelling import Notation, cell_text, key
from roc_report.errors import listed, quoted, refuse, suggestion


class _Sheet(NamedTuple):
    content: Any
    start: list[Row]
    header: Header


def _look_at(book: CalamineWorkbook, name: str, named: Sequence[str]) -> _Sheet:
    try:
        content = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        content = book.get_sheet_by_name(name, load_merged_cells=False)
    most = max(LEAST_SAMPLE_ROWS, min(SAMPLE_ROWS, SAMPLE_CELLS // max(content.width, 1)))
    rows = content.to_python(skip_empty_area=False, nrows=most + content.start[0]) if content.start else []
    header = find_header([list(map(_heading, row)) for row in rows], named)
    start: list[Row] = [list(map(_heading if at == header.row else cell_text, row)) for at, row in enumerate(rows)]
    return _Sheet(content, start, header)


def _heading(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else cell_text(value)


class Workbook(Grid):
    def __init__(self, path: Path, wanted: str | None, place: str, named: Sequence[str]) -> None:
        super().__init__(path.name, place, path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if wanted:
            names = [sheet.name for sheet in sheets if key(sheet.name) == key(wanted)]
            if not names:
                raise refuse(place, f"no sheet {quoted(wanted)} in {self.name}. {suggestion(wanted, book.sheet_names)}")

        seen = [_look_at(book, name, named) for name in names]
        sheet = max(seen, key=_merit)
        alike = [other.content.name for other in seen if other.header.matches and _merit(other) == _merit(sheet)]
        if len(alike) > 1:
            raise refuse(
                place,
                f"the sheets {listed(alike)} of {self.name} all have these columns. "
                "Choose one with dataset.sheet or, with --init, with --sheet.",
            )
        self._content, self._skipped = sheet.content, sheet.header.row + 1
        among = f", one of {len(sheets)}" if len(sheets) > 1 and not wanted else ""
        self.notes.append(f"Read from the sheet {quoted(sheet.content.name)}{among}.")
        self.set_header(sheet.start, sheet.header.row, named)
        self.header_place = f"{self.name}:{self._skipped}"

    def notation(self) -> Notation:
        shown = super().notation()
        return shown if shown.decimal else Notation(".")

    def read(self, positions: Sequence[int]) -> Iterator[Batch]:
        from roc_report.dataset.arrow import from_values

        if self._content:
            self._rows = self._content.to_python(skip_empty_area=False)[self._skipped :]
            # A cell merged down a column is shown in all its rows, but stored only in the first.
            for (top, left), (bottom, right) in self._content.merged_cell_ranges or ():
                if left == right and top >= self._skipped and left < len(self.headings):
                    merged = self._rows[top - self._skipped : bottom - self._skipped + 1]
                    for row in merged:
                        row[left] = merged[0][left]
            self._content = None
        yield {at: from_values([None if row[at] == "" else row[at] for row in self._rows]) for at in positions}

    def cells(self, row: int) -> Row:
        return list(map(cell_text, self._rows[row]))

    def place_of(self, row: int) -> str:
        return f"{self.name}:{self._skipped + row + 1}"


def _merit(sheet: _Sheet) -> tuple[int, bool, int]:
    """A codebook also names the outcome, but not in the row that heads its table."""
    if not sheet.header.matches:
        return 0, False, sheet.content.height * sheet.content.width
    return sheet.header.matches, find_header(sheet.start, ()).row == sheet.header.row, 0
