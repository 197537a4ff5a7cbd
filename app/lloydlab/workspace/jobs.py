"""Asking for jobs, following them and cancelling them. `scheduler` runs them."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from pydantic_core import to_json

from lloydlab.errors import BadInput, Busy, NotFound, StorageFault
from lloydlab.workspace import callers, limits, scheduler
from lloydlab.workspace.scheduler import UNFINISHED
from lloydlab.workspace.store import Store, new_id
from lloydlab.workspace.tasks import Task

STALE_SECONDS = 1  # how old `watched_at` may be, so that following a job seldom writes


@dataclass(frozen=True)
class Job:
    id: str
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    progress: float
    result: Any
    error: str | None
    kind: str


@dataclass(frozen=True)
class ListedJob:
    id: str
    status: Literal["queued", "running"]
    progress: float
    kind: str
    dataset_id: str
    dataset_name: str
    session_id: str | None
    """None for an elbow, which belongs to the dataset."""


def submit(
    store: Store, dataset_id: str, task: Task, session_id: str | None = None, keep: bool = True, restart: bool = True
) -> Job:
    """Queue a task. Tasks are deterministic, so one that is already waiting, running or done is not run again.

    Unless someone has asked to `keep` it, it runs only while it is watched. Without `restart`, one that was
    cancelled stays so.
    """
    limits.require_disk(store)
    key = dataset_id, session_id, task.kind, to_json(task).decode()
    with store.transaction() as db:
        same = db.execute(
            "SELECT id FROM jobs WHERE (dataset_id = ? AND session_id IS ? AND kind = ? AND request = ?) "
            "AND (status IN ('queued', 'running', 'done') OR (status = 'cancelled' AND NOT ?)) ORDER BY rowid DESC",
            (*key, restart),
        ).fetchone()
        job_id = same["id"] if same else new_id()
        if not same:
            _require_room(db, dataset_id, store.config.max_queued_jobs)
            names = "id, dataset_id, session_id, kind, request, watched_at, turn_at"
            db.execute(f"INSERT INTO jobs ({names}) VALUES (?,?,?,?,?,?,?)", (job_id, *key, time.time(), time.time()))
        db.execute("UPDATE jobs SET is_kept = ? WHERE id = ? AND is_kept < ?", (keep, job_id, keep))
    return get(store, job_id)


def _require_room(db: sqlite3.Connection, dataset_id: str, limit: int) -> None:
    """A full queue refuses those who have their share of it, so that one owner cannot shut the others out."""
    waiting = Counter(job["owner"] for job in scheduler.wanted(db) if job["status"] == "queued")
    for (owner,) in db.execute("SELECT owner FROM datasets WHERE id = ?", (dataset_id,)).fetchall():
        if waiting.total() >= limit and waiting[owner] * len(waiting) >= limit:
            raise Busy(f"The queue has reached its limit of {limit:,} jobs (LLOYDLAB_MAX_QUEUED_JOBS). Try later.")


def get(store: Store, job_id: str) -> Job:
    """A job as it stands. Asking is what makes it watched, and also what restarts it if its worker died."""
    row = _row(store, job_id)
    if row["status"] in ("queued", "running"):
        if abs(time.time() - row["watched_at"]) > STALE_SECONDS:
            with suppress(StorageFault):  # A full disk must not stop anyone from reading.
                store.write("UPDATE jobs SET watched_at = ? WHERE id = ?", time.time(), job_id)
        scheduler.dispatch(store)
        row = _row(store, job_id)
    return Job(
        row["id"], row["status"], row["progress"], json.loads(row["result"] or "null"), row["error"], row["kind"]
    )


def unfinished(store: Store, owner: str) -> list[ListedJob]:
    """The owner's jobs that run or wait, the oldest first. Listing them is not watching them."""
    with store.connection() as db:
        own = [job for job in scheduler.wanted(db) if job["owner"] == owner]
    return [ListedJob(*(job[each.name] for each in fields(ListedJob))) for job in own]


def wait(store: Store, job: Job, is_enough: Callable[[], bool] = lambda: False) -> Job:
    """The job once its thread has ended, or it has done enough. Its failure is raised."""

    def has_ended() -> bool:
        nonlocal job
        job = get(store, job.id)
        if job.status == "cancelled" and (process := _row(store, job.id)["process"]):
            return not store.is_alive(process)  # It is storing its best so far.
        return job.status not in ("queued", "running")

    callers.wait_until(lambda: has_ended() or is_enough())
    if job.status == "failed":
        raise BadInput(job.error)
    return job


def require_access(store: Store, owner: str, job_id: str, dataset_id: str | None = None) -> None:
    """A job belongs to the owner of its dataset. Someone who may view `dataset_id` may follow its jobs."""
    query = "SELECT 1 FROM jobs JOIN datasets d ON d.id = dataset_id WHERE jobs.id = ? AND (owner = ? OR d.id = ?)"
    if not store.row(query, job_id, owner, dataset_id):
        raise _missing()


def result(store: Store, job: Job, if_cancelled: str) -> Any:
    """Wait for a job whose whole result is needed."""
    if (job := wait(store, job)).status == "cancelled":
        raise BadInput(if_cancelled)
    return job.result


def cancel(store: Store, job_id: str, forget: bool = False) -> Job:
    """Stop a job. It keeps what it has found so far, unless it is to be forgotten."""
    if not forget:
        store.write(f"UPDATE jobs SET status = 'cancelled' WHERE id = ? AND {UNFINISHED}", job_id)
        return get(store, job_id)
    job = get(store, job_id)
    store.write("DELETE FROM jobs WHERE id = ?", job_id)
    return replace(job, status="cancelled") if job.status in ("queued", "running") else job


def _row(store: Store, job_id: str) -> sqlite3.Row:
    if row := store.row("SELECT * FROM jobs WHERE id = ?", job_id):
        return row
    raise _missing()


def _missing() -> NotFound:
    return NotFound("No job of yours has that id. Its dataset may have been deleted.")
