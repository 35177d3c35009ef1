"""A first config for a data file."""

import json
import os
import re
from pathlib import Path

import numpy as np

from roc_report import limits
from roc_report.config.source import Source
from roc_report.dataset.labels import label_codes
from roc_report.dataset.reading import open_table
from roc_report.dataset.table import Table
from roc_report.errors import InputError, Problems, listed, quoted, refuse
from roc_report.stats.arrays import Flags
from roc_report.stats.auc import area
from roc_report.stats.cases import Cases
from roc_report.stats.table import tabulate

MOST_LABELS = 6
MOST_LINES = 40
"""More markers than this become two screens, one for each direction."""


def _load(data: Source, outcome: str | None) -> tuple[Table, list[str]]:
    table = open_table(data, Path(), "--init", [outcome] if outcome else [])
    columns = []
    for name in table.header:
        # A name that two columns share cannot be used, and need not stop the others.
        with Problems().gathering():
            columns.append(table.find(name, "--init"))
    table.load(columns)
    return table, columns


def likely_outcomes(data: Source, outcome: str | None) -> dict[str, dict[str, int]]:
    """Columns with few labels, those with two first, and the rows of each label."""
    table, columns = _load(data, outcome)
    found = {}
    for column in [table.find(outcome, "--outcome")] if outcome else columns:
        labels = table[column].labels
        if outcome or 2 <= len(labels.names) <= MOST_LABELS:
            sizes = np.bincount(labels.codes[labels.codes >= 0]).tolist()
            found[column] = dict(zip(labels.names[: limits.CATEGORY_LEVELS], sizes, strict=False))
    if not found:
        raise refuse(
            table.name, f"no column has 2 to {MOST_LABELS} labels, as an outcome would. Name it with --outcome."
        )
    return dict(sorted(found.items(), key=lambda item: len(item[1])))


def write_starter(data: Source, outcome: str, positive_class: str, target: Path) -> None:
    if target.suffix.lower() not in (".yaml", ".yml"):
        raise refuse(str(target), "a config's name ends in .yaml. Choose another.")
    text = _starter(data, outcome, positive_class, target.parent)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise refuse(str(target), "this exists already. Name a new file: run-report new.yaml --init …") from None
    except OSError as error:
        raise refuse(str(target), f"cannot write this ({error.strerror}). Choose another place.") from None


def _starter(data: Source, outcome: str, positive_class: str, folder: Path) -> str:
    table, columns = _load(data, outcome)
    outcome = table.find(outcome, "--outcome")
    labels = table[outcome].labels
    [positive] = label_codes(labels, [positive_class], outcome, "--positive-class")
    others = [name for code, name in enumerate(labels.names) if code != positive]
    if not 1 <= len(others) <= limits.CATEGORY_LEVELS:
        raise refuse(
            "--outcome", f"column {quoted(outcome)} has {len(labels.names):,} labels. An outcome has two or a few."
        )
    directions: dict[str, str] = {}
    left_out: dict[str, str] = {}
    for column in columns:
        if column != outcome:
            verdict = _direction(table, column, labels.codes == positive, labels.codes >= 0)
            (directions if verdict in ("higher", "lower") else left_out)[column] = verdict
    if not directions:
        reasons = listed(f"{column}: {why}" for column, why in left_out.items())
        raise refuse(table.name, f"no column of numbers could be a marker ({reasons}). Write the models by hand.")
    path = _scalar(Path(os.path.relpath(Path(str(data.path)).resolve(), folder.resolve())).as_posix())
    lines = [
        "# Build the report with: run-report THIS_FILE",
        f"dataset: {{path: {path}, sheet: {_scalar(data.sheet)}}}" if data.sheet else f"dataset: {path}",
        f"outcome: {_scalar(outcome)}",
        f"positive_class: {_scalar(labels.names[positive])}",
    ]
    if len(others) > 1:
        lines += ["# Remove a label from this list to leave its rows out.", f"negative_class: {_list(others)}"]
    lines += [
        "models:",
        "  # `direction` says which values are positive. It was read off these data: check it against what you know.",
    ]
    if len(directions) <= MOST_LINES:
        lines += [f"  - {{predictor: {_scalar(column)}, direction: {way}}}" for column, way in directions.items()]
    else:
        for way in sorted(set(directions.values())):
            lines += [f"  - each: {_list([c for c in directions if directions[c] == way])}", f"    direction: {way}"]
    lines += [
        "  # To combine markers, remove the # below.",
        f"  # - {{name: combined, logistic: {_list(list(directions)[:3])}}}",
    ]
    lines += [f"# Left out: {quoted(column)}, {why}" for column, why in list(left_out.items())[:MOST_LINES]]
    return "\n".join(lines) + "\n"


def _direction(table: Table, column: str, positive: Flags, has_outcome: Flags) -> str:
    """higher, lower, or why the column is no marker."""
    if table.is_identifier(column):
        return "an identifier."
    if table[column].holds_words:
        return "text. Order its labels with `levels`, or use it in a logistic model."
    try:
        values = table[column].numbers
    except InputError as error:
        return f"since {error.problems[0]}"
    known = has_outcome & ~np.isnan(values)
    if not (cases := Cases(positive[known])).has_both:
        return "which lacks values in one class."
    scores = tabulate(values[known], cases)[0]
    return "which is constant." if len(scores) == 1 else "lower" if area(scores) < 0.5 else "higher"


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"[\w./][\w./ -]*", text) and text == text.strip() and text != "null"
    return text if plain else json.dumps(text, ensure_ascii=not text.isprintable())


def _list(items: list[str]) -> str:
    return f"[{', '.join(map(_scalar, items))}]"
