"""A table's columns by name, whatever they were read from."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import pyarrow as pa

from roc_report.config.source import Source
from roc_report.dataset.columns import Column
from roc_report.dataset.formats.reader import Reader
from roc_report.dataset.headings import holds_subjects_codes, may_name_a_subject, names_a_group, names_an_identifier
from roc_report.dataset.labels import label_key
from roc_report.dataset.levels import Markers, Rules
from roc_report.dataset.spelling import Notation, key, tidy
from roc_report.errors import Problems, listed, quoted, refuse, suggestion
from roc_report.workers import Workers


class Table:
    """Knows its header once opened. A column is loaded when it is first needed, but many at once are quicker."""

    def __init__(self, reader: Reader, source: Source) -> None:
        self.name, self.reader, self.source = reader.name, reader, source
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, heading in enumerate(reader.headings):
            if heading is not None:
                self._positions[tidy(heading) or f"unnamed column {position + 1}"].append(position)
        # A join repeats its key, which must not stop `all`.
        self.header = [name for name, at in self._positions.items() if len(at) == 1 or not names_an_identifier(name)]
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for name in self._positions:
            self._spellings[key(name)].append(name)
        self._columns: dict[str, Column] = {}
        self._apart: dict[str, set[str]] = {}
        self.subjects: set[str] = set()
        """The columns whose labels name people."""
        missing = source.missing if isinstance(source.missing, dict) else {}
        self._missing = {name: missing[typed] for name, typed in self._listed_under("missing", missing).items()}
        self._exact = self._listed_under("exact", source.exact)

    def _listed_under(self, setting: str, columns: Iterable[str]) -> dict[str, str]:
        """An inherited setting may name columns that this table lacks."""
        found, problems = {}, Problems()
        for typed in columns if setting in self.source.model_fields_set else filter(self.has, columns):
            with problems.gathering():
                found[self.find(typed, self.reader.place)] = typed
        problems.raise_any()
        return found

    def _names(self, typed: str) -> list[str]:
        return [tidy(typed)] if tidy(typed) in self._positions else self._spellings.get(key(typed), [])

    def has(self, typed: str) -> bool:
        return sum(len(self._positions[name]) for name in self._names(typed)) == 1

    def find(self, typed: str, place: str) -> str:
        """The header's name for a column as it is typed in a config."""
        if not (names := self._names(typed)):
            raise refuse(place, f"no column {quoted(typed)} in {self.name}. {suggestion(typed, self.header)}")
        if len(positions := [position + 1 for name in names for position in self._positions[name]]) > 1:
            finding = f"columns {listed(positions, str)} share the name {quoted(typed)}. Rename all but one."
            raise refuse(self.reader.header_place, finding)
        return names[0]

    def keep_apart(self, column: str, labels: Iterable[str]) -> None:
        """Labels that a config lists side by side differ, however alike they are spelt."""
        alike = defaultdict(set)
        for label in labels:
            alike[label_key(label)].add(tidy(label))
        apart = {label for spellings in alike.values() if len(spellings) > 1 for label in spellings}
        if not apart <= self._apart.setdefault(column, set()):
            self._apart[column] |= apart
            self._columns.pop(column, None)

    def order(self, column: str) -> list[str] | None:
        return self.reader.order(self._positions[column][0])

    def is_identifier(self, column: str) -> bool:
        return names_an_identifier(column) or column in self.reader.index

    def subject_columns(self) -> list[str]:
        """Those that could say whose each row is: by their names or, among the first, by codes such as P001."""
        first = [name for name in self.header[:3] if not names_a_group(name)]
        coded = [name for name in first if holds_subjects_codes(self.reader.first_cells(self._positions[name][0]))]
        return [name for name in self.header if (name in coded or may_name_a_subject(name)) and self.has(name)]

    @property
    def size(self) -> int:
        return self.reader.size or len(self[self.header[0]].cells)

    def __getitem__(self, column: str) -> Column:
        self.load([column])
        return self._columns[column]

    def blank_column(self) -> Column:
        return Column(pa.nulls(self.size), Rules("", self.reader.locate))

    def glance_at(self, columns: Sequence[str]) -> list[Column]:
        """These columns, without adding them to those that `notes` tell of."""
        before = dict(self._columns)
        self.load(columns)
        found, self._columns = [self._columns[name] for name in columns], before
        return found

    def load(self, columns: Iterable[str]) -> None:
        if not (names := {self._positions[name][0]: name for name in columns if name not in self._columns}):
            return
        rules = self._rules()

        def column(position: int) -> Column:
            return Column(batch.pop(position), rules(names[position]))

        for batch in self.reader.load(list(names)):
            positions, workers = list(batch), Workers.for_rows(self.reader.size)
            self._columns.update(zip(map(names.__getitem__, positions), workers.map(column, positions), strict=True))

    def _rules(self) -> Callable[[str], Rules]:
        source, locate = self.source, self.reader.locate
        notation = Notation(source.decimal, declared=True) if source.decimal else self.reader.notation()
        everywhere = source.missing if isinstance(source.missing, list) else []
        usual = Markers(everywhere)

        def rules(name: str) -> Rules:
            markers, words = usual, self.reader.value_labels.get(self._positions[name][0], {})
            if name in self._missing or words:
                typed = set(map(key, self._missing.get(name, everywhere)))
                markers = Markers([*typed, *(code for code, word in words.items() if key(word) in typed)])
            exact, apart, subjects = name in self._exact, self._apart.get(name, ()), name in self.subjects
            return Rules(name, locate, notation, markers, words, exact, apart, subjects, source.detection_limit)

        return rules

    def notes(self) -> list[str]:
        """How the table was read, and what was left out."""
        columns = self._columns.values()
        notes = [*dict.fromkeys(self.reader.notes), *sorted({note for column in columns for note in column.notes})]
        return [*notes, *self._missing_notes()]

    def _missing_notes(self) -> Iterator[str]:
        """A marker that the config gives for some columns is a value in the others, so its columns are named."""
        met = {name: markers for name, column in self._columns.items() if (markers := column.markers_met - {""})}
        if everywhere := {marker for name in met.keys() - self._missing for marker in met[name]}:
            yield f"Read as missing: {listed(sorted(everywhere))}."
        columns = defaultdict(list)
        for name in filter(met.__contains__, self._missing):
            columns[listed(sorted(met[name]))].append(name)
        yield from (f"Read as missing in {listed(names)}: {markers}." for markers, names in columns.items())

    def sha256(self) -> str:
        return self.reader.sha256()
