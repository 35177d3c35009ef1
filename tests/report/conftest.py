import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import roc_report
from roc_report.report.page import render_page
from roc_report.report.renderer import ChartRenderer

CONFIGS = Path(__file__).parents[2] / "configs"
MARKUP = '<img src=x id=evil onerror="alert(1)">{{ 7*191 }}</script><!--chart 0-->'
LONG = "serum_concentration_of_the_glycosylated_protein_at_first_visit_"
BASE = {"dataset": "frame", "outcome": "y", "positive_class": "sick", "resamples": 200}


def sample(rows=240, **shifts):
    rng = np.random.default_rng(5)
    sick = np.arange(rows) % 3 == 0
    columns = {name: (rng.normal(size=rows) + shift * sick).round(4) for name, shift in shifts.items()}
    return pd.DataFrame({"y": np.where(sick, "sick", "well"), **columns})


def everything():
    data = sample(a=1.5, b=0.8, c=0.0)
    data["site"] = np.resize(["north", "south", "east", "west"], len(data))
    data["person"] = np.arange(len(data)) // 2
    data["grade"] = pd.cut(data.a, [-9, 0, 1, 9], labels=["low", "mid", "high"]).astype(str)
    data["risk"] = 1 / (1 + np.exp(1.5 - data.a - data.c / 2))
    data["call"] = np.where(data.b > 0.5, "sick", "well")
    data.loc[:6, "b"] = np.nan
    models = [
        {"predictor": "a", "cutoffs": [99, "youden", {"min_sensitivity": 0.9}]},
        {"predictor": "grade", "levels": ["low", "mid", "high"], "inclusive": True},
        {"name": "fit", "logistic": ["a", "b", {"category": "site"}]},
        {"probability": "risk"},
        {"predicted_class": "call"},
    ]
    return data, {
        "models": models,
        "subgroups": ["site"],
        "cluster": "person",
        "prevalence": 0.02,
        "partial_auc": {"specificity": [0.8, 1]},
        "gray_zone": {"sensitivity": 0.95, "specificity": 0.95},
        "checks": [
            {"model": "fit", "metric": "auc", "at_least": 0.99},
            {"model": "a", "metric": "auc", "at_least": 0.6},
        ],
    }


def awkward():
    plain = sample(a=1.2, b=1.0, c=-1.0, d=0.7)
    names = [LONG + "one", "血清中の糖化タンパク質濃度（初診時・空腹時採血）", MARKUP, LONG + "two"]  # noqa: RUF001
    columns = [np.exp(3 * plain.a), plain.b.where(plain.index != 3, 1e9), plain.c * 1e-7, plain.d + 1e9]
    data = pd.DataFrame({"y": plain.y, **dict(zip(names, columns, strict=True))})
    data["group"] = np.resize([MARKUP, "Ünïcödé – " + LONG], len(data))
    models = [{"predictor": name, "direction": "auto"} for name in names]
    return data, {
        "title": MARKUP + LONG,
        "author": MARKUP,
        "class_names": {"sick": MARKUP, "well": "健康な対照群"},
        "models": [*models, {"logistic": [{"log": names[0]}, names[2], "group"]}],
        "subgroups": ["group"],
        "notes": {"summary": f"# Aim\n{MARKUP} ![x](pixel.png) [y](javascript:alert(1)) **bold**"},
    }


def many():
    shifts = {f"marker_{number}": number / 12 for number in range(20)}
    return sample(**shifts), {"models": [{"predictor": name} for name in shifts]}


def screen():
    shifts = {f"gene_expression_{number}": 1.2 * (number < 4) for number in range(150)}
    return sample(90, **shifts), {"models": [{"each": "all"}]}


def four_rows():
    data = pd.DataFrame({"y": ["sick", "sick", "well", "well"], "a": [3, 4, 1, 2], "flat": 1})
    return data, {"models": [{"predictor": "a"}, {"predictor": "flat"}, {"name": "fit", "logistic": ["a"]}]}


def calls_only():
    data = sample(a=1.5)
    return data.assign(call=np.where(data.a > 0.7, "sick", "well")), {"models": [{"predicted_class": "call"}]}


