"""What gives away numbers that measure nothing: codes for a missing value, and serial numbers."""

from itertools import takewhile

import numpy as np

from roc_report.dataset.labels import distinct
from roc_report.stats.arrays import Floats

_RUNS = ["9" * length + end for length in range(1, 10) for end in ("6", "7", "8", "9", "9.9", "9.99")]
_REPEATS = [digit * length for digit in "678" for length in range(2, 10)]
_LARGE = set(map(float, [*_RUNS, *_REPEATS])) - {66, 96}
_CODES = {1: {8, 9, *_LARGE}, -1: {*range(1, 10), 66, 96, 999.25, *_LARGE}}
"""For each side of zero, without their sign."""


def stray_code(values: Floats) -> float | None:
    """A value such as -99 or 9999 that lies too far beyond the others to be one of them."""
    for sign, extreme in ((1, np.fmax), (-1, np.fmin)):
        if sign * extreme.reduce(values, initial=0) not in _CODES[sign]:
            continue
        ranked = np.sort(sign * values[~np.isnan(values)])
        # From the inside out, since 998 would hide 999.
        outer = list(takewhile(_CODES[sign].__contains__, distinct(ranked)[::-1]))
        for code in reversed(outer):
            others = ranked[: ranked.searchsorted(code)]
            if len(others) >= 3 and others[0] < others[-1] and _is_stray(code, ranked[len(others) :], others, sign):
                return float(sign * code)
    return None


def _is_stray(code: float, beyond: Floats, others: Floats, sign: int) -> bool:
    """All is sorted, and mirrored so that the code lies above the others."""
    times, high, steps = np.count_nonzero(beyond == code), others[-1], np.diff(distinct(others))
    gap, is_scale, is_fine = code - high, (steps == 1).all(), np.mean(others % 1 > 0) > 0.5
    if high <= 0 and code > 10:
        return True
    if high <= 0 and times >= 3:
        # A points score may start at -1.
        is_apart = gap > 1.5 * np.median(steps) and (is_scale or len(steps) >= 9 or gap >= 5)
        return bool(is_apart or (len(steps) >= 25 and times == len(beyond) > np.count_nonzero(others == high)))
    if high <= 0:
        # A bell-shaped marker's tail may reach past zero, but a long one will hardly end on just this value.
        tail = max(high - others[-1 - len(others) // 10], 2 * np.median(steps))
        is_skewed = np.median(others) - others[0] > 4 * (high - np.median(others))
        is_apart = gap > tail * (2.5 if gap < 5 else 1.5) or tail > 30 or (is_fine and is_skewed)
        return bool(code in (1, 9) and len(others) >= 20 and is_apart)
    if code < 10 and is_fine:
        return bool(gap >= 5 and (times >= 3 or code == 9))
    if code < 10:
        return bool(is_scale and times >= 3 and gap >= (4 if code == 9 else 5))
    if times >= 3:
        return bool(code > high * (1.5 if len(steps) >= 9 else 2))
    # A skewed count's largest value can be anything, so a lone one must stand out on a log scale too.
    stands_out = is_fine or times == 2 or code / high > high / np.median(others[others > 0])
    return bool(code > 2 * high and stands_out and (code > 100 or code == 99 or sign < 0))


def is_serial(values: Floats) -> bool:
    """Whether whole numbers were dealt out, not measured."""
    if len(values) < 8:
        return False
    # 1, 1, 1, 2, 2, 2, … numbers subjects who each have as many rows.
    run = int(np.argmax(values[:20] != values[0]))
    if run > 1 and len(values) >= 20 * run and np.array_equal(values, values[0] + np.arange(len(values)) // run):
        return True
    if len(set(values[:200].tolist())) < 0.9 * len(values[:200]):
        return False
    unique, steps = distinct(values), np.diff(values)
    ties, low, high, gaps = len(values) - len(unique), unique[0], unique[-1], np.diff(unique)
    # Measurements that lie this close together would have met.
    if len(unique) / (3 * np.median(gaps)) >= 8 + 5 * ties:
        return True
    # Between values that fall at random, the gaps vary by at least as much as their mean.
    if len(gaps) >= 30 and gaps.std() / gaps.mean() < 1 - 2.5 / np.sqrt(len(gaps)) - ties / 10:
        return True
    # Telephone and account numbers are long and all of one length, or share their first digits.
    is_long = low >= 1e8 or (low >= 1e5 and high > 6 * low and len(unique) >= 30)
    if (is_long and len(f"{low:.0f}") == len(f"{high:.0f}")) or low > max(2e5, 20 * (high - low)):
        return True
    # A file sorted by a measurement has wide steps at its ends, and seldom starts far from zero.
    is_sorted = (steps > 0).all() or (steps < 0).all()
    is_even = np.ptp(steps) == 0 or (len(values) >= 30 and np.corrcoef(values, range(len(values)))[0, 1] ** 2 > 0.985)
    return bool(is_sorted and (is_even or low > 10 * (high - low)))
