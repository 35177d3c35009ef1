"""A table in memory, and the SPSS, Stata and SAS files that pyreadstat turns into one."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from roc_report.dataset.arrow import Cells, from_values
from roc_report.dataset.formats.reader import FIRST_CELLS, Batch, Reader
from roc_report.dataset.spelling import key, number_name, tidy
from roc_report.errors import refuse

STATISTICS_FILES = {
    ".sav": "sav",
    ".zsav": "sav",
    ".por": "por",
    ".dta": "dta",
    ".sas7bdat": "sas7bdat",
    ".xpt": "xport",
}


def _cells(series: Any) -> Cells:
    """A pandas column. Objects, periods and intervals are taken as they print."""
    if series.dtype == "category":
        codes = series.cat.codes.to_numpy()
        return pa.DictionaryArray.from_arrays(
            pa.array(codes, mask=codes < 0), _cells(series.cat.categories.to_series())
        )
    if not str(series.dtype).startswith(("object", "period", "interval")):
        with suppress(pa.ArrowException, TypeError):
            return pa.array(series, from_pandas=True)
    return from_values(series.astype(object).where(series.notna(), None).tolist())


class Frame(Reader):
    """A pandas DataFrame, or anything with Arrow's stream interface."""

    def __init__(self, frame: Any, place: str) -> None:
        super().__init__("the DataFrame", place)
        self._frame: Any = frame if isinstance(frame, getattr(sys.modules.get("pandas"), "DataFrame", ())) else None
        if self._frame is not None:
            self._levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
            self.index = {tidy(str(name)) for name in self._levels}
            names, types = [*frame.columns, *self._levels], frame.dtypes
        else:
            try:
                table = pa.RecordBatchReader.from_stream(frame).read_all()
            except (TypeError, pa.ArrowException):
                remedy = "Give a DataFrame of pandas or polars, or another table with Arrow's stream interface."
                raise refuse(place, f"data is a {type(frame).__name__}, and gives no table. {remedy}") from None
            names, types, self.columns = table.column_names, table.schema.types, table.columns
        self.headings = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in names]
        self.ordered = {position for position, kind in enumerate(types) if getattr(kind, "ordered", False)}

    def _start(self, position: int) -> Cells:
        return self._column(position, FIRST_CELLS)

    def _column(self, position: int, most: int | None = None) -> Cells:
        if self._frame is None:
            return self.columns[position]
        if (level := position - self._frame.shape[1]) < 0:
            return _cells(self._frame.iloc[:most, position])
        return _cells(self._frame.index.get_level_values(self._levels[level])[:most].to_series())

    def read(self, positions: Sequence[int]) -> Iterator[Batch]:
        yield {position: self._column(position) for position in positions}


class StatisticsFile(Reader):
    def __init__(self, path: Path, kind: str, encoding: str | None, place: str) -> None:
        super().__init__(path.name, place, path)
        try:
            import pyreadstat
        except ImportError:
            raise refuse(
                place, "SPSS, Stata and SAS files need an extra. In the project's folder: pip install '.[stats-files]'"
            ) from None
        self._read = getattr(pyreadstat, f"read_{kind}")
        self._options = {"encoding": encoding} if encoding and kind != "por" else {}
        _, about = self._read(str(path), metadataonly=True, **self._options)
        self._names: list[str] = about.column_names
        self._types = about.readstat_variable_types
        self.headings = self._names

        label_sets = about.value_labels
        catalogs = [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")] if kind == "sas7bdat" else []
        if catalog := next(filter(Path.is_file, catalogs), None):
            label_sets = pyreadstat.read_sas7bcat(str(catalog), **self._options)[1].value_labels
        for position, name in enumerate(self._names):
            if words := label_sets.get(about.variable_to_label.get(name)):
                self.value_labels[position] = {
                    number_name(key(str(code))) or key(str(code)): tidy(word) for code, word in words.items() if word
                }

    def read(self, positions: Sequence[int]) -> Iterator[Batch]:
        names = [self._names[position] for position in positions]
        frame, _ = self._read(str(self.path), usecols=names, **self._options)
        yield {
            position: _cells(frame[name].astype("float32") if self._is_single(frame[name]) else frame[name])
            for position, name in zip(positions, names, strict=True)
        }

    def _is_single(self, series: Any) -> bool:
        """Stata stores most numbers in single precision, which pyreadstat widens."""
        return bool(self._types[series.name] == "float" and series.dtype == float)
