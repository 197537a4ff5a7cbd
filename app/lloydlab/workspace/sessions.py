"""A session is a dataset with settings that never change. Only its names and its shared link do."""

import json
import sqlite3
import time
from dataclasses import dataclass, replace

from pydantic_core import to_json

from lloydlab.analysis.clustering import Prepared
from lloydlab.engine.starts import check_start
from lloydlab.errors import BadInput, Forbidden, NotFound
from lloydlab.formatting import listed
from lloydlab.settings.clustering import Settings
from lloydlab.settings.fields import declared
from lloydlab.tabular import default_name
from lloydlab.workspace import limits, matrices
from lloydlab.workspace.store import Store, new_id

LONG_SETTINGS = 100_000  # Characters, as with a whole cluster set aside. Those are not parsed for every request.
WITH_OWNER = "SELECT s.*, owner, sample FROM sessions s JOIN datasets d ON d.id = s.dataset_id"


@dataclass(frozen=True)
class Session:
    id: str
    dataset_id: str
    recipe_id: str
    settings: Settings
    name: str
    """Empty until someone names it."""
    cluster_names: list[str]
    share: str | None
    """What stands for the id in the read-only link, if there is one."""
    owner: str

    @property
    def given_names(self) -> list[str]:
        """Empty for a cluster that nobody has named."""
        return ["" if name == default_name(i) else name for i, name in enumerate(self.cluster_names)]

    @property
    def title(self) -> str:
        s = self.settings
        parts = [f"K = {s.k}", s.init if isinstance(s.init, str) else "given centroids", f"seed {s.seed}"]
        parts.append(listed(s.features or [], 2))
        for name, setting in declared(Settings).items():
            if name not in ("k", "init", "seed", "features") and (value := getattr(s, name)) != setting.default:
                parts.append(name if isinstance(value, bool | list | dict) else f"{name}: {value}")
        return self.name or ", ".join(parts)


def _from_row(store: Store, row: sqlite3.Row) -> Session:
    key, text = (row["dataset_id"], "settings", row["id"]), row["settings"]
    if len(text) < LONG_SETTINGS:
        settings = Settings.of(json.loads(text))
    else:
        settings = store.cache.get(key, lambda: Settings.of(json.loads(text)), lambda _: 8 * len(text))
    names = json.loads(row["cluster_names"]) or [default_name(i) for i in range(settings.k or 0)]
    return Session(
        row["id"], row["dataset_id"], row["recipe_id"], settings, row["name"], names, row["share"], row["owner"]
    )


def prepared(store: Store, session: Session) -> Prepared:
    return matrices.prepared(store, session.dataset_id, session.recipe_id)


def create(store: Store, dataset_id: str, settings: Settings, name: str = "") -> Session:
    """The settings include K. Access to the dataset has been checked."""
    limits.require_disk(store)
    limits.require_bounded(settings.seed, settings.max_iter)
    recipe_id = matrices.add_recipe(store, dataset_id, settings)
    data = matrices.prepared(store, dataset_id, recipe_id)
    plan = data.plan(settings)
    if data.points.n_rows > store.config.max_k:  # Otherwise the rows are the tighter limit, and the one to name.
        limits.require_k(store, plan.k)
    check_start(data.points, plan)
    text = to_json(replace(settings.only(Settings), features=data.recipe.names)).decode()
    session_id = new_id()
    statement = "INSERT INTO sessions SELECT ?, id, ?, ?, ?, '[]', NULL, ? FROM datasets WHERE id = ?"
    store.write(statement, session_id, recipe_id, text, name, time.time(), dataset_id)
    return find(store, session_id, None)


def find(store: Store, key: str, caller: str | None) -> Session:
    """The session that an id or a shared link's key stands for, if the caller may look at it.

    An id serves its owner, and anyone where the data is a bundled sample. Pass None only where access is settled.
    """
    by_id = "s.id = ? AND (owner = coalesce(?, owner) OR sample IS NOT NULL)"
    row = store.row(f"{WITH_OWNER} WHERE ({by_id}) OR share = ?", key, caller, key)
    if row is None:
        raise NotFound(
            "No session of yours has that id. It may have been deleted, its link revoked, or made in another browser."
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


def rename(store: Store, session: Session, name: str | None, cluster_names: list[str] | None) -> None:
    if cluster_names is not None and len(cluster_names) != session.settings.k:
        raise BadInput(f"K is {session.settings.k}, but {len(cluster_names)} names were given. Name every cluster.")
    statement = "UPDATE sessions SET name = coalesce(?, name), cluster_names = coalesce(?, cluster_names) WHERE id = ?"
    store.write(statement, name, cluster_names and json.dumps(cluster_names), session.id)


def share(store: Store, session: Session) -> None:
    store.write("UPDATE sessions SET share = coalesce(share, ?) WHERE id = ?", new_id(), session.id)


def unshare(store: Store, session: Session) -> None:
    store.write("UPDATE sessions SET share = NULL WHERE id = ?", session.id)


def delete(store: Store, session: Session) -> None:
    store.write("DELETE FROM sessions WHERE id = ?", session.id)
