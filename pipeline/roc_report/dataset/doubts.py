"""What is refused in a column, since any reading of it would be a guess."""

from collections.abc import Callable

import numpy as np

from roc_report.dataset.levels import Levels
from roc_report.dataset.spelling import QUANTITY, TWO_WAYS
from roc_report.limits import MAGNITUDE
from roc_report.stats.arrays import Flags, Floats

_CORRECT = "Correct it, or list it under dataset.missing if it means that there is no value."
_NOT_DETECTED = r"^(b[dq]l|b?l?lo[dq]|blq|not detect|undetect|below )"
_CODES = [9, 77, 88, 97, 98, 99.9, 99.99, 777, 888, 997, 998, 999.9, 999.99, 7777, 8888, 9997, 9998, 9999.9]
_NINES = [10**digits - 1 for digits in range(2, 11)]
_ALL_CODES = {-1, -7, -8, -999.25, *(sign * code for code in _CODES + _NINES for sign in (1, -1))}

NUMBER_DOUBTS: list[tuple[Callable[[Levels], Flags], str]] = [
    (lambda x: x.unread & x.is_text & ~x.numeric, "and other text, where numbers are needed. Use a column of numbers."),
    (lambda x: np.isinf(x.values) | (x.unread & x.like("^[-+]?(inf|infinity|∞)$")), f"which is infinite. {_CORRECT}"),
    (lambda x: np.abs(x.values) > MAGNITUDE, f"which is larger than {MAGNITUDE:g}. {_CORRECT}"),
    (
        lambda x: x.unread & x.like(TWO_WAYS),
        'which reads two ways: its mark may be decimal, or may group thousands. Set dataset.decimal to "." or ",".',
    ),
    (
        lambda x: x.unread & x.numeric,
        "whose decimal mark is not the one in use. Use one mark throughout, or set dataset.decimal.",
    ),
    (
        lambda x: x.unread & (x.limits | x.like(_NOT_DETECTED)),
        "a limit and not a number. With dataset.detection_limit set to half or limit, <0.5 is read as 0.25 or as 0.5. "
        "Write each such cell in that way: to make them missing would drop the most extreme cases.",
    ),
    (
        lambda x: (x.values <= 0) & x.like("^[<≤]") & (x.rules.detection_limit == "half"),
        "and half of that limit is not below it. Set dataset.detection_limit to limit.",
    ),
    (
        lambda x: x.unread & x.like(QUANTITY),
        "a number with a unit or sign attached. Leave only the number in each cell.",
    ),
    (lambda x: x.unread, f"which is not a number. {_CORRECT}"),
]
"""For a column read as numbers: which of its levels are in doubt, and why. The first entry that applies is told."""


def stray_code(values: Floats) -> float | None:
    """A value such as -99 or 9999 that lies too far beyond the others to be one of them."""
    if not {np.fmin.reduce(values, initial=0), np.fmax.reduce(values, initial=0)} & _ALL_CODES:
        return None
    coded = np.isin(values, list(_ALL_CODES))
    others = values[~coded & ~np.isnan(values)]
    if len(others) < 3 or others.min() == others.max():
        return None
    codes = zip(*np.unique(values[coded], return_counts=True), strict=True)
    return next((float(code) for code, n in codes if _is_stray(abs(code), n >= 3, others * np.sign(code))), None)


def _is_stray(code: float, recurs: bool, others: Floats) -> bool:
    """Mirrored so that the code is positive."""
    high = others.max()
    if not (recurs or code in _NINES) or code - high < 5:
        return False
    if high <= 0:
        return True
    if code < 10:
        return bool(code - high >= 3 * np.ptp(others))
    # A skewed marker's largest value can be anything, so a lone one must stand out on a log scale too.
    return bool(code > 2 * high and (recurs or code / high > high / np.median(others[others > 0])))
