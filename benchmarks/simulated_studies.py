"""The studies of simulation.py. Each draws data whose truth is known, analyzes them, and yields (table, row, value)."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, ndtri

import roc_report

SCREEN = [{"each": "all", "direction": "higher"}]
GRADE_EDGES = np.array([-0.5, 0.3, 1, 1.8])
HORIZON = 0.5


class Part(NamedTuple):
    study: Callable
    studies: int
    columns: dict[str, tuple]
    """The study's arguments, for each column of its tables."""


def analyzed(positive, columns, models, **settings):
    config = {"outcome": "y", "positive_class": 1, "models": models, "resamples": 0, "cutoffs": [0.5], **settings}
    return roc_report.analyze(config, pd.DataFrame({"y": positive.astype(int), **columns})).results


def classes(positives, negatives):
    return np.arange(positives + negatives) < positives


def shift(auc):
    """Between two normal classes of unit variance."""
    return 2**0.5 * ndtri(auc)


def normal_markers(rng, positive, name, count, auc):
    """Independent, and together of this AUC."""
    return {f"{name}{i}": rng.normal(shift(auc) / count**0.5 * positive) for i in range(count)}


def covers(estimate, truth):
    return estimate.low is not None and estimate.low <= truth <= estimate.high


def shaped(rng, positive, shape, auc):
    """A marker and its true AUC, which grading lowers."""
    if shape == "positives twice as spread":
        return rng.normal(5**0.5 * ndtri(auc) * positive, 1 + positive), auc
    if shape == "exponential":
        return rng.exponential(np.where(positive, auc / (1 - auc), 1)), auc
    scores = rng.normal(shift(auc) * positive)
    if shape == "normal":
        return scores, auc
    well, ill = (np.diff(ndtr(GRADE_EDGES - by), prepend=0, append=1) for by in (0, shift(auc)))
    return GRADE_EDGES.searchsorted(scores), ill @ (well.cumsum() - well / 2)


def markers(rng, *sizes):
    """Each column of a screen has the figures that it would have as a predictor, so one study serves for many."""
    positive, columns, truths = classes(*sizes), {}, {}
    for shape in ("normal", "positives twice as spread", "exponential", "five grades"):
        for auc in (0.5, 0.7, 0.85, 0.97):
            for _ in range(100):
                name = f"x{len(columns)}"
                columns[name], truth = shaped(rng, positive, shape, auc)
                truths[name] = f"{shape}, AUC {auc}", truth
    for model in analyzed(positive, columns, SCREEN, validation="none").models:
        row, truth = truths[model.name]
        yield "marker", row, covers(model.apparent.auc, truth)


def subjects(rng, count, mixed):
    """Two to eight rows each. A subject has 64% of a marker's variance, and one class unless `mixed`."""
    subject = np.arange(count).repeat(rng.integers(2, 9, count))
    positive = rng.random(len(subject)) < 0.4 if mixed else subject % 2 == 0

    def noise():
        return 0.8 * rng.normal(size=count)[subject] + 0.6 * rng.normal(size=len(subject))

    return positive, noise, {"subject": subject}, {"cluster": "subject"}


def uneven_weights(rng):
    weight = rng.lognormal(0, 0.8, 240)
    return classes(70, 170), lambda: rng.normal(size=240), {"w": weight}, {"weight": "w"}


def two_phases(rng):
    """Cases are sampled three times as often where a first test, correlated 0.7 with the marker's noise, is high."""
    first = rng.normal(size=600)
    chance = np.where(first > 0, 0.6, 0.2)
    kept = rng.random(600) < chance

    def noise():
        return 0.7 * first[kept] + 0.51**0.5 * rng.normal(size=kept.sum())

    return classes(150, 450)[kept], noise, {"w": 1 / chance[kept]}, {"weight": "w"}


def designs(rng, draw, *arguments):
    positive, noise, columns, settings = draw(rng, *arguments)
    truths = {f"x{auc} {i}": auc for auc in (0.5, 0.75, 0.9, 0.97) for i in range(15)}
    columns |= {name: noise() + shift(auc) * (positive - 0.5) for name, auc in truths.items()}
    for model in analyzed(positive, columns, SCREEN, validation="none", cutoffs=[0], **settings).models:
        auc, figures = truths[model.name], model.apparent
        yield "design", f"AUC {auc}", covers(figures.auc, auc)
        share = ndtr(shift(auc) / 2)
        yield "design", f"sensitivity {share:.2f}", covers(figures.cutoffs[0].metrics["sensitivity"], share)


