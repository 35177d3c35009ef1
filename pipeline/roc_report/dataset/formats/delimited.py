"""CSV and its kin, parsed by Arrow."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median_low
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from roc_report.config.source import Source
from roc_report.dataset.arrow import Cells, blank, from_numpy, whole
from roc_report.dataset.formats.grid import LEAST_SAMPLE_ROWS, SAMPLE_ROWS, Grid, Row, find_header, reach
from roc_report.dataset.formats.reader import Batch
from roc_report.dataset.headings import names_an_identifier
from roc_report.dataset.spelling import Notation
from roc_report.errors import InputError, quoted, refuse
from roc_report.stats.arrays import Ints

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
"""In order of preference: where two fit, the comma is part of the text."""
_SAMPLE_BYTES = 200_000
_BLOCK_BYTES = 1 << 20


class _Records:
    """Text, divided into records. A record is one line, unless a quoted cell holds a line break."""

    def __init__(self, data: bytes, separator: str) -> None:
        if not separator.isascii():
            data, separator = data.replace(separator.encode(), b"\x1f"), "\x1f"
        if separator == " ":
            data = re.sub(rb"(?m)^ +| +(?= |\r?$)", b"", data)
        elif b'"' in data and b' "' in data:
            data = re.sub(rb'(?m)(^|%b) +"' % re.escape(separator.encode()), rb'\1"', data)
        self.data, self.separator = data, separator
        codes, blocks = np.frombuffer(data, np.uint8), range(0, len(data), _BLOCK_BYTES)
        ends = (np.flatnonzero(codes[at : at + _BLOCK_BYTES] == ord("\n")) + at + 1 for at in blocks)
        self._starts = np.concatenate([[0], *ends])

    def regular(self, first: int, width: int, wanted: Sequence[int]) -> list[Cells] | None:
        """Columns from this line on, if every line is one record of this width. Arrow can then use all cores."""
        with suppress(pa.ArrowInvalid):
            columns = self._parse(pa.py_buffer(self.data)[self._starts[first] :], width, wanted)
            self.lines, self.sizes = np.arange(first, len(self._starts)), np.broadcast_to(width, len(columns[0]))
            return columns if len(self.lines) == len(self.sizes) + 1 else None
        return None

    def divide(self, first: int = 0) -> Ints:
        """Finds each record's first line and its number of cells, from this line on. Gives the records' numbers."""
        wide: list[tuple[int, int, int]] = []

        def note(record: Any) -> str:
            wide.append((record.number - 1, record.actual_columns, record.text.count("\n")))
            return "skip"

        text = self.data[self._starts[first] :]
        narrow = self._parse(text, 1, [0], note)[0].to_pylist() if text else []
        self.sizes, breaks = np.ones((2, len(narrow) + len(wide)), np.int64)
        numbers, sizes, inner = np.array(wide, np.int64).reshape(-1, 3).T
        self.sizes[numbers], breaks[numbers] = sizes, inner
        breaks[self.sizes == 1] = [(cell or "").count("\n") for cell in narrow]
        self.lines = np.minimum(np.cumsum(np.r_[first, breaks + 1]), len(self._starts) - 1)
        return np.arange(len(self.sizes))

    def text(self, numbers: Ints) -> bytes:
        runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
        spans = (self._starts[self.lines[[run[0], run[-1] + 1]]] for run in runs)
        return b"".join(self.data[start:end] for start, end in spans)

    def columns(self, numbers: Ints, wanted: Sequence[int]) -> list[Cells]:
        """Arrow takes records of one width at a time. Cells past a record's end are null."""
        sizes = self.sizes[numbers]
        groups = [self._parse(self.text(numbers[sizes == size]), size, wanted, str) for size in np.unique(sizes)]
        columns = [
            pa.chunked_array([part for group in groups for part in group[at].chunks], pa.string())
            for at in range(len(wanted))
        ]
        order = from_numpy(sizes.argsort(kind="stable").argsort())
        return [cells.take(order) for cells in columns] if len(groups) > 1 else columns

    def rows(self, numbers: Ints, width: int | None = None) -> list[Row]:
        sizes = self.sizes[numbers]
        if not len(numbers):
            return []
        columns = self.columns(numbers, range(sizes.max())[:width])
        cells = [cell or "" for cell in pa.concat_arrays(list(map(whole, columns))).to_pylist()]
        return [cells[at :: len(numbers)][:size] for at, size in enumerate(sizes)]

    def _parse(
        self, text: Any, width: int, wanted: Sequence[int], misfit: Callable[[Any], str] | None = None
    ) -> list[Cells]:
        """With a handler for `misfit` records, the text is one block, so that records keep their numbers and breaks."""
        names, block = list(map(str, wanted)), len(text) + 1 if misfit else max(_BLOCK_BYTES, width * 4096)
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(
                use_threads=not misfit, block_size=min(block, 1 << 30), column_names=list(map(str, range(width)))
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                ignore_empty_lines=False,
                newlines_in_values=bool(misfit),
                invalid_row_handler=misfit,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=names,
                include_missing_columns=True,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
        return list(table.columns)

    def open_quote(self) -> int | None:
        """A stray quote would swallow the rows after it, up to the next one or the end."""
        for number in [*np.flatnonzero(np.diff(self.lines) > 1).tolist(), len(self.sizes) - 1]:
            text = self.text(np.array([number]))
            lines, mark = text.splitlines(), self.separator.encode()
            are_rows = len(lines) > 1 and all(line.count(mark) == self.sizes[number] - 1 for line in lines)
            dittos = are_rows and mark + b'"' in lines[-1]
            unquoted = re.sub(rb'(^|%b)"(?:[^"]|"")*+" *(?=%b|\r?$)' % (re.escape(mark), re.escape(mark)), rb"\1", text)
            if dittos or unquoted.count(b"\n") > 1 or (text.count(b'"') % 2 and mark + b'"' in mark + unquoted):
                return int(number)
        return None


class Delimited(Grid):
    def __init__(
        self, path: Path, unpack: Callable[[int], bytes], source: Source, place: str, named: Sequence[str]
    ) -> None:
        super().__init__(path.name, place, path)
        self._unpack, self._source = unpack, source
        start = self._first_lines()
        if re.search(rb"(?im)^@attribute\s", start) and not source.columns:
            raise refuse(place, f"{self.name} is an ARFF file. Save it as CSV, as Weka can.")
        given = "\t" if source.separator in ("tab", "\\t") else source.separator
        # One that is only inherited yields to this file's own.
        usual = [] if given and "separator" in source.model_fields_set else list(_SEPARATORS)
        trials = []
        for separator in [*(given or ""), *(mark for mark in usual if mark.encode() in start)] or ",":
            records = _Records(start, separator)
            rows = records.rows(records.divide())
            header = find_header(rows, named, source.columns)
            split = [len(row) > 1 for row in rows[max(header.row, 0) :] if reach(row)]
            merit = (split[:1] == [True], header.matches, separator != " ", sum(split) - split.count(False))
            trials.append((merit, separator, rows, records, header.row))
        _, self._separator, rows, records, first = max(trials, key=lambda trial: trial[0])
        self.header_place, self._skipped = f"{self.name}:{records.lines[max(first, 0)] + 1}", records.lines[-1]
        body = [row for row in rows[first + 1 :] if reach(row)]
        if rows:
            self._skipped = records.lines[first + 1]
            if first >= 0 and self._has_row_names(rows[first], body, records.text(np.array([first]))):
                rows[first] = ["", *rows[first]]
        self.set_header(rows, first, source, named)
        self._width = reach(source.columns or (rows[first] if rows else []))
        self._usual_width = median_low(map(len, body)) if body else 0

    def _first_lines(self) -> bytes:
        """Enough to find the header by, so that a config's mistakes are told before a large file is read."""
        size = _SAMPLE_BYTES
        while len(data := self._unpack(size)) == size and len(data.splitlines()) <= LEAST_SAMPLE_ROWS + 1:
            size *= 2
        if is_cut := len(data) == size:
            # Not within a character.
            data = data[: next((end for end in range(size, 0, -2) if data[end - 2 : end].isascii()), size)]
        lines = self._text(data).splitlines(keepends=True)[: -1 if is_cut else None]
        return b"".join(lines[: SAMPLE_ROWS if size == _SAMPLE_BYTES else LEAST_SAMPLE_ROWS])

    def _text(self, stored: bytes) -> bytes:
        data, self._encoding = self.decode(stored, self._source.encoding)
        data = data.removesuffix(b"\x1a")
        if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if skipped := set(self._source.skip_rows):
            lines = data.split(b"\n", max(skipped))
            data = b"\n".join(b"" if number in skipped else line for number, line in enumerate(lines, 1))
        return data if data.endswith(b"\n") else data + b"\n"

    def _has_row_names(self, header: Row, body: list[Row], written: bytes) -> bool:
        """R's write.table gives them no heading. A decimal comma or a stray separator also makes rows one longer."""
        names = [row[0] for row in body]
        if not body or any(len(row) != len(header) + 1 for row in body) or len(set(names)) < len(names):
            return False
        if any(row[-1].strip() for row in body):
            return self._separator != "," or written.startswith(b'"')
        numbers = [int(found[1]) for name in names if (found := re.fullmatch(r"\D*(\d{1,9})", name))]
        if len(numbers) == len(names) >= 5 and numbers == sorted(numbers) and not names_an_identifier(header[0]):
            raise refuse(
                self.header_place,
                "each row has one cell more than this header: either row names come first, or a stray separator "
                "comes last. Add a separator at the header's start if they are row names, and otherwise at its end.",
            )
        return False

    def notation(self) -> Notation:
        shown = super().notation()
        # Between commas 1.234 is never a thousand, whatever another column holds.
        if self._separator != ",":
            return shown
        return Notation(shown.decimal or ".", groups=shown.decimal == ".")

    def read(self, positions: Sequence[int]) -> Iterator[Batch]:
        records = self._records = _Records(self._text(self._unpack(-1)), self._separator)
        separators = _SEPARATORS.get(self._separator, quoted(self._separator))
        self.notes.insert(0, f"Read as {self._encoding} text, separated by {separators}.")
        width = max(self._usual_width, self._width, max(positions) + 1)
        wanted = [*positions, *range(len(self.headings), width)]
        columns = records.regular(self._skipped, width, wanted)
        if columns is None or not all(blank(cells).all() for cells in columns[len(positions) :]):
            numbers = records.divide(self._skipped)
            self._check_records(numbers[records.sizes != len(self.headings)])
            columns = records.columns(numbers, positions)
        else:
            self._check_records(np.arange(0))
        self._lines, batch = records.lines, dict(zip(positions, columns, strict=False))
        del columns
        yield batch
        del self._records

    def place_of(self, row: int) -> str:
        return f"{self.name}:{self._lines[row] + 1}"

    def rows(self, numbers: Ints, width: int | None = None) -> list[Row]:
        return self._records.rows(numbers, width)

    def _check_records(self, odd: Ints) -> None:
        self._lines = self._records.lines
        if len(self._records.sizes) and (number := self._records.open_quote()) is not None:
            finding = 'a quote (") opens a cell here and is not closed where the cell ends. Close it or remove it.'
            raise refuse(self.place_of(number), finding)
        for block in np.array_split(odd, len(odd) // 10_000 + 1):
            for number, row in zip(block, self.rows(block), strict=True):
                if reach(row) and (
                    len(row) < self._width or (len(row) > len(self.headings) and reach(row) > self._width)
                ):
                    raise self._misfit(row, number)

    def _misfit(self, row: Row, number: int) -> InputError:
        if len(row) < self._width:
            fault = f"is cut short: it ends with {quoted(row[-1])}, before {quoted(self.headings[len(row)] or '')}"
            remedy = "Complete the row or, if it is not data, list it under dataset.skip_rows."
        else:
            fault = f"is too long: {quoted(row[reach(row) - 1])} lies past the last column"
            remedy = (
                f"Put quotes around cells that hold {quoted(self._separator)}, and give all columns a heading, row "
                "names too."
            )
        count = max(reach(row), min(len(row), self._width))
        return refuse(self.place_of(number), f"this row {fault} (cells: {count}, headings: {self._width}). {remedy}")
