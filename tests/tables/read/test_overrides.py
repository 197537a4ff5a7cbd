"""Every guess can be overruled, in the same words through every interface."""

import json
import shlex

import numpy as np
import pytest

from lloydlab.errors import BadInput
from lloydlab.settings.fields import declared
from lloydlab.tables import ReadOptions

TEXT = "shop,code,x,size\n,,kg,\nAsh,7,3,S\nBox,5,-99,L\nElm,9,4,M\nFir,2,8,S\nOak,1,2,L,x\nYew,4,7,M\nTotal,27,-77,\n"
OVERRIDES = {
    "keep_lines": [7],
    "skip_lines": [3, 9],
    "kinds": {"code": "number"},
    "missing": {"x": ["8"], "*": []},
    "orders": {"size": ["S", "M", "L"]},
}


def shops(table):
    return table.cells("shop").to_pylist()


def test_any_line_can_be_put_back_or_left_out(read):
    assert shops(read(TEXT)) == ["Ash", "Box", "Elm", "Fir", "Yew"]
    assert shops(read(TEXT, keep_lines=[2, 7, 9])) == [None, "Ash", "Box", "Elm", "Fir", "Oak", "Yew", "Total"]
    table = read(TEXT, skip_lines=[2, 7, 8, 9])
    assert shops(table) == ["Ash", "Box", "Elm", "Fir"]
    assert {line.reason for line in table.summary.reading.left_out} == {"as asked"}
    assert shops(read("Ivy,1,1,S\n\n" + TEXT, header_row=3, keep_lines=[1]))[:3] == ["Ivy", None, "Ash"]


def test_line_that_is_left_out_is_no_header(read):
    assert read("a,b\nx,y\n1,5\n2,3\n", skip_lines=[1]).names == ["x", "y"]


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["007", "012", "345"], "number", [7, 12, 345]),
        (["5 kg", "3 lb", "none of it", "lost", "?"], "number", [5, 3, np.nan, np.nan, np.nan]),
        (["20240305", "20240306", "20240307", "20240308", "20240309"], "number", range(20240305, 20240310)),
        (["1700006400", "1700092800"], "date", [19676, 19677]),
        (["1.5", "2.5", "7"], "id", [1.5, 2.5, 7]),
        (["1.5", "2.5", "7"], "category", None),
        (["1.5", "2.5", "7"], "text", None),
        (["(1, 2)", "(3, 5)"], "vector", None),
    ],
)
def test_kind_can_be_changed(read, cells, kind, values):
    table = read("x\ty\n" + "".join(f"{cell}\t{i * i}\n" for i, cell in enumerate(cells)), kinds={"x": kind})
    assert (table.column("x").kind, table.column("x").selected) == (kind, kind in ("number", "vector"))
    if values:
        np.testing.assert_equal(table.numbers("x"), list(values))


def test_codes_for_missing_can_be_undone_and_named(read):
    np.testing.assert_equal(read(TEXT).numbers("x"), [3, np.nan, 4, 8, 7])
    assert read(TEXT, missing={"*": []}).numbers("x").tolist() == [3, -99, 4, 8, 7]
    table = read(TEXT, missing={"x": [8.0], "size": ["L"]})
    np.testing.assert_equal(table.numbers("x"), [3, -99, 4, np.nan, 7])
    assert table.categories("size")[1] == ["S", "M"]


def test_any_category_can_be_ordered(read):
    table = read(TEXT, orders={"size": ["s", "M", "L"]})
    assert (table.numbers("size").tolist(), table.column("size").selected) == ([1, 3, 2, 1, 2], True)
    scale = "x,q\n" + "1,Never\n5,Often\n2,Always\n" * 3
    assert [read(scale, orders=given).column("q").kind for given in ({}, {"q": []})] == ["ordinal", "category"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kinds": {"z": "id"}}, "no column “z”"),
        ({"kinds": {"shop": "date"}}, "should hold dates, but holds “Ash”"),
        ({"kinds": {"shop": "word"}}, "kinds holds 'word'"),
        ({"orders": {"size": ["big"]}}, "No cell of “size”"),
        ({"orders": {"size": ["S", "s"]}}, "twice"),
        ({"keep_lines": [1]}, "is the header"),
        ({"keep_lines": [0]}, "count from 1"),
        ({"keep_lines": [4], "skip_lines": [4]}, "both"),
    ],
)
def test_override_that_cannot_be_followed_names_the_cause(read, options, cause):
    with pytest.raises(BadInput, match=cause):
        read(TEXT, **options)


@pytest.mark.parametrize("value", [{"a": ["x", "y"], "b": []}, {"a=1": ["<=5", "$1,000", '"']}, {"{a}": [" x"]}])
def test_any_mapping_survives_being_spelled_out(value):
    setting = declared(ReadOptions)["orders"]
    assert setting.from_words(setting.to_words(value)) == value


def test_overrides_pass_through_the_upload_and_the_generated_command(user, lloydlab, tmp_path, monkeypatch):
    spelled = {"keep_lines": "7", "skip_lines": ["3", "9"], "kinds": "code=number", "missing": ["x=8", ""]}
    for fields in {name: json.dumps(value) for name, value in OVERRIDES.items()}, spelled | {"orders": "size=S,M,L"}:
        dataset = user.send(TEXT, **fields).json
        assert dataset["options"].items() >= OVERRIDES.items()
    session = user.session(dataset["id"], k=2)
    command = user.get(f"sessions/{session}/command")["command"]
    assert (
        "--keep-lines 7 --skip-lines 3,9 --kind code=number --missing x=8 --missing '*=' --order size=S,M,L" in command
    )
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_text(TEXT)
    lloydlab(*shlex.split(command)[1:])
    assert (tmp_path / "table-clusters.csv").read_bytes() == user.ask("GET", f"sessions/{session}/export.csv").data
