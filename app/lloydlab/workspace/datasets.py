"""Uploaded tables. Each is a folder that is written once, and a row that says whose it is."""

import json
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import IO

from pydantic_core import to_json

from lloydlab.errors import NotFound, StorageFault
from lloydlab.settings.shaping import RollupSettings
from lloydlab.tables import Limits, ReadOptions, Table, read_table, roll_up
from lloydlab.workspace import callers, limits, samples
from lloydlab.workspace.store import Store, new_id

IS_KEPT = "(s.name != '' OR naming IN ('own', 'before_search') OR is_starred OR share NOTNULL)"
"""Of a session, `s`, that someone has shown they care for."""
MEMORY_PER_BYTE = 5
DISK_PER_BYTE = 2  # the least that a file takes, stored as it came and as a table; the true size is checked after
FLUSH_SECONDS = 0.01
USE_SECONDS = 3600  # how stale `used_at` may be, so that reading seldom writes


@dataclass(frozen=True)
class Dataset:
    id: str
    name: str
    sample: str | None
    options: ReadOptions
    n_rows: int
    used_at: float
    file_id: str
    """The same for every reading of one uploaded file."""
    sheet: str | None
    """The sheet that was read, of a workbook with several."""
    per: str | None
    """The column by which it was rolled up."""


def _from_row(row: sqlite3.Row) -> Dataset:
    stored = {each.name: row[each.name] for each in fields(Dataset)}
    stored["options"] = ReadOptions.of(json.loads(stored["options"]))
    return Dataset(**stored)


def owned(store: Store, owner: str) -> list[Dataset]:
    return [_from_row(row) for row in store.rows("SELECT * FROM datasets WHERE owner = ? ORDER BY rowid DESC", owner)]


def visits(store: Store, owner: str) -> dict[str, float]:
    """When each dataset's sessions were last open."""
    query = "SELECT d.id, max(visited_at) FROM datasets d JOIN sessions ON dataset_id = d.id WHERE owner = ? GROUP BY 1"
    return dict(map(tuple, store.rows(query, owner)))


def find(store: Store, dataset_id: str, owner: str | None) -> Dataset:
    """The dataset, if it is `owner`'s. Pass None only where access has been checked already."""
    row = store.row("SELECT * FROM datasets WHERE id = ? AND owner = coalesce(?, owner)", dataset_id, owner)
    if row is None:
        raise NotFound("No dataset of yours has that id. It may have been deleted, or uploaded from another browser.")
    if row["used_at"] < time.time() - USE_SECONDS:
        with suppress(StorageFault):  # A full disk must not stop anyone from reading.
            store.write("UPDATE datasets SET used_at = ? WHERE id = ?", time.time(), dataset_id)
    return _from_row(row)


def table(store: Store, dataset_id: str) -> Table:
    with _unless_deleted(store, dataset_id):
        return store.cache.get((dataset_id, "table"), lambda: Table.open(store.folder(dataset_id)))


@contextmanager
def _unless_deleted(store: Store, dataset_id: str) -> Iterator[None]:
    """Files that went with their dataset, after the request had found it, are no fault of the store."""
    try:
        yield
    except StorageFault:
        find(store, dataset_id, None)
        raise


@contextmanager
def _new_folder(store: Store) -> Iterator[Path]:
    """A folder that is removed, even after a kill, unless its dataset has been entered by the end of the block."""
    dataset_id = new_id()
    store.write("INSERT INTO unfinished VALUES (?, ?)", dataset_id, store.process())
    try:
        with store.faults():
            store.folder(dataset_id).mkdir()
            yield store.folder(dataset_id)
    finally:
        if not store.row("SELECT 1 FROM datasets WHERE id = ?", dataset_id):
            store.discard(dataset_id)


