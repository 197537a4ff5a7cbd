"""The rows themselves: a page of them, and each cluster's most typical and most outlying."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from lloydlab.analysis.clustering import Clustering
from lloydlab.errors import BadInput
from lloydlab.tables import Table
from lloydlab.tables.cells import Indexes, as_text, as_typed, take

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
class Examples:
    columns: list[str]
    """The column that names the rows, then the features, then the others: at most 12."""
    clusters: list[ClusterExamples]


def rows(
    clustering: Clustering,
    offset: int = 0,
    limit: int = 50,
    sort: SortBy = "row",
    column: str | None = None,
    descending: bool = False,
    cluster: int | None = None,
    column_offset: int = 0,
) -> RowPage:
    """A page of the table's rows, or of one cluster's. Naming a `column` sorts by it. Blanks come last either way."""
    if sort == "column" and column is None:
        raise BadInput("No column is named to sort by. Name one, or sort by row, cluster or distance.")
    request = sort, column, descending, cluster
    last_request, order = clustering.memo.get(rows, (None, None))
    if request != last_request:  # Only the latest order is kept, which serves turning the pages.
        order = _order(clustering, *request)
        clustering.memo[rows] = request, order
    names = clustering.table.names
    shown = names[column_offset : column_offset + MAX_COLUMNS]
    page = order[offset : offset + min(limit, MAX_ROWS)]
    return RowPage(len(order), offset, len(names), shown, _fetch(clustering, page, shown))


def examples(clustering: Clustering, n: int = 3) -> Examples:
    """Up to `n` rows of each sort for each cluster; fewer where there are hundreds of clusters."""
    if n < 1:
        raise BadInput(f"The number of examples is {n}. Ask for 1 or more.")
    n = min(n, max(1, MAX_ROWS // clustering.k))
    picks = []
    for members in clustering.members:
        distances = clustering.distances[members]
        typical = _least(distances, min(n, (len(members) + 1) // 2))
        distances[typical] = -1
        picks += [members[typical], members[_least(-distances, min(n, len(members) // 2))]]
    table = clustering.table
    wanted = [*filter(None, [naming_column(table)]), *clustering.recipe.names, *table.names]
    columns = list(dict.fromkeys(wanted))[:MAX_EXAMPLE_COLUMNS]
    fetched = iter(_fetch(clustering, clustering.kept[np.concatenate(picks)], columns))
    lists = [[next(fetched) for _ in pick] for pick in picks]
    return Examples(columns, [ClusterExamples(c, lists[2 * c], lists[2 * c + 1]) for c in range(clustering.k)])


def naming_column(table: Table) -> str | None:
    """The column that best says which row is which: the first of names, or else of ID numbers."""
    columns = [column for column in table.summary.columns if column.kind in ("id", "text")]
    return min(columns, key=lambda column: column.mean is not None).name if columns else None


def row_names(table: Table, indexes: Indexes) -> list[str]:
    """What to call these rows of the table when one is pointed at: "Norway (row 97)", or "row 97"."""
    name = naming_column(table)
    cells = _texts(table, name, indexes) if name else [""] * len(indexes)
    return [
        f"{cell[:40]} (row {row + 1:,})" if cell else f"row {row + 1:,}"
        for cell, row in zip(cells, indexes.tolist(), strict=True)
    ]


def _least(values: np.typing.NDArray[np.float64], n: int) -> Indexes:
    least = np.sort(np.argpartition(values, n - 1)[:n]) if n else np.empty(0, np.intp)
    return least[np.argsort(values[least], kind="stable")]


def _order(clustering: Clustering, sort: SortBy, column: str | None, descending: bool, cluster: int | None) -> Indexes:
    table, by_row = clustering.table, clustering.labelled.by_row
    chosen = np.arange(table.n_rows)
    if cluster is not None:
        if cluster >= clustering.k:
            raise BadInput(f"There is no cluster with index {cluster}. Choose one from 0 to {clustering.k - 1}.")
        chosen = clustering.kept[clustering.members[cluster]]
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
        fetched.append(Row(row, *own, cells) if clustering.kept[place] == row else Row(row, None, None, cells))
    return fetched


def _texts(table: Table, name: str, indexes: Indexes) -> list[str]:
    return [(text or "")[:MAX_CHARACTERS] for text in as_typed(take(table.cells(name), indexes)).to_pylist()]
