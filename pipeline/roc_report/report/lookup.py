"""The tables, sentences and charts that templates and notebooks ask for by name."""

from collections.abc import Callable, Collection
from difflib import get_close_matches
from inspect import getmodule, isfunction
from types import ModuleType
from typing import Any

from roc_report.errors import quoted


def functions_of(*modules: ModuleType) -> dict[str, Callable[..., Any]]:
    """The public functions that they define, by name."""
    found = ((name, each) for module in modules for name, each in vars(module).items() if getmodule(each) is module)
    return {name: each for name, each in found if isfunction(each) and not name.startswith("_")}


def among(name: object, known: Collection[str], what: str) -> str:
    if isinstance(name, str) and name in known:
        return name
    wrong = f"name a {what}." if name is None else f"there is no {what} called {quoted(name)}."
    nearest = "".join(f" Did you mean {quoted(each)}?" for each in get_close_matches(str(name), list(known), 1, 0.7))
    raise LookupError(f"{wrong}{nearest} Choose from: {', '.join(known) or 'none in this report'}.")
