"""Shaping a table in Chromium: a roll-up, filters, rows set aside, derived columns and a column's own settings."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.live import until
from tests.orders import orders


@pytest.fixture
def opened(bench, customers):
    return bench.upload(Path("customers.csv").read_bytes())


def test_orders_become_named_segments_of_customers(bench):
    bench.upload(orders().to_csv(index=False), "orders.csv").press("One row for each customer_id")
    bench.says("Days since the last are counted to 2023-12-31.", "#notices")
    bench.press("Change the measures")
    bench.press("Add a measure")
    bench.field("Spread over").last.select_option("department")
    bench.field("Name").last.fill("spend")
    bench.press("Roll up")
    bench.says("spend: Toys", "#columns")
    bench.drawn().view("Segments")
    bench.page.get_by_label("Outcome").first.select_option("total amount")
    bench.says("% of customers, ", "#clusters")
    bench.press("Suggest names")
    until(lambda: bench.api()["cluster_names"] == bench.names() != ["Cluster 1", "Cluster 2", "Cluster 3"])
    bench.press("Download")
    rows = pd.read_csv(io.BytesIO(bench.download("link", "Rows with their clusters (CSV)")))
    assert (len(rows), set(rows.cluster_name)) == (297, set(bench.names()))
    bench.press("Close")
    bench.press("Change the measures")
    bench.press("Back to the file's own rows")
    bench.says("2,000 rows", "#reading")


def test_a_filter_counts_its_rows_as_it_is_written(opened, customers):
    opened.page.click("#rows")
    opened.field("Value").fill("lots")
    opened.says("that column holds numbers", "#dialog")
    opened.field("Value").fill("1")
    opened.says("0 of 300 rows left", "#dialog")
    opened.press("Apply")
    opened.says("No row meets the filter “spend < 1”", "#dialog")
    opened.field("Value").fill("500")
    opened.press("Add a filter")
    opened.field("Column").last.select_option("plan")
    opened.page.get_by_role("checkbox", name="free").check()
    n_left = len(customers.query("spend < 500 and plan == 'free'"))
    opened.says(f"{n_left} of 300 rows left", "#dialog")
    opened.press("Apply")
    opened.says(f"{n_left} left", "#rows")
    until(lambda: sum(opened.sizes()) == n_left)


@pytest.mark.parametrize("by_touch", [False, True])
def test_a_clicked_point_shows_its_row_which_can_be_set_aside_and_put_back(visit, customers, by_touch):
    bench = visit(has_touch=by_touch).upload(Path("customers.csv").read_bytes())
    bench.view("Segments")
    until(lambda: bench.traces()["Cluster 1"]["type"] == "scatter")
    x = {n: bench.traces()[f"Cluster {n + 1}"]["x"] for n in range(3)}
    cluster = max(x, key=lambda n: max(x[n]))
    bench.click_point("#scatter", int(np.argmax(x[cluster])), by_touch, cluster)
    row = int(bench.page.inner_text("#picked h2").split()[1]) - 1
    assert row == customers.spend.idxmax()
    bench.says(customers.id[row], "#picked")
    bench.press("Set aside, and fit again")
    bench.in_use("exclude_rows", [row])
    bench.page.click("#rows")
    bench.press("List them")
    bench.says("1–1 of 1", "#panel")
    bench.press(f"Put back: row {row + 1}")
    bench.in_use("exclude_rows", [])


def test_a_cluster_can_be_split_further_or_set_aside(opened):
    opened.view("Segments")
    members = opened.api("/members?cluster=1")
    opened.press("More for cluster 2")
    opened.press("Cluster only these rows")
    opened.in_use("only_rows", members)
    opened.page.go_back()
    opened.says("All", "#rows")
    opened.press("More for cluster 2")
    opened.press("Set these rows aside")
    opened.in_use("exclude_rows", members)
    opened.page.click("#rows")
    opened.press("Put all back")
    opened.in_use("exclude_rows", [])


def test_a_column_has_its_own_log_weight_and_blanks(opened):
    opened.press("Settings of spend")
    opened.field("Logarithm").select_option("Yes")
    opened.field("Weight").fill("3")
    opened.field("Blanks").select_option("Use a number")
    opened.field("The number").fill("250")
    opened.press("Apply")
    opened.says("log, × 3", "#columns")
    assert [opened.api()[name] for name in ("log", "weights", "fill")] == [["spend"], {"spend": 3}, {"spend": 250}]


def test_a_derived_column_takes_the_place_of_its_parts_until_it_is_removed(opened):
    opened.press("Add a column")
    opened.field("Formula").select_option("Ratio")
    opened.press("Add")
    opened.in_use("features", ["noise", "spend per visits"])
    opened.press("Settings of spend per visits")
    opened.says("It is “spend” divided by “visits”.", "#dialog")
    opened.press("Remove this column")
    opened.in_use("features", ["spend", "visits", "noise"])


def test_a_wide_table_can_list_only_its_chosen_columns(bench):
    frame = pd.DataFrame({f"x{j}": [(i * (j + 3)) % 17 / 2 for i in range(30)] for j in range(12)})
    bench.upload(frame.assign(**{f"same{j}": 1 for j in range(12)}).to_csv(index=False))
    bench.page.get_by_label("Only chosen").check()
    expect(bench.page.locator(".column")).to_have_count(12)


def test_a_rollup_leaves_out_what_was_set_aside_and_new_measures_keep_the_run(bench):
    bench.upload(orders().to_csv(index=False), "orders.csv").tab("Rows")
    bench.press("Set aside: row 1")
    bench.in_use("exclude_rows", [0])
    bench.press("One row for each customer_id")
    bench.says("Rolled 1,999 rows up", "#notices")
    bench.drawn().press("One cluster more")
    bench.in_use("k", 4)
    bench.press("Suggest names")
    names = until(lambda: bench.api()["naming"] and bench.api()["cluster_names"])
    bench.press("Change the measures")
    bench.field("Without the 1 row set aside").uncheck()
    bench.press("Add a measure")
    bench.press("Roll up")
    bench.says("Rolled 2,000 rows up", "#notices")
    assert "max amount" in bench.drawn().api()["features"]
    assert len(set(bench.names()) & set(names)) >= 3


def test_a_derived_column_that_another_uses_stays_and_a_removed_one_ticks_nothing_new(opened):
    for formula in "Years since", "Ratio":
        opened.press("Add a column")
        opened.field("Formula").select_option(formula)
        if formula == "Ratio":
            opened.field("By").select_option("years since joined")
        opened.press("Add")
        expect(opened.page.locator("#dialog")).to_be_hidden()
    opened.press("Settings of years since joined")
    opened.press("Remove this column")
    opened.says("“spend per years since joined” is made from it", "#dialog")
    opened.press("Close")
    for name in "spend per years since joined", "years since joined":
        opened.press(f"Settings of {name}")
        opened.press("Remove this column")
        expect(opened.page.locator("#dialog")).to_be_hidden()
    opened.in_use("features", ["spend", "visits", "noise"])
