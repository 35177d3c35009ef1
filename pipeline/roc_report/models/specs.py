"""A config's model entries, matched with the data's columns: one ModelSpec for each model of the report."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal

from roc_report import limits
from roc_report.config.cutoffs import WORDS, CutoffSpec, RuleWithSetting, constraint, understand
from roc_report.config.loading import ConfigFile
from roc_report.config.model import PROBABILITY_KINDS, SETTINGS, GrayZone, ModelEntry, Term
from roc_report.dataset.data import Dataset
from roc_report.errors import InputError, Problems, listed, quoted, refuse, suggestion
from roc_report.results.models import Traits

Kind = Literal["predictor", "logistic", "probability", "predicted_class"]
KeyPath = tuple[str | int, ...]
FORMULA = re.compile(r"^(log|spline|ns|rcs|factor|C)\(|\w [+*~] \w")


@dataclass(frozen=True)
class ModelSpec:
    name: str
    kind: Kind
    terms: tuple[Term, ...]
    """One plain column, for all but a logistic fit."""
    cutoffs: tuple[CutoffSpec, ...]
    gray_zone: GrayZone | None
    entry: ModelEntry
    index: int
    """Of the entry, in the config."""
    swept: bool = False
    """Its columns came from `all` or a pattern, so those that do not suit are passed over and not refused."""

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for term in self.terms for column in term.columns))

    @property
    def traits(self) -> Traits:
        return Traits(self.kind != "predicted_class", self.kind in PROBABILITY_KINDS, self.kind == "logistic")

    @property
    def screened(self) -> bool:
        return self.entry.each is not None

    @property
    def direction(self) -> str:
        return self.entry.direction or ("auto" if self.screened else "higher")

    @property
    def all_cutoffs(self) -> tuple[CutoffSpec, ...]:
        """Its own, then the gray zone's two."""
        if not (zone := self.gray_zone):
            return self.cutoffs
        ends = constraint("min_sensitivity", zone.sensitivity), constraint("min_specificity", zone.specificity)
        return self.cutoffs + ends

    @property
    def main_cutoff(self) -> int:
        return next((index for index, cutoff in enumerate(self.cutoffs) if cutoff.rule), 0)


def typed_columns(entries: Sequence[ModelEntry]) -> list[str]:
    """What the header should hold, going by the config alone."""
    written = [item for entry in entries for kind in entry.kinds for item in _as_list(getattr(entry, kind))]
    return [column for item in written for column in Term.of(item).columns if column != "all"]


def _as_list(value: object) -> list[str]:
    return value if isinstance(value, list) else [value]  # type: ignore[list-item]


