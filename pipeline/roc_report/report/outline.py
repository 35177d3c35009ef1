"""What every part of a page agrees on: the models' order and colours, and the words for classes and figures."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from roc_report.config.sections import SECTIONS
from roc_report.report.digits import exact_text
from roc_report.report.palette import BACKDROP, COLORS, nth_pen
from roc_report.results.figures import Cutoff, Figures, Period, Subgroup
from roc_report.results.models import Model
from roc_report.results.run import Results
from roc_report.results.study import Validation
from roc_report.stats.estimate import Estimate
from roc_report.validation import schemes

MOST_UNFOLDED = 4
MOST_DRAWN = 12
MOST_TABULATED = 24
LONGEST_ADJECTIVE = 24
SELECTED = "selected"
MERE_ANSWERS = {"yes", "true", "false", "not", "none", "case", "cases"}


class Labeled(NamedTuple):
    basis: str
    """Empty where nothing was learnt from these cases, and there are no others to tell them from."""
    figures: Figures


class ModelView(Model):
    """A model's record, and what a page makes of it: which of its figures lead, and what they are called."""

    pen = BACKDROP

    def __init__(self, model: Model) -> None:
        vars(self).update(vars(model))

    def by_basis(self, learnt: bool) -> list[Labeled]:
        """Its sets of figures, the held-out ones first. Folds change only a figure for which something is `learnt`."""
        if not learnt and self.counted is self.apparent:
            return [Labeled("", self.apparent)]
        every = self.validated, self.cross_validated if learnt else None, self.apparent
        return [Labeled(figures.basis, figures) for figures in every if figures]

    @property
    def auc_basis(self) -> str:
        selected = self.screen and self.counted is self.apparent
        return SELECTED if selected else self.by_basis(self.learns_scores)[0].basis

    @property
    def other_aucs(self) -> list[Labeled]:
        return [] if self.auc_basis == SELECTED else self.by_basis(self.learns_scores)[1:]

    @property
    def auc_name(self) -> str:
        return f"{self.auc_basis} AUC".lstrip()

    def cutoff_bases(self, position: int) -> list[Labeled]:
        """Folds undo neither a screen's pick nor training done elsewhere."""
        (basis, figures), *others = self.by_basis(self.learns_scores or self.apparent.cutoffs[position].chosen)
        if self.auc_basis == SELECTED:
            basis = SELECTED if figures is self.apparent else f"{SELECTED}, {basis}"
        elif self.traits.elsewhere and figures is not self.counted:
            basis = f"cutoff {basis}"
        return [Labeled(basis, figures), *others]

    @property
    def cutoff(self) -> Cutoff:
        """The main cutoff, with its leading figures."""
        return self.main(self.cutoff_bases(self.main_cutoff)[0].figures)

    @property
    def cutoff_basis(self) -> str:
        return self.cutoff_bases(self.main_cutoff)[0].basis

    def main(self, figures: Figures | Subgroup | Period) -> Cutoff:
        return figures.cutoffs[self.main_cutoff]

    @property
    def in_matrices(self) -> Figures:
        """A model that can learn its cases by heart is never shown by its calls on them."""
        return self.lead if self.traits.flexible else self.counted

    @property
    def learns(self) -> bool:
        """Whether anything about it comes from the data: a fit, a direction or a cutoff."""
        figures = self.apparent
        return self.learns_scores or figures.gray_zone is not None or any(cutoff.chosen for cutoff in figures.cutoffs)


def with_limits(record: object, name: str) -> Estimate:
    """Of a field that has `_low` and `_high` beside it."""
    return Estimate(*(getattr(record, name + end) for end in ("", "_low", "_high")))


def rivals(ranked: list[ModelView]) -> list[ModelView]:
    """The first, and those judged as it was: figures that were not validated do not compete with ones that were."""
    return [model for model in ranked if (model.validated is None) == (ranked[0].validated is None)]


def single_predictors(ranked: list[ModelView]) -> list[ModelView]:
    """The best model of each column that is used alone."""
    best: dict[str, ModelView] = {}
    for model in ranked:
        if len(model.columns) == 1 and not model.traits.elsewhere:
            best.setdefault(model.columns[0], model)
    return list(best.values())


def _speaks_for_itself(name: str) -> bool:
    letters = sum(map(str.isalpha, name))
    return letters > (2 if name.isascii() else 0) and name.casefold() not in MERE_ANSWERS


