"""The values of a category or text column, counted by cluster."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lloydlab.analysis.clustering import Clustering
from lloydlab.engine.arrays import Integers
from lloydlab.engine.metrics.contingency import contingency
from lloydlab.tables import Table
from lloydlab.tables.cells import Indexes, to_flags

N_LISTED = 200


@dataclass(frozen=True)
class Level:
    level: str
    n_rows: int


def commonest_levels(table: Table, name: str, search: str) -> list[Level]:
    codes, levels = table.level_codes(name)
    counts = np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
    found = np.flatnonzero(to_flags(pc.match_substring(pa.chunked_array([levels]), search, ignore_case=True)))
    commonest = found[np.argsort(-counts[found], kind="stable")[:N_LISTED]]
    return [Level(levels[code].as_py(), int(counts[code])) for code in commonest]


def level_codes(clustering: Clustering, name: str) -> tuple[Indexes, pa.Array]:
    """Each kept row's code in a column, -1 for a blank; and the levels, left in Arrow since there may be a million."""
    codes, levels = clustering.table.level_codes(name)
    return clustering.of_kept(codes), levels


def level_counts(clustering: Clustering, name: str, limit: int) -> tuple[list[str], Integers]:
    """A column's commonest values, then "(other)" if there are more; and the rows with each: (K, levels)."""
    codes, levels = level_codes(clustering, name)
    totals = np.bincount(codes[codes >= 0], minlength=len(levels))
    commonest = np.argsort(-totals, kind="stable")[: min(limit, np.count_nonzero(totals))]
    if clustering.table.column(name).mean is not None:  # Numbers read best in their own order.
        firsts = np.zeros(len(levels) + 1, np.intp)
        firsts[codes] = clustering.kept
        commonest = commonest[np.argsort(clustering.table.numbers(name)[firsts[commonest]])]
    names = [levels[code].as_py()[:100] for code in commonest] + ["(other)"] * bool(np.count_nonzero(totals) > limit)
    places = np.append(np.full(len(levels), limit), -1)
    places[commonest] = range(len(commonest))
    return names, count_table(clustering, places[codes], len(names))


def count_table(clustering: Clustering, codes: Indexes, width: int) -> Integers:
    counts = np.zeros((clustering.k, width), np.int64)
    clusters, levels, n_shared = contingency(clustering.labels, codes)
    counts[clusters, levels] = n_shared
    return counts
