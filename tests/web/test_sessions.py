import csv
import io
import shlex
from itertools import pairwise

import numpy as np
import pytest
from click.testing import CliRunner

from lloydlab.cli import main
from lloydlab.engine.plan import STARTS
from tests.live import table_of_noise

FOUR = "name,x,y\na,0,0\nb,0,2\nc,10,0\nd,10,2\n"


def test_four_points_worked_by_hand(user):
    session = user.session(user.upload(FOUR), k=2, scale="none", init=[[0, 0], [10, 0]])
    start, end = user.run(session)
    assert (start["centroids"], start["cost"], start["sizes"], start["last"]) == ([[0, 0], [10, 0]], 8, [2, 2], False)
    assert (end["centroids"], end["cost"], end["n_changed"]) == ([[0, 1], [10, 1]], 4, 0)
    assert (end["iteration"], end["stop_reason"]) == (1, "converged")
    assert user.last(session) == end


def test_the_search_is_one_more_iteration(user):
    session = user.session(user.upload(FOUR), k=2, scale="none", init=[[5, 0], [5, 2]])
    steps = user.run(session)
    assert [(s["cost"], s["stop_reason"], s["last"]) for s in steps] == [
        (100, None, False),
        (100, "converged", False),
        (4, "search", True),
    ]


def test_centroids_are_in_the_files_units_and_the_order_of_the_features(user):
    session = user.session(user.upload(FOUR), k=2, features=["y", "x"], init=[[0, 0], [0, 10]], search="none")
    end = user.last(session)
    assert np.allclose(end["centroids"], [[1, 0], [1, 10]])
    assert end["cost"] == pytest.approx(4)  # y is standardised to -1 and 1


def test_three_features_are_drawn_as_they_are(user):
    dataset = user.upload("a,b,c\n0,0.1,5\n7,0,1e9\n3,0.7,0\n11,0.3,2\n")
    axes = user.get(f"sessions/{user.session(dataset, log=['a'])}/scene")["axes"]
    assert [axis["values"] for axis in axes] == [[0, 7, 3, 11], [0.1, 0, 0.7, 0.3], [5, 1e9, 0, 2]]


def test_iris_reaches_its_proved_optimum(user):
    assert user.last(user.session(scale="none"))["cost"] == pytest.approx(78.851441, abs=1e-6)


@pytest.mark.parametrize("init", STARTS)
def test_stepping_and_jumping_give_the_same_bits_and_the_cost_never_rises(user, init):
    dataset = user.upload()
    stepped, jumped = (user.session(dataset, k=7, init=init, seed=5) for _ in range(2))
    steps = user.run(stepped)
    assert user.last(jumped) == steps[-1]
    assert user.run(jumped) == steps
    assert all(after["cost"] <= before["cost"] for before, after in pairwise(steps))


def test_the_step_limit_and_the_tolerance_stop_a_run(user):
    dataset = user.upload(table_of_noise(2000))
    limited = user.last(user.session(dataset, k=9, search="none", max_iter=2))
    assert (limited["iteration"], limited["stop_reason"]) == (2, "max_iter")
    assert user.last(user.session(dataset, k=9, search="none", tol=0.05))["stop_reason"] == "tol"


def test_the_export_is_of_the_last_iteration_unless_one_is_named(user):
    session = user.session(k=5, init="random")
    steps = user.run(session)
    assert steps[0]["sizes"] != steps[-1]["sizes"]
    for query, step in (("", steps[-1]), ("?iteration=0", steps[0])):
        rows = list(csv.DictReader(io.StringIO(user.ask("GET", f"sessions/{session}/export.csv{query}").text)))
        assert np.bincount([int(row["cluster"]) - 1 for row in rows]).tolist() == step["sizes"]
        assert sum(float(row["distance"]) ** 2 for row in rows) == pytest.approx(step["cost"], rel=1e-4)


@pytest.mark.parametrize("file", ["export.csv", "centroids.csv", "report.html", "model.json"])
def test_cluster_names_reach_the_downloads(user, file):
    session = user.session()
    user.call("PATCH", f"sessions/{session}", {"cluster_names": ["Tiny", "Middling", "Grand"]})
    assert "Middling" in user.ask("GET", f"sessions/{session}/{file}").text


