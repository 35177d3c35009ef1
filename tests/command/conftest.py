import json

import pytest
from typer.testing import CliRunner

from roc_report.cli.command import app
from studies import table


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working directory, with a sound study in it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    table().assign(y=lambda frame: frame.y.map({1: "yes", 0: "no"})).to_csv("d.csv", index=False)
    config = "dataset: d.csv\noutcome: y\npositive_class: yes\nresamples: 50\nmodels:\n  - predictor: a\n"
    (tmp_path / "study.yaml").write_text(config)
    return tmp_path


@pytest.fixture
def command(folder):
    """Runs in this process. A traceback fails the test."""
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def extend(folder):
    """Adds lines to the study. Its own last line is the sixth."""
    sound = (folder / "study.yaml").read_text()
    return lambda lines, name="study.yaml": (folder / name).write_text(sound + lines + "\n")


@pytest.fixture
def night(command, monkeypatch):
    """Builds with history on a later day, from a table or a marker of the given strength. Returns the exit status."""

    def build(day, data):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(1_800_000_000 + day * 86_400))
        data = table(a=data) if isinstance(data, int | float) else data
        data.replace({"y": {1: "yes", 0: "no"}}).to_csv("d.csv", index=False)
        return command("study.yaml", "--history", "history").exit_code

    return build


@pytest.fixture
def written(folder):
    """The study's results file."""
    return lambda: json.loads((folder / "reports/study.json").read_bytes())
