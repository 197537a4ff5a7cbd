"""The data folder: one SQLite file, a folder for each dataset, and a lock for each living process."""

import os
import secrets
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from lloydlab.errors import NotFound, StorageFault
from lloydlab.workspace.cache import Cache
from lloydlab.workspace.config import Config
from lloydlab.workspace.migrations import MIGRATIONS

FORMAT = 4
STORAGE_FAULTS = {
    sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOLFS, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_PERM, sqlite3.SQLITE_READONLY,
}  # fmt: skip
"""Any other error of SQLite's is a fault in our statement, which no retry or free space will mend."""


def new_id() -> str:
    """128 random bits: an id or a token that cannot be guessed."""
    return secrets.token_hex(16)


class Store:
    """Safe to use from any thread, and to open before a fork: it keeps no connection."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.root = config.data_dir.expanduser().absolute()
        self.database = self.root / "lloydlab.sqlite"
        self.cache = Cache(config.cache_bytes)
        self._locks: dict[int, FileLock] = {}
        self._turn = threading.RLock()
        with self.faults():
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.database.exists():
                self.database.touch(mode=0o600)
            self._set_up()
            self.remove_leftovers()

    def _set_up(self) -> None:
        with self.transaction() as db:
            (found,) = db.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise StorageFault(
                    f"{self.root} has format {found}, from a newer Lloydlab; this one reads format {FORMAT}. "
                    "Nothing was changed. Upgrade Lloydlab, or choose another data folder."
                )
            if found == 0:
                # One statement at a time: executescript would commit, and let a second worker in halfway.
                for statement in Path(__file__).with_name("schema.sql").read_text().split(";\n"):
                    db.execute(statement)
            for older in range(found or FORMAT, FORMAT):
                MIGRATIONS[older](db, self.root / "datasets")
            if found < FORMAT:
                db.execute(f"PRAGMA user_version = {FORMAT}")
            self.id: str = db.execute("SELECT id FROM identity").fetchone()["id"]
        for name in ("datasets", "processes"):
            (self.root / name).mkdir(mode=0o700, exist_ok=True)

    @contextmanager
    def faults(self) -> Iterator[None]:
        """Turn the system's word for a full, read-only or damaged store into ours."""
        try:
            yield
        except (OSError, sqlite3.DatabaseError) as error:
            code = getattr(error, "sqlite_errorcode", 0)
            if code == sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY:
                raise NotFound("This was deleted while the server was working on it.") from error
            if isinstance(error, sqlite3.Error) and code & 0xFF not in STORAGE_FAULTS:  # The low byte is the kind.
                raise
            cause = getattr(error, "strerror", None) or error
            raise StorageFault(
                f"The data folder cannot be used ({cause}). Check that it has free space, can be written to, "
                "and is not damaged. Nothing that was stored has been changed."
            ) from error

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        """For reading. Threads queue on a lock of our own.

        SQLite's way of waiting is to sleep for ever longer, so among many threads one may never get its turn.
        """
        with self._turn, self.faults():
            self.database.stat()  # SQLite would put an empty database in the place of a lost one.
            with closing(sqlite3.connect(self.database, timeout=30, isolation_level=None)) as db:
                db.row_factory = sqlite3.Row
                yield db

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self.connection() as db:
            return db.execute(query, values).fetchall()

    def row(self, query: str, *values: object) -> sqlite3.Row | None:
        return next(iter(self.rows(query, *values)), None)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.connection() as db:
            # Removing the journal is the commit, and only EXTRA waits until that is on the disk. macOS needs both.
            db.execute("PRAGMA synchronous = EXTRA")
            db.execute("PRAGMA fullfsync = ON")
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = ON")
            db.execute("BEGIN IMMEDIATE")
            yield db
            db.execute("COMMIT")

    def write(self, statement: str, *values: object) -> int:
        """Run one statement, and count the rows that it changed."""
        with self.transaction() as db:
            return db.execute(statement, values).rowcount

    def folder(self, dataset_id: str) -> Path:
        return self.root / "datasets" / dataset_id

    @contextmanager
    def spool(self) -> Iterator[IO[bytes]]:
        """A file that is removed after the block or, if this process is killed, with the next leftovers.

        Not `tempfile`'s: on Windows those delete themselves, and so cannot be opened again under any name.
        """
        path = self.root / "processes" / f"{self.process()}.{new_id()}"
        try:
            with path.open("x+b") as file:
                yield file
        finally:
            path.unlink(missing_ok=True)

    def process(self) -> str:
        """This process's name. It holds a file lock of that name, which the system frees however it dies."""
        with self._turn, self.faults():
            if os.getpid() not in self._locks:
                lock = FileLock(self.root / "processes" / new_id(), thread_local=False)
                with self.transaction():  # so that nobody sees the file before it is locked
                    lock.acquire()
                self._locks[os.getpid()] = lock
            return Path(self._locks[os.getpid()].lock_file).name

    def is_alive(self, process: str) -> bool:
        with self.faults(), suppress(Timeout), FileLock(self.root / "processes" / process, blocking=False):
            return False
        return True

    def discard(self, dataset_id: str) -> None:
        """Remove an unfinished folder."""
        shutil.rmtree(self.folder(dataset_id), ignore_errors=True)
        if self.folder(dataset_id).exists():  # Windows removes no open file. Leave it to upkeep, as a dead process's.
            self.write("UPDATE unfinished SET process = ? WHERE id = ?", new_id(), dataset_id)
        else:
            self.write("DELETE FROM unfinished WHERE id = ?", dataset_id)

    def remove_leftovers(self) -> None:
        """Remove what dead processes left."""
        for row in self.rows("SELECT * FROM unfinished"):
            if not self.is_alive(row["process"]):
                self.discard(row["id"])
        with self.transaction():
            for path in list((self.root / "processes").iterdir()):
                if not self.is_alive(path.stem):
                    path.unlink(missing_ok=True)
                    path.with_suffix("").unlink(missing_ok=True)  # the lock, which asking has made again
