"""What every part of a page agrees on: the models' order and colours, and the words for classes and figures."""

from collections.abc import Collection
from typing import NamedTuple

from roc_report.config.sections import SECTIONS
from roc_report.report.digits import exact_text
from roc_report.report.palette import COLORS, Pen, nth_pen
from roc_report.results.figures import Cutoff, Figures
from roc_report.results.models import Model
from roc_report.results.run import Results
from roc_report.stats.estimate import Estimate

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


def by_basis(model: Model, learnt: bool) -> list[Labeled]:
    """Its sets of figures, the held-out ones first. Folds change only a figure for which something is `learnt`."""
    if not learnt and model.counted is model.apparent:
        return [Labeled("", model.apparent)]
    every = model.validated, model.cross_validated if learnt else None, model.apparent
    return [Labeled(figures.basis, figures) for figures in every if figures]


def auc_bases(model: Model) -> list[Labeled]:
    if model.screen and model.counted is model.apparent:
        return [Labeled(SELECTED, model.lead)]
    return by_basis(model, model.learns_scores)


def cutoff_bases(model: Model, position: int | None = None) -> list[Labeled]:
    """For one cutoff, by default the main one. Folds undo neither a screen's pick nor training done elsewhere."""
    cutoff = model.apparent.cutoffs[model.main_cutoff if position is None else position]
    first, *others = by_basis(model, model.learns_scores or cutoff.chosen)
    if auc_basis(model) == SELECTED:
        first = first._replace(basis=SELECTED if first.figures is model.apparent else f"{SELECTED}, {first.basis}")
    elif model.traits.elsewhere and first.figures is not model.counted:
        first = first._replace(basis=f"cutoff {first.basis}")
    return [first, *others]


def auc_basis(model: Model) -> str:
    return auc_bases(model)[0].basis


def auc_name(model: Model) -> str:
    return f"{auc_basis(model)} AUC".lstrip()


def with_limits(record: object, name: str) -> Estimate:
    """Of a field that has `_low` and `_high` beside it."""
    return Estimate(*(getattr(record, name + end) for end in ("", "_low", "_high")))


def in_matrices(model: Model) -> Figures:
    """A model that can learn its cases by heart is never shown by its calls on them."""
    return model.lead if model.traits.flexible else model.counted


def learns(model: Model) -> bool:
    """Whether anything about it comes from the data: a fit, a direction or a cutoff."""
    figures = model.apparent
    return model.learns_scores or figures.gray_zone is not None or any(cutoff.chosen for cutoff in figures.cutoffs)


def main_cutoff(model: Model, figures: Figures | None = None) -> Cutoff:
    return (figures or model.counted).cutoffs[model.main_cutoff]


def rivals(ranked: list[Model]) -> list[Model]:
    """The first, and those judged as it was: figures that were not validated do not compete with ones that were."""
    return [model for model in ranked if (model.validated is None) == (ranked[0].validated is None)]


def single_predictors(ranked: list[Model]) -> list[Model]:
    """The best model of each column that is used alone."""
    best: dict[str, Model] = {}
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
        self.results, self.thinning = results, thinning
        self.study = study = results.study
        self.shown: Collection[str] = SECTIONS
        self.by_name = {model.name: model for model in results.models}
        self.ranked = [self.by_name[name] for name in results.ranking]
        screened = {model.name: model.screen.rank for model in results.models if model.screen}
        self.screened = [self.by_name[name] for name in sorted(screened, key=screened.__getitem__)]
        self.runs = results.history.runs if results.history else []
        self.periods = results.timeline.periods if results.timeline else []
        in_config_order = [model for model in results.models if model.detailed]
        self.models = in_config_order if len(in_config_order) <= MOST_UNFOLDED else self.ranked
        """In the order of the sections: as configured, or best first where some must fold away."""
        self.scored = [model for model in self.models if model.traits.ranks]
        self.fitted = [model for model in self.ranked if model.fit]
        self.with_auc = [model for model in self.ranked if model.lead.auc.value is not None]
        self.tabulated, self.drawn = self.models[: MOST_TABULATED // thinning], self.scored[: MOST_DRAWN // thinning]
        """Those that get tables, and charts, of their own."""
        # Past the number of colours, the best models are the ones that must not share one.
        colored = in_config_order if len(in_config_order) <= len(COLORS) else self.ranked
        self._pens = {model.name: nth_pen(position) for position, model in enumerate(colored)}
        self.ci = f"{study.confidence * 100:.10g}% CI"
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
            by = f"by {exact_text(study.follow_up.horizon)}"
            self.positive, self.negative = f"{names[0] if clear else 'Event'} {by}", f"No event {by}"
            self.positive_word, self.negative_word = "positive", "negative"
        self.any_learnt = any(map(learns, self.models))
        self.any_approximate = any(each.lead.auc_approximate or each.counted.auc_approximate for each in self.models)
        self.any_refitted = any(model.learns_scores and model.lead is not model.counted for model in self.models)
        self.validated = any(model.validated and auc_basis(model) for model in self.models)
        """Whether held-out cases judge any model's scores, and not only its cutoffs."""
        self.cross_validated = any(
            learns(model) and (model.cross_validated or model.lead is not model.counted) for model in self.models
        )
        """Where nothing is learnt, folds change no figure and prove nothing, so the page does not speak of them."""
        self.tested = any(model.on_test_set for model in self.models)
        """For house templates."""

    def pen(self, model: Model) -> Pen:
        return self._pens[model.name]

    def solid(self, model: Model) -> Pen:
        """For a chart of one model, where dashes would tell nothing apart."""
        return self.pen(model)._replace(dash=())
