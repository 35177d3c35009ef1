"""Seeded tables, and shortcuts for running a study on them."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import roc_report
from roc_report.stats.metrics import METRICS
from roc_report.stats.rules import RULES, Rule

ROOT = Path(__file__).parents[1]
_SETTINGS = {"min_sensitivity": (0.7,), "min_specificity": (0.9,), "cost": (3.0, 1.0), "top": (0.2,)}
EVERY_RULE = [
    Rule(name, _SETTINGS.get(name, ()))
    for name in dict.fromkeys([*RULES, *(name for name, metric in METRICS.items() if metric.maximizable)])
]


def written(rule):
    """A rule as a config has it."""
    if rule.name == "cost":
        return {"cost": dict(zip(("false_negative", "false_positive"), rule.numbers, strict=True))}
    if rule.numbers:
        return {rule.name: rule.numbers[0]}
    return rule.name if rule.name in RULES else {"maximize": rule.name}


def table(rows=120, seed=0, digits=2, **shifts):
    rng = np.random.default_rng(seed)
    y = (np.arange(rows) % 5 < 2).astype(int)
    columns = {name: rng.normal(shift * y).round(digits) for name, shift in (shifts or {"a": 1.2, "b": 0.6}).items()}
    return pd.DataFrame({"y": y, **columns})


def run(data, *models, **settings):
    config = {"outcome": "y", "positive_class": 1, "models": list(models), "resamples": 0, **settings}
    return roc_report.analyze(config, pd.DataFrame(data)).results


def cells(cutoff):
    return cutoff.tp, cutoff.fp, cutoff.fn, cutoff.tn


def codes(results):
    return {notice.code for notice in results.notices}


def leaves(node, path=""):
    node = asdict(node) if hasattr(node, "__dataclass_fields__") else node
    if not isinstance(node, dict | list | tuple):
        return {path: node}
    children = node.items() if isinstance(node, dict) else enumerate(node)
    return {name: leaf for key, child in children for name, leaf in leaves(child, f"{path}/{key}").items()}


def assert_alike(one, other, but=()):
    first, second = (
        {path: leaf for path, leaf in leaves(each).items() if not any(f"/{name}/" in f"{path}/" for name in but)}
        for each in (one, other)
    )
    near = partial(pytest.approx, rel=1e-7, abs=1e-9)
    assert first == {path: near(leaf) if isinstance(leaf, float) else leaf for path, leaf in second.items()}
