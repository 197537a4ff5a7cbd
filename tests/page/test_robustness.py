import csv
import io

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.live import table_of_noise, until

MARKUP = '<a href="https://example.org">a</a><img src=x>%{x}&amp;'
DIALOGS = "#reading", "#download", "#runs", "#share", "#rows", "#derive", "#elbow-options", "#elbow-table"
NO_WEBGL = """{
    const getContext = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = function (kind, ...more) {
        return kind.includes("webgl") ? null : getContext.call(this, kind, ...more);
    };
}"""


def table_with_names(*names):
    text = io.StringIO()
    rows = [[f"{MARKUP}{i}", i % 5 + 0.5, i * i % 7 + 0.25, MARKUP * (i % 2) or "b"] for i in range(24)]
    csv.writer(text).writerows([["who", *names, "kind"], *rows])
    return text.getvalue()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_fault(visit, scheme):
    bench = visit(color_scheme=scheme)

    def check():
        found = Axe().run(bench.page).response["violations"]
        serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in serious] == []

    bench.open("/samples/penguins").says("group", "#verdict")
    for tab in ("Profiles", "Rows", "Quality", "Compare", "Compare starts", "Assign a new file"):
        bench.tab(tab)
        check()
    for button in [*DIALOGS, "[aria-label='Settings of sex']", "[aria-label='More for cluster 1']"]:
        bench.page.click(button)
        expect(bench.page.locator("#dialog")).to_be_visible()
        check()
        bench.press("Close")
    bench.page.goto("/")
    bench.says("penguins.csv", "#opened-samples")
    check()


def test_text_from_a_file_stays_text(bench):
    page = bench.upload(table_with_names("<b>x</b>", "<a href=/>y</a>"), f"{MARKUP}.csv".replace("/", "")).page
    page.get_by_label("Name of cluster 1").fill("<i>%{y}</i>")
    page.keyboard.press("Tab")
    until(lambda: "Cluster 1" not in bench.traces())
    for tab in ("Rows", "Compare", "Profiles"):
        bench.tab(tab)
        expect(page.locator("#panel")).to_contain_text("<i>%{y}</i>")
        assert page.locator("main a, main img[src], h1 *, #panel i").count() == 0
    expect(page.locator("#panel .xtick text").first).to_be_visible()
    shown = "".join(page.locator("svg text").all_text_contents()).replace("\u2060", "")
    assert all(text in shown for text in ("<b>x</b>", "<a href=/>y</a>", "<i>%{y}</i>"))
    assert page.locator(".modebar-btn").count() == 0


def test_shortcuts_keep_out_of_text_fields(bench):
    bench.open("/samples/students").page.get_by_label("Name of cluster 1").click()
    bench.page.keyboard.type("fp")
    bench.page.keyboard.press("Enter")
    until(lambda: "fp" in bench.api()["cluster_names"][0])
    bench.says("Iteration 0")


def test_everything_is_in_view_on_a_laptop_and_nothing_overflows_a_phone(visit):
    laptop = visit().open("/samples/gapminder")
    for part in ("#scatter", "#next", "#elbow"):
        expect(laptop.page.locator(part)).to_be_in_viewport(ratio=1)
    phone = visit(viewport={"width": 360, "height": 740})
    phone.upload(table_with_names("一人当たりの年間購入金額" * 8, "Durchschnittsbestellwert" * 6), "long" * 40 + ".csv")
    for tab in ("Profiles", "Rows"):
        phone.tab(tab)
        assert phone.page.evaluate("() => document.documentElement.scrollWidth") == 360


def test_thirty_clusters_have_thirty_marks(bench):
    bench.open("/samples/noise").page.fill("#k", "30")
    bench.page.keyboard.press("Enter")
    until(lambda: len(bench.sizes()) == 30)
    script = "() => scatter.data.filter((t) => /^Cluster /.test(t.name)).map((t) => t.marker.color + t.marker.symbol)"
    assert len(set(bench.page.evaluate(script))) == 30
    assert bench.page.locator("#scatter .annotation-text").all_text_contents() == [str(i + 1) for i in range(30)]


