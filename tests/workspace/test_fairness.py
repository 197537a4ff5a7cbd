"""One person's work, or absence, does not stop another's. Every wait here is on a condition that would never come."""

import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial

import pytest
import requests

from lloydlab.workspace import callers, scheduler, stepping
from tests.live import Client, Server, table_of_noise, until

HOURS = {"k_max": 1000}
NOISE = table_of_noise(30_000, 10)
LONG_RUN = {"k": 1000, "search": "thorough"}
UPLOAD = (
    b"POST /api/datasets HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=b\r\n"
    b'Content-Length: 9000000\r\n\r\n--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
) + b"1,2\n" * 20_000


def patched(**constants):
    """A prefix that runs the server's command with other values for some modules' constants."""
    settings = "".join(f"import lloydlab.{m} as m; vars(m).update({v!r}); " for m, v in constants.items())
    return sys.executable, "-c", f"{settings}import sys; from lloydlab.cli import main; main(sys.argv[4:])"


SERVERS = pytest.mark.parametrize("forks", [True, False], ids=["gunicorn", "waitress"])


def server_of(folder, forks):
    return Server(folder, 1, patched(**{"web.server": {"FORKS": forks}, "workspace.scheduler": {"WATCH_SECONDS": 2}}))


def n_job_threads():
    return sum(thread.name == "job" for thread in threading.enumerate())


@pytest.fixture(autouse=True)
def no_job_is_left_running(tmp_path, open_app):
    yield
    if n_job_threads():
        open_app().store.write("DELETE FROM jobs")
        until(lambda: not n_job_threads())


def heavy_elbows(user, n, query=""):
    dataset = user.upload(NOISE)
    return [user.post(f"datasets/{dataset}/elbow{query}", HOURS | {"seed": seed}) for seed in range(n)]


def statuses(user):
    return [job["status"] for job in user.get("jobs")]


def watching(user, jobs):
    return [user.get(f"jobs/{job['id']}") for job in jobs]


@pytest.mark.parametrize("whose", ["one other owner's", "two other owners'", "their own"])
def test_a_small_elbow_is_done_beside_two_watched_ones_that_take_hours(user, monkeypatch, whose):
    monkeypatch.setattr(scheduler, "WATCH_SECONDS", 3600)
    owners = {"one other owner's": [user.stranger()] * 2, "their own": [user] * 2}.get(whose)
    heavies = [(owner, *heavy_elbows(owner, 1)) for owner in owners or [user.stranger(), user.stranger()]]
    assert user.ended(user.post(f"datasets/{user.upload()}/elbow"))["status"] == "done"
    until(lambda: all(owner.get(f"jobs/{job['id']}")["status"] == "running" for owner, job in heavies))


def test_the_order_is_watched_then_by_owner_then_short_then_by_turn():
    def order(*jobs):
        usual = {"is_watched": True, "n_turns": 99, "turn_at": 0, "process": None}
        rows = [type("Row", (dict,), {"__hash__": object.__hash__})(usual | job, n=n) for n, job in enumerate(jobs)]
        return [row["n"] for row in scheduler.in_order(rows, 2)]

    a, b = {"owner": "a"}, {"owner": "b"}
    assert order(a | {"is_watched": False, "n_turns": 0}, b, b) == [1, 2, 0]
    assert order(a | {"n_turns": 0}, a | {"n_turns": 0}, b) == [0, 2, 1]
    assert order(a, b | {"n_turns": 1, "turn_at": 9}) == [1, 0]
    assert order(a | {"turn_at": 9, "n_turns": 50}, b | {"turn_at": 8}) == [1, 0]
    assert order(a | {"turn_at": 1}, a | {"turn_at": 9}, b | {"turn_at": 8}) == [2, 0, 1]
    begun = [a | {"process": "p"}] * (2 + scheduler.MAX_BEGUN)
    assert len(begun) not in order(*begun, a | {"n_turns": 0})


