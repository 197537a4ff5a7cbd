"""What one process keeps in memory. Everything here can be rebuilt from the store."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar, cast

T = TypeVar("T")
Key = tuple[Hashable, ...]
"""A dataset's id, the kind of value, and whatever tells values of that kind apart."""
MAX_ENTRIES = 256


class _Entry(NamedTuple):
    value: Any
    charge: float
    parent: Key | None


class Cache:
    """Least recently used out first, but never the latest of its kind, so a table of any size can be worked on.

    Threads that want the same missing value wait for one of them to build it.
    """

    def __init__(self, n_bytes: int) -> None:
        self._n_bytes = n_bytes
        self._entries: OrderedDict[Key, _Entry] = OrderedDict()
        self._building: set[Key] = set()
        self._changed = threading.Condition()

    def get(
        self, key: Key, build: Callable[[], T], size: Callable[[T], int] = lambda _: 0, parent: Key | None = None
    ) -> T:
        """The value under `key`. `size` gives its bytes, but for those of a `parent` that it holds and goes with."""
        with self._changed:
            self._changed.wait_for(lambda: key not in self._building)
            if key in self._entries:
                self._use(key)
                return cast(T, self._entries[key].value)
            self._building.add(key)
        try:
            value = build()
            n_bytes = max(size(value), self._n_bytes / MAX_ENTRIES)
            # A huge value clears the room that it needs. From then on it counts as half, so that others can join it.
            charge = min(n_bytes, self._n_bytes / 2)
            with self._changed:
                if parent is None or parent in self._entries:
                    self._entries[key] = _Entry(value, charge, parent)
                    self._use(key)
                    self._shrink_to(self._n_bytes - (n_bytes - charge))
            return value
        finally:
            with self._changed:
                self._building.remove(key)
                self._changed.notify_all()

    def _use(self, key: Key) -> None:
        self._entries.move_to_end(key)
        if parent := self._entries[key].parent:
            self._entries.move_to_end(parent)

    def _shrink_to(self, n_bytes: float) -> None:
        latest = {key[1:2]: key for key in self._entries}
        for key in [key for key in self._entries if key != latest[key[1:2]]]:
            if sum(entry.charge for entry in self._entries.values()) <= n_bytes:
                return
            for gone in [other for other, entry in self._entries.items() if key in (other, entry.parent)]:
                del self._entries[gone]

    def dataset_ids(self) -> set[Hashable]:
        with self._changed:
            return {key[0] for key in self._entries}

    def forget(self, dataset_id: Hashable) -> None:
        with self._changed:
            for key in [key for key in self._entries if key[0] == dataset_id]:
                del self._entries[key]
