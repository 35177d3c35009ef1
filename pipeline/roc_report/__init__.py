"""Confusion matrices, ROC curves, cutoffs and AUC comparisons from a short config, as one HTML report."""

from roc_report.api import Report, Site, analyze, build, build_site, check
from roc_report.errors import InputError
from roc_report.version import VERSION as __version__

__all__ = ["InputError", "Report", "Site", "__version__", "analyze", "build", "build_site", "check"]