def test_jobs_that_take_turns_keep_their_threads_and_give_the_same_results(open_app, monkeypatch):
    user = open_app(max_jobs=1)
    table, options = table_of_noise(2000, 4), {"k_max": 14}
    alone = user.ended(user.post(f"datasets/{user.upload(table)}/elbow", options))["result"]
    monkeypatch.setattr(scheduler, "REPORT_SECONDS", 0.02)
    monkeypatch.setattr(scheduler, "TURN_SECONDS", [0.02])
    jobs = [user.post(f"datasets/{dataset}/elbow", options) for dataset in [user.upload(table), user.upload(table)]]
    until(lambda: n_job_threads() == 2 and sorted(statuses(user)) == ["queued", "running"])
    assert [user.ended(job)["result"] for job in jobs] == [alone, alone]


def test_unwatched_work_yields_and_goes_on_when_there_is_room(open_app, monkeypatch):
    user = open_app(max_jobs=1)
    monkeypatch.setattr(scheduler, "WATCH_SECONDS", 3600)
    monkeypatch.setattr(scheduler, "TURN_SECONDS", [3600])
    first, second = heavy_elbows(user, 2)
    assert statuses(user) == ["running", "queued"]
    user.store.write("UPDATE jobs SET watched_at = 0 WHERE id = ?", first["id"])
    until(lambda: statuses(user) == ["queued", "running"])
    user.call("DELETE", f"jobs/{second['id']}")
    until(lambda: statuses(user) == ["running"])


def test_a_job_that_is_not_kept_rests_until_it_is_asked_for(user):
    (job,) = heavy_elbows(user, 1, "?keep=false")
    until(lambda: watching(user, [job])[0]["result"])
    user.store.write("UPDATE jobs SET watched_at = 0")
    until(lambda: not n_job_threads())
    assert user.get("jobs") == []
    (again,) = watching(user, [job])
    assert (again["status"], bool(again["result"])) == ("running", True)


def test_a_person_sees_only_their_own_jobs_and_can_cancel_one_that_is_paused(open_app):
    user = open_app(max_jobs=1)
    jobs = heavy_elbows(user, 2)
    until(lambda: watching(user, jobs) and n_job_threads() == 2)
    listed = user.get("jobs")
    assert [(job["id"], job["kind"], job["dataset_name"]) for job in listed] == [
        (job["id"], "elbow", "table.csv") for job in jobs
    ]
    assert user.stranger().get("jobs") == []
    user.call("DELETE", f"jobs/{next(job['id'] for job in listed if job['status'] == 'queued')}")
    until(lambda: n_job_threads() == 1)
    assert statuses(user) == ["running"]


def test_one_owner_cannot_fill_the_queue_for_the_others(open_app, refused):
    heavy = open_app(max_jobs=1, max_queued_jobs=2)
    dataset, light = heavy.upload(NOISE), heavy.stranger()
    *_, last = (heavy.ask("POST", f"datasets/{dataset}/elbow", HOURS | {"seed": seed}) for seed in range(4))
    refused(last, 429)
    assert light.ended(light.post(f"datasets/{light.upload()}/elbow"))["status"] == "done"


def test_a_long_run_becomes_a_job_that_shows_progress_and_can_be_cancelled(user, refused, monkeypatch):
    monkeypatch.setattr(stepping, "REQUEST_SECONDS", 0.01)
    session = user.session(user.upload(table_of_noise(100_000, 10)), k=1000)
    token = user.post("tokens")["token"]
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(user.stranger(Authorization=f"Bearer {token}").ask, "GET", f"sessions/{session}/clusters")
        (job,) = until(lambda: [job for job in user.get("jobs") if job["progress"] > 0])
        assert (job["kind"], job["session_id"]) == ("finish", session)
        user.call("DELETE", f"jobs/{job['id']}")
        refused(asked.result(), 422, "cancelled")
    until(lambda: not n_job_threads())
    assert user.get(f"sessions/{session}/iterations/1")["iteration"] == 1


