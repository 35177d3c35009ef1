"""What the report is made from: the results, and thinned series to draw whose size does not follow the rows."""

from dataclasses import dataclass, field

from roc_report.models.sample import Sample
from roc_report.models.scales import Scale
from roc_report.results.run import Results
from roc_report.stats.arrays import Floats
from roc_report.stats.table import ScoreTable

EXPLORED = ("sensitivity", "specificity", "ppv", "npv", "accuracy")
THRESHOLD_COLUMNS = ("threshold", "tp", "fp", "fn", "tn", *EXPLORED)


@dataclass(frozen=True)
class Axis:
    """The stretch of a score worth drawing, in its own units. It holds the model's cutoffs where they are near."""

    low: float
    high: float
    log: bool = False

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high


@dataclass(frozen=True)
class Distribution:
    """A score by class: densities along `axis` (per log unit on a log axis) or, with `bars`, each value's share."""

    axis: Axis
    x: Floats
    positive: Floats
    negative: Floats
    bars: list[str] | None = None
    """The name of each value of `x`."""
    outside: int = 0
    """Cases beyond the axis."""


@dataclass(frozen=True)
class Curve:
    x: Floats
    y: Floats


@dataclass(frozen=True)
class Band:
    """A pointwise confidence band."""

    x: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Curves:
    roc: Curve
    """False positive rate, sensitivity."""
    band: Band
    precision_recall: Curve
    """Recall, precision."""
    gains: Curve | None = None
    """The share of cases flagged, the share of positives found. Only for a model with `bands`."""


@dataclass(frozen=True)
class Sweep:
    """Measures against the cutoff, on the rows that chose it."""

    axis: Axis
    threshold: Floats
    metrics: dict[str, Floats]
    """sensitivity, specificity, false_positive_rate, false_negative_rate, accuracy."""


@dataclass(frozen=True)
class Histogram:
    """Where a chosen cutoff fell. Shares sum to less than 1 if some resamples called everyone or no one positive."""

    edges: Floats
    share: Floats


@dataclass(frozen=True)
class RiskDrawings:
    smooth: Curve
    """Predicted probability, observed share."""
    groups: Curve
    group_intervals: Band
    spread: Histogram
    net_benefit: Curve
    """Threshold probability, net benefit."""
    treat_all: Curve
    smooth_band: Band | None = None


@dataclass(frozen=True)
class ModelDrawings:
    distribution: Distribution
    """Of the score, on the cases of `Model.counted`."""
    apparent: Curves
    validated: Curves | None
    sweep: Sweep
    resampled: dict[int, Histogram]
    """By the cutoff's position in the model."""
    risk: RiskDrawings | None
    """Of the leading figures. None for a marker, and for a fit that was not validated."""
    risk_at_prevalence: RiskDrawings | None = None


@dataclass(frozen=True)
class Scores:
    """The scores of the cases of `Model.counted`, for applying an earlier run's cutoff or bands."""

    table: ScoreTable
    scale: Scale
    rows: Sample | None = None
    """Those cases, for a model that is fitted anew in each run."""


@dataclass(frozen=True)
class Analysis:
    results: Results
    predictors: dict[str, Distribution]
    models: dict[str, ModelDrawings]
    """For each detailed model but a `predicted_class`."""
    scores: dict[str, Scores] = field(default_factory=dict)
    """For each model in `models`. Only on request, as the tables are as long as the data."""
