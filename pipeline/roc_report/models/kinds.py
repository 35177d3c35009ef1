"""The kinds of model. A new one is a module with a Learner, and its entry here."""

from typing import Any

from pydantic import Field

from roc_report import limits
from roc_report.config import schema
from roc_report.models.classifiers import Boosting, Estimator, Forest
from roc_report.models.learner import Learner
from roc_report.models.logistic import Logistic
from roc_report.models.penalized import Lasso, Ridge
from roc_report.models.predictor import Each, Predictor
from roc_report.models.supplied import PredictedClass, Probability

KINDS: list[type[Learner]] = [
    Predictor,
    Logistic,
    Ridge,
    Lasso,
    Probability,
    PredictedClass,
    Each,
    Forest,
    Boosting,
    Estimator,
]

ModelEntry: Any = type("ModelEntry", tuple(dict.fromkeys(kind.Settings for kind in KINDS)), {"__module__": __name__})


class Config(schema.Config):
    """A roc-report study."""

    models: list[ModelEntry] = Field(min_length=1, max_length=limits.MODELS)


def kinds_of(entry: Any) -> list[type[Learner]]:
    return [kind for kind in KINDS if kind.is_meant(entry)]
