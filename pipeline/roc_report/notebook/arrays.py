"""Labels and scores, as people hold them in Python, made into a config and its table."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from roc_report.config.schema import COLUMN_KEYS
from roc_report.errors import listed, quoted, refuse
from roc_report.results.study import Notice

MODEL_KEYS = ("direction", "inclusive", "levels")
"""A model's keys. As keywords they hold for every score."""
BY_MODEL = 'Pass them by model: {"forest": p1, "boosting": p2}.'
BOTH_CLASSES = "Pass the positive class's column alone: model.predict_proba(X)[:, 1]."


class Study(NamedTuple):
    config: dict[str, Any]
    frame: pd.DataFrame
    notices: list[Notice]


def as_study(y: Any, scores: Any, positive_class: object, probabilities: bool, keys: Mapping[str, Any]) -> Study:
    config, table = dict(keys), _Columns()
    labels = table.aligned(y, "y")
    if isinstance(scores, list | tuple) and scores and np.ndim(scores[0]) and len(scores) != len(labels):
        raise refuse("scores", f"this is a list of arrays. {BY_MODEL}")
    names = {
        table.add(name, values, f"scores[{quoted(name)}]"): name
        for name, values in _by_name(scores, "scores", "score").items()
    }
    config["outcome"] = table.add(config.get("outcome") or _name_of(y) or "outcome", labels.array, "y")
    config["positive_class"] = _positive(labels) if positive_class is None else positive_class
    described = _add_arrays(config, table)
    if not set(names) - set(described):
        raise refuse("scores", f"there are no scores. {BY_MODEL}")
    own = config.get("models") or []
    own = list(own) if isinstance(own, list | tuple) else [own]
    restated = [text for model in own if isinstance(model, Mapping) for text in model.values() if isinstance(text, str)]
    settings = {key: config.pop(key) for key in MODEL_KEYS if key in config}
    probabilities = probabilities and "direction" not in settings
    config["models"] = [
        {"name": name, _kind(table.columns[column], labels, probabilities): column, **settings}
        for column, name in names.items()
        if column not in (*described, *restated)
    ]
    taken = [model["name"] for model in config["models"] if "probability" in model]
    config["models"] += own
    text = (
        f"The scores of {listed(taken)} lie within 0 to 1, so they are taken as probabilities. "
        "If they are not, pass probabilities=False."
    )
    return Study(config, pd.DataFrame(table.columns), [Notice("taken_as_probabilities", None, text)] if taken else [])


class _Columns:
    """Arrays that describe the same cases in the same order. The first one sets the length."""

    def __init__(self) -> None:
        self.columns: dict[str, pd.Series] = {}
        self.length: int | None = None
        self._indexed: tuple[str, pd.Index] | None = None

    def aligned(self, values: Any, place: str) -> pd.Series:
        series = _series(values, place)
        self.length = len(series) if self.length is None else self.length
        if len(series) != self.length:
            message = f"this has {len(series):,} values, and y has {self.length:,}. Pass one for each case of y."
            raise refuse(place, message)
        if isinstance(values, pd.Series | pd.DataFrame):
            first, index = self._indexed = self._indexed or (place, values.index)
            if not index.equals(values.index):
                raise refuse(
                    place,
                    f"its index differs from that of {first}, so the rows may not be the same cases. Match them by "
                    "label with .loc[...], or pass .to_numpy() if they are in the same order.",
                )
        return series.reset_index(drop=True)

    def add(self, name: str, values: Any, place: str) -> str:
        """Returns the column's name, which is lengthened where it is taken."""
        series = self.aligned(values, place)
        while name.casefold() in map(str.casefold, self.columns):
            name += "_"
        self.columns[name] = series
        return name


def _from_arrow(values: Any) -> Any:
    """A polars or pyarrow series or table as pandas' own. Anything else stays as it is."""
    if isinstance(values, pd.Series | pd.DataFrame) or not hasattr(values, "__arrow_c_stream__"):
        return values
    cells = pa.chunked_array(values)
    return (pa.Table.from_struct_array(cells) if pa.types.is_struct(cells.type) else cells).to_pandas()


