"""Which sections a page has, and which notices stand in each."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from markupsafe import Markup, escape

from roc_report.config.sections import APPENDIX, SECTIONS
from roc_report.report.outline import Outline
from roc_report.results.models import Model
from roc_report.results.study import Notice
from roc_report.stages.analysis import Analysis

CODE = re.compile("`([^`]+)`")


class Section(NamedTuple):
    title: str
    applies: Callable[[Outline, Analysis], object] = lambda outline, analysis: True


CONTENTS = {
    "summary": Section("Summary"),
    "data": Section("Data and predictors"),
    "errors": Section("Frequency of errors"),
    "sensitivity": Section("Sensitivity and specificity"),
    "roc": Section("ROC curves and best cutoffs", lambda outline, _: outline.scored),
    "comparison": Section("Model comparison", lambda outline, _: len(outline.ranked) > 1),
    "discussion": Section("Discussion"),
    "screen": Section("Screen of columns", lambda outline, _: outline.screened),
    "explorer": Section("Cutoff explorer", lambda outline, _: any(model.grid for model in outline.scored)),
    "cutoffs": Section("Choice of cutoff", lambda outline, _: outline.scored),
    "measures": Section("All measures"),
    "fit": Section("Logistic fits", lambda outline, _: outline.fitted),
    "calibration": Section(
        "Calibration and benefit", lambda _, analysis: any(drawings.risk for drawings in analysis.models.values())
    ),
    "precision_recall": Section("Precision and recall", lambda outline, _: outline.with_auc),
    "subgroups": Section("Subgroups", lambda outline, _: any(model.lead.subgroups for model in outline.models)),
    "bands": Section("Score bands", lambda outline, _: any(model.lead.bands for model in outline.models)),
    "periods": Section("By period", lambda outline, _: outline.results.timeline),
    "history": Section("History", lambda outline, _: outline.results.history),
    "methods": Section("Methods and provenance"),
}


def contents(outline: Outline, analysis: Analysis, chosen: Sequence[str] | None) -> dict[str, str]:
    """Each section's title by its name, in reading order."""
    return {
        name: CONTENTS[name].title
        for name in SECTIONS
        if (chosen is None or name in chosen or name == "summary") and CONTENTS[name].applies(outline, analysis)
    }


def appendix(outline: Outline, shown: Iterable[str], chosen: Sequence[str] | None) -> dict[str, bool]:
    """The sections of reference matter, and whether each is open: it is where the config asks for what it holds."""
    asked = {
        "cutoffs": any(model.apparent.gray_zone for model in outline.models),
        "measures": outline.study.prevalence is not None,
        "fit": any(model.fit and (model.fit.optimism or model.fit.lambda_ is not None) for model in outline.models),
    }
    named = {*(chosen or ()), *outline.results.notes}
    return {name: name in named or asked.get(name, False) for name in shown if name in APPENDIX}


def _typeset(notice: Notice) -> Markup:
    name = notice.model if notice.model and notice.text.startswith(f"{notice.model} ") else ""
    rest = CODE.sub(r"<code>\1</code>", str(escape(notice.text.removeprefix(name))))
    return Markup(f"<bdi>{escape(name)}</bdi>{rest}" if name else rest)


class NoticeBoard:
    """Hands out each notice once. Those of an absent section go to the summary, so that none is lost."""

    def __init__(self, outline: Outline, shown: dict[str, str]) -> None:
        # Only the first few stay unfolded, so those on the whole study and on the best models come first.
        ranks = {name: rank for rank, name in enumerate([None, *outline.results.ranking])}
        notices = sorted(outline.results.notices, key=lambda notice: ranks.get(notice.model, len(ranks)))
        # One caution of each kind comes before a second of any.
        turns: dict[str, Iterator[int]] = defaultdict(count)
        serious = sorted((notice for notice in notices if notice.serious), key=lambda each: next(turns[each.code]))
        self.serious = list(map(_typeset, serious))
        self._waiting: dict[str, list[Notice]] = {name: [] for name in shown}
        for notice in notices:
            home = notice.about if notice.about in shown else "summary"
            if not (notice.serious and home == "summary"):
                self._waiting[home].append(notice)

    def waiting(self, section: str) -> int:
        return len(self._waiting[section])

    def take(self, section: str, model: Model | None = None) -> list[Markup]:
        """Those on one model, or else all that are left."""
        waiting = self._waiting[section]
        self._waiting[section] = [notice for notice in waiting if model and notice.model != model.name]
        return [_typeset(notice) for notice in waiting if model is None or notice.model == model.name]
