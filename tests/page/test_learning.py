import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy.spatial.distance import cdist

from lloydlab.resources import folder
from lloydlab.workspace.samples import catalogue
from tests.live import until


def test_half_steps_each_lower_the_cost(bench):
    bench.open("/samples/noise").page.check("#halves")
    start, first = bench.api("/iterations/0"), bench.api("/iterations/1")
    bench.press("Move centroids")
    bench.says("centroids moved")
    until(lambda: bench.traces()["Centroids"]["x"] == pytest.approx([row[0] for row in first["centroids"]]))
    assert bench.sizes() == start["sizes"]
    bench.press("Assign rows")
    until(lambda: bench.sizes() == first["sizes"])
    until(lambda: bench.traces("costs")["Cost"]["y"] == [start["cost"], first["moved_cost"], first["cost"]])
    assert start["cost"] > first["moved_cost"] > first["cost"]


@pytest.mark.parametrize(("motion", "glides"), [("no-preference", True), ("reduce", False)])
def test_centroids_glide_unless_motion_is_reduced(visit, motion, glides):
    bench = visit(reduced_motion=motion).open("/samples/dozen")
    bench.page.evaluate(
        """() => {
            const plot = document.getElementById("scatter");
            window.seen = [];
            plot.on("plotly_react", () => seen.push(plot.data.at(-1).x));
        }"""
    )
    ends = [[row[0] for row in bench.api(f"/iterations/{n}")["centroids"]] for n in (0, 1)]
    bench.press("Next iteration")
    seen = until(lambda: ends[1] in (seen := bench.page.evaluate("() => seen")) and seen)
    assert any(positions not in ends for positions in seen) == glides


def test_centroids_are_placed_dragged_and_removed_by_hand(bench):
    page = bench.open("/samples/dozen").page
    bench.place_by_hand()

    def pixel(x, y):
        script = """([x, y]) => {
            const { _fullLayout: { xaxis, yaxis } } = scatter, box = scatter.getBoundingClientRect();
            return [box.left + xaxis._offset + xaxis.d2p(x), box.top + yaxis._offset + yaxis.d2p(y)];
        }"""
        return page.evaluate(script, [x, y])

    def centroid_is(index, x, y):
        until(
            lambda: (
                isinstance(init := bench.api()["init"], list)
                and init[index:][:1]
                and init[index] == pytest.approx([x, y], abs=0.1)
            )
        )

    page.mouse.click(*pixel(5, 5))
    expect(page.locator(".handle")).to_have_count(4)
    centroid_is(3, 5, 5)
    page.mouse.down()
    page.mouse.move(*pixel(8, 6), steps=3)
    page.mouse.up()
    centroid_is(3, 8, 6)
    page.get_by_role("button", name="Centroid 1").press("Delete")
    expect(page.locator("#k")).to_have_value("3")
    centroid_is(2, 8, 6)


def test_an_emptied_cluster_is_told(bench):
    dataset_id = bench.open("/samples/dozen").api()["dataset_id"]
    settings = {"dataset_id": dataset_id, "k": 2, "init": [[5, 5], [90, 90]]}
    session = bench.page.request.post("/api/sessions", data=settings).json()
    bench.open(f"/sessions/{session['id']}?iteration=1").says("Cluster 2 had no rows, so it restarts")
    session = bench.page.request.post("/api/sessions", data=settings | {"k": 3, "init": [[5, 5], [90, 90], [99, 99]]})
    bench.open(f"/sessions/{session.json()['id']}?iteration=1").says("Clusters 2 and 3 had no rows, so each restarts")


def test_the_search_tells_how_stuck_the_start_was_and_who_jumped(bench):
    bench.open("/samples/bad-start").press("Finish")
    last = bench.api("/iterations/999")["iteration"]
    bench.says(f"Iteration {last - 1} ")
    bench.says("Lloyd's algorithm ends here")
    bench.press("Look for a lower cost")
    expect(bench.page.locator("#story strong")).to_have_text("Search")
    bench.says("Search", "#costs")
    bench.says(re.compile(r"got stuck [\d,]+% above the best found. The search made centroid \d"))
    bench.says("jumped", "#scatter")


def test_a_click_on_a_compared_run_replays_it(bench):
    bench.open("/samples/blobs").tab("Compare starts")
    bench.page.locator("#panel .point").first.wait_for()
    before = bench.page.url
    costs = bench.page.evaluate("() => panel.querySelector('.plot').data[0].x")
    bench.click_point("#panel", costs.index(max(costs)))
    bench.page.wait_for_url(lambda url: url != before)
    n = bench.api("/iterations/999")["iteration"] - 1  # before the search
    assert bench.api(f"/iterations/{n}")["cost"] == pytest.approx(max(costs), rel=0.01)


def test_doubling_shows_its_probes_and_a_small_table_can_be_proved(bench):
    bench.open("/samples/dozen?method=doubling&measure=radius&iteration=99").says("#3", "#elbow")
    bench.tab("Quality")
    bench.press("Prove it")
    bench.says(re.compile("proved optimal", re.IGNORECASE), "#panel")


def test_a_thorough_search_finishes_on_the_page(bench):
    bench.open("/samples/bad-start").page.click("#more summary")
    bench.page.locator("[name=search]").select_option("thorough")
    until(lambda: bench.api()["search"] == "thorough")
    bench.press("Finish")
    bench.press("Look for a lower cost")
    bench.says("above the best found")
    expect(bench.page.locator("#searching")).to_be_hidden()


def test_a_small_table_has_its_points_named_and_an_answer_key(bench):
    page = bench.open("/samples/dozen").page
    assert set(page.locator("#scatter .textpoint").all_text_contents()) == set("ABCDEFGHIJKL")
    bench.press("Next iteration")
    bench.tab("Distances")
    bench.says("Iteration 1: from each row", "#panel")
    rows = pd.read_csv(folder("datasets") / "dozen.csv", index_col=0)
    expected = cdist(rows, bench.api("/iterations/1")["centroids"])
    shown = page.get_by_label("Distances").last.locator("tbody tr").first.locator("td").all_inner_texts()
    assert list(map(float, shown[1:4])) == pytest.approx(expected[0], abs=1e-3)
    key = pd.read_csv(io.BytesIO(bench.download("link", "Download every iteration"))).query("step == 'Iteration 1'")
    assert key.iloc[:, 2:5].to_numpy() == pytest.approx(expected)
    assert key.cluster.tolist() == (expected.argmin(axis=1) + 1).tolist()


def test_every_sample_shows_a_picture_of_its_own_data(bench):
    bench.page.goto("/")
    expect(bench.page.locator(".tile img")).to_have_count(len(catalogue()))
    sources = bench.page.locator(".tile img").evaluate_all("all => all.map((image) => image.src)")
    pictures = {bench.page.request.get(source).text() for source in sources}
    assert len(pictures) == len({sample.file for sample in catalogue().values()})
    bench.page.wait_for_function("() => document.querySelector('.tile img').naturalWidth > 0")
