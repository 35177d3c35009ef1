"""Read a config, and word each of its mistakes with a place and a remedy."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, ClassVar

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from roc_report import limits
from roc_report.config import document
from roc_report.config.base import MAPPING, PLAIN, Part
from roc_report.config.document import KeyPath
from roc_report.config.schema import Config
from roc_report.errors import InputError, Problem, Problems, quoted, refuse, suggestion

ConfigSource = str | os.PathLike[str] | Mapping[str, Any]

EXPECTED = {
    "string": "text",
    "float": "a number, written with a decimal point",
    "finite": "a finite number",
    "int": "a whole number",
    "bool": "true or false",
    "list": "a list, such as [a, b]",
    "dict": "a mapping of keys to values",
    "model": "a mapping of keys to values",
}


@dataclass(frozen=True)
class ConfigFile:
    config: Config
    """Where there are `problems`, the sound part of it: enough to look for mistakes in columns and labels too."""
    problems: tuple[Problem, ...]
    name: str
    """For messages."""
    stem: str
    folder: Path
    written: Any

    def place(self, *path: str | int) -> str:
        return document.place_of(self.written, self.name, path)

    def public_text(self) -> str:
        """The config for the page: no comments, folders or query, any of which may hold a secret."""
        shown = json.loads(json.dumps(self.written, default=lambda estimator: type(estimator).__name__))
        shown.pop("notes", None)
        validation = shown.get("validation")
        for holder, key in ((shown, "dataset"), (shown, "templates"), (validation, "external")):
            if isinstance(holder, dict) and isinstance(holder.get(key), dict):
                holder, key = holder[key], "path"
                if "sql" in holder:
                    holder["sql"] = "(not shown)"
            if isinstance(holder, dict) and holder.get(key):
                holder[key] = PureWindowsPath(holder[key]).name
        return yaml.dump(shown, Dumper=_AsTyped, sort_keys=False, allow_unicode=True, default_flow_style=None)

    def sha256(self) -> str:
        """Of the settings, so comments and layout do not count."""
        return hashlib.sha256(json.dumps(self.written, sort_keys=True, default=repr).encode()).hexdigest()


class _AsTyped(yaml.SafeDumper):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]


def load(source: ConfigSource, schema: type[Config], with_frame: bool = False) -> ConfigFile:
    """`schema` is Config with the settings of every kind of model."""
    problems = Problems()
    if isinstance(source, Mapping):
        name, stem, folder, written = "config", "report", Path(), document.adopt(source)
    else:
        path = Path(source)
        name, stem, folder = str(path), path.stem, path.parent
        written = document.parse(_read(path), name, problems)
    if not isinstance(written, dict):
        raise refuse(f"{name}:1", "a config needs dataset, outcome, positive_class and models. Start one with --init.")
    if with_frame and "dataset" not in written:
        written["dataset"] = {}
        getattr(written, "lines", {})["dataset"] = 1
    config = _validate(written, schema, name, problems)
    return ConfigFile(config, tuple(problems.found), name, stem, folder, written)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limits.CONFIG_BYTES + 1)
    except OSError as error:
        others = sorted(other.name for other in path.parent.glob("*.y*ml"))
        remedy = suggestion(path.name, others) if others else "Check the path."
        raise refuse(str(path), f"cannot read this config ({error.strerror}). {remedy}") from None
    if len(content) > limits.CONFIG_BYTES:
        raise refuse(str(path), f"this is past the limit of {limits.CONFIG_BYTES:,} bytes for a config. Is it data?")
    return content


def _validate(written: dict[str, Any], schema: type[Config], name: str, problems: Problems) -> Config:
    """Mends misspelt keys and drops what else is wrong, round by round, to see how much is left."""
    dropped = False
    for _ in range(limits.CONFIG_DEPTH):
        try:
            return schema.model_validate(written)
        except ValidationError as failure:
            errors = [(_path(error), error) for error in failure.errors()]
        renamed = False
        for path, error in errors:
            if error["type"] == "extra_forbidden" and not dropped:
                known = _known_keys(schema, error)
                remedy = suggestion(str(path[-1]), known)
                problems.add(document.place_of(written, name, path), f"unknown key {quoted(path[-1])}. {remedy}")
                meant = next((key for key in known if remedy == f'Did you mean "{key}"?'), None)
                _move(written, path, meant)
                renamed = True
        if renamed:
            continue
        if not dropped:
            for path, error in errors:
                problems.add(document.place_of(written, name, path), _explain(path, error))
        dropped = True
        paths = {path[:-1] if error["type"] == "missing" else path for path, error in errors}
        if () in paths:
            break
        # Later list items go first, so that the earlier ones keep their places.
        for path in sorted(paths, key=lambda steps: [(isinstance(step, str), step) for step in steps], reverse=True):
            _move(written, path, None)
    raise InputError(*problems.found)


def _path(error: ErrorDetails) -> tuple[str | int, ...]:
    return tuple(step for step in error["loc"] if step not in (PLAIN, MAPPING, "[key]"))


def _move(written: Any, path: KeyPath, new_key: str | None) -> None:
    """Renames the deepest entry on the path or, given no free key, removes it."""
    holder, last, node = None, None, written
    for step in path:
        if document.has_step(node, step):
            holder, last, node = node, step, node[step]
    if holder is not None:
        for entries in (holder, *([holder.lines] if hasattr(holder, "lines") else [])):
            entry = entries.pop(last)
            if new_key:
                entries.setdefault(new_key, entry)


def _known_keys(part: Any, error: ErrorDetails) -> list[str]:
    for step in _path(error)[:-1]:
        if isinstance(step, str) and step in part.model_fields:
            part = _part_within(part.model_fields[step].annotation)
    return list(part.model_fields)


def _part_within(annotation: Any) -> Any:
    if isinstance(annotation, type) and issubclass(annotation, Part):
        return annotation
    return next(filter(None, map(_part_within, getattr(annotation, "__args__", ()))), None)


def _explain(path: KeyPath, error: ErrorDetails) -> str:
    kind, given, context = error["type"], error["input"], error.get("ctx", {})
    key = next((step for step in reversed(path) if isinstance(step, str)), "the config")
    if kind == "missing":
        return f"the key {quoted(key)} is missing. Add it."
    if kind == "value_error":
        return f"{key}: {context['error']}"
    if given is None or given == "":
        return f"{quoted(key)} has an empty value. Fill it in or remove it."
    found = quoted(given) if isinstance(given, str) else "a list" if isinstance(given, list) else "a mapping"
    if key == "validation" and kind == "literal_error":
        return f"validation cannot be {found}. Write none, or a mapping such as {{folds: 10}} or {{holdout: 0.2}}."
    if kind == "literal_error":
        what = "a section" if error["loc"][-1] == "[key]" else key
        choices = re.findall(r"'(\w+)'", context["expected"])
        return f"{what} cannot be {found}. {suggestion(str(given), choices)}"
    if kind == "too_long":
        return f"{key} has {len(given):,} items, past the limit of {context['max_length']:,}. Shorten the list."
    if kind == "too_short":
        return f"{key} needs at least {context['min_length']} in its list. Add one."
    if key == "models" and kind == "model_type":
        return f"a model cannot be {found}. Give it a kind, as in `- predictor: age`."
    if wanted := EXPECTED.get(kind.split("_")[0]):
        return f"{key} cannot be {found}. Give {wanted}."
    return f"{key} cannot be {found}. {error['msg'].replace('Input should be', 'It must be')}."
