"""The request that a thread serves: its place among those that may compute, and whether its client is still there."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from lloydlab.errors import Busy
from lloydlab.progress import ProgressCallback, no_progress

MAX_COMPUTING = 8
"""Requests in one process. One that waits, for its client or for a job, is not counted."""
SHORTEST_PAUSE, LONGEST_PAUSE = 0.01, 0.25

_places = threading.Semaphore(MAX_COMPUTING)


class ClientLeft(Busy):
    """Unlike `Cancelled`, it asks for no best so far."""


class _Caller(NamedTuple):
    watch: ProgressCallback
    places: threading.Semaphore | None


_NOBODY = _Caller(no_progress, None)
_caller = ContextVar("caller", default=_NOBODY)


@contextmanager
def serving(has_left: Callable[[], bool]) -> Iterator[None]:
    """Work for one client, once there is a place."""
    due = time.monotonic() + LONGEST_PAUSE

    def watch(done: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            if has_left():
                raise ClientLeft("The connection was closed before the answer was ready. Keep it open, and ask again.")
            due = time.monotonic() + LONGEST_PAUSE

    with _places:
        watch(0)
        token = _caller.set(_Caller(watch, _places))
        try:
            yield
        finally:
            _caller.reset(token)


def watch() -> ProgressCallback:
    """A callback that stops this request's work once its client has left."""
    return _caller.get().watch


def wait_until(condition: Callable[[], object]) -> None:
    """Ask ever less often, and leave this request's place to another meanwhile."""
    caller, began = _caller.get(), time.monotonic()
    if caller.places:
        caller.places.release()
    try:
        while not condition():
            caller.watch(0)
            time.sleep(min(SHORTEST_PAUSE + (time.monotonic() - began) / 20, LONGEST_PAUSE))
    finally:
        if caller.places:
            caller.places.acquire()
