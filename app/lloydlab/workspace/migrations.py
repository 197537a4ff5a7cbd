"""What brings an older store up to the next format. Each step runs in the transaction that raises the number."""

import filecmp
import json
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def _group_readings(db: sqlite3.Connection, folders: Path) -> None:
    """Format 1 did not record which datasets are readings of one file, so the files are compared."""
    db.execute("ALTER TABLE datasets ADD COLUMN file_id TEXT NOT NULL DEFAULT ''")
    db.execute("ALTER TABLE datasets ADD COLUMN sheet TEXT")
    files: dict[str, list[str]] = {}
    for dataset_id, owner in db.execute("SELECT id, owner FROM datasets ORDER BY rowid").fetchall():
        file_id, sheet, earlier = dataset_id, None, files.setdefault(owner, [])
        with suppress(OSError, ValueError, LookupError, TypeError):  # A damaged dataset must not lock out the rest.
            source = folders / dataset_id / "source"
            file_id = next((each for each in earlier if filecmp.cmp(source, folders / each / "source", False)), file_id)
            earlier += [file_id] * (file_id == dataset_id and source.exists())
            reading = json.loads((folders / dataset_id / "table.json").read_bytes())["summary"]["reading"]
            sheet = reading["sheet"] if len(reading["sheets"]) > 1 else None
        db.execute("UPDATE datasets SET file_id = ?, sheet = ? WHERE id = ?", (file_id, sheet, dataset_id))


def _share_slots(db: sqlite3.Connection, folders: Path) -> None:
    """Format 2 ran every job to its end, in order. Only a cancelled job's result shows that its search was stopped."""
    db.execute("CREATE TABLE identity (id TEXT NOT NULL)")
    db.execute("INSERT INTO identity VALUES (lower(hex(randomblob(4))))")
    for column in "is_kept INTEGER", "watched_at REAL", "n_turns INTEGER", "turn_at REAL":
        db.execute(f"ALTER TABLE jobs ADD COLUMN {column} NOT NULL DEFAULT 0")
    db.execute("UPDATE jobs SET is_kept = 1")
    db.execute(
        "UPDATE iterations SET facts = json_set(facts, '$.search_stopped', json('true')) "
        "WHERE (session_id, iteration) IN (SELECT s.id, json_extract(result, '$.iteration') "
        "FROM jobs JOIN sessions s ON s.id = session_id "
        "WHERE kind = 'finish' AND status = 'cancelled' AND json_extract(settings, '$.search') = 'thorough')"
    )


def _keep_runs(db: sqlite3.Connection, folders: Path) -> None:
    """Format 3 had no roll-ups or stars, and opened a dataset on its newest session."""
    db.execute("ALTER TABLE datasets ADD COLUMN per TEXT")
    db.execute("ALTER TABLE sessions ADD COLUMN naming TEXT NOT NULL DEFAULT ''")
    db.execute("ALTER TABLE sessions ADD COLUMN is_starred INTEGER NOT NULL DEFAULT 0")
    db.execute("ALTER TABLE sessions ADD COLUMN place TEXT NOT NULL DEFAULT ''")
    db.execute("ALTER TABLE sessions ADD COLUMN visited_at REAL NOT NULL DEFAULT 0")
    db.execute("ALTER TABLE sessions ADD COLUMN score TEXT")
    db.execute("UPDATE sessions SET visited_at = created_at")
    db.execute("UPDATE sessions SET naming = 'own' WHERE cluster_names != '[]'")


MIGRATIONS: dict[int, Callable[[sqlite3.Connection, Path], None]] = {1: _group_readings, 2: _share_slots, 3: _keep_runs}
"""By the format that each starts from."""
