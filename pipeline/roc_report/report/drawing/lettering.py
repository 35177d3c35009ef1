"""How much room text takes in a chart. Estimated generously, so that the layout is the same on every machine."""

import re
import unicodedata
from functools import cache

FONT = "Arial, Helvetica, sans-serif"
SIZE = 12
LINE = 15
BOLD = 1.1
"""How much wider bold text is."""
ASCII_WIDTHS = {" ijlftI.,:;'|![]/\\": 0.28, "r()-": 0.34, "cksvxyzJ": 0.5, "w&": 0.73, "mM%": 0.89, "W@": 1.02}
WORD = re.compile(r"[^ _]*_|[^ _]+ ?| ")


@cache
def _letter_width(letter: str) -> float:
    if letter.isascii():
        usual = 0.74 if letter.isupper() else 0.58
        return SIZE * next((share for letters, share in ASCII_WIDTHS.items() if letter in letters), usual)
    if unicodedata.combining(letter):
        return 0
    if unicodedata.east_asian_width(letter) in "WF":
        return SIZE * (1.02 if letter.isalpha() else 1.3)
    return SIZE * (0.9 if letter.isupper() else 0.68)


def width(text: str) -> float:
    return sum(map(_letter_width, text))


def legible(text: str) -> str:
    """On one line, and with nothing that XML forbids."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def shortened(text: str, room: float) -> str:
    """Cut in the middle, since long names often differ only at their end."""
    if width(text) <= room:
        return text
    keep = min(len(text) // 2, int(room))
    while keep > 1 and width(text[:keep] + "…" + text[-keep:]) > room:
        keep -= 1
    return f"{text[:keep]}…{text[-keep:]}"


def wrapped(text: str, room: float, most_lines: int = 2) -> list[str]:
    """Broken after spaces and underscores where possible."""
    rest, lines = legible(text), list[str]()
    while width(rest) > room and len(lines) < most_lines - 1:
        line = ""
        first = WORD.findall(rest)
        for piece in first if width(first[0]) <= room else rest:
            if width((line + piece).rstrip()) > room:
                break
            line += piece
        lines.append(line.rstrip())
        rest = rest[len(line) :].lstrip()
    return [*lines, shortened(rest, room)]
