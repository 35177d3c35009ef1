"""YAML as mappings and lists that know their lines, with every scalar left as it was typed."""

from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from roc_report import limits
from roc_report.errors import Problems, quoted, refuse

KeyPath = Sequence[str | int]
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Mapping(dict[str, Any]):
    lines: dict[Any, int]


class Items(list[Any]):
    lines: list[int]


def parse(content: bytes, name: str, problems: Problems) -> Any:
    try:
        return _Reader(yaml.parse(content, LOADER), name, problems).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        begun = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
        raise refuse(
            f"{name}:{mark.line + 1}" if mark else name,
            f"this is not valid YAML: {error.problem}{begun}. Indent with spaces, close every bracket and quote, "
            'and put quotes round text that holds ": " or begins with a symbol.',
        ) from None
    except yaml.reader.ReaderError as error:
        line = content[: error.position].count(b"\n") + 1
        raise refuse(f"{name}:{line}", f"this is not UTF-8 text ({error.reason}). Save the file as UTF-8.") from None


def adopt(value: Any, depth: int = 0) -> Any:
    """A config given as Python objects, in the same form as a parsed one."""
    if depth > limits.CONFIG_DEPTH:
        raise refuse("config", f"it is nested more than {limits.CONFIG_DEPTH} deep. Flatten it.")
    if callable(getattr(value, "fit", None)) and not hasattr(value, "columns"):
        return value  # An estimator.
    if hasattr(value, "items"):
        return {adopt(key): adopt(item, depth + 1) for key, item in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return [adopt(item, depth + 1) for item in value]
    return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def place_of(document: Any, name: str, path: KeyPath) -> str:
    """The line of the deepest step that the document has. A short form lacks the last steps."""
    if not isinstance(document, Mapping):
        return f"{name} at {'/'.join(map(str, path))}" if path else name
    node, line = document, 1
    for step in path:
        if has_step(node, step):
            node, line = node[step], node.lines[step]  # type: ignore[index]
    return f"{name}:{line}"


def has_step(node: Any, step: str | int) -> bool:
    if isinstance(node, dict):
        return step in node
    return isinstance(node, list) and isinstance(step, int) and step < len(node)


class _Reader:
    """Builds from parser events, so that depth and alias expansion are refused before they cost anything."""

    def __init__(self, events: Iterator[Any], name: str, problems: Problems) -> None:
        self.events, self.name, self.problems = events, name, problems
        self.anchors: dict[str, list[Any]] = {}
        self.seen: list[Any] = []
        self.characters = 0

    def document(self) -> Any:
        found = None
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self._value(self._next(self.events), self.events, 0)
                if found is not None and value is not None:
                    raise refuse(self._place(event), "a second YAML document starts here. Give it a file of its own.")
                found = found if value is None else value
        return found

    def _place(self, event: Any) -> str:
        return f"{self.name}:{event.start_mark.line + 1}"

    def _next(self, events: Iterator[Any]) -> Any:
        event = next(events)
        self.seen.append(event)
        self.characters += len(getattr(event, "value", ""))
        if len(self.seen) > limits.CONFIG_VALUES or self.characters > limits.CONFIG_BYTES:
            raise refuse(
                self._place(event),
                f"with its aliases expanded, the config is past the limit of {limits.CONFIG_VALUES:,} values "
                f"or {limits.CONFIG_BYTES:,} characters. Split it into several.",
            )
        return event

    def _value(self, event: Any, events: Iterator[Any], depth: int) -> Any:
        if depth > limits.CONFIG_DEPTH:
            raise refuse(self._place(event), f"this is nested past the limit of {limits.CONFIG_DEPTH}. Flatten it.")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise refuse(self._place(event), f"{quoted(f'*{event.anchor}')} has no anchor above. Put it in quotes.")
            self.seen.pop()
            replay = iter(self.anchors[event.anchor])
            return self._value(self._next(replay), replay, depth)
        start = len(self.seen) - 1
        if isinstance(event, yaml.ScalarEvent):
            value: Any = None if not event.style and event.value in ("", "~", "null") else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = Items()
            value.lines = []
            while not isinstance(item := self._next(events), yaml.SequenceEndEvent):
                value.append(self._value(item, events, depth + 1))
                value.lines.append(item.start_mark.line + 1)
        else:
            value = self._mapping(events, depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = self.seen[start:]
        return value

    def _mapping(self, events: Iterator[Any], depth: int) -> Mapping:
        mapping, merged = Mapping(), []
        mapping.lines = {}
        while not isinstance(event := self._next(events), yaml.MappingEndEvent):
            key = self._value(event, events, depth)
            value = self._value(self._next(events), events, depth)
            sources = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(source, Mapping) for source in sources):
                merged += sources
            elif not isinstance(key, str):
                self.problems.add(self._place(event), "a key must be a word. Put quotes round text in braces.")
            elif key in mapping:
                message = f"the key {quoted(key)} is already given on line {mapping.lines[key]}. Keep one."
                self.problems.add(self._place(event), message)
            else:
                mapping[key], mapping.lines[key] = value, event.start_mark.line + 1
        for source in merged:
            for key, value in source.items():
                mapping.setdefault(key, value)
                mapping.lines.setdefault(key, source.lines[key])
        return mapping
