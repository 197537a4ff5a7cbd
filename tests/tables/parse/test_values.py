"""Numbers and dates as people type them, and what each column is taken for."""

import numpy as np
import pytest

nan = np.nan


def column_of(read, cells, name="x", **options):
    text = f"other\t{name}\n" + "".join(f"{7 * i % 11}\t{cell}\n" for i, cell in enumerate(cells))
    return read(text, separator="\t", **options)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1'234.5", "1’000", "3"], [1234.5, 1000, 3]),
        (["1 234,5", "1\u00a0000", "2\u202f050\u202f001"], [1234.5, 1000, 2_050_001]),
        (["12,34,567", "1,00,000.5", "3"], [1_234_567, 100_000.5, 3]),
        (["0,435", "1,286", "-2,100"], [0.435, 1.286, -2.1]),
        (["-0,435", "1,286", "2,100"], [-0.435, 1.286, 2.1]),
        (["1234,567", "1,286", "2,100"], [1234.567, 1.286, 2.1]),
        (["$5", "-$1.50", "($2)", "$(3)", "$-4"], [5, -1.5, -2, -3, -4]),
        (["5,5 €", "−3 €", "EUR 2"], [5.5, -3, 2]),
        (["Fr. 12.50", "Fr. 3", "Fr. .5"], [12.5, 3, 0.5]),
        (["12%", "7.5 %", "(3%)"], [12, 7.5, -3]),
        (["12-", "+3", "'7", "–1"], [-12, 3, 7, -1]),
        (["1e3", "2.5E-2", "5."], [1000, 0.025, 5]),
        (["1,5E+03", "2,5e-2", ",5"], [1500, 0.025, 0.5]),
        (["１２", "３．５", "4"], [12, 3.5, 4]),
        (["1", "NA", "?", "..", "-", "#N/A", "#DIV/0!", "2"], [1, nan, nan, nan, nan, nan, nan, 2]),
        (["1", "inf", "-Infinity", "1e999", "1e200", "2"], [1, nan, nan, nan, nan, 2]),
        (["487", "1.2K", "3M", "$2bn", "5 million"], [487, 1200, 3e6, 2e9, 5e6]),
        (["$1.2m", "$3m", "$0.5m"], [1.2e6, 3e6, 5e5]),
        (["12 m", "3.5 m", "7 m"], [12, 3.5, 7]),
        (["<0.5", "2.5", ">100", "5+", "~3"], [0.25, 2.5, 100, 5, 3]),
        (["71.9 p", "56.5 ep", ":", "3*", "4.5"], [71.9, 56.5, nan, 3, 4.5]),
        (["1 - Not at all", "3", "5 (Very much)"], [1, 3, 5]),
        (["1 - Not at all", "3 - A little", "5 - Very much"], [1, 3, 5]),
        (["72 kg", "80,5 kg", "66KG"], [72, 80.5, 66]),
        (["54 m²", "120 m²", "-3 m²"], [54, 120, -3]),
        (["1 year", "10+ years", "2 years"], [1, 10, 2]),
        (["1:23:45", "59:26", "26:00:00.5"], [5025, 3566, 93_600.5]),
        (["0.1", "0.30000000000000004", "123456789.123456789"], [0.1, 0.1 + 0.2, 123456789.123456789]),
    ],
)
def test_cells_give_their_values(read, cells, values):
    table = column_of(read, cells)
    np.testing.assert_array_equal(table.numbers("x"), values)
    assert table.cells("x").to_pylist() == cells
    assert table.column("x").n_strays == 0


@pytest.mark.parametrize(("usual", "last", "first"), [("1,250", "2,5", 1.25), ("1.250", "1.000.000", 1250)])
def test_last_cell_of_a_long_column_settles_its_mark(read, usual, last, first):
    table = column_of(read, [usual] * 120_000 + [last])
    assert (table.numbers("x")[0], table.summary.warnings) == (first, [])


@pytest.mark.parametrize("last", ["9999999", "16777217", "1e-1", "0.1"])
def test_long_column_of_small_numbers_stays_exact(read, last):
    assert column_of(read, ["3", "4"] * 30_000 + [last], missing={"*": []}).numbers("x")[-1] == float(last)


def test_each_column_has_its_own_mark(read):
    table = read("a;b\n1,5;1.5\n2,25;2.25\n")
    assert table.numbers("a").tolist() == table.numbers("b").tolist() == [1.5, 2.25]


def test_doubtful_column_follows_the_others_or_asks(read):
    assert read("a;b\n1,5;1.250\n2,25;2.500\n").numbers("b").tolist() == [1250, 2500]
    assert read("a;b\n1.5;1,250\n2.25;2,500\n").numbers("b").tolist() == [1250, 2500]
    assert "set the decimal mark" in read("a,b\n1,840\n5,2.500\n").summary.warnings[0]
    assert read("a;b\n1;840\n5;2.500\n").numbers("b").tolist() == [840, 2500]
    settled = read("a\tb\n1\t1,250\n5\t2,500\n", decimal=",")
    assert (settled.numbers("b").tolist(), settled.summary.warnings) == ([1.25, 2.5], [])


