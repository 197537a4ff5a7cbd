"""The clusters against another grouping of the same rows."""

from dataclasses import dataclass

import numpy as np

from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.explain.levels import count_table, level_codes, level_counts
from lloydlab.engine.arrays import Labels
from lloydlab.engine.metrics.contingency import contingency
from lloydlab.errors import BadInput
from lloydlab.formatting import counted
from lloydlab.tables import Column, Table
from lloydlab.tables.cells import Indexes
from lloydlab.tabular import Lines, Tabular

MAX_LEVELS, N_SAMPLED = 40, 2000


@dataclass(frozen=True)
class CrossTable(Tabular):
    levels: list[str]
    """The other grouping: a column's commonest values, with "(other)" for the rest, or another run's clusters."""
    counts: list[list[int]]
    """(K, levels)."""
    adjusted_rand_index: float
    """1 for the same grouping, and about 0 for unrelated ones. No level is pooled for it."""
    agreement: str
    n_rows: int
    n_left_out: int
    """Rows of the table that one of the two groupings has no group for."""

    def lines(self) -> Lines:
        rows = [[self.name_of(cluster), *(f"{n:,}" for n in counts)] for cluster, counts in enumerate(self.counts)]
        note = (
            f"Adjusted Rand index on {counted(self.n_rows, 'row')}: {self.adjusted_rand_index:.3f} ({self.agreement})."
        )
        return Lines(["Cluster", *(f">{level}" for level in self.levels)], rows, [note])


def groupings(table: Table) -> list[str]:
    """The columns that have few enough values to compare with, to judge by their first rows."""

    def has_few(name: str) -> bool:
        values = table.numbers(name)[:N_SAMPLED]
        return len(np.unique(values)) <= min(MAX_LEVELS, len(values) / 2)

    columns = [column for column in table.summary.columns[:N_SAMPLED] if column.usable]
    return [c.name for c in columns if c.kind == "category" or (c.mean is not None and has_few(c.name))]


def cross_table(clustering: Clustering, other: str | Clustering) -> CrossTable:
    """Count the rows of each cluster by a column's values, or by another clustering of the same table."""
    if isinstance(other, str):
        codes = level_codes(clustering, other)[0]
        levels, counts = level_counts(clustering, other, MAX_LEVELS)
    elif _own_columns(other) != _own_columns(clustering):
        raise BadInput("The two clusterings are of different tables. Compare runs on the same data.")
    else:
        codes = clustering.of_kept(other.labelled.by_row(other.labels, -1))
        levels = other.names
        counts = count_table(clustering, codes, other.k)
    if not (n_rows := int(counts.sum())):
        raise BadInput("No row has both a cluster and a value to compare it with. Choose another column.")
    index = adjusted_rand_index(clustering.labels, codes)
    words = (0.9, "nearly the same"), (0.65, "close"), (0.3, "partly alike"), (0.1, "little alike"), (-9, "unrelated")
    word = "the same" if index == 1 else next(word for least, word in words if index >= least)
    return CrossTable(levels, counts.tolist(), index, word, n_rows, clustering.table.n_rows - n_rows)


def _own_columns(clustering: Clustering) -> list[Column]:
    """Those of its table that are not derived."""
    n_derived = len(clustering.recipe.derived_names)
    return clustering.table.summary.columns[: -n_derived or None]


def adjusted_rand_index(labels: Labels, codes: Indexes) -> float:
    """Hubert and Arabie (1985), in exact integers. scikit-learn's takes nine times as long."""
    clusters, levels, counts = contingency(labels, codes)
    groupings = counts, np.bincount(clusters, counts), np.bincount(levels, counts), counts.sum(keepdims=True)
    both, first, second, total = (int(n @ (n - 1)) for n in (sizes.astype(np.int64) for sizes in groupings))
    room = total * (first + second) - 2 * first * second
    return 2 * (total * both - first * second) / room if room else 1.0
