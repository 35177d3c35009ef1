"""`forest`, `boosting` and `estimator`: classifiers with scikit-learn's interface, made anew for each training set."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import Field, PlainSerializer
from pydantic.json_schema import SkipJsonSchema
from threadpoolctl import ThreadpoolController

from roc_report import limits
from roc_report.config.model import Term, Terms
from roc_report.errors import quoted, refuse
from roc_report.models.design import Design
from roc_report.models.fitting import FitEntry, TermLearner
from roc_report.models.learner import Fitted
from roc_report.models.sample import Columns, Sample
from roc_report.models.scales import Scale
from roc_report.results.models import Traits
from roc_report.stats.arrays import Floats
from roc_report.stats.basis import on_grid
from roc_report.stats.cases import Cases

Result = TypeVar("Result")

INNER_FOLDS = 3
TREES = 100
ROWS_IN_A_TREE = 10_000
DEGREES_PER_COLUMN = 4


class ForestEntry(FitEntry):
    forest: Terms | None = Field(default=None, description="The columns of a random forest, or `all`.")


class BoostingEntry(FitEntry):
    boosting: Terms | None = Field(default=None, description="The columns of gradient-boosted trees, or `all`.")


class EstimatorEntry(FitEntry):
    estimator: SkipJsonSchema[Annotated[Any, PlainSerializer(lambda given: type(given).__name__)]] = None
    columns: SkipJsonSchema[Terms | None] = None


@dataclass(frozen=True, eq=False)
class FittedClassifier(Fitted):
    scale: Scale
    design: Design
    learner: "Classifier"
    estimator: Any
    degrees: int = 1

    def score(self, columns: Columns) -> Floats:
        return self.learner.probabilities(self.estimator, self.learner.features(self.design, columns))


class Classifier(TermLearner):
    def blank(self, rows: int) -> Any:
        """An estimator that has not been fitted."""
        raise NotImplementedError

    def check_size(self, sample: Sample, width: int) -> None:
        if not find_spec("sklearn"):
            finding = f"`{self.key}` needs scikit-learn."
            raise refuse(self.spec.place(self.key), f'{finding} In roc-report\'s folder, run: pip install ".[ml]"')
        if self.spec.config.validation == "none":
            finding = f"`{self.key}` can learn its training rows by heart, so its figures on them mean nothing."
            raise refuse(self.spec.place(self.key), f"{finding} Remove `validation: none`.")
        if not width:
            raise refuse(self.spec.place(self.key), "each of this model's columns has a single label. Name others.")
        if self.spec.config.count and sample.cases.n > limits.SINGLE_CASES:
            finding = f"`{self.key}` takes one row for each case, and at most {limits.SINGLE_CASES:,} from a count."
            raise refuse(self.spec.place(self.key), f"{finding} Use a logistic model.")

    def features(self, design: Design, columns: Columns) -> Any:
        x = design.matrix(columns)
        return (x[1:] if len(x) > 1 else x).T

    def fit(self, sample: Sample) -> FittedClassifier:
        design, each = Design.learn(self, sample), self._single_cases(sample)
        x = self.features(design, each)
        scale = Scale("predicted probability", self.spec.entry.inclusive, is_probability=True)
        return FittedClassifier(scale, design, self, self._fitted(x, each.cases), DEGREES_PER_COLUMN * x.shape[1])

    def out_of_sample(self, fitted: FittedClassifier, sample: Sample) -> Floats:
        each = self._single_cases(sample)
        scores = self._unseen_scores(fitted.estimator, self.features(fitted.design, each), each.cases)
        return scores if each is sample else scores[sample.counts.cumsum() - 1]

    def _single_cases(self, sample: Sample) -> Sample:
        """A tree counts rows for the size of its leaves, so a weight cannot stand in for a count."""
        return sample.single_cases() if self.spec.config.count else sample

    def _unseen_scores(self, estimator: Any, x: Any, cases: Cases) -> Floats:
        """Each row's score from a fit that did not see it, as far as there are cases enough."""
        if not (folds := self.inner_folds(cases, INNER_FOLDS)):
            return self.probabilities(estimator, x)
        scores = np.empty(len(cases))
        for split in folds.splits:
            others = np.flatnonzero(split.train(cases))
            inner = self._fitted(x.take(others, axis=0), cases[others])
            scores[split.test] = self.probabilities(inner, x.take(split.test, axis=0))
        return scores

    def _fitted(self, x: Any, cases: Cases) -> Any:
        estimator, weight = self.blank(len(cases)), cases.weight
        weights = {} if weight is None or not np.ptp(weight) else {self.weight_parameter: weight / weight.mean()}
        with _one_thread():
            return estimator.fit(x, cases.positive.astype(int), **weights)

    def probabilities(self, estimator: Any, x: Any) -> Floats:
        with _one_thread():
            return on_grid(np.asarray(estimator.predict_proba(x), dtype=np.float64)[:, 1])

    @property
    def weight_parameter(self) -> str:
        return "sample_weight"

    @property
    def seed(self) -> int:
        return self.spec.config.seed % 2**32


