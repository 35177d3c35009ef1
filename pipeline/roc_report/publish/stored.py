"""Results as JSON, and back."""

from functools import cache

from pydantic import TypeAdapter
from pydantic_core import to_json

from roc_report.stages.results import FORMAT_VERSION, GENERATOR, Results


def dumps(results: Results) -> bytes:
    return to_json(results, indent=1, inf_nan_mode="null") + b"\n"


@cache
def _adapter() -> TypeAdapter[Results]:
    return TypeAdapter(Results)


def loads(content: bytes) -> Results:
    """Raises ValueError for what is damaged, or not a results file that this release knows."""
    results = _adapter().validate_json(content)
    if (results.generator, results.format_version) != (GENERATOR, FORMAT_VERSION):
        raise ValueError("not a results file of this format")
    return results
