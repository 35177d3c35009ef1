"""Tables that people lay out by hand, in text or on a sheet: titles above, units and totals among the data."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice, pairwise, zip_longest
from statistics import median_low
from typing import NamedTuple

import numpy as np

from roc_report.config.source import Source
from roc_report.dataset.arrow import blank
from roc_report.dataset.formats.reader import FIRST_CELLS, Batch, Reader
from roc_report.dataset.spelling import MISSING, TOTAL, Notation, decimal_mark, is_number, key
from roc_report.errors import quoted, refuse
from roc_report.stats.arrays import Flags, Ints

SAMPLE_ROWS = 500
SAMPLE_CELLS = 30_000
LEAST_SAMPLE_ROWS = 12
_SAMPLE_COLUMNS = 200
_EDGE_ROWS = 8
_AVERAGE = "mean|average|avg|median|mittelwert|durchschnitt|moyenne|promedio|gemiddelde"
_SUMMARY = re.compile(rf"(?:(?P<total>{TOTAL}|.* total)|{_AVERAGE})(?: ?[(:=±/].*| (?:of|for|all) .*|\.)?")

Row = Sequence[str]


class Header(NamedTuple):
    matches: int
    """How many of the config's names it holds."""
    row: int
    """-1 where the config names the columns."""


def reach(row: Row) -> int:
    """The row's length without the blank cells at its end."""
    length = len(row)
    while length and not row[length - 1].strip():
        length -= 1
    return length


