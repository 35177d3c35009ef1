"""Shortcuts that the reading tests share."""

import math
from pathlib import Path

from roc_report.config.source import Source
from roc_report.dataset.data import Dataset, Origin
from roc_report.dataset.notices import reading_notices
from roc_report.dataset.reading import open_table
from roc_report.dataset.rows import Outcome, used_rows
from roc_report.dataset.variables import Variable
from roc_report.errors import Problems


def opened(path, named=("y", "x"), **settings):
    return open_table(Source(path=path.name, **settings), path.parent, "study.yaml:2", named)


def loaded(table, named=("y", "x")):
    table.load([table.find(name, "study.yaml:5") for name in named])
    return table


def read(path, named=("y", "x"), **settings):
    return loaded(opened(path, named, **settings), named)


def read_text(folder, text, named=("y", "x"), name="d.csv", **settings):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read(folder / name, named, **settings)


def numbers(table, column="x"):
    return [
        None if math.isnan(value) else value for value in Variable([table[table.find(column, "")]]).numbers.tolist()
    ]


def labels(table, column="y"):
    found = table[table.find(column, "")].labels
    return [None if code < 0 else found.names[code] for code in found.codes]


def place(*keys):
    return "/".join(["config", *map(str, keys)])


def dataset(*tables, columns=None, derive=None, cluster=None, external=None, named=True, **settings):
    """Of frames or paths, with every column loaded unless `columns` names some. Unless `named`, as by `all`."""
    origins = []
    for table, own in zip(tables, (settings, external or {}), strict=False):
        is_file = isinstance(table, Path)
        source = Source(path=str(table), **own) if is_file else Source(**own)
        origins.append(Origin(source, Path(), place, None if is_file else table))
    data = Dataset(
        origins,
        place,
        ["y", *(columns or (tables[0] if named and hasattr(tables[0], "columns") else ()))],
        derive,
        cluster,
    )
    for column in columns or [*data.header, *(derive or ())]:
        data.require(column, place())
    data.require_keep(Problems())
    data.load()
    return data


def study(*tables, count=None, **settings):
    return used_rows(dataset(*tables, **settings), Outcome("y", ["1"]), count)


def remarks(used):
    return {notice.code: notice.text for notice in reading_notices(used)}
