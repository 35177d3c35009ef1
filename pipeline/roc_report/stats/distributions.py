"""Tail areas, limits and multiplicity corrections."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from types import ModuleType
from typing import Any

import numpy as np


@cache
def special() -> ModuleType:
    """Imported on first use: checking a config needs the metrics' names but none of scipy."""
    import scipy.special

    return scipy.special  # type: ignore[no-any-return]


@cache
def normal_limit(confidence: float) -> float:
    return float(special().ndtri(0.5 + confidence / 2))


@lru_cache(256)
def few_units_factor(units: int, confidence: float) -> float:
    """By how much a scatter between so few clusters must grow for normal limits to serve as Student's do."""
    df = max(units - 1, 1)
    return float(special().stdtrit(df, 0.5 + confidence / 2) / normal_limit(confidence)) ** 2 * (df + 1) / df


def normal_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def chi_square_p(statistic: float, df: int) -> float:
    return float(special().chdtrc(df, statistic))


def binomial_tail(at_least: float, trials: float, chance: float) -> float:
    return float(special().betainc(at_least, trials - at_least + 1, chance)) if at_least > 0 else 1.0


@lru_cache(4096)
def clopper_pearson(hits: float, trials: float, confidence: float) -> tuple[float, float]:
    tail, inverse = (1 - confidence) / 2, special().betaincinv
    low = inverse(hits, trials - hits + 1, tail) if hits > 0 else 0.0
    high = inverse(hits + 1, trials - hits, 1 - tail) if hits < trials else 1.0
    return low, high


def wilson(share: Any, trials: Any, confidence: float) -> tuple[Any, Any]:
    pull = normal_limit(confidence) ** 2 / trials
    margin = np.sqrt(np.maximum(pull * share * (1 - share), 0) + pull**2 / 4)
    return (share + pull / 2 - margin) / (1 + pull), (share + pull / 2 + margin) / (1 + pull)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    order, ascending = _ascending(p_values)
    adjusted = np.maximum.accumulate(ascending * np.arange(len(order), 0, -1))
    return _restored(p_values, order, adjusted)


def benjamini_hochberg(p_values: Sequence[float | None]) -> list[float | None]:
    order, ascending = _ascending(p_values)
    scaled = ascending * len(order) / np.arange(1, len(order) + 1)
    return _restored(p_values, order, np.minimum.accumulate(scaled[::-1])[::-1])


def _ascending(p_values: Sequence[float | None]) -> tuple[list[int], Any]:
    """Tests that could not be made do not count."""
    made = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    return [index for _, index in made], np.array([p for p, _ in made])


def _restored(p_values: Sequence[float | None], order: list[int], adjusted: Any) -> list[float | None]:
    by_index = dict(zip(order, np.minimum(adjusted, 1).tolist(), strict=True))
    return [by_index.get(index) for index in range(len(p_values))]
