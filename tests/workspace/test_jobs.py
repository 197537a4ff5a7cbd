import threading
from itertools import pairwise

import pytest

from lloydlab.resources import folder
from lloydlab.tables import Table
from lloydlab.workspace import datasets, limits, scheduler, tasks
from tests.live import table_of_noise, until

LONG = {"k_max": 900}


def no_job_runs():
    return not any(thread.name == "job" for thread in threading.enumerate())


@pytest.fixture
def noise(user):
    return user.upload(table_of_noise(30_000, 6))


def test_the_elbow_never_rises_and_each_k_finishes_no_higher_than_plotted(user):
    dataset = user.upload((folder("datasets") / "students.csv").read_bytes())
    started = user.ask("POST", f"datasets/{dataset}/elbow", {"k_max": 9, "seed": 3})
    assert started.status_code == 202
    job = user.ended(started.json)
    elbow = job["result"]
    assert (job["status"], job["progress"], elbow["ks"], elbow["k"]) == ("done", 1, list(range(1, 10)), 4)
    assert all(after <= before for before, after in pairwise(elbow["costs"]))
    for k, plotted in zip(elbow["ks"], elbow["costs"], strict=True):
        assert user.last(user.session(dataset, k=k, seed=3, init="random"))["cost"] <= plotted * (1 + 1e-9)


def test_the_same_request_is_the_same_job(user):
    dataset = user.upload()
    first = user.ended(user.post(f"datasets/{dataset}/elbow"))
    assert user.post(f"sessions/{user.session(dataset)}/elbow") == first
    assert user.post(f"datasets/{dataset}/elbow", {"scale": "none"})["id"] != first["id"]


@pytest.mark.parametrize("options", [{"k_max": 4}, {"k_max": 12}, {"method": "doubling"}, {"gap": True}, {}])
def test_an_elbow_is_the_same_whatever_ran_before_it(user, options):
    fresh, used = user.upload(), user.upload()
    user.ended(user.post(f"datasets/{used}/elbow", {"k_max": 7}))
    results = [user.ended(user.post(f"datasets/{id}/elbow", options))["result"] for id in (fresh, used)]
    assert results[0] == results[1]


def test_a_cancelled_elbow_stops_and_keeps_its_points(user, noise):
    job = user.post(f"datasets/{noise}/elbow", LONG)
    until(lambda: user.get(f"jobs/{job['id']}")["result"])
    assert user.call("DELETE", f"jobs/{job['id']}")["status"] == "cancelled"
    until(no_job_runs)
    job = user.get(f"jobs/{job['id']}")
    assert job["status"] == "cancelled"
    assert 0 < len(job["result"]["ks"]) < LONG["k_max"]


def test_deleting_a_dataset_stops_its_jobs(user, noise, refused):
    job = user.post(f"datasets/{noise}/elbow", LONG)
    user.call("DELETE", f"datasets/{noise}")
    until(no_job_runs, 20)
    refused(user.ask("GET", f"jobs/{job['id']}"), 404)


@pytest.mark.parametrize("moment", [(limits, "require_disk"), (Table, "open")], ids=["queueing", "opening"])
def test_a_job_asked_for_during_a_delete_is_not_found(user, refused, monkeypatch, moment):
    dataset, real = user.upload(), getattr(*moment)
    user.session(dataset)
    user.store.cache.forget(dataset)
    monkeypatch.setattr(*moment, lambda *given: datasets.delete(user.store, dataset) or real(*given))
    refused(user.ask("POST", f"datasets/{dataset}/elbow"), 404, "deleted")


def test_a_job_whose_result_cannot_be_stored_fails_and_frees_its_slot(user, monkeypatch):
    monkeypatch.setattr(tasks.Elbow, "run", lambda *_: object())
    assert "failed unexpectedly" in user.ended(user.post(f"datasets/{user.upload()}/elbow"))["error"]
    until(no_job_runs)


def test_jobs_queue_and_past_the_queues_limit_are_refused(open_app, refused, monkeypatch):
    monkeypatch.setattr(scheduler, "TURN_SECONDS", [3600])
    user = open_app(max_jobs=1, max_queued_jobs=1)
    dataset = user.upload(table_of_noise(30_000, 6))
    running, waiting = (
        user.post(f"datasets/{dataset}/elbow", LONG),
        user.post(f"datasets/{dataset}/elbow", {"k_max": 2}),
    )
    assert (running["status"], waiting["status"]) == ("running", "queued")
    refused(user.ask("POST", f"datasets/{dataset}/elbow", {"k_max": 3}), 429, "LLOYDLAB_MAX_QUEUED_JOBS")
    user.call("DELETE", f"jobs/{running['id']}")
    assert user.ended(waiting)["status"] == "done"


def test_a_thorough_search_ends_no_higher_than_a_quick_one(user):
    dataset = user.upload(table_of_noise(400))
    quick, thorough = (user.run(user.session(dataset, k=20, search=search)) for search in ("quick", "thorough"))
    assert thorough[:-1] == quick[:-1]
    assert thorough[-1]["cost"] <= quick[-1]["cost"]


def test_cancelling_a_thorough_search_keeps_the_best_so_far(user, noise):
    session = user.session(noise, k=100, search="thorough", max_iter=2)
    job = user.post(f"sessions/{session}/finish")
    until(lambda: user.get(f"jobs/{job['id']}")["progress"] > 0.2)
    assert user.call("DELETE", f"jobs/{job['id']}")["status"] == "cancelled"
    steps = user.run(session)
    assert (steps[-1]["stop_reason"], steps[-1]["search_stopped"]) == ("search", True)
    assert steps[-1]["cost"] < steps[-2]["cost"]
    assert len(user.store.rows("SELECT * FROM jobs")) == 1


def test_a_forgotten_search_keeps_nothing(user, noise, refused):
    session = user.session(noise, k=100, search="thorough", max_iter=2)
    job = user.post(f"sessions/{session}/finish")
    until(lambda: user.get(f"jobs/{job['id']}")["progress"] > 0.1)
    user.call("DELETE", f"jobs/{job['id']}?forget=true")
    until(no_job_runs)
    refused(user.ask("GET", f"jobs/{job['id']}"), 404)
    assert user.store.rows("SELECT * FROM iterations WHERE iteration >= 2") == []


def test_a_proof_is_of_the_iteration_that_is_named(user):
    session = user.session(user.post("samples/dozen")["id"], scale="none")
    assert user.ended(user.post(f"sessions/{session}/proof"))["result"]["proved"]
    assert not user.ended(user.post(f"sessions/{session}/proof?iteration=0"))["result"]["proved"]
