"""One pool of threads for each process, started on first use."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import TypeVar

import numba
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_is_alone = ContextVar("is_alone", default=False)


def n_threads() -> int:
    """How many threads the caller's work may use."""
    return 1 if _is_alone.get() else _n_cpus()


@cache
def _n_cpus() -> int:
    """NUMBA_NUM_THREADS where that is set, or else what this process's affinity and its container's quota allow."""
    if "NUMBA_NUM_THREADS" in os.environ:
        return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    return int(cpu_count())


@contextmanager
def one_thread() -> Iterator[None]:
    """For work whose caller already keeps the CPUs busy with threads of its own."""
    token = _is_alone.set(True)
    try:
        yield
    finally:
        _is_alone.reset(token)


@lru_cache(maxsize=1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


class _BlasLimit:
    """The limit is the whole process's, so the first thread to ask sets it, and the last to leave lifts it."""

    def __init__(self) -> None:
        self._lock, self._n_holders, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._n_holders:
                self._limit.enter_context(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))
            self._n_holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._n_holders -= 1
            if not self._n_holders:
                self._limit.close()


one_blas_thread = _BlasLimit()
"""Keeps NumPy's linear algebra on the calling thread. Its own threads spin while they wait for a busy core."""


@cache
def _pool(process: int, niceness: int) -> ThreadPoolExecutor:
    """Threads do not survive a fork, and take their priority from whoever starts them. So each pair has its own."""
    return ThreadPoolExecutor(n_threads(), thread_name_prefix="lloydlab")


def _niceness() -> int:
    return os.getpriority(os.PRIO_PROCESS, 0) if sys.platform == "linux" else 0


def give_way() -> None:
    """Let other threads go before this one and its parallel work. Only Linux has a priority for each thread."""
    if sys.platform == "linux":
        os.setpriority(os.PRIO_PROCESS, 0, max(_niceness(), 10))


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`function` of each item, in order. The caller works too, so calls may nest. An error drops the items left."""
    # The pool may hold `work` for a while after we return. So only the queue refers to `function` and its arrays.
    waiting = deque(enumerate(partial(function, item) for item in items))
    if len(waiting) == 1:
        return [waiting[0][1]()]
    results: dict[int, Result] = {}

    def work() -> None:
        try:
            while True:
                try:
                    position, call = waiting.popleft()
                except IndexError:
                    return
                results[position] = call()
        finally:
            waiting.clear()

    others = []
    with suppress(RuntimeError):  # A process that is ending gets no more threads, so the caller works alone.
        for _ in range(min(n_threads(), len(waiting)) - 1):
            others.append(_pool(os.getpid(), _niceness()).submit(work))
    try:
        work()
    finally:
        started = [other for other in others if not other.cancel()]
        wait(started)
    for other in started:
        other.result()
    return [results[position] for position in range(len(results))]


WORTH_A_THREAD = 600_000
"""Operations (one number read, or one vector's arithmetic) that take about as long as waking a thread."""


def over_rows(function: Callable[[int, int], Result], n_rows: int, work: float) -> list[Result]:
    """`function(start, stop)` on runs of rows that cover the table, shared between threads if `work` is worth it."""
    n_runs = min(n_threads(), int(work / WORTH_A_THREAD))
    if n_runs < 2:
        return [function(0, n_rows)]
    # The caller begins first, so it takes more. If it also ends last, it never has to be woken.
    head_start = int(n_rows * 0.6 * WORTH_A_THREAD / work)
    edges = [0, *(head_start + (n_rows - head_start) * run // n_runs for run in range(1, n_runs + 1))]
    return in_parallel(lambda run: function(*run), pairwise(edges))
