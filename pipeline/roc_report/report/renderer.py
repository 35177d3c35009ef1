"""Draws charts in a second process, which loads altair and vl-convert while this one reads and computes."""

import json
import subprocess
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Self, cast

from roc_report.errors import refuse

# -P keeps the working directory off the import path.
WORKER = ("-P", "-m", "roc_report.report.drawing.worker")


class ChartRenderer:
    """Serves every report of a run, from any thread. Leaving the `with` block ends the worker at once."""

    def __init__(self) -> None:
        # In a session of its own the worker never sees Ctrl-C. It also ends when its input closes.
        self._worker = subprocess.Popen(
            [sys.executable, *WORKER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=1 << 16,
            start_new_session=True,
        )
        self._requests = cast(IO[bytes], self._worker.stdin)
        self._answers = cast(IO[bytes], self._worker.stdout)
        self._sender = ThreadPoolExecutor(1)
        self._receiver = ThreadPoolExecutor(1)
        self._in_order = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._worker.kill()
        self._sender.shutdown(cancel_futures=True)
        self._receiver.shutdown(cancel_futures=True)
        with suppress(OSError):
            self._requests.close()
        self._answers.close()
        self._worker.wait()

    def draw(self, chart: Mapping[str, object]) -> Future[str]:
        """Queues a chart without waiting for it. The future holds its SVG."""
        request = json.dumps(chart, allow_nan=False).encode() + b"\n"
        with self._in_order:
            self._sender.submit(self._send, request)
            return self._receiver.submit(self._receive)

    def _send(self, request: bytes) -> None:
        self._requests.write(request)
        self._requests.flush()

    def _receive(self) -> str:
        line = self._answers.readline()
        if not line:
            raise refuse(
                "run-report",
                f"the process that draws the charts ended with status {self._worker.wait()}. It needs about 200 MB, "
                "but reserves far more address space: if `ulimit -v` is set, lift it or use `ulimit -d` instead.",
            )
        answer = json.loads(line)
        if "error" in answer:
            raise RuntimeError(f"A chart could not be drawn: {answer['error']}")
        return str(answer["svg"])
