"""The time of every panel and download, on a small, a long and a wide table, and with 1,000 clusters.

Each is timed on a fresh result whose rows are labelled, as when it is the first one that a user opens.
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import blobs, milliseconds, print_header, print_row, timed
from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.explain.distribution import distribution
from lloydlab.analysis.explain.outcome import outcome
from lloydlab.analysis.explain.profile import profile
from lloydlab.analysis.explain.rows import examples, one_row, rows
from lloydlab.analysis.explain.rules import rules
from lloydlab.analysis.explain.summaries import summaries
from lloydlab.analysis.export.context import Context
from lloydlab.analysis.export.csv import rows_csv
from lloydlab.analysis.export.report import report
from lloydlab.analysis.export.xlsx import rows_xlsx
from lloydlab.analysis.model import Model
from lloydlab.analysis.plotting.colouring import colouring
from lloydlab.analysis.plotting.slide import slide_chart
from lloydlab.analysis.validate.crosstab import cross_table, groupings
from lloydlab.analysis.validate.silhouette import silhouette
from lloydlab.analysis.validate.stability import stability
from lloydlab.api import cluster
from lloydlab.errors import OverLimit

SHAPES = {
    "200 x 8": (200, 8, 5),
    "1,000,000 x 8": (1_000_000, 8, 5),
    "300 x 2,000": (300, 2000, 5),
    "50,000 x 8, K=1,000": (50_000, 8, 1000),
}


def sent(result: object) -> int:
    return len(json.dumps(result, default=vars, allow_nan=False))


def downloaded(chunks: Iterable[bytes]) -> int:
    return sum(map(len, chunks))


PANELS: dict[str, Callable[[Clustering], int]] = {
    "Summaries": lambda c: sent(summaries(c)),
    "Outcome, a number": lambda c: sent(outcome(c, "x0")),
    "Outcome, a category": lambda c: sent(outcome(c, "region")),
    "Profile": lambda c: sent(profile(c)),
    "Distribution": lambda c: sent(distribution(c, "x0")),
    "Rules": lambda c: sent(rules(c)),
    "Examples": lambda c: sent(examples(c)),
    "Rows": lambda c: sent(rows(c)),
    "Rows, sorted by a number": lambda c: sent(rows(c, column="x0")),
    "Rows, sorted by text": lambda c: sent(rows(c, column="customer")),
    "Rows, searched for a word": lambda c: sent(rows(c, search="north")),
    "Rows, searched for a code": lambda c: sent(rows(c, search="c00001")),
    "Rows, searched for a number": lambda c: sent(rows(c, search="1.234")),
    "One row": lambda c: sent(one_row(c, c.table.n_rows // 2)),
    "Colours by a category": lambda c: sent(colouring(c.table, "region", c.kept[:: len(c.kept) // 4000 + 1])),
    "Columns to compare with": lambda c: sent(groupings(c.table)),
    "Slide": lambda c: sent(slide_chart(c, "table.csv")),
    "SQL": lambda c: len(Model.of(c).to_sql("customers")),
    "Cross-table with whole numbers": lambda c: sent(cross_table(c, "rooms")),
    "Silhouette": lambda c: sent(silhouette(c)),
    "Cross-table": lambda c: sent(cross_table(c, "region")),
    "Stability (a job)": lambda c: sent(stability(c)),
    "CSV, first rows": lambda c: downloaded(first_two(rows_csv(c.labelled))),
    "CSV": lambda c: downloaded(rows_csv(c.labelled)),
    "xlsx, first rows": lambda c: downloaded(first_two(rows_xlsx(c.labelled))),
    "xlsx": lambda c: downloaded(rows_xlsx(c.labelled)),
    "Report, with its elbow": lambda c: downloaded(report(c, Context("table.csv"))),
    "Model": lambda c: len(Model.of(c).to_json()),
}


def first_two(chunks: Iterable[bytes]) -> list[bytes]:
    return [chunk for _, chunk in zip(range(2), chunks, strict=False)]


def clustered(n_rows: int, n_features: int, k: int) -> Clustering:
    """Numbers, an ID, a category and a count, read from CSV. The run's history is kept, as the server keeps it."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(blobs(n_rows, n_features, 5).round(3)).add_prefix("x")
    frame["customer"] = [f"C{number:07}" for number in rng.permutation(n_rows)]
    frame["region"] = rng.choice(["north", "east", "south", "west"], n_rows)
    frame["rooms"] = rng.integers(1, 7, n_rows)
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder) / "table.csv", index=False)
        return cluster(path, k, exclude="rooms", search="none", iteration=300).clustering


def measured(clustering: Clustering, panel: Callable[[Clustering], int]) -> str:
    fresh = replace(clustering, memo={})
    assert len(fresh.labels)
    try:
        return milliseconds(timed(lambda: panel(fresh))[0])
    except OverLimit:
        return "refused"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", type=int, default=range(len(SHAPES)), help="which tables, from 0")
    shapes = [list(SHAPES)[index] for index in parser.parse_args().shapes]
    small = clustered(100, 4, 3)
    for panel in PANELS.values():
        panel(small)  # Imports and kernels are loaded once for each process.
    clusterings = [clustered(*SHAPES[shape]) for shape in shapes]
    print_header("Milliseconds", *shapes)
    for name, panel in PANELS.items():
        print_row(name, *(measured(clustering, panel) for clustering in clusterings))


if __name__ == "__main__":
    main()
