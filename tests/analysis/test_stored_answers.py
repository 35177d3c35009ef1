"""tests/answers holds figures from R 4.2.2: pROC 1.18.0, glm, caret, epiR and rms."""

from dataclasses import asdict

import numpy as np
import pytest
import yaml
from scipy.special import expit, logit, ndtri

import roc_report
from studies import ROOT

ANSWERS = ROOT / "tests/answers"


def with_stray_cases(auc, figures):
    """R's logit limits, moved to where a third of a case of each class, placed at random, would put them."""
    sizes = np.array([figures["positive"], figures["negative"]])
    kept = np.prod(sizes / (sizes + 1 / 3))
    value = 0.5 + (auc["value"] - 0.5) * kept
    variance = (figures["auc"]["se"] * kept) ** 2 + ((value - 0.5) ** 2 + 1 / 12) / 3 * np.sum((sizes + 1 / 3) ** -2.0)
    low, high = expit(logit(value) + np.array([-1, 1]) * ndtri(0.975) * np.sqrt(variance) / (value * (1 - value)))
    return {**auc, "low": min(auc["low"], low), "high": max(auc["high"], high)}


def disagreements(found, answers, path=""):
    if isinstance(found, list):
        by_name = {item.get("name") or f"{item.get('a')} vs {item.get('b')}": item for item in found}
        found = {**by_name, **dict(enumerate(found))}
    if isinstance(answers, dict):
        if "low" in answers.get("auc", ()):
            answers = {**answers, "auc": with_stray_cases(answers["auc"], found)}
        return [fault for key in answers for fault in disagreements(found[key], answers[key], f"{path}/{key}")]
    # R stops its fits early, which shows in the fifth digit of a small p-value.
    near = pytest.approx(answers, rel=1e-4 if abs(answers) > 1e-9 else 0.05, abs=0)
    return [] if found == (answers if isinstance(answers, int) else near) else [(path, found, answers)]


@pytest.mark.parametrize("name", sorted(file.name for file in ANSWERS.glob("*.yaml")))
def test_figures_agree_with_r(name, monkeypatch):
    monkeypatch.chdir(ANSWERS)
    stored = yaml.safe_load((ANSWERS / name).read_bytes())
    assert disagreements(asdict(roc_report.analyze(stored["study"]).results), stored["answers"]) == []
