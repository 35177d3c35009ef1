"""Scoring new cases from a results file."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score
from typer.testing import CliRunner

import roc_report
from roc_report.cli.command import app
from studies import ROOT, run, table

MODELS = [
    {"name": "terms", "logistic": [{"spline": "a"}, {"log": "dose"}, {"interaction": ["b", "site"]}, "site", "band"]},
    {"name": "median", "logistic": [{"spline": "a"}, "b", "site"], "impute": "median", "cutoffs": ["youden"]},
    {"name": "regression", "logistic": ["a", "b", "site", "ratio"], "impute": "regression", "penalty": "ridge"},
    {"name": "lasso", "logistic": ["a", "b", "dose", "site"], "impute": "median", "penalty": "lasso", "lambda": 0.08},
    {"name": "lower", "predictor": "minus", "direction": "auto", "inclusive": True},
    {"name": "graded", "predictor": "grade", "levels": ["low", "mid", "high"]},
    {"name": "published", "probability": "risk"},
    {"name": "verdict", "predicted_class": "said"},
    {"name": "screen", "each": ["dose", "band"]},
]
DERIVE = {"ratio": "b / dose", "minus": "-a", "risk": "logistic(a + ratio)", "band": "cut(b, 0, 1)"}


def cohort(rows, seed):
    rng, data = np.random.default_rng(seed), table(rows, seed)
    return data.assign(
        id=[f"{number:05}" for number in range(rows)],
        a=data.a.mask(rng.random(rows) < 0.1),
        dose=rng.lognormal(size=rows).round(3) + 0.1,
        site=pd.Series(rng.choice(["north", "south", "west"], rows, p=[0.2, 0.5, 0.3])).mask(rng.random(rows) < 0.1),
        grade=pd.cut(data.b, [-9, 0, 1, 9], labels=["low", "mid", "high"]).astype(str),
        said=(data.b > 0.3) * 1,
    )


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    cohort(240, 1).to_csv(folder / "train.csv", index=False, na_rep="-99")
    cohort(150, 2).to_csv(folder / "test.csv", index=False, na_rep="-99")
    config = {
        "dataset": {"path": str(folder / "train.csv"), "missing": [-99]},
        "validation": {"external": str(folder / "test.csv")},
        **{"outcome": "y", "positive_class": 1, "derive": DERIVE, "models": MODELS, "resamples": 0},
    }
    roc_report.build(config, folder)
    return folder


def predict(results, data):
    done = CliRunner().invoke(app, ["--predict", str(results), str(data)], catch_exceptions=False)
    return done, pd.read_csv(io.StringIO(done.stdout), dtype={"id": str}) if not done.exit_code else None


def test_the_test_file_gives_the_reports_test_figures(study):
    _, scored = predict(study / "report.json", study / "test.csv")
    assert list(scored.id) == list(cohort(150, 2).id)
    for model in json.loads((study / "report.json").read_text())["models"]:
        figures, known = model["validated"], scored.dropna(subset=f"{model['name']}_score")
        score, call = known[f"{model['name']}_score"], known[f"{model['name']}_call"]
        cutoff = figures["cutoffs"][model["main_cutoff"]]
        counts = [((call == called) & (known.y == ill)).sum() for called, ill in ((1, 1), (1, 0), (0, 1), (0, 0))]
        assert counts == [cutoff[cell] for cell in ("tp", "fp", "fn", "tn")]
        if model["traits"]["ranks"]:
            sign = -1 if model["direction"] == "lower" else 1
            assert roc_auc_score(known.y, sign * score) == pytest.approx(figures["auc"]["value"], abs=1e-12)
        if figures["calibration"]:
            assert brier_score_loss(known.y, score) == pytest.approx(
                figures["calibration"]["brier"]["value"], abs=1e-12
            )


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_row_scores_alike_alone_without_its_outcome_and_in_any_order(study):
    data = cohort(150, 2)
    whole = roc_report.predict(study / "report.json", data).filter(regex="_score|_call")
    for row in (0, *data.index[data.a.isna()][:2], *data.index[data.site.isna()][:2]):
        alone = roc_report.predict(study / "report.json", data.loc[[row], data.columns[:0:-1]])
        np.testing.assert_allclose(alone[whole.columns].astype(float), whole.loc[[row]].astype(float), rtol=1e-11)


def test_rows_that_cannot_be_scored_are_empty_and_counted(study, tmp_path):
    data = cohort(40, 3).dropna().head(5).reset_index(drop=True)
    data.loc[0, "a"], data.loc[1, "site"], data.loc[2, "dose"], data.loc[3, "site"] = np.nan, "east", -1, "SOUTH"
    data.assign(note="=1+1").to_csv(tmp_path / "new.csv", index=False)
    done, scored = predict(study / "report.json", tmp_path / "new.csv")
    assert list(scored.terms_score.isna()) == list(scored.terms_call.isna()) == [True, True, True, False, False]
    assert list(scored.median_score.isna()) == [False, True, False, False, False]
    said = " ".join(done.stderr.split())
    assert 'terms gives no score to 1 of 5 rows with a missing value in "a"' in said
    assert 'terms gives no score to 1 of 5 rows with a level of "site"' in said
    assert 'median scores 1 of 5 rows by filling in "a"' in said
    assert not scored.note[0].startswith("=")


def test_an_empty_row_keeps_its_place():
    results = run(table(), {"name": "fit", "logistic": ["a", "b"]})
    data = pd.DataFrame({"a": [1, None, 2, None], "b": [1, None, 0, None]}, index=[7, 5, 3, 1])
    with pytest.warns(UserWarning, match="wholly empty"):
        scored = roc_report.predict(results, data)
    assert scored.fit_score.isna().to_dict() == {7: False, 5: True, 3: False, 1: True}


@pytest.mark.parametrize(("strength", "needed"), [(0.1, "a"), (9, "other")])
def test_a_lasso_needs_only_the_columns_that_it_kept(strength, needed):
    results = run(table(a=2, b=0), {"name": "fit", "logistic": "all", "penalty": "lasso", "lambda": strength})
    intercept, a, _ = (each.value for each in results.models[0].fit.coefficients)
    scored = roc_report.predict(results, pd.DataFrame({needed: [0.0, 2.0]}))
    assert list(scored.fit_score) == pytest.approx(1 / (1 + np.exp(-intercept - a * np.array([0, 2]))))


def test_a_file_laid_out_as_the_studys_is_read_and_so_is_a_plain_one(tmp_path):
    table().to_csv(tmp_path / "bare.csv", index=False, header=False)
    table().to_csv(tmp_path / "plain.csv", index=False)
    dataset = {"path": str(tmp_path / "bare.csv"), "columns": ["y", "a", "b"]}
    analysis = roc_report.analyze(
        {"dataset": dataset, "outcome": "y", "positive_class": 1, "models": [{"logistic": "all"}]}
    )
    bare, plain = (roc_report.predict(analysis.results, tmp_path / name) for name in ("bare.csv", "plain.csv"))
    pd.testing.assert_frame_equal(bare, plain)


def test_a_missing_column_is_named(study):
    with pytest.raises(roc_report.InputError, match='no column "grade"'):
        roc_report.predict(study / "report.json", cohort(20, 0).drop(columns="grade"))


def test_a_forest_cannot_be_stored():
    results = run(table(), {"name": "trees", "forest": "all"}, {"predictor": "a"}, validation={"holdout": 0.3})
    with pytest.warns(UserWarning, match='"trees" cannot score new cases.*Use a logistic model'):
        assert "a_score" in roc_report.predict(results, table())
    with pytest.raises(roc_report.InputError, match="cannot be stored"):
        roc_report.predict(run(table(), {"forest": "all"}, validation={"holdout": 0.3}), table())


def test_an_old_or_damaged_results_file_names_the_way_out(study, tmp_path):
    written = json.loads((study / "report.json").read_text())
    written["models"][0]["learnt"]["coefficients"].pop()
    (tmp_path / "damaged.json").write_text(json.dumps(written))
    for results in (ROOT / "tests/data/format_1.json", tmp_path / "damaged.json"):
        with pytest.raises(roc_report.InputError, match="Build the report again"):
            roc_report.predict(results, study / "test.csv")
