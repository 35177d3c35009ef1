"""A column's distinct cells, and what each says. Whatever is hard about a column is worked out on these."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roc_report.dataset import arrow
from roc_report.dataset.arrow import EXACT_INTEGERS, Cells, flags, from_numpy, matches, texts, to_numpy
from roc_report.dataset.labels import Labels, count_codes
from roc_report.dataset.parsing import parse_any
from roc_report.dataset.spelling import FINAL_STOP, LIMIT, MISSING, POINT, QUANTITY, Notation, key, number_name, tidy
from roc_report.stats.arrays import Flags, Ints

_RANGE = r"^([0-9]+) ?(?:\+|(?:-|–|to) ?[0-9]+|or more)$"
_MOST_NUMBERED_LEVELS = 10


class Markers:
    """Of a missing value: the config's own, and the usual ones."""

    def __init__(self, typed: Iterable[str] = ()) -> None:
        self.own = {"", *map(key, typed)}
        self.texts = texts(sorted(MISSING | self.own))
        self.numbers: dict[float, str] = {}
        for marker in sorted(self.own):
            with suppress(ValueError):
                self.numbers[float(number_name(marker) or marker)] = marker


class Rules(NamedTuple):
    """How one column is to be read."""

    name: str
    locate: Callable[[int], str]
    notation: Notation = POINT
    markers: Markers = Markers()
    value_labels: Mapping[str, str] = {}
    exact: bool = False
    apart: Collection[str] = ()
    """Labels that are not to be merged with any other."""
    names_subjects: bool = False
    detection_limit: str | None = None


class Levels:
    """Each array has one entry for each distinct cell, but for `codes`, which has one for each row."""

    def __init__(self, cells: Cells, rules: Rules) -> None:
        self.rules, encoded = rules, arrow.whole(cells.dictionary_encode())
        written = pa.concat_arrays([arrow.as_text(encoded.dictionary), texts([""])])
        written = pc.coalesce(written, written[-1])
        self.codes = to_numpy(encoded.indices, np.min_scalar_type(-len(written)), len(written) - 1)
        self.counts = count_codes(self.codes, len(written))
        if matches(written, "[^ -~]|  ").any():
            self.shown = texts([tidy(level) for level in written.to_pylist()])
            self.keys = texts([key(level) for level in self.shown.to_pylist()])
        else:
            self.shown = pc.ascii_trim_whitespace(written)
            self.keys = pc.ascii_lower(self.shown)

        unmarked = ~flags(pc.is_in(self.keys, value_set=rules.markers.texts))
        bare = pc.replace_substring_regex(self.keys, LIMIT, "") if rules.detection_limit else self.keys
        self.parsed, numeric = parse_any(bare, self.counts * unmarked, rules.notation)
        self.limits = self.like(LIMIT)
        self.absent = ~unmarked | (np.isin(self.parsed.values, list(rules.markers.numbers)) & ~self.limits)
        self.present = (self.counts > 0) & ~self.absent
        self.numeric = numeric & self.present & ~self.limits
        self.values = np.where(self.present, self.parsed.values, np.nan)
        if rules.detection_limit == "half":
            self.values[self.like("^[<≤]")] /= 2
        truth = np.where(self.like("^(true|false)$"), self.like("^t"), self.values)
        if np.isin(truth[self.present], [0, 1]).all():
            self.values[self.present] = truth[self.present]
        self.unread = self.present & np.isnan(self.values)

    def like(self, pattern: str) -> Flags:
        return matches(self.keys, pattern)

    @cached_property
    def is_text(self) -> bool:
        """Beside numbers, words are levels if they go on counting ("3+"), are the larger part, or are many."""
        words = (self.unread | (self.limits & self.present)) & ~self.numeric & ~self.like(QUANTITY)
        if not self.numeric.any():
            return bool(words.any() and 2 * words.sum() >= self.present.sum())
        numbers, named = np.unique(self.values[self.numeric], equal_nan=False), np.count_nonzero(words & ~self.limits)
        if self.counts[words].sum() < 2 or len(numbers) > _MOST_NUMBERED_LEVELS:
            return bool(named >= max(10, len(numbers) / 10))
        spans = (re.match(_RANGE, level) for level in self.keys.filter(from_numpy(words)).to_pylist())
        if all(span and float(span[1]) > numbers[-1] for span in spans):
            return True
        return bool(named > len(numbers) and 4 * self.counts[words].sum() >= self.counts[self.numeric].sum())

    @cached_property
    def labelled(self) -> Flags:
        """In text that is taken exactly, "NA" is a label like any other."""
        if self.rules.exact and self.is_text:
            return (
                (self.counts > 0) & ~arrow.is_in(self.keys, self.rules.markers.own) & (self.present | ~self.like(r"\d"))
            )
        return self.present

    def labels(self) -> Labels:
        levels = np.flatnonzero(self.labelled)
        values = np.where(self.numeric, self.values, np.inf)[levels]
        spellings, keys = (cells.take(from_numpy(levels)) for cells in (self.shown, self.keys))
        verbatim = arrow.is_in(spellings, self.rules.apart) | self.rules.exact
        # Subjects 3.1 and 3.10 are two people.
        is_number = np.isfinite(values) & ~verbatim & ((values == np.floor(values)) | (not self.rules.names_subjects))
        keys = pc.replace_substring_regex(keys, FINAL_STOP, r"\1")
        mask, spelt = from_numpy(is_number), self._number_names(levels[is_number])
        names, keys = (pc.replace_with_mask(cells, mask, spelt) for cells in (spellings, keys))
        keys = pc.if_else(from_numpy(verbatim), pc.utf8_replace_slice(spellings, 0, 0, " "), keys)

        # Within a label the commonest spelling comes first, and is the one shown.
        ranks = [
            from_numpy(np.nan_to_num(values, nan=np.inf, posinf=np.inf)),
            keys,
            from_numpy(-self.counts[levels]),
            names,
        ]
        ranked = pa.Table.from_arrays(ranks, names=list("abcd"))
        order = pc.sort_indices(ranked, sort_keys=[(name, "ascending") for name in ranked.column_names])
        keys, spellings = keys.take(order), spellings.take(order)
        first = np.ones(len(levels), np.bool_)
        first[1:] = flags(pc.not_equal(keys[1:], keys[:-1]))
        shown, groups = names.take(order).filter(from_numpy(first)).to_pylist(), np.cumsum(first) - 1
        merged: dict[int, set[str]] = {}
        for at in np.flatnonzero(~first).tolist():
            merged.setdefault(int(groups[at]), set()).update(spellings[at - 1 : at + 1].to_pylist())

        lookup: Ints = np.full(len(self.present), -1, np.min_scalar_type(-len(shown) - 1))
        lookup[levels[to_numpy(order, np.int64)]] = groups
        apart = set(shown) if self.rules.exact else self.rules.apart
        return Labels(lookup[self.codes], shown, {}, {code: its for code, its in merged.items() if len(its) > 1}, apart)

    def _number_names(self, levels: Ints) -> Cells:
        values = self.values[levels]
        short = (np.abs(values) < EXACT_INTEGERS) & (values == np.floor(values))
        names = from_numpy(np.where(short, values, 0).astype(np.int64)).cast(pa.string())
        others = self.parsed.plain.take(from_numpy(levels[~short])).to_pylist()
        return pc.replace_with_mask(names, from_numpy(~short), texts([number_name(text) or text for text in others]))
