"""Embeddings and images in Chromium."""

from playwright.sync_api import expect

from tests.articles import TOPICS, articles
from tests.live import until


def test_topics_are_told_from_the_cards_and_stepping_only_recolours_the_map(bench):
    page = bench.upload(articles().to_parquet(), "articles.parquet").page
    expect(page.locator(".column")).to_have_count(3)
    bench.press("Use cosine distance")
    bench.in_use("distance", "cosine")
    page.get_by_label("View").select_option("map")
    bench.says("not the ones that were clustered", "#caption")

    def points():
        traces = [trace for name, trace in bench.traces().items() if name.startswith("Cluster ")]
        return sorted(point for trace in traces for point in zip(trace["x"], trace["y"], strict=True))

    until(lambda: bench.traces()["Centroids"]["type"] == "scatter")
    before = points()
    bench.press("Finish")
    bench.says("Stopped")
    assert points() == before
    bench.view("Segments")
    for words in TOPICS.values():
        expect(page.locator(".cluster .line", has_text=words[0])).to_have_count(1)
    expect(page.locator(".cluster q:visible")).to_have_count(3)


def test_each_centroid_of_the_digits_is_a_picture_that_changes_with_a_step(bench):
    pictures = bench.open("/samples/digits").page.locator(".picture:visible")
    expect(pictures).to_have_count(10)
    until(lambda: pictures.first.evaluate("image => image.naturalWidth") == 8)
    before = pictures.first.get_attribute("src")
    bench.press("Next iteration")
    expect(pictures.first).not_to_have_attribute("src", before)


def test_typical_texts_fill_the_width_of_a_phone(visit):
    bench = visit(viewport={"width": 390, "height": 844}, has_touch=True).upload(articles().to_parquet(), "a.parquet")
    bench.view("Segments")
    bench.page.get_by_role("tab", name="Profiles").tap()
    text = bench.page.get_by_role("group", name="Distinctive words").locator("q").first
    until(lambda: (box := text.bounding_box()) and 300 < box["width"] < 390 - box["x"])
