"""The one kind of error that users see: a place, a finding and a remedy."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import NamedTuple

LONGEST_QUOTE = 80
MOST_LISTED = 12


class Problem(NamedTuple):
    place: str
    """`study.yaml:7`, `tumours.csv:31`, or only a file's name."""
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class InputError(Exception):
    """Something is wrong with a config, its data or the output folder. Holds every problem found."""

    def __init__(self, *problems: Problem) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        super().__init__(*self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refuse(place: str, message: str) -> InputError:
    return InputError(Problem(place, message))


class Problems:
    """Gathers the problems of independent steps, so that users see them all at once."""

    def __init__(self, found: Iterable[Problem] = ()) -> None:
        self.found = list(found)

    def add(self, place: str, message: str) -> None:
        self.found.append(Problem(place, message))

    def gathering(self) -> "Problems":
        """A `with` block whose InputError is kept here and not raised."""
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, InputError):
            self.found.extend(error.problems)
        return isinstance(error, InputError)

    def raise_any(self) -> None:
        if self.found:
            raise InputError(*self.found)


def quoted(text: object) -> str:
    """A user's text as it may stand in a message: short, on one line, with no control characters."""
    shown = "".join(letter if letter.isprintable() else " " for letter in str(text)[: LONGEST_QUOTE + 1])
    return f'"{shown[:LONGEST_QUOTE]}…"' if len(shown) > LONGEST_QUOTE else f'"{shown}"'


def listed(items: Iterable[object], show: Callable[[object], str] = quoted) -> str:
    every = list(items)
    more = f" and {len(every) - MOST_LISTED:,} more" if len(every) > MOST_LISTED else ""
    return ", ".join(map(show, every[:MOST_LISTED])) + more


def suggestion(typed: str, known: Iterable[str]) -> str:
    """The remedy for a name that was not found: the nearest one, or else the choice."""
    by_key = {name.casefold(): name for name in known}
    nearest = get_close_matches(typed.casefold()[:LONGEST_QUOTE], by_key, n=1, cutoff=0.7)
    return f"Did you mean {quoted(by_key[nearest[0]])}?" if nearest else f"Choose from {listed(by_key.values())}."
