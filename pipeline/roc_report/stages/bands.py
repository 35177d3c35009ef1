"""A model's score bands. Their edges are learnt from the training rows, like a cutoff."""

from typing import NamedTuple

import numpy as np

from roc_report.models.scales import Scale
from roc_report.results.figures import Band
from roc_report.stats.arrays import Floats, Ints
from roc_report.stats.bands import band_figures, band_numbers, quantile_edges
from roc_report.stats.cases import ROUNDING
from roc_report.stats.table import ScoreTable
from roc_report.validation.predictions import Predictions


class Bands(NamedTuple):
    boundaries: Floats
    """As scores, from the least risky up."""
    scale: Scale
    edges: list[float]
    """In the units shown, rising. A value on an edge is in the band below it."""

    @classmethod
    def of(cls, asked: int | list[float], training: ScoreTable, scale: Scale) -> "Bands":
        if isinstance(asked, list):
            return cls(np.sort(scale.score(np.array(asked))), scale, asked)
        rising = scale.sign * quantile_edges(training if scale.sign > 0 else training.reversed(), asked)
        return cls(np.sort(rising), scale, scale.shown(rising).tolist())

    def numbers(self, scores: Floats) -> Ints:
        return band_numbers(scores, self.boundaries, ties_below=self.scale.sign > 0)

    def figures(self, predictions: Predictions, confidence: float) -> list[Band]:
        """Pooled percentiles are cut at the shares that the edges give in the fit to all the rows."""
        ranking, whole = predictions.ranking, predictions.scored.table
        positions = whole.position(self.boundaries, inclusive=self.scale.sign < 0)
        if predictions.is_pooled:
            own, pooled = whole.fn + whole.tn, ranking.table.fn + ranking.table.tn
            middles = (pooled[:-1] + pooled[1:]) / (2 * pooled[-1])
            positions = middles.searchsorted(own[positions] / own[-1] + ROUNDING)
        band = positions.searchsorted(np.arange(len(ranking.table)), "right").astype(np.int8)[ranking.level]
        found = band_figures(band, len(self.edges) + 1, ranking.cases, confidence)[:: self.scale.sign]
        return [
            Band(low, high, *each)
            for low, high, each in zip([None, *self.edges], [*self.edges, None], found, strict=True)
        ]
