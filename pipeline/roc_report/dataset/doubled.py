"""Cases that would count twice: in subtotals, or in both the training data and the test set."""

import numpy as np

from roc_report.dataset.data import Dataset
from roc_report.dataset.spelling import TOTAL
from roc_report.errors import refuse
from roc_report.stats.arrays import Flags, Floats

_MOST_COLUMNS = 50
_MARGIN = rf"^({TOTAL}|\(?all\)?|both|any|combined|pooled)\b|\b({TOTAL})\W*$|^({TOTAL})$"
_SURELY_TOTAL = r"^grand totals?$|^(sub-? ?)?totals? (of|for) |.{5,} (sub-?)?total$"
"""An operation may be total, subtotal or near total."""


def refuse_subtotals(data: Dataset, counts: Floats, positive: Flags) -> None:
    """Rows marked as totals, or left blank as SQL's ROLLUP does, whose counts repeat the others' in each class."""
    for table, own in zip(data.tables, (slice(data.main.size), slice(data.main.size, None)), strict=False):
        names = [name for name in table.header[:_MOST_COLUMNS] if table.has(name)]
        for column in table.glance_at(names):
            if column.rules.exact or not column.holds_words:
                continue
            levels = column.levels
            for marked in (levels.like(_MARGIN) & levels.present, ~levels.present):
                rows = marked[levels.codes] & (counts[own] > 0)
                totals, others = (np.bincount(positive[own], counts[own] * part, 2) for part in (rows, ~rows))
                repeats = others.all() and any((totals == times * others).all() for times in (1, 2, 3))
                if repeats or (rows & levels.like(_SURELY_TOTAL)[levels.codes]).any():
                    raise column.bad_cell(
                        int(rows.argmax()),
                        "in rows of totals, whose cases would count twice. Delete them, or leave them out with "
                        "dataset.keep. If they are cases, list the column under dataset.exact.",
                    )


def refuse_a_copy(data: Dataset, used: Flags) -> None:
    """Goes by the values in use, so that neither a file's name nor its format or order matters."""
    digest = np.zeros(data.size, np.uint64)
    for column in [column for column, names in data.required.items() if all(names)][:_MOST_COLUMNS]:
        parts = data.parts(column)
        if parts[0].holds_words:
            values = data.stored_labels(column).codes + 0.0
        else:
            values = np.nan_to_num(np.concatenate([part.values for part in parts]), nan=np.pi) + 0.0
        digest = (digest ^ (digest >> np.uint64(29)) ^ values.view(np.uint64).byteswap()) * np.uint64(
            0x9E3779B97F4A7C15
        )
    first, second = np.split(digest, [data.main.size])
    in_first, in_second = np.split(used, [data.main.size])
    training, test = np.sort(first[in_first]), np.sort(second[in_second])
    if np.array_equal(first, second):
        is_copy = bool((in_first & in_second).any())
    else:
        # Rows of a few values recur by chance.
        is_varied = len(test) >= 10 and np.count_nonzero(np.diff(training)) > 0.9 * len(training)
        recurs = training.searchsorted(test, "right") > training.searchsorted(test)
        is_copy = np.array_equal(training, test) or bool(is_varied and recurs.mean() > 0.9)
    if is_copy:
        raise refuse(
            data.origins[1].place(),
            f"the external data are the training data, or a part of them ({data.tables[1].name}). "
            "Name a dataset of other cases.",
        )
