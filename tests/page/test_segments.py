"""The Segments view in Chromium, and what it hands over."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.databases import in_sqlite
from tests.live import until


@pytest.fixture
def segments(bench, customers):
    bench.upload(Path("customers.csv").read_bytes(), "customers.csv").view("Segments")
    until(lambda: "Trails" not in bench.traces())
    return bench


def test_it_shows_the_finished_run_and_nothing_of_the_steps_which_wait_where_they_were(bench):
    bench.open("/samples/bad-start").press("Next iteration")
    bench.says("Iteration 1")
    bench.view("Segments")
    until(lambda: bench.sizes() == bench.api("/iterations/999")["sizes"])
    assert not {"Trails", "Centroids"} & set(bench.traces())
    for selector in "#next", "#init", "#seed", "#story", "#costs":
        expect(bench.page.locator(selector)).to_be_hidden()
    bench.page.reload()
    bench.drawn().view("Steps")
    bench.says("Iteration 1")


def test_a_row_that_is_found_lights_up_and_any_column_colours_the_plot(segments, customers):
    segments.page.get_by_label("X axis").select_option("PC1")
    segments.says("PC1: more ", "#caption")
    segments.tab("Rows")
    segments.page.get_by_label("Search the rows").fill("00017")
    segments.says("1–1 of 1", "#panel")
    place = until(lambda: segments.traces().get("Found"))
    own = segments.traces()[f"Cluster {segments.api('/rows/17')['rows'][0]['cluster'] + 1}"]
    assert np.hypot(np.subtract(own["x"], place["x"]), np.subtract(own["y"], place["y"])).min() < 1e-9
    segments.page.get_by_label("Colour by").select_option("plan")
    segments.says("gold", "#legend")
    until(lambda: len(segments.traces().get("gold", {}).get("x", [])) == (customers.plan == "gold").sum())


def test_points_are_named_where_there_is_room(bench):
    rng = np.random.default_rng(0)
    names = ["".join(rng.choice(list("abcdefgh"), 9)) for _ in range(150)]
    bench.upload(
        pd.DataFrame({"town": names, "a": rng.normal(size=150), "b": rng.normal(size=150)}).to_csv(index=False)
    )
    bench.view("Segments")
    until(lambda: "Trails" not in bench.traces())
    boxes = bench.page.locator("#scatter .textpoint text").evaluate_all(
        "all => all.map((t) => t.getBoundingClientRect().toJSON())"
    )
    assert 5 < len(boxes) < 150
    crossing = [
        (a, b)
        for a in boxes
        for b in boxes
        if max(a["left"], b["left"]) < min(a["right"], b["right"]) - 2 and abs(a["y"] - b["y"]) < 10
    ]
    assert len(crossing) == len(boxes)  # Each crosses only itself.


def test_compare_takes_whole_numbers_and_shows_another_sessions_names(bench, customers):
    bench.upload(customers.assign(rooms=1 + customers.index % 4).to_csv(index=False))
    bench.page.get_by_label("Name of cluster 1").fill("Regulars")
    bench.page.keyboard.press("Enter")
    until(lambda: bench.api()["cluster_names"][0] == "Regulars")
    bench.page.get_by_label("Clusters (K)").fill("5")
    bench.page.keyboard.press("Enter")
    bench.in_use("k", 5)
    bench.tab("Compare")
    header = bench.page.get_by_label("Cross-table").locator("th")
    bench.page.get_by_label("Compare with").select_option("rooms")
    expect(header).to_have_text(["Cluster", "1", "2", "3", "4"])
    bench.page.get_by_label("Compare with").select_option(
        index=bench.page.get_by_label("Compare with").locator("option").count() - 1
    )
    expect(header).to_have_text(["Cluster", "Regulars", "Cluster 2", "Cluster 3"])


def test_the_slide_has_a_title_names_sizes_and_the_outcome(segments):
    segments.page.get_by_label("Name of cluster 1").fill("Big <b>spenders</b> & friends")
    segments.page.get_by_label("Outcome").first.select_option("spend")
    segments.page.get_by_label("Name of cluster 1").blur()
    until(lambda: segments.api()["cluster_names"][0].startswith("Big"))
    segments.says("of spend", "#clusters")
    segments.press("Picture for a slide")
    assert segments.download("button", "Save as PNG").startswith(b"\x89PNG")
    picture = segments.download("button", "Save as SVG").decode()
    size = segments.api("/iterations/999")["sizes"][0]
    for words in "3 segments of 300 rows", "Big &#60;b&#62;spenders", f"{size} rows (", "% of spend", ">visits<":
        assert words in picture


def test_a_saved_chart_has_its_title_and_axis_labels(segments):
    segments.tab("Profiles")
    segments.page.locator("#panel").get_by_role("button", name="Table or image").first.click()
    picture = segments.download("button", "Save as SVG").decode()
    assert [words in picture for words in (">Means by cluster<", ">Cluster<", ">Column<")] == [True] * 3


def test_the_dialogs_sql_runs(segments, customers):
    segments.press("Download")
    segments.press("SQL")
    segments.says('FROM "customers"', "#dialog")
    found = in_sqlite(customers, "customers", segments.download("link", "Download").decode())
    assert found.cluster.value_counts().sort_index().tolist() == segments.api("/iterations/999")["sizes"]


def test_the_command_follows_the_iteration_and_a_download_is_asked_for_once(bench, customers, lloydlab):
    bench.upload(Path("customers.csv").read_bytes(), "customers.csv")
    bench.page.request.patch(f"/api/datasets/{bench.api()['dataset_id']}", data={"name": "Renamed"})
    bench.page.reload()
    bench.drawn().press("Download")
    bench.page.get_by_label("Use iteration 0").check()
    bench.says("--iteration 0", "#dialog")
    asked = []
    bench.page.context.on("request", lambda request: "export.csv" in request.url and asked.append(request))
    rows = bench.download("link", "Rows with their clusters (CSV)")
    words = shlex.split(bench.page.inner_text("#dialog pre"))
    lloydlab(*words[1:])
    assert (Path(words[-1]).read_bytes(), len(asked)) == (rows, 1)


def test_assign_counts_the_rows_left_out_and_takes_a_mended_file(segments, customers):
    segments.page.click("#rows")
    segments.field("Value").fill("500")
    segments.press("Apply")
    segments.says(" left", "#rows")
    segments.tab("Assign a new file")
    segments.says("the finished run", "#panel")
    customers.drop(columns="visits").to_csv("new.csv", index=False)
    segments.page.get_by_label("New file", exact=True).set_input_files("new.csv")
    segments.says("lacks the column “visits”", "#panel")
    assert (
        segments.page.get_by_label("New file", exact=True).input_value() == ""
    )  # Or the browser would ignore the same choice.
    customers.to_csv("new.csv", index=False)
    segments.page.get_by_label("New file", exact=True).set_input_files("new.csv")
    n_kept = (customers.spend < 500).sum()
    segments.says(f"{n_kept} of 300 rows assigned, and {300 - n_kept} left out.", "#panel")
