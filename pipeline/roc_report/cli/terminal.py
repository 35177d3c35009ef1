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

from roc_report.api import Progress

if TYPE_CHECKING:
    from roc_report.stages.results import Results

PATIENCE = 2.0
"""Seconds before a run counts as long work."""
MOST_MODELS = 12
MOST_NOTICES = 12
WIDTH = 100


def say(text: str, error: bool = False) -> None:
    """Control characters in a user's text must not steer the terminal."""
    with suppress(BrokenPipeError):
        typer.echo(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text), err=error)


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def show_results(results: "Results") -> None:
    from roc_report.report.outline import Outline, main_cutoff
    from roc_report.report.wording import both_shares, estimate_text, headline

    outline = Outline(results)
    basis = "Test-set AUC" if outline.tested else "Cross-validated AUC" if outline.any_refitted else "AUC"
    rows = [["Model", basis, "Positive if", "Sens. / spec.", "Cross-validated" * outline.cross_validated]]
    for model in outline.ranked[:MOST_MODELS]:
        apparent = outline.lacks_validation(model) or (model.learns_scores and not model.validated)
        auc = estimate_text(model.lead.auc) + ", apparent" * apparent + ", approximate" * model.lead.auc_approximate
        in_folds = both_shares(main_cutoff(model, model.lead)) if outline.cross_validated and model.validated else ""
        cells = model.name, auc, main_cutoff(model).call, both_shares(main_cutoff(model)), in_folds
        rows.append([" ".join(cell.split()) for cell in cells])
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    say(f"{results.title}: {results.rows.used:,} cases, {results.rows.positive:,} positive\n")
    for row in rows:
        say(
            "  "
            + "  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        )
    if more := len(results.models) - len(rows) + 1:
        say(f"  and {more:,} more")
    say("\n" + textwrap.fill(headline(results), WIDTH))
    notices = sorted(results.notices, key=lambda notice: not notice.serious)
    for notice in notices[:MOST_NOTICES]:
        say(textwrap.fill(f"Notice: {notice.text}", WIDTH, subsequent_indent="  "))
    if len(notices) > MOST_NOTICES:
        say(f"The report has {len(notices) - MOST_NOTICES:,} more notices.")
    if results.checks:
        say(f"Checks: {sum(check.passed for check in results.checks)} of {len(results.checks)} passed.")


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
        with ExitStack() as stack:
            if on_terminal := sys.stderr.isatty():
                bar = stack.enter_context(_bar())
                task = bar.add_task("")
            while True:
                stage, done, total = now = latest
                if on_terminal:
                    bar.update(task, description=stage, completed=done, total=total)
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
