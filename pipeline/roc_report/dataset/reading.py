"""Opens the table that a config's `dataset` names."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from roc_report.config.source import Source
from roc_report.dataset.table import Table


def open_table(source: Source, folder: Path, place: str, named: Sequence[str], frame: Any = None) -> Table:
    import pandas as pd

    if frame is not None:
        return Table("the DataFrame", frame)
    path = folder / str(source.path)
    return Table(path.name, pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path))
