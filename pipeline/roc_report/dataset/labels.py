"""A column as categories."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from roc_report.dataset.spelling import FINAL_STOP, key, number_name
from roc_report.errors import Problems, quoted, suggestion
from roc_report.stats.arrays import Flags, Ints

_TRUTH = {"true": "1", "false": "0", "1": "true", "0": "false"}


def _label_key(text: str) -> str:
    return re.sub(FINAL_STOP, r"\1", key(text)) if "." in text else key(text)


@dataclass(frozen=True)
class Labels:
    codes: Ints
    """For each row, its place in `names`, or -1 where it is missing."""
    names: list[str]
    aliases: Mapping[str, int] = field(default_factory=dict)
    """The stored codes of a column that has value labels."""

    def find(self, typed: str) -> int | None:
        """The code of a label as it is typed in a config."""
        if typed.strip() in self._exactly:
            return self._exactly[typed.strip()]
        text = _label_key(typed)
        number = number_name(text) or text
        truth = _TRUTH.get(number) if len(self.names) <= 2 else None
        return next((self._known[name] for name in (text, number, truth) if name in self._known), None)

    def followed_by(self, other: "Labels") -> "Labels":
        names, recoded = list(self.names), []
        for name in other.names:
            if (code := self.find(name)) is None:
                code = len(names)
                names.append(name)
            recoded.append(code)
        return Labels(np.r_[self.codes, np.array([*recoded, -1], np.int32)[other.codes]], names, self.aliases)

    @cached_property
    def _exactly(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(self.names)}

    @cached_property
    def _known(self) -> dict[str | None, int]:
        return dict([*self.aliases.items(), *((_label_key(name), code) for code, name in enumerate(self.names))])


def label_codes(labels: Labels, typed: Sequence[str], column: str, place: str) -> list[int]:
    problems, codes = Problems(), []
    for label in typed:
        if (code := labels.find(label)) is not None:
            codes.append(code)
        elif labels.names:
            problems.add(
                place, f"no label {quoted(label)} in column {quoted(column)}. {suggestion(label, labels.names)}"
            )
        else:
            problems.add(
                place, f"column {quoted(column)} is empty, so it has no label {quoted(label)}. Check the data."
            )
    problems.raise_any()
    return list(dict.fromkeys(codes))


def among(labels: Labels, codes: Sequence[int]) -> Flags:
    wanted = np.zeros(len(labels.names) + 1, dtype=bool)
    wanted[list(codes)] = True
    return wanted[labels.codes]
