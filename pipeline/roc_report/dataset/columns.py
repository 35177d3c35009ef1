"""One loaded column, read as numbers or as labels."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roc_report import limits
from roc_report.dataset import arrow
from roc_report.dataset.arrow import EXACT_INTEGERS, Cells, flags, from_numpy, matches, texts, to_numpy
from roc_report.dataset.labels import Labels
from roc_report.dataset.parsing import parse_any, parse_plain
from roc_report.dataset.spelling import FINAL_STOP, MISSING, TWO_WAYS, Notation, key, number_name, tidy
from roc_report.errors import quoted
from roc_report.stats.arrays import Flags, Floats, Ints

POINT = Notation(".", ",", declared=True)
_BEYOND_LIMIT = r"^[<>≤≥]"
_RANGE = r"^([0-9]+) ?(?:\+|(?:-|–|to) ?[0-9]+|or more)$"
_QUANTITY = (
    r"""^(?:-?[$€£¥'(]|=")+ ?-?[0-9.,]+[)"]?$"""  # $12, (12), ="12"
    r"|^-?[0-9., ]+[-%$€£*]+$"  # 12%, 12-, 12*
    r"|^-?[0-9]+[.,][0-9]+ ?[a-zµμ°][^0-9]*$"  # 1.5 mg
)
_MOST_NUMBERED_LEVELS = 10
_OR_MISSING = "or list it under dataset.missing if it means that there is no value."


class BadCell(Exception):
    def __init__(self, row: int, finding: str) -> None:
        self.row, self.finding = row, finding


class Markers:
    """The usual markers of a missing value, and the config's own."""

    def __init__(self, extra: Iterable[str] = ()) -> None:
        keys = {key(marker) for marker in extra}
        self.texts = texts(sorted(MISSING | keys))
        self.numbers: dict[float, str] = {}
        for marker in sorted(keys):
            with suppress(ValueError):
                self.numbers[float(number_name(marker) or marker)] = marker


class Column:
    def __init__(self) -> None:
        self.notes: set[str] = set()
        self.markers_met: set[str] = set()
        self.merged: list[str] = []
        """The labels that had several spellings, once `labels` has run."""

    def numbers(self) -> Floats:
        raise NotImplementedError

    def labels(self) -> Labels:
        raise NotImplementedError

    def is_text(self) -> bool:
        return False

    def _marked(self, values: Floats, markers: Markers) -> Flags:
        marked = np.zeros(len(values), np.bool_)
        for number, marker in markers.numbers.items():
            if (same := values == number).any():
                marked |= same
                self.markers_met.add(marker)
        return marked


class NumberColumn(Column):
    def __init__(self, values: Floats, markers: Markers, spelt: Cells = None) -> None:
        super().__init__()
        if markers.numbers:
            values = np.where(self._marked(values, markers), np.nan, values)
        self._values, self._markers = values, markers
        self._largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
        # Labels need the text only for what floats lose: a long identifier's last digits, and 1 against 1.0.
        start = values[:100]
        needs_text = spelt is not None and (self._largest >= EXACT_INTEGERS or not (start > np.floor(start)).any())
        self._spelt = spelt if needs_text else None

    def numbers(self) -> Floats:
        if self._largest > limits.MAGNITUDE:
            row = int(np.argmax(np.abs(self._values) > limits.MAGNITUDE))
            raise BadCell(row, _too_large(self._values[row], self._values[row]))
        return self._values

    def labels(self) -> Labels:
        cells = from_numpy(self._values) if self._spelt is None else self._spelt
        column = TextColumn(cells, POINT, self._markers)
        labels = column.labels()
        self.merged = column.merged
        return labels


class TextColumn(Column):
    """Any column, as its distinct cells (levels) and a code for each row. All the work is done on the levels."""

    def __init__(self, cells: Cells, notation: Notation, markers: Markers, names_subjects: bool = False) -> None:
        super().__init__()
        self._names_subjects = names_subjects
        encoded = arrow.whole(cells).dictionary_encode()
        written = pa.concat_arrays([_as_text(encoded.dictionary), texts([""])])
        self._written = pc.coalesce(written, written[-1])
        codes = to_numpy(encoded.indices, np.int32, len(written) - 1)
        self._counts = np.bincount(codes, minlength=len(written))
        self._codes = codes.astype(np.min_scalar_type(-len(written)))

        if matches(self._written, "[^ -~]|  ").any():
            self._shown = texts([tidy(level) for level in self._written.to_pylist()])
            self._keys = texts([key(level) for level in self._shown.to_pylist()])
        else:
            self._shown = pc.ascii_trim_whitespace(self._written)
            self._keys = pc.ascii_lower(self._shown)
        marked = flags(pc.is_in(self._keys, value_set=markers.texts))
        self.markers_met.update(self._shown.filter(from_numpy(marked & (self._counts > 0))).to_pylist())
        self._counts[marked] = 0

        if plain := parse_plain(self._keys, notation, markers.texts):
            self._parsed, self._numeric = plain[0], self._counts > 0
        else:
            self._parsed, self._numeric = parse_any(self._keys, self._counts, notation)
        self.notes |= self._parsed.notes
        self._counts[self._marked(self._parsed.values, markers)] = 0
        self._present = self._counts > 0
        self._numeric &= self._present
        self._values = np.where(self._present, self._parsed.values, np.nan)

    def _truth(self) -> Floats | None:
        """Each level as 1 or 0, if the column holds nothing but true and false."""
        values = self._values.copy()
        for value, word in enumerate(["false", "true"]):
            values[flags(pc.is_in(self._keys, value_set=texts([word]))) & self._present] = value
        return values if np.isin(values[self._present], [0, 1]).all() else None

    def is_text(self) -> bool:
        """Beside a few numbers, words are levels if they go on counting ("3+") or are the larger part."""
        words = self._present & ~self._numeric
        if not words.any() or self._truth() is not None:
            return False
        words &= ~matches(self._keys, _QUANTITY)
        if not self._numeric.any():
            return bool(2 * words.sum() >= self._present.sum())
        numbers = np.unique(self._values[self._numeric], equal_nan=False)
        if self._counts[words].sum() < 2 or len(numbers) > _MOST_NUMBERED_LEVELS:
            return False
        levels = set(self._keys.filter(from_numpy(words)).to_pylist())
        if all((span := re.match(_RANGE, level)) and float(span[1]) > numbers[-1] for level in levels):
            return True
        named = sum(not re.match(_BEYOND_LIMIT, level) for level in levels)
        return named > len(numbers) and bool(4 * self._counts[words].sum() >= self._counts[self._numeric].sum())

    def numbers(self) -> Floats:
        truth = self._truth()
        values = self._values if truth is None else truth
        bad = self._present & ~(np.abs(values) <= limits.MAGNITUDE)
        if bad.any():
            row = int(np.argmax(bad[self._codes]))
            others = self._counts[bad].sum() - 1
            more = f" The column has {others:,} more like it." if others and not self.is_text() else ""
            raise BadCell(row, self._fault(self._codes[row]) + more)
        return np.asarray(values[self._codes])

    def _fault(self, level: int) -> str:
        text, cell = self._keys[level].as_py(), self._shown[level].as_py()
        has = f"has {quoted(cell)}"
        if self.is_text():
            return f"holds text, such as {quoted(cell)}, where numbers are needed. Use a column of numbers."
        if re.fullmatch(r"[-+]?(inf|infinity|∞)", text):
            return _too_large(cell, np.inf)
        if not np.isnan(self._values[level]):
            return _too_large(cell, self._values[level])
        if re.match(TWO_WAYS, text):
            return (
                f"{has}, which reads two ways: as {text.replace(',', '.')} or as {re.sub('[.,]', '', text)}. "
                'Set dataset.decimal to "." or ",".'
            )
        if self._numeric[level]:
            return f"{has}, whose decimal mark is not the one in use. Use one mark throughout, or set dataset.decimal."
        if re.match(_BEYOND_LIMIT, text):
            return f"{has}, a limit and not a number. Put the number to use in its place, {_OR_MISSING}"
        if re.match(_QUANTITY, text):
            return f"{has}, a number with a unit or sign attached. Leave only the number in each cell."
        return f"{has}, which is not a number. Correct it, {_OR_MISSING}"

    def labels(self) -> Labels:
        levels = np.flatnonzero(self._present)
        values = self._values[levels]
        # Subjects 3.1 and 3.10 are two people.
        is_number = np.isfinite(values) & ((values == np.floor(values)) | (not self._names_subjects))
        names = self._shown.take(from_numpy(levels))
        keys = pc.replace_substring_regex(self._keys.take(from_numpy(levels)), FINAL_STOP, r"\1")
        if is_number.any():
            mask, spelt = from_numpy(is_number), self._number_names(levels[is_number])
            names, keys = (pc.replace_with_mask(column, mask, spelt) for column in (names, keys))

        # Within a label the commonest spelling comes first, and is the one shown.
        ranks = [from_numpy(np.where(is_number, values, np.inf)), keys, from_numpy(-self._counts[levels]), names]
        ranked = pa.Table.from_arrays(ranks, names=list("abcd"))
        order = pc.sort_indices(ranked, sort_keys=[(name, "ascending") for name in ranked.column_names])
        keys = keys.take(order)
        first = np.ones(len(levels), np.bool_)
        first[1:] = flags(pc.not_equal(keys[1:], keys[:-1]))
        shown = names.take(order).filter(from_numpy(first)).to_pylist()
        groups = np.cumsum(first) - 1
        self.merged = [shown[group] for group in np.unique(groups[~first])]

        lookup: Ints = np.full(len(self._present), -1, np.min_scalar_type(-len(shown) - 1))
        lookup[levels[to_numpy(order, np.int64)]] = groups
        return Labels(lookup[self._codes], shown)

    def _number_names(self, levels: Ints) -> Cells:
        values = self._values[levels]
        short = (np.abs(values) < EXACT_INTEGERS) & (values == np.floor(values))
        names = from_numpy(np.where(short, values, 0).astype(np.int64)).cast(pa.string())
        others = self._parsed.plain.take(from_numpy(levels[~short])).to_pylist()
        return pc.replace_with_mask(names, from_numpy(~short), texts([number_name(text) or text for text in others]))


def _too_large(cell: object, value: float) -> str:
    size = "infinite" if np.isinf(value) else f"larger than {limits.MAGNITUDE:g}"
    return f"has {quoted(cell)}, which is {size}. Correct it, {_OR_MISSING}"


def _as_text(levels: Cells) -> Cells:
    if pa.types.is_boolean(levels.type):
        return pc.ascii_upper(levels.cast(pa.string()))
    if pa.types.is_timestamp(levels.type):
        return pc.replace_substring_regex(levels.cast(pa.string()), r" 00:00:00(\.0+)?$|\.0+$", "")
    if pa.types.is_duration(levels.type):
        return texts([f"{count} {levels.type.unit}" for count in levels.cast(pa.int64()).to_pylist()])
    try:
        return levels.cast(pa.string())
    except pa.ArrowInvalid:
        return arrow.from_values(levels.to_pylist())


def read_column(cells: Cells, notation: Notation, markers: Markers, names_subjects: bool = False) -> Column:
    kind = cells.type
    if names_subjects and arrow.is_string(kind.value_type if pa.types.is_dictionary(kind) else kind):
        return TextColumn(cells, notation, markers, names_subjects)
    if arrow.is_string(kind):
        if not (plain := parse_plain(cells, notation, markers.texts)):
            return TextColumn(cells, notation, markers)
        column = NumberColumn(plain[0].values, markers, plain[0].plain)
        column.notes |= plain[0].notes
        column.markers_met.update(plain[1])
        return column
    if pa.types.is_dictionary(kind):
        if arrow.is_string(kind.value_type):
            return TextColumn(cells, notation, markers)
        return read_column(cells.cast(kind.value_type), notation, markers)
    if isinstance(kind, pa.BaseExtensionType):
        return read_column(arrow.whole(cells).storage, notation, markers)
    if pa.types.is_nested(kind):
        raise BadCell(0, "holds lists or records. Use a column with one value in each row.")
    if pa.types.is_decimal(kind) or kind in (pa.float32(), pa.float16()):
        # Widened directly, a stored 0.1 would be 0.10000000149, and so above a cutoff of 0.1.
        return read_column(cells.cast(pa.string()), POINT, markers)
    if pa.types.is_integer(kind) or kind in (pa.float64(), pa.null()):
        values = to_numpy(cells, np.float64, np.nan)
        rounded = pa.types.is_integer(kind) and (np.abs(values) >= EXACT_INTEGERS).any()
        return NumberColumn(values, markers, cells if rounded else None)
    return TextColumn(cells, notation, markers)
