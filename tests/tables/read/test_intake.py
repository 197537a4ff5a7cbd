"""Small files as people save them, each with its right reading in intake/expected.json."""

import json
from pathlib import Path

import pytest

from lloydlab.errors import BadInput
from lloydlab.tables import read_table

INTAKE = Path(__file__).parent / "intake"
EXPECTED = json.loads((INTAKE / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("name", [name for name, expected in EXPECTED.items() if "refuse" not in expected])
def test_file_gives_its_right_numbers(name):
    expected, table = EXPECTED[name], read_table(INTAKE / name)
    means = {}
    for column in (column for column in table.summary.columns if column.selected):
        means |= dict(enumerate(table.vectors(column.name).mean(0))) if column.width else {column.name: column.mean}
    assert table.n_rows == expected["rows"]
    assert not means.keys() & expected["not_features"]
    assert all(text in name for text, name in zip(expected.get("names_hold", []), means, strict=False))
    for column, (low, high) in expected.get("means_between", {}).items():
        assert low <= means.pop(column) <= high
    if "means_by_position" in expected:
        assert list(means.values()) == pytest.approx(expected["means_by_position"])
    elif expected["means"]:
        if name.endswith(".xlsx"):  # A workbook stores 24% as 0.24.
            means |= {column: 100 * means[column] for column in expected["percent_columns"]}
        assert means == pytest.approx(expected["means"])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty.csv", "empty"),
        ("no_numbers.csv", "no column of numbers"),
        ("formulas_never_calculated.xlsx", "Formulas"),
    ],
)
def test_file_is_refused_with_its_cause(name, cause):
    with pytest.raises(BadInput, match=cause):
        read_table(INTAKE / name)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("extra_cell_in_row.csv", "line 9"), ("ambiguous_comma.tsv", "decimal mark"), ("minus_99.csv", "“-99”")],
)
def test_doubt_is_a_warning(name, cause):
    assert cause in " ".join(read_table(INTAKE / name).summary.warnings)
