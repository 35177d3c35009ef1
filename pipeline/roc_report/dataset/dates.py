"""A column as dates. A moment belongs to the day that it shows, in its own time zone."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from roc_report.dataset import arrow
from roc_report.dataset.columns import Column
from roc_report.dataset.levels import Levels
from roc_report.errors import quoted, refuse

Dates = NDArray[np.datetime64]

_NOT_A_TIME = np.iinfo(np.int64).min
_ISO = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}($|[ T][0-9]{2}:)"
_TIME = (
    r"(?i)(?:^|[ T:_,]+|\bat )[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?(?:\W?[ap]\.?m\b\.?)?"
    r"(?: ?(?:z|utc|gmt|[a-z]{1,3}[sde]t)\b)?(?: ?[-+][0-9]{2}(?::?[0-9]{2})?)?(?:\[.*\])?"
)
_TIME_FORMAT = r"[ T:_,]*(%[HI]:%M(:%S([.,]%f)?)?|%[TX])( ?%p)?( ?(%[zZ]|Z))*"
_MONTHS = "jan|ene feb|f[eé]v m[aä]r|mrz apr|a[vb]r ma[yi] jun|juin jul|juil aug|ao[uû]|ago sep o[ck]t nov d[eéi][cz]"
_FILLER = re.compile(
    r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\b(of|de)\b|(?<=\d{8})t\d{4,6}z?|[年月日]"
)


def read_dates(column: Column, format: str | None) -> Dates:
    cells = column.cells
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        local = pc.local_timestamp(cells) if getattr(cells.type, "tz", None) else cells
        days = local.cast(pa.date32(), safe=False).cast(pa.int32())
        return arrow.to_numpy(days, np.int64, _NOT_A_TIME).view("datetime64[D]")
    # Without their times, a million cells are a few thousand days. ISO text sheds them far quicker.
    cells = arrow.as_text(cells)
    is_iso = (arrow.matches(cells, _ISO) | arrow.flags(cells.is_null())).all()
    without_time = pc.utf8_slice_codeunits(cells, 0, 10) if is_iso else pc.replace_substring_regex(cells, _TIME, " ")
    levels = Levels(without_time, column.rules)
    written = levels.shown.filter(arrow.from_numpy(levels.present)).to_pylist()
    readings = [[_by_format(text, format) for text in written]] if format else _readings(written)
    best = min(readings, key=lambda reading: reading.count(None))
    present = np.flatnonzero(levels.present)

    def first_row(doubted: list[bool]) -> int:
        return int(np.isin(levels.codes, present[doubted]).argmax())

    if None in best:
        fault = f"does not fit the format {quoted(format)}" if format else "is no date, or is not written as the others"
        remedy = 'Correct it, list it under dataset.missing, or give its `format`, such as "%d/%m/%Y" or excel.'
        raise column.bad_cell(first_row([day is None for day in best]), f"which {fault}. {remedy}")
    for other in readings:
        if None not in other and other != best:
            raise column.bad_cell(
                first_row([a != b for a, b in zip(best, other, strict=True)]),
                'whose day and month could be either way round. Give its `format`, such as "%d/%m/%Y" or "%m/%d/%Y".',
            )
    days = np.full(len(levels.present), "NaT", "datetime64[D]")
    days[present] = best
    return days[levels.codes]  # type: ignore[no-any-return]


def looks_like_a_date(text: str) -> bool:
    text = re.sub(_TIME, " ", text)
    return len(text) > 5 and any(_day(text, order) for order in ("dmy", "mdy"))


def typed_date(text: str, place: str) -> np.datetime64:
    """A date as a config has it."""
    try:
        return np.datetime64(datetime.fromisoformat(text.strip()).date())
    except ValueError:
        raise refuse(place, f"{quoted(text)} is no date. Write it as year-month-day, such as 2025-04-01.") from None


def _readings(written: list[str]) -> list[list[date | None]]:
    day_first, month_first, year_first = ([_day(text, order) for text in written] for order in ("dmy", "mdy", "ymd"))
    years = [len({day.year for day in reading if day}) for reading in (day_first, month_first, year_first)]
    # Read with the year first, 13/01/25 and 28/01/25 would lie fifteen years apart.
    if years[2] >= 3 * max(*years[:2], 1):
        return [day_first, month_first]
    return [day_first, month_first, year_first]


def _by_format(text: str, format: str) -> date | None:
    """A workbook's or a database's own dates come as ISO text, whatever the format."""
    if format == "excel" and re.fullmatch(r"[0-9]{5}(\.[0-9]+)?", text):
        return date(1899, 12, 30) + timedelta(int(text[:5]))
    for form in (re.sub(_TIME_FORMAT, " ", format).strip(), "%Y-%m-%d"):
        with suppress(ValueError, re.error):
            return datetime.strptime(text, form).date()
    return None


def _day(text: str, order: str) -> date | None:
    """`order` decides only what the text leaves open."""
    parts = re.findall(r"[0-9]+|[^\W\d_]+", _FILLER.sub(" ", text.lower()))
    if len(parts) == 1 and (compact := re.fullmatch(r"((?:19|20)\d\d)(?:(\d\d)(\d\d))?", parts[0])):
        parts = list(compact.groups("1"))
    if words := [at for at, part in enumerate(parts) if not part.isdecimal()]:
        months = (number for number, names in enumerate(_MONTHS.split(), 1) if re.match(names, parts[words[0]]))
        parts[words[0]] = str(next(months, 0))
        order = "mdy" if words == [0] else "dmy"
    if len(parts) == 2 and 4 in map(len, parts):
        parts, order = [*sorted(parts, key=len, reverse=True), "1"], "ymd"
    if len(parts) != 3 or len(words) > 1:
        return None
    fields = dict(zip("ymd" if len(parts[0]) == 4 else order, parts, strict=True))
    with suppress(ValueError, OverflowError):
        year = datetime.strptime(fields["y"], "%y" if len(fields["y"]) == 2 else "%Y").year
        return date(year, int(fields["m"]), int(fields["d"]))
    return None
