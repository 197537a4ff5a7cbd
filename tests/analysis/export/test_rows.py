import codecs
import csv
import io
from datetime import date, datetime
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from lloydlab import cluster
from lloydlab.analysis.export import columns, xlsx
from lloydlab.analysis.export.csv import centroids_csv, history_csv, rows_csv
from lloydlab.errors import OverLimit
from lloydlab.files import write_whole


@pytest.fixture
def clustered(tmp_path):
    def of(text, encoding="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return cluster(tmp_path / "table.csv", 2, **options).clustering

    return of


def parsed(chunks, separator=","):
    return list(csv.reader(io.StringIO(b"".join(chunks).decode("utf-8-sig"), newline=""), delimiter=separator))


def in_excel(clustering):
    file = io.BytesIO(b"".join(xlsx.rows_xlsx(clustering.labelled)))
    assert b"<f>" not in ZipFile(file).read("xl/worksheets/sheet1.xml")
    file.seek(0)
    return CalamineWorkbook.from_filelike(file).get_sheet_by_index(0, load_merged_cells=False).to_python()


GERMAN = (
    'PLZ;Umsatz;Menge;Notiz\n01067;1.234,50 €;1,5;"sagt ""ja""; dann\nnein"\n'
    "04109;-80,00 €;2,25; Müller \n10115;9.000,00 €;-3;\n00001;9.100,10 €;n/a;a,b\n"
)


def test_csv_keeps_every_cell_and_the_dialect(clustered):
    clustering = clustered(GERMAN, "cp1252")
    lines = parsed(rows_csv(clustering.labelled), ";")
    assert [line[:4] for line in lines] == parsed([GERMAN.encode()], ";")
    assert lines[0][4:] == ["cluster", "cluster_name", "distance"]
    assert [int(line[4]) - 1 for line in lines[1:]] == clustering.labels.tolist()
    assert not any("." in line[6] for line in lines)
    assert sum(float(line[6].replace(",", ".")) ** 2 for line in lines[1:]) == pytest.approx(clustering.step.cost)


def test_xlsx_keeps_every_cell_and_plain_numbers_are_numbers(clustered):
    clustering = clustered(GERMAN).named(["A & <B>"])
    lines = in_excel(clustering)
    assert [line[:4] for line in lines[1:]] == [
        ["01067", "1.234,50 €", 1.5, 'sagt "ja"; dann\nnein'],
        ["04109", "-80,00 €", 2.25, " Müller "],
        ["10115", "9.000,00 €", -3, ""],
        ["00001", "9.100,10 €", "n/a", "a,b"],
    ]
    added = zip(clustering.labels, clustering.distances, strict=True)
    assert [line[4:] for line in lines[1:]] == [[c + 1, clustering.names[c], distance] for c, distance in added]


def test_xlsx_keeps_the_types_of_a_typed_table():
    frame = pd.DataFrame(
        {
            "x": [0.1, np.inf, 9.0],
            "card": [1234567890123456789, 2, 3],
            "day": [date(2024, 2, 29), None, date(1850, 1, 1)],
            "time": pd.to_datetime(["2024-02-29 12:30", "2024-03-01 00:00", None]),
            "flag": [True, False, True],
            "text": ["bell\x07", "_x0041_", "a\r\nb"],
        }
    )
    clustering = cluster(frame, 2, features=["x"]).clustering
    assert [line[:6] for line in in_excel(clustering)[1:]] == [
        [0.1, "1234567890123456789", date(2024, 2, 29), datetime(2024, 2, 29, 12, 30), True, "bell\x07"],
        ["inf", 2, "", date(2024, 3, 1), False, "_x0041_"],
        [9.0, 3, "1850-01-01", "", True, "a\r\nb"],
    ]
    times = [line[3] for line in parsed(rows_csv(clustering.labelled))[1:]]
    assert times == ["2024-02-29 12:30:00", "2024-03-01", ""]


def test_formulas_stay_text_and_negative_numbers_stay_numbers(clustered):
    texts = ["=1+1", "+49 170 1", "-a", "@SUM(A1)", " =1", "-5", "-", "a=b"]
    numbers = ["-1.5", "-2e3", "-$3.00", "=2*3", "+4", "-", "5", "6"]
    body = "".join(f"{text},{number}\n" for text, number in zip(texts, numbers, strict=True))
    clustering = clustered("=head,x\n" + body).named(["=evil()", "-1"])
    lines = parsed(rows_csv(clustering.labelled))
    assert [line[0] for line in lines] == [*(f"'{text}" for text in ["=head", *texts[:5]]), *texts[5:]]
    assert [line[1] for line in lines[1:]] == [number.replace("=", "'=") for number in numbers]
    assert {line[3] for line in lines[1:]} == {"'=evil()", "-1"}
    for download in centroids_csv, history_csv:
        assert b",'=evil()," in b"".join(download(clustering))
    assert [line[0] for line in in_excel(clustering)] == ["=head", *texts]


def test_no_original_column_is_overwritten(clustered):
    clustering = clustered("Cluster,cluster_2,distance,x,x\na,b,1,2,3\nc,d,4,5,7\n")
    header = ["Cluster", "cluster_2", "distance", "x", "x", "cluster_3", "cluster_name", "distance_2"]
    assert parsed(rows_csv(clustering.labelled))[0] == in_excel(clustering)[0] == header


def test_rows_left_out_stay_with_a_reason(clustered):
    clustering = clustered("a,b\n1,2\n,3\n4,NA\n8,9\n", blanks="drop")
    lines = parsed(rows_csv(clustering.labelled))
    assert lines[2:4] == [["", "3", "", "", "", "No value for a"], ["4", "NA", "", "", "", "No value for b"]]
    assert (lines[0][-1], lines[1][-1], in_excel(clustering)[2][-1]) == ("left_out", "", "No value for a")


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("a,b\n1,2\n3,5\n", b"a,b,cluster"),
        ("a,b,c\n1,2,x\n3,5,é\n", codecs.BOM_UTF8 + b"a,b"),
        ("ID,b\nx,2\ny,5\n", b'"ID",b'),
        ("a\tb\n1\t2\n3\t5\n", b"a\tb\tcluster"),
        ("a    b\n1.5  2\n3.5  5\n", b"a,b,cluster"),
        ("weight\n1,5\n2,25\n7,5\n", b"weight;cluster;cluster_name;distance\r\n1,5;"),
        ("1.5,2\n3.5,5\n4.5,7\n", b"Column 1,Column 2,cluster"),
    ],
)
def test_csv_begins_as_excel_needs(clustered, text, start):
    assert b"".join(rows_csv(clustered(text).labelled)).startswith(start)