class Outline:
    def __init__(self, results: Results, thinning: int = 1) -> None:
        """`thinning` divides the numbers of models and rows that a page shows in full."""
        self.by_name = {model.name: ModelView(model) for model in results.models}
        self.results, self.thinning = replace(results, models=[*self.by_name.values()]), thinning
        self.study = study = results.study
        self.shown: Collection[str] = SECTIONS
        self.ranked = [self.by_name[name] for name in results.ranking]
        screened = {model.name: model.screen.rank for model in results.models if model.screen}
        self.screened = [self.by_name[name] for name in sorted(screened, key=screened.__getitem__)]
        self.runs = results.history.runs if results.history else []
        self.periods = results.timeline.periods if results.timeline else []
        in_config_order = [model for model in self.by_name.values() if model.detailed]
        self.models = in_config_order if len(in_config_order) <= MOST_UNFOLDED else self.ranked
        """In the order of the sections: as configured, or best first where some must fold away."""
        self.scored = [model for model in self.models if model.traits.ranks]
        self.fitted = [model for model in self.ranked if model.fit]
        self.with_auc = [model for model in self.ranked if model.lead.auc.value is not None]
        self.tested_pairs = [pair for pair in results.comparisons if pair.p is not None or pair.likelihood_ratio]
        self.tabulated, self.drawn = self.models[: MOST_TABULATED // thinning], self.scored[: MOST_DRAWN // thinning]
        """Those that get tables, and charts, of their own."""
        # Past the number of colours, the best models are the ones that must not share one.
        for position, model in enumerate(in_config_order if len(in_config_order) <= len(COLORS) else self.ranked):
            model.pen = nth_pen(position)
        self.level, self.alpha = f"{study.confidence * 100:.10g}%", 1 - study.confidence
        self.ci = f"{self.level} CI"
        self.weighted = bool(study.weight or study.follow_up)
        self.robust = self.weighted or study.cluster is not None
        """Whether variances must allow for the design."""
        self.nested_test = "joint Wald test" if self.robust else "likelihood-ratio test"
        names = study.positive_name, study.negative_name
        clear = all(map(_speaks_for_itself, names))
        wordy = clear and all(name.replace("-", "").isalpha() and len(name) <= LONGEST_ADJECTIVE for name in names)
        self.positive, self.negative = names if clear else [f"{study.outcome} = {name}" for name in names]
        """The classes' names in tables and charts."""
        self.positive_word, self.negative_word = names if wordy else ("positive", "negative")
        """As in "the 212 Malignant cases", which would not read with a class called 1."""
        if study.follow_up:
            at = exact_text(study.follow_up.horizon)
            self.horizon = f"{study.follow_up.time} = {at}"
            self.positive, self.negative = f"{names[0] if clear else 'Event'} by {at}", f"No event by {at}"
            self.positive_word, self.negative_word = "positive", "negative"
        self.any_learnt = any(model.learns for model in self.models)
        self.any_approximate = any(each.lead.auc_approximate or each.counted.auc_approximate for each in self.models)
        self.any_refitted = any(model.learns_scores and model.lead is not model.counted for model in self.models)
        self.symbols_apparent = any(
            not model.learns_scores and model.cutoff is not model.main(model.counted) for model in self.scored
        )
        """Whether a curve that nothing was fitted for marks a cutoff whose leading figures are cross-validated."""
        self.validated = any(model.validated and model.auc_basis for model in self.models)
        """Whether held-out cases judge any model's scores, and not only its cutoffs."""
        self.cross_validated = any(
            model.learns and (model.cross_validated or model.lead is not model.counted) for model in self.models
        )
        """Where nothing is learnt, folds change no figure and prove nothing, so the page does not speak of them."""
        self.tested = any(model.on_test_set for model in self.models)
        """For house templates."""
        self.folds = study.cross_validation or study.validation
        self.parts = schemes.parts(study.validation, results.rows.positive)

    @property
    def validation(self) -> Validation:
        """The study's scheme, in words that claim no more than it proves of these models."""
        if self.validated:
            return self.study.validation
        if self.cross_validated:
            return schemes.of_cutoffs_alone(self.folds)
        return schemes.NO_VALIDATION if self.any_learnt else schemes.NOTHING_TO_VALIDATE

    def shows(self, *sections: str) -> bool:
        return any(name in self.shown for name in sections)
