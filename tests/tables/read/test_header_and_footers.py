"""Finding the table in a file: its header, its rows, and the lines that are neither."""

import numpy as np
import pytest

from lloydlab.errors import BadInput

ROWS = "Ash,3,1.5\nBox,9,2.5\nElm,4,7.5\nFir,8,0.5\nOak,2,4.5\nYew,7,3.5\n"
CLEAN = "shop,x,y\n" + ROWS
X, Y = [3, 9, 4, 8, 2, 7], [1.5, 2.5, 7.5, 0.5, 4.5, 3.5]
SAME_TABLE = {
    "carriage returns": CLEAN.replace("\n", "\r"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "bars": CLEAN.replace(",", "|"),
    "Markdown": "| " + CLEAN.replace("y\n", "y\n---,---,---\n").replace(",", " | ").replace("\n", " |\n| ")[:-2],
    "single spaces": CLEAN.replace(",", " "),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "spaces under a title": "Sales, by shop\n\n" + CLEAN.replace(",", " "),
    "padded with spaces": CLEAN.replace(",", "    "),
    "padded with tabs": CLEAN.replace(",", "\t")
    .replace("Box", "Box\t")
    .replace("4\t", "4\t\t")
    .replace("Oak", "Oak\t"),
    "doubled tabs": CLEAN.replace(",", "\t\t"),
    "trailing separators on the rows": "shop,x,y\n" + ROWS.replace("\n", ",\n"),
    "trailing separator on the header": "shop,x,y,\n" + ROWS,
    "title": "Sales by shop\n" + CLEAN,
    "title with commas": "Sales, by shop, in tonnes\n\n" + CLEAN,
    "title that is a year": "2024,,\n" + CLEAN,
    "settings above": "Device,A7\nRuns,12\nDate,2024-03-05\n\n" + CLEAN,
    "comments above": "# made in 2024\n# by shop, x, and y\n" + CLEAN,
    "long preamble": "".join(f"Remark {i}\n" for i in range(40)) + CLEAN,
    "group names above": ",Measures,\n" + CLEAN,
    "repeated group names above": "Place,Measure,Measure\n" + CLEAN,
    "units": "shop,x,y\n,kg,cm\n" + ROWS,
    "dashes for units": "shop,x,y\n,-,-\n" + ROWS,
    "title with a number": "Report,2024,draft\n" + CLEAN,
    "one unit": "shop,x,y\n,,cm\n" + ROWS,
    "empty line under the header": "shop,x,y\n\n" + ROWS,
    "comment among the rows": CLEAN.replace("Fir", "# checked\nFir"),
    "header again": CLEAN.replace("Fir", "shop,x,y\nFir"),
    "note": CLEAN + "Source: the tills\n",
    "padded notes": CLEAN + ",,\nProvisional,,\nAsk before quoting,,\n",
    "note with commas": CLEAN + "\nCounted in May, June, July, and August\n",
    "count of rows": CLEAN + "\n(6 rows)\n",
    "dated footer": CLEAN + "\nExported,2024-03-05\n",
    "total": CLEAN + "Total,33,20\n",
    "total without a label": CLEAN + ",33,20\n",
    "total in another language": CLEAN + "Yhteensä,33,20\n",
    "total of one column": CLEAN + "Grand total,33,\n",
    "total first": "shop,x,y\nTotal,33,20\n" + ROWS,
    "total, average and note": CLEAN + "\nSum,33,20\nAverage,5.5,3.33\n\nSource: the tills\n",
    "subtotals": CLEAN.replace("Fir", "North total,16,11.5\nFir") + "South total,17,8.5\nTotal,33,20\n",
    "total of one column in another language": CLEAN + "Yhteensä,,20\n",
    "total with its label last": "shop,x,y\n" + ROWS + ",33,20\nGrand total,33,20\n",
    "block of statistics": CLEAN + "Min,2,0.5\nMax,9,7.5\nCount,6,6\n",
    "statistics in another language": CLEAN + "Keskiarvo,5.5,3.33\nPienin,2,0.5\nSuurin,9,7.5\n",
    "average without a label": CLEAN + ",5.5,3.333\n",
    "subtotals without labels": CLEAN.replace("Fir", ",16,11.5\nFir") + ",17,8.5\n,33,20\n",
    "subtotals above their rows": "shop,x,y\nNorth,16,11.5\n" + ROWS.replace("Fir", "South,17,8.5\nFir"),
    "settings that start with !": "".join(f"!Sample,{i},{i}\n" for i in range(300)) + CLEAN + "!end\n",
    "title with commas, not set apart": "Sales of the year by shop, in tonnes, draft\n" + CLEAN,
    "end-of-file mark": CLEAN + "\x1a",
}


@pytest.mark.parametrize("layout", SAME_TABLE)
def test_layout_does_not_change_the_table(read, layout):
    table = read(SAME_TABLE[layout])
    assert table.names == ["shop", "x", "y"]
    assert (table.numbers("x").tolist(), table.numbers("y").tolist()) == (X, Y)


def test_every_line_left_out_is_listed(read):
    reading = read("Title\n\n" + CLEAN + "Total,33,20\nSource: tills\n").summary.reading
    assert (reading.header_row, reading.n_left_out) == (3, 4)
    assert [(line.line, line.text, line.reason) for line in reading.left_out] == [
        (1, "Title", "above the table"),
        (2, "", "empty"),
        (10, "Total,33,20", "totals or averages"),
        (11, "Source: tills", "below the table"),
    ]


def test_list_of_lines_is_bounded_and_keeps_what_matters(read):
    reading = read("x,y\n" + "1,2\n\n5,3\n" * 2000 + "1,2,3\n" + "7,7\n" * 50).summary.reading
    assert (reading.n_left_out, len(reading.left_out), reading.left_out[-1].text) == (2001, 200, "1,2,3")


@pytest.mark.parametrize(
    "row",
    [
        "Total,5,2.5",
        "Larch,,",
        "Larch,NA,NA",
        "All Saints,6,9",
        "Larch,5",
        "Larch,5,lost",
        "Larch,lost,5",
        "#7,1,1",
        "Larch,**,**",
        "Larch,absent,sick",
        "All the Elms,5.5,3",
        "Max,9,4",
        "Average,5,2.5",
        "Larch,9,7.5",
        "Larch,0,0",
        "Larch,(D),[x]",
        "Larch,1.2K,3M",
        "Larch,6,6",
        "(not set),4,",
        "!Kung,3,2",
    ],
)
@pytest.mark.parametrize("is_first", [False, True])
def test_odd_row_at_either_end_is_still_a_row(read, row, is_first):
    table = read(f"shop,x,y\n{row}\n{ROWS}" if is_first else f"{CLEAN}{row}\n")
    assert (table.n_rows, table.names) == (7, ["shop", "x", "y"])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("land,2019,2020,2021\nA,5,9,2\nB,7,1,3\nC,4,4,8\n", ["land", "2019", "2020", "2021"]),
        ("2019,2020\n5,9\n7,1\n4,4\n", ["2019", "2020"]),
        ("0,1,2\n5.5,9,2\n7,1,3\n4,4,8\n", ["0", "1", "2"]),
        (",0,1\n0,5.5,9\n1,7,1\n2,4,4\n", ["Column 1", "0", "1"]),
        ("id,400,410,420\n7,.5,.9,.2\n3,.7,.1,.3\n9,.4,.4,.8\n", ["id", "400", "410", "420"]),
        ("# x y\n5 9\n7 1\n4 4\n", ["x", "y"]),
        ("A,NA,NA\nB,7,3\nC,4,8\n", ["Column 1", "Column 2", "Column 3"]),
        ("shop,2024-01-01,2024-02-01\nA,5,9\nB,7,1\nC,4,4\n", ["shop", "2024-01-01", "2024-02-01"]),
        ("x,y\na,5,9\nb,7,1\nc,4,4\n", ["Column 1", "x", "y"]),
        ('"x" "y"\n"1" 5 9\n"2" 7 1\n"3" 4 4\n', ["Column 1", "x", "y"]),
        ("x,x,x (2), \n1,5,9,2\n3,7,1,4\n2,4,4,8\n", ["x", "x (3)", "x (2)", "Column 4"]),
        ("1,2,3\n7,1,3\n4,4,8\n", ["Column 1", "Column 2", "Column 3"]),
        ("A,?,2\nB,7,3\nC,4,8\n", ["Column 1", "Column 2", "Column 3"]),
        ("name,age\nAnn,unknown\nBo,5\nCy,7\n", ["name", "age"]),
        ("x,y,2024\n5,9,2\n7,1,3\n4,4,8\n", ["x", "y", "2024"]),
        ("5\n9\n2\n", ["Column 1"]),
        ("1,12\n7.5,1.5\n4,4\n", ["Column 1", "Column 2"]),
        ("x\n1,5\n2,9\n3,2\n", ["Column 1", "x"]),
        ("Store 1,250\nStore 2,310\nStore 3,120\n", ["Column 1", "Column 2"]),
        ("Weights, in kg\n\nweight\n7,5\n9,1\n2,3\n", ["weight"]),
        ("land,2021\nA,5.5\nB,7.1\nC,4.2\n", ["land", "2021"]),
        (
            ",Tea,,Jam,\nshop,kg,sold,kg,sold\nA,5,9,2,1\nB,7,1,3,1\nC,4,4,8,2\n",
            ["shop", "Tea - kg", "Tea - sold", "Jam - kg", "Jam - sold"],
        ),
        (
            ",2023,,2024,\nshop,Q1,Q2,Q1,Q2\nA,5,9,2,1\nB,7,1,3,1\nC,4,4,8,2\n",
            ["shop", "2023 - Q1", "2023 - Q2", "2024 - Q1", "2024 - Q2"],
        ),
        (
            "shop,Tea,,Jam,\n,2023,2024,2023,2024\nA,5,9,2,1\nB,7,1,3,1\nC,4,4,8,2\n",
            ["shop", "Tea - 2023", "Tea - 2024", "Jam - 2023", "Jam - 2024"],
        ),
        ("shop,Tea,,staff\n,May,June,\nA,5,9,2\nB,7,1,3\nC,4,4,8\n", ["shop", "Tea - May", "Tea - June", "staff"]),
        (",A,A,B,B\n,x,y,x,y\np,5,9,2,1\nq,7,1,3,1\nr,4,4,8,2\n", ["Column 1", "A - x", "A - y", "B - x", "B - y"]),
        (
            "Price,Close,High\nTicker,AB,AB\n2024-03-05,5,9\n2024-03-06,7,1\n2024-03-07,4,4\n",
            ["Price", "Close", "High"],
        ),
        ("id,v1,v2\nName,Height,Weight\nP1,5,9\nP2,7,1\nP3,4,4\n", ["Name", "Height", "Weight"]),
        ("Na,K\n5,9\n7,1\n4,4\n", ["Na", "K"]),
        ("weight in kg\n5\n9\n2\n", ["weight in kg"]),
    ],
)
def test_header_is_told_from_data(read, text, names):
    table = read(text)
    assert (table.names, table.n_rows) == (names, 3)