def find_header(rows: Sequence[Row], named: Sequence[str], columns: Sequence[str] = ()) -> Header:
    """The row with most of the config's names; failing that, the first that spans the data."""
    if columns:
        return Header(sum(reach(row) == len(columns) for row in rows), -1)
    filled = {number: count for number, row in enumerate(rows) if (count := sum(map(bool, map(str.strip, row))))}
    if not filled:
        return Header(0, 0)
    body = list(filled)[len(filled) // 2 :]
    usual_count = median_low(filled[number] for number in body)
    usual_reach = median_low(reach(rows[number]) for number in body)
    wanted = set(map(key, named))
    # Most cells are numbers, and seldom is a name one.
    numerals = "" if any(name[:1] in "-0123456789" for name in wanted) else "-0123456789"
    found = {
        number: [
            (at, key(cell)) for at, cell in enumerate(rows[number]) if cell[:1] not in numerals and key(cell) in wanted
        ]
        for number in (filled if wanted else ())
    }
    # A name that recurs down a column is a label, not a heading.
    uses = Counter(cell for cells in found.values() for cell in cells)

    def merit(number: int) -> tuple[int, bool]:
        row = rows[number]
        # R's write.table gives the row names no heading.
        lacks_one = len(row) == usual_reach - 1 and any(map(is_number, chain(*rows[number + 1 : number + 2])))
        spans = 2 * filled[number] > usual_count and (reach(row) >= usual_reach or lacks_one)
        is_detail = row[0].strip().endswith(":") or row[0].startswith("# ")
        return len({cell[1] for cell in found.get(number, ()) if uses[cell] == 1}), spans and not is_detail

    best = max(filled, key=merit)
    return Header(merit(best)[0], best)


class Grid(Reader):
    _outcome: int | None

    def rows(self, numbers: Ints, width: int | None = None) -> list[Row]:
        """With the columns that are not in use. Cells past `width` may be left out."""
        raise NotImplementedError

    def set_header(self, rows: Sequence[Row], header: int, source: Source, named: Sequence[str]) -> None:
        names, self.first_rows = source.columns or (rows[header] if rows else []), rows[header + 1 :]
        self._is_transposed, self._outcome = source.transpose, None
        self.headings = [
            name if name.strip() or any(row[at].strip() for row in self.first_rows if at < len(row)) else None
            for at, name in enumerate(names)
        ]
        keys, wanted = list(map(key, names)), set(map(key, named))
        if named and key(named[0]) in keys:
            self._outcome = keys.index(key(named[0]))
        if header > 0:
            self.notes.append(f"Rows above the header left out: {header:,}.")
        if source.skip_rows:
            self.notes.append(f"Rows that skip_rows names, taken as empty: {len(set(source.skip_rows)):,}.")
        if source.columns:
            if rows and not max(map(reach, rows)) <= len(names) <= max(map(len, rows)):
                found = max(map(reach, rows))
                raise refuse(self.place, f"columns gives {len(names)} names, but {self.name} has {found}. Name each.")
        elif (down := len(wanted & {key(row[0]) for row in rows})) > len(wanted & set(keys)) or (
            down and len(set(keys)) < len(list(filter(None, keys))) / 3
        ):
            finding = "the config's names run down the first column. If each column is a case, set dataset.transpose."
            raise refuse(self.header_place, finding)
        elif not source.transpose and _is_a_case(keys, self.first_rows, bool(wanted and wanted.isdisjoint(keys))):
            finding = "this row looks like a case, not a header. Add a header, or list the names under dataset.columns."
            raise refuse(self.header_place, finding)

    def first_cells(self, position: int) -> list[str]:
        return [row[position] for row in self.first_rows[:FIRST_CELLS] if position < len(row)]

    def empty_rows(self, candidates: Ints, known: Batch) -> Ints:
        return candidates[[not reach(row) for row in self.rows(candidates)]]

    def notation(self) -> Notation:
        mark = decimal_mark(islice(zip_longest(*self.first_rows, fillvalue=""), _SAMPLE_COLUMNS))
        return Notation(mark, borrowed=bool(mark), groups=bool(mark))

    def check_rows(self, filled: Flags, batch: Batch) -> None:
        """Looks at the rows at both ends and those with no outcome, beside enough others to know what is usual."""
        if self._is_transposed:
            return
        rows = np.flatnonzero(filled)
        most = max(_EDGE_ROWS, min(SAMPLE_ROWS, SAMPLE_CELLS // len(self.headings)) // 2)
        chosen = {*rows[:most].tolist(), *rows[-most:].tolist()}
        if self._outcome in batch:
            chosen.update(np.flatnonzero(blank(batch[self._outcome]) & filled)[:most].tolist())
        numbers, width = np.array(sorted(chosen)), min(len(self.headings), _SAMPLE_COLUMNS)
        shown = sorted({*range(width), self._outcome or 0})
        cells = [[row[at] if at < len(row) else "" for at in shown] for row in self.rows(numbers, shown[-1] + 1)]
        sample = _Sample(cells, None if self._outcome is None else shown.index(self._outcome))
        for kind, find in (("units or a second header", sample.units()), ("totals or averages", sample.summary())):
            if find:
                row, at = find
                column = quoted(self.headings[shown[at]]) if self.headings[shown[at]] else shown[at] + 1
                raise refuse(
                    self.place_of(numbers[row]),
                    f"this is a row of {kind}, not of data: column {column} has {quoted(cells[row][at].strip())}. "
                    "Delete such rows, or list them under dataset.skip_rows.",
                )


def _is_a_case(names: Sequence[str], below: Sequence[Row], is_suspect: bool) -> bool:
    """Whether a header has numbers above numbers, and above labels one of those labels."""
    numbers = list(filter(is_number, names))
    # Years count up, and so do the headings that pandas makes.
    counts_up = all(number.isdecimal() and len(number) < 9 for number in numbers) and all(
        int(a) + 1 == int(b) for a, b in pairwise(numbers)
    )
    if not (is_suspect or numbers) or (counts_up and len(numbers) >= 2 + is_suspect):
        return False
    alike = []
    for name, column in zip(names, zip_longest(*below[:100], fillvalue=""), strict=False):
        cells = [cell for cell in map(key, column) if cell not in MISSING]
        if name not in MISSING and cells and (all(map(is_number, cells)) or len(set(cells)) <= len(cells) / 2):
            alike.append(name in cells or (is_number(name) and any(map(is_number, cells))))
            if not alike[-1]:
                return False
    return len(alike) > 1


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
        # A survey's export has two or three such rows.
        rest = [row for at, row in enumerate(rest) if at > 1 or any(map(is_number, row))]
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