def test_exports_stream_and_lose_no_row_between_blocks(customers, result, monkeypatch):
    monkeypatch.setattr(columns, "BLOCK_CELLS", 1)
    chunks = list(rows_csv(result.clustering.labelled))
    assert len(chunks) == 3
    for lines in parsed(chunks), in_excel(result.clustering):
        assert [line[0] for line in lines[1:]] == customers.id.tolist()
        assert [int(line[6] or 0) - 1 for line in lines[1:]] == result.labels.tolist()


def test_a_table_too_long_for_excel_is_refused_before_the_first_byte(result, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 299)
    with pytest.raises(OverLimit, match=r"300 rows, but Excel takes 299\. Export it as CSV"):
        xlsx.rows_xlsx(result.clustering.labelled)


def test_centroids_and_history_are_in_the_units_of_the_file(customers, result):
    centroids, history = (
        pd.read_csv(io.BytesIO(b"".join(download(result.clustering)))) for download in (centroids_csv, history_csv)
    )
    means = customers.groupby(result.labels)[["spend", "visits"]].mean().drop(-1)
    assert centroids[["spend", "visits"]].to_numpy() == pytest.approx(means.to_numpy())
    assert history.iteration.unique().tolist() == list(range(result.clustering.step.iteration + 1))
    assert history.cost.is_monotonic_decreasing
    assert history[centroids.columns].tail(3).to_numpy().tolist() == centroids.to_numpy().tolist()


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def chunks():
        yield b"half"
        raise OSError(28, "No space left on device")

    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(OSError, match=r"No space left on device: .*out\.csv"):
        write_whole(path, chunks())
    assert (list(tmp_path.iterdir()), Path(path).read_text()) == ([path], "old")


def test_a_centroid_on_a_row_is_written_as_that_row():
    frame = pd.DataFrame({"a": [0, 2153, 7, 30011], "b": [0.1, 0, 19.7, 3]})
    clustering = cluster(frame, init=frame.to_numpy(), log=["b"], iteration=0).clustering
    assert [line[3:] for line in parsed(centroids_csv(clustering))[1:]] == [
        ["0", "0.1"],
        ["2153", "0"],
        ["7", "19.7"],
        ["30011", "3"],
    ]


def test_parquet_keeps_every_cell_of_a_column_that_is_mostly_numbers(tmp_path):
    cells = ["12", "B2", "C3", *map(str, range(20))]
    pd.DataFrame({"code": cells, "x": np.arange(23) ** 2}).to_csv(tmp_path / "in.csv", index=False)
    cluster(tmp_path / "in.csv", 2).save(tmp_path / "out.parquet")
    rows = pd.read_parquet(tmp_path / "out.parquet")
    assert (rows.code.tolist(), rows.x.dtype) == (cells, float)


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("＝1+1", "'＝1+1"),
        ("＠SUM(A1)", "'＠SUM(A1)"),
        ("a;=1+1", "a;'=1+1"),
        ('a\t"=1;-cmd|x', "a\t\"'=1;'-cmd|x"),
        ("a\n=1", "a\n'=1"),
        ("a,=1; -5; @home\n- item", "a,=1; -5; @home\n- item"),
    ],
)
def test_no_formula_gets_through_whichever_separator_a_spreadsheet_expects(tmp_path, cell, written):
    cluster(pd.DataFrame({"note": [cell, "b", "c"], "x": [1, 2, 9]}), 2).save(tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").note[0] == written


def test_a_files_name_says_its_separator(tmp_path, user):
    (tmp_path / "in.txt").write_text(text := "x\ty\n1\t5\n2\t3\n9\t9\n")
    for name, separator in ("out.csv", ","), ("out.tsv", "\t"):
        cluster(tmp_path / "in.txt", 2).save(tmp_path / name)
        assert (tmp_path / name).read_text().startswith(f"x{separator}y")
    session = user.session(user.upload(text), k=2)
    assert "table-clusters.tsv" in user.ask("GET", f"sessions/{session}/export.csv").headers["Content-Disposition"]
