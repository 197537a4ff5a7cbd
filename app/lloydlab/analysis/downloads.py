"""The one table of files that a clustering can be written to."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.export.command import ROWS_FILE, rows_file
from lloydlab.analysis.export.context import Context
from lloydlab.analysis.export.csv import centroids_csv, distances_csv, history_csv, rows_csv
from lloydlab.analysis.export.report import report
from lloydlab.analysis.export.rows import rows_for
from lloydlab.analysis.export.sheets import workbook
from lloydlab.analysis.model import Model

CSV, HTML, JSON = "text/csv", "text/html", "application/json"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class Download(NamedTuple):
    title: str
    line: str
    media_type: str
    write: Callable[[Clustering, Context], Iterable[bytes]]
    is_listed: bool = True
    """In the page's dialog. The others are offered where they apply."""


DOWNLOADS = {
    "export.csv": Download(
        "Rows with their clusters (CSV)",
        "Every row, with its cluster. Cells are as typed, but one that a spreadsheet would run, such as +44 20, gets "
        "an apostrophe in front. The workbook needs none.",
        CSV,
        lambda c, _: rows_csv(c.labelled),
    ),
    "export.xlsx": Download(
        "Rows with their clusters (Excel)",
        "The rows, with sheets for the segments, the profile and the method.",
        XLSX,
        workbook,
    ),
    "report.html": Download(
        "Report", "A page for a manager, then the case for K and the method. It opens offline.", HTML, report
    ),
    "model.json": Download(
        "Model", "For assigning next month's file to these clusters.", JSON, lambda c, _: [Model.of(c).to_json()]
    ),
    "centroids.csv": Download(
        "Centroids",
        "In the file's units. On a log scale, they are not plain means.",
        CSV,
        lambda c, _: centroids_csv(c),
    ),
    "history.csv": Download("Iteration history", "Every step's cost and centroids.", CSV, lambda c, _: history_csv(c)),
    "distances.csv": Download(
        "Distances", "For a small table, from each row to each centroid.", CSV, lambda c, _: distances_csv(c), False
    ),
    ROWS_FILE: Download(
        "Rows set aside", "Their numbers, from 0, for `--exclude-rows`.", "text/plain", lambda c, _: rows_file(c), False
    ),
}


def rows_download(path: Path | str, clustering: Clustering, context: Context) -> Iterable[bytes]:
    """The rows, in the format that a file's name asks for."""
    is_workbook = Path(path).suffix.lower() == ".xlsx"
    return workbook(clustering, context) if is_workbook else rows_for(path, clustering.labelled)
