"""What a reader must know of how the data were taken."""

from collections.abc import Iterator

from roc_report import limits
from roc_report.dataset.labels import Labels
from roc_report.dataset.rows import UsedRows
from roc_report.errors import listed, quoted
from roc_report.results.study import Notice


def reading_notices(used: UsedRows) -> Iterator[Notice]:
    """Complete once every column has been read."""
    data = used.data
    yield from (Notice("hidden_rows", None, text) for table in data.tables for text in table.reader.hidden_rows)
    if used.cluster and not data.cluster:
        text = (
            f"Values of {quoted(used.cluster)} repeat, so the rows that share one are taken as one subject’s: they "
            "stay together in folds, and intervals allow for it. If the rows are independent, set `cluster: none`."
        )
        yield Notice("clustered", None, text)
    read = {column: x.labels for column, x in sorted(data.variables.items()) if "labels" in vars(x)}
    if concealed := [column for column in read if data[column].is_concealed]:
        text = (
            f"In {listed(concealed)}, a label that only one subject has is shown as (rare 1), (rare 2) and so on. "
            "To show it, name the column in a model or under `subgroups`."
        )
        yield Notice("rare_labels", None, text)
    yield from (_merged_labels(used, column, labels) for column, labels in read.items() if labels.merged)


def _merged_labels(used: UsedRows, column: str, labels: Labels) -> Notice:
    holders, private = used.holders(labels), used.data.main.is_identifier(column) or column == used.cluster
    told = [its for code, its in labels.merged.items() if holders[code] > 1 and not private]
    merges = [" = ".join(map(quoted, sorted(its))) for its in told[: limits.CATEGORY_LEVELS]]
    if untold := len(labels.merged) - len(merges):
        merges.append(f"{untold:,} not shown, as they could name a subject")
    text = (
        f"In {quoted(column)}, spellings were taken as one label: {'; '.join(merges)}. "
        "To keep them apart, list the column under `exact`."
    )
    return Notice("merged_labels", None, text)
