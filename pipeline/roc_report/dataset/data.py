"""A study's columns, by the names that users give them."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from roc_report.config.source import Source
from roc_report.dataset.columns import Column
from roc_report.dataset.dates import Dates, read_dates
from roc_report.dataset.derive import Expression, expressions
from roc_report.dataset.doubts import stray_code
from roc_report.dataset.headings import may_name_a_subject
from roc_report.dataset.labels import Labels
from roc_report.dataset.levels import Rules
from roc_report.dataset.reading import open_table
from roc_report.dataset.spelling import key
from roc_report.errors import InputError, Problems, listed, quoted, refuse
from roc_report.stats.arrays import Flags, Floats

Place = Callable[..., str]
"""From the keys that lead to a setting, where it was written: `study.yaml:7`."""

INDEPENDENT = "none"
"""As `cluster`: the rows are independent, whatever repeats."""
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1 ?)+")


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
        self._read: dict[tuple[str, str], Any] = {}
        self._kept: Flags | None = None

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
        for index in range(len(names)) if only is None else only:
            names[index] = name = self.tables[index].find(column, place)
            self.tables[index].keep_apart(name, levels or ())
        self.required[column] = names
        return self.header_name(column)

    def check_keep(self, problems: Problems) -> None:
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

    @property
    def subject_columns(self) -> list[str]:
        """Those that could say whose each row is."""
        if self.cluster and self.cluster != INDEPENDENT:
            return [self.cluster]
        return [name for name in self.header if may_name_a_subject(name) and self.main.has(name)]

    def load(self) -> None:
        """Loads every required column in one pass."""
        self.check_keep(Problems())
        for column in self.subject_columns:
            having = [index for index, table in enumerate(self.tables) if table.has(column)]
            self.require(column, self.place("cluster"), only=having)
            for index in having:
                self.tables[index].subjects.add(self.tables[index].find(column, ""))
        for index, table in enumerate(self.tables):
            table.load(filter(None, (names[index] for names in self.required.values())))

    @property
    def size(self) -> int:
        return sum(table.size for table in self.tables)

    def parts(self, column: str) -> list[Column]:
        """The column as it is stored, with no doubt raised: empty in a table that does not give it."""
        if expression := self.derived.get(key(column)):
            for earlier in [*expression.needs, expression]:
                self._once("derived", earlier.name, self._derive)
            return [self._read["derived", expression.name]]
        return [
            table[name] if name else Column(pa.nulls(table.size), Rules(column, self.locate))
            for table, name in zip(self.tables, self.required[column], strict=True)
        ]

    def _derive(self, column: str) -> Column:
        expression: Expression = self.derived[key(column)]
        return Column(expression.evaluate(self), Rules(expression.name, self.locate))

    def judge_only(self, rows: Flags | None) -> None:
        """A value in any other row raises no doubt."""
        self._kept = rows
        self._read.clear()

    def first_kept(self, rows: Flags) -> int | None:
        rows = rows if self._kept is None else rows & self._kept
        return int(rows.argmax()) if rows.any() else None

    def is_text(self, column: str) -> bool:
        return self.parts(column)[0].is_text or bool(self.order(column))

    def is_coded(self, column: str) -> bool:
        """True for categories that serve as a score too: ordered ones, and numbers with value labels."""
        main = self.parts(column)[0]
        return bool(self.order(column) or (main.rules.value_labels and not main.holds_words))

    def numbers(self, column: str) -> Floats:
        """NaN where a value is missing. An ordered category counts from 1."""
        return self._once("numbers", column, self._numbers)  # type: ignore[no-any-return]

    def labels(self, column: str) -> Labels:
        return self._once("labels", column, self._labels)  # type: ignore[no-any-return]

    def gaps(self, column: str) -> Flags:
        """The rows where it is missing. No doubt is raised."""
        return np.concatenate([part.gaps for part in self.parts(column)])

    def stored_labels(self, column: str) -> Labels:
        """With no doubt raised, and no remark made."""
        return reduce(Labels.followed_by, (part.labels for part in self.parts(column)))

    def labels_read(self) -> dict[str, Labels]:
        return {column: labels for (kind, column), labels in sorted(self._read.items()) if kind == "labels"}

    def dates(self, column: str, format: str | None = None) -> Dates:
        """NaT where a date is missing."""
        format = format or self.date_formats.get(self.header_name(column))
        return np.concatenate([read_dates(part, format) for part in self.parts(column)])

    def _once(self, kind: str, column: str, read: Callable[[str], Any]) -> Any:
        if (kind, column) not in self._read:
            self._read[kind, column] = read(column)
        return self._read[kind, column]

    def _numbers(self, column: str) -> Floats:
        if order := self.order(column):
            return self._ranks(column, order)
        parts = self.parts(column)
        values: Floats = reduce(np.append, (part.numbers for part in parts))
        if key(column) in self.derived or any(part.rules.exact for part in parts):
            return values
        if (code := stray_code(values if self._kept is None else values[self._kept])) is not None:
            raise self.bad_cell(
                self.first_kept(values == code) or 0,
                column,
                code,
                "which lies far from its other values and looks like a code. If it means that there is no value, "
                "list it under dataset.missing. If it is real, list the column under dataset.exact.",
            )
        return values

    def _ranks(self, column: str, order: list[str]) -> Floats:
        labels, scale = self.labels(column), Labels(np.empty(0, np.int8), order)
        ranks = [np.inf if (code := scale.find(name)) is None else code + 1 for name in labels.names]
        values: Floats = np.array([*ranks, np.nan])[labels.codes]
        if (row := self.first_kept(np.isinf(values))) is not None:
            raise self.bad_cell(row, column, labels.names[labels.codes[row]], f"which is none of {listed(order)}.")
        return values

    def _labels(self, column: str) -> Labels:
        labels = self.stored_labels(column)
        for code, spellings in labels.merged.items():
            if len({spelling.rstrip(".") for spelling in spellings}) > 1 and _GENOTYPE.fullmatch(
                key(labels.names[code])
            ):
                raise self.bad_cell(
                    int(np.argmax(labels.codes == code)),
                    column,
                    labels.names[code],
                    f"in several spellings ({listed(sorted(spellings))}). If they differ, as genotypes do, "
                    "list the column under dataset.exact. Otherwise spell them alike.",
                )
        return labels.in_order(order) if (order := self.order(column)) else labels

    def locate(self, row: int) -> str:
        table, row = (self.main, row) if row < self.main.size else (self.tables[1], row - self.main.size)
        return table.reader.locate(row)

    def bad_cell(self, row: int, column: str, value: object, finding: str) -> InputError:
        shown = f"{value:.15g}" if isinstance(value, float) else value
        return refuse(self.locate(row), f"column {quoted(column)} holds {quoted(shown)}, {finding}")
