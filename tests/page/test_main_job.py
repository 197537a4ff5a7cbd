import csv
import io
import re

import pytest
from playwright.sync_api import expect

from lloydlab.resources import folder
from tests.live import Server, table_of_noise, until

STUDENTS = (folder("datasets") / "students.csv").read_bytes()
EYE = "() => document.getElementById('scatter')._fullLayout.scene._scene.getCamera().eye"


def test_from_a_file_to_its_clusters(bench):
    page = bench.upload(STUDENTS).page
    bench.says("Iteration 0")
    centroids = bench.traces()["Centroids"]
    assert (centroids["type"], centroids["symbol"]) == ("scatter3d", "x")
    assert centroids["x"] == pytest.approx([row[0] for row in bench.api("/iterations/0")["centroids"]])

    page.keyboard.press("Enter")
    first = bench.api("/iterations/1")
    bench.says(f"Iteration 1 · {first['n_changed']} row")
    until(lambda: len(bench.traces()["Changed cluster"]["x"]) == first["n_changed"])
    assert bench.sizes() == first["sizes"]
    assert len([x for x in bench.traces()["Trails"]["x"] if x is not None]) == 2 * 3
    until(lambda: bench.traces("costs")["Cost"]["y"][-1] == first["cost"])

    bench.says("4 groups", "#verdict")
    expect(page.locator("#k")).to_have_value("3")  # offered, not taken
    bench.click_point("#elbow", 3)
    expect(page.locator(".cluster")).to_have_count(4)
    page.keyboard.press("f")
    bench.says("Stopped")
    bench.view("Segments")
    until(lambda: "Trails" not in bench.traces())
    bench.press("Download")
    rows = list(csv.DictReader(io.StringIO(bench.download("link", "Rows with their clusters (CSV)").decode())))
    assert [sum(row["cluster"] == str(i + 1) for row in rows) for i in range(4)] == bench.sizes()


def test_back_play_the_scrubber_and_the_browsers_own_back(bench):
    page = bench.open("/samples/students").page
    bench.press("Play")
    until(lambda: "Iteration 2" in page.inner_text("#story"))  # `expect` can sleep through a passing state.
    page.keyboard.press("f")
    expect(page.locator("#finish")).to_have_attribute("aria-disabled", "true")
    page.locator("#scrubber").fill("2")
    bench.says("Iteration 2")
    bench.press("Previous iteration")
    bench.says("Iteration 1")
    page.keyboard.press("Enter")  # The mouse left the focus on "Previous iteration".
    bench.says("Iteration 2")
    page.go_back()
    bench.says("Iteration 1")


def test_the_camera_stays_where_it_was_put(bench):
    page = bench.open("/samples/students").page
    before = page.evaluate(EYE)
    page.mouse.move(600, 350)
    page.mouse.down()
    page.mouse.move(720, 380, steps=5)
    page.mouse.up()
    page.wait_for_url(re.compile("camera="))
    moved = page.evaluate(EYE)
    assert moved != pytest.approx(before, abs=0.1)
    bench.press("Next iteration")
    until(lambda: bench.sizes() == bench.api("/iterations/1")["sizes"])
    assert page.evaluate(EYE) == pytest.approx(moved, abs=0.02)
    assert bench.open(page.url).page.evaluate(EYE) == pytest.approx(moved, abs=0.02)


def test_a_stopped_server_is_reported_and_a_restart_finds_everything(visit, tmp_path):
    with Server(tmp_path) as server:
        bench = visit(server).upload(STUDENTS, "marks.csv")
        bench.press("Next iteration")
        bench.page.get_by_label("Name of cluster 1").fill("Strong")
        bench.page.keyboard.press("Tab")
        picture = until(lambda: "Strong" in (traces := bench.traces()) and traces)
        server.kill()
        bench.press("Another")
        bench.says("cannot be reached", "#alert")
        server.start()
        assert bench.open(bench.page.url).traces() == picture
        bench.page.goto("/")
        bench.page.get_by_role("link", name="marks.csv").click()
        assert bench.drawn().traces() == picture


def test_more_features_are_drawn_as_components_and_any_three_can_be_chosen(bench):
    page = bench.open("/samples/iris").page
    bench.says("99.3% of the variance", "#caption")
    page.get_by_label("X axis").select_option("sepal_length")
    until(lambda: max(max(trace["x"]) for name, trace in bench.traces().items() if "Cluster " in name) == 7.9)
    for name in ("sepal_length", "sepal_width"):
        page.get_by_role("checkbox", name=name).uncheck()
    until(lambda: "Territory" in bench.traces())
    page.get_by_role("checkbox", name="petal_width").uncheck()
    bench.says("Height means nothing", "#caption")
    assert bench.api()["features"] == ["petal_length"]


def test_a_large_table_is_drawn_from_a_stated_sample(bench):
    bench.upload(table_of_noise(30_000))
    bench.says("Drawing 20,000 of 30,000 rows", "#caption")
    assert (sum(bench.sizes()), sum(bench.api("/iterations/0")["sizes"])) == (20_000, 30_000)


def test_bad_input_names_its_cause_and_loses_nothing(bench):
    bench.choose("")
    bench.says("empty", "#upload")
    page = bench.upload("x,y\n1,5\n2,3\n1,5\n").page
    expect(page.locator("#k")).to_have_value("2")
    bench.press("One cluster more")
    bench.says("only 2 rows differ", "#alert")
    expect(page.locator("#k")).to_have_value("2")
    page.goto("/sessions/unknown")
    bench.says("No session of yours", "#alert")


