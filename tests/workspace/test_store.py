import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait

from lloydlab.workspace.config import Config
from lloydlab.workspace.store import Store


def test_a_thread_that_reads_waits_its_turn_and_does_not_poll_the_database(tmp_path, monkeypatch):
    store, connect = Store(Config(data_dir=tmp_path)), sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, **options: connect(path, **options | {"timeout": 0}))
    with ThreadPoolExecutor(1) as pool:
        with store.connection() as db:
            db.execute("BEGIN EXCLUSIVE")
            reading = pool.submit(store.row, "SELECT id FROM identity")
            wait([reading], 0.3)
        assert reading.result()["id"] == store.id
