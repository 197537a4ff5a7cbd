import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lloydlab import Model, assign, cluster
from lloydlab.errors import BadInput

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "model-format-1.json"


def test_a_model_of_format_1_opens_and_assigns_as_it_always_did():
    """The fixture is never regenerated: every later release must open it."""
    frame = pd.DataFrame(
        {
            "plan": ["free", "basic", "gold", "unheard of"],
            "spend": [90, None, 950, 100],
            "visits": [41, 7, 20, 40],
            "joined": ["2020-02-01", "2021-03-01", "2022-04-01", "2050-01-01"],
        }
    )
    assigned = assign(FORMAT_1, frame)
    assert Model.load(FORMAT_1).names == ["Regulars", "Occasional", "Größte"]
    assert assigned.labels.tolist() == [0, 1, 2, 2]
    assert assigned.far.tolist() == [False, False, False, True]
    assert assigned.labelled.distances == pytest.approx([0.170933, 0.473861, 0.236257, 4.294353], abs=1e-6)


def test_a_saved_model_gives_the_original_rows_their_clusters(customers):
    found = cluster("customers.csv", 4, features=["spend", "plan", "joined"], log=["spend"], clip=True, blanks="drop")
    found.save("model.json")
    assert Model.load("model.json") == found.model
    assigned = assign("model.json", customers[customers.columns[::-1]])
    assert assigned.labels.tolist() == found.labels.tolist()
    assert all(each.share == each.original_share for each in assigned.summary.clusters)
    assert assigned.summary.n_far <= 3


def test_a_single_row_is_scaled_as_the_original_table_was(customers, result):
    assert [assign(result.model, customers[row : row + 1]).labels[0] for row in range(8)] == result.labels[:8].tolist()


def test_rows_in_other_units_are_flagged(customers, result):
    assigned = assign(result.model, customers.assign(spend=customers.spend * 100))
    assert assigned.summary.n_far == 297
    assert "Check the columns' units" in assigned.summary.warnings[-1]
    assigned.save("out.csv")
    assert pd.read_csv("out.csv").far.fillna("").value_counts().to_dict() == {"yes": 297, "": 3}


def test_a_missing_column_is_named(customers, result):
    with pytest.raises(BadInput, match="lacks the column “visits”"):
        assign(result.model, customers.drop(columns="visits"))


def test_a_newer_format_is_refused_whatever_it_holds():
    with pytest.raises(BadInput, match="format 4, and this release reads up to 3"):
        Model.from_json('{"format": "lloydlab-model", "format_version": 4, "recipe": "of another shape"}')


@pytest.mark.parametrize(
    "data",
    [b"", b"\x80\x04pickle", b"[1]", b"{}", b"[" * 100_000, FORMAT_1.read_bytes().replace(b"Regulars", rb"\ud800")],
    ids=range(6),
)
def test_other_files_are_not_models(data):
    with pytest.raises(BadInput, match="not a Lloydlab model"):
        Model.from_json(data)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["format_version"], "one"),
        (["centroids"], []),
        (["centroids", 0], [1.0]),
        (["centroids", 0, 0], np.nan),
        (["names"], ["one"]),
        (["sizes"], [0, 0, 0]),
        (["far_distance"], None),
        (["recipe", "features"], []),
        (["recipe", "features", 0, "divisor"], 0),
        (["recipe", "features", 0, "high"], None),
        (["recipe", "features", 0, "notation"], "x"),
    ],
    ids=ascii,
)
def test_a_damaged_model_names_the_field(path, value):
    inner = stored = json.loads(FORMAT_1.read_bytes())
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    with pytest.raises(BadInput, match=f"damaged: “{path[0]}"):
        Model.from_json(json.dumps(stored))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_field_that_is_missing_or_misspelt_is_named(version):
    text = FORMAT_1.with_name(f"model-format-{version}.json").read_text("utf-8")
    stored = json.loads(text)
    del stored["recipe"]["features"][1]["centre"]
    with pytest.raises(BadInput, match=r"recipe\.features\.1\.centre"):
        Model.from_json(json.dumps(stored))
    for name in "divisor", "blanks", *["is_literal"] * (version > 1), *["filters", "over"] * (version > 2):
        with pytest.raises(BadInput, match=f"damaged: .*{name}"):
            Model.from_json(text.replace(f'"{name}"', f'"{name}_"'))


def plain_model(version, **more):
    """Two clusters on x, at -99 and at 3, with 50 for a blank. Format 1 had no field in `more`."""
    recipe = json.loads(FORMAT_1.with_name(f"model-format-{version}.json").read_bytes())["recipe"]
    plain = {"name": "x", "kind": "number", "centre": 0, "divisor": 1, "fill": 50, "notation": None}
    recipe["features"] = [recipe["features"][0] | plain | dict.fromkeys(["log_unit", "low", "high"]) | more]
    fields = {"centroids": [[-99], [3]], "names": ["a", "b"], "sizes": [1, 1], "far_distance": 1e9}
    return Model.from_json(
        json.dumps({"format": "lloydlab-model", "format_version": version, "recipe": recipe} | fields)
    )


@pytest.mark.parametrize(
    ("text", "then", "now"),
    [
        ("x\n3\n-99\n4\n-99\n5\n", [0, 0, 1, 0, 2], [0, 47, 1, 47, 2]),
        ("x\n3\n1.2K\n4\n5\n", [0, 47, 1, 2], [0, 1197, 1, 2]),
        ("x\n-99\n", [0], [47]),
        ("id,A,,B,\n,x,y,x,y\np,3,1,7,2\nq,5,2,9,1\nr,4,4,6,3\n", [0, 2, 1], [0, 2, 1]),
    ],
)
def test_a_model_reads_a_fresh_file_as_its_own_table_was_read(tmp_path, text, then, now):
    (path := tmp_path / "new.csv").write_text(text)
    assert assign(plain_model(1), path).labelled.distances.tolist() == then
    assert assign(plain_model(2, is_literal=False, missing_codes=["-99"]), path).labelled.distances.tolist() == now


def test_a_model_of_format_2_keeps_its_order_codes_and_vector():
    frame = pd.DataFrame({"trust": [1, -99], "use": ["never", "Always"], "v": ["[0, 1, 0]", "[9, 0, 9]"]})
    assigned = assign(FORMAT_1.with_name("model-format-2.json"), frame)
    assert assigned.labelled.distances == pytest.approx([1.816192, 1.788599], abs=1e-6)


def test_a_model_of_format_3_keeps_its_rollup_filters_derived_column_weight_and_distance():
    frame = pd.DataFrame(
        {
            "customer_id": ["a", "a", "b", "b", "c"],
            "date": ["2024-01-05", "2023-06-01", "2023-02-01", "2023-03-01", "2023-12-01"],
            "items": [1, 2, 3, 1, 1],
            "amount": [20.0, 35.5, 80.0, 10.0, 5.0],
            "department": ["Food", "Toys", "Food", "Food", "Toys"],
        }
    )
    assigned = assign(FORMAT_1.with_name("model-format-3.json"), frame)
    assert assigned.labels.tolist() == [2, 0, -1]
    assert assigned.labelled.distances == pytest.approx([0.402292, 0.485482], abs=1e-6)
