"""Whatever goes wrong, an earlier report stays whole. These run the real command in a process of its own."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from studies import table

resource = pytest.importorskip("resource")
RUN = [sys.executable, "-m", "roc_report", "study.yaml"]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def earlier(command, folder, extend):
    command("study.yaml")
    extend("title: Changed")
    return contents(folder / "reports")


def test_a_disk_that_fills(folder, earlier):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    done = subprocess.run([RUN[0], "-B", *RUN[1:]], capture_output=True, text=True, preexec_fn=limit)
    assert (done.returncode, done.stderr.splitlines()[-1].startswith("reports/study.html: cannot write")) == (2, True)
    assert contents(folder / "reports") == earlier


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux")
@pytest.mark.parametrize("arguments", [["study.yaml"], ["--schema"], ["--help"]])
def test_output_to_a_full_disk(folder, arguments):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*RUN[:-1], *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, "Traceback" in done.stderr, "No space left" in done.stderr) == (2, False, True)


def test_output_that_cannot_hold_a_sign_spells_it_out(extend):
    extend("    inclusive: true\n    cutoffs: 0.5\ntitle: Café 糖")
    done = subprocess.run(RUN, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, check=True)
    said = done.stdout.decode("cp1252")
    assert ("a >= 0.5" in said, said.startswith("Café \\u7cd6"), "?" in said) == (True, True, False)


def test_a_name_cannot_reorder_the_terminals_text(command, extend):
    extend('    name: "a\\u202Eb\\u2067"\ntitle: "\\u202Dc\\e[2J"')
    said = command("study.yaml").stdout
    assert ("ab" in said, set(said) & set("\u202e\u202d\u2067\x1b")) == (True, set())


def test_a_rebuild_keeps_each_files_mode(command, folder, extend):
    command(".", "--csv")
    modes = {"study.html": 0o600, "study.json": 0o640, "index.html": 0o664, "study-tables/models.csv": 0o400}
    for name, mode in modes.items():
        (folder / "reports" / name).chmod(mode)
    extend("title: Changed")
    assert command(".", "--csv").exit_code == 0
    assert {name: (folder / "reports" / name).stat().st_mode & 0o777 for name in modes} == modes


def test_ctrl_c(folder, earlier):
    # The run waits on this pipe, so the signal lands in mid-run however fast the machine is.
    (folder / "study.yaml").unlink()
    os.mkfifo("study.yaml")
    process = subprocess.Popen(
        RUN, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    with (folder / "study.yaml").open("w"):
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    assert (process.returncode, said.splitlines()[-1]) == (130, "Interrupted. Earlier reports are as they were.")
    assert contents(folder / "reports") == earlier


def test_bad_input(command, folder, extend, earlier):
    extend("  - predictor: nothing")
    assert command("study.yaml").exit_code == 2
    assert contents(folder / "reports") == earlier


def test_a_folder_that_cannot_be_made(command):
    done = command("study.yaml", "-o", "d.csv/out")
    assert (done.exit_code, "cannot write" in done.stderr) == (2, True)


@pytest.mark.parametrize("name", ["study.html", "study.json", "index.html"])
def test_another_programs_file_is_never_overwritten(command, folder, name):
    (folder / name).write_text("mine")
    assert (command(".", "-o", ".").exit_code, (folder / name).read_text()) == (2, "mine")


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_same_bytes_on_one_core_and_on_all(folder, extend):
    table(200_000, digits=7).replace({"y": {1: "yes", 0: "no"}}).to_csv("d.csv", index=False)
    extend("  - logistic: [a, b]")
    one_core = {min(os.sched_getaffinity(0))}
    subprocess.run([*RUN, "-o", "one"], check=True, preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    subprocess.run([*RUN, "-o", "all"], check=True)
    assert contents(folder / "one") == contents(folder / "all")
    assert b'"date":"2027-01-15"' in contents(folder / "all")["study.json"]
