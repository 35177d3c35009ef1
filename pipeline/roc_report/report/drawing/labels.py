"""Finds room for labels beside points, so that none covers another, a point or, if it can be helped, a line."""

from typing import NamedTuple

import numpy as np

from roc_report.report.drawing.lettering import SIZE
from roc_report.stats.arrays import Floats

# Below and to the right first: that is the empty side of a ROC curve.
DIRECTIONS = ((1, 1), (1, 0), (0, 1), (-1, 0), (-1, -1), (1, -1), (0, -1), (-1, 1))
NEAR = 7
DISTANCES = (NEAR, 18, 32, 48, 66)


class Box(NamedTuple):
    """In pixels from the top left of the plot."""

    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


class Room:
    def __init__(self, width: float, height: float, lines: list[Floats]) -> None:
        self._width, self._height = width, height
        self._taken: list[Box] = []
        self._ink = np.concatenate([_traced(line) for line in lines]) if lines else np.empty(0, complex)

    def take(self, box: Box) -> None:
        self._taken.append(box)

    def beside(self, x: float, y: float, width: float, *, needed: bool) -> Box | None:
        """Takes the nearest free place. Only a needed label may stand far off, or on a line."""
        crossed = None
        for distance in DISTANCES if needed else DISTANCES[:1]:
            for across, down in DIRECTIONS if needed else DIRECTIONS[:3]:
                reach = distance * (0.75 if across and down else 1)
                middle_x, middle_y = x + across * (reach + width / 2), y + down * (reach + SIZE / 2 + 1)
                box = Box(middle_x - width / 2, middle_y - SIZE / 2 - 1, middle_x + width / 2, middle_y + SIZE / 2 + 1)
                inside = box.left > 0 and box.top > 0 and box.right < self._width and box.bottom < self._height
                if not inside or any(map(box.meets, self._taken)):
                    continue
                if not self._inked(box):
                    self.take(box)
                    return box
                crossed = crossed or box
        if needed and crossed:
            self.take(crossed)
            return crossed
        return None

    def _inked(self, box: Box) -> bool:
        x, y = self._ink.real, self._ink.imag
        return bool(((x > box.left) & (x < box.right) & (y > box.top) & (y < box.bottom)).any())


def _traced(line: Floats) -> np.ndarray:
    """Points every few pixels along a line given as rows of x and y."""
    corners = line[0] + 1j * line[1]
    travelled = np.concatenate([[0], np.abs(np.diff(corners)).cumsum()])
    return np.asarray(np.interp(np.arange(0, travelled[-1] + 1, 3), travelled, corners))
