"""How long work reports its progress and is told to stop."""

from collections.abc import Callable

ProgressCallback = Callable[[float], None]
"""Called several times a second with the share of the work that is done. It raises `Cancelled` to stop the work."""


class Cancelled(Exception):
    """Nobody is waiting for this work any more."""


def no_progress(done: float) -> None:
    """The callback of work that nobody follows."""


def portion(watch: ProgressCallback, start: float, end: float) -> ProgressCallback:
    """A callback for the part of some work that takes it from `start` to `end`."""
    return lambda done: watch(start + done * (end - start))
