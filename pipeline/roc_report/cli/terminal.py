"""What a run prints."""

import re
import sys
import textwrap
import threading
import time
import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

import typer

from roc_report.workers import Progress

if TYPE_CHECKING:
    from roc_report.results.run import Results

PATIENCE = 2.0
"""Seconds before a run counts as long work."""
MOST_MODELS = 12
MOST_NOTICES = 12
WIDTH = 100
STEERING = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]")
REORDERING = re.compile(r"[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
"""Unicode's marks, embeddings, overrides and isolates of direction."""


def _harmless(text: str) -> str:
    """A user's text must neither steer the terminal nor reorder the figures beside it."""
    return STEERING.sub(" ", REORDERING.sub("", text))


def say(text: str, error: bool = False) -> None:
    with suppress(BrokenPipeError):
        typer.echo(_harmless(text), err=error)


def write_out(content: bytes) -> None:
    """A file's UTF-8 text. It goes to a pipe or a file unchanged."""
    if sys.stdout.isatty():
        say(content.decode().removesuffix("\n"))
        return
    with suppress(BrokenPipeError):
        typer.echo(content, nl=False)


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def _show_table(rows: list[list[str]]) -> None:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    say("")
    for row in rows:
        cells = (cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        say(f"  {'  '.join(cells)}".rstrip())


def show_results(results: "Results") -> None:
    from roc_report.report.site import check_tally, leaderboard
    from roc_report.report.wording import headline

    rows = [[" ".join(_harmless(cell).split()) for cell in row] for row in leaderboard(results, MOST_MODELS)]
    say(f"{results.title}: {results.rows.used:,} cases, {results.rows.positive:,} positive")
    # Side by side, the two halves would be wider than most terminals.
    _show_table([row[:3] for row in rows])
    _show_table([[row[0], *row[3:]] for row in rows])
    if more := len(results.models) - len(rows) + 1:
        say(f"  and {more:,} more in the report")
    for paragraph in headline(results).splitlines():
        say("\n" + textwrap.fill(paragraph, WIDTH))
    notices = sorted(results.notices, key=lambda notice: not notice.serious)
    for notice in notices[:MOST_NOTICES]:
        say(textwrap.fill(f"Notice: {notice.text}", WIDTH, subsequent_indent="  "))
    if len(notices) > MOST_NOTICES:
        say(f"The report has {len(notices) - MOST_NOTICES:,} more notices.")
    if results.checks:
        say(f"Checks: {check_tally(results)}.")
    for check in (check for check in results.checks if check.passed is None):
        say(textwrap.fill(check.text, WIDTH, initial_indent="  ", subsequent_indent="  "))


@contextmanager
def progress_display(quiet: bool) -> Iterator[Progress]:
    """Nothing for short work. Then a bar on a terminal, and elsewhere a plain line now and again."""
    latest, finished = ("", 0, 1), threading.Event()

    def note(stage: str, done: int, total: int) -> None:
        nonlocal latest
        latest = stage, done, total

    def watch() -> None:
        started, printed = time.monotonic(), None
        if quiet or finished.wait(PATIENCE):
            return
        with suppress(OSError), ExitStack() as stack:
            if on_terminal := sys.stderr.isatty():
                bar = stack.enter_context(_bar())
                task = bar.add_task("")
            while True:
                stage, done, total = now = latest
                if on_terminal:
                    bar.update(task, description=_harmless(stage), completed=done, total=total)
                elif now != printed:
                    steps = f" {done:,}/{total:,}" if total > 1 else ""
                    say(f"[{time.monotonic() - started:.0f} s] {stage}{steps}", error=True)
                    printed = now
                if finished.wait(0.1 if on_terminal else PATIENCE):
                    return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield note
    finally:
        finished.set()
        watcher.join()


def _bar() -> Any:
    from rich import console, progress

    return progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        console=console.Console(stderr=True),
        transient=True,
    )
