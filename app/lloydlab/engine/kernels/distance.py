"""The squared distance in double precision. This is the definition that every faster path must agree with."""

import numpy as np

from lloydlab.engine.arrays import Floats, Labels
from lloydlab.engine.jit import inlined, kernel
from lloydlab.engine.kernels.simd import double, full, item, load, store, total


@inlined
def distance(a: Floats, i: int, b: Floats, j: int) -> float:
    """From row i of `a` to row j of `b`. Up to 128 columns, the bits are those of NumPy's `((x - y) ** 2).sum()`."""
    d = a.shape[1]
    result = 0.0
    if d >= 8:
        sums = full(np.float64(0), 8)
        for column in range(0, d - 7, 8):
            gaps = double(load(a, i * d + column, 8)) - double(load(b, j * d + column, 8))
            sums = sums + gaps * gaps
        result = total(sums)
    for column in range(d & 7):
        gap = np.float64(item(a, i * d + (d & ~7) + column)) - item(b, j * d + (d & ~7) + column)
        result += gap * gap
    return result


@kernel
def measure(matrix: Floats, centroids: Floats, labels: Labels, distances: Floats, start: int, stop: int) -> None:
    """Write each row's squared distance to the centroid that its label names."""
    for row in range(start, stop):
        store(distances, row, distance(matrix, row, centroids, item(labels, row)))
