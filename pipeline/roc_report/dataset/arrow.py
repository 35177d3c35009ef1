"""Arrow to and from numpy, through buffers: pyarrow's own conversions import pandas, which takes long."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from roc_report.dataset.spelling import cell_text
from roc_report.stats.arrays import Flags

Cells = Any
"""An Arrow array, chunked or not."""

EXACT_INTEGERS = 2**53


def whole(cells: Cells) -> Cells:
    if not isinstance(cells, pa.ChunkedArray):
        return cells
    if cells.num_chunks == 0:
        return pa.nulls(0, cells.type)
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()


def to_numpy(cells: Cells, dtype: DTypeLike, missing: float = 0) -> NDArray[Any]:
    kind = np.dtype(dtype)
    wanted = pa.from_numpy_dtype(kind)
    array = whole(cells if cells.type == wanted else cells.cast(wanted, safe=False))
    if array.null_count == len(array):
        return np.full(len(array), missing, kind)
    values = np.frombuffer(array.buffers()[1], kind, len(array), array.offset * kind.itemsize)
    return np.where(flags(array.is_null()), np.array(missing, kind), values) if array.null_count else values


def flags(cells: Cells) -> Flags:
    return to_numpy(cells, np.uint8).view(np.bool_)


def from_numpy(values: NDArray[Any]) -> Cells:
    if values.dtype == np.bool_:
        return from_numpy(values.view(np.uint8)).cast(pa.bool_())
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def texts(values: Sequence[str]) -> Cells:
    data = "".join(values).encode(errors="replace")
    encoded = values if data.isascii() else (value.encode(errors="replace") for value in values)
    offsets = np.cumsum(np.fromiter(chain([0], map(len, encoded)), np.int64, len(values) + 1))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(values), buffers).cast(pa.string())


def from_values(values: Sequence[Any]) -> Cells:
    """Python objects of any mix of types: floats where that loses nothing, else text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float} and not (int in kinds and any(abs(v) >= EXACT_INTEGERS for v in values if v)):
        return from_numpy(np.array(values, np.float64) + 0.0)
    return texts(list(map(cell_text, values)))


def is_string(kind: pa.DataType) -> bool:
    return bool(kind in (pa.string(), pa.large_string()))


def is_text(kind: pa.DataType) -> bool:
    return is_string(kind.value_type if pa.types.is_dictionary(kind) else kind)


def simplified(cells: Cells) -> Cells:
    """In a type that all of Arrow's functions take."""
    kind = cells.type
    if isinstance(kind, pa.BaseExtensionType):
        return simplified(whole(cells).storage)
    if pa.types.is_dictionary(kind):
        if kind.value_type == pa.string_view() or is_string(kind.value_type):
            return cells.cast(pa.dictionary(pa.int32(), pa.string()))
        return simplified(cells.cast(kind.value_type))
    if pa.types.is_nested(kind):
        return from_values(cells.to_pylist())
    return cells.cast(pa.string()) if kind in (pa.string_view(), pa.binary_view()) else cells


def as_text(cells: Cells) -> Cells:
    if pa.types.is_boolean(cells.type):
        return pc.ascii_upper(cells.cast(pa.string()))
    if pa.types.is_timestamp(cells.type):
        return pc.replace_substring_regex(cells.cast(pa.string()), r" 00:00:00(\.0+)?$|\.0+$", "")
    if pa.types.is_duration(cells.type):
        return texts([f"{count} {cells.type.unit}" for count in cells.cast(pa.int64()).to_pylist()])
    try:
        return cells.cast(pa.string())
    except pa.ArrowInvalid:
        return from_values(cells.to_pylist())


def is_in(cells: Cells, values: Iterable[str]) -> Flags:
    return flags(pc.is_in(cells, value_set=texts(list(values))))


def matches(cells: Cells, pattern: str) -> Flags:
    return flags(pc.match_substring_regex(cells, pattern))


def blank(cells: Cells) -> Flags:
    if pa.types.is_dictionary(cells.type):
        encoded = whole(cells)
        by_level = np.append(blank(encoded.dictionary), True)
        return np.asarray(by_level[to_numpy(encoded.indices, np.int32, -1)])
    if is_string(cells.type):
        return ~flags(pc.binary_length(cells).cast(pa.bool_())) | flags(pc.utf8_is_space(cells))
    return flags(cells.is_null(nan_is_null=True))
