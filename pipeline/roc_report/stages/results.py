"""The records, by their place until every import has moved to roc_report.results."""

from roc_report.results.comparisons import Comparison, LikelihoodRatio, McNemar
from roc_report.results.figures import (
    AnyEstimate,
    Calibration,
    Cutoff,
    Figures,
    GrayZone,
    PartialAuc,
    Subgroup,
    SubgroupTest,
)
from roc_report.results.fits import Coefficient, Fit
from roc_report.results.models import GridPoint, Model, Screening
from roc_report.results.monitoring import Change, Check, History, PastModel, PastRun
from roc_report.results.run import FORMAT_VERSION, GENERATOR, Results
from roc_report.results.study import (
    ClassSummary,
    LeftOut,
    LevelCount,
    Notice,
    Predictor,
    Provenance,
    Rows,
    Study,
    Validation,
)

__all__ = [
    "FORMAT_VERSION",
    "GENERATOR",
    "AnyEstimate",
    "Calibration",
    "Change",
    "Check",
    "ClassSummary",
    "Coefficient",
    "Comparison",
    "Cutoff",
    "Figures",
    "Fit",
    "GrayZone",
    "GridPoint",
    "History",
    "LeftOut",
    "LevelCount",
    "LikelihoodRatio",
    "McNemar",
    "Model",
    "Notice",
    "PartialAuc",
    "PastModel",
    "PastRun",
    "Predictor",
    "Provenance",
    "Results",
    "Rows",
    "Screening",
    "Study",
    "Subgroup",
    "SubgroupTest",
    "Validation",
]
