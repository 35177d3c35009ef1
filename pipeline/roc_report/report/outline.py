"""What every part of a page agrees on: the models' order and colours, and the words for the classes."""

from functools import cached_property
from typing import NamedTuple

from roc_report.report.palette import COLORS, Pen, nth_pen
from roc_report.stages.results import Cutoff, Figures, Model, Results

MOST_UNFOLDED = 4
LONGEST_ADJECTIVE = 24
MERE_ANSWERS = {"yes", "true", "false", "not", "none", "case", "cases"}


class Beside(NamedTuple):
    """The figures that stand next to a model's counted ones."""

    label: str
    figures: Figures


def refitted(model: Model) -> bool:
    """Whether its leading curve is an average over folds."""
    return model.learns_scores and model.validated is not None and not model.on_test_set


def learns(model: Model) -> bool:
    """Whether anything about it comes from the data: a fit, a direction or a cutoff."""
    figures = model.apparent
    return model.learns_scores or figures.gray_zone is not None or any(cutoff.chosen for cutoff in figures.cutoffs)


def main_cutoff(model: Model, figures: Figures | None = None) -> Cutoff:
    return (figures or model.counted).cutoffs[model.main_cutoff]


def on_leading_curve(model: Model) -> Cutoff:
    """The main cutoff, counted in the way that the leading curve was."""
    return main_cutoff(model, model.lead if refitted(model) else model.counted)


def rivals(ranked: list[Model]) -> list[Model]:
    """The first, and those judged as it was: figures that were not validated do not compete with ones that were."""
    return [model for model in ranked if (model.validated is None) == (ranked[0].validated is None)]


def auc_name(model: Model) -> str:
    if model.on_test_set:
        return "test-set AUC"
    return "cross-validated AUC" if refitted(model) else "apparent AUC" if model.learns_scores else "AUC"


def _speaks_for_itself(name: str) -> bool:
    letters = sum(map(str.isalpha, name))
    return letters > (2 if name.isascii() else 0) and name.casefold() not in MERE_ANSWERS


class Outline:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.study = study = results.study
        self.by_name = {model.name: model for model in results.models}
        self.ranked = [self.by_name[name] for name in results.ranking]
        self.screened = sorted((model for model in results.models if model.screen), key=_screen_rank)
        in_config_order = [model for model in results.models if model.detailed]
        self.models = in_config_order if len(in_config_order) <= MOST_UNFOLDED else self.ranked
        """In the order of the sections: as configured, or best first where some must fold away."""
        self.scored = [model for model in self.models if model.kind != "predicted_class"]
        self.fitted = [model for model in self.ranked if model.fit]
        self.with_auc = [model for model in self.ranked if model.lead.auc.value is not None]
        # Past the number of colours, the best models are the ones that must not share one.
        colored = in_config_order if len(in_config_order) <= len(COLORS) else self.ranked
        self._pens = {model.name: nth_pen(position) for position, model in enumerate(colored)}
        self.ci = f"{study.confidence * 100:.10g}% CI"
        names = study.positive_name, study.negative_name
        clear = all(map(_speaks_for_itself, names))
        wordy = clear and all(name.replace("-", "").isalpha() and len(name) <= LONGEST_ADJECTIVE for name in names)
        self.positive, self.negative = names if clear else [f"{study.outcome} = {name}" for name in names]
        """The classes' names in tables and charts."""
        self.positive_word, self.negative_word = names if wordy else ("positive", "negative")
        """As in "the 212 Malignant cases", which would not read with a class called 1."""

    def pen(self, model: Model) -> Pen:
        return self._pens[model.name]

    def solid(self, model: Model) -> Pen:
        """For a chart of one model, where dashes would tell nothing apart."""
        return self.pen(model)._replace(dash=())

    def beside(self, model: Model) -> Beside | None:
        if model.on_test_set:
            return Beside("Training", model.apparent)
        return Beside("Cross-validated", model.validated) if model.validated and self.cross_validated else None

    def lacks_validation(self, model: Model) -> bool:
        """While the page's other models have it."""
        return model.validated is None and (self.tested or self.cross_validated)

    @cached_property
    def any_learnt(self) -> bool:
        return any(map(learns, self.models))

    @cached_property
    def cross_validated(self) -> bool:
        """Where nothing is learnt, folds change no figure and prove nothing, so the page does not speak of them."""
        return any(model.validated and not model.on_test_set and learns(model) for model in self.models)

    @cached_property
    def any_approximate(self) -> bool:
        return any(model.lead.auc_approximate or model.counted.auc_approximate for model in self.models)

    @cached_property
    def tested(self) -> bool:
        return any(model.on_test_set for model in self.models)

    @cached_property
    def any_refitted(self) -> bool:
        return any(map(refitted, self.models))


def _screen_rank(model: Model) -> int:
    return model.screen.rank if model.screen else 0
