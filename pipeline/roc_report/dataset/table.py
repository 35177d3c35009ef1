"""A table's columns as numbers or labels, whatever they were read from."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from roc_report.config.source import Source
from roc_report.dataset.formats.reader import Reader
from roc_report.dataset.labels import Labels
from roc_report.dataset.spelling import OTHER_MARK, Notation, key, names_an_identifier, number_name, tidy
from roc_report.errors import Problems, listed, quoted, refuse, suggestion
from roc_report.stats.arrays import Floats

if TYPE_CHECKING:
    from roc_report.dataset.columns import Column

__all__ = ["Labels", "Table"]

_ROWS_WORTH_THREADS = 20_000


class Table:
    """Knows its header once opened, and its cells after `load`."""

    def __init__(self, reader: Reader, source: Source, place: str, outcome: str = "") -> None:
        self.name = reader.name
        self.size = 0
        self._reader, self._source, self._outcome = reader, source, key(outcome)
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, heading in enumerate(reader.headings):
            if heading is not None:
                self._positions[tidy(heading) or f"unnamed column {position + 1}"].append(position)
        self.header = list(self._positions)
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for name in self.header:
            self._spellings[key(name)].append(name)
        self._columns: dict[str, Column] = {}
        self._apart: set[str] = set()
        self._numbers: dict[str, Floats] = {}
        self._labels: dict[str, Labels] = {}

        self._missing: dict[str, list[str]] = {}
        problems = Problems()
        for typed, markers in source.missing.items() if isinstance(source.missing, dict) else ():
            if "missing" not in source.model_fields_set and not self.has(typed):
                continue
            with problems.gathering():
                self._missing.setdefault(self.find(typed, place), []).extend(markers)
        problems.raise_any()

    def find(self, typed: str, place: str) -> str:
        """The header's name for a column as it is typed in a config."""
        if not (names := self._names(typed)):
            raise refuse(place, f"no column {quoted(typed)} in {self.name}. {suggestion(typed, self.header)}")
        self._position(typed, names)
        return names[0]

    def has(self, typed: str) -> bool:
        """Whether `find` would succeed."""
        return sum(len(self._positions[name]) for name in self._names(typed)) == 1

    def _names(self, typed: str) -> list[str]:
        return [tidy(typed)] if tidy(typed) in self._positions else self._spellings.get(key(typed), [])

    def keep_apart(self, column: str, levels: Sequence[str]) -> None:
        if len({number_name(key(level)) or key(level) for level in levels}) < len(set(levels)):
            self._apart.add(column)

    def order(self, column: str) -> list[str] | None:
        return self._reader.orders.get(self._positions[column][0])

    def _position(self, typed: str, names: Sequence[str]) -> int:
        positions = [position for name in names for position in self._positions[name]]
        if len(positions) > 1:
            numbers = listed([position + 1 for position in positions], str)
            raise refuse(
                self._reader.header_place, f"columns {numbers} share the name {quoted(typed)}. Rename all but one."
            )
        return positions[0]

    def starts_with_labels(self, column: str, labels: Sequence[str]) -> bool:
        """Whether the rows that were seen on opening hold all of these. False proves nothing."""
        at = self._positions[column][0]
        return set(map(key, labels)) <= {key(row[at]) for row in self._reader.first_rows if at < len(row)}

    def load(self, columns: Sequence[str], subjects: Sequence[str] = ()) -> None:
        """Reads these columns, and no others. `subjects` are those whose labels name people."""
        from roc_report.dataset.columns import Markers, read_column

        names = {self._position(name, [name]): name for name in columns or self.header[:1]}
        mark, missing = self._source.decimal, self._source.missing
        notation = Notation(mark, OTHER_MARK[mark], declared=True) if mark else self._reader.notation()
        everywhere = missing if isinstance(missing, list) else []
        usual = Markers(everywhere)

        def read(position: int, cells: Any) -> None:
            name = names[position]
            markers = usual
            if name in self._missing or (everywhere and self._value_labels(name)):
                typed = set(map(key, self._missing.get(name, everywhere)))
                codes = [code for code, label in self._value_labels(name).items() if key(label) in typed]
                markers = Markers([*typed, *codes])
            with self._locating(name):
                self._columns[name] = read_column(cells, notation, markers, name in subjects or name in self._apart)

        with ThreadPoolExecutor(4) as pool:
            for batch in self._reader.load(list(names)):
                self.size = self._reader.size
                each = pool.map if self.size > _ROWS_WORTH_THREADS else map
                list(each(read, list(batch), map(batch.pop, list(batch))))

    def numbers(self, column: str) -> Floats:
        """NaN where a value is missing."""
        if column not in self._numbers:
            with self._locating(column):
                values = self._columns[column].numbers()
            values.flags.writeable = False
            self._numbers[column] = values
        return self._numbers[column]

    def labels(self, column: str) -> Labels:
        if column not in self._labels:
            labels = self._columns[column].labels()
            if words := self._value_labels(column):
                labels = _with_value_labels(labels, words)
            self._labels[column] = labels
        return self._labels[column]

    def is_text(self, column: str) -> bool:
        """True for categories. Stray text among numbers is not: `numbers` reports it."""
        if self._value_labels(column) and (stored := self.labels(column).aliases):
            return stored.keys() <= self._value_labels(column).keys() or self._columns[column].is_text()
        return self._columns[column].is_text()

    def is_coded(self, column: str) -> bool:
        """True for numbers with value labels, which serve both as categories and as a score."""
        return bool(self._value_labels(column)) and not self._columns[column].is_text()

    def is_identifier(self, column: str) -> bool:
        return names_an_identifier(column) or column in self._reader.index

    def locate(self, row: int) -> str:
        return self._reader.locate(row)

    def notes(self) -> list[str]:
        """How the table was read, and what was merged or left out."""
        columns = {name: self._columns[name] for name in self.header if name in self._columns}
        notes = self._reader.notes + sorted({note for column in columns.values() for note in column.notes})
        if markers := sorted({marker for column in columns.values() for marker in column.markers_met} - {""}):
            notes.append(f"Read as missing: {listed(markers)}.")
        for name, column in columns.items():
            if column.merged:
                # Any other column could name people.
                which = listed(column.merged) if key(name) == self._outcome else f"{len(column.merged):,} of the labels"
                notes.append(
                    f"In {quoted(name)}, spellings of {which} that differ only in letter case, spaces, "
                    "a final full stop or number format were merged."
                )
        return notes

    def sha256(self) -> str:
        return self._reader.sha256()

    def _value_labels(self, column: str) -> Mapping[str, str]:
        return self._reader.value_labels.get(self._positions[column][0], {})

    @contextmanager
    def _locating(self, column: str) -> Iterator[None]:
        from roc_report.dataset.columns import BadCell

        try:
            yield
        except BadCell as cell:
            raise refuse(self.locate(cell.row), f"column {quoted(column)} {cell.finding}") from None


def _with_value_labels(labels: Labels, words: Mapping[str, str]) -> Labels:
    names = [words.get(key(code), code) for code in labels.names]
    uses = Counter(map(key, names))
    distinct = [
        name if uses[key(name)] == 1 else f"{name} ({code})" for name, code in zip(names, labels.names, strict=True)
    ]
    return Labels(labels.codes, distinct, {key(code): place for place, code in enumerate(labels.names)})
