"""One loaded column, read as numbers or as labels."""

from collections import Counter
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roc_report import limits
from roc_report.dataset import arrow
from roc_report.dataset.arrow import EXACT_INTEGERS, Cells
from roc_report.dataset.labels import Labels
from roc_report.dataset.levels import Levels, Rules
from roc_report.dataset.parsing import Parsed, parse_plain
from roc_report.dataset.spelling import POINT, key
from roc_report.errors import InputError, quoted, refuse
from roc_report.stats.arrays import Flags, Floats


class Column:
    def __init__(self, cells: Cells, rules: Rules) -> None:
        kind = cells.type
        self.cells, self.rules = cells, rules if arrow.is_text(kind) else rules._replace(notation=POINT)
        self.notes: set[str] = set()
        self.markers_met: set[str] = set()
        self._plain: Floats | None = None
        """The values, where every cell is a plain number or missing. No `levels` are needed then."""
        if pa.types.is_integer(kind) or kind in (pa.float64(), pa.null()):
            self._take(Parsed(arrow.to_numpy(cells, np.float64, np.nan), cells, [], []))
        elif arrow.is_string(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
            # Through text: widened directly, a stored 0.1 would be 0.10000000149, and so above a cutoff of 0.1.
            self._take(
                parse_plain(
                    cells if kind == pa.string() else cells.cast(pa.string()), self.rules.notation, rules.markers.texts
                )
            )
        if self._plain is None and arrow.is_text(kind) and len(cells[:200].unique()) <= limits.CATEGORY_LEVELS:
            # A byte for each row, in place of its text.
            self.cells = pa.DictionaryArray.from_arrays(arrow.from_numpy(self.levels.codes), self.levels.shown)

    def _take(self, parsed: Parsed | None) -> None:
        if parsed is None:
            return
        values, rules = parsed.values, self.rules
        self.notes.update(parsed.notes)
        self.markers_met.update(parsed.markers)
        for number, marker in rules.markers.numbers.items():
            if (marked := values == number).any():
                values = np.where(marked, np.nan, values)
                self.markers_met.add(marker)
        largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
        if largest <= limits.MAGNITUDE:
            self._plain, values.flags.writeable = values, False
            # The text takes much memory, and only labels need it. Measurements with many values will not be labels.
            as_typed = rules.exact or rules.apart or rules.names_subjects or largest >= EXACT_INTEGERS
            start = np.sort(values[:200])
            if not as_typed and np.count_nonzero(start[1:] > start[:-1]) >= limits.CATEGORY_LEVELS:
                self.cells, self.rules = arrow.from_numpy(values), rules._replace(notation=POINT)

    @cached_property
    def levels(self) -> Levels:
        levels = Levels(self.cells, self.rules)
        self.notes.update(levels.parsed.notes)
        self.markers_met.update(
            levels.shown.filter(arrow.from_numpy(~levels.labelled & (levels.counts > 0))).to_pylist()
        )
        if self.rules.detection_limit and not levels.is_text and (beyond := levels.limits & levels.present).any():
            below = "half the limit" if self.rules.detection_limit == "half" else "the limit"
            self.notes.add(
                f"Values of {quoted(self.rules.name)} beyond a detection limit: {levels.counts[beyond].sum():,}. "
                f"Those below one were read as {below}, and those above as the limit."
            )
        return levels

    @property
    def is_plain(self) -> bool:
        return self._plain is not None

    @property
    def holds_words(self) -> bool:
        """Stray text among numbers does not count: it is an error."""
        return self._plain is None and self.levels.is_text

    @property
    def is_text(self) -> bool:
        """True for categories: words, or numbers that all have value labels."""
        words = self.rules.value_labels
        return self.holds_words or bool(words and self.labels.aliases and self.labels.aliases.keys() <= words.keys())

    @property
    def repeats(self) -> bool:
        """Whether any cell recurs. Far quicker than `labels`, for a column of identifiers."""
        if self._plain is not None:
            return not (np.diff(np.sort(self._plain)) > 0).all()
        return len(pc.unique(pc.utf8_lower(pc.utf8_trim_whitespace(arrow.as_text(self.cells))))) < len(self.cells)

    @property
    def gaps(self) -> Flags:
        if self._plain is not None:
            return np.isnan(self._plain)
        return ~self.levels.labelled[self.levels.codes] if arrow.is_text(self.cells.type) else arrow.blank(self.cells)

    @cached_property
    def values(self) -> Floats:
        """NaN where a cell is missing, or cannot be read."""
        return self.levels.values[self.levels.codes] if self._plain is None else self._plain

    @cached_property
    def has_fractions(self) -> bool:
        return bool(float(self.values[0]) % 1 > 0 or (self.values > np.floor(self.values)).any())

    @cached_property
    def labels(self) -> Labels:
        labels, words = self.levels.labels(), self.rules.value_labels
        if not words:
            return labels
        names = {code: words.get(key(code), code) for code in labels.names}
        uses = Counter(map(key, names.values()))
        distinct = [name if uses[key(name)] == 1 else f"{name} ({code})" for code, name in names.items()]
        return replace(labels, names=distinct, aliases={key(code): place for place, code in enumerate(names)})

    def bad_cell(self, row: int, finding: str) -> InputError:
        cell = self.levels.shown[self.levels.codes[row]].as_py()
        return refuse(self.rules.locate(row), f"column {quoted(self.rules.name)} has {quoted(cell)}, {finding}")
