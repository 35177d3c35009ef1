"""Every measure of a confusion matrix: its formula and the facts about it, as one entry in METRICS."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from roc_report.stats import distributions
from roc_report.stats.confusion import Confusion

Formula = Callable[[Confusion], Any]
Interval = Callable[[Confusion, float], tuple[float, float]]

NO_POSITIVES = "there are no positive cases"
NO_NEGATIVES = "there are no negative cases"
NO_CASES = "there are no cases"
ONE_CLASS = "there is only one class"


@dataclass(frozen=True)
class Metric:
    label: str
    formula: str
    value: Formula
    style: Literal["share", "ratio", "index", "p"]
    undefined: str
    """Why it can be undefined."""
    interval: Interval | None = None
    maximizable: bool = False
    """It never falls with a true positive more or a false positive less. The cutoff search relies on that."""
    exact: Formula | None = None
    """A rational function in the same order, where `value` is not one."""
    variation: Formula | None = None
    """For a p-value: the statistic whose design effect applies."""


def gradient(formula: Formula, confusion: Confusion) -> Any:
    """By the four counts. A complex step is exact to rounding for these smooth formulas."""
    step = 1e-30
    return np.imag(formula(confusion.with_cells(confusion.cells[:, None] + 1j * step * np.eye(4)))) / step


def _delta_method(formula: Formula, forward: Any = lambda x: x, back: Any = lambda x: x) -> Interval:
    """A Wald interval on a transformed scale. On the log scale it is the usual log method for ratios."""

    def interval(confusion: Confusion, confidence: float) -> tuple[float, float]:
        center = forward(value := formula(confusion))
        variance = gradient(lambda c: forward(formula(c)), confusion) ** 2 @ confusion.cells
        # With weights, a perfect matrix may miss the end of its scale by rounding alone.
        if not (np.isfinite(forward(np.round(value, 14))) and variance > 1e-28):
            return np.nan, np.nan
        margin = distributions.normal_limit(confidence) * np.sqrt(variance)
        return back(center - margin), back(center + margin)

    return interval


def _share(label: str, formula: str, part: Formula, whole: Formula, undefined: str, maximizable: bool) -> Metric:
    def interval(confusion: Confusion, confidence: float) -> tuple[float, float]:
        return distributions.clopper_pearson(part(confusion), whole(confusion), confidence)

    return Metric(label, formula, lambda c: part(c) / whole(c), "share", undefined, interval, maximizable)


def _ratio(label: str, formula: str, value: Formula, undefined: str, maximizable: bool) -> Metric:
    return Metric(label, formula, value, "ratio", undefined, _delta_method(value, np.log, np.exp), maximizable)


def sensitivity(c: Confusion) -> Any:
    return c.tp / c.positives


def specificity(c: Confusion) -> Any:
    return c.tn / c.negatives


def _youden(c: Confusion) -> Any:
    return sensitivity(c) + specificity(c) - 1


def _youden_interval(c: Confusion, confidence: float) -> tuple[float, float]:
    """The two proportions' distances to their limits add in squares (the MOVER method)."""
    shares = np.array([sensitivity(c), specificity(c)])
    limits = np.array([METRICS[name].interval(c, confidence) for name in ("sensitivity", "specificity")])  # type: ignore[misc]
    below, above = np.hypot(*(limits - shares[:, None]))
    return _youden(c) - below, _youden(c) + above


def _balanced_interval(c: Confusion, confidence: float) -> tuple[float, float]:
    low, high = _youden_interval(c, confidence)
    return (low + 1) / 2, (high + 1) / 2


def _f1_interval(c: Confusion, confidence: float) -> tuple[float, float]:
    """F1 is an increasing function of the proportion TP / (TP + FP + FN)."""
    low, high = distributions.clopper_pearson(c.tp, c.tp + c.fp + c.fn, confidence)
    return 2 * low / (1 + low), 2 * high / (1 + high)


def _cross(c: Confusion) -> Any:
    return c.tp * c.tn - c.fp * c.fn


def _margins(c: Confusion) -> Any:
    return (c.tp + c.fp) * (c.fn + c.tn) * c.positives * c.negatives


def _mcc(c: Confusion) -> Any:
    return _cross(c) / _margins(c) ** 0.5


def _kappa(c: Confusion) -> Any:
    return 2 * _cross(c) / ((c.tp + c.fp) * c.negatives + (c.fn + c.tn) * c.positives)


def _no_information_rate(c: Confusion) -> Any:
    return np.maximum(c.positives, c.negatives) / c.n


def _net_benefit(c: Confusion) -> Any:
    return (c.tp - c.fp * np.divide(c.risk, 1 - c.risk)) / c.n


