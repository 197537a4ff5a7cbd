"""Upkeep that no request asks for: expiry, what dead processes left, and the memory of deleted datasets."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from lloydlab.errors import StorageFault
from lloydlab.formatting import SECONDS_A_DAY
from lloydlab.workspace import datasets, scheduler
from lloydlab.workspace.store import Store

PERIOD_SECONDS = 10


def tidy(store: Store) -> None:
    if days := store.config.retention_days:
        for row in store.rows("SELECT id FROM datasets WHERE used_at < ?", time.time() - days * SECONDS_A_DAY):
            datasets.delete(store, row["id"])
    # Another worker may have deleted a dataset whose files this one still maps, which keeps them on the disk.
    for dataset_id in store.cache.dataset_ids():
        if not store.folder(str(dataset_id)).exists():
            store.cache.forget(dataset_id)
    store.remove_leftovers()
    scheduler.dispatch(store)


def keeper(store: Store) -> Callable[[], None]:
    """A function for each request to call. The first call starts the upkeep, which is thus after any fork."""
    started = threading.Lock()

    def keep() -> None:
        while store.database.exists():
            with suppress(StorageFault):  # Requests report it.
                tidy(store)
            time.sleep(PERIOD_SECONDS)

    def start() -> None:
        if started.acquire(blocking=False):
            threading.Thread(target=keep, name="housekeeping", daemon=True).start()

    return start
