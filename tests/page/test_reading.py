"""Overruling how a file was read, and the card of a file that was read several ways."""

import re

import pytest
from playwright.sync_api import expect

from tests.tables.read.test_formats import ROWS, workbook

SHOPS = (
    "shop,code,x,y,size\nAsh,7,3,1.5,S\nBox,5,-99,2.5,L\nElm,9,4,7.5,M\nFir,2,8,0.5,S\nOak,1,2,4.5,L\nYew,4,7,3.5,M\n"
    "Total,,-75,20,\n"
)


def read_again(bench):
    with bench.page.expect_navigation(url=re.compile("/datasets/")):
        bench.press("Read it again")
    bench.drawn()


@pytest.mark.parametrize("by_touch", [False, True])
def test_every_guess_is_overruled_in_one_form(visit, by_touch):
    bench = visit(**{"has_touch": True, "viewport": {"width": 390, "height": 800}} if by_touch else {}).upload(SHOPS)
    dialog = bench.page.locator("#dialog")

    def hit(target):
        target.tap() if by_touch else target.click()

    hit(bench.page.locator("#reading"))
    hit(dialog.get_by_label("Put line 8 back"))
    hit(dialog.get_by_label("Count -99 as real"))
    dialog.get_by_label("Leave lines out").fill("2")
    hit(dialog.get_by_text("Change how a column is read"))
    dialog.get_by_label("Column", exact=True).select_option("code")
    dialog.get_by_label("Kind", exact=True).select_option("number")
    dialog.get_by_label("Column", exact=True).select_option("size")
    for level in "SML":
        hit(dialog.get_by_role("button", name=level, exact=True))
    read_again(bench)

    (dataset,) = bench.page.request.get("/api/datasets").json()
    assert dataset["options"].items() >= {"keep_lines": [8], "skip_lines": [2], "missing": {"*": []}}.items()
    assert bench.api()["features"] == ["code", "x", "y", "size"]
    bench.says("In order, S to L", "#columns")

    hit(bench.page.locator("#reading"))
    hit(dialog.get_by_label("Put line 2 back"))
    read_again(bench)
    assert (bench.api("/dataset")["n_rows"], bench.api()["features"]) == (7, ["code", "x", "y", "size"])


def test_a_refused_file_is_read_once_a_column_is_named(bench):
    bench.choose("zip\n10001\n90210\n60601\n73301\n")
    bench.page.get_by_text("Say how to read it").click()
    bench.page.get_by_text("Change how a column is read").click()
    bench.page.get_by_label("Column", exact=True).fill("zip")
    bench.page.get_by_label("Kind", exact=True).select_option("number")
    read_again(bench)


def test_readings_of_one_file_share_a_card_and_go_together(bench):
    page = bench.upload(workbook(North=ROWS, South=ROWS[:5]), "shops.xlsx").page
    page.request.patch(f"/api/sessions/{bench.api()['id']}", data={"name": "Mine"})
    page.click("#reading")
    page.get_by_label("Sheet of a workbook").select_option("South")
    read_again(bench)
    page.goto("/")
    expect(page.locator(".stored")).to_have_count(1)
    expect(page.locator(".stored")).to_contain_text(re.compile("Sheet South.*Sheet North"))
    bench.press("Delete shops.xlsx")
    bench.press("Delete for good")
    expect(page.locator("#stored")).to_be_hidden()
    assert page.request.get("/api/datasets").json() == []


@pytest.mark.parametrize(("text", "means"), [("71,5\n80,5\n64,0\n", [72]), ("x,y\n1,5\n2,3\n9,1\n", [4, 3])])
def test_a_pasted_column_keeps_its_decimal_commas(bench, text, means):
    bench.page.goto("/")
    bench.says("Students", "#data")
    bench.page.evaluate(
        """(text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }""",
        text,
    )
    assert [column["mean"] for column in bench.drawn().api("/dataset")["columns"]] == means


def test_a_table_of_nothing_but_vectors_opens_every_tab(bench):
    bench.upload("v\n" + "".join(f'"[{i % 2 * 9}, {i % 3}, {i % 5}, 1]"\n' for i in range(30)))
    bench.says("Vector of 4 numbers", "#columns")
    for name in "Profiles", "Rows", "Quality", "Compare":
        bench.tab(name)
        expect(bench.page.get_by_role("alert")).to_have_count(0)
