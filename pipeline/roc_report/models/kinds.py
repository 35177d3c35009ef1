"""The kinds of model, and how to tell that one is a special case of another."""

from collections.abc import Callable

from roc_report.dataset.rows import Classes
from roc_report.models.inputs import categories
from roc_report.models.logistic import Logistic
from roc_report.models.marker import Marker
from roc_report.models.sample import Sample
from roc_report.models.scorer import Scorer
from roc_report.models.specs import ModelSpec

SCORERS: dict[str, Callable[[ModelSpec, Sample, Classes], Scorer]] = {
    "predictor": Marker,
    "probability": Marker,
    "predicted_class": Marker,
    "logistic": Logistic,
}


def span(spec: ModelSpec, sample: Sample) -> frozenset[object]:
    """What a model can express. It is nested in a fit whose span is larger; a predictor counts as its one-term fit."""
    if spec.kind not in ("predictor", "logistic"):
        return frozenset()
    as_labels = categories(spec, sample) if spec.kind == "logistic" else set()
    found: set[object] = set()
    for term in spec.terms:
        names = [sample.data.header_name(column) for column in term.columns]
        if term.kind == "interaction":
            found.add(tuple(sorted(zip(names, (column in as_labels for column in term.columns), strict=True))))
        elif term.kind == "spline":
            found |= {names[0], (names[0], term.knots)}
        elif term.kind == "log":
            found.add((names[0], "log"))
        elif term.columns[0] in as_labels:
            found |= {names[0], *((names[0], form) for form in ("category", "log", 3, 4, 5, 6, 7))}
        else:
            found.add(names[0])
    return frozenset(found)
