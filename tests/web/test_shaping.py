import io
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lloydlab import cluster
from tests.orders import orders

ORDERS = orders()


@pytest.fixture
def dataset(user):
    return user.upload(ORDERS.to_csv(index=False), name="orders.csv")


def rows_of(user, session):
    return pd.read_csv(io.BytesIO(user.ask("GET", f"sessions/{session}/export.csv").data))


def test_a_rollup_is_a_dataset_that_outlives_the_orders_and_can_be_made_again(user, dataset):
    assert user.get(f"datasets/{dataset}")["repeats"] == {"column": "customer_id", "n_values": 297}
    response = user.ask("POST", f"datasets/{dataset}/rollups", {"by": "customer_id"})
    rolled = response.json
    assert (response.status_code, rolled["n_rows"], rolled["per"], rolled["repeats"]) == (201, 297, "customer_id", None)
    assert "counted to 2023-12-31" in rolled["rollup_line"]
    assert user.post(f"datasets/{dataset}/rollups", {"by": "customer_id"})["id"] == rolled["id"]
    assert user.post(f"datasets/{rolled['id']}/rollups")["id"] == dataset

    user.call("DELETE", f"datasets/{dataset}")
    assert np.array_equal(
        rows_of(user, user.session(rolled["id"])).cluster - 1, cluster(ORDERS, 3, per="customer_id").labels
    )
    body = {"by": "country", "measures": [{"how": "count"}, {"column": "amount", "how": "max", "name": "top"}]}
    again = user.post(f"datasets/{rolled['id']}/rollups", body)
    assert [column["name"] for column in again["columns"]] == ["country", "count", "top"]
    assert user.post(f"datasets/{again['id']}/rollups")["n_rows"] == len(ORDERS)


def test_a_session_assigns_new_orders(user, dataset):
    session = user.session(user.post(f"datasets/{dataset}/rollups", {"by": "customer_id"})["id"])
    summary = user.send(ORDERS.to_csv(index=False), path="assignments", session_id=session).json
    assert [each["size"] for each in summary["clusters"]] == user.last(session)["sizes"]


def test_the_rows_that_a_filter_would_leave_are_counted(user, dataset, refused):
    session = user.session(dataset, exclude_rows=list(range(100)))
    where = [{"column": "country", "op": "in", "value": ["UK", "US"]}, {"column": "amount", "op": "<", "value": 30}]
    n_left = len(ORDERS[100:].query("country in ['UK', 'US'] and amount < 30"))
    assert user.post(f"sessions/{session}/row-count", {"where": where}) == {"n_rows": 2000, "n_left": n_left}
    assert user.get(f"sessions/{session}/levels?column=country&search=u")[0]["level"] == "UK"
    refused(user.ask("POST", "sessions", {"dataset_id": dataset, "weights": {"amount": -2}}), 422, "negative")
    elbow = user.ended(user.post(f"datasets/{dataset}/elbow", {"where": where, "k_max": 3, "scale": "standard"}))
    assert elbow["result"]["costs"][0] == pytest.approx(
        2 * len(ORDERS.query("country in ['UK', 'US'] and amount < 30"))
    )


@pytest.mark.parametrize("n_chosen", [500, 2500])
def test_the_command_gives_a_shaped_session_again(user, lloydlab, tmp_path, monkeypatch, n_chosen):
    monkeypatch.chdir(tmp_path)
    orders(20_000, 4000).to_csv("orders.csv", index=False)
    dataset = user.upload(Path("orders.csv").read_bytes(), name="orders.csv")
    measures = ["days_since_last(date)", "n=count", "spend=sum(amount) over department", "first(country)"]
    body = {"by": "customer_id", "measures": measures, "where_before": ["items < 7"], "as_of": "2024-01-05"}
    rolled = user.post(f"datasets/{dataset}/rollups", body)["id"]
    user.call("PATCH", f"datasets/{rolled}", {"name": "My customers"})
    session = user.session(
        rolled,
        derived=[{"how": "shares", "columns": ["spend: Food", "spend: Toys"]}],
        where=[
            {"column": "country", "op": "not_in", "value": ["Côte d'Ivoire"]},
            {"column": "n", "op": ">", "value": 1},
        ],
        weights={"n": 2.5},
        fill={"spend: Food share": 0.5, "spend: Toys share": "drop"},
        no_log=["n"],
        exclude_rows=[1, 2],
        only_rows=list(range(n_chosen)),
    )
    Path("set-aside.txt").write_bytes(user.ask("GET", f"sessions/{session}/set-aside.txt").data)
    words = shlex.split(user.get(f"sessions/{session}/command")["command"])
    assert ("@set-aside.txt" in words) == (n_chosen > 2000)
    lloydlab(*words[1:])
    assert Path(words[-1]).read_bytes() == user.ask("GET", f"sessions/{session}/export.csv").data
