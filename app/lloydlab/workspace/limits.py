"""Refusing work before it starts, where the disk or the memory would not hold it."""

import shutil
from contextlib import suppress
from pathlib import Path

import psutil
from pydantic import ByteSize

from lloydlab.errors import BadInput, OverLimit, StorageFault
from lloydlab.workspace.store import Store

MAX_SEED, MAX_ITER = 2**53 - 1, 100_000  # A browser holds no larger whole number exactly.
PAGES = "page_count", "freelist_count", "page_size"
CGROUPS = Path("/sys/fs/cgroup")
CONTAINER_MEMORY = {"memory.max": "anon", "memory/memory.limit_in_bytes": "total_rss"}
"""In cgroup v2 and v1: the file with a container's limit, and the line of `memory.stat` with what cannot be freed."""


def in_words(n_bytes: float) -> str:
    return ByteSize(n_bytes).human_readable(separator=" ")


def require_disk(store: Store, n_bytes: int = 0, written: bool = False) -> None:
    """Refuse to store `n_bytes` more if they would pass the quota or fill the disk."""
    with store.connection() as db:
        (used,) = db.execute("SELECT total(n_bytes) FROM datasets").fetchone()
        n_pages, n_free, size = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in PAGES)
    used += (n_pages - n_free) * size  # The database never shrinks, but fills its free pages before it grows.
    quota = store.config.max_disk_bytes
    if used + n_bytes > quota:
        raise OverLimit(
            f"This server holds {in_words(used)}, and this would take it past its quota of {in_words(quota)}. "
            "Delete a dataset, or raise LLOYDLAB_MAX_DISK_BYTES."
        )
    if not written and n_bytes > (free := shutil.disk_usage(store.root).free):
        raise StorageFault(f"The disk has {in_words(free)} free, and this needs {in_words(n_bytes)}. Free some space.")


def free_memory(store: Store) -> int:
    room = psutil.virtual_memory().available
    for name, held in CONTAINER_MEMORY.items():
        with suppress(OSError, ValueError):  # no such container, or one whose limit is "max"
            limit = int((CGROUPS / name).read_text())
            room = min(room, limit)  # A sandbox may give the limit alone.
            in_use = dict(map(str.split, (CGROUPS / name).with_name("memory.stat").read_text().splitlines()))
            room = min(room, max(limit - int(in_use.get(held, 0)), 0))
    return int(min(room, store.config.max_memory_bytes or room))


def require_memory(store: Store, n_bytes: int, work: str) -> None:
    if n_bytes > (room := free_memory(store)):
        raise OverLimit(
            f"{work} needs about {in_words(n_bytes)} of memory, and the limit here is {in_words(room)}. "
            "Use fewer rows or columns, or run `lloydlab fit` with the dask extra."
        )


def require_k(store: Store, k: int) -> None:
    if k > (limit := store.config.max_k):
        raise OverLimit(f"K is {k:,}, and this server's limit is {limit:,}. Choose less, or raise LLOYDLAB_MAX_K.")


def require_bounded(seed: int, max_iter: int = 1) -> None:
    for name, value, limit in ("seed", seed, MAX_SEED), ("max_iter", max_iter, MAX_ITER):
        if value > limit:
            raise BadInput(f"{name} is {value:,}, and a server takes up to {limit:,}. Choose less.")
