"""Cases that would count twice: in subtotals, or in both the training data and the test set."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from roc_report.dataset.data import Dataset
from roc_report.dataset.doubts import refuse_doubts
from roc_report.dataset.variables import Variable
from roc_report.errors import refuse
from roc_report.stats.arrays import Flags

if TYPE_CHECKING:
    from roc_report.dataset.rows import UsedRows

_MOST_COLUMNS = 50
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def refuse_subtotals(used: "UsedRows") -> None:
    """Any column of either table may mark them, in use or not."""
    data, in_use = used.data, np.zeros(used.data.size, bool)
    in_use[used.row] = True
    for table in data.tables:
        own = in_use & ((np.arange(data.size) < data.main.size) == (table is data.main))
        for column in table.glance_at([name for name in table.header[:_MOST_COLUMNS] if table.has(name)]):
            parts = [column if other is table else other.blank_column() for other in data.tables]
            refuse_doubts(Variable(parts, kept=own), "counted", used)


def refuse_a_copy(data: Dataset, used: Flags) -> None:
    """Goes by the values in use, so that neither a file's name nor its format or order matters."""
    digest = np.zeros(data.size, np.uint64)
    for column in [column for column, names in data.required.items() if all(names)][:_MOST_COLUMNS]:
        x = data[column]
        values = (x.stored_labels.codes if x.main.holds_words else np.nan_to_num(x.values, nan=np.pi)) + 0.0
        digest = (digest ^ (digest >> np.uint64(29)) ^ values.view(np.uint64).byteswap()) * _MIXER
    first, second = np.split(digest, [data.main.size])
    in_first, in_second = np.split(used, [data.main.size])
    training, test = np.sort(first[in_first]), np.sort(second[in_second])
    if np.array_equal(first, second):
        is_copy = bool((in_first & in_second).any())
    else:
        is_copy = np.array_equal(training, test) or _lies_within(test, training) or _lies_within(training, test)
    if is_copy:
        raise refuse(
            data.origins[1].place(),
            f"the external data are the training data, wholly or in part ({data.tables[1].name}). "
            "Name a dataset of other cases.",
        )


def _lies_within(part: NDArray[Any], whole: NDArray[Any]) -> bool:
    """Both are sorted. Rows of a few values recur by chance, so the whole must be varied."""
    is_varied = len(part) >= 10 and np.count_nonzero(np.diff(whole)) > 0.9 * len(whole)
    return bool(is_varied and np.mean(whole.searchsorted(part, "right") > whole.searchsorted(part)) > 0.9)