class Planner:
    """Gathers mistakes in `problems`."""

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

    def _of_entry(self, entry: ModelEntry, index: int) -> list[ModelSpec]:
        path: KeyPath = ("models", index)
        if len(entry.kinds) != 1:
            if not entry.kinds and self.file.problems:
                return []
            has = f"is both {' and '.join(entry.kinds)}" if entry.kinds else "has no kind"
            raise refuse(self.file.place(*path), f"this model {has}. Give it one of {listed(SETTINGS, str)}.")
        [kind] = entry.kinds
        for setting in sorted(entry.model_fields_set - {kind, *SETTINGS[kind]}):
            self.problems.add(
                self.file.place(*path, setting),
                f"{quoted(setting)} does not apply to a {kind} model, which takes {listed(SETTINGS[kind], str)}. "
                "Remove it.",
            )
        if len({level.strip() for level in entry.levels or ()}) < len(entry.levels or ()):
            self.problems.add(self.file.place(*path, "levels"), "a level is given twice. List each once.")
        if entry.predictor:
            with Problems().gathering():  # A wrong name is reported below.
                self.data.require(entry.predictor, "", entry.levels)
                entry = entry.model_copy(update={"levels": entry.levels or self.data.order(entry.predictor)})
        scored = kind != "predicted_class"
        cutoffs = self._cutoffs(entry, kind, path) if scored else (CutoffSpec("as predicted", threshold=0.5),)
        gray_zone = (entry.gray_zone or self.file.config.gray_zone) if scored else None
        blank = ModelSpec("", "predictor" if kind == "each" else kind, (), cutoffs, gray_zone, entry, index)  # type: ignore[arg-type]
        if kind == "each":
            prefix = f"{entry.name}: " if entry.name else ""
            return [
                replace(blank, name=prefix + column, terms=(Term.of(column),), swept=swept)
                for column, swept in self._matching(entry.each or [], entry, (*path, kind)).items()
            ]
        if entry.logistic == ["all"]:
            terms = tuple(map(Term.of, self._matching(["all"], entry, (*path, kind))))
            return [replace(blank, name=entry.name or "all columns", terms=terms, swept=True)]
        if entry.logistic and entry.exclude:
            self.problems.add(
                self.file.place(*path, "exclude"), '"exclude" applies only to `logistic: all`. Remove it.'
            )
        terms = tuple(map(Term.of, _as_list(getattr(entry, kind))))
        for position, term in enumerate(terms):
            for column in term.columns:
                with self.problems.gathering():
                    self._require(column, self.file.place(*path, kind, position))
        return [replace(blank, name=entry.name or " + ".join(term.name for term in terms), terms=terms)]

    def _require(self, column: str, place: str) -> str:
        try:
            name = self.data.require(column, place)
        except InputError:
            if not FORMULA.search(column):
                raise
            example = "[a, {log: b}, {spline: c}, {interaction: [a, b]}]"
            raise refuse(place, f"{quoted(column)} is no column. For a formula, list its terms: {example}.") from None
        if self.reserved.get(name) == "outcome":
            raise refuse(place, f"{quoted(column)} is the outcome, so it cannot be a predictor too. Remove it.")
        return name

    def _matching(self, patterns: list[str], entry: ModelEntry, path: KeyPath) -> dict[str, bool]:
        """Columns, and whether each was swept up rather than named."""
        excluded = {
            name
            for position, pattern in enumerate(entry.exclude or ())
            for name in self._expand(pattern, self.file.place(*path[:-1], "exclude", position))[0]
        }
        found: dict[str, tuple[str, bool]] = {}
        for position, pattern in enumerate(patterns):
            place = self.file.place(*path, position)
            names, swept = (self.data.header, True) if pattern == "all" else self._expand(pattern, place)
            for name in names:
                if name in excluded or (swept and name in self.reserved):
                    continue
                with self.problems.gathering():
                    column = name if swept else pattern
                    found.setdefault(self._require(column, place), (column, swept))
        if not found and not self.problems.found:
            raise refuse(self.file.place(*path), "no column is left for this model. Name its columns.")
        return dict(found.values())

    def _expand(self, pattern: str, place: str) -> tuple[list[str], bool]:
        """A column's own name wins over reading it as a pattern."""
        table, problems = self.data.main, Problems()
        with problems.gathering():
            return [table.find(pattern, place)], False
        if names := [name for name in table.header if fnmatchcase(name.casefold(), pattern.strip().casefold())]:
            return names, True
        self.problems.found += problems.found
        return [], False

    def _cutoffs(self, entry: ModelEntry, kind: str, path: KeyPath) -> tuple[CutoffSpec, ...]:
        probabilities = kind in PROBABILITY_KINDS
        default: list[str | RuleWithSetting] = ["0.5", "closest_topleft"] if probabilities else ["closest_topleft"]
        found = []
        for position, written in enumerate(entry.cutoffs or self.file.config.cutoffs or default):
            place = self.file.place(*(path if entry.cutoffs else ()), "cutoffs", position)
            if (cutoff := understand(written, entry.levels)) is None:
                known = [*(entry.levels or ()), *WORDS, *RuleWithSetting.model_fields]
                remedy = suggestion(str(written), known)
                if written in RuleWithSetting.model_fields:
                    remedy = f"That rule takes a setting: write {{{written}: …}}."
                what = "level" if entry.levels else "number"
                self.problems.add(place, f"the cutoff {quoted(written)} is no {what} or rule. {remedy}")
            elif probabilities and not cutoff.rule and not 0 <= cutoff.threshold <= 1:
                self.problems.add(
                    place,
                    f"the cutoff {cutoff.text} cannot apply to a {kind} model, whose scores are probabilities. "
                    "Give that model cutoffs between 0 and 1.",
                )
            else:
                found.append(cutoff)
        return tuple(found)
