"""Text to numbers, a whole column at a time."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roc_report.dataset.arrow import Cells, flags, from_numpy, matches, to_numpy
from roc_report.dataset.spelling import NUMBER, OTHER_MARK, TWO_WAYS, Notation
from roc_report.stats.arrays import Flags, Floats, Ints

DECIMAL_COMMAS = "Commas in numbers were read as decimal marks."
THOUSANDS = "Thousands separators in numbers were removed."
_TRIAL_CELLS = 2000
_NULL = pa.nulls(1, pa.string())[0]


class Parsed(NamedTuple):
    values: Floats
    """NaN where the cell is missing, is no number, or is in doubt."""
    plain: Cells
    """The numbers with a decimal point and no grouping."""
    notes: frozenset[str] = frozenset()


def _holds(cells: Cells, text: str) -> bool:
    return bool(pc.any(pc.match_substring(cells, text)).as_py())


def _floats(cells: Cells) -> Floats | None:
    try:
        values = to_numpy(cells, np.float64, np.nan)
    except pa.ArrowInvalid:
        return None
    # Arrow also takes "nan" and "inf" for numbers.
    return values if np.count_nonzero(np.isfinite(values)) == len(cells) - cells.null_count else None


def parse_plain(cells: Cells, notation: Notation, markers: Cells) -> tuple[Parsed, list[str]] | None:
    """The quick way, for a column of nothing but ungrouped numbers and `markers`. Also gives the markers it met."""
    # Arrow is slow to fail, so a column of text is told by its start.
    if len(cells) > _TRIAL_CELLS and parse_plain(cells.slice(0, 100), notation, markers) is None:
        return None
    if notation.decimal != "." and _holds(cells, "."):
        return None
    if notation.decimal != "," and (values := _floats(cells)) is not None:
        return Parsed(values, cells), []
    cells = pc.ascii_trim_whitespace(cells)
    absent = pc.is_in(pc.ascii_lower(cells), value_set=markers)
    met = pc.unique(cells.filter(absent)).to_pylist()
    if met:
        cells = pc.if_else(absent, _NULL, cells)
    commas = notation.decimal == "," and _holds(cells, ",")
    if commas:
        cells = pc.replace_substring(cells, ",", ".")
    values = _floats(cells)
    return None if values is None else (Parsed(values, cells, frozenset([DECIMAL_COMMAS] * commas)), met)


def parse_any(keys: Cells, counts: Ints, notation: Notation) -> tuple[Parsed, Flags]:
    """Reads what can be read of distinct cells, which occur `counts` times. Also flags all that look like numbers."""
    fits = {mark: matches(keys, pattern) & (counts > 0) for mark, pattern in NUMBER.items()}
    numeric = fits["."] | fits[","]
    if not numeric.any():
        return Parsed(np.full(len(keys), np.nan), keys), numeric
    two_ways = matches(keys, TWO_WAYS) & numeric
    shows = {mark: fits[mark] & ~fits[other] for mark, other in OTHER_MARK.items()}
    usual = two_ways & flags(pc.match_substring(keys, notation.decimal or "?"))
    votes = {mark: counts[shows[mark] | (usual & (mark == notation.decimal))].sum() for mark in OTHER_MARK}
    mark = notation.decimal or "."
    if not notation.declared and votes[OTHER_MARK[mark]] > votes[mark]:
        mark = OTHER_MARK[mark]

    if mark == notation.decimal:
        settled = usual | bool(notation.thousands) | (mark == "." and shows[mark].any())
    else:
        settled = ~usual & shows[mark].any()
    readable = fits[mark] & (settled | ~two_ways)
    written = pc.if_else(from_numpy(readable), keys, _NULL)
    plain = pc.replace_substring_regex(written, f"[{OTHER_MARK[mark]} '’]", "")
    notes = [THOUSANDS] * (not plain.equals(written)) + [DECIMAL_COMMAS] * _holds(plain, ",")
    plain = pc.replace_substring(plain, ",", ".")
    return Parsed(to_numpy(plain, np.float64, np.nan), plain, frozenset(notes)), numeric
