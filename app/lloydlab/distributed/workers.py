"""The Dask cluster that a command runs on."""

from collections.abc import Iterator
from contextlib import contextmanager

from lloydlab.distributed.detect import require_dask
from lloydlab.errors import LloydlabError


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
