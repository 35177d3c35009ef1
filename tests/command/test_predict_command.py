"""Scoring new cases from the command and from Python."""

import io

import pandas as pd
import pytest

import roc_report
from studies import ROOT, table


@pytest.fixture
def new(command, extend):
    extend("    cutoffs: 0.5\n  - {name: fit, logistic: [a, b]}")
    command("study.yaml")
    cases = table(6, seed=3)[["b", "a"]].assign(note=["=1+1", "é", "a,b", "x", "y", "z"])
    cases.loc[4, "b"] = None
    cases.to_csv("new.csv", index=False)
    return cases


def test_the_command_prints_inert_csv_and_counts_what_it_cannot_score(command, new):
    done = command("--predict", "reports/study.json", "new.csv")
    scored = pd.read_csv(io.BytesIO(done.stdout_bytes))
    assert (done.exit_code, list(scored)) == (0, [*new, "a_score", "a_call", "fit_score", "fit_call"])
    assert scored.note.tolist() == ["'=1+1", *new.note[1:]]
    assert (scored.b.equals(new.b), scored.a_call.tolist()) == (True, (new.a > 0.5).tolist())
    assert (scored.fit_call.isna().tolist(), "fit" in done.stderr) == (new.b.isna().tolist(), True)


def test_python_gives_the_same_and_keeps_the_index(command, new):
    printed = pd.read_csv(io.BytesIO(command("--predict", "reports/study.json", "new.csv").stdout_bytes))
    analysis, cases = roc_report.analyze("study.yaml"), new.set_axis(list("uvwxyz"))
    for source in (analysis, analysis.results, "reports/study.json", analysis.save("own.json")):
        with pytest.warns(UserWarning, match="fit"):
            scored = roc_report.predict(source, cases)
        assert (list(scored.index), scored.note.iloc[0]) == (list("uvwxyz"), "=1+1")
        assert scored.fit_score.to_numpy() == pytest.approx(printed.fit_score.to_numpy(), nan_ok=True)
    assert len(analysis.predict(cases.dropna())) == 5


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["new.csv", "reports/study.json"], "not a results file"),
        (["nothing.json", "new.csv"], "cannot read these results"),
        ([ROOT / "tests/data/format_1.json", ROOT / "tests/data/asah.csv"], "0.1.0"),
        (["reports/study.json", "new.csv", "-o", "scored.csv"], "> FILE"),
    ],
)
def test_refusals(command, new, arguments, said):
    done = command("--predict", *arguments)
    assert (done.exit_code, done.stdout, said in done.stderr) == (2, "", True)
