"""The rows themselves: a page of them, and each cluster's most typical and most outlying."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from lloydlab.analysis.clustering import Clustering, once
from lloydlab.errors import BadInput
from lloydlab.tables import Table
from lloydlab.tables.cells import Codes, Flags, Indexes, as_text, as_typed, take, to_flags
from lloydlab.tables.prepare.filters import check_row
from lloydlab.tabular import Lines, Tabular

MAX_ROWS, MAX_COLUMNS, MAX_EXAMPLE_COLUMNS, MAX_CHARACTERS = 500, 50, 12, 200

SortBy = Literal["row", "cluster", "distance", "column"]


@dataclass(frozen=True)
class Row:
    row: int
    """Its index in the table, from 0."""
    cluster: int | None
    distance: float | None
    """None, as is the cluster, for a row that was left out."""
    cells: list[str]
    """As typed, cut at 200 characters."""
    left_out: str | None = None
    """Why it has no cluster."""


@dataclass(frozen=True)
class RowPage:
    n_rows: int
    """On all pages together."""
    offset: int
    n_columns: int
    columns: list[str]
    """At most 50, from `column_offset` on."""
    rows: list[Row]


@dataclass(frozen=True)
class ClusterExamples:
    cluster: int
    typical: list[Row]
    """Nearest to the centroid first."""
    outlying: list[Row]
    """Farthest first. No row is in both lists."""


@dataclass(frozen=True)
class Examples(Tabular):
    columns: list[str]
    """The column that names the rows, then the features, then the others: at most 12."""
    clusters: list[ClusterExamples]

    def lines(self) -> Lines:
        rows = [
            [self.name_of(each.cluster), sort, f"{row.row + 1:,}", *(cell[:30] for cell in row.cells)]
            for each in self.clusters
            for sort, own in (("typical", each.typical), ("outlying", each.outlying))
            for row in own
        ]
        return Lines(["Cluster", "Most", ">Row", *(f">{name}" for name in self.columns)], rows)


def rows(
    clustering: Clustering,
    offset: int = 0,
    limit: int = 50,
    sort: SortBy = "row",
    column: str | None = None,
    descending: bool = False,
    cluster: int | None = None,
    column_offset: int = 0,
    search: str = "",
    left_out: bool = False,
) -> RowPage:
    """A page of the table's rows, of one cluster's, or of those left out; with `search`, those with it in some cell.

    Naming a `column` sorts by it. Blanks come last either way.
    """
    if sort == "column" and column is None:
        raise BadInput("No column is named to sort by. Name one, or sort by row, cluster or distance.")
    request = sort, column, descending, cluster, search.strip(), left_out
    last_request, order = clustering.memo.get(rows, (None, None))
    if request != last_request:  # Only the latest order is kept, which serves turning the pages.
        order = _order(clustering, _chosen(clustering, *request[3:]), *request[:3])
        clustering.memo[rows] = request, order
    names = clustering.table.names
    shown = names[column_offset : column_offset + MAX_COLUMNS]
    page = order[offset : offset + min(limit, MAX_ROWS)]
    return RowPage(len(order), offset, len(names), shown, _fetch(clustering, page, shown))


def one_row(clustering: Clustering, row: int) -> RowPage:
    """A row with the columns that say most of it."""
    check_row(row, clustering.table.n_rows)
    columns = _telling_columns(clustering)[:MAX_COLUMNS]
    return RowPage(1, 0, len(clustering.table.names), columns, _fetch(clustering, np.array([row]), columns))


def members(clustering: Clustering, cluster: int) -> Indexes:
    """A cluster's rows of the table."""
    if cluster >= clustering.k:
        raise BadInput(f"There is no cluster with index {cluster}. Choose one from 0 to {clustering.k - 1}.")
    return clustering.kept[clustering.members[cluster]]


