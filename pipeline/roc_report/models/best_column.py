"""A screen as one procedure: pick the column with the best AUC, and score by it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from roc_report.config.cutoffs import CutoffSpec
from roc_report.models.learner import Fitted, Learner, Refit, Refitter
from roc_report.models.predictor import Marker, Predictor
from roc_report.models.sample import Columns, Sample
from roc_report.models.scales import Scale
from roc_report.stats.arrays import Flags, Floats
from roc_report.stats.column_areas import ColumnAreas
from roc_report.workers import Workers


@dataclass(frozen=True)
class Pick(Fitted):
    name: str
    marker: Marker
    scale: Scale
    degrees: int = 1

    def score(self, columns: Columns) -> Floats:
        """A case that lacks the column is ranked in the middle."""
        scores = self.marker.score(columns)
        missing = np.isnan(scores)
        return np.where(missing, 0 if missing.all() else np.nanmedian(scores), scores) if missing.any() else scores


class BestColumn(Learner):
    traits = Predictor.traits

    def __init__(self, members: Sequence[Predictor], training: Sample, workers: Workers) -> None:
        super().__init__(members[0].spec, members[0].used)
        self.members = members
        self.areas = ColumnAreas([member.as_stated.score(training) for member in members], training.cases, workers.map)

    @property
    def cutoffs(self) -> tuple[CutoffSpec, ...]:
        return ()

    @property
    def learns(self) -> bool:
        return True

    def usable(self, rows: Columns) -> Flags | None:
        return None

    def fit(self, sample: Sample) -> Pick:
        return self._pick(None)

    def refitter(self, sample: Sample, whole: Refit) -> Refitter:
        return lambda weights: [Refit(pick := self._pick(weight), pick.score(sample)) for weight in weights]

    def _pick(self, weight: Floats | None) -> Pick:
        either_way = self.members[0].learns
        best, area = self.areas.best(weight, either_way)
        marker = self.members[best].as_stated
        marker = marker.reversed() if either_way and area < 0.5 else marker
        return Pick(self.members[best].spec.name, marker, marker.scale)
