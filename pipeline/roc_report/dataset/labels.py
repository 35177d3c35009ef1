"""A column as categories."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from roc_report.dataset.spelling import FINAL_STOP, key, number_name
from roc_report.stats.arrays import Ints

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
        text = _label_key(typed)
        number = number_name(text) or text
        truth = _TRUTH.get(number) if len(self.names) <= 2 else None
        return next((self._known[name] for name in (text, number, truth) if name in self._known), None)

    @cached_property
    def _known(self) -> dict[str | None, int]:
        return dict([*self.aliases.items(), *((_label_key(name), code) for code, name in enumerate(self.names))])