def test_aligned_text_keeps_spaced_names_and_blank_cells(read):
    table = read(
        "City        Mean temp   Rain\n"
        "New York         12.5    110\n"
        "Rome             15.1     80\n"
        "San Jose                  37\n"
        "Oslo              5.7     76\n"
        "Lima             19.2      1\n"
    )
    assert table.names == ["City", "Mean temp", "Rain"]
    assert table.numbers("Rain").tolist() == [110, 80, 37, 76, 1]
    assert table.cells("City")[2].as_py() == "San Jose"


def test_blank_between_tabs_is_not_padding(read):
    table = read("x\ty\tz\n1\t\t3\n\t5\t6\n7\t8\t\n2\t1\t9\n3\t3\t3\n")
    np.testing.assert_equal(table.numbers("y"), [np.nan, 5, 8, 1, 3])


def test_quotes_after_a_space_still_quote(read):
    table = read('name, x\n"Ash, A", "1,250.5"\n"Box, B", "3.5"\n"Elm, E", "2,000.5"\n')
    assert table.numbers("x").tolist() == [1250.5, 3.5, 2000.5]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("line_end", [" ", "\n"])
def test_long_quoted_text_does_not_hide_the_separator(read, separator, line_end):
    review = '"' + f'Good, cheap; said ""yes"", twice{line_end}And on we went{line_end}' * 20 + '"'
    rows = [["review", "x", "y"], *[[review, str(x), str(y)] for x, y in zip(X, Y, strict=True)]]
    table = read("\n".join(map(separator.join, rows)))
    assert (table.numbers("y").tolist(), table.summary.warnings) == (Y, [])