@pytest.mark.parametrize("query", ["", "?iteration=1"])
def test_the_command_gives_the_same_file_as_the_download(user, tmp_path, monkeypatch, query):
    table = table_of_noise(300)
    session = user.session(user.upload(table, name="my table.csv"), k=6, init="random", seed=4, scale="minmax")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my table.csv").write_bytes(table)
    _, *words = shlex.split(user.get(f"sessions/{session}/command{query}")["command"])
    assert CliRunner().invoke(main, words).exit_code == 0
    assert (tmp_path / words[-1]).read_bytes() == user.ask("GET", f"sessions/{session}/export.csv{query}").data


def test_a_saved_model_and_its_session_assign_a_new_file_alike_and_store_nothing(user):
    session = user.session(user.upload(FOUR), k=2, scale="none", init=[[0, 0], [10, 0]])
    model = user.ask("GET", f"sessions/{session}/model.json").data
    for source in ({"session_id": session}, {"model": (io.BytesIO(model), "model.json")}):
        assigned = user.send("y,x\n1,9\n1,1\n1,500\n", path="assignments.csv", **source)
        assert [row["cluster"] for row in csv.DictReader(io.StringIO(assigned.text))] == ["2", "1", "2"]
    assert user.send("y,x\n1,9\n1,1\n1,500\n", path="assignments", session_id=session).json["n_far"] == 1
    assert len(list((user.store.root / "datasets").iterdir())) == 1


def test_reading_a_file_another_way_keeps_the_first_reading(user):
    first = user.upload("a;b\n1,250;2,5\n3,500;4,5\n2,750;1,5\n")
    again = user.post(f"datasets/{first}/readings", {"transpose": False, "header_row": 2})
    assert (again["n_rows"], user.get(f"datasets/{first}")["n_rows"]) == (2, 3)
    assert {dataset["file_id"] for dataset in user.get("datasets")} == {first}


@pytest.mark.parametrize(("names", "n_left"), [([], 1), ([None], 1), (["Mine"], 2), ([None, None], 2)])
def test_a_corrected_reading_replaces_only_an_unused_one(user, refused, names, n_left):
    first = user.upload()
    for name in names:
        user.session(first, name=name)
    refused(user.ask("POST", f"datasets/{first}/readings?replace=true", {"header_row": 999}), 422)
    user.post(f"datasets/{first}/readings?replace=true", {"skip_lines": [2]})
    assert len(user.get("datasets")) == len(list((user.store.root / "datasets").iterdir())) == n_left


@pytest.mark.parametrize(
    ("content", "word"),
    [
        ("", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "table"),
        ("a,b\nred,fox\ntan,dog\n", "number"),
    ],
)
def test_a_bad_file_gets_its_cause_and_leaves_nothing(user, refused, content, word):
    refused(user.send(content), 422, word)
    assert user.get("datasets") == []
    assert list((user.store.root / "datasets").iterdir()) == []


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"k": 5}, ["K is 5", "4 rows"]),
        ({"k": 0}, ["k is 0"]),
        ({"k": "two"}, ["k is 'two'"]),
        ({"features": ["z"]}, ["z"]),
        ({"features": []}, ["column"]),
        ({"init": "best"}, ["init", "k-means++"]),
        ({"init": [[0, 0]]}, ["K is 2", "1 centroid"]),
        ({"init": [[0], [1]]}, ["each of"]),
        ({"init": "canopy", "tight": 100}, ["threshold"]),
        ({"sede": 1}, ["sede"]),
    ],
)
def test_bad_settings_get_their_cause_and_store_no_session(user, refused, settings, words):
    dataset = user.upload(FOUR)
    refused(user.ask("POST", "sessions", {"dataset_id": dataset, "k": 2, **settings}), 422, *words)
    assert user.get(f"datasets/{dataset}/sessions") == []


def test_malformed_requests_are_problems_too(user, refused):
    refused(user.client.post("/api/sessions", data="{", content_type="application/json"), 422, "JSON")
    refused(user.client.post("/api/datasets"), 422, "`file`")
    refused(user.ask("GET", "sessions/unknown/iterations/0"), 404, "session")
    refused(user.ask("PUT", "sessions"), 405)
