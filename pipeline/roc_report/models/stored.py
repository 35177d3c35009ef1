"""A fitted model and its main cutoff as plain data in the results, and back. Nothing in it is run as code."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from pydantic import TypeAdapter

from roc_report.models.learner import Fitted
from roc_report.models.linear import LinearModel
from roc_report.models.predictor import Marker
from roc_report.models.scales import Cut
from roc_report.models.supplied import Calls

FORMS: dict[str, type[Fitted]] = {"column": Marker, "classes": Calls, "linear": LinearModel}


class Stored(NamedTuple):
    fitted: Fitted
    cut: Cut


@cache
def _adapter(form: str) -> TypeAdapter[Any]:
    return TypeAdapter(FORMS[form])


def stored(fitted: Fitted, cut: Cut) -> dict[str, Any] | None:
    """None for a model that only a pickle could hold."""
    for form, kind in FORMS.items():
        if isinstance(fitted, kind):
            plain = _adapter(form).dump_python(fitted.for_new_cases(), mode="json")
            # JSON has no infinity, and no score comes near the largest float.
            return {"form": form, **plain, "boundary": float(np.nan_to_num(cut.boundary))}
    return None


def restored(learnt: dict[str, Any]) -> Stored:
    """Raises KeyError, TypeError or ValueError where it is damaged."""
    fitted, boundary = _adapter(learnt["form"]).validate_python(learnt), float(learnt["boundary"])
    return Stored(fitted, Cut(float(fitted.scale.shown(boundary)), boundary, fitted.scale.inclusive))