def examples(clustering: Clustering, n: int = 3) -> Examples:
    """Up to `n` rows of each sort for each cluster; fewer where there are hundreds of clusters."""
    if n < 1:
        raise BadInput(f"The number of examples is {n}. Ask for 1 or more.")
    n = min(n, max(1, MAX_ROWS // clustering.k))
    picks = []
    for own in clustering.members:
        distances = clustering.distances[own]
        typical = _least(distances, min(n, (len(own) + 1) // 2))
        distances[typical] = -1
        picks += [own[typical], own[_least(-distances, min(n, len(own) // 2))]]
    columns = _telling_columns(clustering)[:MAX_EXAMPLE_COLUMNS]
    fetched = iter(_fetch(clustering, clustering.kept[np.concatenate(picks)], columns))
    lists = [[next(fetched) for _ in pick] for pick in picks]
    return Examples(columns, [ClusterExamples(c, lists[2 * c], lists[2 * c + 1]) for c in range(clustering.k)])


def _telling_columns(clustering: Clustering) -> list[str]:
    table = clustering.table
    return list(dict.fromkeys([*filter(None, [naming_column(table)]), *clustering.recipe.names, *table.names]))


def naming_column(table: Table) -> str | None:
    """The column that best says which row is which: the first of names, or else of ID numbers."""
    columns = [column for column in table.summary.columns if column.kind in ("id", "text")]
    return min(columns, key=lambda column: column.mean is not None).name if columns else None


def point_labels(table: Table, indexes: Indexes) -> list[str]:
    """The rows' names, to write beside their points; nothing where no column names them."""
    name = naming_column(table)
    return _texts(table, name, indexes) if name else []


def row_names(table: Table, indexes: Indexes) -> list[str]:
    """What to call these rows of the table when one is pointed at: "Norway (row 97)", or "row 97"."""
    cells = point_labels(table, indexes) or [""] * len(indexes)
    return [
        f"{cell[:40]} (row {row + 1:,})" if cell else f"row {row + 1:,}"
        for cell, row in zip(cells, indexes.tolist(), strict=True)
    ]


def _least(values: np.typing.NDArray[np.float64], n: int) -> Indexes:
    least = np.sort(np.argpartition(values, n - 1)[:n]) if n else np.empty(0, np.intp)
    return least[np.argsort(values[least], kind="stable")]


def _chosen(clustering: Clustering, cluster: int | None, search: str, left_out: bool) -> Indexes:
    chosen = np.arange(clustering.table.n_rows) if cluster is None else members(clustering, cluster)
    if left_out:
        chosen = chosen[_reasons(clustering)[0][chosen] >= 0]
    return chosen[_holds(clustering.table, search)[chosen]] if search else chosen


def _holds(table: Table, search: str) -> Flags:
    """Whether any of a row's cells holds the text, in either case. Only a number is looked for among numbers."""
    has_case = search.lower() != search.upper()
    columns = [
        column.name
        for column in table.summary.columns
        if column.kind != "vector"
        and (column.mean is None or column.order or column.n_strays or re.search(r"\d", search))
    ]

    def within(name: str) -> Flags:
        return to_flags(pc.match_substring(as_typed(table.cells(name)), search, ignore_case=has_case))

    found = np.zeros(table.n_rows, np.bool_)
    with ThreadPoolExecutor(2) as pool:
        for flags in pool.map(within, columns):
            found |= flags
    return found


def _order(clustering: Clustering, chosen: Indexes, sort: SortBy, column: str | None, descending: bool) -> Indexes:
    table, by_row = clustering.table, clustering.labelled.by_row
    if column is not None and table.column(column).mean is None:
        text = take(pc.utf8_lower(as_text(table.cells(column))), chosen)
        order = pc.array_sort_indices(text.combine_chunks(), "descending" if descending else "ascending")
        return chosen.take(np.from_dlpack(order).astype(np.intp))
    if column is not None:
        keys = table.numbers(column)
    elif sort == "row":
        return chosen[::-1] if descending else chosen
    else:
        keys = by_row(clustering.distances if sort == "distance" else clustering.labels.astype(np.float64), np.nan)
    return chosen[np.argsort(-keys[chosen] if descending else keys[chosen], kind="stable")]


def _fetch(clustering: Clustering, indexes: Indexes, columns: list[str]) -> list[Row]:
    texts = [_texts(clustering.table, name, indexes) for name in columns]
    places = clustering.kept.searchsorted(indexes).clip(max=len(clustering.kept) - 1)
    fetched = []
    for row, place, *cells in zip(indexes.tolist(), places, *texts, strict=True):
        own = int(clustering.labels[place]), float(clustering.distances[place])
        fetched.append(
            Row(row, *own, cells)
            if clustering.kept[place] == row
            else Row(row, None, None, cells, _why(clustering, row))
        )
    return fetched


def _why(clustering: Clustering, row: int) -> str:
    codes, reasons = _reasons(clustering)
    return reasons[int(codes[row])]


@once
def _reasons(clustering: Clustering) -> tuple[Codes, list[str]]:
    return clustering.recipe.reasons(clustering.table)


def _texts(table: Table, name: str, indexes: Indexes) -> list[str]:
    if (column := table.column(name)).origin and column.kind == "number":
        return [
            "" if np.isnan(value) else f"{value:.10g}" if abs(value) >= 1e5 else f"{value:.6g}"
            for value in table.numbers(name)[indexes]
        ]
    return [(text or "")[:MAX_CHARACTERS] for text in as_typed(take(table.cells(name), indexes)).to_pylist()]
