"""Stepping, the camera and placing centroids: by mouse, by touch, and on a slow server."""

import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.live import until

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
CAMERA = """() => {
    const { eye, center } = scatter._fullLayout.scene._scene.getCamera();
    return [eye, center].flatMap(({ x, y, z }) => [x, y, z]);
}"""
BOXES = "all => all.map((each) => ({ ...each.getBoundingClientRect().toJSON(), html: each.outerHTML.slice(0, 90) }))"


def middle(bench, selector):
    box = bench.page.locator(selector).first.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag_by_touch(bench, x, y):
    device = bench.page.context.new_cdp_session(bench.page)
    for kind, step in [("touchStart", 0), *(("touchMove", step) for step in range(1, 9))]:
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x + 9 * step, "y": y + step}]})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def drag_by_mouse(bench, x, y, to=(120, 30), button="left"):
    bench.page.mouse.move(x, y)
    bench.page.mouse.down(button=button)
    bench.page.mouse.move(x + to[0], y + to[1], steps=8)
    bench.page.mouse.up(button=button)


DRAGS = {
    "by touch": drag_by_touch,
    "released outside": lambda bench, x, y: drag_by_mouse(bench, x, y, (480, 20)),
    "a pan": lambda bench, x, y: drag_by_mouse(bench, x, y, (60, 40), "right"),
}


@pytest.mark.parametrize("drag", DRAGS)
def test_the_camera_outlasts_a_step_and_a_reload_and_back_restores_the_one_before(visit, drag):
    bench = visit(**PHONE if drag == "by touch" else {}).open("/samples/students")
    page, first = bench.page, bench.page.evaluate(CAMERA)
    bench.press("Next iteration")
    until(lambda: bench.sizes() == bench.api("/iterations/1")["sizes"])
    # For half a second after a redraw, Plotly holds its camera upright and ignores a drag.
    page.wait_for_function("() => scatter._fullLayout.scene._scene.camera.view.lastT() <= performance.now()")
    DRAGS[drag](bench, *middle(bench, "#scatter"))
    page.wait_for_url(re.compile("camera="))
    moved = page.evaluate(CAMERA)
    assert moved != pytest.approx(first, abs=0.05)
    expect(page.locator("#picked")).to_be_empty()
    bench.press("Next iteration")
    until(lambda: bench.sizes() == bench.api("/iterations/2")["sizes"])
    assert page.evaluate(CAMERA) == pytest.approx(moved, abs=0.02)
    page.reload()
    assert bench.drawn().page.evaluate(CAMERA) == pytest.approx(moved, abs=0.02)
    page.evaluate("history.go(-2)")
    bench.says("Iteration 0")
    until(lambda: page.evaluate(CAMERA) == pytest.approx(first, abs=0.02))


@pytest.mark.parametrize("options", [PHONE, {}], ids=["phone", "laptop"])
def test_the_controls_never_move_through_a_whole_run(visit, options):
    bench = visit(**options).open("/samples/bad-start")
    bench.page.locator("#next").scroll_into_view_if_needed()
    place, last = middle(bench, "#next"), bench.api("/iterations/999")["iteration"]
    for n in range(1, last + 1):
        (bench.page.touchscreen.tap if options else bench.page.mouse.click)(*place)
        bench.says("Search ·" if n == last else f"Iteration {n} ·")
        assert middle(bench, "#next") == place
        assert bench.page.evaluate("() => telling.scrollHeight <= telling.clientHeight")


def test_on_a_phone_every_target_is_44_pixels_and_no_card_scrolls_or_overflows(visit):
    bench = visit(**PHONE).open("/samples/penguins")
    bench.page.fill("#k", "9")
    bench.page.keyboard.press("Enter")
    bench.says("group", "#verdict")
    targets = bench.page.locator(
        "button, select, summary, textarea, label:has([type=checkbox]), input:not([type=checkbox])"
    )
    for view in "Steps", "Segments":
        bench.view(view)
        boxes = targets.filter(visible=True).evaluate_all(BOXES)
        assert [box["html"] for box in boxes if min(box["width"], box["height"]) < 44] == []
        cards = bench.page.locator(".bench > .card:visible, #clusters")
        sizes = cards.evaluate_all("all => all.map((c) => [c.id, c.scrollHeight - c.clientHeight, c.clientWidth])")
        assert [name for name, hidden, width in sizes if hidden > 1 or width < 350] == []


@pytest.fixture
def placing(bench):
    bench.open("/samples/dozen").place_by_hand()
    return bench


def test_one_tap_adds_one_centroid(visit):
    bench = visit(**PHONE).open("/samples/dozen")
    bench.place_by_hand()
    bench.page.touchscreen.tap(*middle(bench, "#scatter"))
    bench.in_use("k", 4)
    bench.press("Next iteration")
    bench.says("Iteration 1")
    expect(bench.page.locator(".handle")).to_have_count(4)


def test_every_arrow_press_counts_and_together_they_store_one_session(placing):
    def n_sessions():
        return len(placing.page.request.get(f"/api/datasets/{placing.api()['dataset_id']}/sessions").json())

    index = min(range(3), key=lambda index: placing.traces()["Centroids"]["x"][index])
    handle, start = placing.page.locator(".handle").nth(index), placing.traces()["Centroids"]["x"][index]
    per_press = 12 / placing.page.evaluate("() => scatter._fullLayout.xaxis._m")
    for n_presses, total in (10, 10), (1, 11), (1, 12):
        for _ in range(n_presses):
            handle.press("ArrowRight")
        moved = pytest.approx(start + total * per_press, abs=per_press / 4)
        until(lambda: placing.traces()["Centroids"]["x"][index] == moved)  # noqa: B023
    until(lambda: n_sessions() == 2)