@pytest.mark.parametrize("stray", ["see note", "5 to 6", "1,5", "1.2.3", "--3", "(4", "12 34"])
def test_stray_is_counted_and_shown(read, stray):
    table = column_of(read, ["1.5", "2.5", stray, "4.5", "6.5"])
    column = table.column("x")
    assert (column.selected, column.n_missing, column.n_strays, column.strays) == (True, 1, 1, [stray])
    assert stray in table.summary.warnings[0]


def test_one_word_used_often_leaves_a_number_column(read):
    assert column_of(read, ["1", "unknown", "5", "unknown", "3"] * 4).column("x").mean == 3


def test_mixed_currencies_are_named(read):
    assert "Currencies" in column_of(read, ["$5", "€7", "$2"]).summary.warnings[0]


def test_na_among_words_is_a_word(read):
    codes, levels = column_of(read, ["NA", "EU", " EU", "", "NA", "NA"]).categories("x")
    assert (codes.tolist(), levels) == ([0, 1, 1, -1, 0, 0], ["NA", "EU"])


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-05", "2024-03-20"],
        ["2024-03-05T00:00:00Z", "2024-03-20T00:00:00Z"],
        ["2024-03-05 02:00:00+02:00", "2024-03-20 00:00:00+00:00"],
        ["2024-03-05 05:30:00+05:30", "2024-03-19 20:30:00-0330"],
        ["2024/3/5", "2024/3/20"],
        ["05.03.2024", "20.03.2024"],
        ["3/5/24 12:00 AM", "3/20/24 12:00 AM"],
        ["5-Mar-24", "20-Mar-24"],
        ["March 5, 2024", "March 20, 2024"],
    ],
)
def test_dates_count_in_days(read, cells):
    table = column_of(read, [*cells, ""])
    np.testing.assert_array_equal(table.numbers("x"), [19787, 19802, nan])
    assert (table.column("x").kind, table.column("x").selected, table.column("x").usable) == ("date", False, True)


def test_doubtful_dates_say_so_until_settled(read):
    cells = ["01/02/1970", "01/03/1970"]
    assert "day first" in column_of(read, cells).column("x").reason
    assert column_of(read, cells, day_first=False).numbers("x").tolist() == [1, 2]
    assert column_of(read, cells, day_first=True).numbers("x").tolist() == [31, 59]


SHUFFLED = [37 * i % 101 for i in range(60)]


@pytest.mark.parametrize(
    ("name", "cells", "kind", "selected"),
    [
        ("customer_id", SHUFFLED, "id", False),
        ("OrderNo", SHUFFLED, "id", False),
        ("Unnamed: 0", SHUFFLED, "id", False),
        ("x", range(60), "id", False),
        ("x", [f"{97 * i:05}" for i in SHUFFLED], "id", False),
        ("x", [4_915_100_000_000 + 7919 * i for i in SHUFFLED], "id", False),
        ("x", [5] * 60, "number", False),
        ("year", [2007, 2008] * 30, "number", False),
        ("order_date", [20240105, 20231130] * 30, "date", False),
        ("Region", [1, 2, 3] * 20, "category", False),
        ("x", ["yes", "no"] * 30, "category", False),
        ("x", [f"note number {i}" for i in range(60)], "text", False),
        ("x", [""] * 60, "empty", False),
        ("x", ["", "", 1, "", 2] * 12, "number", False),
        ("ID", [*SHUFFLED, "15A"], "id", False),
        ("Kunden-Nr.", SHUFFLED, "id", False),
        ("Ticket", [f"{'' if i % 5 else 'PC '}{100 + i**3}" for i in SHUFFLED], "id", False),
        ("Steps", [100 + i**3 if i % 5 else "error 404" for i in SHUFFLED], "number", True),
        ("year", [87, 90, 93] * 20, "number", False),
        ("year", [1, 2, 3, 4] * 15, "number", True),
        ("Loan number", [70_000 + 91 * i for i in SHUFFLED], "id", False),
        ("Card Last4", [1000 + 83 * i for i in SHUFFLED], "id", False),
        ("x", [f"+1555{7919 * i:07}" for i in SHUFFLED], "id", False),
        ("x", [500 + 37 * i % 61 for i in range(60)], "id", False),
        ("x", [1_700_006_400 + 3600 * i for i in range(60)], "date", False),
        ("created_at", [1_700_000_000_123 + 7_919_000 * i for i in SHUFFLED], "date", False),
        ("target", [0, 1, 2] * 20, "category", False),
        ("tree", sorted([1, 2, 3, 4, 5, 6] * 10), "category", False),
        ("Time", [f"{8 + i % 12}:{i:02}" for i in range(60)], "number", False),
        ("x", ["4WD", "2WD", "FWD"] * 20, "category", False),
        ("x", ["1 - Sales", "2 - Legal", "3 - Stores"] * 20, "category", False),
        ("x", ["<20", "20+"] * 30, "category", False),
        ("x", [f"{i} {'kg' if i % 2 else 'lb'}" for i in SHUFFLED], "text", False),
        ("x", [f"{i} {'Elm' if i % 2 else 'Ash'} Road" for i in SHUFFLED], "text", False),
        ("target", [200 + i for i in SHUFFLED], "number", True),
        ("Aster-type", [0, 1, 2, 5, 7, 3] * 10, "number", True),
        ("Revenue", [2_000_000_001 + 70_000_019 * i for i in SHUFFLED], "number", True),
        ("seed number", [3, 9, 14] * 20, "number", True),
        ("paid", SHUFFLED, "number", True),
        ("Number of rooms", [1, 2, 3] * 20, "number", True),
        ("lines of code", SHUFFLED, "number", True),
        ("NO", SHUFFLED, "number", True),
        ("x", [0, 1] * 30, "number", True),
        ("x", sorted(SHUFFLED), "number", True),
    ],
)
def test_default_selection(read, name, cells, kind, selected):
    column = column_of(read, cells, name).column(name)
    assert (column.kind, column.selected, bool(column.reason)) == (kind, selected, not selected)