def test_short_rows_keep_their_place(read):
    table = read("x,y,z\n1,2,3\n4,5\n7,8,9\n2\n6,1,1\n")
    np.testing.assert_equal(table.numbers("y"), [2, 5, 8, np.nan, 1])
    assert "2 lines with too few cells, first line 3" in table.summary.warnings[0]


@pytest.mark.parametrize("broken", [CLEAN.replace("Fir", '"Fir'), CLEAN.replace("Elm", '"Elm').replace("Oak", '"Oak')])
def test_quote_that_swallows_rows_is_named(read, broken):
    assert "A quote on line" in " ".join(read(broken).summary.warnings)


def test_late_accent_sets_the_encoding(read):
    table = read(("town,x\n" + "Rome,1\nOslo,2\n" * 50_000 + "Málaga y Cádiz,3\n").encode("cp1252"))
    assert table.cells("town")[-1].as_py() == "Málaga y Cádiz"


def test_overrides_win(read):
    text = "a;b\nx;y\n1.250;é\n2.500;b\n3.750;c\n"
    table = read(text.encode("mac_roman"), separator=";", encoding="macintosh", decimal=",", header_row=2)
    assert (table.numbers("x").tolist(), table.cells("y")[0].as_py()) == ([1250, 2500, 3750], "é")
    assert read("2019,2020\n5,9\n7,1\n", header_row=0).n_rows == 3
    assert read("3,5\n1,25\n", separator="").numbers("Column 1").tolist() == [3.5, 1.25]