def _series(values: Any, place: str) -> pd.Series:
    given = _from_arrow(values)
    if isinstance(given, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return pd.Series(given)
    array = np.array(given, dtype=object) if isinstance(given, list | tuple) else np.asarray(given)
    if array.ndim == 1 or array.shape[1:] == (1,):
        return pd.Series(array.ravel()).infer_objects()
    if array.shape[1:] == (2,) and place.startswith("scores"):
        raise refuse(place, f"this has two columns, as predict_proba gives. {BOTH_CLASSES}")
    found = f"has the shape {array.shape}" if array.ndim else f"is a {type(values).__name__}"
    raise refuse(place, f"this {found}. Pass a list, array or series with one value for each case.")


def _name_of(values: Any) -> str:
    name = getattr(values, "name", None)
    return name if isinstance(name, str) else ""


def _by_name(arrays: Any, place: str, default: str) -> dict[str, Any]:
    """From a mapping, a frame, or one array."""
    given = _from_arrow(arrays)
    if not isinstance(given, Mapping | pd.DataFrame):
        return {_name_of(arrays) or default: arrays}
    # What came through Arrow has no index of its own to compare.
    named = {str(name): values if given is arrays else values.array for name, values in given.items()}
    if len(named) < len(given.keys()):
        raise refuse(place, "two columns have one name. Give each its own.")
    if place == "scores" and isinstance(given, pd.DataFrame) and _are_complements(given):
        raise refuse(place, f"these two columns add up to 1, as those of predict_proba do. {BOTH_CLASSES}")
    return named


def _are_complements(frame: pd.DataFrame) -> bool:
    return bool(frame.shape[1] == frame.select_dtypes("number").shape[1] == 2 and np.allclose(frame.sum(axis=1), 1))


def _positive(labels: pd.Series) -> object:
    known = labels.dropna().unique().tolist()
    if set(known) <= {0, 1}:
        return True if any(isinstance(label, bool | np.bool_) for label in known) else 1
    if len(known) > max(len(labels) / 2, 2) and pd.api.types.is_float_dtype(labels):
        raise refuse("y", "this looks like scores. The true classes come first: evaluate(y, scores).")
    raise refuse("y", f"its labels are {listed(known)}. Say which is positive, as in positive_class={known[0]!r}.")


def _kind(values: pd.Series, labels: pd.Series, probabilities: bool) -> str:
    if pd.api.types.is_bool_dtype(values) or not pd.api.types.is_numeric_dtype(values):
        return "predicted_class" if values.dropna().isin(labels.unique()).all() else "predictor"
    return "probability" if probabilities and values.dropna().between(0, 1).all() else "predictor"


def _add_arrays(config: dict[str, Any], table: _Columns) -> list[str]:
    """Puts each array among the keys into the table, and its name in its place. Returns all the columns so named."""
    if (time := config.get("time")) is not None and not isinstance(time, Mapping):
        config["time"] = {"column": time, "by": "month"}
    named = []
    for *outer, key in COLUMN_KEYS:
        holder = config
        if outer:
            if not isinstance(config.get(outer[0]), Mapping):
                continue
            holder = config[outer[0]] = dict(config[outer[0]])
        if (given := holder.get(key)) is not None:
            place = (*outer, key)[0]
            holder[key] = given if isinstance(given, str) else table.add(_name_of(given) or place, given, place)
            named.append(holder[key])
    if (subgroups := config.pop("subgroups", None)) is not None:
        config["subgroups"] = _subgroups(subgroups, table)
    return [*named, *config.get("subgroups", [])]


def _subgroups(given: Any, table: _Columns) -> list[str]:
    """From one array, a list of arrays or of columns' names, a mapping, or a frame."""
    # No level of a subgroup is an array, and a list of labels has some that repeat.
    several = isinstance(given, list | tuple) and (
        all(map(np.ndim, given)) or (all(isinstance(each, str) for each in given) and len(set(given)) == len(given))
    )
    names = []
    for each in given if several else [given]:
        if isinstance(each, str):
            if each not in table.columns:
                remedy = f'Pass its values, one for each of the {table.length:,} cases: subgroups={{"sex": values}}.'
                raise refuse("subgroups", f"there is no column {quoted(each)}. {remedy}")
            names.append(each)
        else:
            arrays = _by_name(each, "subgroups", "subgroup")
            names += [table.add(name, values, "subgroups") for name, values in arrays.items()]
    return names
