"""Every doubt about a column, in one table: when it arises, how it is known, and what users are told."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from roc_report.dataset.dates import looks_like_a_date
from roc_report.dataset.headings import may_name_a_measurement
from roc_report.dataset.labels import distinct
from roc_report.dataset.levels import Levels
from roc_report.dataset.non_measurements import is_serial, stray_code
from roc_report.dataset.spelling import QUANTITY, TOTAL, TWO_WAYS, key
from roc_report.errors import listed
from roc_report.limits import CATEGORY_LEVELS, MAGNITUDE
from roc_report.stats.arrays import Flags, Floats

if TYPE_CHECKING:
    from roc_report.dataset.rows import UsedRows
    from roc_report.dataset.variables import Variable

Use = Literal["cells", "numbers", "labels", "counted", "swept", "swept numbers", "swept text"]
"""Text cells read as numbers; any column read as numbers, or as labels; each column of a table with `count`.

A swept column is one that `all` or a pattern takes: a doubt leaves it out, where the others refuse the data.
"""
Test = Callable[["Variable", "UsedRows"], Any]
"""Gives the rows in doubt, or a verdict on the whole column. The rows in use are known from "counted" on."""

_CORRECT = "Correct it, or list it under dataset.missing if it means that there is no value."
_TEXT = "and other text, where numbers are needed. Use a column of numbers."
_INFINITE = "^[-+]?(inf|infinity|∞)$"
_NOT_DETECTED = r"^(b[dq]l|b?l?lo[dq]|blq|not detect|undetect|below )"
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1 ?)+")
_CONTACT = re.compile(r"\S+@\S+\.\w+|https?://.*")
_MARGIN = (
    rf"^[(_]*({TOTAL}|alle?|tous|todos|ensemble|both|any|combined|pooled)([\W_]|$)|[\W_]({TOTAL})\W*$|^[\x{{3c3}}∑]$"
)
_SURELY_TOTAL = r"^grand totals?$|^(sub-? ?)?totals? (of|for) |.{5,} (sub-?)?total$"
"""An operation may be total, subtotal or near total."""


def _cells(test: Callable[[Levels], Flags]) -> Test:
    return lambda x, _: np.concatenate(
        [np.zeros(len(part.cells), bool) if part.is_plain else test(part.levels)[part.levels.codes] for part in x.parts]
    )


def _kept(x: "Variable", rows: Any) -> NDArray[Any]:
    """False or zero in the rows that are not to be judged."""
    return np.asarray(rows if x.kept is None else rows * x.kept)


def _codes(x: "Variable", _: object) -> Flags | bool:
    code = None if x.exact or x.order else stray_code(x.values if x.kept is None else x.values[x.kept])
    return code is not None and _kept(x, x.values == code)


def _genotypes(x: "Variable", _: object) -> Flags | bool:
    labels = x.stored_labels
    recased = [code for code, its in labels.merged.items() if len({each.rstrip(".") for each in its}) > 1]
    return bool(recased) and labels.among([code for code in recased if _GENOTYPE.fullmatch(key(labels.names[code]))])


def _subtotals(x: "Variable", used: "UsedRows") -> Flags | bool:
    """Rows marked as totals, or left blank as SQL's ROLLUP does, whose counts repeat the others' in each class."""
    if x.exact:
        return False
    weights = _kept(x, used.counts)[used.row]
    # Beside a word, the counts need only be close: small ones are often rounded or withheld.
    for marked, slack in ((_cells(lambda cells: cells.like(_MARGIN) & cells.present)(x, used), 0.05), (x.gaps, 0)):
        rows = marked[used.row]
        totals, others = (np.bincount(used.cases.positive, weights * part, 2) for part in (rows, ~rows))
        if others.all() and any(np.allclose(totals, times * others, rtol=slack) for times in (1, 2, 3)):
            return _kept(x, marked)
    return _kept(x, _cells(lambda cells: cells.like(_SURELY_TOTAL))(x, used))


def _named_as_identifier(x: "Variable", used: "UsedRows") -> bool:
    """Two values identify nobody: `student` and `telephone` may be yes or no."""
    name = x.main.rules.name
    if not used.data.main.is_identifier(name) or (may_name_a_measurement(name) and x.main.has_fractions):
        return False
    return len(x.main.cells[:200].unique()) > 3 or np.count_nonzero(used.holders(x.stored_labels)) != 2


def _serial_numbers(x: "Variable", used: "UsedRows") -> bool:
    """Judged by the main table's values: one for each subject, if they are the subject's."""
    values = x.main.values
    # Counted rows list each value once, as if it were dealt out.
    if x.main.has_fractions or used.counts is not None:
        return False
    if used.people:
        own = used.row < len(values)
        codes, held = used.people.codes[own], values[used.row[own]]
        first = np.sort(np.unique(codes, return_index=True)[1])
        values = held[first] if len(distinct(held)) <= len(first) else values
    return is_serial(values[np.isfinite(values)])


def _are_dates(values: Floats) -> bool:
    return len(values) > 0 and all(value > 1e7 and looks_like_a_date(f"{value:.0f}") for value in values)


def _mostly(x: "Variable", is_such: Callable[[str], object]) -> bool:
    names = x.stored_labels.names[:: len(x.stored_labels.names) // 50 + 1]
    return 2 * sum(map(bool, map(is_such, names))) > len(names)


def _many_labels(x: "Variable", used: "UsedRows") -> bool:
    return bool(np.count_nonzero(used.holders(x.stored_labels)) > min(CATEGORY_LEVELS, max(12, used.cases.n / 10)))


def _personal_labels(x: "Variable", used: "UsedRows") -> bool:
    """A category with a rare level has others that are shared. Names and remarks have not."""
    holders = used.holders(x.stored_labels)
    lone, shared = np.count_nonzero(holders == 1), np.count_nonzero(holders > 1)
    return bool(lone > (shared if shared > 1 else 0))


DOUBTS: list[tuple[Use, Test, str]] = [
    ("cells", _cells(lambda x: x.unread & x.is_text & ~x.numeric), _TEXT),
    ("cells", _cells(lambda x: np.isinf(x.values) | (x.unread & x.like(_INFINITE))), f"which is infinite. {_CORRECT}"),
    ("cells", _cells(lambda x: np.abs(x.values) > MAGNITUDE), f"which is larger than {MAGNITUDE:g}. {_CORRECT}"),
    (
        "cells",
        _cells(lambda x: x.unread & x.like(TWO_WAYS)),
        'which reads two ways: its mark may be decimal, or may group thousands. Set dataset.decimal to "." or ",".',
    ),
    (
        "cells",
        _cells(lambda x: x.unread & x.numeric),
        "whose decimal mark is not the one in use. Use one mark throughout, or set dataset.decimal.",
    ),
    (
        "cells",
        _cells(lambda x: x.unread & (x.limits | x.like(_NOT_DETECTED))),
        "a limit and not a number. With dataset.detection_limit set to half or limit, <0.5 is read as 0.25 or as 0.5. "
        "Write each such cell in that way: to make them missing would drop the most extreme cases.",
    ),
    (
        "cells",
        _cells(lambda x: (x.values <= 0) & x.like("^[<≤]") & (x.rules.detection_limit == "half")),
        "and half of that limit is not below it. Set dataset.detection_limit to limit.",
    ),
    (
        "cells",
        _cells(lambda x: x.unread & x.like(QUANTITY)),
        "a number with a unit or sign attached. Leave only the number in each cell.",
    ),
    ("cells", _cells(lambda x: x.unread), f"which is not a number. {_CORRECT}"),
    ("numbers", lambda x, _: bool(x.order) and _kept(x, np.isnan(x.values) & ~x.gaps), "which is none of {order}."),
    (
        "numbers",
        _codes,
        "which lies far from its other values and looks like a code. If it means that there is no value, "
        "list it under dataset.missing. If it is real, list the column under dataset.exact.",
    ),
    (
        "labels",
        _genotypes,
        "in several spellings ({spellings}). If they differ, as genotypes do, list the column under dataset.exact. "
        "Otherwise spell them alike.",
    ),
    (
        "counted",
        _subtotals,
        "in rows of totals, whose cases would count twice. Delete them, or leave them out with dataset.keep. "
        "If they are cases, list the column under dataset.exact.",
    ),
    ("swept", _named_as_identifier, "as identifiers"),
    ("swept", lambda x, _: bool(x.gaps.all()), "as empty"),
    ("swept numbers", lambda x, _: not x.main.has_fractions and _are_dates(x.values[~x.gaps][:50]), "as dates"),
    ("swept numbers", _serial_numbers, "as identifiers"),
    ("swept text", lambda x, _: _mostly(x, looks_like_a_date), "as dates"),
    ("swept text", lambda x, _: _mostly(x, _CONTACT.fullmatch), "as identifiers"),
    ("swept text", _many_labels, "as text with many values"),
    ("swept text", _personal_labels, "since its labels belong to single subjects"),
]
"""The first entry that applies is told."""
_BY_USE = {use: [doubt for doubt in DOUBTS if doubt[0] == use] for use, *_ in DOUBTS}


def first_doubt(x: "Variable", use: Use, used: Any = None) -> tuple[Flags, str] | None:
    for _, test, finding in _BY_USE[use]:
        if (rows := test(x, used)) is not False and np.any(rows):
            return rows, finding
    return None


def refuse_doubts(x: "Variable", use: Use, used: Any = None) -> None:
    if doubt := first_doubt(x, use, used):
        rows, finding = doubt
        row, labels, more = int(rows.argmax()), x.stored_labels, rows.sum() - 1
        finding = finding.format(
            order=listed(x.order or ()), spellings=listed(sorted(labels.merged.get(int(labels.codes[row]), ())))
        )
        raise x.bad_cell(row, finding + f" The column has {more:,} more like it." * bool(more and not x.is_text))
