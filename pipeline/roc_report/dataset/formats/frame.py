"""A pandas DataFrame, and the SPSS, Stata and SAS files that pyreadstat turns into one."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from roc_report.dataset.arrow import Cells, from_values
from roc_report.dataset.formats.reader import Batch, Reader, content_sha256
from roc_report.dataset.spelling import key, number_name, tidy
from roc_report.errors import refuse


def _cells(series: Any) -> Cells:
    if series.dtype != object and not isinstance(series.dtype, pd.PeriodDtype | pd.IntervalDtype):
        try:
            cells = pa.array(series, from_pandas=True)
            if not isinstance(getattr(cells.type, "value_type", None), pa.BaseExtensionType):
                return cells.cast(pa.string()) if cells.type == pa.string_view() else cells
        except (pa.ArrowException, TypeError):
            pass
    return from_values(series.astype(object).where(series.notna(), None).tolist())


class Frame(Reader):
    def __init__(self, frame: Any, place: str) -> None:
        super().__init__("the DataFrame", place)
        if not isinstance(frame, pd.DataFrame):
            raise refuse(place, f"data is a {type(frame).__name__}. Give a pandas DataFrame.")
        self._frame = frame
        self._levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
        self.index = {tidy(str(name)) for name in self._levels}
        names = [*frame.columns, *self._levels]
        self.headings = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in names]
        for position, kind in enumerate(frame.dtypes):
            if getattr(kind, "ordered", False) and not pd.api.types.is_numeric_dtype(kind.categories):
                self.orders[position] = list(map(str, kind.categories))

    def _column(self, position: int) -> Cells:
        level = position - self._frame.shape[1]
        if level < 0:
            return _cells(self._frame.iloc[:, position])
        return _cells(self._frame.index.get_level_values(self._levels[level]).to_series())

    def read(self, positions: Sequence[int]) -> Iterator[Batch]:
        yield {position: self._column(position) for position in positions}

    def sha256(self) -> str:
        return content_sha256(self.headings, map(self._column, range(len(self.headings))))


class StatisticsFile(Reader):
    def __init__(self, path: Path, kind: str, encoding: str | None, place: str) -> None:
        super().__init__(path.name, place, path)
        try:
            import pyreadstat
        except ImportError:
            raise refuse(
                place, "SPSS, Stata and SAS files need an extra. Install it: pip install 'roc-report[stats-files]'"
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
