import errno
import io
import json
import os
import random
import shutil
import socket
import sqlite3
import tempfile
import threading
from contextlib import closing, suppress
from pathlib import Path

import pytest
import requests

from lloydlab.errors import StorageFault
from lloydlab.tables import Table
from lloydlab.workspace import housekeeping, store
from lloydlab.workspace.config import Config
from tests.live import Client, Server, table_of_noise, until

N_KILLS = int(os.environ.get("N_KILLS", "5"))
RELEASED_STORES = sorted((Path(__file__).parents[1] / "fixtures").glob("store-*.zip"))


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_no_leftovers(server, client):
    """After the workers' next round of upkeep, the folder holds the datasets and nothing else."""

    def is_tidy():
        expected = {dataset["id"] for dataset in client.call("GET", "datasets")}
        found = {path.name for path in (server.data_dir / "datasets").iterdir()}
        return found == expected and len(list((server.data_dir / "processes").iterdir())) <= server.workers

    until(is_tidy)
    until(lambda: {p.name for p in server.data_dir.iterdir()} == {"datasets", "processes", "lloydlab.sqlite", "token"})


def test_everything_acknowledged_survives_kills_at_random_moments(tmp_path):
    rng, table = random.Random(0), table_of_noise(20_000, 4)
    server = Server(tmp_path, max_queued_jobs=10_000).start()
    client = Client(server)
    client.call("GET", "datasets")
    datasets, steps, jobs = [client.upload(table)], {}, []

    def upload(user, _):
        datasets.append(user.upload(table))

    def step(user, rng):
        session = user.call("POST", "sessions", {"dataset_id": datasets[-1], "k": 9, "seed": rng.randrange(99)})["id"]
        for path in (f"sessions/{session}/iterations/{n}" for n in range(6)):
            steps[path] = user.call("GET", path)

    def start_job(user, rng):
        jobs.append(user.call("POST", f"datasets/{datasets[-1]}/elbow", {"k_max": 4, "seed": rng.randrange(99)})["id"])
        user.ended(jobs[-1])

    def keep_doing(work, seed):
        user, rng = Client(server), random.Random(seed)
        user.cookies = client.cookies
        with suppress(requests.RequestException):
            while True:
                work(user, rng)

    try:
        for _ in range(N_KILLS):
            users = [threading.Thread(target=keep_doing, args=(w, rng.random())) for w in (upload, step, start_job)]
            for user in users:
                user.start()
            until(lambda: steps and jobs and len(datasets) > 1)
            threading.Event().wait(rng.uniform(0.05, 0.8))  # the random moment
            server.kill()
            for user in users:
                user.join()
            server.start()
        # An upload may have been stored and the answer lost. It must be whole too.
        listed = [dataset["id"] for dataset in client.call("GET", "datasets")]
        assert set(datasets) <= set(listed)
        sessions = [client.call("POST", "sessions", {"dataset_id": id, "k": 2})["id"] for id in listed]
        assert len({client.get(f"/api/sessions/{id}/export.csv?iteration=0").content for id in sessions}) == 1
        assert {path: client.call("GET", path) for path in steps} == steps
        for job in map(client.ended, jobs):
            assert job["status"] == "done" or "stopped twice" in job["error"]
        assert_no_leftovers(server, client)
    finally:
        server.kill()


def test_a_job_that_takes_its_worker_down_is_run_again_once(tmp_path):
    with Server(tmp_path, workers=1) as server:
        client = Client(server)
        job = client.call("POST", f"datasets/{client.upload(table_of_noise(30_000, 6))}/elbow", {"k_max": 900})["id"]
        for expected in ("running", "failed"):
            server.kill()
            server.start()
            assert client.call("GET", f"jobs/{job}")["status"] == expected
        assert "stopped twice" in client.call("GET", f"jobs/{job}")["error"]


def test_an_aborted_upload_leaves_nothing(tmp_path):
    with Server(tmp_path, workers=1) as server:
        start = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n' + table_of_noise(9000)
        headers = (
            f"Host: localhost\r\nContent-Type: multipart/form-data; boundary=b\r\nContent-Length: {2 * len(start)}"
        )
        with socket.create_connection(("127.0.0.1", server.port), timeout=20) as connection:
            connection.sendall(f"POST /api/datasets HTTP/1.1\r\n{headers}\r\n\r\n".encode() + start)
            connection.shutdown(socket.SHUT_WR)
            assert b"nothing was stored" in connection.makefile("rb").read()
        assert_no_leftovers(server, Client(server))


