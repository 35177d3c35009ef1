"""Arguments, progress and exit status: the only code that prints."""

import gc
import io
import os
import sys


def main() -> None:
    # A run makes few cycles, and imports make many objects: frequent collection only costs time.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace", line_buffering=True)
    status: str | int | None = 0
    try:
        from roc_report.cli.command import app

        app(prog_name="run-report")
    except KeyboardInterrupt:
        status = 130
    except SystemExit as stop:
        status = stop.code
    # Every file is closed by now. Leaving at once spares the wait for threads after Ctrl-C, and for teardown.
    os._exit(status if isinstance(status, int) else int(status is not None))
