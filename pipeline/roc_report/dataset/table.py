"""A table's columns as numbers or labels, whatever they were read from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from roc_report.errors import quoted, refuse, suggestion
from roc_report.stats.arrays import Floats, Ints


@dataclass(frozen=True)
class Labels:
    codes: Ints
    names: list[str]

    def find(self, typed: str) -> int | None:
        keys = [name.casefold() for name in self.names]
        key = typed.strip().casefold()
        return keys.index(key) if key in keys else None


class Table:
    def __init__(self, name: str, frame: Any) -> None:
        self.name, self._frame = name, frame
        self.header: list[str] = [str(column) for column in frame.columns]
        self.size = len(frame)

    def find(self, typed: str, place: str) -> str:
        for name in self.header:
            if name.casefold() == typed.strip().casefold():
                return name
        raise refuse(place, f"no column {quoted(typed)} in {self.name}. {suggestion(typed, self.header)}")

    def load(self, columns: Sequence[str]) -> None:
        self._frame = self._frame[list(dict.fromkeys(columns))]

    def numbers(self, column: str) -> Floats:
        return np.asarray(self._frame[column], dtype=np.float64)

    def labels(self, column: str) -> Labels:
        codes, names = self._frame[column].factorize(sort=True)
        return Labels(codes, [str(name).removesuffix(".0") for name in names])

    def is_text(self, column: str) -> bool:
        return self._frame[column].dtype.kind not in "biuf"

    def is_identifier(self, column: str) -> bool:
        return bool(re.search(r"(^|_)id$", column.lower()))

    def locate(self, row: int) -> str:
        return f"{self.name}, row {row + 1}"

    def notes(self) -> list[str]:
        return []

    def sha256(self) -> str:
        import hashlib

        return hashlib.sha256(self._frame.to_csv().encode()).hexdigest()
