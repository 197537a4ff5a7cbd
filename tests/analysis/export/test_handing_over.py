"""The report and the workbook, and the rows as LibreOffice sees them."""

import html
import io
import re
import shutil
import subprocess
import warnings
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from lloydlab import cluster

TYPED = '''name,phone,code,joined,seen,spend,visits
=1+1,+44 20 7946 0001,007,13/01/2024,2024-01-13 18:30,10.5,1
Zoë & <b>,-,012,02/03/2024,2024-03-02 06:00,11.25,2
@SUM(A1),+44 20 7946 0003,345,25/12/2023,2023-12-25 12:00,-90,30
"a, ""b""",=cmd|x,678,,2023-12-26 12:00,-95.5,31
'''
OFFICE, TABLE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table"))


def text_of(report):
    return html.unescape(re.sub(r"<script.*</script>|<[^>]+>", " ", report, flags=re.DOTALL))


def test_the_report_is_the_same_from_the_page_python_and_the_command_line(customers, user, lloydlab):
    settings = {"where": ["visits < 50"], "weights": {"spend": 2}, "derived": ["each=ratio(noise,visits)"]}
    cluster("customers.csv", 4, outcome="spend", **settings).save("python.html")
    words = "--where", "visits < 50", "--weights", "spend=2", "--derived", "each=ratio(noise,visits)"
    lloydlab("fit", "customers.csv", "-k", 4, *words, "--outcome", "spend", "--report", "command.html")
    session = user.session(user.upload(Path("customers.csv").read_bytes(), name="customers.csv"), k=4, **settings)
    page = user.ask("GET", f"sessions/{session}/report.html?outcome=spend").text
    assert text_of(page) == text_of(Path("python.html").read_text()) == text_of(Path("command.html").read_text())
    wanted = ["Share of spend", "Why K = 4", "of the variance", "for not meeting “visits < 50”", "weighted spend (2)"]
    wanted += ["(Hennig, 2007)", "Hennig, C. (2007)", "“each” is “noise” divided by “visits”"]
    places = [text_of(page).index(words) for words in wanted]
    assert places == sorted(places)
    assert 'id="elbow"' in page


def test_the_elbow_of_a_report_reaches_its_k(customers):
    assert "A comparison of K = 1 to 21 " in b"".join(cluster("customers.csv", 20).download("report.html")).decode()


def test_the_workbook_has_the_segments_the_profile_and_the_method(customers):
    found = cluster("customers.csv", 3, outcome="spend").named("=A1")
    sheets = pd.read_excel(io.BytesIO(b"".join(found.download("export.xlsx"))), None, engine="calamine")
    assert list(sheets) == ["Clusters", "Segments", "Profile", "Method"]
    assert sheets["Clusters"].joined.tolist() == customers.joined.tolist()
    groups = customers.groupby(found.labels)
    assert sheets["Segments"].Name.tolist() == ["=A1", "Cluster 2", "Cluster 3"]
    assert sheets["Segments"]["Total spend"].tolist() == pytest.approx(groups.spend.sum().tolist())
    profile = sheets["Profile"].set_index(["Column", "Statistic"])
    assert profile.loc["visits", "median"].tolist()[3:] == groups.visits.median().tolist()
    assert (
        "lloydlab fit customers.csv"
        in sheets["Method"].set_index("Step").loc["This command gives the same clusters"].item()
    )


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """The CSV and the workbook as LibreOffice reads them: each sheet's cells, as their type and value."""
    if not shutil.which("soffice"):
        warnings.warn("THE DOWNLOADS WERE NOT OPENED IN LIBREOFFICE: install it.", stacklevel=1)
        pytest.skip("LibreOffice is not installed.")
    folder = tmp_path_factory.mktemp("office")
    (folder / "typed.csv").write_text(TYPED, "utf-8")
    found = cluster(folder / "typed.csv", 2, features=["spend", "visits"], init=[[10, 1], [-90, 30]], search="none")
    files = [folder / "text.csv", folder / "book.xlsx"]
    for path in files:
        found.named("=2+2").save(path)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    # Asked to, as its import dialog would be: commas, double quotes, UTF-8.
    for path, options in zip(files, [["--infilter=CSV:44,34,76"], []], strict=True):
        words = "--headless", *options, "--convert-to", "fods", "--outdir", folder
        subprocess.run(["soffice", profile, *words, path], check=True)
    return [sheets_of(path.with_suffix(".fods")) for path in files]


def sheets_of(path):
    root = ElementTree.parse(path).getroot()
    assert not [cell for cell in root.iter(f"{TABLE}table-cell") if cell.get(f"{TABLE}formula")]

    def cells(row):
        for cell in row.iter(f"{TABLE}table-cell"):
            kind, text = cell.get(f"{OFFICE}value-type"), "".join(cell.itertext()).strip()
            value = float(cell.get(f"{OFFICE}value")) if kind in ("float", "percentage") else text
            yield from [cell.get(f"{OFFICE}date-value", value)] * min(
                int(cell.get(f"{TABLE}number-columns-repeated", 1)), 9
            )

    return {
        sheet.get(f"{TABLE}name"): [list(cells(row)) for row in sheet.iter(f"{TABLE}table-row")]
        for sheet in root.iter(f"{TABLE}table")
    }


def test_libreoffice_runs_nothing_in_the_csv(opened):
    (rows,) = opened[0].values()
    assert [row[:2] for row in rows[1:5]] == [
        ["'=1+1", "'+44 20 7946 0001"],
        ["Zoë & <b>", "-"],
        ["'@SUM(A1)", "'+44 20 7946 0003"],
        ['a, "b"', "'=cmd|x"],
    ]
    assert [row[5:9] for row in (rows[1], rows[4])] == [[10.5, 1, 1, "'=2+2"], [-95.5, 31, 2, "Cluster 2"]]


def test_libreoffice_sees_the_workbooks_text_dates_and_numbers(opened):
    rows = opened[1]["Clusters"]
    assert rows[1][:9] == ["=1+1", "+44 20 7946 0001", "007", "2024-01-13", "2024-01-13T18:30:00", 10.5, 1, 1, "=2+2"]
    assert [row[3] for row in rows[2:5]] == ["2024-03-02", "2023-12-25", ""]
    assert [opened[1]["Segments"][1][index] for index in (0, 1, 3, 4)] == [1, "=2+2", 2, 0.5]


def test_the_report_does_not_promise_that_a_command_repeats_a_search_that_was_stopped(customers):
    found = cluster("customers.csv", 3)
    stopped = replace(found.clustering, steps=[replace(found.clustering.step, search_stopped=True)])
    text = text_of(b"".join(replace(found, clustering=stopped).download("report.html")).decode())
    assert ("gives the same clusters" in text, "its clusters may differ" in text) == (False, True)