def cohort(rng, size, subject=None):
    """Event times, and each case's true risk of the event by the horizon."""
    marker = (
        rng.normal(size=size) if subject is None else 0.8 * rng.normal(size=size)[subject] + rng.normal(0, 0.6, size)
    )
    # Rows of a subject share part of their luck, too.
    luck = rng.normal(size=size) if subject is None else 0.6 * rng.normal(size=size)[subject] + rng.normal(0, 0.8, size)
    risk = expit(1.3 * marker - 1.2)
    return HORIZON * np.log1p(-ndtr(luck)) / np.log1p(-risk), risk


@cache
def cohort_truths():
    """Those of a model that states risk² / (risk² + (1 − risk)²), which is too confident."""
    risk = expit(1.3 * ndtri((np.arange(100_000) + 0.5) / 100_000) - 1.2)
    stated, ill, well = overconfident(risk), risk / risk.sum(), (1 - risk) / (1 - risk).sum()
    return {
        "AUC": ill @ (well.cumsum() - well / 2),
        "KS": np.max(well.cumsum() - ill.cumsum()),
        "sensitivity": ill @ (stated > 0.2),
        "positive predictive value": risk[stated > 0.2].mean(),
        "Brier score": np.mean(risk * (1 - risk) + (stated - risk) ** 2),
        "calibration slope": 0.5,
        "observed over expected": risk.mean() / stated.mean(),
        "ICI": np.abs(stated - risk).mean(),
    }


def overconfident(risk):
    return risk**2 / (risk**2 + (1 - risk) ** 2)


def measures(rng, size, design):
    subject = np.arange(size) // 5 if design == "clusters" else None
    time, risk = cohort(rng, size, subject)
    positive, columns, settings = time <= HORIZON, {"p": overconfident(risk)}, {}
    if design == "clusters":
        columns["subject"], settings = subject, {"cluster": "subject"}
    elif design == "weights":
        chance = np.where(positive, 1, 0.3) * np.where(risk > 0.25, 1, 0.5)
        kept = rng.random(size) < chance
        positive, columns, settings = positive[kept], {"p": columns["p"][kept], "w": 1 / chance[kept]}, {"weight": "w"}
    elif design == "censoring":
        leaving = rng.exponential(0.7, size)
        positive, columns["time"] = time <= leaving, np.minimum(time, leaving)
        settings = {"follow_up": {"time": "time", "horizon": HORIZON}}
    [model] = analyzed(positive, columns, [{"probability": "p"}], validation="none", cutoffs=[0.2], **settings).models
    figures, truths = model.apparent, cohort_truths()
    calibration, metrics = figures.calibration, figures.cutoffs[0].metrics
    estimates = [figures.auc, figures.ks, metrics["sensitivity"], metrics["ppv"], calibration.brier]
    estimates += [calibration.slope, calibration.observed_expected, calibration.ici]
    for (name, truth), estimate in zip(truths.items(), estimates, strict=True):
        yield "measure", name, covers(estimate, truth)
    if design in ("weights", "censoring"):
        yield "censored bias", "AUC", figures.auc.value - truths["AUC"]


def rivals(rng, *sizes):
    positive, rules = classes(*sizes), ["closest_topleft", "youden"]
    models = [{"predictor": "a"}, {"predictor": "b"}]
    results = analyzed(positive, {name: rng.normal(shift(0.75) * positive) for name in "ab"}, models, cutoffs=rules)
    yield "claim", "two equal predictors", results.comparisons[0].better is not None
    for cutoff in (cutoff for model in results.models for cutoff in model.validated.cutoffs):
        if cutoff.threshold is not None:
            fresh = {"sensitivity": ndtr(shift(0.75) - cutoff.threshold), "specificity": ndtr(cutoff.threshold)}
            for name, truth in fresh.items():
                yield "cutoff error", f"{name}, {cutoff.rule}", cutoff.metrics[name].value - truth


def added_noise(rng, *sizes):
    positive = classes(*sizes)
    columns = normal_markers(rng, positive, "a", 1, 0.75) | normal_markers(rng, positive, "noise", 12, 0.5)
    for row, count in (("a noise term added to a fit", 2), ("12 noise terms added", 13)):
        models = [{"predictor": "a0"}, {"name": "larger", "logistic": list(columns)[:count]}]
        yield "claim", row, analyzed(positive, columns, models).comparisons[0].better == "larger"


