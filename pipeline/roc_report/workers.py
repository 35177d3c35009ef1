"""Threads for large tables. numpy works outside the interpreter's lock, and results never depend on their number."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]
"""Told of a stage, the steps of it that are done, and how many it has."""

ROWS_WORTH_THREADS = 20_000
MOST_THREADS = 4
"""Each thread holds several copies of a column."""


def silent(stage: str, done: int, total: int) -> None:
    """For work whose progress no one follows."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    threads: int
    progress: Progress

    @classmethod
    def for_rows(cls, rows: int, progress: Progress = silent) -> "Workers":
        return cls(min(cores(), MOST_THREADS) if rows > ROWS_WORTH_THREADS else 1, progress)

    def map(self, work: Callable[[Item], Result], items: Sequence[Item], stage: str | None = None) -> list[Result]:
        """Reports its progress, if the stage is named."""
        done = count()

        def tracked(item: Item) -> Result:
            result = work(item)
            if stage:
                self.progress(stage, next(done), len(items))
            return result

        if stage and items:
            self.progress(stage, next(done), len(items))
        if self.threads < 2 or len(items) < 2:
            return list(map(tracked, items))
        pool = ThreadPoolExecutor(self.threads)
        try:
            return list(pool.map(tracked, items))
        finally:
            # Not waiting lets Ctrl-C through at once.
            pool.shutdown(wait=False, cancel_futures=True)

    def total(self, work: Callable[[Item], Any], items: Sequence[Item]) -> Any:
        """The sum of the results, added in the same order however many threads there are."""
        shares = [items[first::MOST_THREADS] for first in range(MOST_THREADS)]
        return sum(self.map(lambda share: sum(map(work, share)), shares))