def held_out():
    models = [{"predictor": "a", "direction": "lower"}, {"name": "fit", "logistic": ["a", "b"]}]
    return sample(a=-1.2, b=0.6), {"models": models, "validation": {"holdout": 0.3}}


def unvalidated():
    return sample(a=1.2, b=0.6), {"models": [{"name": "fit", "logistic": ["a", "b"]}], "validation": "none"}


def model_study():
    data = sample(300, a=1.2, b=0.8, c=0.3, d=0.0)
    data.loc[:4, "y"], data.loc[10:16, "d"] = None, np.nan
    models = [
        {"name": "curved", "logistic": [{"spline": "a"}, "b"]},
        {"name": "lasso", "logistic": ["a", "b", "c", "d"], "penalty": "lasso"},
    ]
    return data, {"models": models, "bands": 5, "prevalence": 0.05, "validation": {"folds": 4, "repeats": 1}}


def monitored():
    data = sample(720, a=1.3, b=0.7)
    data["day"] = (pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(720) // 3, "D")).astype(str)
    data.loc[690:, "y"] = None
    data.loc[540:, "a"] += 0.8
    models = [{"predictor": "a"}, {"name": "fit", "logistic": ["a", "b"]}]
    return data, {"models": models, "time": {"column": "day", "by": "month"}, "validation": {"test_from": "2025-05-01"}}


STUDIES = {
    study.__name__: study
    for study in (
        everything,
        awkward,
        many,
        screen,
        four_rows,
        calls_only,
        held_out,
        unvalidated,
        model_study,
        monitored,
    )
}


@pytest.fixture(scope="session")
def analysis_of():
    """The analysis of a study above, or of a shipped config."""

    @cache
    def analyse(name):
        if name not in STUDIES:
            return roc_report.analyze(CONFIGS / f"{name}.yaml")
        data, config = STUDIES[name]()
        return roc_report.analyze({**BASE, **config}, data=data)

    return analyse


@pytest.fixture(scope="session")
def renderer():
    with ChartRenderer() as started:
        yield started


@pytest.fixture(scope="session")
def page_of(analysis_of, renderer):
    return cache(lambda name: render_page(analysis_of(name), renderer))


@pytest.fixture(params=["breast_cancer", *STUDIES])
def any_study(request):
    return request.param


def needs(*programs):
    """The first of these that is installed. Without one the test is skipped, but in CI it fails."""
    found = next(filter(None, map(shutil.which, programs)), None)
    if found is None:
        stop = pytest.fail if os.environ.get("ROC_REPORT_REQUIRE_SERVICES") == "1" else pytest.skip
        stop(f"no {programs[0]} on PATH")
    return found


@pytest.fixture(scope="session")
def program():
    return needs


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def launch(playwright):
    def chromium(**environment):
        found = needs("chromium", "chromium-browser", "google-chrome", "chrome")
        options = {"args": ["--disable-gpu", "--disable-quic"], "env": {**os.environ, **environment}}
        return playwright.chromium.launch(executable_path=found, **options)

    return chromium


@pytest.fixture(scope="module")
def browser(launch):
    return launch()


@pytest.fixture(scope="module")
def dejavu_browser(launch, tmp_path_factory):
    """A reader whose only font is DejaVu Sans, which is wider than any other in common use."""
    folder = tmp_path_factory.mktemp("fonts")
    listed = subprocess.run([needs("fc-list"), "-f", "%{file}\n", "DejaVu Sans"], capture_output=True, text=True)
    files = [Path(name) for name in listed.stdout.splitlines() if Path(name).stem in ("DejaVuSans", "DejaVuSans-Bold")]
    if not files:
        needs("fonts-dejavu-core")
    for file in files:
        shutil.copy(file, folder)
    (folder / "fonts.conf").write_text(f"<fontconfig><dir>{folder}</dir><cachedir>{folder}</cachedir></fontconfig>")
    return launch(FONTCONFIG_FILE=str(folder / "fonts.conf"))
