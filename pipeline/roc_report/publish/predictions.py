"""New cases' scores, as a DataFrame or as CSV."""

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from roc_report.errors import refuse
from roc_report.prediction import score_cases
from roc_report.publish import stored
from roc_report.publish.csv_text import csv_bytes
from roc_report.results.run import Results

if TYPE_CHECKING:
    import pandas


def _scored(results: object, table: Any) -> tuple[pa.Table, list[str]]:
    if isinstance(results, str | os.PathLike):
        results = stored.load(Path(results))
    if not isinstance(results, Results):
        raise refuse("results", f"this is a {type(results).__name__}. Give a report's .json file, then the table.")
    return score_cases(results, Path(table) if isinstance(table, str | os.PathLike) else table)


def as_csv(results: Path, data: Path) -> tuple[bytes, list[str]]:
    """Also, sentences on the rows that could not be scored."""
    scored, remarks = _scored(results, data)
    return csv_bytes(scored), remarks


def as_frame(results: object, table: Any) -> "pandas.DataFrame":
    import pandas

    scored, remarks = _scored(results, table)
    for remark in remarks:
        warnings.warn(remark, stacklevel=3)
    frame = scored.to_pandas()
    return frame.set_axis(table.index) if isinstance(table, pandas.DataFrame) else frame
