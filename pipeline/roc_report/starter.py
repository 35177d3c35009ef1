"""A first config for a data file."""

import json
import os
import re
from pathlib import Path

import numpy as np

from roc_report import limits
from roc_report.config.source import Source
from roc_report.dataset.data import Dataset, Origin
from roc_report.dataset.headings import names_a_probability
from roc_report.dataset.labels import label_codes
from roc_report.dataset.rows import Outcome, UsedRows, used_rows
from roc_report.dataset.suitability import why_passed_over
from roc_report.errors import InputError, listed, quoted, refuse

MOST_LABELS = 6
MOST_MARKERS = 5
"""More become one screen, whose figures allow for picking the best."""
MOST_COMMENTS = 40


def _load(source: Source, outcome: str | None) -> tuple[Dataset, list[str]]:
    data = Dataset([Origin(source, Path(), lambda *_: "--init")], lambda *_: "--init", [outcome] if outcome else [])
    # A name that two columns share cannot be used, and need not stop the others.
    columns = [data.require(name, "--init") for name in data.header if data.main.has(name)]
    data.load()
    return data, columns


def likely_outcomes(source: Source, outcome: str | None) -> dict[str, dict[str, int]]:
    """Columns with few labels, those with two first, and the rows of each label."""
    data, columns = _load(source, outcome)
    found = {}
    for column in [data.find(outcome, "--outcome")] if outcome else columns:
        labels = data[column].stored_labels
        if outcome or 2 <= len(labels.names) <= MOST_LABELS:
            sizes = np.bincount(labels.codes[labels.codes >= 0]).tolist()
            found[column] = dict(zip(labels.names[: limits.CATEGORY_LEVELS], sizes, strict=False))
    if not found:
        raise refuse(
            data.main.name, f"no column has 2 to {MOST_LABELS} labels, as an outcome would. Name it with --outcome."
        )
    return dict(sorted(found.items(), key=lambda item: len(item[1])))


def write_starter(source: Source, outcome: str, positive_class: str, target: Path) -> None:
    if target.suffix.lower() not in (".yaml", ".yml"):
        raise refuse(str(target), "a config's name ends in .yaml. Choose another.")
    text = _starter(source, outcome, positive_class, target.parent)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise refuse(str(target), "this exists already. Name a new file: run-report new.yaml --init …") from None
    except OSError as error:
        raise refuse(str(target), f"cannot write this ({error.strerror}). Choose another place.") from None


def _starter(source: Source, outcome: str, positive_class: str, folder: Path) -> str:
    data, columns = _load(source, outcome)
    labels = data.labels(outcome := data.find(outcome, "--outcome"))
    [positive] = (labels.names[code] for code in label_codes(labels, [positive_class], outcome, "--positive-class"))
    others = [name for name in labels.names if name != positive]
    if not 1 <= len(others) <= limits.CATEGORY_LEVELS:
        raise refuse(
            "--outcome", f"column {quoted(outcome)} has {len(labels.names):,} labels. An outcome has two or a few."
        )
    used, path = used_rows(data, Outcome(outcome, [positive], others)), _scalar(_path_from(folder, str(source.path)))
    lines = [
        "# Build the report with: run-report THIS_FILE",
        f"dataset: {{path: {path}, sheet: {_scalar(source.sheet)}}}" if source.sheet else f"dataset: {path}",
        f"outcome: {_scalar(outcome)}",
        f"positive_class: {_scalar(positive)}",
    ]
    if len(others) > 1:
        lines += ["# Remove a label from this list to leave its rows out.", f"negative_class: {_list(others)}"]
    if used.cluster:
        lines += [
            "# This column repeats. If the rows are independent, write none.",
            f"cluster: {_scalar(used.cluster)}",
        ]
    return "\n".join([*lines, "models:", *_models(used, [column for column in columns if column != outcome])]) + "\n"


def _path_from(folder: Path, path: str) -> str:
    try:
        return Path(os.path.relpath(Path(path).resolve(), folder.resolve())).as_posix()
    except ValueError:  # No path leads from one Windows drive to another.
        return Path(path).resolve().as_posix()


def _models(used: UsedRows, columns: list[str]) -> list[str]:
    left_out = {column: why for column in columns if (why := _why_no_marker(used, column))}
    if not (markers := [column for column in columns if column not in left_out]):
        reasons = listed(f"{column} {why}" for column, why in left_out.items())
        raise refuse(used.data.main.name, f"no column could be a marker ({reasons}). Write the models by hand.")
    risks = [column for column in markers if _is_probability(used.data, column)]
    risks *= len(risks) <= MOST_MARKERS
    markers = [column for column in markers if column not in risks]
    lines = [f"  - probability: {_scalar(column)}" for column in risks]
    if markers:
        lines += ["  # With auto, the data say which values are positive. If you know, write higher or lower."]
    if len(markers) <= MOST_MARKERS:
        lines += [f"  - {{predictor: {_scalar(column)}, direction: auto}}" for column in markers]
    else:
        # `all` would stop at a name that two columns share.
        by_name = len(columns) + 1 < len(used.data.header) or len(markers) <= len(left_out) + len(risks)
        lines += [f"  - each: {_list(markers) if by_name else 'all'}", "    direction: auto"]
        lines += [f"    exclude: {_list([*risks, *left_out])}"] * bool(not by_name and (risks or left_out))
    if len(markers) > 1:
        lines += [
            "  # To combine markers, remove the # below.",
            f"  # - {{name: combined, logistic: {_list(markers[:3])}}}",
        ]
    return lines + [f"# Left out: {quoted(column)}, {why}" for column, why in list(left_out.items())[:MOST_COMMENTS]]


def _why_no_marker(used: UsedRows, column: str) -> str | None:
    try:
        if why := why_passed_over(used, column, numbers_only=True):
            return why + ". Order its labels with `levels`, or use it in a logistic model." * (why == "as text")
        values = used.data.numbers(column)[used.row]
    except InputError as error:
        return f"since {error.problems[0]}"
    if not used.cases[~np.isnan(values)].has_both:
        return "for want of values in both classes"
    return "as a constant" if np.nanmin(values) == np.nanmax(values) else None


def _is_probability(data: Dataset, column: str) -> bool:
    values = data.numbers(column)
    return names_a_probability(column) and not ((values < 0) | (values > 1)).any() and bool((values % 1 > 0).any())


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"[\w./][\w./ -]*", text) and text == text.strip() and text != "null"
    return text if plain else json.dumps(text, ensure_ascii=not text.isprintable())


def _list(items: list[str]) -> str:
    return f"[{', '.join(map(_scalar, items))}]"