@pytest.mark.parametrize("cause", [errno.ENOSPC, errno.EROFS])
@pytest.mark.parametrize("moment", ["receiving", "saving"])
def test_a_disk_that_takes_no_more_is_named_and_harms_nothing(user, refused, monkeypatch, cause, moment):
    def fail(*_, **__):
        raise OSError(cause, os.strerror(cause))

    session = user.session()
    steps = user.run(session)
    with monkeypatch.context() as patch:
        if moment == "receiving":
            patch.setattr(user.store, "spool", type("Spool", (io.BytesIO,), {"write": fail}))
        patch.setattr(Table, "save", fail)
        refused(user.send(table_of_noise(99)), 507, os.strerror(cause))
    assert len(list((user.store.root / "datasets").iterdir())) == 1
    assert user.run(session) == steps


def test_deleting_is_a_way_out_of_a_full_disk(user, monkeypatch):
    dataset, transaction = user.upload(), user.store.transaction

    def only_with_room():
        if user.store.folder(dataset).exists():
            raise StorageFault("The disk is full.")
        return transaction()

    monkeypatch.setattr(user.store, "transaction", only_with_room)
    user.call("DELETE", f"datasets/{dataset}")
    assert user.get("datasets") == []


def test_a_folder_that_cannot_be_removed_while_it_is_open_goes_with_the_next_upkeep(user, monkeypatch):
    dataset = user.upload()
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "rmtree", lambda *_, **__: None)
        user.call("DELETE", f"datasets/{dataset}")
        assert user.store.folder(dataset).exists()
    housekeeping.tidy(user.store)
    assert not user.store.folder(dataset).exists()


def test_an_upload_is_not_kept_in_a_file_that_deletes_itself(user, monkeypatch):
    """On Windows such a file bars every other handle, even one opened through a link."""
    for name in "NamedTemporaryFile", "TemporaryFile":
        monkeypatch.delattr(tempfile, name)
    user.upload(table_of_noise(99))
    assert len(list((user.store.root / "processes").iterdir())) == 1  # the lock


def test_a_commit_waits_until_its_journal_is_gone_from_the_disk(user):
    with user.store.transaction() as db:
        assert db.execute("PRAGMA synchronous").fetchone()[0] == 3  # EXTRA


def test_only_a_fault_of_the_storage_is_called_one(user):
    with pytest.raises(sqlite3.OperationalError, match="no such function"):
        user.store.write("UPDATE jobs SET error = of_a_later_sqlite()")
    with pytest.raises(StorageFault, match="full"), user.store.transaction() as db:
        db.execute("PRAGMA max_page_count = 1")
        db.execute("INSERT INTO tokens VALUES (zeroblob(1000000), '')")


def test_a_job_ends_on_an_sqlite_without_iif(user, monkeypatch):
    def connect(*given, real=sqlite3.connect, **options):
        db = real(*given, **options)
        db.set_authorizer(lambda _, __, name, *___: sqlite3.SQLITE_DENY if name == "iif" else sqlite3.SQLITE_OK)
        return db

    monkeypatch.setattr(sqlite3, "connect", connect)
    assert user.ended(user.post(f"datasets/{user.upload()}/elbow"))["status"] == "done"


def test_a_read_only_store_still_serves_what_it_holds(user, refused, monkeypatch):
    session = user.session()
    steps, connect = user.run(session), sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, **options: connect(f"file:{path}?mode=ro", uri=True, **options)
    )
    refused(user.send(table_of_noise(99)), 507, "readonly")
    assert user.run(session) == steps


@pytest.mark.parametrize("name", ["table.json", "numbers.npy", "cells.arrow"])
def test_a_damaged_dataset_is_named_and_can_be_deleted(user, refused, name):
    damaged, sound = user.upload(), user.upload()
    user.store.cache.forget(damaged)
    os.truncate(user.store.folder(damaged) / name, 200)
    refused(user.ask("POST", "sessions", {"dataset_id": damaged, "k": 2}), 507, "damaged")
    assert user.last(user.session(sound))["last"]
    user.call("DELETE", f"datasets/{damaged}")


