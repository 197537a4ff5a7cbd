import numpy as np
import pandas as pd
import pytest

from lloydlab import LloydlabError, Model, assign, cluster
from lloydlab.settings.shaping import RollupSettings
from lloydlab.tables import from_frame, roll_up
from lloydlab.tables.prepare.repeats import Repeats, repeats
from tests.orders import orders

ORDERS = orders()


def rolled(frame=ORDERS, by="customer_id", **settings):
    table = roll_up(from_frame(frame), RollupSettings.of({"by": by, **settings}))
    columns = {
        c.name: table.cells(c.name).to_pylist() if c.mean is None else table.numbers(c.name)
        for c in table.summary.columns
    }
    return pd.DataFrame(columns).set_index(by), table


def assert_same(found, expected):
    assert list(found.index) == list(expected.index)
    np.testing.assert_allclose(found.to_numpy(float), expected.to_numpy(float), rtol=1e-12)


def test_the_usual_measures_are_recency_frequency_and_each_amount():
    found, table = rolled()
    groups = ORDERS.groupby("customer_id")
    expected = pd.DataFrame(
        {
            "days since last date": (ORDERS.date.max() - groups.date.max()).dt.days,
            "count": groups.size(),
            "total items": groups["items"].sum(),
            "mean items": groups["items"].mean(),
            "total amount": groups.amount.sum(),
            "mean amount": groups.amount.mean(),
        }
    )
    assert table.selected == list(expected)
    assert_same(found[table.selected], expected)
    assert found.country.to_dict() == groups.country.first().to_dict()  # It describes the customer, so it is kept.


@pytest.mark.parametrize("how", ["count", "sum", "mean", "min", "max", "n_distinct"])
@pytest.mark.parametrize("over", [None, "department"])
def test_each_measure_equals_pandas(how, over):
    found, _ = rolled(measures=[{"column": "amount", "how": how, "over": over, "name": "m"}])
    expected = ORDERS.groupby(["customer_id", *filter(None, [over])]).amount.agg(how.replace("n_distinct", "nunique"))
    if over:
        expected = expected.unstack(fill_value=0 if how in ("count", "sum", "n_distinct") else None)
        assert list(found) == ["m: Food", "m: Home & garden", "m: Toys"]
    assert_same(found, pd.DataFrame(expected))


@pytest.mark.parametrize(
    "keys",
    [
        np.arange(40) % 7,
        10**12 * (np.arange(40) % 7),
        2**60 + np.arange(40) % 7,
        np.where(np.arange(40) % 9, np.arange(40) % 7 / 2, np.nan),
        [f"c{n % 7}" if n % 9 else None for n in range(40)],
    ],
    ids=["small", "far apart", "too long for a float", "fractions and blanks", "text and blanks"],
)
def test_any_kind_of_key_groups_as_in_pandas(keys):
    frame = pd.DataFrame({"key": keys, "x": np.arange(40.0) ** 2})
    found, table = rolled(frame, "key", measures=["sum(x)"])
    assert found["total x"].to_dict() == frame.groupby("key").x.sum().to_dict()
    assert bool(table.summary.warnings) == frame.key.hasnans


def test_rows_are_filtered_first_and_days_count_to_the_day_given():
    measures = ["days_since_last(date)", "n_distinct(department)", "max(date)"]
    found, table = rolled(measures=measures, where_before=["amount > 30"], as_of="2024-02-01")
    groups = ORDERS[ORDERS.amount > 30].groupby("customer_id")
    last = groups.date.max()
    expected = [
        (pd.Timestamp("2024-02-01") - last).dt.days,
        groups.department.nunique(),
        (last - pd.Timestamp(0)).dt.days,
    ]
    assert_same(found, pd.concat(expected, axis=1))
    assert table.column("max date").kind == "date"


def test_a_sum_of_prices_reads_as_a_price():
    _, table = rolled(pd.DataFrame({"id": [1, 1, 2], "price": [0.1, 0.2, 5]}), "id", measures=["sum(price)"])
    assert table.cells("total price").to_pylist() == [0.3, 5]


