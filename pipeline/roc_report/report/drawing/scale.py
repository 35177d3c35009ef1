"""An axis: its extent, and round ticks whose labels have room."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Self

from roc_report.report.digits import exact_text
from roc_report.report.drawing.lettering import width

OVERHANG = 17.5
"""Pixels that a label may reach beyond the end of its axis."""
Ticks = list[tuple[float, str]]


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    title: str = ""
    log: bool = False
    percent: bool = False
    named: Ticks | None = None
    """Ticks to use in place of round numbers."""

    @classmethod
    def around(cls, values: Iterable[float | None], title: str, *, log: bool = False, percent: bool = False) -> Self:
        """With a margin on both sides. Shares get none beyond 0 and 1."""
        known = [math.log10(value) if log else value for value in values if value is not None] or [0.5]
        margin = (max(known) - min(known)) * 0.07 or abs(known[0]) * 0.05 or 0.05
        low, high = min(known) - margin, max(known) + margin
        if percent:
            low, high = max(low, 0), min(high, 1)
        return cls(10**low, 10**high, title, log) if log else cls(low, high, title, percent=percent)

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high

    def fraction(self, value: float) -> float:
        """How far along the axis a value lies. What is beyond the axis stays at its end."""
        if self.high <= self.low:
            return 0.5
        low, spot, high = map(
            math.log if self.log else float, (self.low, min(max(value, self.low), self.high), self.high)
        )
        return (spot - low) / (high - low)

    def ticks(self, length: float, *, upright: bool = False) -> Ticks:
        """The finest round ticks that leave room between their labels."""
        if self.named is not None:
            return self.named
        if self.high <= self.low:
            return [(self.low, self._label(self.low))]

        def roomy(ticks: Ticks) -> bool:
            return all(
                (self.fraction(after) - self.fraction(before)) * length
                >= (30 if upright else max(34, (width(left) + width(right)) / 2 + 12))
                for (before, left), (after, right) in pairwise(ticks)
            )

        def fits(tick: tuple[float, str]) -> bool:
            to_an_end = min(share := self.fraction(tick[0]), 1 - share) * length
            return self.holds(tick[0]) and (upright or width(tick[1]) / 2 <= to_an_end + OVERHANG)

        choices = (list(filter(fits, zip(values, map(self._label, values), strict=True))) for values in self._choices())
        crowded: Ticks = []
        while not roomy(ticks := next(choices)):
            crowded = ticks
        # One tick tells nothing of the scale, so long labels are thinned instead.
        thinned = (crowded[1::stride] for stride in range(2, len(crowded) - 1))
        return ticks if len(ticks) > 1 else next(filter(roomy, thinned), ticks or crowded[:1])

    def _label(self, value: float) -> str:
        if self.percent:
            return exact_text(round(value * 100, 10)) + "%"
        # Beside 1,000,000,002 it would be odd to read 1e9.
        return exact_text(value, in_full=self.high - self.low < abs(value) / 1000)

    def _choices(self) -> Iterator[list[float]]:
        """Ever coarser sets of round numbers."""
        if self.log and self.high / self.low > 6:
            powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
            for leads in ((1, 2, 5), (1, 3)):
                yield [float(f"{lead}e{power}") for power in powers for lead in leads]
            for stride in count(1):
                yield [float(f"1e{power}") for power in powers if power % stride == 0]
        for power in count(math.floor(math.log10(self.high - self.low)) - 1):
            for lead in (1, 2, 5):
                step = float(f"{lead}e{power}")
                multiples = range(math.floor(self.low / step), math.ceil(self.high / step) + 1)
                if len(multiples) <= 10:
                    yield [float(f"{multiple * lead}e{power}") for multiple in multiples]
