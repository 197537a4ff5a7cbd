"""Workbooks, Parquet, archives and data frames, and the limits on all of them."""

import datetime
import decimal
import gzip
import io
import os
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from lloydlab.errors import BadInput, OverLimit
from lloydlab.tables import Limits, Table, from_frame

CSV = b"x,y\n3,1.5\n9,2.5\n4,7.5\n"
ROWS = [["x", "y"], [3, 1.5], [9, 2.5], [4, 7.5], [1, 1], [8, 2]]


def workbook(hidden=(), corner=(0, 0), **sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(corner[0] + index, corner[1], row)
            sheet.hide() if name in hidden else sheet.activate()
    return file.getvalue()


def ods(rows):
    """`rows` are the XML of one sheet's."""
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    content = f'<office:spreadsheet><table:table table:name="Data">{rows}</table:table></office:spreadsheet>'
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest:manifest/>", "content.xml": content})


def ods_row(cell='office:value-type="float" office:value="5"', text="", n_rows=1, n_columns=1):
    cells = f'<table:table-cell table:number-columns-repeated="{n_columns}" {cell}>{text}</table:table-cell>'
    return f'<table:table-row table:number-rows-repeated="{n_rows}">{cells}</table:table-row>'


def parquet(table, **options):
    file = io.BytesIO()
    pq.write_table(table, file, **options)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


PACKED = {
    "gzip": gzip.compress(CSV),
    "zip": zipped({"t.csv": CSV}),
    "xlsx": workbook(Data=ROWS[:4]),
    "Parquet": parquet(pa.table({"x": [3, 9, 4], "y": [1.5, 2.5, 7.5]})),
}


@pytest.mark.parametrize("name", PACKED)
def test_content_decides_the_format(read, name):
    assert read(PACKED[name]).numbers("y").tolist() == [1.5, 2.5, 7.5]


@pytest.mark.parametrize("name", PACKED)
def test_file_cut_short_is_refused(read, name):
    with pytest.raises(BadInput, match="cut short"):
        read(PACKED[name][:-9])


def test_first_visible_sheet_with_a_table_is_read(read):
    content = workbook(hidden=["Old"], Old=[["z"], [1], [5], [2], [8], [3]], Cover=[["Report", 2024]], Data=ROWS)
    reading = read(content).summary.reading
    assert (reading.sheet, reading.sheets) == ("Data", ["Old", "Cover", "Data"])
    assert read(content, sheet="Old").names == ["z"]
    with pytest.raises(BadInput, match="Cover"):
        read(content, sheet="New")


def test_sheet_keeps_its_types_and_loses_its_margins(read):
    day = datetime.date(2024, 3, 5)
    rows = [["Title"], [], ["code", "x", 2024, "day"], *[[f"00{x}", x, 1.25 * x, day] for x in (3, 9, 4)]]
    table = read(workbook(corner=(1, 2), Data=[*rows, ["Total", 16, 20], [], ["Source: us"]]))
    assert (table.names, table.summary.reading.header_row) == (["code", "x", "2024", "day"], 4)
    assert [table.cells(name)[0].as_py() for name in table.names] == ["003", 3, 3.75, day]
    assert table.n_rows == 3


def test_stored_numbers_are_safe_among_typed_ones(read):
    table = read(workbook(Data=[["x", "y"], [1.234, 1.234], ["2,5", "n/a"], ["1.000,5", 2.345]]))
    np.testing.assert_equal([table.numbers("x"), table.numbers("y")], [[1.234, 2.5, 1000.5], [1.234, np.nan, 2.345]])


def test_parquet_keeps_its_types(read):
    columns = {
        "big": [2**62 + 1, 5, None],
        "money": [decimal.Decimal("1.50"), decimal.Decimal("2.25"), None],
        "typed": ["1,5", "2,5", ""],
        "flag": [True, True, False],
        "when": pa.array([0, 86_400, None], pa.timestamp("s", "Europe/Oslo")),
        "nested": [["a"], ["b", "c"], None],
        "lag": pa.array([1, 2, 3], pa.duration("s")),
    }
    table = read(parquet(pa.table(columns)))
    assert (table.cells("big")[0].as_py(), table.categories("flag")[1]) == (2**62 + 1, ["true", "false"])
    assert [table.column(name).mean for name in ("money", "typed", "when")] == [1.875, 2, 0.5]
    assert "Left out “nested”" in table.summary.warnings[0]


def test_parquet_with_delta_encoded_text_is_read(read):
    table = pa.table({"x": [3, 1], "name": ["Ash", "Box"]})
    content = parquet(table, use_dictionary=False, column_encoding={"name": "DELTA_BYTE_ARRAY"})
    assert read(content).cells("name").to_pylist() == ["Ash", "Box"]


def test_empty_rest_of_an_ods_sheet_counts_for_nothing(read):
    rows = ods_row(n_rows=2, n_columns=2) + ods_row('office:value-type="float" office:value="7"', n_columns=2)
    assert read(ods(rows + ods_row("", n_rows=1_048_000, n_columns=16_000))).numbers("Column 2").tolist() == [5, 5, 7]


def test_sheet_keeps_midnights_durations_and_leading_zeros(read):
    moments = [datetime.datetime(2024, 3, 5), datetime.datetime(2024, 3, 5, 9, 30)]
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        book.add_worksheet("Cover")
        sheet = book.add_worksheet("Data")
        sheet.write_row(0, 0, ["when", "area", "run"])
        columns = {"yyyy-mm-dd hh:mm": moments, "00000": [501, 90210], "[h]:mm:ss": [0.125, 1.5]}
        for index, (pattern, values) in enumerate(columns.items()):
            sheet.write_column(1, index, values, book.add_format({"num_format": pattern}))
    table = read(file.getvalue())
    assert [table.cells(name).to_pylist() for name in ("when", "area")] == [moments, ["00501", "90210"]]
    assert table.numbers("run").tolist() == [10_800, 129_600]


def test_far_dates_in_int96_do_not_wrap(read):
    moments = [datetime.datetime(9999, 12, 31), datetime.datetime(1500, 1, 1)]
    content = parquet(pa.table({"x": [1, 2], "end": moments}), use_deprecated_int96_timestamps=True, store_schema=False)
    assert read(content).cells("end").to_pylist() == moments


@pytest.mark.parametrize("kind", [pa.list_(pa.float32()), pa.large_list(pa.int8()), pa.list_(pa.float64(), 2)])
def test_parquet_list_is_a_vector_and_is_stored(read, tmp_path, kind):
    read(parquet(pa.table({"v": pa.array([[1, 2], [5, 3]], kind), "x": [7, 9]}))).save(tmp_path / "saved")
    table = Table.open(tmp_path / "saved")
    assert (table.vectors("v").tolist(), table.numbers("x").tolist()) == ([[1, 2], [5, 3]], [7, 9])
    assert table.categories("v")[1] == ["[1, 2]", "[5, 3]"]


def test_arff_keeps_quoted_text_and_declared_categories(read):
    head = "% notes\n@relation r\n@attribute 'leaf size' real\n@attribute note string\n@attribute grade{1,2}\n@data\n"
    table = read(head + "1.50, 'Süd, it\\'s', 1\n% more\n?,\"b\",?\n3,c,2\n")
    assert [table.cells(name)[0].as_py() for name in table.names] == ["1.50", "Süd, it's", "1"]
    assert (table.selected, table.categories("grade")[0].tolist()) == (["leaf size"], [0, -1, 1])
    with pytest.raises(BadInput, match="sparse"):
        read(head + "{0 1.5}\n")


def test_mac_roman_is_named_and_can_be_chosen(read):
    content = "Größe,Fläche\n1,2\n5,3\n".encode("mac_roman")
    assert "macintosh" in read(content).summary.warnings[0]
    assert read(content, encoding="macintosh").names == ["Größe", "Fläche"]


def test_frame_keeps_every_row():
    frame = pd.DataFrame({"shop": ["A", "B", "C", "Total"], 7: [1, 2, 3, 6], "mixed": [1, "2", None, 4.5]})
    table = from_frame(frame)
    assert (table.names, table.n_rows, table.column("mixed").mean) == (["shop", "7", "mixed"], 4, 2.5)


def test_limits_are_exact(read):
    assert read(CSV, Limits(len(CSV), 2)).n_rows == 3
    for limits in (Limits(len(CSV) - 1, 2), Limits(len(CSV), 1)):
        with pytest.raises(OverLimit):
            read(CSV, limits)
    with pytest.raises(OverLimit, match="2 columns"):
        read(CSV, Limits(100, 2), transpose=True)


def patched_workbook(changes):
    with zipfile.ZipFile(io.BytesIO(workbook(Data=[["name", "x"], ["word", 1]]))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    for old, new in changes.items():
        members = {name: content.replace(old, new) for name, content in members.items()}
    return zipped(members)


def repeated(value, n_rows):
    indexes = pa.array(np.zeros(n_rows, np.int32))
    return parquet(pa.table({"x": pa.DictionaryArray.from_arrays(indexes, [value])}), store_schema=False)


USES = b"".join(b'<row r="%d"><c r="A%d" t="s"><v>2</v></c></row>' % (row, row) for row in range(3, 40_000))
TOO_LARGE = {
    "gzip": (lambda: gzip.compress(b"1,2\n" * (1 << 22), 1) * 70, "1,073,741,824 bytes"),
    "far cell": (lambda: patched_workbook({b'r="B2"': b'r="CB1000000"'}), "1,073,741,824 bytes"),
    "shared text": (
        lambda: patched_workbook({b">word<": b">" + b"w" * 32_000 + b"<", b"</sheetData>": USES + b"</sheetData>"}),
        "1,073,741,824 bytes",
    ),
    "Parquet text": (lambda: repeated("w" * 100_000, 20_000), "1,073,741,824 bytes"),
    "ods cells": (lambda: ods(ods_row(n_rows=1_000_000, n_columns=90)), "1,073,741,824 bytes"),
    "ods text": (
        lambda: ods(ods_row('office:value-type="string"', f"<text:p>{'w' * 9000}</text:p>", 1000, 1000)),
        "1,073,741,824 bytes",
    ),
    "columns": (lambda: b"1," * 10_000_000 + b"\n", "50,000 columns"),
    "spaced columns": (lambda: b"1 " * 10_000_000 + b"\n", "50,000 columns"),
    "empty lines": (lambda: b"1,2," * 5000 + b"\n" * 100_000, "empty or short"),
}
CAPPED = """
import resource, sys
import pyarrow.parquet
from lloydlab.errors import LloydlabError
from lloydlab.tables import Limits, read_table

read_table(sys.argv[1])  # Threads and pools take their address space first.
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + (400 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[2:]:
    try:
        print(read_table(path).n_rows)
    except LloydlabError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="The cap on memory needs Linux.")
def test_small_file_that_unpacks_large_is_refused_under_a_cap_on_memory(tmp_path):
    contents = {"small": CSV} | {name: make() for name, (make, _) in TOO_LARGE.items()}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    environment = os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system"}  # Arrow's own pool reserves a gigabyte ahead.
    command = [sys.executable, "-c", CAPPED, *contents]
    output = subprocess.run(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    for (_, limit), message in zip(TOO_LARGE.values(), output.stdout.splitlines(), strict=True):
        assert limit in message


@pytest.mark.parametrize(
    "content",
    [
        zipped({"t.csv": CSV * 20_000}),
        patched_workbook({b"<sheetData>": b"<sheetData>" + b" " * 200_000}),
        repeated(1, 20_000),
        parquet(pa.table({"x": [[0.0] * 20_000]})),
        ods(ods_row(n_rows=200, n_columns=100)),
    ],
    ids=["zip", "xlsx", "Parquet", "Parquet list", "ods"],
)
def test_bytes_are_counted_after_unpacking(read, content):
    assert len(content) < 100_000
    with pytest.raises(OverLimit, match="Unpacked"):
        read(content, Limits(max_bytes=100_000))


def test_a_frames_durations_periods_and_bins_stay_as_pandas_prints_them():
    frame = pd.DataFrame(
        {
            "wait": pd.to_timedelta([1, 26], unit="h"),
            "month": pd.period_range("2020-01", periods=2, freq="M"),
            "band": pd.cut([1, 7], [0, 5, 10]),
        }
    )
    table = from_frame(frame)
    assert [table.cells(name).to_pylist() for name in table.names] == [
        ["0 days 01:00:00", "1 days 02:00:00"],
        ["2020-01", "2020-02"],
        ["(0, 5]", "(5, 10]"],
    ]