def test_profile_matches_numpy(read):
    values = np.random.default_rng(0).lognormal(0, 1, 40_000)
    column = column_of(read, [*values, ""]).column("x")
    assert (column.mean, column.spread) == pytest.approx((values.mean(), values.std() / values.mean()))
    assert (column.histogram, column.skewed, column.n_missing) == (np.histogram(values, 16)[0].tolist(), True, 1)
    assert not column_of(read, [0] * 50 + [1]).column("x").skewed


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ([1, 2, 5, -99, 3, -99], ["-99"]),
        ([1, 2, 5, 98, 3, 99, 99, 98], ["98", "99"]),
        ([-3.5, 12.5, "-9999.0", 20, 999.9], ["-9999", "999.9"]),
        ([20_000, 90_000, -999, 45_000], ["-999"]),
        ([18, 45, 99, 80, 99], []),
        ([19, 29, 49, 999, 999], []),
        ([-150, -99, 20, 80], []),
        ([0, 99, 0, 99], []),
    ],
)
def test_code_for_missing_is_blank_only_far_outside_the_rest(read, cells, codes):
    table = column_of(read, cells)
    np.testing.assert_equal(table.numbers("x"), [nan if f"{float(c):g}" in codes else float(c) for c in cells])
    assert table.column("x").missing_codes == codes
    assert all(code in table.summary.warnings[0] for code in codes)


@pytest.mark.parametrize(
    "order",
    [
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"],
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        ["Very dissatisfied", "Somewhat dissatisfied", "Somewhat satisfied", "Very satisfied"],
        ["Not at all worried", "Not so worried", "Somewhat worried", "Extremely worried"],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        ["nie", "selten", "oft", "immer"],
    ],
)
def test_usual_scale_counts_in_its_order_even_where_an_answer_is_unused(read, order):
    rows = [f"{answer},{order[0].upper() if rank % 2 else order[-1]}\n" for rank, answer in enumerate(order)]
    table = read("a,b\n" + "".join(reversed(rows)) * 3 + f"Don't know,{order[-1]}\n")
    np.testing.assert_equal(table.numbers("a"), [*range(len(order), 0, -1)] * 3 + [nan])
    assert (set(table.numbers("b")), table.selected) == ({1, len(order)}, ["a", "b"])


def test_odd_answer_is_a_stray_and_its_question_stays(read):
    table = read("a,b\n" + "Never,Always.\nOften,Never\nAlways,Often\n" * 3 + "Ask my wife,Never\n")
    assert (table.selected, table.column("a").strays, table.column("b").mean) == (["a", "b"], ["Ask my wife"], 1.9)


def test_table_of_yes_and_no_is_clustered_on_its_answers(read):
    assert read("who,a,b\n" + "".join(f"P{i},{i % 2 > 0},{i % 3 > 0}\n" for i in range(9))).selected == ["a", "b"]


@pytest.mark.parametrize("cell", ["[{}, 2.5, -1e-2]", "[ {}  2.5 -0.01 ]", "{{{},2.5,-0.01}}"])
def test_list_in_a_cell_is_one_feature(read, cell):
    table = column_of(read, [cell.format(1), "", cell.format(3), "[]", cell.format(4)])
    np.testing.assert_equal(table.vectors("x")[:3], [[1, 2.5, -0.01], [nan] * 3, [3, 2.5, -0.01]])
    assert (table.column("x").caption, table.selected) == ("Vector of 3 numbers · 2 blanks", ["other", "x"])


def test_lists_of_unequal_length_name_the_row(read):
    table = column_of(read, ["[1, 2, 3]", "[1, 5, 3]", "[1, 2, 3, 4]"])
    assert not table.column("x").usable and "row 3 has 4, not 3" in table.summary.warnings[0]
