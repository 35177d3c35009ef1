"""The built-in templates, and a user's folder laid over them."""

import base64
import hashlib
import traceback
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from roc_report.errors import Problems, refuse, suggestion

BUILT_IN = Path(str(files("roc_report_templates")))
SUFFIX = ".html.j2"
ENCODING = "utf-8-sig"
SHEETS = sorted((path.name for path in BUILT_IN.glob("*.css")), reverse=True)


class _Sandbox(ImmutableSandboxedEnvironment):
    def is_safe_attribute(self, obj: object, attr: str, value: object) -> bool:
        # Even a lone numpy number has methods that write files.
        return type(obj).__module__ != "numpy" and super().is_safe_attribute(obj, attr, value)


def _environment(kind: type[jinja2.Environment], own: Mapping[str, str]) -> jinja2.Environment:
    shipped = jinja2.FileSystemLoader([BUILT_IN, BUILT_IN / "sections"])

    def load_own(name: str) -> tuple[str, str, None] | None:
        return (own[name], f"<own>{name}", None) if name in own else None

    loaders = [jinja2.FunctionLoader(load_own), shipped, jinja2.PrefixLoader({"built-in": shipped})]
    return kind(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,
    )


@cache
def _built_in() -> jinja2.Environment:
    return _environment(jinja2.Environment, {})


@cache
def _asset(name: str) -> str:
    return (BUILT_IN / name).read_text(encoding=ENCODING)


def _read_folder(folder: Path) -> dict[str, str]:
    """The folder's templates and style sheets, by file name."""
    if not folder.is_dir():
        raise refuse(folder.name, "this folder of templates was not found. Check the path under `templates`.")
    problems, found = Problems(), {}
    known = sorted(path.name for path in BUILT_IN.rglob(f"*{SUFFIX}"))
    for path in sorted([*folder.glob("[!.]*.j2"), *folder.glob("[!.]*.css")]):
        place = f"{folder.name}/{path.name}"
        if path.suffix == ".j2" and path.name not in known and not path.name.startswith("_"):
            problems.add(place, f"no template has this name, so it would be ignored. {suggestion(path.name, known)}")
        try:
            found[path.name] = path.read_text(encoding=ENCODING)
        except (OSError, UnicodeError):
            problems.add(place, "cannot be read as text. Save it as UTF-8.")
    problems.raise_any()
    return found


def render(name: str, values: Mapping[str, object], folder: Path | None = None) -> str:
    """A user's templates run in a sandbox, and their mistakes are input errors."""
    own = _read_folder(folder) if folder else {}
    sheets = [*map(_asset, SHEETS), *(text for file, text in own.items() if file.endswith(".css"))]
    script = _asset("page.js")
    values = {
        **values,
        "style": Markup("\n".join(sheets).replace("</", "<\\/")),
        "script": Markup(script),
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    if folder is None or not any(file.endswith(".j2") for file in own):
        return _built_in().get_template(name + SUFFIX).render(values)
    try:
        return _environment(_Sandbox, own).get_template(name + SUFFIX).render(values)
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith("<own>")]
        place = (
            f"{folder.name}/{frames[-1].filename.removeprefix('<own>')}:{frames[-1].lineno}" if frames else folder.name
        )
        finding = f"no template is called {error.name}" if isinstance(error, jinja2.TemplateNotFound) else str(error)
        remedy = "Correct the template, or remove it to use the built-in one."
        raise refuse(place, f"{finding}{'' if finding.endswith(('.', '?')) else '.'} {remedy}") from error
