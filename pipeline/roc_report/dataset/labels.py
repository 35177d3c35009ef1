"""A column as categories."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roc_report.dataset.spelling import FINAL_STOP, key, number_name, tidy
from roc_report.errors import Problems, quoted, suggestion
from roc_report.stats.arrays import Flags, Ints

_TRUTH = {"true": "1", "false": "0", "1": "true", "0": "false"}


def label_key(text: str) -> str:
    """What the spellings of one label share."""
    text = re.sub(FINAL_STOP, r"\1", key(text))
    return number_name(text) or text


@dataclass(frozen=True)
class Labels:
    codes: Ints
    """For each row, its place in `names`, or -1 where it is missing."""
    names: list[str]
    aliases: Mapping[str, int] = field(default_factory=dict)
    """The stored codes of a column that has value labels."""
    merged: Mapping[int, set[str]] = field(default_factory=dict)
    """The spellings of each label that has several."""
    apart: Collection[str] = ()
    """Labels that match only as they are typed."""

    def find(self, typed: str) -> int | None:
        """The code of a label as it is typed in a config."""
        if (text := tidy(typed)) in self._exactly or text in self.apart:
            return self._exactly.get(text)
        truth = _TRUTH.get(label_key(text), "") if len(self.names) <= 2 else ""
        return self._loosely.get(label_key(text), self._loosely.get(truth))

    @cached_property
    def _exactly(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(self.names)}

    @cached_property
    def _loosely(self) -> dict[str, int]:
        names = {label_key(name): code for name, code in self._exactly.items() if name not in self.apart}
        return {**self.aliases, **names}

    def among(self, codes: Sequence[int]) -> Flags:
        """The rows that have one of these labels."""
        wanted = np.zeros(len(self.names) + 1, dtype=bool)
        wanted[list(codes)] = True
        return wanted[self.codes]

    def other_than(self, typed: Iterable[str]) -> Flags:
        """The rows that have a label, but none of these."""
        known = set(map(self.find, typed))
        return self.among([code for code in range(len(self.names)) if code not in known])

    def followed_by(self, other: "Labels") -> "Labels":
        names, merged, recoded = list(self.names), dict(self.merged), []
        for own, name in enumerate(other.names):
            if (code := self.find(name)) is None:
                code = len(names)
                names.append(name)
            recoded.append(code)
            if name != names[code] or own in other.merged:
                merged[code] = merged.get(code, {names[code]}) | other.merged.get(own, {name})
        codes = np.r_[self.codes, np.array([*recoded, -1], np.int32)[other.codes]]
        return Labels(codes, names, self.aliases, merged, {*self.apart, *other.apart})

    def in_order(self, order: Sequence[str]) -> "Labels":
        """With these labels first."""
        first = [code for code in map(self.find, order) if code is not None]
        old = list(dict.fromkeys([*first, *range(len(self.names))]))
        new = np.append(np.argsort(old), -1).astype(self.codes.dtype)
        merged = {int(new[code]): its for code, its in self.merged.items()}
        return Labels(new[self.codes], [self.names[code] for code in old], {}, merged, self.apart)


def label_codes(labels: Labels, typed: Sequence[str], column: str, place: str) -> list[int]:
    problems, codes = Problems(), [labels.find(label) for label in typed]
    for label, code in zip(typed, codes, strict=True):
        if code is None:
            remedy = suggestion(label, labels.names) if labels.names else "The column is empty. Check the data."
            problems.add(place, f"no label {quoted(label)} in column {quoted(column)}. {remedy}")
    problems.raise_any()
    return [code for code in dict.fromkeys(codes) if code is not None]


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """Asked for counts, numpy sorts. Otherwise it hashes, which is far slower where values are many."""
    return np.unique(values, return_counts=True)[0]


def count_codes(codes: Ints, size: int) -> Ints:
    """`bincount` in blocks, since it widens all codes to 64 bits first."""
    blocks = np.array_split(codes, len(codes) // max(size, 1 << 16) + 1)
    return reduce(np.add, (np.bincount(block, minlength=size) for block in blocks))
