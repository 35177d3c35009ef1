"""How people spell names, numbers and missing values. Patterns suit both `re` and Arrow, and expect a `key`."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from decimal import Context, Decimal
from string import ascii_lowercase
from typing import NamedTuple

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "-nan", "<na>", "nat", "null", "\\n"}
    | {"#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#num!", "#ref!", "#name?"}
    | {".", "._", *(f".{letter}" for letter in ascii_lowercase)}
)
OTHER_MARK = {".": ",", ",": "."}
FINAL_STOP = r"([a-z])\.$"
"""Labels that differ only by it are one: "pos." and "pos"."""
TWO_WAYS = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
NUMBER = {
    mark: r"^[-+]?(?:(?:[0-9]+|"
    rf"[1-9][0-9]{{0,2}}(?:(?:[{other}][0-9]{{2,3}})*[{other}][0-9]{{3}}|(?:[ '’][0-9]{{3}})+))"
    rf"(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:e[-+]?[0-9]+)?$"
    for mark, other in OTHER_MARK.items()
}
"""A number with each decimal mark. Thousands may be grouped, in threes or in the Indian way."""
LIMIT = r"^[<>≤≥]=? ?"
QUANTITY = (
    r"""^(?:-?[$€£¥'(]|=")+ ?-?[0-9.,]+[)"]?$"""  # $12, (12), ="12"
    r"|^-?[0-9., ]+[-%$€£*]+$"  # 12%, 12-, 12*
    r"|^-?[0-9]+[.,][0-9]+ ?[a-zµμ°][^0-9]*$"  # 1.5 mg
)
TOTAL = "(grand |sub-? ?)?totals?|sum|summe|gesamt|insgesamt|somme|suma|totale|totaal|overall|合计|合計|итого"

_DATE_OR_TIME = re.compile(
    r"([0-2]?\d|3[01])\.(0?[1-9]|1[0-2])|(0?[1-9]|1[0-2])\.([0-2]\d|3[01]|(19|20)\d\d)|(19|20)\d\d\.\d\d?"
    r"|([01]?\d|2[0-3])\.[0-5]\d"
)
_NUMBER = {mark: re.compile(pattern) for mark, pattern in NUMBER.items()}
_PLAIN_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]{1,3})?")
_INVISIBLE = dict.fromkeys(map(ord, "\0\ufeff\u200b"))
_ASCII_FORMS = {ord("−"): ord("-")} | {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
"""The minus sign, and the full-width letters and digits of East Asian keyboards."""


class Notation(NamedTuple):
    """What is known about a table's numbers before one of its columns is read."""

    decimal: str = ""
    borrowed: bool = False
    """Nothing but the table's other columns speaks for that mark."""
    groups: bool = False
    """The other mark groups thousands."""
    declared: bool = False


POINT = Notation(".", declared=True)


def tidy(text: str) -> str:
    """The text as it looks: one form of each accent, single spaces, and nothing invisible."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def key(text: str) -> str:
    """What two spellings of one name or label share."""
    if text.isascii() and " " not in text and text.isprintable():
        return text.lower()
    text = tidy(text)
    return (text if text.isascii() else text.translate(_ASCII_FORMS)).casefold()


def is_number(text: str) -> bool:
    return any(pattern.match(text) for pattern in _NUMBER.values())


def number_name(text: str) -> str | None:
    """The one spelling of a typed number, exact however long it is; None for other text."""
    if not re.match(TWO_WAYS, text):
        text = text.replace(",", ".")
    if not _PLAIN_NUMBER.fullmatch(text):
        return None
    number = Decimal(text).normalize(Context(prec=len(text)))
    return format(number, "f" if abs(number.adjusted()) < 40 else "e") if number else "0"


def cell_text(value: object) -> str:
    """A typed cell as text. Fractions get no decimal mark, so that they say nothing of how text cells use theirs."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | Decimal):
        whole, _, fraction = (number_name(str(value).lower()) or str(value)).partition(".")
        digits, _, power = fraction.partition("e")
        return f"{whole}{digits}e{int(power or 0) - len(digits)}" if fraction else whole
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, bytes | memoryview):
        return value.hex()
    return "" if value is None else str(value)


def decimal_mark(columns: Iterable[Sequence[str]]) -> str:
    """The decimal mark that these columns of numbers show, or "" if they show none or both."""
    shown = set()
    for column in columns:
        cells = {key(cell) for cell in column} - MISSING
        marks = [mark for mark, pattern in _NUMBER.items() if all(map(pattern.match, cells))]
        if len(marks) == 1 and not all(_DATE_OR_TIME.fullmatch(cell) and cell[:2] != "0." for cell in cells):
            shown.add(marks[0])
    return shown.pop() if len(shown) == 1 else ""
