"""The job queue. A job is a row and a thread in a web worker; one whose worker died is simply run again."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic_core import to_json

from lloydlab.engine.threads import give_way
from lloydlab.errors import BadInput, Busy, NotFound, StorageFault
from lloydlab.progress import Cancelled
from lloydlab.workspace import limits
from lloydlab.workspace.failures import explain
from lloydlab.workspace.store import Store, new_id
from lloydlab.workspace.tasks import TASKS, Task

MAX_ATTEMPTS = 2
REPORT_SECONDS, POLL_SECONDS = 0.2, 0.02
GAVE_UP = "The server stopped twice while running this, perhaps for lack of memory. Try fewer rows or columns."


@dataclass(frozen=True)
class Job:
    id: str
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    progress: float
    result: Any
    error: str | None
    kind: str


def submit(store: Store, dataset_id: str, task: Task, session_id: str | None = None) -> Job:
    """Queue a task. Tasks are deterministic, so one that is already waiting, running or done is not run again."""
    limits.require_disk(store)
    key = dataset_id, session_id, task.kind, to_json(task).decode()
    with store.transaction() as db:
        same = db.execute(
            "SELECT id FROM jobs WHERE (dataset_id = ? AND session_id IS ? AND kind = ? AND request = ?) "
            "AND status IN ('queued', 'running', 'done')",
            key,
        ).fetchone()
        job_id = same["id"] if same else new_id()
        if not same:
            (n_queued,) = db.execute("SELECT count(*) FROM jobs WHERE status = 'queued'").fetchone()
            if n_queued >= store.config.max_queued_jobs:
                raise Busy(f"{n_queued} jobs are waiting, which is the limit (LLOYDLAB_MAX_QUEUED_JOBS). Try later.")
            db.execute(
                "INSERT INTO jobs (id, dataset_id, session_id, kind, request) VALUES (?,?,?,?,?)", (job_id, *key)
            )
    return get(store, job_id)


def get(store: Store, job_id: str) -> Job:
    """A job as it stands. Asking is also what restarts a job whose worker died, so no process has to keep watch."""
    row = _row(store, job_id)
    if row["status"] in ("queued", "running"):
        dispatch(store)
        row = _row(store, job_id)
    return Job(
        row["id"], row["status"], row["progress"], json.loads(row["result"] or "null"), row["error"], row["kind"]
    )


def wait(store: Store, job: Job, is_enough: Callable[[], bool] = lambda: False) -> Job:
    """The job once it has ended, or has done enough. Its failure is raised."""
    while job.status in ("queued", "running") and not is_enough():
        time.sleep(POLL_SECONDS)
        job = get(store, job.id)
    if job.status == "failed":
        raise BadInput(job.error)
    return job


def require_access(store: Store, owner: str, job_id: str, dataset_id: str | None = None) -> None:
    """A job belongs to the owner of its dataset. Someone who may view `dataset_id` may follow its jobs."""
    query = "SELECT 1 FROM jobs JOIN datasets d ON d.id = dataset_id WHERE jobs.id = ? AND (owner = ? OR d.id = ?)"
    if not store.row(query, job_id, owner, dataset_id):
        raise _missing()


def cancel(store: Store, job_id: str, forget: bool = False) -> Job:
    """Stop a job. It keeps what it has found so far, unless it is to be forgotten."""
    if not forget:
        store.write("UPDATE jobs SET status = 'cancelled' WHERE id = ? AND status IN ('queued', 'running')", job_id)
        return get(store, job_id)
    job = get(store, job_id)
    store.write("DELETE FROM jobs WHERE id = ?", job_id)
    return replace(job, status="cancelled") if job.status in ("queued", "running") else job


def dispatch(store: Store) -> None:
    """Take back the jobs of dead processes, then start waiting jobs while there is room."""
    for (process,) in store.rows("SELECT DISTINCT process FROM jobs WHERE process IS NOT NULL"):
        if not store.is_alive(process):
            with store.transaction() as db:
                lost = "WHERE process = ? AND status = 'running'"
                failed = (GAVE_UP, process, MAX_ATTEMPTS)
                db.execute(f"UPDATE jobs SET status = 'failed', error = ? {lost} AND n_attempts >= ?", failed)
                db.execute(f"UPDATE jobs SET status = 'queued', progress = 0 {lost}", (process,))
                db.execute("UPDATE jobs SET process = NULL WHERE process = ?", (process,))
    waiting = (
        "SELECT * FROM jobs WHERE status = 'queued' "
        "AND (SELECT count(*) FROM jobs WHERE status = 'running') < ? ORDER BY rowid LIMIT 1"
    )
    while store.row(waiting, store.config.max_jobs):
        process = store.process()
        with store.transaction() as db:
            row = db.execute(waiting, (store.config.max_jobs,)).fetchone()
            claim = "UPDATE jobs SET status = 'running', process = ?, n_attempts = n_attempts + 1 WHERE id = ?"
            db.execute(claim, (process, row and row["id"]))
        if row:
            threading.Thread(target=_run, args=(store, row), name="job", daemon=True).start()


class _Reporter:
    """Writes a running job's progress and partial result to its row, and learns there that it was cancelled."""

    def __init__(self, store: Store, job_id: str) -> None:
        self._store, self._job_id = store, job_id
        self._due = time.monotonic() + REPORT_SECONDS
        self._cancelled = False
        self.partial: object = None

    def publish(self, partial: object) -> None:
        self.partial = partial

    def watch(self, done: float) -> None:
        if time.monotonic() >= self._due and not self._cancelled:
            statement = "UPDATE jobs SET progress = max(progress, ?), result = ? WHERE id = ? AND status = 'running'"
            self._cancelled = not self._store.write(statement, done, to_json(self.partial).decode(), self._job_id)
            self._due = time.monotonic() + REPORT_SECONDS
        if self._cancelled:
            # A search answers Cancelled with its best so far. Where the job is gone, nobody wants that either.
            _row(self._store, self._job_id)
            raise Cancelled


def _run(store: Store, row: sqlite3.Row) -> None:
    reporter, status, error = _Reporter(store, row["id"]), "done", None
    try:
        give_way()  # to the steps that people are waiting on
        task = TASKS[row["kind"]].of(json.loads(row["request"]))
        reporter.publish(task.run(store, reporter.watch, reporter.publish))
    except Cancelled:
        status = "cancelled"
    except Exception as failure:
        status, error = "failed", explain(failure)
    ending = status, error, int(status == "done"), to_json(reporter.partial).decode(), row["id"]
    # While the disk is full the ending cannot be written. Keep trying, or the job would hold its place for ever.
    while not _end(store, ending):
        time.sleep(1)
    with suppress(StorageFault):
        dispatch(store)


def _end(store: Store, ending: tuple[object, ...]) -> bool:
    with suppress(StorageFault):
        store.write(
            "UPDATE jobs SET status = iif(status = 'running', ?, status), error = ?, progress = max(progress, ?), "
            "result = ?, process = NULL WHERE id = ?",
            *ending,
        )
        return True
    return not store.database.exists()


def _row(store: Store, job_id: str) -> sqlite3.Row:
    if row := store.row("SELECT * FROM jobs WHERE id = ?", job_id):
        return row
    raise _missing()


def _missing() -> NotFound:
    return NotFound("No job of yours has that id. Its dataset may have been deleted.")
