"""The distance from every row to every centroid, from a matrix product."""

from functools import partial

import numpy as np

from lloydlab.engine.arrays import Floats, frozen
from lloydlab.engine.jit import kernel
from lloydlab.engine.kernels.distance import distance
from lloydlab.engine.kernels.simd import item, store
from lloydlab.engine.points import Points
from lloydlab.engine.threads import one_blas_thread, over_rows

BLOCK_VALUES = 1 << 17  # Set by `benchmarks.defaults vectors`.
CANCELLED = 1e-3  # A square below this share of |x|² + |c|² has lost digits, and is measured again.


def distances_to(points: Points, centroids: Floats) -> Floats:
    """Shape (n, K), right to about twelve digits. O(nkd), in blocks of rows that stay in the cache."""
    (k, d), matrix = centroids.shape, points.matrix
    centre = frozen(np.median(centroids, axis=0, keepdims=True))
    centred, norms = _centred(centroids, centre)
    factors, distances = np.ascontiguousarray(-2 * centred.T), np.empty((points.n_rows, k))
    n_rows = max(BLOCK_VALUES // (d + k), k)  # Each product first copies the centroids, which fewer rows do not repay.
    finish = partial(_finish, centroids, norms)

    def fill(start: int, stop: int) -> None:
        for first in range(start, stop, n_rows):
            block = slice(first, min(first + n_rows, stop))
            rows, row_norms = _centred(matrix[block], centre)
            finish(matrix[block], row_norms, np.matmul(rows, factors, out=distances[block]))

    with one_blas_thread:
        over_rows(fill, points.n_rows, matrix.size * (1 + k / 8))
    return distances


@kernel
def _centred(rows: Floats, centre: Floats) -> tuple[Floats, Floats]:
    """The rows less the centre, and their squared lengths then."""
    n, d = rows.shape
    centred, norms = np.empty((n, d)), np.empty(n)
    for row in range(n):
        norms[row] = distance(rows, row, centre, 0)
        for column in range(d):
            store(centred, row * d + column, item(rows, row * d + column) - item(centre, column))
    return centred, norms


@kernel
def _finish(centroids: Floats, norms: Floats, rows: Floats, row_norms: Floats, products: Floats) -> None:
    """Turn each -2x·c into a distance."""
    k = len(centroids)
    for row in range(len(rows)):
        n_cancelled, row_norm = 0, row_norms[row]
        for cluster in range(k):
            both = row_norm + item(norms, cluster)
            squared = both + item(products, row * k + cluster)
            is_sound = squared > CANCELLED * both
            store(products, row * k + cluster, np.sqrt(squared if is_sound else 0.0))
            n_cancelled += not is_sound
        for cluster in range(k if n_cancelled else 0):
            if products[row, cluster] == 0:
                products[row, cluster] = np.sqrt(distance(rows, row, centroids, cluster))
