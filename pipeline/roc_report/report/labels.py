"""Users' names, made fit to stand in a chart or a file's name."""

import re
import textwrap
from collections.abc import Iterable

WIDE = re.compile("[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60\U0001f300-\U0003ffff]")
"""East Asian letters and emoji, which are as wide as they are tall."""


def legible(text: str) -> str:
    """On one line, and with nothing that XML forbids."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def wrapped(text: str, width: int, most: int = 3) -> list[str]:
    """Too long a text loses its middle, since long names often differ only at their end."""
    text = legible(text)
    if WIDE.search(text):
        width = width * 3 // 5
    # A line may also end after an underscore, and a pair of names parts at its minus sign.
    wrap = textwrap.TextWrapper(width, expand_tabs=False, replace_whitespace=False).wrap
    breakable = [line for part in re.split(" (?=− )", text) for line in wrap(part.replace("_", "_\t"))]
    lines = [line.replace("\t", "") for line in breakable] if len(text) > width else [text]
    if len(lines) > most:
        lines[most - 1 :] = [f"{' '.join(lines[most - 1 :])[: width // 3]}…{text[1 + width // 3 - width :]}"]
    return lines


def distinct(texts: Iterable[str], pattern: str = "{} ({})") -> list[str]:
    """A repeat gets a number, so that two things never pass for one."""
    taken: dict[str, None] = {}
    for text in texts:
        candidate, number = text, 1
        while candidate in taken:
            candidate = pattern.format(text, number := number + 1)
        taken[candidate] = None
    return list(taken)


def labels(names: Iterable[str], width: int = 44, most: int = 3) -> list[str]:
    return distinct("\n".join(wrapped(name, width, most)) for name in names)


def file_stem(*parts: str) -> str:
    return "-".join(re.findall(r"\w+", " ".join(parts).lower()))[:50]
