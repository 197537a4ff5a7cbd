"""Each row's silhouette (Rousseeuw 1987), from every pair of rows, each pair measured once."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from lloydlab.engine.arrays import Floats, Integers, Singles
from lloydlab.engine.jit import inlined, kernel
from lloydlab.engine.kernels.products import LANES, add_squared_gaps
from lloydlab.engine.kernels.simd import fma, full, item, load, sqrt, store, total
from lloydlab.engine.points import Points
from lloydlab.engine.threads import in_parallel
from lloydlab.errors import BadInput
from lloydlab.progress import ProgressCallback, no_progress

PIECE = 16 * LANES  # Rows of one cluster that stay in the cache while all later rows go by.
BATCH = 16  # Pieces measured side by side. Each holds one number for every later row.


def silhouette_samples(X: ArrayLike, labels: ArrayLike, watch: ProgressCallback = no_progress) -> Floats:
    """(b - a) / max(a, b) for each row: a is its mean distance to the rest of its cluster, b to the nearest other.

    A row alone in its cluster gets 0. Labels are any values that sort. O(n²d) time and O(n) memory beside a copy of X.
    """
    matrix, labels = Points(X).matrix, np.asarray(labels)
    n = len(matrix)
    if labels.shape != (n,):
        raise BadInput(f"The labels have shape {labels.shape}. Give one for each of the {n:,} rows.")
    _, clusters, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise BadInput("All rows have the same label. A silhouette needs at least 2 clusters.")

    order = np.argsort(clusters, kind="stable")
    matrix, clusters, ends = matrix[order], clusters[order], np.cumsum(sizes)
    edges = np.concatenate([*(np.arange(start, end, PIECE) for start, end in pairwise([0, *ends])), [n]])
    unit = float(np.ptp(matrix, axis=0).max()) / 2**40 or 1.0  # Squares then fit in single precision.

    own, nearest, to_cluster = np.zeros(n), np.full(n, np.inf), np.zeros(n)
    for first in range(0, len(edges) - 1, BATCH):
        watch(1 - (1 - edges[first] / n) ** 2)
        pieces = range(first, min(first + BATCH, len(edges) - 1))
        found = in_parallel(lambda piece: _against_later_rows(matrix, clusters, edges[piece:], 1 / unit), pieces)
        for piece, (within, beyond, to_piece) in zip(pieces, found, strict=True):
            start, stop = edges[piece : piece + 2]
            end = ends[clusters[start]]
            own[start:stop] += within
            nearest[start:stop] = np.minimum(nearest[start:stop], beyond)
            own[stop:end] += to_piece[stop - start : end - start]
            to_cluster[end:] += to_piece[end - start :]
            if stop == end:
                nearest[end:] = np.minimum(nearest[end:], to_cluster[end:] / sizes[clusters[start]])
                to_cluster[end:] = 0

    own /= np.maximum(sizes - 1, 1)[clusters]
    larger = np.maximum(own, nearest)
    values = np.empty(n)
    values[order] = np.divide(nearest - own, larger, out=np.zeros(n), where=(larger > 0) & (sizes[clusters] > 1))
    return values


@kernel
def _against_later_rows(
    matrix: Floats, clusters: Integers, edges: Integers, scale: float
) -> tuple[Floats, Floats, Floats]:
    """Measure the first piece of `edges` against itself and all later ones.

    Returns, for its rows, the summed distance within their cluster and the least mean distance to a later cluster;
    and for every row from its first on, the summed distance to the piece.
    """
    start, size, d = edges[0], edges[1] - edges[0], matrix.shape[1]
    n_blocks = -(-size // LANES)
    # About the piece's own mean, single precision loses only digits that a silhouette does not depend on.
    centre = matrix[start] + (matrix[start : start + size] - matrix[start]).sum(axis=0) / size
    tile, present = np.zeros((n_blocks, d, LANES), np.float32), np.zeros(n_blocks * LANES, np.float32)
    for row in range(size):
        present[row] = 1
        for column in range(d):
            tile[row // LANES, column, row % LANES] = (matrix[start + row, column] - centre[column]) * scale

    within, beyond, to_piece = np.zeros(size), np.full(size, np.inf), np.empty(len(matrix) - start)
    others, centres = np.zeros((4, d), np.float32), centre + np.zeros((4, d))
    distances, from_piece = np.empty((4, len(present)), np.float32), np.empty_like(present)
    from_cluster, cluster_start = np.zeros(size), start
    for piece in range(len(edges) - 1):
        stop = edges[piece + 1]
        from_piece[:] = 0
        for first in range(edges[piece], stop, 4):
            n_others = min(4, stop - first)
            for place in range(n_others * d):
                store(others, place, (item(matrix, first * d + place) - item(centres, place)) * scale)
            _four_rows(tile, others, distances)
            for other in range(n_others):
                sums = full(np.float32(0), LANES)
                for place in range(0, len(present), LANES):
                    found = load(distances, other * len(present) + place, LANES)
                    store(from_piece, place, load(from_piece, place, LANES) + found)
                    sums = fma(found, load(present, place, LANES), sums)
                to_piece[first + other - start] = total(sums)

        from_cluster += from_piece[:size]
        if stop == len(matrix) or clusters[stop] != clusters[stop - 1]:
            if cluster_start == start:
                within = from_cluster.copy()
            else:
                beyond = np.minimum(beyond, from_cluster / (stop - cluster_start))
            from_cluster[:], cluster_start = 0, stop
    return within, beyond, to_piece


@inlined
def _four_rows(tile: Singles, others: Singles, distances: Singles) -> None:
    """From four rows to each row of the tile."""
    n_blocks, d, _ = tile.shape
    zero = full(np.float32(0), LANES)
    for block in range(n_blocks):
        sums = add_squared_gaps(tile, block * d * LANES, others, (0, d, 2 * d, 3 * d), d, (zero, zero, zero, zero))
        for other, squares in enumerate(sums):
            store(distances, (other * n_blocks + block) * LANES, sqrt(squares))
