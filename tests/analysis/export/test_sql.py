"""The SQL, run in three real databases, gives each row the cluster that `assign` does."""

import warnings

import numpy as np
import pandas as pd
import pytest
import sqlglot

from lloydlab import LloydlabError, Model, assign, cluster
from tests import databases
from tests.orders import orders

ODD = 'it\'s "a" `b` [c]; -- \\ :x %s\n$1 ?'


@pytest.fixture(scope="module", params=["sqlite", "duckdb", "postgres"])
def database(request):
    if request.param != "postgres":
        yield request.param, getattr(databases, f"in_{request.param}")
    elif programs := databases.postgres_programs():
        with databases.postgres(programs) as run:
            yield "postgres", run
    else:
        warnings.warn("THE SQL WAS NOT RUN IN POSTGRESQL: install it.", stacklevel=1)
        pytest.skip("PostgreSQL is not installed.")


def people(seed, n=600):
    rng = np.random.default_rng(seed)
    joined = pd.Timestamp("1995-01-01") + pd.to_timedelta(rng.integers(9000, size=n), "D")
    frame = pd.DataFrame(
        {
            "id": np.arange(n),
            "income": rng.lognormal(10, 1.3, n).round(2),
            "balance": rng.standard_t(2, n).round(3),
            "visits": rng.poisson(2, n),
            "age": np.where(rng.random(n) < 0.05, -99, rng.integers(18, 80, n)),
            "born": rng.integers(1940, 2005, n),
            "plan": rng.choice(["free", " gold", ODD, "Ünï", f"rare{seed}"], n, p=[0.4, 0.3, 0.2, 0.095, 0.005]),
            "region": rng.integers(1, 4, n).astype(float),
            "size": rng.choice(["Low", "medium", "High", "HIGH"], n),
            "is_new": rng.random(n) < 0.3,
            "joined": joined,
            "typed": [f"{day.day}/{day.month}/{day.year % 100:02}" for day in joined],
            "american": joined.strftime("%m-%d-%Y 18:30"),
            "compact": joined.strftime("%Y%m%d").astype(int),
            "created": joined.astype("M8[s]").astype(int),
            "vector": [str(each) for each in rng.normal(size=(n, 8)).round(3).tolist()],
            ODD: rng.normal(size=n).round(4),
        }
    )
    for name in "income", "plan", "region", "joined", "size":
        frame[name] = frame[name].mask(rng.random(n) < 0.04)
    return frame


CASES = {
    "automatic": {},
    "stated": {"scale": "robust", "log": ["income", "balance"], "clip": True, "blanks": "zero", "k": 7},
    "categories": {"features": ["plan", "region", "size", "is_new", ODD], "weights": {"plan": 3, ODD: 0.5}},
    "dropped": {"features": ["plan", "income", "age"], "blanks": "drop", "fill": {"age": "mean"}},
    "dates": {"features": ["joined", "typed", "american", "compact", "created"], "k": 12},
    "vectors": {"features": ["vector", "visits"]},
    "cosine": {"features": ["vector", "visits"], "distance": "cosine"},
    "zeros": {"features": ["visits", "r"], "distance": "cosine", "derived": ["r=ratio(visits,age)"], "k": 3},
    "one cluster": {"k": 1},
    "filters": {
        "where": [
            {"column": "plan", "op": "not_in", "value": [ODD, "Ünï"]},
            *("income < 90000", "visits != 3", "age not_blank", "typed >= 1997-03-01", "american <= 2018-01-01"),
            *("size > low", "region in 1,2", "is_new == false"),
        ]
    },
    "derived": {
        "derived": [
            *("sum(income,age)", "m=mean(income,balance,visits)", "r=ratio(born,visits)", "shares(visits,age)"),
            *("years_since(joined)", "years_since(born)", "again=ratio(r,m)"),
        ],
        "where": ["r not_blank"],
    },
}


def assert_agrees(database, model, frame, key, path, table="people"):
    dialect, run = database
    frame.to_csv(path, index=False)
    assigned = assign(model, path)
    keys = assigned.labelled.table.cells(key).to_pylist()
    found = run(frame, table, model.to_sql(table, dialect))
    found = found.set_index(found[key].astype(str)).loc[keys]
    assert found.cluster.astype(float).fillna(0).tolist() == (assigned.labels + 1).tolist()
    assert found.cluster_name.fillna("").tolist() == [[*model.names, ""][label] for label in assigned.labels]
    return found


@pytest.mark.parametrize("case", CASES)
def test_new_rows_get_the_clusters_that_assign_gives(database, case, tmp_path):
    people(0).to_csv(tmp_path / "fitted.csv", index=False)
    result = cluster(tmp_path / "fitted.csv", **{"k": 5} | CASES[case]).named(ODD)
    new = people(1).assign(extra=1)
    found = assert_agrees(
        database, Model.from_json(result.model.to_json()), new, "id", tmp_path / "new.csv", ODD.replace("\n", "")
    )
    assert list(found) == [*new, "cluster", "cluster_name"]
    assert found.cluster.nunique() == result.k


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"measures": ["count", "sum(amount) over department", "min(amount)", "max(date)", "n_distinct(department)"]},
        {
            "where_before": ["items > 1"],
            "where": ["count > 1"],
            "features": ["days since last date", "count", "country"],
        },
    ],
    ids=["usual", "spread", "filtered"],
)
def test_orders_are_rolled_up_in_the_database(database, settings, tmp_path):
    model = cluster(orders(), 4, per="customer_id", **settings).model
    new = orders(seed=1, start="2023-02-01")
    new.loc[::40, "department"] = None
    assert_agrees(database, model, new, "customer_id", tmp_path / "new.csv")


