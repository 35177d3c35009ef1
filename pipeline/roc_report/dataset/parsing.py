"""Text to numbers, a whole column at a time."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roc_report.dataset.arrow import Cells, from_numpy, matches, to_numpy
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
    notes: list[str]
    markers: list[str]
    """The markers of a missing value that were met."""


def parse_any(keys: Cells, counts: Ints, notation: Notation) -> tuple[Parsed, Flags]:
    """Reads what can be read of distinct cells, which occur `counts` times. Also flags all that look like numbers."""
    fits = {mark: matches(keys, pattern) & (counts > 0) for mark, pattern in NUMBER.items()}
    numeric = fits["."] | fits[","]
    shows = {mark: fits[mark] & ~fits[other] for mark, other in OTHER_MARK.items()}
    mark = notation.decimal or "."
    if not notation.declared and counts[shows[OTHER_MARK[mark]]].sum() > counts[shows[mark]].sum():
        mark = OTHER_MARK[mark]
    readable, other = fits[mark], OTHER_MARK[mark]
    if not notation.declared and (two_ways := matches(keys, TWO_WAYS) & numeric).any():
        marked, expected = matches(keys, f"[{mark}]") & numeric, mark == notation.decimal
        # Beside 984, another column's word is not enough to make 1.076 a fraction.
        hundreds = notation.borrowed and (matches(keys, "^[1-9][0-9]{2}$") & numeric).any()
        as_fractions = shows[mark].any() or (expected and not hundreds)
        shows_groups = (shows[mark] & matches(keys, f"[{other}]")).any()
        as_thousands = shows_groups or (expected and notation.groups and not marked.any())
        readable = readable & (~two_ways | np.where(marked, as_fractions, as_thousands))
    written = pc.if_else(from_numpy(readable), keys, _NULL)
    plain = pc.replace_substring_regex(written, f"[{other} '’]", "")
    notes = [THOUSANDS] * (not plain.equals(written)) + [DECIMAL_COMMAS] * _holds(plain, ",")
    plain = pc.replace_substring(plain, ",", ".")
    return Parsed(to_numpy(plain, np.float64, np.nan), plain, notes, []), numeric


def parse_plain(cells: Cells, notation: Notation, markers: Cells) -> Parsed | None:
    """A short cut past `parse_any`, for a column of nothing but ungrouped numbers and `markers`."""
    # Arrow is slow to fail, so a column of text is told by its start.
    if (
        len(cells) > _TRIAL_CELLS
        and parse_plain(cells.slice(0, 100), notation._replace(borrowed=False), markers) is None
    ):
        return None
    if notation.decimal != "." and _holds(cells, "."):
        return None
    met, commas = [], notation.decimal == "," and _holds(cells, ",")
    if commas or (values := _floats(cells)) is None:
        cells = pc.ascii_trim_whitespace(cells)
        absent = pc.is_in(pc.ascii_lower(cells), value_set=markers)
        met, cells = pc.unique(cells.filter(absent)).to_pylist(), pc.if_else(absent, _NULL, cells)
        cells = pc.replace_substring(cells, ",", ".") if commas else cells
        if (values := _floats(cells)) is None:
            return None
    if notation.borrowed and 100 <= np.fmax.reduce(values, initial=0) < 1000 and _may_be_thousands(cells):
        return None
    return Parsed(values, cells, [DECIMAL_COMMAS] * commas, met)


def _may_be_thousands(cells: Cells) -> bool:
    return bool(0 < matches(cells, TWO_WAYS).sum() == matches(cells, "[.]").sum() < len(cells) - cells.null_count)


def _holds(cells: Cells, text: str) -> bool:
    return bool(pc.any(pc.match_substring(cells, text)).as_py())


def _floats(cells: Cells) -> Floats | None:
    try:
        values = to_numpy(cells, np.float64, np.nan)
    except pa.ArrowInvalid:
        return None
    # Arrow also takes "nan" and "inf" for numbers.
    return values if np.count_nonzero(np.isfinite(values)) == len(cells) - cells.null_count else None
