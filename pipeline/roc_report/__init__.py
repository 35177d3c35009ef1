"""Confusion matrices, ROC curves, cutoffs and AUC comparisons from a short config, as one HTML report.

Start with `evaluate` for scores in a notebook, `analyze` for a config, or `build` to write the report.
"""

from typing import TYPE_CHECKING

from roc_report.api import Report, Site, analyze, build, build_site, check, evaluate, predict
from roc_report.errors import InputError
from roc_report.version import VERSION as __version__

if TYPE_CHECKING:
    from roc_report.notebook.analysis import Analysis
else:

    def __getattr__(name: str) -> type:
        """The command would otherwise load numpy before it could report a mistake."""
        if name != "Analysis":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from roc_report.notebook.analysis import Analysis

        return Analysis


__all__ = [
    "Analysis",
    "InputError",
    "Report",
    "Site",
    "__version__",
    "analyze",
    "build",
    "build_site",
    "check",
    "evaluate",
    "predict",
]