def subject_noise(rng, count, terms):
    subject = np.arange(count).repeat(rng.integers(3, 14, count))
    marker, noise = rng.normal(size=len(subject)), {f"noise{i}": rng.normal(size=count)[subject] for i in range(terms)}
    positive = rng.logistic(size=len(subject)) < marker + 1.5 * rng.normal(size=count)[subject] - 0.5
    models = [{"predictor": "a"}, {"logistic": ["a", *noise]}]
    results = analyzed(positive, {"a": marker, "s": subject, **noise}, models, cluster="s", validation="none")
    yield "subjects", "p < 0.05", results.comparisons[0].likelihood_ratio.p < 0.05


def fresh_shift(model, auc):
    """Of the fit's scores, standardized, in new cases of `normal_markers`."""
    slopes = np.array([coefficient.value for coefficient in model.fit.coefficients[1:]])
    return shift(auc) / len(slopes) ** 0.5 * slopes.sum() / np.linalg.norm(slopes)


def fits(rng, sizes, clustered=False):
    positive, noise, columns, settings = subjects(rng, *sizes) if clustered else (classes(*sizes), None, {}, {})
    noise = noise or (lambda: rng.normal(size=len(positive)))
    for auc, count in ((0.5, 3), (0.6, 1), (0.6, 10), (0.8, 3), (0.9, 10)):
        terms = {name: [f"{name}{i}" for i in range(count)] for name in "ab"}
        drawn = {name: noise() + shift(auc) / count**0.5 * positive for name in terms["a"] + terms["b"]}
        models = [{"name": name, "logistic": own} for name, own in terms.items()]
        results = analyzed(positive, columns | drawn, models, **settings)
        row = f"AUC {auc}, {count} term{'s' * (count > 1)}"
        yield "fit claim", row, results.comparisons[0].better is not None
        for model in results.models:
            yield "fit", row, covers(model.validated.auc, ndtr(fresh_shift(model, auc) / 2**0.5))


def average_precision(scores, positive):
    ordered = positive[(-scores).argsort()]
    return np.mean((ordered.cumsum() / np.arange(1, len(ordered) + 1))[ordered])


def halves(rng, *sizes):
    positive = classes(*sizes)
    for auc in (0.5, 0.75):
        columns, half = normal_markers(rng, positive, "x", 3, auc), {"g": np.resize(["a", "b"], len(positive))}
        [model] = analyzed(positive, columns | half, [{"logistic": list(columns)}], subgroups=["g"]).models
        yield "claim", f"two halves of a fit's cases, AUC {auc}", model.validated.subgroup_tests[0].differs
        for each in model.validated.subgroups:
            yield "subgroup", f"a half, AUC {auc}", covers(each.auc, ndtr(fresh_shift(model, auc) / 2**0.5))


def pooling(rng, *sizes):
    positive = classes(*sizes)
    group = np.full(len(positive), "rest", dtype=object)
    group[sizes[0] - 8 : sizes[0] + 18] = "small"
    columns = normal_markers(rng, positive, "x", 3, 0.8)
    [model] = analyzed(positive, columns | {"g": group}, [{"logistic": list(columns)}], subgroups=["g"]).models
    by, figures, recall = fresh_shift(model, 0.8), model.validated, (np.arange(2000) + 0.5) / 2000
    precision = recall * sizes[0] / (recall * sizes[0] + ndtr(ndtri(recall) - by) * sizes[1])
    [small], auc = [each for each in figures.subgroups if each.level == "small"], ndtr(by / 2**0.5)
    yield "bias", "AUC", figures.auc.value - auc
    # Average precision is biased in any small sample, so that share of the error is shown too.
    fresh = np.mean([average_precision(rng.normal(by * positive), positive) for _ in range(20)])
    yield "bias", "average precision, against a test set of that size", figures.average_precision.value - fresh
    yield "small sample", "average precision", fresh - precision.mean()
    yield "bias", "AUC of a subgroup of 8 + 18", small.auc.value - auc
    yield "subgroup", "8 + 18 cases, AUC 0.8", covers(small.auc, auc)


def seeds(rng, *sizes):
    positive = classes(*sizes)
    for auc, count in ((0.8, 3), (0.7, 10), (0.5, 10)):
        columns = normal_markers(rng, positive, "x", count, auc)
        runs = (analyzed(positive, columns, [{"logistic": list(columns)}], seed=seed) for seed in range(4))
        yield "seed", f"AUC {auc}, {count} terms", np.var([run.models[0].validated.auc.value for run in runs], ddof=1)


def screens(rng, count, auc):
    """All columns but the first are useless."""
    positive = classes(40, 40)
    columns = normal_markers(rng, positive, "x", count, 0.5) | normal_markers(rng, positive, "x", 1, auc)
    results = analyzed(positive, columns, [{"each": "all"}])
    winner, [screen] = next(model for model in results.models if model.screen.rank == 1), results.screens
    yield "screen", "40 + 40", covers(screen.auc, auc if winner.name == "x0" else 0.5)
    if auc == 0.5:
        yield "screen noise", "40 + 40", screen.auc.value
        yield "winner", "40 + 40", winner.apparent.auc.value


