"""Results as JSON, and back."""

from functools import cache
from pathlib import Path

from pydantic import TypeAdapter
from pydantic_core import to_json

from roc_report.errors import refuse
from roc_report.results.run import FORMAT_VERSION, GENERATOR, Results


def dumps(results: Results) -> bytes:
    return to_json(results, inf_nan_mode="null") + b"\n"


@cache
def _adapter() -> TypeAdapter[Results]:
    return TypeAdapter(Results)


def loads(content: bytes) -> Results:
    """Raises ValueError for what is damaged, or not a results file that this release knows."""
    results = _adapter().validate_json(content)
    if (results.generator, results.format_version) != (GENERATOR, FORMAT_VERSION):
        raise ValueError("not a results file of this format")
    return results


def load(path: Path) -> Results:
    remedy = "Name the .json file that was written beside the report."
    try:
        return loads(path.read_bytes())
    except OSError as error:
        raise refuse(str(path), f"cannot read these results ({error.strerror}). {remedy}") from None
    except ValueError:
        raise refuse(str(path), f"this is not a results file that this release can read. {remedy}") from None
