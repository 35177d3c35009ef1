"""Columns that must not become a predictor unasked, or a category at all."""

import numpy as np

from roc_report import limits
from roc_report.dataset.rows import UsedRows
from roc_report.errors import quoted


def why_passed_over(used: UsedRows, column: str, numbers_only: bool = False) -> str | None:
    """Why `all` and patterns leave a column out, to follow "Left out". A screen takes `numbers_only`."""
    data = used.data
    if data.main.is_identifier(data.header_name(column)):
        return "as identifiers"
    if not data.is_text(column) or data.is_coded(column):
        values = data.numbers(column)[: data.main.size]
        return "as identifiers" if len(values) >= 20 and (np.diff(values) == 1).all() else None
    if numbers_only:
        return "as text"
    return "since their labels name single cases" if why_no_category(used, column) else None


def why_no_category(used: UsedRows, column: str) -> str | None:
    """Why a column that users named cannot be a category or give subgroups, as a finding with its remedy."""
    codes = used.data.labels(column).codes[used.row]
    known = codes >= 0
    levels = np.count_nonzero(np.bincount(codes[known]))
    units, unit = used.cases.count(known), "cases"
    if used.subjects:
        units, unit = np.count_nonzero(np.bincount(used.subjects.codes[known])), "subjects"
    if levels > limits.CATEGORY_LEVELS or (levels > units / 2 and (levels >= 10 or levels == units > 4)):
        return (
            f"column {quoted(column)} has {levels:,} different labels in {units:,} {unit}: too many for a category "
            f"or for subgroups (the limit is {limits.CATEGORY_LEVELS}, and half the {unit}). "
            "If it is an identifier, leave it out; otherwise group its labels."
        )
    return None