def _read(store: Store, folder: Path, file: IO[bytes], options: ReadOptions, need_numbers: bool) -> Table:
    n_bytes, config = file.seek(0, os.SEEK_END), store.config
    file.seek(0)
    Limits(config.max_upload_bytes).check_bytes(n_bytes, "The file")
    limits.require_disk(store, n_bytes * DISK_PER_BYTE)
    limits.require_memory(store, n_bytes * MEMORY_PER_BYTE, "Reading this file")
    _put(file, folder / "source", may_link=Path(file.name).is_relative_to(store.root))
    # A packed file's true size shows only as it is read, so the memory that is free bounds that too.
    max_bytes = min(config.max_upload_bytes, limits.free_memory(store) // MEMORY_PER_BYTE)
    bounds = Limits(max_bytes, config.max_columns)
    return read_table(folder / "source", options, bounds, need_numbers=need_numbers, watch=callers.watch())


def _put(file: IO[bytes], path: Path, may_link: bool) -> None:
    """Give the file a second name, which writes nothing, or else copy it."""
    with suppress(OSError):  # Not every file system has links.
        if may_link:
            return path.hardlink_to(file.name)
    with path.open("wb") as copy:
        return shutil.copyfileobj(file, copy, 2**20)


def read_and_forget(store: Store, file: IO[bytes], options: ReadOptions) -> Table:
    """Read a file within the server's limits, and keep nothing of it."""
    with _new_folder(store) as folder:
        return _read(store, folder, file, options, need_numbers=False)


def add(
    store: Store, owner: str, name: str, file: IO[bytes], options: ReadOptions, sample: str | None = None
) -> Dataset:
    """Read a file and store it. Once this returns, it is on the disk."""
    with _new_folder(store) as folder:
        read = _read(store, folder, file, options, need_numbers=True)
        return _enter(
            store, owner, read, name, Dataset(folder.name, name, sample, options, 0, 0, folder.name, None, None)
        )


def _enter(store: Store, owner: str, new: Table, file_name: str, dataset: Dataset) -> Dataset:
    """Save a table in its dataset's new folder, and give it a row. The table says what `dataset` need not."""
    folder, reading, rollup = store.folder(dataset.id), new.summary.reading, new.summary.rollup
    new.summary = replace(new.summary, file_name=file_name)
    _save(new, folder)
    n_bytes = sum(path.stat().st_size for path in folder.iterdir())
    limits.require_disk(store, n_bytes, written=True)
    _flush(*folder.iterdir(), *([folder, folder.parent] if os.name == "posix" else []))
    options = to_json(dataset.options).decode()
    values = dataset.id, owner, dataset.name, dataset.sample, options, new.n_rows, n_bytes, time.time()
    origin = dataset.file_id, reading.sheet if len(reading.sheets) > 1 else None, rollup and rollup.key.name
    with store.transaction() as db:
        db.execute("INSERT INTO datasets VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values + origin)
        db.execute("DELETE FROM unfinished WHERE id = ?", (dataset.id,))
    return find(store, dataset.id, owner)


def _save(new: Table, folder: Path) -> None:
    """Flush what has been written so far, over and over, so that the disk works while the processor does."""
    with ThreadPoolExecutor(1) as pool:
        saving = pool.submit(new.save, folder)
        while wait([saving], FLUSH_SECONDS).not_done:
            _flush(*folder.iterdir())
    saving.result()


def _flush(*paths: Path) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def add_sample(store: Store, owner: str, name: str) -> Dataset:
    """The owner's copy of a bundled sample."""
    sample = samples.find(name)
    if row := store.row("SELECT * FROM datasets WHERE owner = ? AND sample = ?", owner, sample.file):
        return _from_row(row)
    with sample.path.open("rb") as file:
        return add(store, owner, sample.path.name, file, ReadOptions(), sample.file)


def file_name(store: Store, dataset: Dataset) -> str:
    """The name under which it was uploaded, where that is known."""
    return table(store, dataset.id).summary.file_name or dataset.name


@contextmanager
def _source(store: Store, dataset: Dataset) -> Iterator[IO[bytes]]:
    with _unless_deleted(store, dataset.id), store.faults(), (store.folder(dataset.id) / "source").open("rb") as file:
        yield file


def as_read(store: Store, dataset: Dataset) -> Table:
    """Its rows before any roll-up."""

    def read() -> Table:
        with _source(store, dataset) as file:
            return read_and_forget(store, file, dataset.options)

    if not dataset.per:
        return table(store, dataset.id)
    return store.cache.get((dataset.id, "as read"), read, lambda rows: 24 * rows.n_rows * len(rows.names))


def read_again(store: Store, owner: str, dataset: Dataset, options: ReadOptions, may_delete: bool = False) -> Dataset:
    """The same file, read another way, as a new dataset. The first reading stays, unless it is unused and may go."""
    with _source(store, dataset) as file, _new_folder(store) as folder:
        read = _read(store, folder, file, options, need_numbers=True)
        again = replace(dataset, id=folder.name, sample=None, options=options)
        again = _enter(store, owner, read, file_name(store, dataset), again)
    if may_delete and not dataset.sample and not _is_used(store, dataset.id):
        delete(store, dataset.id)
    return again


def add_rollup(store: Store, owner: str, dataset: Dataset, settings: RollupSettings) -> Dataset:
    """The file's rows, rolled up, as a new dataset. A roll-up that has been made before is given again."""
    for other in owned(store, owner):
        if (other.file_id, other.options, other.per) == (dataset.file_id, dataset.options, settings.by):
            rollup = table(store, other.id).summary.rollup
            if not rollup or rollup.asked == settings:
                return other
    rows = as_read(store, dataset)
    limits.require_memory(store, 64 * rows.n_rows, "Rolling this table up")
    rolled = roll_up(rows, settings, Limits(limits.free_memory(store) // MEMORY_PER_BYTE, store.config.max_columns))
    with _source(store, dataset) as file, _new_folder(store) as folder:
        _put(file, folder / "source", may_link=True)
        return _enter(store, owner, rolled, file_name(store, dataset), replace(dataset, id=folder.name, sample=None))


def _is_used(store: Store, dataset_id: str) -> bool:
    """Opening a dataset starts one session. Any other, or a name, a star or a link, is someone's work."""
    rows = store.rows(f"SELECT {IS_KEPT} FROM sessions s WHERE dataset_id = ?", dataset_id)
    return len(rows) > 1 or any(row[0] for row in rows)


def rename(store: Store, dataset_id: str, name: str) -> None:
    store.write("UPDATE datasets SET name = ? WHERE id = ?", name, dataset_id)


def delete(store: Store, dataset_id: str) -> None:
    """Remove the dataset with its sessions, jobs and files."""
    store.cache.forget(dataset_id)
    try:
        _strike_out(store, dataset_id)
    except StorageFault:  # A full disk has no room even for this, until the files are gone.
        shutil.rmtree(store.folder(dataset_id), ignore_errors=True)
        _strike_out(store, dataset_id)
    store.discard(dataset_id)


def _strike_out(store: Store, dataset_id: str) -> None:
    process = store.process()
    with store.transaction() as db:
        db.execute("DELETE FROM datasets WHERE id = ?", (dataset_id,))
        db.execute("INSERT OR IGNORE INTO unfinished VALUES (?, ?)", (dataset_id, process))
