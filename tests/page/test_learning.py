import re

import pytest
from playwright.sync_api import expect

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
        until(lambda: isinstance(init := bench.api()["init"], list) and init[index] == pytest.approx([x, y], abs=0.1))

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
    bench.open(f"/sessions/{session['id']}?iteration=1").says("Cluster 2 had no rows")


def test_the_search_tells_how_stuck_the_start_was_and_who_jumped(bench):
    bench.open("/samples/bad-start").press("Finish")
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
    bench.says("above the best found")
    expect(bench.page.locator("#searching")).to_be_hidden()