def thresholds(rng, sizes, settings):
    """With classes of equal spread, both rules are at their best where the probability is the prevalence."""
    positive, rules = classes(*sizes), ["closest_topleft", "youden"]
    columns, models = normal_markers(rng, positive, "x", 5, 0.85), [{"logistic": "all", **settings}]
    [model] = analyzed(positive, columns, models, validation="none", cutoffs=rules, resamples=500).models
    for cutoff in model.apparent.cutoffs:
        low, high = cutoff.threshold_low or 0, cutoff.threshold_high or 1
        yield "threshold", cutoff.rule, low <= positive.mean() <= high
        yield "width", cutoff.rule, (cutoff.threshold, high - low)


def learners(rng, kind, settings, missing=0.0):
    """100 cases are cross-validated once, for speed, and 3,000 more give the truth."""
    positive, split = np.r_[classes(40, 60), classes(1500, 1500)], np.repeat(["train", "test"], [100, 3000])
    validation = {"split_column": "split", "test": "test", "folds": 10, "repeats": 1}
    for auc in (0.5, 0.8):
        columns = normal_markers(rng, positive, "x", 10, 0.5) | normal_markers(rng, positive, "x", 3, auc)
        columns = {name: np.where(rng.random(3100) < missing, np.nan, values) for name, values in columns.items()}
        models = [{kind: list(columns), **settings}]
        [model] = analyzed(positive, columns | {"split": split}, models, validation=validation).models
        truth = auc if auc == 0.5 else model.validated.auc.value
        yield "learner", f"best possible AUC {auc}", covers(model.cross_validated.auc, truth)
        if auc == 0.5:
            yield "noise", "40 + 60", model.cross_validated.auc.value


def by_size(*sizes):
    return {f"{positives} + {negatives}": (positives, negatives) for positives, negatives in sizes}


PARTS = {
    "markers": Part(markers, 20, by_size((5, 45), (10, 90), (15, 15), (15, 135), (30, 270), (50, 50), (100, 900))),
    "designs": Part(
        designs,
        120,
        {
            "10 subjects of one class": (subjects, 10, False),
            "20 of one class": (subjects, 20, False),
            "60 of one class": (subjects, 60, False),
            "20 of both": (subjects, 20, True),
            "lognormal weights": (uneven_weights,),
            "two-phase weights": (two_phases,),
        },
    ),
    "measures": Part(
        measures,
        600,
        {
            "150 cases": (150, None),
            "1,000 cases": (1000, None),
            "60 subjects of 5": (300, "clusters"),
            "about 125 weighted": (300, "weights"),
            "200, censored": (200, "censoring"),
        },
    ),
    "rivals": Part(rivals, 400, by_size((30, 60), (10, 90), (100, 900))),
    "added": Part(added_noise, 400, by_size((30, 60))),
    "subjects": Part(
        subject_noise, 500, {"10 subjects": (10, 1), "20 subjects": (20, 1), "20 subjects, 3 terms": (20, 3)}
    ),
    "fits": Part(
        fits,
        120,
        {
            "50 + 50": ((50, 50),),
            "20 + 180": ((20, 180),),
            "500 + 500": ((500, 500),),
            "40 subjects of one class": ((40, False), True),
        },
    ),
    "pooling": Part(pooling, 500, by_size((40, 110))),
    "halves": Part(halves, 300, by_size((30, 60))),
    "seeds": Part(seeds, 15, by_size((40, 80))),
    "screens": Part(screens, 100, {"200 useless columns": (200, 0.5), "one of 50 has AUC 0.7": (50, 0.7)}),
    "thresholds": Part(
        thresholds,
        200,
        {
            "50 + 100": ((50, 100), {}),
            "50 + 100, Firth": ((50, 100), {"penalty": "firth"}),
            "5,000 + 20,000": ((5000, 20_000), {}),
        },
    ),
    "penalized": Part(
        learners,
        150,
        {
            "ridge": ("logistic", {"penalty": "ridge"}),
            "lasso": ("logistic", {"penalty": "lasso"}),
            "median": ("logistic", {"impute": "median"}, 0.2),
            "regression": ("logistic", {"impute": "regression"}, 0.2),
        },
    ),
    "trees": Part(learners, 80, {"forest": ("forest", {}), "boosting": ("boosting", {})}),
}
