"""A session's iterations. Each is worked out once, by whichever worker is asked, from the one stored before it."""

import json
import sqlite3
import time
from dataclasses import replace

import numpy as np

from lloydlab.analysis.clustering import Clustering
from lloydlab.engine.arrays import frozen
from lloydlab.engine.plan import Step
from lloydlab.engine.run import steps
from lloydlab.errors import NotFound
from lloydlab.progress import ProgressCallback, no_progress
from lloydlab.workspace import limits, matrices, sessions
from lloydlab.workspace.sessions import Session
from lloydlab.workspace.store import Store

END = 2**62
"""An iteration past the end of any run."""
SAVE_SECONDS = 0.25
LATEST = "SELECT * FROM iterations WHERE session_id = ? AND iteration <= ? ORDER BY iteration DESC LIMIT 1"


def _from_row(row: sqlite3.Row) -> Step:
    facts = json.loads(row["facts"])
    sizes = np.array(facts.pop("sizes"), np.int64)
    centroids = frozen(np.frombuffer(row["centroids"], "<f8").reshape(len(sizes), -1).astype(np.float64))
    return Step(**facts | {"iteration": row["iteration"]}, centroids=centroids, sizes=sizes)


def _save(store: Store, session: Session, new: list[Step]) -> None:
    """Two workers that reach the same iteration have the same bits, so it does not matter whose is kept.

    Only a search that was stopped may end elsewhere. So the first ending stands, and nothing is stored after it.
    """
    statement = "INSERT OR IGNORE INTO iterations SELECT id, ?, ?, ? FROM sessions WHERE id = ?"
    if not new:
        return
    with store.transaction() as db:
        newest = db.execute(LATEST, (session.id, END)).fetchone()
        for step in [] if newest and json.loads(newest["facts"])["last"] else new:
            centroids = step.centroids.astype("<f8").tobytes()
            db.execute(statement, (step.iteration, centroids, json.dumps(step.facts()), session.id))
    new.clear()


def stored(store: Store, session: Session, first: int, last: int) -> list[Step]:
    query = "SELECT * FROM iterations WHERE session_id = ? AND iteration BETWEEN ? AND ? ORDER BY iteration"
    return [_from_row(row) for row in store.rows(query, session.id, min(first, END), min(last, END))]


def latest(store: Store, session: Session, n: int) -> Step | None:
    """Iteration n if it is stored, or else the last one that is."""
    row = store.row(LATEST, session.id, min(n, END))
    return _from_row(row) if row else None


def answers(step: Step | None, n: int) -> bool:
    return step is not None and (step.iteration >= n or step.last)


def reach(store: Store, session: Session, n: int, watch: ProgressCallback = no_progress, stopped: bool = False) -> Step:
    """Iteration n, or the last if the run ends before it. A thorough search that was `stopped` ends as a quick one."""
    before = latest(store, session, n)
    if before and answers(before, n):
        return before
    limits.require_disk(store)
    data, new, due = sessions.prepared(store, session), list[Step](), time.monotonic() + SAVE_SECONDS
    plan = data.plan(replace(session.settings, search="quick") if stopped else session.settings)

    def keep_saving(done: float) -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + SAVE_SECONDS
            _save(store, session, new)
        watch(done)

    try:
        for step in steps(data.points, plan, after=before, watch=keep_saving):
            new.append(replace(step, labels=None, search_stopped=step.search_stopped or (stopped and step.last)))
            if step.iteration >= n and not step.stop_reason:  # Lloyd's final step is stored with the search's, if any.
                break
    finally:
        _save(store, session, new)
    if not step.stop_reason:
        return step
    if answer := latest(store, session, n):  # Another worker's ending may be the one that stands.
        return answer
    raise NotFound("The session was deleted while the server was working on it.")


def clustering(store: Store, session: Session, step: Step) -> Clustering:
    """The one result behind every table, plot and download of this iteration."""

    def build() -> Clustering:
        data = sessions.prepared(store, session)
        history = stored(store, session, 0, step.iteration)
        return Clustering(**vars(data), settings=session.settings, steps=history)

    def size(result: Clustering) -> int:
        return 28 * len(result.points.matrix) + step.centroids.nbytes * step.iteration

    key = session.dataset_id, "clustering", session.id, step.iteration
    matrix = matrices.key(session.dataset_id, session.recipe_id)
    return store.cache.get(key, build, size, parent=matrix).named(session.given_names)
