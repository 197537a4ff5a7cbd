"""Which jobs run: a multilevel feedback queue, shared by owner.

A job is a row, and once it has begun, a thread in a web worker. One that loses its slot is `queued` again, and its
thread pauses at its next report, so no work is lost. One whose worker died is simply run again.
"""

import json
import sqlite3
import threading
import time
from collections import defaultdict
from contextlib import suppress

from pydantic_core import to_json

from lloydlab.engine.threads import give_way
from lloydlab.errors import NotFound, StorageFault
from lloydlab.progress import Cancelled
from lloydlab.workspace.failures import explain
from lloydlab.workspace.store import Store
from lloydlab.workspace.tasks import TASKS

TURN_SECONDS = 0.2, 0.2, 0.4, 0.8, 1.6, 3.2, 5  # Set by `benchmarks.server fair`.
"""A job's first turns, and every later one. Each is as long as those before it, so a short job waits only briefly."""
WATCH_SECONDS = 5
"""A job counts as watched for this long after someone has asked for it."""
MAX_BEGUN = 8
"""An owner's jobs that may be paused beside those that run. Each holds a thread and its memory."""
MAX_ATTEMPTS = 2
REPORT_SECONDS, PAUSE_SECONDS = 0.2, 0.1
GAVE_UP = "The server stopped twice while running this, perhaps for lack of memory. Try fewer rows or columns."
UNFINISHED = "status IN ('queued', 'running')"


def wanted(db: sqlite3.Connection) -> list[sqlite3.Row]:
    """The unfinished jobs that are kept or watched, the oldest first. The others rest until someone asks for them."""
    return db.execute(
        "SELECT j.id, status, progress, kind, dataset_id, name AS dataset_name, session_id, owner, process, n_turns, "
        "turn_at, watched_at > :since AS is_watched FROM jobs j JOIN datasets d ON d.id = dataset_id "
        f"WHERE {UNFINISHED} AND (is_kept OR watched_at > :since) ORDER BY j.rowid",
        {"since": time.time() - WATCH_SECONDS},
    ).fetchall()


def in_order(jobs: list[sqlite3.Row], n_slots: int) -> list[sqlite3.Row]:
    """Watched work first; then one job of each owner before anyone's second; then short work; then the longest wait."""

    def level(job: sqlite3.Row) -> int:
        return int(min(job["n_turns"], len(TURN_SECONDS) - 1))

    by_owner, ranks = defaultdict(list), {}
    for job in jobs:
        by_owner[job["owner"]].append(job)
    for own in by_owner.values():
        last_turn = max(job["turn_at"] for job in own)
        if sum(job["process"] is not None for job in own) >= n_slots + MAX_BEGUN:
            own = [job for job in own if job["process"]]
        for place, job in enumerate(sorted(own, key=lambda job: (not job["is_watched"], level(job), job["turn_at"]))):
            ranks[job] = not job["is_watched"], place, level(job), last_turn
    return sorted(ranks, key=ranks.__getitem__)


def dispatch(store: Store) -> None:
    """Take back the jobs of dead processes, then give the slots to the jobs that come first."""
    for (process,) in store.rows("SELECT DISTINCT process FROM jobs WHERE process IS NOT NULL"):
        if not store.is_alive(process):
            with store.transaction() as db:
                lost = f"WHERE process = ? AND {UNFINISHED}"
                failed = (GAVE_UP, process, MAX_ATTEMPTS)
                db.execute(f"UPDATE jobs SET status = 'failed', error = ? {lost} AND n_attempts >= ?", failed)
                db.execute(f"UPDATE jobs SET status = 'queued', progress = 0 {lost}", (process,))
                db.execute("UPDATE jobs SET process = NULL WHERE process = ?", (process,))
    with store.connection() as db:
        if not any(_changes(db, store.config.max_jobs)):
            return
    process = store.process()
    with store.transaction() as db:
        to_pause, to_run = _changes(db, store.config.max_jobs)
        for status, job_ids in ("queued", to_pause), ("running", to_run):
            db.executemany("UPDATE jobs SET status = ? WHERE id = ?", [(status, job_id) for job_id in job_ids])
        claim = "UPDATE jobs SET process = ?, n_attempts = n_attempts + 1 WHERE id = ? AND process IS NULL"
        begun = [job_id for job_id in to_run if db.execute(claim, (process, job_id)).rowcount]
    for job_id in begun:
        threading.Thread(target=_Runner(store, job_id).run, name="job", daemon=True).start()


