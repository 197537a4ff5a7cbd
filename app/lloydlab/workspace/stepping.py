"""Getting an iteration for a request. What takes long is left to a job, which shows progress and can be cancelled."""

import json
import sqlite3
import time
from contextlib import suppress

from lloydlab.engine.plan import Step
from lloydlab.errors import BadInput
from lloydlab.progress import ProgressCallback
from lloydlab.workspace import callers, iterations, jobs
from lloydlab.workspace.sessions import Session
from lloydlab.workspace.store import Store
from lloydlab.workspace.tasks import Finish

REQUEST_SECONDS = 1.0
"""How long a request works by itself. The job goes on from the last iteration that it stored."""


class _TakesLong(Exception):
    pass


def finish(store: Store, session: Session, keep: bool = True) -> jobs.Job:
    # A search that was stopped is still at work for a moment, finishing its best so far. It must not get a rival.
    if (last := _last_job(store, session)) and last["process"] and last["status"] == "cancelled":
        return jobs.get(store, last["id"])
    return jobs.submit(store, session.dataset_id, Finish(session_id=session.id), session.id, keep)


def iteration(store: Store, session: Session, n: int) -> Step:
    """Iteration n, or the last if the run ends before it."""

    def stored() -> bool:
        return iterations.answers(iterations.latest(store, session, n), n)

    is_thorough = session.settings.search == "thorough"
    while True:
        last = _last_job(store, session)
        # A thorough search that was stopped before it had any result still owes the quick one's.
        was_stopped = last is not None and (last["status"] == "cancelled" or json.loads(last["request"]).get("stopped"))
        stopped = bool(is_thorough and was_stopped)
        if last and last["process"] and last["status"] == "cancelled":
            jobs.wait(store, jobs.get(store, last["id"]), stored)
        if not (last and last["status"] == "running") or stored():
            with suppress(_TakesLong):
                return iterations.reach(store, session, n, _for_a_while(), stopped)
        task = Finish(session_id=session.id, stopped=stopped)
        job = jobs.wait(store, jobs.submit(store, session.dataset_id, task, session.id, keep=False), stored)
        if job.status == "cancelled" and (stopped or not is_thorough) and not stored():
            raise BadInput("The run was cancelled before it reached that iteration. Ask again, and it will go on.")


def _last_job(store: Store, session: Session) -> sqlite3.Row | None:
    query = "SELECT * FROM jobs WHERE dataset_id = ? AND session_id = ? AND kind = 'finish' ORDER BY rowid DESC LIMIT 1"
    return store.row(query, session.dataset_id, session.id)


def _for_a_while() -> ProgressCallback:
    """Its time runs from the first call, since a job would have to build the matrix too."""
    caller, deadline = callers.watch(), None

    def watch(done: float) -> None:
        nonlocal deadline
        caller(done)
        deadline = deadline or time.monotonic() + REQUEST_SECONDS
        if time.monotonic() > deadline:
            raise _TakesLong

    return watch
