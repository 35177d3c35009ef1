"""What every kind of source provides: a header, columns of Arrow cells, and the place of each row."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from roc_report.dataset.spelling import Notation
from roc_report.errors import InputError, refuse
from roc_report.stats.arrays import Flags, Ints

Batch = dict[int, Any]
"""Whole columns, as Arrow arrays, by their position in the header."""


class Reader:
    def __init__(self, name: str, place: str, path: Path | None = None) -> None:
        self.name = self.header_place = name
        self.place, self.path = place, path
        self.headings: Sequence[str | None] = []
        """By position: "" for a column of data with no name, None for one with neither."""
        self.index: set[str] = set()
        """The headings that pandas holds as its index."""
        self.value_labels: dict[int, dict[str, str]] = {}
        self.orders: dict[int, list[str]] = {}
        self.hidden_rows: list[str] = []
        self.first_rows: Sequence[Sequence[str]] = []
        """Below the header, in the formats that must be searched for one."""
        self.notes: list[str] = []
        self.size = 0
        self._kept: Ints | None = None

    def read(self, positions: Sequence[int]) -> Iterator[Batch]:
        """These columns with their empty rows, in as many batches as keeps memory low."""
        raise NotImplementedError

    def order(self, position: int) -> list[str] | None:
        return self.orders.get(position)

    def notation(self) -> Notation:
        return Notation(".")

    def place_of(self, row: int) -> str:
        return f"{self.name}, row {row + 1}"

    def empty_rows(self, candidates: Ints, known: Batch) -> Ints:
        """Those of the candidates that are blank in every column."""
        from roc_report.dataset.arrow import blank, from_numpy

        others = [position for position in range(len(self.headings)) if position not in known]
        for batch in chain([known], self.read(others) if others else []):
            for cells in batch.values():
                candidates = candidates[blank(cells.take(from_numpy(candidates)))]
                if not len(candidates):
                    return candidates
        return candidates

    def check_rows(self, filled: Flags, batch: Batch) -> None:
        """Refuses rows that are not data, in the formats that people lay out by hand."""

    def load(self, positions: Sequence[int]) -> Iterator[Batch]:
        """These columns without the rows that are wholly empty."""
        import pyarrow

        from roc_report.dataset.arrow import blank, from_numpy, simplified

        with reading(self.place, self.name):
            batches = ({at: simplified(cells) for at, cells in batch.items()} for batch in self.read(positions))
            first = next(batches)
            filled = ~blank(next(iter(first.values())))
            if not filled.all():
                empty = self.empty_rows(np.flatnonzero(~filled), first)
                filled[:] = True
                filled[empty] = False
            self.size = int(np.count_nonzero(filled))
            if not self.size:
                raise refuse(self.header_place, "there is a header but no rows of data. Check the export or query.")
            if self.size < len(filled):
                self._kept = np.flatnonzero(filled)
                self.notes.append(f"Empty rows left out: {len(filled) - self.size:,}.")
            self.check_rows(filled, first)
            for batch in chain([first], batches):
                if self._kept is not None:
                    mask = from_numpy(filled)
                    batch.update({position: cells.filter(mask) for position, cells in batch.items()})
                yield batch
                # Arrow would keep the batch's memory for itself, and numpy needs it next.
                pyarrow.default_memory_pool().release_unused()

    def locate(self, row: int) -> str:
        return self.place_of(row if self._kept is None else int(self._kept[row]))

    def sha256(self) -> str:
        assert self.path
        with reading(self.place, self.name), self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def content_sha256(headings: Sequence[str | None], columns: Iterable[Any]) -> str:
    """A digest of the values alone: Arrow's buffers also hold padding, and whatever lies under a null."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from roc_report.dataset.arrow import is_string, to_numpy, whole

    digest = hashlib.sha256(repr(list(headings)).encode())
    for cells in columns:
        if cells.type == pa.float64():
            digest.update(to_numpy(cells, np.float64, np.nan).data)
        elif pa.types.is_integer(cells.type):
            digest.update(to_numpy(cells, np.int64, np.iinfo(np.int64).min).data)
        elif is_string(cells.type):
            encoded = pc.dictionary_encode(whole(cells))
            digest.update(repr(encoded.dictionary.to_pylist()).encode())
            digest.update(to_numpy(encoded.indices, np.int32, -1).data)
        else:
            digest.update(repr(cells.to_pylist()).encode())
    return digest.hexdigest()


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
