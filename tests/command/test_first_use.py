import json
import os
import subprocess
import sys
import webbrowser

import numpy as np
import pandas as pd
import yaml

import roc_report
from studies import ROOT, table


def test_the_exercise(command, folder, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    done = command(ROOT / "configs/breast_cancer.yaml", "--csv", "--open")
    assert (done.exit_code, opened) == (0, [(folder / "reports/breast_cancer.html").as_uri()])
    assert done.stdout.index("combined") < done.stdout.index("radius_mean > 14.15") < done.stdout.index("compactness")
    results = json.loads((folder / "reports/breast_cancer.json").read_bytes())
    matrices = {
        round(cutoff["threshold"], 2): [cutoff[cell] for cell in ("tp", "fp", "fn", "tn")]
        for cutoff in results["models"][0]["apparent"]["cutoffs"]
    }
    assert (matrices[15], matrices[14.15]) == ([161, 12, 51, 345], [180, 46, 32, 311])
    assert (pd.read_csv("reports/breast_cancer-tables/thresholds.csv").model == "radius").sum() == 457


def test_a_report_holds_no_folder_of_this_machine(command, folder):
    config = (folder / "study.yaml").read_text().replace("d.csv", f"{folder}/d.csv  # token 8f3a9")
    (folder / "study.yaml").write_text(config)
    assert command(folder / "study.yaml", "--quiet").output == ""
    for file in (folder / "reports/study.html", folder / "reports/study.json"):
        assert not any(secret in file.read_text() for secret in (folder.name, "token 8f3a9"))


def test_notices_reach_the_terminal(command, extend):
    extend("    direction: lower")
    assert "Notice: a runs the other way" in command("study.yaml").stdout


def test_check_builds_nothing(command, folder):
    assert command("study.yaml", "--check").exit_code == 0
    assert not (folder / "reports").exists()


def test_version_and_help(command):
    assert command("--version").stdout == f"roc-report {roc_report.__version__}\n"
    assert "run-report --init patients.csv" in command("--help").stdout


def test_init_lists_the_likely_outcomes(command):
    assert "y: no (72), yes (48)" in command("--init", "d.csv").stdout


def test_init_writes_a_config_that_runs_and_never_overwrites(command, folder):
    data = table(**{"crp: mg/l": 1, "#2": -1}).assign(patient_id=range(120), ward=np.resize(["a", "b"], 120))
    data.to_csv("lab.csv", sep=";", decimal=",", index=False)
    arguments = ("--init", "lab.csv", "--outcome", "Y", "--positive-class", "1")
    assert command(*arguments).exit_code == 0
    models = roc_report.analyze("lab.yaml").results.models
    assert [(model.name, model.direction) for model in models] == [("crp: mg/l", "higher"), ("#2", "lower")]
    (folder / "lab.yaml").write_text("mine")
    assert (command(*arguments).exit_code, (folder / "lab.yaml").read_text()) == (2, "mine")


def test_init_screens_many_markers_and_knows_risks_and_subjects(command, folder):
    data = table(**{f"m{number}": 0.5 for number in range(6)})
    data = data.assign(risk=np.resize([0.1, 0.4, 0.7], 120), risk_score=data.m0, share=np.resize([0.2, 0.3], 120))
    data.assign(patient=np.arange(120) // 2, X=range(120), crp=np.resize(["<1", 2, 3], 120)).to_csv("lab.csv")
    assert command("--init", "lab.csv", "--outcome", "y", "--positive-class", "1").exit_code == 0
    config = yaml.safe_load((folder / "lab.yaml").read_text())
    assert (config["cluster"], config["models"][0], config["models"][1]["each"]) == (
        "patient",
        {"probability": "risk"},
        "all",
    )
    names = [model.name for model in roc_report.analyze("lab.yaml").results.models]
    assert names == ["risk", *(f"m{number}" for number in range(6)), "risk_score", "share"]


def test_init_on_another_drive_writes_the_whole_path(command, folder, monkeypatch):
    def across_drives(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", across_drives)
        assert command("--init", "d.csv", "--outcome", "y", "--positive-class", "yes").exit_code == 0
    assert yaml.safe_load((folder / "d.yaml").read_text())["dataset"] == (folder / "d.csv").resolve().as_posix()


def test_a_script_without_a_main_guard_builds_from_a_dataframe(folder):
    (folder / "script.py").write_text(
        "import pandas, roc_report\n"
        "config = {'outcome': 'y', 'positive_class': 'yes', 'models': [{'predictor': 'a'}]}\n"
        "print(roc_report.build(config, 'out', data=pandas.read_csv('d.csv'), name='mine').results.rows.used)\n"
    )
    assert subprocess.run([sys.executable, "script.py"], capture_output=True, text=True).stdout == "120\n"
    assert "<svg" in (folder / "out/mine.html").read_text()