def test_a_wide_table_with_many_clusters_is_within_the_databases_limits(database, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 130))).add_prefix("x").assign(id=range(200))
    assert_agrees(database, cluster(frame, 130, search="none").model, frame, "id", tmp_path / "new.csv")


WRITTEN = {
    "dollars": ("amount", "${:,.2f}".format),
    "thousands": ("amount", "{:,.2f}".format),
    "decimal commas": ("amount", lambda x: f"{x:,.2f} €".translate(str.maketrans(",.", ".,"))),
    "percent": ("amount", "{:.1f}%".format),
    "a short hour": ("date", lambda day: f"{day.month}/{day.day}/{day.year} 5:08"),
    "pm": ("date", lambda day: f"{day.month}/{day.day}/{day.year} 05:08 PM"),
}


@pytest.mark.parametrize("way", WRITTEN)
def test_numbers_and_dates_are_read_as_the_file_writes_them(database, way, tmp_path):
    frame, (name, written) = orders().assign(amount=lambda frame: frame.amount * 30), WRITTEN[way]
    typed = frame.assign(**{name: frame[name].map(written, na_action="ignore")})
    typed.to_csv(tmp_path / "typed.csv", index=False)
    model = cluster(tmp_path / "typed.csv", 6, per="customer_id").model
    if (database[0], way) != ("duckdb", "pm"):  # Its own reader makes timestamps of those.
        assert_agrees(database, model, typed, "customer_id", tmp_path / "new.csv")
    found = database[1](frame.round(1 if way == "percent" else 2), "t", model.to_sql("t", database[0]))
    assert found.sort_values("customer_id").cluster.tolist() == (assign(model, typed).labels + 1).tolist()


@pytest.mark.parametrize(
    "written", [lambda n: f"{n}.5K", lambda n: f"{n % 28 + 1:02}-Ock-2023"], ids=["number", "date"]
)
def test_a_cell_that_the_query_cannot_read_stops_it(database, written):
    frame = pd.DataFrame({"x": [written(n).replace("Ock", "Oct") for n in range(40)]})
    query = cluster(frame, 2, features=["x"]).model.to_sql("t", database[0])
    with pytest.raises(Exception, match=r"0\.5K|01-Ock"):
        database[1](pd.DataFrame({"x": [written(0)]}), "t", query)


def test_yes_and_no_are_found_in_a_column_of_booleans(customers):
    frame = customers.assign(
        member=np.where(customers.index % 3, "Yes", "No"), lost=np.where(customers.index % 5, "N", "Y")
    )
    found = cluster(frame, 4, features=["member", "visits"], where=["lost == N"])
    loaded = frame.assign(member=frame.member == "Yes", lost=frame.lost == "Y")
    clusters = databases.in_duckdb(loaded, "t", found.model.to_sql("t", "duckdb")).cluster
    assert clusters.fillna(0).tolist() == (found.labels + 1).tolist()


def test_numbers_that_sqlite_holds_as_text_are_read(customers):
    model = cluster("customers.csv", 3).model
    as_imported = pd.read_csv("customers.csv", dtype=str, keep_default_na=False)
    found = databases.in_sqlite(as_imported, "t", model.to_sql("t", "sqlite"))
    assert np.array_equal(found.cluster - 1, assign(model, "customers.csv").labels)


@pytest.mark.parametrize("dialect", ["mysql", "bigquery", "snowflake", "tsql"])
@pytest.mark.parametrize("case", CASES)
def test_the_other_dialects_parse_as_one_select_that_keeps_names_as_text(dialect, case):
    query = cluster(people(0), **{"k": 3} | CASES[case]).named(ODD).model.to_sql("shop.people", dialect)
    (tree,) = sqlglot.parse(query, dialect)
    assert tree.named_selects[-1] == "cluster_name"
    assert ODD in [literal.name for literal in tree.find_all(sqlglot.exp.Literal)]
    assert [(table.db, table.name) for table in tree.find_all(sqlglot.exp.Table)] == [("shop", "people")]


def test_every_interface_gives_the_same_query(customers, user, lloydlab, refused):
    customers.assign(cluster=1).to_csv("customers.csv", index=False)
    lloydlab("fit", "customers.csv", "-k", 3, "--model", "model.json")
    session = user.session(user.upload(customers.assign(cluster=1).to_csv(index=False)))
    query = user.ask("GET", f"sessions/{session}/model.sql?dialect=postgresql&table=a").text
    assert query == lloydlab("sql", "model.json", "--table=a", "--dialect=postgres").stdout
    assert query == cluster("customers.csv", 3).model.to_sql("a", "postgres")
    assert 'AS "cluster_2"' in query
    refused(user.ask("GET", f"sessions/{session}/model.sql?dialect=oracle"), 422, "dialect is 'oracle'")
    with pytest.raises(LloydlabError, match="not a table's name"):
        Model.load("model.json").to_sql("")
