"""Names, runs, places and links are never lost from sight."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.live import Server, table_of_noise, until
from tests.page.workbench import Workbench

NAMES = ["Ash", "Birch", "Cedar"]


def name(bench, cluster, text):
    bench.page.get_by_label(f"Name of cluster {cluster + 1}").fill(text)
    bench.page.keyboard.press("Enter")


@pytest.fixture
def named(bench, customers):
    bench.upload(Path("customers.csv").read_bytes(), "customers.csv")
    bench.page.get_by_role("checkbox", name="noise").uncheck()
    bench.in_use("features", ["spend", "visits"])
    bench.view("Segments")
    for cluster, text in enumerate(NAMES):
        name(bench, cluster, text)
    bench.in_use("cluster_names", NAMES)
    return bench


def test_equal_settings_open_the_same_run_where_it_was_left(named):
    named.view("Steps")
    named.press("Next iteration")
    named.says("Iteration 1")
    address = named.page.url
    named.press("One cluster more")
    named.in_use("k", 4)
    named.press("One cluster fewer")
    named.page.wait_for_url(address)
    named.says("3 groups", "#verdict")
    named.click_point("#elbow", 2)
    named.page.get_by_role("checkbox", name="spend").uncheck()
    named.in_use("features", ["visits"])
    named.page.get_by_role("checkbox", name="spend").check()
    named.page.wait_for_url(address)
    until(lambda: named.names() == NAMES)
    assert len(named.page.request.get(f"/api/datasets/{named.api()['dataset_id']}/sessions").json()) == 4


def test_names_follow_their_rows_to_the_next_run(named):
    before = {text: named.api(f"/members?cluster={cluster}") for cluster, text in enumerate(NAMES)}
    named.view("Steps")
    named.page.get_by_label("Start", exact=True).select_option("farthest")
    named.in_use("naming", "inherited")
    until(lambda: sorted(named.names()) == NAMES)
    assert {text: named.api(f"/members?cluster={cluster}") for cluster, text in enumerate(named.names())} == before
    named.page.go_back()
    named.in_use("naming", "own")
    name(named, 0, "Corrected")
    named.in_use("cluster_names", ["Corrected", *NAMES[1:]])
    named.page.get_by_label("Start", exact=True).select_option("farthest")
    named.in_use("init", "farthest")
    until(lambda: "Corrected" in named.names())


def test_a_name_stays_behind_when_the_search_scatters_its_rows(bench):
    bench.open("/samples/bad-start").press("Finish")
    bench.says("Stopped")
    n = bench.api("/iterations/999")["iteration"] - 1
    for cluster in range(5):
        name(bench, cluster, f"Name {cluster}")
    until(lambda: bench.api()["cluster_names"][4] == "Name 4")
    bench.press("Look for a lower cost")
    bench.says("Search")
    until(lambda: any(text.startswith("Cluster") for text in bench.names()))
    for cluster, text in enumerate(bench.names()):
        if text.startswith("Name"):
            old = set(bench.api(f"/members?cluster={text[-1]}&iteration={n}"))
            assert len(old & set(bench.api(f"/members?cluster={cluster}"))) > len(old) / 2
    assert sum(text.startswith("Name") for text in bench.names()) >= 3


def test_runs_are_told_apart_and_a_file_reopens_where_it_was_left(named):
    page, address = named.page, named.page.url
    named.press("One cluster more")
    named.in_use("k", 4)
    page.go_back()
    named.in_use("k", 3)
    named.in_use("place", "?view=segments")
    named.press("Runs")
    for words in "without “noise”", "Ash · Birch · Cedar", "% explained · silhouette 0.", "2 unnamed experiments":
        named.says(words, "#dialog")
    page.get_by_text("2 unnamed experiments").click()
    named.says("K 3 → 4", "#dialog")
    named.press("Star K = 4 on “spend”, “visits”")
    expect(page.get_by_role("button", name="Star K = 4")).to_have_attribute("aria-pressed", "true")
    named.open("/samples/iris").page.goto("/")
    expect(page.locator("#stored .card")).to_have_count(1)
    page.locator("#stored").get_by_text("Runs").click()
    named.says("1 unnamed experiment", "#stored")
    page.get_by_role("link", name="customers.csv").click()
    page.wait_for_url(address)


def test_two_tabs_each_keep_their_name_and_one_that_is_being_typed_survives_a_reload(named):
    other = Workbench(named.page.context.new_page(), "http").open(named.page.url)
    name(named, 0, "From one")
    name(other, 1, "From the other")
    named.in_use("cluster_names", ["From one", "From the other", "Cedar"])
    named.page.get_by_label("Name of cluster 3").fill("Half typ")
    named.page.reload()
    named.in_use("cluster_names", ["From one", "From the other", "Half typ"])


def test_a_rename_that_fails_does_not_pass_for_saved(named):
    named.page.route(
        "**/api/sessions/*", lambda route: route.abort() if route.request.method == "PATCH" else route.fallback()
    )
    name(named, 0, "Lost")
    named.says("The name was not saved", "#alert")
    until(lambda: named.names() == NAMES)
    named.page.unroute("**/api/sessions/*")
    named.press("Try again")
    until(lambda: named.names()[0] == "Lost")


@pytest.mark.parametrize("where", ["the dialog", "the card"])
def test_a_live_link_stays_in_sight_until_it_is_revoked(named, visit, where):
    named.press("Share")
    named.press("Make a link")
    link = named.page.inner_text("#dialog pre")
    named.press("Close")
    named.press("One cluster more")
    named.in_use("k", 4)
    named.press("Share") if where == "the dialog" else named.page.goto("/")
    revoke = named.page.get_by_role("button", name="Revoke the link to K = 3")
    revoke.click()
    expect(revoke).to_have_count(0)
    viewer = visit()
    viewer.page.goto(link)
    viewer.says("revoked", "main")
    assert "Opening" not in viewer.page.inner_text("body")


def test_a_token_is_revoked_where_it_was_made(bench):
    bench.page.goto("/")
    for revoke in ["Revoke this token"], ["Close", "Revoke your tokens", "Revoke them all"]:
        bench.page.click("#token")
        header = dict([bench.page.locator("#dialog pre").first.inner_text().split(": ")])
        assert bench.page.request.get("/api/datasets", headers=header).ok
        for button in revoke:
            bench.press(button)
        bench.says("revoked.", "#dialog")
        assert bench.page.request.get("/api/datasets", headers=header).status == 401
        bench.press("Close")


@pytest.mark.parametrize(
    ("path", "words"), [("/nowhere", "nothing at this address"), ("/sign-in?token=x", "not issued")]
)
def test_a_bad_address_gets_a_page(bench, path, words):
    bench.page.goto(path)
    bench.says(words, "main")


def test_a_long_run_shows_its_progress_and_long_work_can_be_cancelled(visit, tmp_path):
    with Server(tmp_path) as server:
        bench = visit(server).upload(table_of_noise(60_000, 12))
        dataset_id = bench.api()["dataset_id"]
        made = bench.page.request.post("/api/sessions", data={"dataset_id": dataset_id, "k": 900, "init": "random"})
        bench.open(f"/sessions/{made.json()['id']}?flat=1&k_max=900").press("Finish")
        bench.says("Running to the end", "#searching")
        bench.page.locator("#searching").get_by_role("button", name="Cancel").click()
        bench.says("cancelled", "#alert")
        bench.press("Runs")
        bench.press("Cancel Elbow: table.csv")
        bench.says("Run again", "#verdict")
        bench.page.reload()
        bench.says("Stopped before a suggestion", "#verdict")  # It has not started again by itself.
        bench.press("Run again")
        bench.says("Cancel", "#verdict")