def test_without_webgl_it_draws_flat_and_says_why(bench):
    bench.page.add_init_script(NO_WEBGL)
    bench.open("/samples/students").says("no WebGL", "#caption")
    assert bench.traces()["Centroids"]["type"] == "scatter"


def test_it_recovers_from_a_lost_context(bench):
    context = "scatter.querySelector('.gl-container canvas')?.getContext('webgl')"
    bench.open("/samples/students").page.evaluate(
        f"() => (window.lost = {context}).getExtension('WEBGL_lose_context').loseContext()"
    )
    bench.page.wait_for_function(f"() => {context} !== lost && {context}?.isContextLost() === false")
    bench.page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    bench.faults.clear()  # Plotly's own loops throw for a frame, on the context that is gone.
    bench.press("Next iteration")
    until(lambda: bench.sizes() == bench.api("/iterations/1")["sizes"])


def test_a_late_answer_never_replaces_a_newer_picture(bench):
    page = bench.upload(table_of_noise(600, 2)).page
    held = []
    page.route("**/frames/999999999*", lambda route: held.append(route))
    bench.press("Finish")
    for _ in range(3):
        bench.press("One cluster more")
    until(lambda: len(bench.sizes()) == 6)
    with page.expect_response("**/frames/999999999*"):
        held[0].continue_()
    expect(page.locator("#waiting")).to_be_hidden()
    page.evaluate("() => { for (let i = 0; i < 5; i++) next.click(); }")
    bench.says("Iteration 5")
    until(lambda: bench.sizes() == bench.api("/iterations/5")["sizes"])
    assert len(bench.sizes()) == 6


def test_a_setting_that_is_being_typed_outlasts_a_slow_session(bench):
    page, held = bench.open("/samples/students").page, []
    page.route("**/api/sessions?*", lambda route: held.append(route), times=1)
    bench.press("One cluster more")
    page.get_by_label("Seed").fill("42")
    until(lambda: bench.traces() and held).pop().continue_()
    until(lambda: len(bench.sizes()) == 4)
    page.keyboard.press("Tab")
    until(lambda: bench.api()["seed"] == 42)


def test_no_name_is_lost_to_a_slow_answer(bench):
    page, held = bench.open("/samples/students").page, []
    page.route(
        "**/api/sessions/*",
        lambda route: held.append(route) if "names" in (route.request.post_data or "") else route.fallback(),
    )
    for i, name in enumerate("ABC", 1):
        page.get_by_label(f"Name of cluster {i}").fill(name)
        page.keyboard.press("Tab")
        if i > 1:
            until(lambda: bench.traces() and held).pop().continue_()
            until(lambda: "ABC"[i - 2] in bench.traces())  # noqa: B023
    until(lambda: bench.traces() and held).pop().continue_()
    until(lambda: bench.api()["cluster_names"] == ["A", "B", "C"])


def test_a_log_axis_has_room_for_zero_and_centroids_land_where_they_are_put(bench):
    page = bench.upload("a,b\n" + "".join(f"{i % 7 and int(1.4**i)},{i * i % 11}\n" for i in range(40))).page
    bench.says("a (log)", "#scatter")
    bench.place_by_hand()
    tick, frame = (
        page.locator("#scatter .xtick text", has_text="1,000").first.bounding_box(),
        page.locator("#scatter").bounding_box(),
    )
    page.mouse.dblclick(tick["x"] + tick["width"] / 2, frame["y"] + frame["height"] / 2)
    expect(page.locator(".handle")).to_have_count(4)
    bench.in_use("k", 4)
    assert bench.api()["init"][3][0] == pytest.approx(1000, rel=0.1)


def test_files_are_renamed_and_deleted_from_the_start_page(bench):
    bench.upload(table_of_noise(12), "dozen.csv").page.goto("/")
    bench.press("Rename dozen.csv")
    bench.page.keyboard.type("Twelve")
    bench.page.keyboard.press("Enter")
    bench.press("Delete Twelve")
    bench.press("Delete for good")
    expect(bench.page.locator("#stored")).to_be_hidden()
    assert bench.page.request.get("/api/datasets").json() == []
