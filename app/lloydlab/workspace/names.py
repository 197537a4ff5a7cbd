"""The clusters' names. One belongs to its rows, and follows them through the search and to the next run."""

import json
from collections.abc import Mapping, Sequence

from lloydlab.analysis.clustering import Clustering, check_cluster
from lloydlab.analysis.validate.matching import followed
from lloydlab.engine.plan import Step
from lloydlab.errors import BadInput
from lloydlab.tabular import default_name
from lloydlab.workspace import datasets, iterations, stepping
from lloydlab.workspace.sessions import Naming, Session
from lloydlab.workspace.store import Store


def at(store: Store, session: Session, step: Step) -> list[str]:
    """Those of an iteration, empty where there is none."""
    if step.stop_reason != "search" or session.naming != "before_search":
        return session.given_names
    before = _clustering(store, session, step.iteration - 1)
    return followed(session.given_names, before, iterations.clustering(store, session, step))


def replace_all(store: Store, session: Session, names: list[str]) -> None:
    """They hold at every iteration."""
    if len(names) != session.settings.k:
        raise BadInput(f"K is {session.settings.k}, but {len(names)} names were given. Name every cluster.")
    store.write("UPDATE sessions SET cluster_names = ?, naming = 'own' WHERE id = ?", _stored(names), session.id)


def rename(store: Store, session: Session, changes: Mapping[int, str], step: Step | None) -> None:
    """Change only these, as they are seen at `step`, whatever someone else has just done to the others."""
    for cluster in changes:
        check_cluster(cluster, len(session.cluster_names))
    is_early = step is not None and not step.last and session.naming in ("", "before_search")
    naming: Naming = "before_search" if is_early else "own"
    moved = _stored(at(store, session, step)) if step and session.naming == "before_search" and not is_early else None
    with store.transaction() as db:
        for stored, was in db.execute(
            "SELECT cluster_names, naming FROM sessions WHERE id = ?", [session.id]
        ).fetchall():
            names = json.loads(moved if moved and was == "before_search" else stored) or session.cluster_names
            names = _stored([changes.get(cluster, name) for cluster, name in enumerate(names)])
            db.execute("UPDATE sessions SET cluster_names = ?, naming = ? WHERE id = ?", (names, naming, session.id))


def inherit(store: Store, session: Session, source: Session) -> None:
    """Give a session that has no names of its own those of another, by the rows of the two finished runs."""
    if not _have_same_rows(store, session, source):
        raise BadInput("The two sessions are of different rows. Choose one on the same dataset.")
    if session.naming not in ("", "inherited") or not source.naming or source.id == session.id:
        return
    old = _clustering(store, source, iterations.END)
    names = followed(at(store, source, old.step), old, _clustering(store, session, iterations.END))
    statement = (
        "UPDATE sessions SET cluster_names = ?, naming = 'inherited' WHERE id = ? AND naming IN ('', 'inherited')"
    )
    if any(names):
        store.write(statement, _stored(names), session.id)


def _have_same_rows(store: Store, one: Session, other: Session) -> bool:
    """As do two roll-ups of a file with the same keys."""
    if one.dataset_id == other.dataset_id:
        return True
    tables = [datasets.table(store, each.dataset_id) for each in (one, other)]
    keys = [table.cells(table.names[0]) for table in tables if table.summary.rollup]
    return one.file_id == other.file_id and len(keys) == 2 and bool(keys[0].equals(keys[1]))


def with_defaults(names: Sequence[str]) -> list[str]:
    return [name or default_name(cluster) for cluster, name in enumerate(names)]


def _stored(names: Sequence[str]) -> str:
    return json.dumps(with_defaults(names))


def _clustering(store: Store, session: Session, n: int) -> Clustering:
    return iterations.clustering(store, session, stepping.iteration(store, session, n))
