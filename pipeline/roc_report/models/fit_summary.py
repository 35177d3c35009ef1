"""A logistic fit as R's summary shows it, with odds ratios, joint tests and an equation that scores a new case."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from roc_report.errors import listed, quoted
from roc_report.models.design import Factor, signed_sum
from roc_report.models.linear import LinearModel, LogisticFit, Solved
from roc_report.results.fits import Coefficient, EffectCurve, Fit, TermTest
from roc_report.results.study import Notice
from roc_report.stats.arrays import Floats, blocks
from roc_report.stats.cases import Cases
from roc_report.stats.distributions import normal_limit, normal_p
from roc_report.stats.estimate import Estimate, Undefined, finite
from roc_report.stats.firth import can_profile, profile_interval
from roc_report.stats.fit_tests import hosmer_lemeshow, null_deviance, pseudo_r2
from roc_report.stats.table import ScoreTable, tabulate

QUARTILES = {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}
EVENTS_PER_COEFFICIENT = 10
PART_OF_SPLINE = Undefined(reason="a spline’s parts move together, so only its curve can be read")


def summarize(model: LogisticFit, table: ScoreTable, firth_folds: int, confidence: float) -> Fit:
    solved = model.solved
    assert solved
    cases, kept, deviance = solved.sample.cases, solved.basis.kept, solved.sums.deviance
    # One row for each coefficient of the columns as they were measured.
    contrasts = solved.basis.to_raw.copy()
    contrasts[0] -= model.centers[kept[1:]] @ contrasts[1:]
    coefficients = [_coefficient(model, solved, *each, confidence) for each in zip(kept, contrasts, strict=True)]
    has_likelihood = cases.sampling is None or not np.ptp(cases.sampling)
    nagelkerke, mcfadden = pseudo_r2(deviance, table)
    return Fit(
        "firth" if model.is_firth else "maximum_likelihood",
        coefficients,
        deviance,
        cases.n - len(kept),
        null_deviance(table),
        cases.n - 1,
        deviance + 2 * len(kept) if has_likelihood else None,
        solved.solution.iterations,
        residual_quartiles(table),
        _dropped(model, solved),
        equation(model, coefficients),
        firth_folds,
        r2_nagelkerke=nagelkerke,
        r2_mcfadden=mcfadden,
        hosmer_lemeshow=hosmer_lemeshow(table) if cases.is_simple else None,
        terms=_term_tests(model, solved, contrasts, confidence),
    )


def equation(model: LinearModel, coefficients: Sequence[Coefficient]) -> list[str]:
    digits = min(8 + len(str(int(abs(coefficients[0].value)))), 17)
    terms = [(each.value, each.name if each.term else "") for each in coefficients]
    return [
        f"log-odds = {signed_sum(terms, digits)}",
        *model.design.definitions(),
        "probability = 1 / (1 + exp(−log-odds))",
    ]


def residual_quartiles(table: ScoreTable) -> dict[str, float]:
    """In rising order the deviance residuals are the negatives' by falling score, then the positives'."""

    def at(rank: float) -> float:
        positive = rank >= table.negatives
        below, rank_in_class = (table.fn, rank - table.negatives) if positive else (table.tn, rank)
        score, sign = table.scores[below.searchsorted(below[-1] - rank_in_class) - 1], 1 if positive else -1
        return sign * math.sqrt(2 * np.logaddexp(0, -sign * score))

    def quantile(share: float) -> float:
        total = table.positives + table.negatives
        if not table.is_whole:
            return at(share * total * (1 - 1e-9))
        rank = share * (total - 1)
        return float(at(math.floor(rank)) + (at(math.ceil(rank)) - at(math.floor(rank))) * (rank % 1))

    return {name: quantile(share) for name, share in QUARTILES.items()}


def odds_ratio(*log_odds: float) -> Estimate:
    ratio = [math.exp(at) if abs(at) < 700 else None for at in log_odds]
    return Estimate(*ratio) if ratio[0] else Undefined(reason="it is too extreme for one unit of this term")


def odds_ratios(
    factors: Sequence[Factor], sd_of: Callable[[Factor], float], *log_odds: float
) -> tuple[Estimate, Estimate | None]:
    """Of a coefficient and its limits: per unit and, for a term that is one column of numbers, per SD."""
    if any(factor.is_curved for factor in factors):
        return PART_OF_SPLINE, None
    if len(factors) == 1 and not factors[0].levels and math.isfinite(sd := sd_of(factors[0])):
        return odds_ratio(*log_odds), odds_ratio(*(each * sd for each in log_odds))
    return odds_ratio(*log_odds), None


def _median(values: Floats, cases: Cases) -> float:
    if cases.weight is None:
        return float(np.median(values))
    table = tabulate(values, cases)[0]
    return float(table.quantiles(table.fn + table.tn, 0.5))


def _dropped(model: LogisticFit, solved: Solved) -> list[str]:
    redundant = [name for at, (_, name) in enumerate(model.design.names) if at not in solved.basis.kept]
    return model.design.without_columns() + redundant


def _coefficient(model: LogisticFit, solved: Solved, at: int, contrast: Floats, confidence: float) -> Coefficient:
    (term, name), beta = model.design.names[at], solved.solution.beta
    # Scaled first, since the square of an extreme scale may not be a float.
    unit = contrast / (reach := np.abs(contrast).max())
    value, variance = float(contrast @ beta), unit @ solved.covariance @ unit
    se = float(reach * np.sqrt(variance)) if variance > 0 else math.nan
    low, high, p = value - normal_limit(confidence) * se, value + normal_limit(confidence) * se, normal_p(value / se)
    if model.is_firth and solved.sample.cases.is_simple and can_profile(solved.problem):
        low, high, p = profile_interval(solved.problem, beta, contrast, confidence)
    ratio, per_sd = odds_ratios(
        model.design.terms.get(term or "", ()),
        lambda factor: _standard_deviation(factor.values(solved.sample)[0], solved.sample.cases),
        value,
        low,
        high,
    )
    return Coefficient(
        name, value, finite(se), finite(value / se), finite(p), finite(low), finite(high), ratio, per_sd, term
    )


def _standard_deviation(values: Floats, cases: Cases) -> float:
    mean = cases.total(values) / cases.weight_sum
    squares = sum(cases[rows].total((values[rows] - mean) ** 2) for rows in blocks(len(values), 4))
    return math.sqrt(squares / cases.weight_sum * cases.n / (cases.n - 1))


def _term_tests(model: LogisticFit, solved: Solved, contrasts: Floats, confidence: float) -> list[TermTest]:
    found, kept = [], solved.basis.kept
    for name, factors in model.design.terms.items():
        columns = [at for at, (term, _) in enumerate(model.design.names) if term == name]
        own = contrasts[np.isin(kept, columns)]
        if len(own) and any(factor.levels or factor.knots for factor in factors):
            test = solved.wald_test(own / np.abs(own).max(axis=1, keepdims=True))
            record = TermTest(name, test.statistic if test else None, len(own), test.p if test else None)
            if factors[0].is_curved:
                record = replace(record, curve=_effect(factors[0], np.isin(columns, kept), own, solved, confidence))
            found.append(record)
    return found


def _effect(spline: Factor, kept: np.ndarray, contrasts: Floats, solved: Solved, confidence: float) -> EffectCurve:
    median = _median(solved.sample.numbers(spline.column), solved.sample.cases)
    x = np.linspace(spline.knots[0], spline.knots[-1], 41)
    basis = np.array(spline.basis(np.append(x, median)))[kept]
    changes = (basis[:, :-1] - basis[:, -1:]).T @ contrasts
    effect = changes @ solved.solution.beta
    margin = normal_limit(confidence) * np.sqrt(np.fmax(np.vecdot(changes @ solved.covariance, changes), 0))
    return EffectCurve(x.tolist(), effect.tolist(), (effect - margin).tolist(), (effect + margin).tolist(), median)


def fit_notices(name: str, model: LogisticFit, refits: Sequence[LogisticFit]) -> list[Notice]:
    solved = model.solved
    assert solved
    found, cases = [], solved.sample.cases
    if solved.ordinary.separated:
        causes = [cause for factor in model.design.factors for cause in _separating(factor, solved)]
        text = (
            f"{name} has no ordinary fit, since the classes separate: "
            f"{'; '.join(causes[:6]) or 'several of its terms together divide them, wholly or in part'}. "
            "Firth’s fit is used."
        )
        found.append(Notice("separation", name, text, "fit", True))
    elif not model.is_firth and (folds := sum(refit.is_firth for refit in refits)):
        text = (
            f"In {folds} of the {len(refits)} folds, the training rows of {name} separate the classes, "
            "so Firth’s fit is used there."
        )
        found.append(Notice("separation", name, text, "fit"))
    if dropped := _dropped(model, solved):
        text = f"{name} drops {listed(dropped)}: constant, or already fixed by the terms before."
        found.append(Notice("collinear", name, text, "fit"))
    events, slopes = min(cases.positives, cases.negatives), len(solved.basis.kept) - 1
    if events < EVENTS_PER_COEFFICIENT * slopes:
        text = (
            f"{name} fits {slopes} coefficient{'s' * (slopes > 1)} to {events:,} cases of the smaller "
            f"class. With fewer than {EVENTS_PER_COEFFICIENT} for each, coefficients are unstable."
        )
        found.append(Notice("few_events", name, text, "fit"))
    return found


def _separating(factor: Factor, solved: Solved) -> list[str]:
    """How this column alone separates the classes, if it does."""
    sample, positive = solved.sample, solved.sample.cases.positive
    if not factor.levels:
        ill, well = (sample.numbers(factor.column)[members] for members in (positive, ~positive))
        apart = (ill.min() >= well.max() or well.min() >= ill.max()) and np.ptp(np.r_[ill, well]) > 0
        return [f"one cutoff of {quoted(factor.column)} divides them, but for ties"] * bool(apart)
    labels = sample.data.labels(factor.column)
    counts = sample.cases.by_class(sample.codes(factor.column), len(labels.names))
    return [
        f"every case whose {quoted(factor.column)} is {quoted(level)} is {'positive' if positives else 'negative'}"
        for level, negatives, positives in zip(labels.names, *counts, strict=True)
        if bool(negatives) != bool(positives)
    ]
