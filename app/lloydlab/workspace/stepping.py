"""Getting an iteration for a request. A thorough search takes long, so it is left to a job that can be stopped."""

import time

from lloydlab.engine.plan import Step
from lloydlab.workspace import iterations, jobs
from lloydlab.workspace.sessions import Session
from lloydlab.workspace.store import Store
from lloydlab.workspace.tasks import Finish


def finish(store: Store, session: Session) -> jobs.Job:
    # A search that was stopped is still at work for a moment, finishing its best so far. It must not get a rival.
    working = store.row("SELECT id FROM jobs WHERE session_id = ? AND kind = 'finish' AND process NOTNULL", session.id)
    if working:
        return jobs.get(store, working["id"])
    return jobs.submit(store, session.dataset_id, Finish(session_id=session.id), session.id)


def iteration(store: Store, session: Session, n: int) -> Step:
    """Iteration n, or the last if the run ends before it."""

    def is_stored() -> bool:
        return iterations.answers(iterations.latest(store, session, n), n)

    while n > 0 and session.settings.search == "thorough" and not is_stored():
        jobs.wait(store, finish(store, session), is_stored)
        time.sleep(jobs.POLL_SECONDS)  # A cancelled search takes a moment to store its best so far.
    return iterations.reach(store, session, n)
