"""A study's columns, by the names that users give them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from roc_report.config.source import Source
from roc_report.dataset.labels import Labels
from roc_report.dataset.reading import open_table
from roc_report.dataset.spelling import names_a_subject
from roc_report.dataset.table import Table
from roc_report.errors import InputError, Problems, quoted, refuse
from roc_report.stats.arrays import Floats

Place = Callable[..., str]
"""From the keys that lead to a setting, where it was written: `study.yaml:7`."""

INDEPENDENT = "none"
"""As `cluster`: the rows are independent, whatever repeats."""


class Origin(NamedTuple):
    source: Source
    folder: Path
    place: Place
    """For the keys of `source`."""
    frame: Any = None
    """A table in memory, which stands in for the source's path."""


class Dataset:
    """The main table's rows, followed by those of an external test set if there is one.

    First `require` columns, which needs only the header. Then `load` them, and read them.
    """

    def __init__(
        self,
        origins: Sequence[Origin],
        place: Place,
        named: Sequence[str] = (),
        derive: Mapping[str, str] | None = None,
        cluster: str | None = None,
    ) -> None:
        """`named` holds the columns that the header should have, the outcome first: they show where it is."""
        first, *others = origins
        self.origins = [first, *(other._replace(source=other.source.inheriting(first.source)) for other in others)]
        self.place, self.cluster = place, cluster
        self.tables = [
            open_table(source, folder, at(), [*named, *source.keep], frame)
            for source, folder, at, frame in self.origins
        ]
        self.main = self.tables[0]
        self.header = self.main.header
        self._names: dict[str, list[str]] = {}
        self._joined: dict[tuple[str, str], Any] = {}

    def require(self, column: str, place: str, levels: Sequence[str] | None = None) -> str:
        """Marks a column for loading, and gives its name in the header. Labels that `levels` lists stay apart."""
        if column not in self._names:
            self._names[column] = [table.find(column, place) for table in self.tables]
        for table, name in zip(self.tables, self._names[column], strict=True):
            table.keep_apart(name, levels or ())
        return self._names[column][0]

    def check_keep(self, problems: Problems) -> None:
        for table, origin in zip(self.tables, self.origins, strict=True):
            for column in origin.source.keep:
                with problems.gathering():
                    table.find(column, origin.place("keep", column))

    def inputs_of(self, column: str) -> list[str]:
        """The header's columns behind a required one."""
        return [self.header_name(column)]

    def order(self, column: str) -> list[str] | None:
        """The labels of an ordered category, lowest first. Known before `load`."""
        return self.main.order(self.header_name(column))

    @property
    def subject_columns(self) -> list[str]:
        """Those that could say whose each row is."""
        if self.cluster not in (None, INDEPENDENT):
            return [str(self.cluster)]
        return [name for name in self.header if names_a_subject(name) and self.main.has(name)]

    def load(self, only: Iterable[str] | None = None) -> None:
        for index, (table, origin) in enumerate(zip(self.tables, self.origins, strict=True)):
            columns = [self._names[column][index] for column in only or self._names]
            subjects = [table.find(column, "") for column in self.subject_columns if table.has(column)]
            if only is None:
                columns += [*(table.find(column, "") for column in origin.source.keep), *subjects]
            table.load(list(dict.fromkeys(columns)), subjects)

    @property
    def size(self) -> int:
        return sum(table.size for table in self.tables)

    @property
    def loaded(self) -> list[str]:
        return list(self._names)

    def header_name(self, column: str) -> str:
        return self._names[column][0]

    def is_text(self, column: str) -> bool:
        return self.main.is_text(self.header_name(column))

    def is_coded(self, column: str) -> bool:
        return self.main.is_coded(self.header_name(column))

    def numbers(self, column: str) -> Floats:
        return self._join(column, Table.numbers, np.append)  # type: ignore[no-any-return]

    def labels(self, column: str) -> Labels:
        return self._join(column, Table.labels, Labels.followed_by)  # type: ignore[no-any-return]

    def _join(self, column: str, read: Callable[[Table, str], Any], join: Callable[[Any, Any], Any]) -> Any:
        key = (self.header_name(column), read.__name__)
        if key not in self._joined:
            self._joined[key] = reduce(join, map(read, self.tables, self._names[column]))
        return self._joined[key]

    def bad_cell(self, row: int, column: str, value: object, finding: str) -> InputError:
        place = self.main.locate(row) if row < self.main.size else self.tables[1].locate(row - self.main.size)
        shown = f"{value:.15g}" if isinstance(value, float) else value
        return refuse(place, f"column {quoted(column)} holds {quoted(shown)}, {finding}")
