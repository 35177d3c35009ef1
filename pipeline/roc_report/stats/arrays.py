"""The array types in use, and their blocks. Counts are floats: exact up to 2**53, and products cannot overflow."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Selection = slice | Flags | Ints

BLOCK = 1 << 14
"""Cases that are worked on at once, so that the work stays in the processor's cache."""


def blocks(size: int, times: int = 1) -> Iterator[slice]:
    """Work on a single column can take blocks several `times` as long."""
    return (slice(start, start + times * BLOCK) for start in range(0, size, times * BLOCK))