def test_two_quick_removals_on_a_slow_server_take_the_two_that_were_meant(placing):
    page, held = placing.page, []
    kept = placing.api("/iterations/0")["centroids"][1]
    last = page.locator(".handle").last.bounding_box()
    page.route("**/placements", lambda route: held.append(route), times=1)
    page.locator(".handle").first.dblclick()
    until(lambda: placing.traces() and held)
    page.mouse.dblclick(last["x"] + last["width"] / 2, last["y"] + last["height"] / 2)
    held[0].continue_()
    placing.in_use("k", 1)
    assert placing.api()["init"] == [pytest.approx(kept)]


def test_moving_one_centroid_leaves_the_others_where_they_were_beside_a_category(bench):
    bench.open("/samples/penguins").page.get_by_role("checkbox", name="sex").check()
    until(lambda: "sex" in bench.api()["features"])
    bench.press("Finish")
    bench.says("Stopped")
    bench.place_by_hand()
    bench.says("counts too", "#editor")
    before = bench.traces()["Centroids"]
    bench.page.locator(".handle").first.press("ArrowUp")
    bench.says("Iteration 0")
    after = until(lambda: (now := bench.traces()["Centroids"])["y"][0] != before["y"][0] and now)
    assert after["x"][1:] + after["y"][1:] == pytest.approx(before["x"][1:] + before["y"][1:])


def test_the_column_that_is_not_drawn_is_named(bench):
    bench.open("/samples/students").place_by_hand()
    bench.says("writing is not drawn, but counts too", "#editor")


def test_controls_go_back_to_what_is_drawn_after_a_failure_or_no_columns(bench):
    page = bench.open("/samples/iris").page
    page.route("**/api/sessions/*/scene*", lambda route: route.abort())
    page.get_by_label("X axis").select_option("sepal_length")
    bench.says("cannot be reached", "#alert")
    expect(page.get_by_label("X axis")).to_have_value("PC1")
    page.get_by_label("Scaling").select_option("none")
    expect(page.get_by_label("Scaling")).to_have_value("auto")
    bench.press("None")
    bench.says("No column is chosen", "#prepared")
    assert page.evaluate("() => stage.inert && cards.inert")
    bench.press("Undo")
    expect(page.locator("#columns :checked")).to_have_count(4)


def test_a_half_step_shows_no_size_or_cost_that_is_yet_to_come(bench):
    bench.open("/samples/noise?halves=1").press("Move centroids")
    bench.says("centroids moved")
    bench.page.click("#scatter-table")
    sizes = bench.page.locator("#dialog tbody td:nth-child(2)")
    expect(sizes).to_have_text(list(map(str, bench.api("/iterations/0")["sizes"])))
    bench.press("Close")
    until(lambda: len(bench.traces("costs")["Cost"]["y"]) == 2)
    bench.page.click("#costs-table")
    expect(bench.page.locator("#dialog tbody tr").last).to_have_text(re.compile(r"\d––$"))


def test_the_scrubber_reaches_the_whole_run_and_play_from_the_end_shows_the_start(bench):
    page = bench.open("/samples/bad-start").page
    last = bench.api("/iterations/999")["iteration"]
    expect(page.locator("#scrubber")).to_have_attribute("max", str(last))
    page.locator("#scrubber").fill(str(last))
    bench.says("Search")
    page.evaluate(
        """() => {
            window.shown = [];
            const note = () => shown.push([story.firstChild.textContent, performance.now()]);
            new MutationObserver(note).observe(story, { childList: true });
        }"""
    )
    bench.press("Play")
    shown = until(lambda: (seen := dict(reversed(page.evaluate("shown")))).get("Iteration 1") and seen)
    assert shown["Iteration 1"] - shown["Iteration 0"] > 400  # The rest that Play gives each picture.


def test_a_lasting_loss_of_webgl_falls_back_to_the_flat_plot(bench):
    bench.open("/samples/students").page.evaluate(
        """() => {
            const context = scatter.querySelector(".gl-container canvas").getContext("webgl");
            const getContext = HTMLCanvasElement.prototype.getContext;
            HTMLCanvasElement.prototype.getContext = function (kind, ...more) {
                return kind.includes("webgl") ? null : getContext.call(this, kind, ...more);
            };
            context.getExtension("WEBGL_lose_context").loseContext();
        }"""
    )
    until(lambda: bench.traces().get("Centroids", {}).get("type") == "scatter")
    bench.says("WebGL", "#caption")
    bench.faults.clear()  # Plotly's own loops throw for a frame, on the context that is gone.


def test_the_elbow_extends_under_doubling_keeps_its_labels_apart_and_says_when_it_has_no_log(bench):
    bench.open("/samples/blobs?method=doubling").says("Extend", "#verdict")
    top = until(lambda: bench.traces("elbow").get("Cost"))["x"][-1]
    bench.press("Extend")
    until(lambda: bench.traces("elbow").get("Cost", {"x": [0]})["x"][-1] >= 2 * top)
    bench.says("Extend", "#verdict")
    boxes = [box for box in bench.page.locator("#elbow .textpoint text").evaluate_all(BOXES) if box["width"]]
    assert len(boxes) > 2
    assert not any(a["left"] < b["right"] and b["left"] < a["right"] for a, b in combinations(boxes, 2))
    bench.open("/samples/noise?measure=explained&log=1").says("No log", "#elbow")
