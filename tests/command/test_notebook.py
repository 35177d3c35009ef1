"""The API for a notebook."""

import re
import subprocess
import sys

import nbclient
import nbformat
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.special import expit
from sklearn.metrics import brier_score_loss, roc_auc_score, roc_curve

import roc_report
from roc_report.publish.tables import TABLE_NAMES
from studies import ROOT, codes, table

DATA = table(digits=5).assign(p=lambda t: expit(t.a - 1), site=np.resize(["x", "z", "w"], 120))
Y, P, B = DATA.y, DATA.p, DATA.b
CONFIG = {"outcome": "y", "positive_class": 1, "models": [{"predictor": "b"}], "resamples": 0}


def evaluate(*arguments, **keys):
    return roc_report.evaluate(*arguments, resamples=0, **keys)


@pytest.fixture(scope="module")
def analysis():
    return evaluate(Y, {"forest": P, "marker": B})


@pytest.mark.parametrize(
    ("y", "scores"),
    [
        (Y.tolist(), {"p": P.tolist()}),
        (Y.to_numpy(bool), {"p": P.to_numpy()[:, None]}),
        (Y.astype(float), P),
        (Y.astype("Int8").set_axis(Y.index[::-1]), DATA[["p"]].set_axis(Y.index[::-1])),
        (pl.Series(Y.to_numpy(bool)), {"p": pl.Series(P.to_numpy())}),
        (Y.set_axis(Y.index + 7), pl.DataFrame({"p": P.to_numpy()})),
        (DATA[["y"]], pa.table({"p": P})),
        (pa.array(Y), pl.Series("p", P.to_numpy())),
    ],
)
def test_every_kind_of_array(y, scores):
    figures = evaluate(y, scores).results.model("p").lead
    assert figures.auc.value == pytest.approx(roc_auc_score(Y, P))
    assert figures.calibration.brier.value == pytest.approx(brier_score_loss(Y, P))


def test_scores_within_0_to_1_are_probabilities_unless_denied(analysis):
    assert [model.kind for model in analysis.results.models] == ["probability", "predictor"]
    assert "taken_as_probabilities" in codes(analysis.results)
    denied = evaluate(Y, {"forest": P}, probabilities=False).results
    assert (denied.model("forest").lead.calibration, "taken_as_probabilities" in codes(denied)) == (None, False)


def test_labels_as_words_and_a_model_named_as_the_outcome():
    words = Y.map({1: "ill", 0: "well"})
    found = evaluate(words, {"y": B, "calls": np.where(B > 0, "ill", "well")}, positive_class="ill").results
    assert found.model("y").lead.auc.value == pytest.approx(roc_auc_score(Y, B))
    assert found.model("calls").lead.cutoffs[0].tp == ((B > 0) & (Y == 1)).sum()


def test_a_direction_holds_for_every_score_and_names_keep_their_case():
    found = evaluate(Y, {"A": 1 - P, "a": -B}, direction="lower").results
    assert {model.name: model.lead.auc.value for model in found.models} == pytest.approx(
        {"A": roc_auc_score(Y, P), "a": roc_auc_score(Y, B)}
    )


def test_models_can_be_restated_or_added():
    models = [{"predictor": "b", "direction": "lower"}, {"name": "both", "logistic": ["p", "b"]}]
    found = evaluate(Y, {"p": P, "b": -B}, models=models).results
    assert [model.name for model in found.models] == ["p", "b", "both"]
    assert found.model("b").lead.auc.value == pytest.approx(roc_auc_score(Y, B))


@pytest.mark.parametrize(
    ("scores", "subgroups"),
    [
        (P, DATA.site),
        (P, [DATA.site]),
        (P, {"site": DATA.site.tolist()}),
        (P, pl.DataFrame({"site": DATA.site.tolist()})),
        (DATA[["p", "site"]], ["site"]),
    ],
)
def test_subgroups_as_arrays(scores, subgroups):
    [model] = evaluate(Y, scores, subgroups=subgroups).results.models
    assert {group.name for group in model.lead.subgroups} == {"site=x", "site=z", "site=w"}


