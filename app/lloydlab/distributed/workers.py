"""Telling a Dask collection from an array, and finding workers for it. Dask is imported only when it is needed."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from lloydlab.errors import LloydlabError


def is_dask(data: object) -> bool:
    if found := hasattr(data, "__dask_graph__"):
        require_dask()
    return found


def require_dask() -> None:
    if not find_spec("distributed"):
        raise LloydlabError("A table in several parts needs Dask's scheduler. Install it: pip install 'lloydlab[dask]'")


@contextmanager
def workers(scheduler: str | None) -> Iterator[None]:
    """The scheduler's cluster, or else one on this machine that listens on loopback only."""
    require_dask()
    from distributed import Client, KilledWorker

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": "ERROR"}
    try:
        client = Client(scheduler) if scheduler else Client(**local)
    except ValueError as error:
        raise LloydlabError(f"{scheduler!r} is no address ({error}). Give one as tcp://host:8786.") from error
    try:
        with client:
            yield
    except KilledWorker as error:
        advice = "A file is probably too large for a worker's memory: split it, or give the workers more."
        raise LloydlabError(f"Dask's workers kept dying on one task. {advice}") from error
