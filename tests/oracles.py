"""Slow, plain versions of what the product computes quickly. They share no code with it."""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np


def pair_wins(scores, positive):
    """One row for each positive and one column for each negative."""
    scores, positive = np.asarray(scores, dtype=float), np.asarray(positive, dtype=bool)
    return (1 + np.sign(scores[positive][:, None] - scores[~positive])) / 2


def auc(scores, positive):
    return pair_wins(scores, positive).mean()


def delong_covariance(columns, positive):
    wins = np.array([pair_wins(scores, positive) for scores in columns])
    return np.atleast_2d(np.cov(wins.mean(axis=2)) / wins.shape[1] + np.cov(wins.mean(axis=1)) / wins.shape[2])


def matrix(called, positive):
    called, positive = np.asarray(called, dtype=bool), np.asarray(positive, dtype=bool)
    return tuple(int(np.sum((called == call) & (positive == truth))) for call in (1, 0) for truth in (1, 0))


def _ratio(above, below):
    return Fraction(above, below) if below else math.inf if above else -math.inf


def objective(rule, numbers, tp, fp, fn, tn):
    sensitivity, specificity = Fraction(tp, tp + fn), Fraction(tn, tn + fp)
    first, second = [*(Fraction(str(number)) for number in numbers), 0, 0][:2]
    n, cross = tp + fp + fn + tn, tp * tn - fp * fn
    by_chance = Fraction((tp + fp) * (tp + fn) + (tn + fn) * (tn + fp), n * n)
    return {
        "closest_topleft": -((1 - sensitivity) ** 2) - (1 - specificity) ** 2,
        "youden": sensitivity + specificity,
        "balanced_accuracy": sensitivity + specificity,
        "accuracy": tp + tn,
        "min_sensitivity": specificity if sensitivity >= first else -1,
        "min_specificity": sensitivity if specificity >= first else -1,
        "top": tp + fp if Fraction(tp + fp) / n <= first else -1,
        "cost": -first * fn - second * fp,
        "sensitivity": sensitivity,
        "specificity": specificity,
        "ppv": _ratio(tp, tp + fp),
        "npv": _ratio(tn, tn + fn),
        "f1": _ratio(2 * tp, 2 * tp + fp + fn),
        "mcc": _ratio(cross * abs(cross), (tp + fp) * (tn + fn)),
        "kappa": (Fraction(tp + tn, n) - by_chance) / (1 - by_chance),
        "lr_positive": _ratio(tp, fp),
        "odds_ratio": _ratio(tp * tn, fp * fn),
    }[rule]


def best_cutoff(scores, positive, rule="closest_topleft", numbers=(), prevalence=None):
    """The threshold and its matrix, from trying every midpoint."""
    scores = np.asarray(scores, dtype=float)
    thresholds = [-math.inf, *((low + high) / 2 for low, high in pairwise(np.unique(scores))), math.inf]
    tried = [(threshold, matrix(scores > threshold, positive)) for threshold in thresholds]
    ill, well = 1, 1
    if prevalence is not None:
        share = Fraction(str(prevalence))
        ill, well = share / int(np.sum(positive)), (1 - share) / int(np.sum(~positive))

    def merit(one):
        tp, fp, fn, tn = one[1]
        return objective(rule, numbers, tp * ill, fp * well, fn * ill, tn * well), tp, tn

    return max(tried, key=merit)


def invented_cohort():
    """Eighty cases from formulas, so that R can be given the same: their numbers, two predictors and the class."""
    i = np.arange(1, 81)
    x = (2 * np.sin(1.7 * i) + np.cos(0.3 * i)).round(1)
    return i, x, np.cos(2.3 * i).round(1), x + 2 * np.sin(i * i) > 0.6


def firth_deviance(beta, x, positive):
    log_odds = beta @ x
    variance = np.exp(-np.logaddexp(0, log_odds) - np.logaddexp(0, -log_odds))
    deviance = 2 * np.logaddexp(0, np.where(positive, -log_odds, log_odds)).sum()
    return deviance - np.linalg.slogdet(x * variance @ x.T)[1]