@cache
def _thread_pools() -> Any:
    import sklearn.ensemble  # noqa: F401  (Only the libraries that are loaded by now are found.)

    return ThreadpoolController().select(user_api="openmp")


def _one_thread() -> Any:
    """So that figures do not depend on the machine's cores, and small fits lose no time in waiting."""
    return _thread_pools().limit(limits=1)


def _flexible(treatment: str) -> Traits:
    return Traits(probabilities=True, fitted=True, flexible=True, treatment=treatment)


class Forest(Classifier):
    key, Settings = "forest", ForestEntry
    traits = _flexible(f"a random forest of {TREES} trees with at least 5 rows in a leaf")

    def blank(self, rows: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        drawn = ROWS_IN_A_TREE if rows > ROWS_IN_A_TREE else None
        return RandomForestClassifier(TREES, min_samples_leaf=5, max_samples=drawn, random_state=self.seed)

    def _unseen_scores(self, estimator: Any, x: Any, cases: Cases) -> Floats:
        """Out of bag, unless a row's fellows in its cluster may be in the bag, or a heavy row is in every one."""
        if not cases.is_simple:
            return super()._unseen_scores(estimator, x, cases)
        x, total, votes = np.ascontiguousarray(x, np.float32), np.zeros(len(cases)), np.zeros(len(cases))
        for tree, drawn in zip(estimator.estimators_, estimator.estimators_samples_, strict=True):
            unseen = np.bincount(drawn, minlength=len(cases)) == 0
            total += unseen * tree.predict_proba(x, check_input=False)[:, 1]
            votes += unseen
        return on_grid(total / np.maximum(votes, 1))


class Boosting(Classifier):
    key, Settings = "boosting", BoostingEntry
    traits = _flexible(f"gradient boosting of {TREES} trees of depth 3")

    def blank(self, rows: int) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier

        return HistGradientBoostingClassifier(
            learning_rate=0.05 if rows < ROWS_IN_A_TREE else 0.1,
            max_iter=TREES,
            max_depth=3,
            min_samples_leaf=min(max(rows // 10, 2), 20),
            early_stopping=False,
            random_state=self.seed,
        )


class Estimator(Classifier):
    key, Settings, traits = "estimator", EstimatorEntry, _flexible("a classifier given from Python")

    @classmethod
    def terms_of(cls, entry: Any) -> list[Term]:
        return list(map(Term.of, entry.columns or ["all"]))

    def check_size(self, sample: Sample, width: int) -> None:
        super().check_size(sample, width)
        given, place = self.spec.entry.estimator, self.spec.place(self.key)
        if isinstance(given, type) or not (hasattr(given, "fit") and hasattr(given, "get_params")):
            raise refuse(
                place, "an estimator is an object with scikit-learn's interface, given from Python, such as SVC()."
            )
        name = type(given).__name__
        if not hasattr(given, "predict_proba"):
            raise refuse(place, f"{name} has no predict_proba. Wrap it in CalibratedClassifierCV.")
        from sklearn.utils.validation import has_fit_parameter

        if sample.cases.sampling is not None and not has_fit_parameter(last := _last_step(given)[1], "sample_weight"):
            setting = "weight" if self.spec.config.weight else "follow_up"
            raise refuse(
                place, f"{type(last).__name__} takes no sample_weight, which `{setting}` needs. Use another estimator."
            )

    def blank(self, rows: int) -> Any:
        from sklearn.base import clone

        estimator = clone(self.spec.entry.estimator)
        unseeded = (
            name for name, value in estimator.get_params().items() if name.endswith("random_state") and value is None
        )
        estimator.set_params(**dict.fromkeys(unseeded, self.seed))
        return estimator

    def features(self, design: Design, columns: Columns) -> Any:
        """With their names, so that a pipeline can pick columns."""
        import pandas

        names = [name for _, name in design.names]
        return pandas.DataFrame(super().features(design, columns), columns=names[1:] or names)

    @property
    def weight_parameter(self) -> str:
        return _last_step(self.spec.entry.estimator)[0] + "sample_weight"

    def _fitted(self, x: Any, cases: Cases) -> Any:
        return self._refusing_failure(super()._fitted, x, cases)

    def probabilities(self, estimator: Any, x: Any) -> Floats:
        return self._refusing_failure(super().probabilities, estimator, x)

    def _refusing_failure(self, step: Callable[..., Result], *given: Any) -> Result:
        try:
            return step(*given)
        except (ValueError, TypeError) as error:
            name, cause = type(self.spec.entry.estimator).__name__, " ".join(str(error).split())[:300]
            raise refuse(
                self.spec.place(self.key), f"{name} failed in model {quoted(self.spec.name)}: {cause}"
            ) from error


def _last_step(estimator: Any) -> tuple[str, Any]:
    """Of a pipeline, with the prefix of its parameters."""
    prefix = ""
    while hasattr(estimator, "steps"):
        name, estimator = estimator.steps[-1]
        prefix += f"{name}__"
    return prefix, estimator
