"""Tables, figures and the Word file: never stale beside newer results, and never written over a user's work."""

import shutil

import docx
import pytest

from studies import ROOT


def names(folder):
    return {file.name for file in (folder / "reports").iterdir()}


def test_extras_last_as_long_as_their_results(command, folder, extend):
    assert [command("study.yaml", flag).exit_code for flag in ("--csv", "--docx", "--figures", "--docx")] == [0] * 4
    assert {"study-tables", "study-figures", "study.docx"} <= names(folder)
    assert {file.suffix for file in (folder / "reports/study-figures").iterdir()} == {".svg", ".pdf", ".png"}
    extend("  - predictor: b")
    assert "Removed what an earlier build wrote" in command("study.yaml").stdout
    assert names(folder) == {"study.html", "study.json"}


def test_a_table_that_empties_is_rewritten(command, folder, extend):
    for lines, rows in (("  - logistic: [a, b]", 3), ("", 0)):
        extend(lines)
        command("study.yaml", "--csv")
        assert (folder / "reports/study-tables/coefficients.csv").read_text().count("\n") == rows + 1


def add_a_paragraph(path):
    document = docx.Document(path)
    document.add_paragraph("My own discussion.")
    document.save(path)


def add_a_row(path):
    path.write_text(path.read_text() + "my total,1\n")


@pytest.mark.parametrize(
    ("flag", "name", "edit"),
    [("--docx", "study.docx", add_a_paragraph), ("--csv", "study-tables/models.csv", add_a_row)],
)
def test_an_edited_file_is_the_users_own(command, folder, extend, flag, name, edit):
    command("study.yaml", flag)
    edit(path := folder / "reports" / name)
    edited, page = path.read_bytes(), (folder / "reports/study.html").read_bytes()
    extend("title: New")
    done = command("study.yaml", flag)
    assert (done.exit_code, "has been edited" in done.stderr) == (2, True)
    assert (folder / "reports/study.html").read_bytes() == page
    assert [command("study.yaml").exit_code, command("study.yaml", flag).exit_code] == [0, 2]
    assert path.read_bytes() == edited


@pytest.mark.parametrize(
    ("flag", "name"),
    [("--docx", "study.docx"), ("--csv", "study-tables/models.csv"), ("--figures", "study-figures/overlay.svg")],
)
def test_another_programs_file_is_neither_replaced_nor_removed(command, folder, flag, name):
    (path := folder / "reports" / name).parent.mkdir(parents=True)
    path.write_text("model,kind\n")
    assert (command("study.yaml", flag).exit_code, "study.html" in names(folder)) == (2, False)
    assert (command("study.yaml").exit_code, path.read_text()) == (0, "model,kind\n")


@pytest.mark.parametrize("flags", [["--csv"], []])
def test_tables_of_the_first_release_are_known(command, folder, flags):
    released = ROOT / "tests/data/release_0_1_0/study-tables"
    shutil.copytree(released, "reports/study-tables")
    assert command("study.yaml", *flags).exit_code == 0
    for old in released.iterdir():
        new = folder / "reports/study-tables" / old.name
        assert new.exists() == bool(flags)
        if flags:
            assert new.read_text().startswith(old.read_text().partition("\n")[0])
            assert "s100b" not in new.read_text()
