"""Arguments, progress and exit status: the only code that prints."""

import codecs
import gc
import io
import os
import sys
from contextlib import suppress

BAD_INPUT, FAILED_CHECK, INTERRUPTED = 2, 3, 130
PLAIN_SIGNS = str.maketrans(
    {"≥": ">=", "≤": "<=", "−": "-", "–": "-", "×": "x", "’": "'", "…": "...", "“": '"', "”": '"'}
)


def _spelt_out(error: UnicodeError) -> tuple[str, int]:
    """For output that cannot hold a character. A question mark in its place could turn a rule into another."""
    assert isinstance(error, UnicodeEncodeError)
    plain = error.object[error.start : error.end].translate(PLAIN_SIGNS)
    return plain.encode("ascii", "backslashreplace").decode(), error.end


def main() -> None:
    # A run makes few cycles, and imports make many objects: frequent collection only costs time.
    gc.set_threshold(2_000_000)
    # Once glibc has taken back so large a block, it keeps smaller ones for reuse in place of asking for fresh pages.
    bytes(32_000_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    codecs.register_error("spelt_out", _spelt_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spelt_out", line_buffering=True)
    status: str | int | None = 0
    try:
        from roc_report.cli.command import app

        app(prog_name="run-report")
    except KeyboardInterrupt:
        status = INTERRUPTED
    except SystemExit as stop:
        status = stop.code
    except OSError as error:
        # A file's errors are worded where it is opened. What is left is the output itself, as on a full disk.
        status = BAD_INPUT
        with suppress(OSError):
            sys.stderr.write(f"run-report: {error.filename or 'cannot write the output'}: {error.strerror or error}.\n")
    # Every file is closed by now. Leaving at once spares the wait for threads after Ctrl-C, and for teardown.
    os._exit(status if isinstance(status, int) else int(status is not None))
