"""The one table of files that a clustering can be written to."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.export.command import ROWS_FILE, rows_file
from lloydlab.analysis.export.csv import centroids_csv, history_csv, rows_csv
from lloydlab.analysis.export.report import Context, report
from lloydlab.analysis.export.xlsx import rows_xlsx
from lloydlab.analysis.model import Model

CSV, HTML, JSON = "text/csv", "text/html", "application/json"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class Download(NamedTuple):
    title: str
    line: str
    media_type: str
    write: Callable[[Clustering, Context], Iterable[bytes]]


DOWNLOADS = {
    "export.csv": Download(
        "Rows with their clusters (CSV)",
        "Every row and cell as it was typed, with cluster, name and distance.",
        CSV,
        lambda c, _: rows_csv(c.labelled),
    ),
    "export.xlsx": Download(
        "Rows with their clusters (Excel)", "The same, as a workbook.", XLSX, lambda c, _: rows_xlsx(c.labelled)
    ),
    "report.html": Download("Report", "Plots, profiles and method in one file that opens offline.", HTML, report),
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
    ROWS_FILE: Download(
        "Rows set aside", "Their numbers, from 0, for `--exclude-rows`.", "text/plain", lambda c, _: rows_file(c)
    ),
}
