"""Tables that people lay out by hand, in text or on a sheet: titles above, units and totals among the data."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, zip_longest
from statistics import median_low
from typing import NamedTuple

import numpy as np

from roc_report.dataset.formats.reader import Batch, Reader
from roc_report.dataset.spelling import MISSING, TOTAL, Notation, decimal_mark, is_number, key
from roc_report.errors import quoted, refuse
from roc_report.stats.arrays import Flags

SAMPLE_ROWS = 500
SAMPLE_CELLS = 30_000
LEAST_SAMPLE_ROWS = 12
_SAMPLE_COLUMNS = 500
_EDGE_ROWS = 8
_AVERAGE = "mean|average|avg|median|mittelwert|durchschnitt|moyenne|promedio|gemiddelde"
_SUMMARY = re.compile(rf"(?:(?P<total>{TOTAL}|.* total)|{_AVERAGE})(?: ?[(:=±/].*| (?:of|for|all) .*|\.)?")

Row = Sequence[str]


class Header(NamedTuple):
    matches: int
    """How many of the config's names it holds."""
    row: int


def reach(row: Row) -> int:
    """The row's length without the blank cells at its end."""
    length = len(row)
    while length and not row[length - 1].strip():
        length -= 1
    return length


def find_header(rows: Sequence[Row], named: Sequence[str]) -> Header:
    """The row with most of the config's names; failing that, the first that spans the data."""
    filled = {number: count for number, row in enumerate(rows) if (count := sum(map(bool, map(str.strip, row))))}
    if not filled:
        return Header(0, 0)
    body = list(filled)[len(filled) // 2 :]
    usual_count = median_low(filled[number] for number in body)
    usual_reach = median_low(reach(rows[number]) for number in body)
    wanted = set(map(key, named))
    found = {
        number: [(position, name) for position, name in enumerate(map(key, rows[number])) if name in wanted]
        for number in (filled if wanted else ())
    }
    # A name that recurs down a column is a label, not a heading.
    uses = Counter(cell for cells in found.values() for cell in cells)

    def merit(number: int) -> tuple[int, bool]:
        row = rows[number]
        spans = 2 * filled[number] > usual_count and reach(row) >= usual_reach
        is_detail = row[0].strip().endswith(":") or row[0].startswith("# ")
        return len({cell[1] for cell in found.get(number, ()) if uses[cell] == 1}), spans and not is_detail

    best = max(filled, key=merit)
    return Header(merit(best)[0], best)


class Grid(Reader):
    _outcome: int | None

    def cells(self, row: int) -> Row:
        """One row in full, with the columns that are not in use."""
        raise NotImplementedError

    def set_header(self, rows: Sequence[Row], header: int, named: Sequence[str]) -> None:
        names, self.first_rows = rows[header] if rows else [], rows[header + 1 :]
        self.headings = [
            name if name.strip() or any(row[at].strip() for row in self.first_rows if at < len(row)) else None
            for at, name in enumerate(names)
        ]
        keys = list(map(key, names))
        self._outcome = keys.index(key(named[0])) if named and key(named[0]) in keys else None
        if header:
            self.notes.append(f"Rows above the header left out: {header:,}.")

    def notation(self) -> Notation:
        mark = decimal_mark(islice(zip_longest(*self.first_rows, fillvalue=""), _SAMPLE_COLUMNS))
        return Notation(mark, borrowed=bool(mark))

    def check_rows(self, filled: Flags, batch: Batch) -> None:
        """Looks at the rows at both ends and those with no outcome, beside enough others to know what is usual."""
        from roc_report.dataset.arrow import blank

        rows = np.flatnonzero(filled)
        most = max(_EDGE_ROWS, min(SAMPLE_ROWS, SAMPLE_CELLS // len(self.headings)) // 2)
        chosen = {*rows[:most].tolist(), *rows[-most:].tolist()}
        if self._outcome in batch:
            chosen.update(np.flatnonzero(blank(batch[self._outcome]) & filled)[:most].tolist())
        numbers = sorted(chosen)
        width = len(self.headings)
        sample = _Sample([[*self.cells(number), *[""] * width][:width] for number in numbers], self._outcome)
        for kind, cell in (("units or a second header", sample.units()), ("totals or averages", sample.summary())):
            if cell:
                row, position = numbers[cell[0]], cell[1]
                column = quoted(self.headings[position]) if self.headings[position] else position + 1
                raise refuse(
                    self.place_of(row),
                    f"this is a row of {kind}, not of data: column {column} has "
                    f"{quoted(self.cells(row)[position].strip())}. Delete the row.",
                )


class _Sample:
    """Some rows in full. A find is a row of the sample and a position in it."""

    def __init__(self, rows: Sequence[Row], outcome: int | None) -> None:
        self.rows = [["" if cell in MISSING else cell for cell in map(key, row)] for row in rows]
        self.labelled = [False] * len(rows)
        """Whether the row has an outcome that other rows have too."""
        if outcome is not None:
            uses = Counter(row[outcome] for row in self.rows)
            self.labelled = [bool(row[outcome]) and uses[row[outcome]] > 1 for row in self.rows]
        self.knows_outcome = outcome is not None

    def units(self) -> tuple[int, int] | None:
        first, *rest = self.rows
        if self.labelled[0] or any(map(is_number, first)):
            return None
        for position, cell in enumerate(first):
            below = [row[position] for row in rest if row[position]]
            if cell and not re.match(r"[<>≤≥]|[-+]?inf", cell) and len(below) > 1 and all(map(is_number, below)):
                return 0, position
        return None

    def summary(self) -> tuple[int, int] | None:
        for number, row in enumerate(self.rows):
            for position, cell in enumerate(row):
                word = cell[:1].isalpha() and _SUMMARY.fullmatch(cell)
                if word and self._is_summary(number, position, bool(word["total"])):
                    return number, position
        return None

    def _is_summary(self, number: int, position: int, is_total: bool) -> bool:
        """The word alone is not enough: an operation can be total, and a rating average."""
        row, column = self.rows[number], [row[position] for row in self.rows]
        alike = [other for other, cell in enumerate(column) if cell == row[position]]
        is_bare = all(not cell or is_number(cell) or _SUMMARY.fullmatch(cell) for cell in row)
        is_last = number == len(self.rows) - 1
        if (is_bare or is_last) and self.knows_outcome and not any(self.labelled[other] for other in alike):
            return True
        if len(alike) > 1 or 0 < number < len(self.rows) - _EDGE_ROWS:
            return False
        others = column[:number] + column[number + 1 :]
        is_numbered = all(re.search("[0-9]", cell) for cell in others)
        if all(map(is_number, others)) or (len(set(others)) == len(others) and (is_bare or is_numbered)):
            return True
        return is_bare and is_last and (is_total or not any(others))
