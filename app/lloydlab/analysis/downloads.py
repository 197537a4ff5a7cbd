"""The one table of files that a clustering can be written to."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.export.csv import centroids_csv, history_csv, rows_csv
from lloydlab.analysis.export.report import Context, report
from lloydlab.analysis.export.xlsx import rows_xlsx
from lloydlab.analysis.model import Model

CSV = "text/csv"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class Download:
    title: str
    line: str
    media_type: str
    write: Callable[[Clustering, Context], Iterable[bytes]]


DOWNLOADS = {
    "export.csv": Download(
        "Rows with their clusters (CSV)",
        "Every row and cell as it was typed, with cluster, name and distance.",
        CSV,
        lambda clustering, _: rows_csv(clustering.labelled),
    ),
    "export.xlsx": Download(
        "Rows with their clusters (Excel)",
        "The same, as a workbook.",
        XLSX,
        lambda clustering, _: rows_xlsx(clustering.labelled),
    ),
    "report.html": Download(
        "Report", "Plots, profiles and method in one file that opens offline.", "text/html", report
    ),
    "model.json": Download(
        "Model",
        "For assigning next month's file to these clusters.",
        "application/json",
        lambda clustering, _: [Model.of(clustering).to_json()],
    ),
    "centroids.csv": Download(
        "Centroids",
        "In the file's units. Where a column is on a log scale, they are close to geometric means.",
        CSV,
        lambda clustering, _: centroids_csv(clustering),
    ),
    "history.csv": Download(
        "Iteration history", "The cost and centroids of every step.", CSV, lambda clustering, _: history_csv(clustering)
    ),
}