def _changes(db: sqlite3.Connection, n_slots: int) -> tuple[set[str], set[str]]:
    """The jobs that lose a slot, and those that get one."""
    chosen = {job["id"] for job in in_order(wanted(db), n_slots)[:n_slots]}
    running = {job["id"] for job in db.execute("SELECT id FROM jobs WHERE status = 'running'")}
    return running - chosen, chosen - running


def forgive(store: Store) -> None:
    """For a server that stops in good order: no job was the cause, so none has used up an attempt."""
    with suppress(StorageFault):
        store.write(f"UPDATE jobs SET n_attempts = 0 WHERE {UNFINISHED}")


class _Unwatched(Exception):
    """The job is to rest. Unlike `Cancelled`, it asks for no best so far."""


class _Runner:
    """Runs one job. It writes the progress and the partial result to its row, and learns there whether to go on."""

    def __init__(self, store: Store, job_id: str) -> None:
        self._store, self._job_id = store, job_id
        self._reported_at, self._turn_seconds = time.monotonic(), 0.0
        self._unsaved: object = None

    def run(self) -> None:
        try:
            self._end(self._work())
        except Exception as failure:
            self._unsaved = None  # It may be what could not be written.
            self._end("failed", explain(failure))
        with suppress(StorageFault):
            dispatch(self._store)

    def _work(self) -> str:
        """The job's next status, unless it has been cancelled."""
        give_way()  # to the steps that people are waiting on
        row = self._row()
        with suppress(Cancelled, _Unwatched):
            task = TASKS[row["kind"]].of(json.loads(row["request"]))
            self._publish(task.run(self._store, self._watch, self._publish))
            return "done"
        return "queued"

    def _publish(self, partial: object) -> None:
        self._unsaved = partial

    def _watch(self, done: float) -> None:
        if time.monotonic() >= self._reported_at + REPORT_SECONDS:
            self._report(done)
            self._wait_for_slot()
            self._reported_at = time.monotonic()

    def _report(self, done: float) -> None:
        self._turn_seconds += time.monotonic() - self._reported_at
        is_over = self._turn_seconds >= TURN_SECONDS[min(self._row()["n_turns"], len(TURN_SECONDS) - 1)]
        with self._store.transaction() as db:
            self._save(db, done)
            if is_over:
                turn = "UPDATE jobs SET n_turns = n_turns + 1, turn_at = ? WHERE id = ?"
                db.execute(turn, (time.time(), self._job_id))
                self._turn_seconds = 0
        self._unsaved = None
        dispatch(self._store)

    def _wait_for_slot(self) -> None:
        while (row := self._row())["status"] != "running":
            if row["status"] == "cancelled":
                raise Cancelled
            if not row["is_kept"] and row["watched_at"] <= time.time() - WATCH_SECONDS:
                raise _Unwatched
            time.sleep(PAUSE_SECONDS)

    def _end(self, status: str, error: str | None = None) -> None:
        """A job that was cancelled stays so. While the disk is full keep trying, or it would hold its slot for ever."""
        while self._store.database.exists():
            with suppress(StorageFault):
                with self._store.transaction() as db:
                    self._save(db, int(status == "done"))
                    ending = f"UPDATE jobs SET status = ?, error = ? WHERE id = ? AND {UNFINISHED}"
                    db.execute(ending, (status, error, self._job_id))
                    db.execute("UPDATE jobs SET process = NULL, n_attempts = 0 WHERE id = ?", (self._job_id,))
                return
            time.sleep(1)

    def _save(self, db: sqlite3.Connection, done: float) -> None:
        result = None if self._unsaved is None else to_json(self._unsaved).decode()
        statement = "UPDATE jobs SET progress = max(progress, ?), result = coalesce(?, result) WHERE id = ?"
        db.execute(statement, (done, result, self._job_id))

    def _row(self) -> sqlite3.Row:
        query = "SELECT kind, request, status, n_turns, is_kept, watched_at FROM jobs WHERE id = ?"
        if row := self._store.row(query, self._job_id):
            return row
        raise NotFound("The job was deleted.")  # Not `Cancelled`: nobody wants its best so far either.
