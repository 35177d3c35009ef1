"""What every kind of source provides: a header, columns of Arrow cells, and the place of each row."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
from charset_normalizer import from_bytes

from roc_report.dataset import arrow
from roc_report.dataset.arrow import Cells
from roc_report.dataset.spelling import Notation, cell_text, tidy
from roc_report.errors import InputError, quoted, refuse
from roc_report.stats.arrays import Flags, Ints

Batch = dict[int, Cells]
"""Whole columns by their position in the header."""

FIRST_CELLS = 20
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


class Reader:
    def __init__(self, name: str, place: str, path: Path | None = None) -> None:
        self.name = self.header_place = name
        self.place, self.path = place, path
        self.headings: Sequence[str | None] = []
        """By position: "" for a column of data with no name, None for one with neither."""
        self.columns: Sequence[Cells] = []
        """For a source that is held in memory whole."""
        self.ordered: set[int] = set()
        self.index: set[str] = set()
        """The headings that pandas holds as its index."""
        self.value_labels: dict[int, dict[str, str]] = {}
        self.notes: list[str] = []
        self.hidden_rows: list[str] = []
        self.size = 0
        self.kept: Ints | None = None
        """The rows that are not wholly empty, if any is."""

    def read(self, positions: Sequence[int]) -> Iterator[Batch]:
        """These columns with their empty rows, in as many batches as keeps memory low."""
        yield {position: self.columns[position] for position in positions}

    def first_cells(self, position: int) -> list[str]:
        with reading(self.place, self.name):
            return list(map(cell_text, self._start(position)[:FIRST_CELLS].to_pylist()))

    def _start(self, position: int) -> Cells:
        """The column, or where that is quicker only its start."""
        return next(self.read([position]))[position]

    def notation(self) -> Notation:
        return Notation(".")

    def place_of(self, row: int) -> str:
        return f"{self.name}, row {row + 1}"

    def order(self, position: int) -> list[str] | None:
        """The labels of an ordered category. Numbers that rise are simply numbers."""
        if position not in self.ordered:
            return None
        with reading(self.place, self.name):
            cells = arrow.whole(next(self.read([position]))[position])
        levels = cells.dictionary.to_pylist()
        if all(isinstance(level, int | float) for level in levels) and levels == sorted(levels):
            return None
        return list(map(tidy, arrow.as_text(cells.dictionary).to_pylist()))

    def empty_rows(self, candidates: Ints, known: Batch) -> Ints:
        """Those of the candidates that are blank in the other columns too."""
        others = [position for position in range(len(self.headings)) if position not in known]
        for batch in self.read(others) if others else ():
            candidates = _blank_in(map(arrow.simplified, batch.values()), candidates)
            if not len(candidates):
                break
        return candidates

    def check_rows(self, filled: Flags, batch: Batch) -> None:
        """Refuses rows that are not data, in the formats that people lay out by hand."""

    def load(self, positions: Sequence[int]) -> Iterator[Batch]:
        """These columns without the rows that are wholly empty."""
        with reading(self.place, self.name):
            for batch in self.read(positions):
                batch.update({position: arrow.simplified(cells) for position, cells in batch.items()})
                if not self.size:
                    self._count_rows(batch)
                if self.kept is not None:
                    batch.update(
                        {position: cells.take(arrow.from_numpy(self.kept)) for position, cells in batch.items()}
                    )
                yield batch
                # Arrow would keep the batch's memory for itself, and numpy needs it next.
                pa.default_memory_pool().release_unused()

    def _count_rows(self, batch: Batch) -> None:
        first, *others = batch.values()
        empty, filled = _blank_in(others, np.flatnonzero(arrow.blank(first))), np.ones(len(first), np.bool_)
        filled[self.empty_rows(empty, batch) if len(empty) else empty] = False
        if not filled.any():
            raise refuse(self.header_place, "there is a header but no rows of data. Check the export or query.")
        self.check_rows(filled, batch)
        self.size = int(np.count_nonzero(filled))
        if self.size < len(filled):
            self.kept = np.flatnonzero(filled)
            self.notes.append(f"Empty rows left out: {len(filled) - self.size:,}.")

    def locate(self, row: int) -> str:
        return self.place_of(row if self.kept is None else int(self.kept[row]))

    def sha256(self) -> str:
        if self.path:
            with reading(self.place, self.name), self.path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        # Of the values alone: Arrow's buffers also hold padding, and whatever lies under a null.
        digest = hashlib.sha256(repr(list(self.headings)).encode())
        for cells in chain.from_iterable(batch.values() for batch in self.read(range(len(self.headings)))):
            if cells.type == pa.float64():
                digest.update(arrow.to_numpy(cells, np.float64, np.nan).data)
            elif pa.types.is_integer(cells.type):
                digest.update(arrow.to_numpy(cells, np.int64, np.iinfo(np.int64).min).data)
            elif arrow.is_string(cells.type):
                encoded = arrow.whole(cells).dictionary_encode()
                digest.update(repr(encoded.dictionary.to_pylist()).encode())
                digest.update(arrow.to_numpy(encoded.indices, np.int32, -1).data)
            else:
                digest.update(repr(cells.to_pylist()).encode())
        return digest.hexdigest()

    def decode(self, data: bytes, given: str | None) -> tuple[bytes, str]:
        """Text as UTF-8, and the name of the encoding that it had."""
        remedy = "Save it as UTF-8, or set dataset.encoding."
        try:
            if given:
                return data.decode(given).removeprefix("\ufeff").encode(), given
        except LookupError:
            raise refuse(self.place, f"no encoding is called {quoted(given)}. Use a name such as cp1251.") from None
        except UnicodeError as error:
            line = data[: getattr(error, "start", 0)].count(b"\n") + 1
            raise refuse(f"{self.name}:{line}", f"this is not {given} text. {remedy}") from None
        # The library's tests for natural language misjudge tables, so they get one character. All bytes must decode.
        text = from_bytes(data, 1, 1, threshold=100, cp_isolation=list(_ENCODINGS), preemptive_behaviour=False).best()
        if text is None or "\0" in str(text)[:4]:
            raise refuse(self.place, f"{self.name} is not text in {', '.join(_ENCODINGS.values())}. {remedy}")
        data = data if text.encoding == "utf_8" else str(text).encode()
        return data.removeprefix("\ufeff".encode()), _ENCODINGS[text.encoding]


def _blank_in(columns: Iterable[Cells], rows: Ints) -> Ints:
    for cells in columns:
        if not len(rows):
            break
        rows = rows[arrow.blank(cells.take(arrow.from_numpy(rows)))]
    return rows


class Transposed(Reader):
    """A table with one column for each case. Its header is a variable like the rows below it."""

    def __init__(self, stored: Reader) -> None:
        super().__init__(stored.name, stored.place, stored.path)
        self._positions = [position for position, heading in enumerate(stored.headings) if heading is not None]
        parts = [
            part
            for batch in stored.load(self._positions)
            for position, cells in batch.items()
            for part in (arrow.texts([stored.headings[position] or ""]), arrow.whole(arrow.as_text(cells)))
        ]
        self._cells, self._stored = pa.concat_arrays(parts), stored
        self.headings = [name or "" for name in self._cells[: stored.size + 1].to_pylist()]
        self.notes, self.hidden_rows = [*stored.notes, "Each column was read as a case."], stored.hidden_rows

    def read(self, positions: Sequence[int]) -> Iterator[Batch]:
        starts = np.arange(1, len(self._positions)) * len(self.headings)
        yield {position: self._cells.take(arrow.from_numpy(starts + position)) for position in positions}

    def notation(self) -> Notation:
        return self._stored.notation()

    def place_of(self, row: int) -> str:
        return f"{self.name}, column {self._positions[row + 1] + 1}"

    def sha256(self) -> str:
        return self._stored.sha256()


@contextmanager
def reading(place: str, name: str) -> Iterator[None]:
    """Turns whatever a format's library raises on a damaged file into an error for the user."""
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except PermissionError:
        raise refuse(place, f"{name} may not be read. Check its permissions, and close it in other programs.") from None
    except BaseException as error:  # A panic in a Rust library is no Exception.
        raise refuse(
            place,
            f"{name} cannot be read: it is damaged, locked by a password, or not a table. Save or export it anew.",
        ) from error
