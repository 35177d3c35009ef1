"""A table as CSV that a spreadsheet cannot take for formulas. An empty cell is undefined."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

# Where a spreadsheet could see a cell begin: some split at semicolons and tabs, whatever the quotes.
FORMULA_START = '(^|[;\t\r\n])([\\s\\p{Z}"]*[-=+@\uff1d\uff0b\uff0d\uff20])'
NUMBER = r"^\s*[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*$"


def _inert(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if cells.type in (pa.binary(), pa.large_binary()) or pa.types.is_fixed_size_binary(cells.type):
        texts = [None if cell is None else cell.decode(errors="backslashreplace") for cell in cells.to_pylist()]
        cells = pa.chunked_array([texts], pa.string())
    if cells.type not in (pa.string(), pa.large_string(), pa.string_view()):
        return cells
    cells = cells.cast(pa.large_string())
    numbers = pc.match_substring_regex(cells, NUMBER)
    # Matches cannot overlap, so white space that holds a separator takes another pass.
    while pc.any(pc.and_not(pc.match_substring_regex(cells, FORMULA_START), numbers)).as_py():
        cells = pc.if_else(numbers, cells, pc.replace_substring_regex(cells, FORMULA_START, r"\1'\2"))
    return cells


def csv_bytes(table: pa.Table) -> bytes:
    """Headings are quoted only where they need it, and text always."""
    headings = _inert(pa.chunked_array([table.column_names], pa.string())).to_pylist()
    header = ",".join(
        '"{}"'.format(name.replace('"', '""')) if set(name) & set(',"\r\n') else name for name in headings
    )
    sink = pa.BufferOutputStream()
    sink.write(f"{header}\n".encode())
    safe = pa.table([_inert(column) for column in table.columns], names=headings)
    # Given a batch with no rows, Arrow's writer emits whatever its buffer holds.
    for batch in filter(len, safe.to_batches()):
        pyarrow.csv.write_csv(batch, sink, pyarrow.csv.WriteOptions(include_header=False))
    return bytes(sink.getvalue())