def test_cluster_weight_and_time_as_arrays():
    weights, dates = np.where(B > 0, 1.0, 2.5), pd.date_range("2025-01-01", periods=120)
    found = evaluate(Y, P, cluster=np.arange(120) // 2, weight=weights, time=dates).results
    assert (found.rows.clusters, len(found.timeline.periods)) == (60, 4)
    assert found.model("p").lead.auc.value == pytest.approx(roc_auc_score(Y, P, sample_weight=weights))


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: evaluate(Y, {"m": P[1:]}), r'scores\["m"\]: this has 119 values, and y has 120'),
        (lambda: evaluate(Y, P, subgroups=DATA.site[1:].tolist()), "subgroups: this has 119 values"),
        (lambda: evaluate(Y, P.sort_values()), r"its index differs from that of y.*\.to_numpy\(\)"),
        (lambda: evaluate(Y.to_numpy(), {"a": P, "b": B[::-1]}), "its index differs"),
        (lambda: evaluate(Y, P, cluster=DATA.site[::-1]), "cluster: its index differs"),
        (lambda: evaluate(Y, {"m": np.c_[1 - P, P]}), r"predict_proba\(X\)\[:, 1\]"),
        (lambda: evaluate(Y, np.c_[1 - P, P]), r"predict_proba\(X\)\[:, 1\]"),
        (lambda: evaluate(Y, pd.DataFrame(np.c_[1 - P, P])), r"predict_proba\(X\)\[:, 1\]"),
        (lambda: evaluate(Y, {"m": len}), "one value for each case"),
        (lambda: evaluate(Y, [P, B]), "Pass them by model"),
        (lambda: evaluate(Y, {}), "there are no scores"),
        (lambda: evaluate(Y + 1, P), "positive_class="),
        (lambda: evaluate(P, Y), "The true classes come first"),
        (lambda: evaluate(Y, P, subgroups="sex"), "Pass its values"),
        (lambda: evaluate(Y, P, prevalense=0.1), 'Did you mean "prevalence"'),
        (lambda: roc_report.build(CONFIG, DATA), "belongs in `data`"),
        (lambda: roc_report.analyze(DATA, CONFIG), "a table as `data`"),
    ],
)
def test_an_error_says_what_to_pass(call, said):
    with pytest.raises(roc_report.InputError, match=said):
        call()


def test_any_frame_with_arrows_stream():
    frames = DATA, pl.from_pandas(DATA), pa.table(DATA)
    assert len({roc_report.analyze(CONFIG, frame).results.model("b").lead.auc for frame in frames}) == 1


def test_tables(analysis):
    [pair] = analysis.table("comparisons").itertuples()
    assert pair.difference == pytest.approx(roc_auc_score(Y, P) - roc_auc_score(Y, B))
    found = analysis.table("thresholds").query("model == 'marker'").sensitivity
    assert found[::-1].to_numpy() == pytest.approx(roc_curve(Y, B, drop_intermediate=False)[1])
    with pytest.raises(roc_report.InputError, match=", ".join(TABLE_NAMES)):
        analysis.table("comparison")


def test_charts(analysis):
    restyled = analysis.chart("overlay").properties(title="Mine") | analysis.chart("roc", "marker")
    assert restyled.to_dict()["hconcat"][0]["title"] == "Mine"
    for wrong, right in ((["nothing"], "overlay"), (["roc", "nothing"], "marker"), (["roc"], "marker")):
        with pytest.raises(roc_report.InputError, match=right):
            analysis.chart(*wrong)


def test_the_inline_view_has_no_script_and_no_page_of_its_own(analysis):
    view = analysis._repr_html_()
    assert ("forest" in view, "<svg" in view, re.findall(r"<(?:script|html|body)\b", view)) == (True, True, [])


def test_reprs_are_short(analysis, folder):
    report = roc_report.build("study.yaml")
    assert isinstance(analysis, roc_report.Analysis)
    assert max(len(repr(each)) for each in (analysis, analysis.results, report, roc_report.build_site("."))) < 200


def test_save(analysis, folder):
    assert "taken as probabilities" in analysis.save("out/page.html").read_text()
    (folder / "mine.html").write_text("mine")
    for name in ("mine.html", "d.csv"):
        before = (folder / name).read_bytes()
        with pytest.raises(roc_report.InputError):
            analysis.save(name)
        assert (folder / name).read_bytes() == before


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, roc_report; sys.exit(bool({'numpy', 'pandas', 'altair'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_example_notebook_runs_in_a_kernel(tmp_path):
    notebook = nbformat.read(ROOT / "docs/notebook.ipynb", 4)
    nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("text/html" in output.get("data", {}) for output in outputs) >= 3
    assert not [output for output in outputs if output.get("name") == "stderr"]
    assert "forest" in (tmp_path / "report.html").read_text()