def test_a_saved_model_rolls_new_orders_up_as_it_did_its_own(tmp_path):
    measures = ["days_since_last(date)", "count", "sum(amount) over department"]
    result = cluster(ORDERS, 3, per="customer_id", measures=measures)
    assert "counted to 2023-12-31" in result.warnings[0]
    result.save(tmp_path / "model.json")
    model = Model.load(tmp_path / "model.json")
    assert np.array_equal(assign(model, ORDERS.sample(frac=1, random_state=0)).labels, result.labels)

    # One customer who bought only food, and not lately: the other columns and the day are the model's.
    few = ORDERS.query("customer_id == '00005' and department == 'Food' and date < '2023-06-01'")
    table = assign(model, few).labelled.table
    assert table.numbers("days since last date") == (ORDERS.date.max() - few.date.max()).days
    assert table.numbers("total amount: Toys") == 0

    later = assign(model, orders(seed=1, start="2023-02-01")).summary
    assert "counted to 2024-01-31" in later.warnings[0]
    assert "cover 31 days" in " ".join(assign(model, ORDERS[ORDERS.date.dt.month == 12]).summary.warnings)


def test_a_saved_model_also_takes_rows_that_are_rolled_up_already(tmp_path):
    result = cluster(ORDERS, 3, per="customer_id")
    result.save(tmp_path / "customers.csv")
    assert np.array_equal(assign(result.model, tmp_path / "customers.csv").labels, result.labels)
    with pytest.raises(LloydlabError, match="lacks the column “amount”"):
        assign(result.model, ORDERS.drop(columns="amount"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"per": "customer"}, "no column “customer”"),
        ({"measures": ["count"]}, "needs the column whose values become the rows"),
        ({"per": "customer_id", "measures": ["sum(country)"]}, "“country” holds no numbers"),
        ({"per": "customer_id", "measures": ["days_since_last(items)"]}, "“items” holds no dates"),
        ({"per": "customer_id", "measures": ["sum"]}, "sum has no column"),
        ({"per": "customer_id", "measures": ["median(items)"]}, "how is 'median'"),
        ({"per": "customer_id", "measures": ["a=count", "a=sum(items)"]}, "Two columns would be named “a”"),
        ({"per": "customer_id", "as_of": "2023-06-01"}, "the dates run to 2023-12-31"),
    ],
)
def test_a_mistake_is_named(settings, message):
    with pytest.raises(LloydlabError, match=message):
        cluster(ORDERS, 2, **settings)


def test_an_id_that_repeats_is_pointed_out():
    assert repeats(from_frame(ORDERS)) == Repeats("customer_id", ORDERS.customer_id.nunique())
    assert "“customer_id” repeats" in cluster(ORDERS, 2).warnings[0]
    assert repeats(from_frame(ORDERS.drop_duplicates("customer_id").assign(store_id=lambda f: f.index % 20))) is None
    assert repeats(from_frame(ORDERS.rename(columns={"customer_id": "zip"}))) is None


def test_blanks_neither_hide_an_amount_nor_lose_what_describes_the_customer():
    n = np.arange(len(ORDERS))
    frame = ORDERS.assign(
        age=np.where(n % 3, 20 + ORDERS.customer_id.astype(int) % 50, np.nan),
        shipping=np.where(n % 4, np.nan, 4.99),
        discount=np.where(ORDERS.groupby("customer_id").cumcount() % 4 == 1, n % 7 + 0.5, np.nan),
    )
    groups = frame.groupby("customer_id")
    expected = pd.concat([groups.age.first(), groups.shipping.sum(), groups.discount.sum()], axis=1)
    assert_same(rolled(frame)[0][["age", "total shipping", "total discount"]], expected)


def test_rows_set_aside_are_not_rolled_up_and_a_later_day_is_no_longer_history():
    found, _ = rolled(measures=["count"], exclude_before=[0, 1])
    assert found["count"].to_dict() == ORDERS[2:].groupby("customer_id").size().to_dict()
    model = cluster(ORDERS, 2, per="customer_id", as_of="2025-06-30", exclude_before=[1999]).model
    assert "cover" not in " ".join(assign(model, ORDERS[:500]).summary.warnings)
