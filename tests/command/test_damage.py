"""However a config or its table is damaged, a run ends in a report or a located error."""

import random
import re

import numpy as np
import pytest

import roc_report
from roc_report.report.renderer import ChartRenderer
from studies import table

CONFIG = """\
title: Damage
dataset: {path: d.csv, missing: [-99], keep: {a: {min: -50}}}
outcome: y
positive_class: 1
class_names: {1: ill}
validation: {folds: 3}
subgroups: [site]
count: k
resamples: 20
partial_auc: {specificity: [0.8, 1]}
models:
  - name: one
    predictor: a
    direction: auto
    cutoffs: [0.5, {cost: {false_negative: 2, false_positive: 1}}]
  - logistic: [a, {spline: b}, site]
  - {probability: risk}
checks:
  - {model: one, metric: auc, at_least: 0.5}
"""
JUNK = [*"\"'[]{},:;\t\n\r#&*!|-.0 é\0", "", "1e400", "-1", "NA", "all", "null", "1e99", "1e-320", "site", "9" * 30]


def damaged(text, rng):
    pieces = re.findall(r"[\w.]+|\W", text)
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        at = rng.randrange(len(pieces))
        if rng.random() < 0.1:
            del pieces[at + 1 : at + rng.choice([5, 50, 5000])]
        else:
            pieces[at] = rng.choice(JUNK if rng.random() < 0.6 else pieces)
    return "".join(pieces)


@pytest.mark.parametrize("target", ["study.yaml", "d.csv"])
def test_a_report_or_a_located_error(folder, target):
    data = table(40).assign(site=np.resize(["x", "z", "w"], 40), k=2, risk=np.linspace(0, 1, 40).round(2))
    sound, outcomes = {"study.yaml": CONFIG, "d.csv": data.to_csv(index=False)}, []
    with ChartRenderer() as renderer:
        for seed in range(150):
            for name, text in sound.items():
                (folder / name).write_bytes((damaged(text, random.Random(seed)) if name == target else text).encode())
            try:
                roc_report.build("study.yaml", renderer=renderer) if seed % 6 == 0 else roc_report.analyze("study.yaml")
                outcomes.append("report")
            except roc_report.InputError as error:
                assert all(re.fullmatch(r"(study.yaml|d.csv):\d+", each.place) for each in error.problems), error
                outcomes.append("error")
    assert min(outcomes.count("report"), outcomes.count("error")) >= 5
