"""What `analyze` and `evaluate` return. It shows what the page shows, from the same code."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from roc_report.config.loading import ConfigFile
from roc_report.errors import listed, refuse
from roc_report.report.lookup import among
from roc_report.report.renderer import ChartRenderer
from roc_report.stages import analysis

if TYPE_CHECKING:
    import altair
    import pandas


@contextmanager
def _wrong_name(method: str) -> Iterator[None]:
    try:
        yield
    except LookupError as error:
        raise refuse(method, str(error.args[0])) from None


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(analysis.Analysis):
    """A finished study. `results` holds every figure, and a notebook shows the report's first screen."""

    file: ConfigFile = field(kw_only=True)

    def table(self, name: str = "models") -> "pandas.DataFrame":
        """One of the tables that `--csv` writes: "models", "cutoffs", "comparisons", "thresholds" and so on.

        A wrong name raises InputError, which lists the right ones.
        """
        from roc_report.publish.tables import TABLE_NAMES, named_table

        with _wrong_name("table"):
            among(name, TABLE_NAMES, "table")
        return named_table(self, name).to_pandas()

    def chart(self, name: str = "overlay", *subjects: object) -> "altair.TopLevelMixin":
        """One of the page's charts, to restyle, combine or save: `chart("overlay")`, `chart("roc", "forest")`.

        A chart of one model or predictor takes its name next. A wrong name raises InputError, which lists the right
        ones.
        """
        from roc_report.report.charts import named_chart

        with _wrong_name("chart"):
            return named_chart(self, name, *subjects)

    def predict(self, table: Any) -> "pandas.DataFrame":
        """A frame's or data file's rows, with `NAME_score` and `NAME_call` for each model: see `roc_report.predict`."""
        from roc_report.publish.predictions import as_frame

        return as_frame(self.results, table)

    def save(self, path: str | os.PathLike[str] = "report.html") -> Path:
        """Write the whole page (.html) or the results (.json). A file that roc-report did not write is kept."""
        from roc_report.publish import stored
        from roc_report.publish.files import refuse_foreign, write_all
        from roc_report.publish.report_files import page_of

        target = Path(path)
        refuse_foreign([target])
        if target.suffix == ".json":
            write_all({target: stored.dumps(self.results)})
        elif target.suffix == ".html":
            with ChartRenderer() as renderer:
                write_all({target: page_of(self, self.file, renderer).encode()})
        else:
            remedy = "For Word, figures or CSV, call build() with docx, figures or csv."
            raise refuse(str(target), f"save writes a name that ends in .html or .json. {remedy}")
        return target

    def __repr__(self) -> str:
        results = self.results
        return f"<Analysis of {results.rows.used:,} cases: {listed(results.ranking)}>"

    def _repr_html_(self) -> str:
        from roc_report.report.page import first_screen

        with ChartRenderer() as renderer:
            return first_screen(self, renderer)
