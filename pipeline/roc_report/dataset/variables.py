"""A column of a study: the main table's rows, followed by the external test set's."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, reduce

import numpy as np

from roc_report.dataset.columns import Column
from roc_report.dataset.doubts import refuse_doubts
from roc_report.dataset.labels import Labels
from roc_report.errors import InputError
from roc_report.stats.arrays import Flags, Floats


class Variable:
    """`numbers` and `labels` refuse what is in doubt. The rest give the column as it is stored."""

    def __init__(
        self, parts: Sequence[Column], order: list[str] | None = None, kept: Flags | None = None, exact: bool = False
    ) -> None:
        self.parts, self.kept = parts, kept
        self.main: Column = parts[0]
        self.order: list[str] | None = order
        self.exact = exact or any(part.rules.exact for part in parts)
        self.is_concealed = False

    @cached_property
    def is_text(self) -> bool:
        return bool(self.order) or self.main.is_text

    @property
    def is_coded(self) -> bool:
        """True for categories that serve as a score too: ordered ones, and numbers with value labels."""
        return bool(self.order or (self.main.rules.value_labels and not self.main.holds_words))

    @property
    def gaps(self) -> Flags:
        return reduce(np.append, [part.gaps for part in self.parts])

    @cached_property
    def values(self) -> Floats:
        """NaN where a cell is missing, or cannot be read. An ordered category counts from 1."""
        if not self.order:
            return reduce(np.append, [part.values for part in self.parts])
        codes = map(Labels(np.empty(0, np.int8), self.order).find, self.stored_labels.names)
        return np.array([*(np.nan if code is None else code + 1 for code in codes), np.nan])[self.stored_labels.codes]

    @cached_property
    def stored_labels(self) -> Labels:
        return reduce(Labels.followed_by, (part.labels for part in self.parts))

    @cached_property
    def numbers(self) -> Floats:
        if not (self.order or all(part.is_plain for part in self.parts)):
            refuse_doubts(self, "cells")
        refuse_doubts(self, "numbers")
        return self.values

    @cached_property
    def labels(self) -> Labels:
        refuse_doubts(self, "labels")
        return self.stored_labels.in_order(self.order) if self.order else self.stored_labels

    def conceal(self, codes: Sequence[int]) -> None:
        """Gives these labels names that tell nothing. They stay apart, so no figure changes."""
        names = list(self.labels.names)
        for number, code in enumerate(codes, 1):
            names[code], self.is_concealed = f"(rare {number})", True
        self.labels = replace(self.labels, names=names)

    def bad_cell(self, row: int, finding: str) -> InputError:
        size = len(self.main.cells)
        return self.main.bad_cell(row, finding) if row < size else self.parts[1].bad_cell(row - size, finding)
