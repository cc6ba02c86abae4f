"""Threads for passes over large host arrays."""

import os
from collections.abc import Callable
from threading import Thread
from typing import TypeVar

R = TypeVar("R")

_BYTES_WORTH_A_THREAD = 2**20
_ENOUGH_TO_SATURATE_MEMORY = 16


def threads_for(size: int, share_of_cores: float) -> int:
    """How many should share a pass over so many bytes."""
    worthwhile = size // _BYTES_WORTH_A_THREAD
    if worthwhile <= 1:
        return 1
    cores = max(1, int(share_of_cores * len(os.sched_getaffinity(0))))
    return min(worthwhile, cores, _ENOUGH_TO_SATURATE_MEMORY)


def beside(task: Callable[[], R]) -> Callable[[], R]:
    """Starts a task on a thread of its own, if there is one to be had. Call the result once, to wait for it.

    An executor would not do: it refuses all work once the main thread has ended. And a future keeps its
    exception, in a cycle with the frames that saw it and so with their device memory.
    """
    results: list[R] = []
    failures: list[Exception] = []

    def run() -> None:
        try:
            results.append(task())
        except Exception as error:
            failures.append(error)

    def wait() -> R:
        thread.join()
        if failures:
            raise failures.pop()
        return results.pop()

    thread = Thread(target=run, name="tandem")
    try:
        thread.start()
    except RuntimeError:
        return task
    return wait
