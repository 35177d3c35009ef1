"""A config's model entries, matched with the data's columns: one ModelSpec for each model of the report."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from roc_report import limits
from roc_report.config.cutoffs import WORDS, CutoffSpec, RuleWithSetting, parse_cutoff
from roc_report.config.loading import ConfigFile
from roc_report.config.model import ModelEntry, SweepingEntry, Term
from roc_report.dataset.data import Dataset, Place
from roc_report.errors import InputError, Problems, listed, quoted, refuse, suggestion
from roc_report.models.kinds import KINDS, kinds_of
from roc_report.models.learner import Learner, ModelSpec

FORMULA = re.compile(r"^(log|spline|ns|rcs|factor|C)\(|\w [+*~] \w")


def typed_columns(entries: Sequence[ModelEntry]) -> list[str]:
    """What the header should hold, going by the config alone."""
    terms = [term for entry in entries for kind in kinds_of(entry) for term in kind.terms_of(entry)]
    return [column for term in terms for column in term.columns if column != "all"]


class Planner:
    """Gathers mistakes in `problems`. `reserved` holds the role of each column that the study itself uses."""

    def __init__(self, file: ConfigFile, data: Dataset, reserved: dict[str, str], problems: Problems) -> None:
        self.file, self.data, self.reserved, self.problems = file, data, reserved, problems

    def specs(self) -> list[ModelSpec]:
        found: list[ModelSpec] = []
        for index, entry in enumerate(self.file.config.models):
            with self.problems.gathering():
                found += self._of_entry(entry, index)
            if len(found) > limits.SCREENED_COLUMNS:
                message = f"the screens are past the limit of {limits.SCREENED_COLUMNS:,} columns. Split the study."
                raise refuse(self.file.place("models", index), message)
        first: dict[str, ModelSpec] = {}
        for spec in found:
            if (earlier := first.setdefault(spec.name, spec)) is not spec:
                self.problems.add(
                    self.file.place("models", spec.index, "name"),
                    f"the model name {quoted(spec.name)} is taken ({self.file.place('models', earlier.index)}). "
                    "Give one of them a name of its own.",
                )
        return found

    def _of_entry(self, entry: Any, index: int) -> list[ModelSpec]:
        place, kinds = partial(self.file.place, "models", index), kinds_of(entry)
        if len(kinds) != 1:
            if not kinds and self.file.problems:
                return []
            has = f"is both {' and '.join(kind.key for kind in kinds)}" if kinds else "has no kind"
            raise refuse(
                place(), f"this model {has}. Give it one of {listed(dict.fromkeys(kind.key for kind in KINDS), str)}."
            )
        [kind] = kinds
        self._check_settings(entry, kind, place)
        terms, levels = tuple(kind.terms_of(entry)), entry.levels
        sweeps = issubclass(kind.Settings, SweepingEntry) and (kind.screens or terms == (Term.of("all"),))
        if sweeps:
            matched = self._matching([term.name for term in terms], entry, partial(place, kind.key), place)
            terms = tuple(map(Term.of, matched))
        else:
            if entry.exclude and issubclass(kind.Settings, SweepingEntry):
                self.problems.add(place("exclude"), f'"exclude" applies only to `{kind.key}: all`. Remove it.')
            levels = self._require_terms(terms, kind, levels, place)
        name = entry.name or ("all columns" if sweeps else " + ".join(term.name for term in terms))
        cutoffs = self._cutoffs(entry, kind, levels, place)
        self._check_bands(entry, kind, place)
        spec = ModelSpec(name, kind, terms, cutoffs, entry, self.file.config, index, place, levels, sweeps)
        if not kind.screens:
            return [spec]
        prefix = f"{entry.name}: " if entry.name else ""
        return [
            replace(spec, name=prefix + column, terms=(Term.of(column),), levels=self.data.order(column), swept=swept)
            for column, swept in matched.items()
        ]

    def _require_terms(
        self, terms: Sequence[Term], kind: type[Learner], levels: list[str] | None, place: Place
    ) -> list[str] | None:
        """Returns the levels: as stated or, for a kind that takes them, as an ordered category has them."""
        for position, term in enumerate(terms):
            for column in term.columns:
                with self.problems.gathering():
                    self._require(column, place(kind.key, position), levels)
                    if "levels" in kind.Settings.model_fields:
                        levels = levels or self.data.order(column)
        return levels

    def _check_settings(self, entry: Any, kind: type[Learner], place: Place) -> None:
        needs_scores = () if kind.traits.ranks else ModelEntry.model_fields.keys() - {"name"}
        settings = [name for name in kind.Settings.model_fields if name not in (kind.key, *needs_scores)]
        written = {name: field.alias or name for name, field in type(entry).model_fields.items()}
        for setting in sorted(entry.model_fields_set - {kind.key, *settings}):
            self.problems.add(
                place(written[setting]),
                f"{quoted(written[setting])} does not apply to a {kind.key} model, which takes "
                f"{listed(map(written.get, settings), str)}. Remove it.",
            )
        if len({level.strip() for level in entry.levels or ()}) < len(entry.levels or ()):
            self.problems.add(place("levels"), "a level is given twice. List each once.")

    def _require(self, column: str, place: str, levels: Sequence[str] | None = None) -> str:
        try:
            name = self.data.require(column, place, levels)
        except InputError:
            if not FORMULA.search(column):
                raise
            example = "[a, {log: b}, {spline: c}, {interaction: [a, b]}]"
            raise refuse(place, f"{quoted(column)} is no column. For a formula, list its terms: {example}.") from None
        for behind in (name, *self.data.inputs_of(column)):
            if self.reserved.get(behind) == "outcome":
                what = "is the outcome" if behind == name else f"is derived from {quoted(behind)}, the outcome"
                raise refuse(place, f"{quoted(column)} {what}, so it cannot be a predictor too. Remove it.")
        return name

    def _matching(self, patterns: list[str], entry: SweepingEntry, at: Place, place: Place) -> dict[str, bool]:
        """Columns, and whether each was swept up rather than named."""
        excluded = {
            name
            for position, pattern in enumerate(entry.exclude or ())
            for name in self._expand(pattern, place("exclude", position))[0]
        }
        found: dict[str, tuple[str, bool]] = {}
        for position, pattern in enumerate(patterns):
            where = at(position)
            names, swept = (self.data.header, True) if pattern == "all" else self._expand(pattern, where)
            for name in names:
                if name not in excluded and not (swept and name in self.reserved):
                    with self.problems.gathering():
                        column = name if swept else pattern
                        found.setdefault(self._require(column, where), (column, swept))
        if not found and not self.problems.found:
            raise refuse(at(), "no column is left for this model. Name its columns.")
        return dict(found.values())

    def _expand(self, pattern: str, place: str) -> tuple[list[str], bool]:
        """A column's own name wins over reading it as a pattern."""
        problems = Problems()
        with problems.gathering():
            return [self.data.find(pattern, place)], False
        if names := [name for name in self.data.header if fnmatchcase(name.casefold(), pattern.strip().casefold())]:
            return names, True
        self.problems.found += problems.found
        return [], False

    def _cutoffs(
        self, entry: ModelEntry, kind: type[Learner], levels: list[str] | None, place: Place
    ) -> tuple[CutoffSpec, ...]:
        if not kind.traits.ranks:
            return (CutoffSpec("as predicted", threshold=0.5),)
        config, probabilities, found = self.file.config, kind.traits.probabilities, []
        default: list[str | RuleWithSetting] = ["0.5", "closest_topleft"] if probabilities else ["closest_topleft"]
        for position, written in enumerate(entry.cutoffs or config.cutoffs or default):
            where = (place if entry.cutoffs else self.file.place)("cutoffs", position)
            if (cutoff := parse_cutoff(written, levels)) is None:
                remedy = suggestion(str(written), [*(levels or ()), *WORDS, *RuleWithSetting.model_fields])
                if written in RuleWithSetting.model_fields:
                    remedy = f"That rule takes a setting: write {{{written}: …}}."
                what = "level" if levels else "number"
                self.problems.add(where, f"the cutoff {quoted(written)} is no {what} or rule. {remedy}")
            elif probabilities and not cutoff.rule and not 0 <= cutoff.threshold <= 1:
                self.problems.add(
                    where,
                    f"the cutoff {cutoff.text} cannot apply to a {kind.key} model, whose scores are probabilities. "
                    "Give that model cutoffs between 0 and 1.",
                )
            else:
                found.append(cutoff._replace(rule=cutoff.rule and replace(cutoff.rule, prevalence=config.prevalence)))
        return tuple(found)

    def _check_bands(self, entry: ModelEntry, kind: type[Learner], place: Place) -> None:
        edges = entry.bands or self.file.config.bands
        if kind.traits.probabilities and isinstance(edges, list) and not 0 < edges[0] <= edges[-1] < 1:
            self.problems.add(
                (place if entry.bands else self.file.place)("bands"),
                f"the scores of a {kind.key} model are probabilities. Give that model band edges between 0 and 1.",
            )