def test_a_damaged_or_lost_database_costs_no_file(user, open_app):
    folder = user.store.folder(user.upload())
    before = files_in(folder)
    user.store.database.write_bytes(b"not a database" * 500)
    with pytest.raises(StorageFault, match="damaged"):
        open_app()
    user.store.database.unlink()
    open_app()
    assert files_in(folder) == before


def test_a_newer_format_is_refused_untouched(user, open_app):
    user.upload()
    with closing(sqlite3.connect(user.store.database)) as db:
        db.execute(f"PRAGMA user_version = {store.FORMAT + 1}")
    before = files_in(user.store.root)
    with pytest.raises(StorageFault, match="newer Lloydlab"):
        open_app()
    assert files_in(user.store.root) == before


def test_the_current_format_has_a_fixture():
    assert f"store-{store.FORMAT}.zip" in [path.name for path in RELEASED_STORES]


@pytest.mark.parametrize("archive", RELEASED_STORES, ids=lambda path: path.name)
def test_a_released_store_opens_whole(tmp_path, open_app, archive):
    """The archive holds a data folder, and what its release answered to each request."""
    shutil.unpack_archive(archive, tmp_path)
    user = open_app().stranger(Authorization=f"Bearer {(tmp_path / 'data' / 'token').read_text()}")
    answers = json.loads((tmp_path / "answers.json").read_bytes())
    for path, answer in answers.items():
        response = user.ask("GET", path)
        assert response.status_code == 200
        assert holds(response.json if response.is_json else response.text, answer), path


def test_readings_of_one_file_in_a_store_of_format_1_are_found(tmp_path, open_app):
    shutil.unpack_archive(next(path for path in RELEASED_STORES if path.name == "store-1.zip"), tmp_path)
    (first,) = (tmp_path / "data" / "datasets").iterdir()
    with closing(sqlite3.connect(tmp_path / "data" / "lloydlab.sqlite")) as db, db:
        for name in "again", "other":
            shutil.copytree(first, first.with_name(name))
            copy = "SELECT ?, owner, name, sample, options, n_rows, n_bytes, used_at FROM datasets LIMIT 1"
            db.execute(f"INSERT INTO datasets {copy}", [name])
    (first.with_name("other") / "source").write_text("x\n1\n2\n")
    user = open_app().stranger(Authorization=f"Bearer {(tmp_path / 'data' / 'token').read_text()}")
    assert [dataset["file_id"] for dataset in user.get("datasets")] == ["other", first.name, first.name]


def test_an_older_store_gets_todays_tables_its_waiting_jobs_and_its_stopped_searches(tmp_path, open_app):
    def columns(folder):
        query = "SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c ORDER BY 1, c.cid"
        return list(map(tuple, store.Store(Config(data_dir=folder)).rows(query)))

    shutil.unpack_archive(RELEASED_STORES[1], tmp_path)
    with closing(sqlite3.connect(tmp_path / "data" / "lloydlab.sqlite")) as db, db:
        (stopped, n), (other, _) = db.execute("SELECT session_id, max(iteration) FROM iterations GROUP BY 1")
        db.execute("UPDATE sessions SET settings = json_set(settings, '$.search', 'thorough')")
        add = "INSERT INTO jobs (id, dataset_id, session_id, kind, request, status, result) "
        add += "SELECT id, dataset_id, id, 'finish', json_object('session_id', id), ?, ? FROM sessions WHERE id = ?"
        db.execute(add, ("cancelled", json.dumps({"iteration": n}), stopped))
        db.execute(add, ("queued", None, other))
    user = open_app().stranger(Authorization=f"Bearer {(tmp_path / 'data' / 'token').read_text()}")
    assert columns(tmp_path / "data") == columns(tmp_path / "new")
    assert user.get(f"sessions/{stopped}/iterations/{n}")["search_stopped"] is True
    until(lambda: user.store.row("SELECT 1 FROM jobs WHERE id = ? AND status = 'done'", other))  # with nobody watching
    assert user.last(other)["search_stopped"] is False


def holds(now, then):
    """Whether an answer still says all that it said. It may say more."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then) if isinstance(then, float) else then)
