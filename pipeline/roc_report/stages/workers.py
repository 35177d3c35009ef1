"""Threads for large tables. numpy works outside the interpreter's lock, and results never depend on their number."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

ROWS_WORTH_THREADS = 20_000
MOST_THREADS = 4
"""Each thread holds several copies of a column."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    def __init__(self, threads: int) -> None:
        self.threads = threads

    @classmethod
    def for_rows(cls, rows: int) -> "Workers":
        return cls(min(cores(), MOST_THREADS) if rows > ROWS_WORTH_THREADS else 1)

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        if self.threads < 2 or len(items) < 2:
            return list(map(work, items))
        pool = ThreadPoolExecutor(self.threads)
        try:
            return list(pool.map(work, items))
        finally:
            # Not waiting lets Ctrl-C through at once.
            pool.shutdown(wait=False, cancel_futures=True)
