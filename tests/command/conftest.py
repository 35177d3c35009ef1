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
