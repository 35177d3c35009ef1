"""Shortcuts that the reading tests share."""

import math

from roc_report.config.source import Source
from roc_report.dataset.reading import open_table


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
    return [None if math.isnan(value) else value for value in table.numbers(table.find(column, "")).tolist()]


def labels(table, column="y"):
    found = table.labels(table.find(column, ""))
    return [None if code < 0 else found.names[code] for code in found.codes]
