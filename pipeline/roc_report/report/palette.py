"""Colours from Paul Tol's muted scheme and from Okabe and Ito's, both safe for colour-blind readers."""

from typing import NamedTuple

INK = "#1d2329"
MUTED = "#59626b"
FAINT = "#b4bbc2"
GRID = "#eceef0"


class Pen(NamedTuple):
    """A colour never stands alone: lines also differ in their dashes, and points in their shape."""

    color: str
    dash: tuple[float, ...] = ()
    shape: str = "circle"

    @property
    def solid(self) -> "Pen":
        """For a chart of one model, where dashes would tell nothing apart."""
        return self._replace(dash=())


POSITIVE = Pen("#d55e00")
NEGATIVE = Pen("#0072b2", (5, 3))
DOTTED = Pen(MUTED, (1.5, 2))
GUIDE = Pen("#8b949c", (3, 3), "stroke")
BACKDROP = Pen(FAINT, shape="stroke")

# The lengths share no factor, so that the combinations take long to repeat.
COLORS = ("#332288", "#2f9784", "#cc6677", "#8c8c26", "#882255", "#117733", "#aa4499")
DASHES = ((), (7, 3), (3, 2), (9, 3, 2, 3))
SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down")


def nth_pen(position: int) -> Pen:
    return Pen(COLORS[position % len(COLORS)], DASHES[position % len(DASHES)], SHAPES[position % len(SHAPES)])