def mcnemar_p(one_way: float, other_way: float) -> float:
    """With continuity correction, from the two kinds of disagreement."""
    excess = max(abs(one_way - other_way) - 1, 0)
    return distributions.chi_square_p(np.divide(excess**2, one_way + other_way), 1)


# fmt: off
METRICS: dict[str, Metric] = {
    "sensitivity": _share(
        "Sensitivity", "TP / (TP + FN)", lambda c: c.tp, lambda c: c.positives, NO_POSITIVES, True),
    "specificity": _share(
        "Specificity", "TN / (TN + FP)", lambda c: c.tn, lambda c: c.negatives, NO_NEGATIVES, True),
    "ppv": _share(
        "Positive predictive value", "TP / (TP + FP)", lambda c: c.tp, lambda c: c.tp + c.fp,
        "nobody is called positive", True),
    "npv": _share(
        "Negative predictive value", "TN / (TN + FN)", lambda c: c.tn, lambda c: c.tn + c.fn,
        "nobody is called negative", True),
    "accuracy": _share(
        "Accuracy", "(TP + TN) / n", lambda c: c.tp + c.tn, lambda c: c.n, NO_CASES, True),
    "error_rate": _share(
        "Error rate", "(FP + FN) / n", lambda c: c.fp + c.fn, lambda c: c.n, NO_CASES, False),
    "false_positive_rate": _share(
        "False positive rate", "FP / (TN + FP)", lambda c: c.fp, lambda c: c.negatives, NO_NEGATIVES, False),
    "false_negative_rate": _share(
        "False negative rate", "FN / (TP + FN)", lambda c: c.fn, lambda c: c.positives, NO_POSITIVES, False),
    "f1": Metric(
        "F1 score", "2 TP / (2 TP + FP + FN)", lambda c: 2 * c.tp / (2 * c.tp + c.fp + c.fn), "index",
        "nobody is positive or called positive", _f1_interval, True),
    "mcc": Metric(
        "Matthews correlation", "(TP × TN − FP × FN) / √(product of the four totals)", _mcc, "index",
        "a row or column of the matrix is empty", _delta_method(_mcc, np.arctanh, np.tanh), True,
        exact=lambda c: _cross(c) * abs(_cross(c)) / _margins(c)),
    "kappa": Metric(
        "Cohen’s kappa", "(accuracy − chance agreement) / (1 − chance agreement)", _kappa, "index", ONE_CLASS,
        _delta_method(_kappa, back=lambda x: np.clip(x, -1, 1)), True),
    "balanced_accuracy": Metric(
        "Balanced accuracy", "(sensitivity + specificity) / 2", lambda c: (_youden(c) + 1) / 2, "share", ONE_CLASS,
        _balanced_interval, True),
    "youden": Metric(
        "Youden’s index", "sensitivity + specificity − 1", _youden, "index", ONE_CLASS, _youden_interval, True),
    "lr_positive": _ratio(
        "Positive likelihood ratio", "sensitivity / (1 − specificity)",
        lambda c: c.tp * c.negatives / (c.fp * c.positives), "there are no false positives, or no positive cases",
        True),
    "lr_negative": _ratio(
        "Negative likelihood ratio", "(1 − sensitivity) / specificity",
        lambda c: c.fn * c.negatives / (c.tn * c.positives), "there are no true negatives, or no positive cases",
        False),
    "odds_ratio": _ratio(
        "Diagnostic odds ratio", "(TP × TN) / (FP × FN)", lambda c: c.tp * c.tn / (c.fp * c.fn),
        "one kind of error never occurs", True),
    "prevalence": _share(
        "Prevalence", "(TP + FN) / n", lambda c: c.positives, lambda c: c.n, NO_CASES, False),
    "detection_rate": _share(
        "Detection rate", "TP / n", lambda c: c.tp, lambda c: c.n, NO_CASES, False),
    "detection_prevalence": _share(
        "Detection prevalence", "(TP + FP) / n", lambda c: c.tp + c.fp, lambda c: c.n, NO_CASES, False),
    "no_information_rate": Metric(
        "No-information rate", "larger class / n", _no_information_rate, "share", NO_CASES),
    "accuracy_p": Metric(
        "p, accuracy above the no-information rate", "one-sided binomial test",
        lambda c: distributions.binomial_tail(c.tp + c.tn, c.n, _no_information_rate(c)), "p", NO_CASES,
        variation=lambda c: (c.tp + c.tn) / c.n),
    "mcnemar_p": Metric(
        "p, one kind of error more frequent", "McNemar’s test of FP against FN", lambda c: mcnemar_p(c.fp, c.fn),
        "p", "there are no errors", variation=lambda c: c.fp - c.fn),
    "net_benefit": Metric(
        "Net benefit", "(TP − FP × cutoff / (1 − cutoff)) / n", _net_benefit, "index",
        "the cutoff is not a probability below 1", _delta_method(_net_benefit)),
}
# fmt: on
