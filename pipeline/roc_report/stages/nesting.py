"""The likelihood-ratio test of a model against a fit that contains it."""

import numpy as np

from roc_report.models.kinds import SCORERS
from roc_report.models.scorer import Likelihood
from roc_report.stages.evaluation import Evaluated
from roc_report.stages.preparation import Prepared
from roc_report.stages.results import LikelihoodRatio
from roc_report.stats.distributions import chi_square_p


def likelihood_ratio(smaller: Evaluated, larger: Evaluated, prepared: Prepared) -> LikelihoodRatio | None:
    """None where the larger adds nothing but redundant terms."""
    small, big = _on_rows_of(larger, smaller, prepared), larger.likelihood
    assert small and big
    if (df := big.coefficients - small.coefficients) < 1:
        return None
    # Rao and Scott: with clusters, divide by the mean design effect of the added terms.
    design_effect = float(np.fmax((big.design_df - small.design_df) / df, 1))
    statistic = max(small.deviance - big.deviance, 0) / design_effect
    p = chi_square_p(statistic, df)
    return LikelihoodRatio(statistic, df, p, larger.spec.name, p)


def _on_rows_of(larger: Evaluated, smaller: Evaluated, prepared: Prepared) -> Likelihood | None:
    """The larger model has every column of the smaller, so its rows are the ones that they share."""
    sample = prepared.sample_of(larger.spec)
    if sample.cases[sample.training].n == smaller.model.apparent.n:
        return smaller.likelihood
    return SCORERS[smaller.spec.kind](smaller.spec, sample, prepared.used.classes).likelihood()
