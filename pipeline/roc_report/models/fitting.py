"""What the kinds that are fitted to a list of terms share: their checks, `impute`, and inner folds."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

from pydantic import Field

from roc_report import limits
from roc_report.config.model import SweepingEntry
from roc_report.errors import listed, refuse
from roc_report.models.design import Design, check_terms, unseen_levels
from roc_report.models.learner import Learner
from roc_report.models.sample import Columns, Sample
from roc_report.results.fits import Imputation
from roc_report.results.study import Notice
from roc_report.stats import splits
from roc_report.stats.arrays import Flags
from roc_report.stats.cases import Cases


class FitEntry(SweepingEntry):
    impute: Literal["median", "regression"] | None = Field(
        default=None, description="Fill missing predictors from the training rows."
    )


class TermLearner(Learner):
    """Its fits have a `design`."""

    most_columns = limits.WIDE_COEFFICIENTS
    remedy_for_width = "Use fewer terms or levels, or screen the columns with `each`."

    def usable(self, rows: Columns) -> Flags | None:
        return None if self.fills_gaps else super().usable(rows)

    def check(self, sample: Sample) -> None:
        check_terms(self, sample)
        if self.fills_gaps:
            self._check_known(sample)
        if self.spec.entry.impute == "regression" and len(self.spec.columns) > limits.COEFFICIENTS:
            finding = f"`impute: regression` takes at most {limits.COEFFICIENTS} columns. Use `median`."
            raise refuse(self.spec.place("impute"), finding)
        if (width := Design.learn(self, sample).width) > self.most_columns:
            finding = f"this fit is past the limit of {self.most_columns:,} coefficients."
            raise refuse(self.spec.place(), f"{finding} {self.remedy_for_width}")
        self.check_size(sample, width)

    def _check_known(self, sample: Sample) -> None:
        known = {column: sample.cases[~sample.of(self.gaps(column))] for column in self.spec.columns}
        if lacking := [column for column, cases in known.items() if not cases.has_both]:
            raise refuse(
                self.spec.place("impute"),
                f"one class has no value of {listed(lacking)}, so a filled value would give the class away. Leave it "
                "out of this model.",
            )

    def check_size(self, sample: Sample, width: int) -> None:
        """Refuses too few cases, or too many."""

    @cached_property
    def has_fixed_design(self) -> bool:
        """Whether a row's columns are the same whichever rows it learns from."""
        return not (self.fills_gaps or any(term.form == "spline" for term in self.spec.terms))

    @property
    def fills_gaps(self) -> bool:
        return bool(self.spec.entry.impute) and self.present is not None

    @property
    def tunes(self) -> bool:
        return False

    def inner_folds(self, cases: Cases, count: int) -> splits.Partition | None:
        """They keep a cluster together, and the copies that a resample makes of a row. Only a `count` is divided."""
        if not self.spec.config.count:
            cases = Cases(cases.positive, None, cases.cluster)
        return splits.folds(cases, count, self.spec.config.seed + 1)

    def imputation(self, rows: Sample) -> Imputation | None:
        if not (method := self.spec.entry.impute):
            return None
        filled = {column: rows.cases.count(rows.of(self.gaps(column))) for column in self.spec.columns}
        return Imputation(method, {column: count for column, count in filled.items() if count})

    def notices(self, sample: Sample, fitted: Any, refits: Sequence[Any], test: Sample | None) -> list[Notice]:
        return unseen_levels(self.spec.name, fitted.design, [refit.design for refit in refits], test)
