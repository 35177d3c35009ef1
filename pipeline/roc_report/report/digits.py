"""Numbers as they are printed: few digits, but never rounded to a certainty such as 100% or p = 0."""

import math
from collections.abc import Callable

from roc_report.stats.estimate import Estimate

DASH = "–"
Show = Callable[[float | None], str]


def _typeset(text: str) -> str:
    mantissa, _, power = text.partition("e")
    return (f"{mantissa}e{int(power)}" if power else mantissa).replace("-", "−")


def _short_of(value: float, limit: int, places: int) -> str:
    """Takes more places where the usual number would round to zero or to `limit`."""
    for more in range(places, places + 4):
        if value in (0, limit) or abs(round(value, more)) not in (0, limit):
            return _typeset(f"{value + 0.0:.{more}f}")
    if round(value) == limit:
        return f"> {limit - 10**-more:.{more}f}"
    return f"< {10**-more:.{more}f}" if limit == 100 else f"{0:.{places}f}"


def _power(value: float, significant: int) -> int:
    return int(f"{value:.{significant - 1}e}".partition("e")[2])


def share_text(value: float | None) -> str:
    return DASH if value is None else _short_of(value * 100, 100, 1) + "%"


def index_text(value: float | None) -> str:
    """For an AUC, a kappa and the like."""
    return DASH if value is None else _short_of(value, 1, 3)


def plain_text(value: float | None, places: int = 3) -> str:
    return DASH if value is None else _typeset(f"{value:z,.{places}f}")


def number_text(value: float | None, spread: float | None = None, significant: int = 3) -> str:
    """To some significant digits: its own, or those of a smaller `spread` among the numbers beside it."""
    if value is None:
        return DASH
    if value == 0:
        return "0"
    unit = min(abs(value), spread or math.inf)
    places = significant - 1 - _power(unit, significant)
    if 1e-4 <= abs(value) < 1e12 and places > -5:
        return _typeset(f"{value:,.{min(max(places, 0), 15)}f}")
    return _typeset(f"{value:.{min(places + _power(value, significant), 15)}e}")


def exact_text(value: float, *, in_full: bool = False) -> str:
    """Every digit of a round number."""
    if in_full or value == 0 or 1e-4 <= abs(value) < 1e7:
        return _typeset(f"{value + 0.0:,.15g}")
    mantissa, _, power = f"{value:.14e}".partition("e")
    mantissa = mantissa.rstrip("0").rstrip(".")
    return _typeset(f"{mantissa}e{power}" if len(mantissa) <= 5 else f"{value:,.15g}")


def threshold_text(call: str, value: float | None) -> str:
    """To four digits, or to those of the rule where it needs more."""
    if value is None:
        return "beyond all scores"
    needed = sum(map(str.isdigit, call.rpartition(" ")[2].lstrip("-−0.")))
    return exact_text(float(f"{value:.{min(max(needed, 4), 15)}g}"))


def count_text(value: float | None) -> str:
    """A small sum of weights keeps three digits."""
    return number_text(value) if value is None or (value % 1 and value < 100) else f"{value:,.0f}"


def p_text(value: float | None) -> str:
    if value is None:
        return DASH
    if value < 0.001 or 0.999 < value < 1:
        return "< 0.001" if value < 0.001 else "> 0.999"
    # "0.050" would hide on which side of the usual level it lies.
    return f"{value:.{4 if round(value, 3) == 0.05 else 3}f}"


def p_clause(value: float | None) -> str:
    text = p_text(value)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def signed(show: Show) -> Show:
    return lambda value: ("+" if value and value > 0 else "") + show(value)


def points_text(value: float | None) -> str:
    """A difference of two shares, in percentage points."""
    return plain_text(value and value * 100, 1)


def interval_text(estimate: Estimate, show: Show = index_text) -> str:
    """Empty where there is no interval."""
    if estimate.low is None and estimate.high is None:
        return ""
    if estimate.high is None:
        return f"{show(estimate.low)} or more"
    return f"up to {show(estimate.high)}" if estimate.low is None else f"{show(estimate.low)} to {show(estimate.high)}"


def estimate_text(estimate: Estimate, show: Show = index_text) -> str:
    interval = interval_text(estimate, show) if estimate.value is not None else ""
    return f"{show(estimate.value)} ({interval})" if interval else show(estimate.value)


STYLES: dict[str, Show] = {"share": share_text, "ratio": number_text, "index": index_text, "p": p_text}
"""By `Metric.style`."""
