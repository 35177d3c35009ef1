"""Names for the array types in use. Counts are floats: exact up to 2**53, and their products cannot overflow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Selection = slice | Flags | Ints
