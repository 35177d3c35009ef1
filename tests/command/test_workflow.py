"""The nightly workflow's shell steps, in a user's repository whose `origin` is a folder.

Under .ci/run the Install step runs too, on the wheel that ROC_REPORT_TEST_WHEEL names.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from studies import ROOT, table

JOBS = yaml.safe_load((ROOT / ".github/workflows/reports.yml").read_text())["jobs"]
WHEEL = os.environ.get("ROC_REPORT_TEST_WHEEL")
CONFIG = """\
dataset: ../scores.csv
outcome: y
positive_class: 1
models: [{predictor: a}]
checks: [{model: a, metric: auc, max_drop: 0.05}]
"""


@pytest.mark.skipif(not (shutil.which("git") and shutil.which("bash")), reason="needs git and bash")
def test_three_nights(tmp_path):
    programs = tmp_path / "venv/bin" if WHEEL else Path(sys.executable).parent
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "GIT_CONFIG_GLOBAL": os.devnull}

    def shell(script, folder=tmp_path, check=True, **variables):
        return subprocess.run(["bash", "-e", "-c", script], cwd=folder, env=environment | variables, check=check)

    shell("git init -q --bare -b main origin; git clone -q origin own; mkdir own/configs own/.github")
    own = tmp_path / "own"
    (own / "configs/study.yaml").write_text(CONFIG)
    if WHEEL:
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
        shutil.copy(WHEEL, own / ".github")
        shutil.copy(ROOT / ".ci/versions.txt", own / ".github")
        (own / ".github/roc-report.txt").write_text(f"--constraint versions.txt\n.github/{Path(WHEEL).name}\n")

    def night(day, shift):
        table(a=shift).to_csv(own / "scores.csv", index=False)
        commit = "git -c user.name=test -c user.email=test@example.invalid commit -q -m Update"
        shell(f"git add --all; {commit}; git push -q origin HEAD:main", own)
        shell(f"git clone -q --depth 1 '{(tmp_path / 'origin').as_uri()}' {day}")
        runner, summary, output = tmp_path / str(day), tmp_path / f"summary{day}", tmp_path / f"output{day}"
        files = {"GITHUB_STEP_SUMMARY": str(summary), "GITHUB_OUTPUT": str(output)}
        for step in JOBS["build"]["steps"]:
            if "run" in step and (step["name"] != "Install" or (WHEEL and day == 1)):
                shell(step["run"], runner / step.get("working-directory", ""), **files)
        assert (runner / JOBS["build"]["steps"][-1]["with"]["path"] / "index.html").is_file()
        status = output.read_text().strip().removeprefix("status=")
        return shell(JOBS["verdict"]["steps"][0]["run"], check=False, STATUS=status).returncode, summary.read_text()

    (first, unjudged), (second, passed), (third, failed) = night(1, 2), night(2, 2.1), night(3, 0.5)
    assert (first, second, third) == (0, 0, 3)
    assert ("1 with no verdict" in unjudged, "1 of 1 passed" in passed, "1 of 1 failed" in failed) == (True,) * 3
    shell("git clone -q --branch report-history origin kept")
    assert len(list((tmp_path / "kept/study").iterdir())) == 3
