import pandas as pd
import pytest

from lloydlab.formatting import date, number, percent
from lloydlab.tables import from_frame


@pytest.mark.parametrize(
    ("value", "text"),
    [(12345.6, "12,346"), (0.0123456, "0.01235"), (-2.5, "-2.5"), (999.99, "1,000"), (1.5e-7, "1.5e-7"), (-0.0, "0")],
)
def test_numbers(value, text):
    assert number(value) == text


def test_only_none_and_all_read_0_and_100_percent():
    assert [percent(share) for share in (0, 1e-4, 0.05, 0.5, 0.9996, 1)] == [
        "0%",
        "<0.1%",
        "5.0%",
        "50%",
        ">99.9%",
        "100%",
    ]


def test_a_moment_belongs_to_its_own_day():
    assert [date(19722 + 14 / 24), date(19723 - 1e-11), date(-0.5)] == ["2023-12-31", "2024-01-01", "1969-12-31"]


def test_values_that_share_their_first_digits_are_told_apart():
    table = from_frame(pd.DataFrame({"latitude": [51.5074, 51.5136, 51.5101], "year": [1990, 2007, 2020]}))
    assert [table.column("latitude").show(value) for value in (51.5074, 51.5136)] == ["51.5074", "51.5136"]
    assert table.column("year").show(2007) == "2007"
