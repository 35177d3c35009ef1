"""CSV and its kin. Arrow reads a file whose every line is one full row; `csv` reads the rest and finds their faults."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from roc_report.config.source import Source
from roc_report.dataset.formats.grid import LEAST_SAMPLE_ROWS, SAMPLE_CELLS, SAMPLE_ROWS, Grid, Row, find_header, reach
from roc_report.dataset.formats.reader import Batch
from roc_report.dataset.formats.text import read_utf8
from roc_report.dataset.spelling import Notation
from roc_report.errors import InputError, quoted, refuse
from roc_report.stats.arrays import Ints

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
"""In order of preference: where two fit, the comma is part of the text."""
_START_BYTES = 4 << 20
_BLOCK_BYTES = 1 << 20
_ROWS_AT_ONCE = 2000


def _parser(lines: Iterable[bytes], separator: str, strict: bool = False) -> Any:
    return csv.reader(map(bytes.decode, lines), delimiter=separator, skipinitialspace=True, strict=strict)


def _first_rows(start: bytes, separator: str) -> tuple[list[Row], list[int]]:
    """Enough rows to find the header by, and how many lines come before each."""
    parser = _parser(io.BytesIO(start), separator)
    rows, lines, cells = [], [0], 0
    with suppress(csv.Error):
        for row in parser:
            rows.append(row)
            lines.append(parser.line_num)
            cells += reach(row)
            if len(rows) >= SAMPLE_ROWS or (cells > SAMPLE_CELLS and len(rows) >= LEAST_SAMPLE_ROWS):
                break
    return rows, lines


class Delimited(Grid):
    def __init__(self, path: Path, source: Source, place: str, named: Sequence[str]) -> None:
        super().__init__(path.name, place, path)
        self._file, self._encoding = path, source.encoding
        start, _ = read_utf8(path, source.encoding, place, _START_BYTES)
        if source.separator in ('"', "\n", "\r"):
            raise refuse(place, "a quote or a line end cannot be the separator. Remove separator.")
        given = "\t" if source.separator in ("tab", "\\t") else source.separator
        trials = []
        for separator in given or [mark for mark in _SEPARATORS if mark.encode() in start] or ",":
            rows, lines = _first_rows(start, separator)
            header = find_header(rows, named)
            split = [len(row) > 1 for row in rows[header.row :] if reach(row)]
            merit = (split[:1] == [True], header.matches, sum(split) - split.count(False))
            trials.append((merit, separator, rows, lines, header.row))
        _, self._separator, rows, lines, first = max(trials, key=lambda trial: trial[0])
        self.set_header(rows, first, named)
        self.header_place = f"{self.name}:{lines[first] + 1}"
        self._skipped = lines[first + 1] if rows else 0
        self._width = reach(rows[first]) if rows else 0

    def notation(self) -> Notation:
        shown = super().notation()
        # Between commas 1.234 is never a thousand, whatever another column holds.
        return Notation(shown.decimal or ".") if self._separator == "," and shown.decimal != "." else shown

    def read(self, positions: Sequence[int]) -> Iterator[Batch]:
        self._data, encoding = read_utf8(self._file, self._encoding, self.place)
        separators = _SEPARATORS.get(self._separator, quoted(self._separator))
        self.notes.insert(0, f"Read as {encoding} text, separated by {separators}.")
        self._starts = _line_starts(self._data)
        self._lines: Ints | range = range(self._skipped, len(self._starts) - 1)
        yield self._read_regular(positions) or self._read_irregular(positions)
        del self._data, self._starts

    def place_of(self, row: int) -> str:
        return f"{self.name}:{self._lines[row] + 1}"

    def cells(self, row: int) -> Row:
        with suppress(csv.Error):
            return list(next(_parser(self._text_from(self._lines[row]), self._separator)))
        return []

    def empty_rows(self, candidates: Ints, known: Batch) -> Ints:
        filler = f' \t\r\n\xa0"{self._separator}'
        is_empty = [not next(self._text_from(self._lines[row])).decode().strip(filler) for row in candidates.tolist()]
        return np.array([row for row in candidates[is_empty] if not reach(self.cells(row))], np.int64)

    def _text_from(self, line: int | np.integer[Any]) -> io.BytesIO:
        text = io.BytesIO(self._data)
        text.seek(self._starts[min(int(line), len(self._starts) - 1)])
        return text

    def _read_regular(self, positions: Sequence[int]) -> Batch | None:
        import pyarrow as pa
        import pyarrow.csv

        width = next((len(row) for row in self.first_rows if reach(row)), 0)
        if width < max(self._width, max(positions) + 1) or not self._separator.isascii():
            return None
        has_quotes = b'"' in self._data
        if has_quotes and (
            f'{self._separator} "'.encode() in self._data or b'  "' in self._data or b'\n "' in self._data
        ):
            return None
        surplus = range(len(self.headings), width)
        wanted = [str(position) for position in (*positions, *surplus)]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(pa.py_buffer(self._data).slice(self._starts[self._skipped])),
                pyarrow.csv.ReadOptions(
                    column_names=list(map(str, range(width))), block_size=min(1 << 30, max(_BLOCK_BYTES, width * 4096))
                ),
                pyarrow.csv.ParseOptions(delimiter=self._separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(
                    include_columns=wanted,
                    column_types=dict.fromkeys(wanted, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        columns = table.columns
        if len(table) != len(self._lines) or any(cells.null_count < len(cells) for cells in columns[len(positions) :]):
            return None
        if has_quotes and self._text_from(self._lines[-1]).read().count(b'"') % 2:
            return None
        return dict(zip(positions, columns, strict=False))

    def _read_irregular(self, positions: Sequence[int]) -> Batch:
        import pyarrow as pa

        from roc_report.dataset.arrow import texts

        lines: list[int] = []
        chunks: dict[int, list[Any]] = {position: [] for position in positions}
        rows = self._checked_rows(lines)
        while block := list(islice(rows, _ROWS_AT_ONCE)):
            for position, parts in chunks.items():
                parts.append(texts([row[position] for row in block]))
        self._lines = np.array(lines, np.int64)
        return {position: pa.chunked_array(parts, pa.string()) for position, parts in chunks.items()}

    def _checked_rows(self, lines: list[int]) -> Iterator[Row]:
        """Each row at the header's length. Adds the line on which it starts to `lines`."""
        parser = _parser(self._text_from(self._skipped), self._separator)
        line, full, last = self._skipped, len(self.headings), len(self._starts) - 1
        try:
            for row in parser:
                end = self._skipped + parser.line_num
                if end > line + 1 or end == last:
                    self._check_quotes(row, line, end)
                if len(row) != full:
                    if reach(row) and (len(row) < self._width or (len(row) > full and reach(row) > self._width)):
                        raise self._misfit(row, line)
                    row += [""] * (full - len(row))
                lines.append(line)
                yield row
                line = end
        except csv.Error:
            raise refuse(
                f"{self.name}:{line + 1}",
                'a quote (") opens a cell here and is not closed where the cell ends. Close it or remove it.',
            ) from None

    def _check_quotes(self, row: Row, line: int, end: int) -> None:
        """A stray quote would otherwise swallow the rows after it."""
        text = self._data[self._starts[line] : self._starts[end]]
        spanned = text.splitlines(keepends=True)
        if text.count(b'"') % 2 or len(spanned) > 1:
            separator = self._separator.encode()
            list(_parser([part.replace(b'" ', b'"') for part in spanned], self._separator, strict=True))
            all_full = all(part.count(separator) == len(row) - 1 for part in spanned)
            if all_full and any("\n" in cell and cell.endswith(self._separator) for cell in row):
                raise csv.Error

    def _misfit(self, row: Row, line: int) -> InputError:
        if len(row) < self._width:
            fault = (
                f"is cut short: it ends with {quoted(row[-1])}, before column {quoted(self.headings[len(row)] or '')}"
            )
            remedy = "Complete the row, or delete it if it is not data."
        else:
            fault = f"is too long: {quoted(row[reach(row) - 1])} lies past the last column"
            remedy = f"Put quotes around cells that hold {quoted(self._separator)}, or give every column a heading."
        count = max(reach(row), min(len(row), self._width))
        return refuse(
            f"{self.name}:{line + 1}", f"this row {fault} (cells: {count}, headings: {self._width}). {remedy}"
        )


def _line_starts(data: bytes) -> Ints:
    """Where each line starts, and then where the last one ends."""
    codes = np.frombuffer(data, np.uint8)
    blocks = range(0, len(data), _BLOCK_BYTES)
    starts = [np.flatnonzero(codes[at : at + _BLOCK_BYTES] == ord("\n")) + at + 1 for at in blocks]
    return np.concatenate([[0], *starts, *([] if data.endswith(b"\n") else [[len(data)]])])
