"""Which sections a page has, and which notices stand in each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from markupsafe import Markup, escape

from roc_report.config.sections import APPENDIX, SECTIONS
from roc_report.report.outline import ModelView, Outline
from roc_report.results.study import Notice
from roc_report.stages.analysis import Analysis

CODE = re.compile("`([^`]+)`")


class Section(NamedTuple):
    title: str
    applies: object = True
    asked_for: object = False
    """Whether it holds something that the config asks for, and so starts open in the appendix."""


def _sections(outline: Outline, analysis: Analysis) -> dict[str, Section]:
    results, models = outline.results, outline.models
    penalty_or_optimism = any(model.fit and (model.fit.optimism or model.fit.lambda_ is not None) for model in models)
    return {
        "summary": Section("Summary"),
        "data": Section("Data and predictors"),
        "errors": Section("Frequency of errors"),
        "sensitivity": Section("Sensitivity and specificity"),
        "roc": Section("ROC curves and best cutoffs", outline.scored),
        "comparison": Section("Model comparison", len(models) > 1),
        "discussion": Section("Discussion"),
        "screen": Section("Screen of columns", outline.screened),
        "subgroups": Section("Subgroups", any(model.lead.subgroups for model in models)),
        "bands": Section("Score bands", any(model.lead.bands for model in models)),
        "periods": Section("By period", results.timeline),
        "history": Section("History", results.history),
        "explorer": Section("Cutoff explorer", any(model.grid for model in outline.scored)),
        "cutoffs": Section("Choice of cutoff", outline.scored, any(model.apparent.gray_zone for model in models)),
        "measures": Section("All measures", asked_for=outline.study.prevalence is not None),
        "fit": Section("Logistic fits", outline.fitted, penalty_or_optimism),
        "calibration": Section("Calibration and benefit", any(each.risk for each in analysis.models.values())),
        "precision_recall": Section("Precision and recall", outline.with_auc),
        "methods": Section("Methods and provenance"),
    }


def contents(
    outline: Outline, analysis: Analysis, chosen: Sequence[str] | None
) -> tuple[dict[str, str], dict[str, bool]]:
    """Each section's title by its name, in reading order; and whether each one of the appendix starts open."""
    every, named = _sections(outline, analysis), [*(chosen or ()), *outline.results.notes]
    shown = [name for name in SECTIONS if every[name].applies and (chosen is None or name in [*chosen, "summary"])]
    opened = {str(name): bool(every[name].asked_for) or name in named for name in shown if name in APPENDIX}
    return {name: every[name].title for name in shown}, opened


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

    def take(self, section: str, model: ModelView | None = None) -> list[Markup]:
        """Those on one model, or else all that are left."""
        waiting = self._waiting[section]
        self._waiting[section] = [notice for notice in waiting if model and notice.model != model.name]
        return [_typeset(notice) for notice in waiting if model is None or notice.model == model.name]
