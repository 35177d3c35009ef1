"""A study's columns, by the names that users give them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from roc_report.config.source import Source
from roc_report.dataset.columns import Column
from roc_report.dataset.dates import Dates, read_dates
from roc_report.dataset.derive import expressions
from roc_report.dataset.headings import names_a_group
from roc_report.dataset.labels import Labels
from roc_report.dataset.levels import Rules
from roc_report.dataset.reading import open_table
from roc_report.dataset.spelling import key
from roc_report.dataset.variables import Variable
from roc_report.errors import InputError, Problems, quoted, refuse
from roc_report.stats.arrays import Flags, Floats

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
        self.derived = expressions(derive or {}, place)
        named = [*named, *(column for expression in self.derived.values() for column in expression.inputs)]
        self.tables = [
            open_table(source, folder, at(), [*named, *source.keep], frame)
            for source, folder, at, frame in self.origins
        ]
        self.main = self.tables[0]
        self.header = self.main.header
        self.required: dict[str, list[str | None]] = {}
        """For each column, its name in each table that is to give it."""
        self.date_formats: dict[str, str | None] = {}
        self.variables: dict[str, Variable] = {}
        """Those that have been read."""
        self.kept: Flags | None = None
        self.subject_columns: list[str] = []
        """Those that could say whose each row is. Known after `load`."""
        self._named = set(map(key, named))

    def find(self, column: str, place: str) -> str:
        """A column's name in the header, or under `derive`."""
        return self.derived[key(column)].name if key(column) in self.derived else self.main.find(column, place)

    def require(
        self, column: str, place: str, levels: Sequence[str] | None = None, only: Collection[int] | None = None
    ) -> str:
        """Marks a column for loading, from all tables or `only` some. Labels that `levels` lists stay apart."""
        if expression := self.derived.get(key(column)):
            if self.main.has(column):
                raise refuse(expression.place, f"{self.main.name} has a column {quoted(column)}. Choose another name.")
            for name, where in expression.inputs.items():
                self.require(name, where)
            return expression.name
        names = list(self.required.get(column) or [None] * len(self.tables))
        if only is None:
            # The test set may lack a column that `all` will pass over.
            only = [at for at, table in enumerate(self.tables) if not at or self.is_named(column) or table.has(column)]
        for index in only:
            names[index] = name = self.tables[index].find(column, place)
            self.tables[index].keep_apart(name, levels or ())
        self.required[column] = names
        self.variables.pop(column, None)
        return self.header_name(column)

    def require_keep(self, problems: Problems) -> None:
        """Marks the columns of each table's `keep` for loading."""
        for index, origin in enumerate(self.origins):
            for column, allowed in origin.source.keep.items():
                place, labels = origin.place("keep", column), allowed if isinstance(allowed, list) else None
                try:
                    self.require(column, place, labels, [index])
                except InputError as error:
                    hint = " This file inherits the dataset's keep: give it its own, or `keep: {}`."
                    for where, message in error.problems:
                        problems.add(where, message + hint * ("keep" not in origin.source.model_fields_set))

    def header_name(self, column: str) -> str:
        return self.derived[key(column)].name if key(column) in self.derived else self.required[column][0] or column

    def inputs_of(self, column: str) -> list[str]:
        """The header's columns behind a required one."""
        names = self.derived[key(column)].inputs if key(column) in self.derived else [column]
        return list(dict.fromkeys(map(self.header_name, names)))

    def order(self, column: str) -> list[str] | None:
        """The labels of an ordered category, lowest first. Known before `load`."""
        if expression := self.derived.get(key(column)):
            return expression.order
        return self.main.order(name) if (name := self.required[column][0]) else None

    def is_named(self, column: str) -> bool:
        """By the config, and not only by way of `all` or a pattern."""
        return key(column) in self._named

    def load(self) -> None:
        """Loads every required column in one pass."""
        stated = [self.cluster] if self.cluster and self.cluster != INDEPENDENT else []
        self.subject_columns = stated if stated and not names_a_group(stated[0]) else self.main.subject_columns()
        for column in dict.fromkeys([*stated, *self.subject_columns]):
            having = [index for index, table in enumerate(self.tables) if table.has(column)]
            self.require(column, self.place("cluster"), only=having)
            for index in having:
                self.tables[index].subjects.add(self.tables[index].find(column, ""))
        for index, table in enumerate(self.tables):
            table.load(filter(None, (names[index] for names in self.required.values())))

    @property
    def is_large(self) -> bool:
        """Too large to load only for the sake of a longer list of mistakes."""
        return any(table.reader.path and table.reader.path.stat().st_size > 20_000_000 for table in self.tables)

    @property
    def size(self) -> int:
        return sum(table.size for table in self.tables)

    def __getitem__(self, column: str) -> Variable:
        """A required column. It is empty in a table that does not give it."""
        if column not in self.variables:
            if expression := self.derived.get(key(column)):
                # In order, so that a long chain of expressions does not recurse.
                for earlier in expression.needs:
                    self[earlier.name]
                parts = [Column(expression.evaluate(self), Rules(expression.name, self.locate))]
            else:
                parts = [
                    table[name] if name else table.blank_column()
                    for table, name in zip(self.tables, self.required[column], strict=True)
                ]
            self.variables[column] = Variable(parts, self.order(column), self.kept, exact=bool(expression))
        return self.variables[column]

    def judge_only(self, rows: Flags | None) -> None:
        """A value in any other row raises no doubt."""
        self.kept, self.variables = rows, {}

    def numbers(self, column: str) -> Floats:
        return self[column].numbers

    def labels(self, column: str) -> Labels:
        return self[column].labels

    def dates(self, column: str, format: str | None = None) -> Dates:
        """NaT where a date is missing."""
        format = format or self.date_formats.get(self.header_name(column))
        return np.concatenate([read_dates(part, format) for part in self[column].parts])

    def locate(self, row: int) -> str:
        table, row = (self.main, row) if row < self.main.size else (self.tables[1], row - self.main.size)
        return table.reader.locate(row)

    def bad_cell(self, row: int, column: str, value: object, finding: str) -> InputError:
        shown = f"{value:.15g}" if isinstance(value, float) else value
        return refuse(self.locate(row), f"column {quoted(column)} holds {quoted(shown)}, {finding}")
