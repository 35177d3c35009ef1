"""Columns that must not become a predictor unasked, or a category at all."""

import numpy as np

from roc_report import limits
from roc_report.dataset.doubts import first_doubt
from roc_report.dataset.rows import UsedRows
from roc_report.errors import InputError, quoted, refuse


def why_passed_over(used: UsedRows, column: str, numbers_only: bool = False) -> str | None:
    """Why `all` and patterns leave a column out, to follow "Left out". A screen takes `numbers_only`.

    A column that is only damaged is refused, as it would be if it were named. In one that is taken, a label that no
    two subjects share is concealed, unless the config names the column or the file declares its levels.
    """
    x = used.data[column]
    is_text = x.is_text and not (numbers_only and x.is_coded)
    if doubt := first_doubt(x, "swept", used):
        return doubt[1]
    if is_text and numbers_only:
        return "as text"
    if doubt := first_doubt(x, "swept text" if is_text else "swept numbers", used):
        return doubt[1]
    try:
        for table, origin in zip(used.data.tables[1:], used.data.origins[1:], strict=True):
            table.find(column, origin.place())
        if not is_text:
            used.data.numbers(column)
        elif (holders := used.holders(x.labels)).min() < 2 and not (x.is_coded or used.data.is_named(column)):
            x.conceal([*np.flatnonzero(holders == 1), *np.flatnonzero(holders == 0)])
    except InputError as error:
        place, finding = error.problems[0]
        raise refuse(place, f"{finding} To do without the column, list it under the model's `exclude`.") from None
    return None


def why_no_category(used: UsedRows, column: str) -> str | None:
    """Why a column that users named cannot be a category or give subgroups, as a finding with its remedy."""
    holders = used.holders(used.data[column].stored_labels)
    levels, total = np.count_nonzero(holders), holders.sum()
    if levels > limits.CATEGORY_LEVELS or (levels > total / 2 and (levels >= 10 or levels == total > 4)):
        return (
            f"column {quoted(column)} has {levels:,} different labels: too many for a category or for subgroups "
            f"(the limit is {limits.CATEGORY_LEVELS}, and half the {'subjects' if used.people else 'cases'}). "
            "If it is an identifier, leave it out; otherwise group its labels."
        )
    return None
