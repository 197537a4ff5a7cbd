"""A session is a dataset with settings that never change. Only what people make of it does: names, a star, a link."""

import json
import sqlite3
import time
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from pydantic_core import to_json

from lloydlab.analysis.clustering import Prepared
from lloydlab.engine.starts import check_start
from lloydlab.errors import Forbidden, NotFound
from lloydlab.settings.clustering import Settings
from lloydlab.tabular import default_name
from lloydlab.workspace import limits, matrices
from lloydlab.workspace.datasets import IS_KEPT
from lloydlab.workspace.store import Store, new_id

LONG_SETTINGS = 100_000  # Characters, as with a whole cluster set aside. Those are not parsed for every request.
WITH_OWNER = (
    f"SELECT s.*, {IS_KEPT} AS is_kept, owner, sample, file_id FROM sessions s JOIN datasets d ON d.id = s.dataset_id"
)

Naming = Literal["", "own", "before_search", "inherited"]


@dataclass(frozen=True)
class Session:
    id: str
    dataset_id: str
    file_id: str
    recipe_id: str
    settings: Settings
    name: str
    """Empty until someone names it."""
    cluster_names: list[str]
    naming: Naming
    share: str | None
    """What stands for the id in the read-only link, if there is one."""
    owner: str
    is_starred: bool
    is_kept: bool
    place: str
    created_at: float
    visited_at: float
    score: str | None

    @property
    def given_names(self) -> list[str]:
        """Empty for a cluster that nobody has named."""
        return ["" if name == default_name(i) else name for i, name in enumerate(self.cluster_names)]


def _from_row(store: Store, row: sqlite3.Row) -> Session:
    key, text = (row["dataset_id"], "settings", row["id"]), row["settings"]
    if len(text) < LONG_SETTINGS:
        settings = Settings.of(json.loads(text))
    else:
        settings = store.cache.get(key, lambda: Settings.of(json.loads(text)), lambda _: 8 * len(text))
    names = json.loads(row["cluster_names"]) or [default_name(i) for i in range(settings.k or 0)]
    stored: dict[str, Any] = {
        each.name: bool(row[each.name]) if each.type is bool else row[each.name] for each in fields(Session)
    }
    stored.update(settings=settings, cluster_names=names)
    return Session(**stored)


def prepared(store: Store, session: Session) -> Prepared:
    return matrices.prepared(store, session.dataset_id, session.recipe_id)


def create(store: Store, dataset_id: str, settings: Settings, name: str = "", reuse: bool = False) -> Session:
    """The settings include K. Access to the dataset has been checked. With `reuse`, an equal session will do."""
    limits.require_bounded(settings.seed, settings.max_iter)
    recipe_id = matrices.add_recipe(store, dataset_id, settings)
    settings = replace(settings.only(Settings), features=matrices.recipe(store, dataset_id, recipe_id).names)
    if equal := [other for other in (of_dataset(store, dataset_id) if reuse else []) if other.settings == settings]:
        return max(equal, key=lambda other: (other.is_kept, other.visited_at))
    limits.require_disk(store)
    data = matrices.prepared(store, dataset_id, recipe_id)
    plan = data.plan(settings)
    if data.points.n_rows > store.config.max_k:  # Otherwise the rows are the tighter limit, and the one to name.
        limits.require_k(store, plan.k)
    check_start(data.points, plan)
    session_id, now = new_id(), time.time()
    store.write(
        "INSERT INTO sessions (id, dataset_id, recipe_id, settings, name, cluster_names, created_at, visited_at) "
        "SELECT ?, id, ?, ?, ?, '[]', ?, ? FROM datasets WHERE id = ?",
        *(session_id, recipe_id, to_json(settings).decode(), name, now, now, dataset_id),
    )
    return find(store, session_id, None)


def find(store: Store, key: str, caller: str | None) -> Session:
    """The session that an id or a shared link's key stands for, if the caller may look at it.

    An id serves its owner, and anyone where the data is a bundled sample. Pass None only where access is settled.
    """
    by_id = "s.id = ? AND (owner = coalesce(?, owner) OR sample IS NOT NULL)"
    row = store.row(f"{WITH_OWNER} WHERE ({by_id}) OR share = ?", key, caller, key)
    if row is None:
        raise NotFound(
            "No session of yours has that id. Its link may have been revoked, or it was deleted, "
            "or made in another browser."
        )
    return _from_row(store, row)


def find_own(store: Store, key: str, caller: str) -> Session:
    session = find(store, key, caller)
    if (session.id, session.owner) != (key, caller):
        raise Forbidden("This link is read-only. Only the session's owner can change it.")
    return session


def of_dataset(store: Store, dataset_id: str) -> list[Session]:
    """The newest first."""
    rows = store.rows(f"{WITH_OWNER} WHERE dataset_id = ? ORDER BY s.rowid DESC", dataset_id)
    return [_from_row(store, row) for row in rows]


def shared(store: Store, owner: str) -> list[Session]:
    rows = store.rows(f"{WITH_OWNER} WHERE owner = ? AND share NOTNULL ORDER BY s.rowid DESC", owner)
    return [_from_row(store, row) for row in rows]


def amend(store: Store, session: Session, name: str | None, is_starred: bool | None, place: str | None) -> None:
    """None leaves a field as it is."""
    store.write(
        "UPDATE sessions SET name = coalesce(?, name), is_starred = coalesce(?, is_starred), "
        "place = coalesce(?, place), visited_at = coalesce(?, visited_at) WHERE id = ?",
        *(name, is_starred, place, None if place is None else time.time(), session.id),
    )


def share(store: Store, session: Session) -> None:
    store.write("UPDATE sessions SET share = coalesce(share, ?) WHERE id = ?", new_id(), session.id)


def unshare(store: Store, session: Session) -> None:
    store.write("UPDATE sessions SET share = NULL WHERE id = ?", session.id)


def delete(store: Store, session: Session) -> None:
    store.write("DELETE FROM sessions WHERE id = ?", session.id)
