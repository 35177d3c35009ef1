"""`logistic` with `penalty: ridge` or `lasso`: shrunk by a stated lambda, or by one that inner folds choose."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from roc_report import limits
from roc_report.errors import refuse
from roc_report.models.design import Design
from roc_report.models.fit_summary import equation, odds_ratio, odds_ratios, residual_quartiles
from roc_report.models.fitting import TermLearner
from roc_report.models.learner import Refit, Refitter
from roc_report.models.linear import LinearModel
from roc_report.models.logistic import LogisticEntry
from roc_report.models.optimism import optimism
from roc_report.models.sample import Sample
from roc_report.models.scales import LogOdds
from roc_report.results.fits import Coefficient, CoefficientPath, Fit
from roc_report.results.models import Traits
from roc_report.results.study import Notice
from roc_report.stats.arrays import Floats
from roc_report.stats.basis import on_grid
from roc_report.stats.cases import Cases
from roc_report.stats.elastic_net import ROUGH, PenalizedRegression
from roc_report.stats.fit_tests import null_deviance, pseudo_r2
from roc_report.workers import Workers

INNER_FOLDS = 10
FEWEST_TO_TUNE = 6
PATH_TERMS, PATH_POINTS = 20, 30


@dataclass(frozen=True, eq=False)
class PenalizedFit(LinearModel):
    degrees: int = 1
    strength: float = 0

    def for_new_cases(self) -> LinearModel:
        """New cases need not have the columns of a term that was dropped, unless those help to fill the others."""
        design, fills = self.design, self.design.fills
        if fills and fills.regressions:
            return self
        kept = {design.names[at][0] for at in np.flatnonzero(self.coefficients)}
        places = [at for at, (term, _) in enumerate(design.names) if term in kept or not at]
        terms = {name: factors for name, factors in design.terms.items() if name in kept}
        columns = {factor.column for factors in terms.values() for factor in factors}
        return LinearModel(
            self.scale, Design(terms, fills and fills.only(columns)), self.centers[places], self.coefficients[places]
        )

    @property
    def kept(self) -> list[str]:
        return [self.design.names[at][1] for at in np.flatnonzero(self.coefficients[1:]) + 1]


class Penalized(TermLearner):
    key, Settings = "logistic", LogisticEntry
    penalty: ClassVar[Literal["ridge", "lasso"]]

    @classmethod
    def is_meant(cls, entry: Any) -> bool:
        return super().is_meant(entry) and entry.penalty == cls.penalty

    @property
    def is_lasso(self) -> bool:
        return self.penalty == "lasso"

    @property
    def tunes(self) -> bool:
        return self.spec.entry.lambda_ is None

    def check_size(self, sample: Sample, width: int) -> None:
        if self.tunes and (fewest := min(sample.cases.units)) < FEWEST_TO_TUNE:
            need = f"inner folds need {FEWEST_TO_TUNE} independent cases of each class to choose lambda"
            raise refuse(self.spec.place("penalty"), f"{need}, and one class has {fewest}. State `lambda`.")
        if min(width, len(sample)) > limits.PENALIZED_RANK:
            finding = f"a penalized fit may pass {limits.PENALIZED_RANK:,} in rows or in coefficients, but not in both."
            raise refuse(self.spec.place(), f"{finding} {self.remedy_for_width}")

    def fit(self, sample: Sample) -> PenalizedFit:
        design = Design.learn(self, sample)
        return self._fit(design, design.matrix(sample), sample.cases)

    def _fit(self, design: Design, x: Floats, cases: Cases) -> PenalizedFit:
        problem = PenalizedRegression(x, cases, self.is_lasso)
        strength = self.spec.entry.lambda_ or self._tuned(problem, x, cases)
        beta = problem.fit(strength)
        beta[0] += beta @ problem.center
        width, kept = len(x) - 1, max(int(np.count_nonzero(beta[1:])), 1)
        # Picking k of p columns takes about as much from the data as fitting 2k ln(p / k) does.
        degrees = min(round(kept * max(2 * math.log(max(width / kept, 1)), 1)), cases.n)
        return PenalizedFit(
            LogOdds(inclusive=self.spec.entry.inclusive), design, problem.center, beta, degrees, strength
        )

    def _tuned(self, problem: PenalizedRegression, x: Floats, cases: Cases) -> float:
        """A training set too small for inner folds has shown no ground for any coefficient."""
        if not (folds := self.inner_folds(cases, INNER_FOLDS)):
            return problem.largest
        if not folds.follows_rows:
            problem = PenalizedRegression(x[:, folds.row], folds.entries(cases), self.is_lasso)
        return problem.tune(folds.part).best

    def refitter(self, sample: Sample, whole: Refit) -> Refitter:
        """Thousands of columns take longer to gather than to fit, so they are gathered once where they can be."""
        if not self.has_fixed_design or self.categories:
            return super().refitter(sample, whole)
        assert isinstance(whole.fitted, PenalizedFit)
        design = whole.fitted.design
        x = design.matrix(sample)

        def refit(weight: Floats) -> Refit:
            fitted = self._fit(design, x.compress(weight > 0, axis=1), sample.weighted(weight).cases)
            kept = np.flatnonzero(fitted.coefficients[1:]) + 1
            terms = (x[kept] - fitted.centers[kept, None]) * fitted.coefficients[kept, None]
            return Refit(fitted, on_grid(terms.sum(axis=0, initial=fitted.coefficients[0])))

        return lambda weights: list(map(refit, weights))

    def summary(self, sample: Sample, whole: Refit, refits: Sequence[Any], workers: Workers) -> Fit:
        model, cases, table = whole.fitted, sample.cases, whole.table
        assert isinstance(model, PenalizedFit) and table is not None
        problem = PenalizedRegression(model.design.matrix(sample), cases, self.is_lasso)
        coefficients = self._coefficients(model, problem.spread * math.sqrt(cases.n / (cases.n - 1)), refits)
        deviance = 2 * cases.total(np.logaddexp(0, np.where(cases.positive, -whole.scores, whole.scores)))
        nagelkerke, mcfadden = pseudo_r2(deviance, table)
        return Fit(
            method=self.penalty,
            coefficients=coefficients,
            deviance=deviance,
            df_residual=None,
            null_deviance=null_deviance(table),
            df_null=cases.n - 1,
            aic=None,
            iterations=None,
            deviance_residuals=residual_quartiles(table),
            dropped=model.design.without_columns(),
            equation=equation(model, [each for each in coefficients if each.value or not each.term]),
            lambda_=model.strength,
            r2_nagelkerke=nagelkerke,
            r2_mcfadden=mcfadden,
            optimism=optimism(self, sample, whole, workers),
            path=_path(model, problem),
            tuned=self.tunes,
        )

    def _coefficients(self, model: PenalizedFit, spread: Floats, refits: Sequence[PenalizedFit]) -> list[Coefficient]:
        """In a wide lasso, those that no training set kept are left out."""
        times = Counter(name for refit in refits for name in refit.kept) if self.is_lasso and refits else None
        intercept = float(model.coefficients[0] - model.coefficients @ model.centers)
        found = [Coefficient("intercept", intercept, None, None, None, None, None, odds_ratio(intercept))]
        is_wide = self.is_lasso and len(spread) > limits.COEFFICIENTS
        for at, (_, name) in enumerate(model.design.names):
            if at and (model.coefficients[at] or not is_wide or (times and name in times)):
                found.append(_slope(model, at, spread[at], None if times is None else times[name] / len(refits)))
        return found

    def notices(self, sample: Sample, fitted: Any, refits: Sequence[Any], test: Sample | None) -> list[Notice]:
        found = super().notices(sample, fitted, refits, test)
        if not fitted.kept:
            cause = "no term lowered the deviance in inner folds" if self.tunes else "at this lambda no term is kept"
            text = f"{self.spec.name} gives every case the same probability: {cause}."
            found.append(Notice("no_terms", self.spec.name, text, "fit", True))
        return found


class Ridge(Penalized):
    penalty = "ridge"
    traits = Traits(probabilities=True, fitted=True, treatment="a logistic regression with a ridge penalty")


class Lasso(Penalized):
    penalty = "lasso"
    traits = Traits(probabilities=True, fitted=True, treatment="a logistic regression with a lasso penalty")


def _slope(model: PenalizedFit, at: int, sd: float, kept: float | None) -> Coefficient:
    (term, name), value = model.design.names[at], float(model.coefficients[at]) + 0.0
    ratio, per_sd = odds_ratios(model.design.terms[term or ""], lambda _: sd, value)
    return Coefficient(name, value, None, None, None, None, None, ratio, per_sd, term, kept)


def _path(model: PenalizedFit, problem: PenalizedRegression) -> CoefficientPath:
    """From where nothing is kept to a tenth of the model's lambda."""
    top = max(problem.largest, model.strength)
    lambdas = np.geomspace(top, min(model.strength, problem.largest) / 10, PATH_POINTS)
    own = int(np.abs(np.log(lambdas / model.strength)).argmin())
    lambdas[own] = model.strength
    per_sd = problem.path(lambdas.tolist(), ROUGH / 1000)[:, 1:] * np.nan_to_num(problem.spread[1:], posinf=0)
    largest = np.lexsort(-np.abs(per_sd[[-1, own]]))[:PATH_TERMS]
    curves = {model.design.names[at + 1][1]: per_sd[:, at].tolist() for at in largest if per_sd[:, at].any()}
    return CoefficientPath(lambdas.tolist(), curves)
