"""Cluster sums that never round.

Each value is cut into pieces on a ladder of ever finer grids, and each grid has its own sum (Rump, Ogita and Oishi
2008). A grid is coarse enough that the pieces of all rows add up exactly. So the order of the rows is irrelevant,
and a row can be taken out again without a trace: threads, partitions and resumed runs all get the same bits.

Sums have shape (K, grids, width). After the d columns, each of the 1 to 8 that fill the last vector sums the weights.
"""

import math
from typing import Any

import numpy as np

from lloydlab.engine.arrays import Floats, Labels
from lloydlab.engine.jit import inlined, kernel
from lloydlab.engine.kernels.simd import aligned, double, exact_fma, full, item, lanes_less, load, load_some, store


def ladder(smallest: float, largest: float, n_rows: int) -> Floats:
    """The grids for sums of `n_rows` values whose magnitudes, zero aside, lie in this range.

    A grid is given as the number that rounds a value to it when added and taken away again.
    """
    n_bits = 52 - n_rows.bit_length()
    top, bottom = math.frexp(largest)[1], math.frexp(max(smallest, 5e-324))[1] - 53
    return np.array([math.ldexp(1.5, 52 + max(unit, -1074)) for unit in range(top - n_bits, bottom - n_bits, -n_bits)])


@inlined
def _add(sums: Floats, position: int, values: Any, grids: Floats) -> None:
    for level in range(len(grids)):
        pieces = (values + item(grids, level)) - item(grids, level)
        store(sums, position, load(sums, position, 8) + pieces)
        values = values - pieces
        position += sums.shape[2]
        if not lanes_less(0, values) | lanes_less(values, 0):
            return


@inlined
def _add_weighted(sums: Floats, position: int, values: Any, weight: float, grids: Floats) -> None:
    products = values * weight
    _add(sums, position, products, grids)
    if abs(weight) != 1:
        _add(sums, position, exact_fma(values, weight, 0 - products), grids)  # What the product lost.


@inlined
def add_row(sums: Floats, cluster: int, matrix: Floats, row: int, weight: float, grids: Floats) -> None:
    """Add a row to a cluster's sums. The negative of its weight takes it out."""
    d = matrix.shape[1]
    first, whole = cluster * len(grids) * sums.shape[2], d & ~7
    for column in range(0, whole, 8):
        _add_weighted(sums, first + column, double(load(matrix, row * d + column, 8)), weight, grids)
    rest = load_some(matrix, row * d + whole, d & 7, full(matrix.dtype.type(1), 8))
    _add_weighted(sums, first + whole, double(rest), weight, grids)


@kernel
def empty_sums(k: int, d: int, grids: Floats) -> Floats:
    """The sums of K clusters without rows."""
    width = d // 8 * 8 + 8
    sums: Floats = aligned(k * len(grids) * width, np.float64).reshape(k, len(grids), width)
    return sums


@kernel
def follow_labels(
    sums: Floats, matrix: Floats, weights: Floats, grids: Floats, before: Labels, after: Labels, start: int, stop: int
) -> None:
    """Bring the sums of some clusters up to date with the labels. Before, -1 is no cluster."""
    for row in range(len(matrix)):
        if before[row] != after[row]:
            weight = weights[row] if len(weights) else 1.0
            for cluster, change in (before[row], -weight), (after[row], weight):
                if start <= cluster < stop:
                    add_row(sums, cluster, matrix, row, change, grids)


@kernel
def transfer(sums: Floats, source: int, target: int, row: Floats, weight: float, grids: Floats) -> None:
    """Move a row, of shape (1, d), from one cluster's sums to another's."""
    add_row(sums, source, row, 0, -weight, grids)
    add_row(sums, target, row, 0, weight, grids)


@inlined
def _whole(sums: Floats, position: int) -> tuple[Any, Any]:
    """Eight of a cluster's sums, put together from their grids, and what rounding took from them (Knuth's two-sum)."""
    result = lost = full(np.float64(0), 8)
    for level in range(sums.shape[1]):
        piece = load(sums, position + level * sums.shape[2], 8)
        rounded = result + piece
        added = rounded - result
        lost = lost + ((result - (rounded - added)) + (piece - added))
        result = rounded
    return result, lost


@kernel
def means(sums: Floats, centroids: Floats) -> tuple[Floats, int]:
    """Each cluster's mean, and the number of clusters that have none and keep their centroid."""
    (k, n_grids, width), d = sums.shape, centroids.shape[1]
    moved, padded = centroids.copy(), np.empty(max(width, 16))
    n_empty = 0
    for cluster in range(k):
        first = cluster * n_grids * width
        weights, lost = _whole(sums, first + width - 8)
        store(padded, 0, weights)
        store(padded, 8, lost)
        weight, weight_lost = padded[7], padded[15]
        if weight == 0:
            n_empty += 1
            continue
        for column in range(0, d, 8):
            values, lost = _whole(sums, first + column)
            mean = values / weight
            # Give back what was lost, so that the mean of equal values is that value.
            store(padded, column, mean + (exact_fma(mean, -weight, values) + lost - mean * weight_lost) / weight)
        for column in range(d):
            moved[cluster, column] = padded[column]
    return moved, n_empty