def test_a_file_past_the_limit_is_told_the_limit(visit, tmp_path):
    (tmp_path / "large.csv").write_bytes(b"1,2\n" * 2**24)
    with Server(tmp_path / "data", max_upload_bytes="1MiB") as server:
        bench = visit(server)
        bench.page.goto("/")
        bench.page.set_input_files("#file", tmp_path / "large.csv")
        bench.says("limit of 1.0 MiB", "#upload")


def test_the_reading_is_shown_and_can_be_overridden(bench):
    bench.upload("Shop review\n\nshop;a;b\nAlder;1,5;3\nBirch;2,5;9\nCedar;7,5;4\nDune;3;5\nTotal;14,5;21\n")
    bench.page.click("#reading")
    bench.says("Shop review", "#dialog")
    bench.says("Total", "#dialog")
    bench.page.get_by_label("Swap rows and columns").check()
    bench.press("Read it again")
    bench.says("Birch", "#columns")


def test_cells_can_be_pasted_before_plotly_has_loaded(bench):
    bench.page.route("**/plotly.min.js", lambda route: None)  # never answered
    bench.page.goto("/", wait_until="domcontentloaded")
    bench.says("Students", "#data")
    bench.page.evaluate(
        """() => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", "x\\ty\\n1\\t5\\n2\\t3\\n9\\t9\\n4\\t1");
            document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }"""
    )
    bench.page.wait_for_url(re.compile("/datasets/"), wait_until="commit")
    assert bench.page.request.get("/api/datasets").json()[0]["n_rows"] == 4


def test_the_picker_finds_and_ranks_among_two_thousand_columns(bench):
    page = bench.upload(table_of_noise(30, 2000)).page
    assert page.locator(".column").count() == 100
    page.fill("#find", "x199")
    expect(page.locator(".column")).to_have_count(11)
    page.fill("#n-most", "4")
    bench.press("most variable")
    features = until(lambda: len(features := bench.api()["features"]) == 4 and features)
    assert all(name.startswith("x199") for name in features)


def test_the_preparation_is_told_and_undone_in_one_click(bench):
    bench.open("/samples/gapminder").says("on a log scale", "#prepared")
    bench.says("log", ".column:has([value=population]) .treatment")
    bench.press("Undo")
    bench.says("Standardised.", "#prepared")
    expect(bench.page.locator(".treatment:not(:empty)")).to_have_count(0)
    bench.press("Apply")
    until(lambda: bench.api()["scale"] == "auto")


def test_a_k_is_recommended_where_there_are_no_groups_and_each_k_can_be_compared(bench):
    page = bench.open("/samples/noise").page
    bench.says("No gaps between groups", "#verdict")
    bench.press("Use K = 4")
    expect(page.locator(".cluster")).to_have_count(4)
    page.get_by_text("Compare each K").click()
    expect(page.locator("#by-k tbody tr").nth(2)).to_have_text(re.compile(r"K = 47\d%0\.4\d0\.\d\d2\d%"))
    for part in ("#elbow", "#by-k"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    bench.press("Options")
    page.locator("#dialog").get_by_label("Least K").fill("6")
    page.locator("#dialog").get_by_label("Largest K").fill("6")
    bench.press("Apply")
    bench.says("Use K = 6", "#verdict")


def test_the_panels_and_their_downloads(bench):
    page = bench.open("/samples/penguins?iteration=99").page
    bench.tab("Profiles")
    bench.says("Gentoo (100%)", "#panel")
    page.locator("#panel").get_by_role("button", name="Table").first.click()
    assert bench.download("button", "Save as SVG").startswith(b"<svg")
    bench.press("Close")
    bench.tab("Rows")
    for _ in range(2):
        with page.expect_response(re.compile("/rows")):
            bench.press("Sort by body_mass_g")
    bench.says("6300", "#panel tbody tr >> nth=0")
    bench.tab("Compare")
    bench.says("Adjusted Rand index 0.7", "#panel")
    bench.tab("Quality")
    bench.says("Mean Jaccard", "#panel")
    bench.tab("Assign a new file")
    page.get_by_label("New file", exact=True).set_input_files(folder("datasets") / "penguins.csv")
    bench.says("344 rows assigned", "#panel")
    assert bench.download("button", "Download with clusters").count(b"\n") == 345
    page.click("#scatter-table")
    assert bench.download("button", "Save as PNG").startswith(b"\x89PNG")


def test_a_shared_link_opens_on_the_same_picture_until_it_is_revoked(visit):
    owner = visit().upload(STUDENTS)
    owner.page.get_by_label("View").select_option("2")
    owner.press("Next iteration")
    owner.says("Iteration 1")
    owner.press("Share")
    owner.says("all 300 rows", "#dialog")
    owner.press("Make a link")
    link = owner.page.locator("#dialog pre").inner_text()
    viewer = visit().open(link)
    assert viewer.traces() == owner.traces()
    viewer.says("4 groups", "#verdict")
    expect(viewer.page.locator("#k")).to_be_disabled()
    owner.press("Revoke the link")
    owner.says("Make a link", "#dialog")
    viewer.page.reload()
    viewer.says("revoked", "#alert")