def test_transposing_makes_genes_columns(read):
    table = read("gene,s1,s2,s3\nTP53,1.5,2,3\nMYC,4,5,6.5\n", transpose=True)
    assert table.names == ["gene", "TP53", "MYC"]
    assert (table.cells("gene").to_pylist(), table.numbers("MYC").tolist()) == (["s1", "s2", "s3"], [4, 5, 6.5])


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (" \n\n", {}, "empty"),
        ("x,y\n", {}, "no rows"),
        ("x,y\n1,2\n", {}, "only one row"),
        ("x,y\n1,2\n1,2\n", {}, "same value"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", {}, "not a table"),
        (b"%PDF-1.7\n1 0 obj\n", {}, "PDF"),
        ("<!DOCTYPE html>\n<table>\n<td> 1 2\n<td> 3 4\n", {}, "HTML"),
        ('[{"x": 1, "y": 2, "z": 5},\n{"x": 3, "y": 4, "z": 5}]', {}, "JSON"),
        (CLEAN, {"encoding": "klingon"}, "klingon"),
        (CLEAN, {"header_row": 99}, "7 lines"),
        (CLEAN, {"separator": ";;"}, "one plain character"),
    ],
)
def test_refusal_names_its_cause(read, content, options, cause):
    with pytest.raises(BadInput, match=cause):
        read(content, **options)


@pytest.mark.parametrize("n_rows", [30, 3000, 60_000])
@pytest.mark.parametrize("is_first", [False, True])
def test_sum_of_one_column_among_many_is_found_at_any_length(read, n_rows, is_first):
    values = np.random.default_rng(0).integers(1, 500, (n_rows, 15))
    rows = [f"P{index},{','.join(map(str, row))}" for index, row in enumerate(values)]
    rows.insert(0 if is_first else n_rows, f"Yhteensä{',' * 15}{values[:, -1].sum()}")
    assert read("\n".join([",".join("abcdefghijklmnop"), *rows])).n_rows == n_rows


@pytest.mark.parametrize(
    "values",
    [
        lambda rng: [2**power for power in range(24)],
        lambda rng: np.repeat(rng.integers(1, 500, 20), 2),
        lambda rng: rng.integers(-3, 4, 40),
        lambda rng: rng.poisson(0.5, 20),
        lambda rng: rng.integers(0, 3, 30).cumsum(),
    ],
    ids=["doubling", "each twice", "signed", "sparse", "running total"],
)
def test_rows_that_add_up_by_chance_or_by_design_stay(read, values):
    for seed in range(20):
        column = values(np.random.default_rng(seed))
        table = read("who,x,y\n" + "".join(f"P{i},{x},{x}\n" for i, x in enumerate(column)))
        assert table.n_rows == len(column)