@pytest.mark.parametrize("search", ["none", "quick", "thorough"])
def test_a_run_is_the_same_from_a_request_and_from_a_job(user, monkeypatch, search):
    new_session = partial(user.session, user.upload(table_of_noise(400)), k=20, search=search)
    by_request = user.run(new_session())
    monkeypatch.setattr(stepping, "REQUEST_SECONDS", -1)
    assert user.run(new_session()) == by_request
    assert not by_request[-1]["search_stopped"]


@pytest.mark.parametrize("request_seconds", [-1, 3600])
def test_a_thorough_search_stopped_before_any_result_ends_as_the_quick_one(open_app, monkeypatch, request_seconds):
    user = open_app(max_jobs=1)
    new_session = partial(user.session, user.upload(table_of_noise(400)), k=20)
    *before, last = user.run(new_session())
    monkeypatch.setattr(stepping, "REQUEST_SECONDS", request_seconds)
    session = new_session(search="thorough")
    with monkeypatch.context() as patch:
        patch.setattr(scheduler, "dispatch", lambda store: None)  # It is stopped while it waits for a slot.
        user.call("DELETE", f"jobs/{user.post(f'sessions/{session}/finish')['id']}")
    assert user.run(session) == [*before, last | {"search_stopped": True}]


@SERVERS
def test_nothing_waits_or_computes_for_clients_that_have_left(tmp_path, forks):
    with server_of(tmp_path, forks) as server, ExitStack() as tabs:
        client = Client(server)
        dataset, token = client.upload(NOISE), client.call("POST", "tokens")["token"]
        n_tabs = 2 * callers.MAX_COMPUTING + 4
        for seed in range(n_tabs):
            session = client.call("POST", "sessions", {"dataset_id": dataset, "seed": seed, **LONG_RUN})["id"]
            tab = tabs.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            headers = f"Host: localhost\r\nAuthorization: Bearer {token}"
            tab.sendall(f"GET /api/sessions/{session}/iterations/9999 HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        until(lambda: len(client.call("GET", "jobs")) == n_tabs, 120)
        assert requests.get(f"{server.url}/healthz", timeout=60).ok
        tabs.close()
        until(lambda: client.call("GET", "jobs") == [])
        until(lambda: server.query("SELECT count(process) FROM jobs") == 0)


@SERVERS
def test_others_are_served_while_forty_uploads_hang(tmp_path, forks):
    with server_of(tmp_path, forks) as server, ExitStack() as hanging:
        for _ in range(40):
            hanging.enter_context(socket.create_connection(("127.0.0.1", server.port))).sendall(UPLOAD)
        client = Client(server)
        job = client.call("POST", f"datasets/{client.upload(table_of_noise(99))}/elbow", timeout=60)
        assert client.ended(job["id"])["status"] == "done"


def test_an_upload_that_stalls_is_given_up(tmp_path):
    with (
        Server(tmp_path, 1, patched(**{"web.connections": {"STALL_SECONDS": 0.2}})) as server,
        socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection,
        closing(connection.makefile("rb")) as answer,
    ):
        connection.sendall(UPLOAD)
        assert b"nothing was stored" in answer.read()


@SERVERS
def test_a_job_resumes_however_often_the_server_is_stopped(tmp_path, forks):
    with server_of(tmp_path, forks) as server:
        client = Client(server)
        job = "jobs/" + client.call("POST", f"datasets/{client.upload(NOISE)}/elbow", HOURS)["id"]
        for _ in range(scheduler.MAX_ATTEMPTS + 1):
            until(lambda: (now := client.call("GET", job))["progress"] or now["error"])
            client.close()
            server.process.terminate()
            server.process.wait(60)
            server.start()
            assert client.call("GET", job)["status"] == "running"
