from collections.abc import Mapping

VERSION = "0.2.0"
METHOD_CHANGES = ((0, 2),)
"""The releases that changed how a held-out figure or an interval is computed."""


def method_of(versions: Mapping[str, str]) -> int:
    """Runs compare as they stand only where this is the same. `versions` is a run's `provenance.versions`."""
    release = tuple(int(part) for part in versions.get("roc-report", "").split(".")[:2] if part.isdecimal())
    return sum(release >= change for change in METHOD_CHANGES)
