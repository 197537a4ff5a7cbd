"""Ward's merging of weighted rows."""

import numpy as np

from lloydlab.engine.arrays import Floats, Integers
from lloydlab.engine.jit import inlined, kernel
from lloydlab.engine.kernels.distance import distance
from lloydlab.progress import ProgressCallback, no_progress

WATCH_EVERY = 10**8  # numbers read


def merge_down(matrix: Floats, weights: Floats, k: int, watch: ProgressCallback = no_progress) -> Floats:
    """The means of the K clusters left by always making the merge that adds least cost (Ward 1963).

    O(m²d) time and O(md) memory. SciPy's Ward takes no weights and holds an m x m table.
    """
    n = len(matrix)
    means, masses, heights = matrix.copy(), weights.copy(), np.zeros(n)
    pairs, costs = np.empty((n - 1, 2), np.int64), np.empty(n - 1)
    chain, length = np.zeros(n + 1, np.int64), 1  # Row 0 is never merged away, so a chain can always begin there.
    batch = WATCH_EVERY // matrix.size + 1
    for first in range(0, n - 1, batch):
        watch(first / n)
        length = _merges(
            means, masses, heights, chain, length, pairs[first : first + batch], costs[first : first + batch]
        )
    return _apply(matrix.copy(), weights.copy(), pairs[np.sort(np.argsort(costs, kind="stable")[: n - k])])


@inlined
def _merge(means: Floats, weights: Floats, kept: int, merged: int) -> None:
    weights[kept] += weights[merged]
    for column in range(means.shape[1]):
        means[kept, column] += (means[merged, column] - means[kept, column]) * (weights[merged] / weights[kept])
    weights[merged] = 0


@kernel
def _apply(means: Floats, weights: Floats, pairs: Integers) -> Floats:
    for kept, merged in pairs:
        _merge(means, weights, kept, merged)
    return means[weights > 0]


@kernel
def _merges(
    means: Floats, weights: Floats, heights: Floats, chain: Integers, length: int, pairs: Integers, costs: Floats
) -> int:
    """Fill in the next merges and their costs, and return the chain's new length.

    Each is found by following nearest neighbours until two are each other's (Murtagh 1983).
    """
    n = len(means)
    for merge in range(len(pairs)):
        while True:
            tip, behind = chain[length - 1], chain[length - 2] if length > 1 else -1
            least, nearest = np.inf, -1
            for other in range(n):
                if other != tip and weights[other] > 0:
                    cost = distance(means, tip, means, other) / (1 / weights[tip] + 1 / weights[other])
                    if cost < least or (cost == least and other == behind):
                        least, nearest = cost, other
            if nearest == behind:
                break
            chain[length] = nearest
            length += 1
        kept, merged = min(tip, behind), max(tip, behind)
        _merge(means, weights, kept, merged)
        # Rounding must not rank a merge below those that made its parts.
        costs[merge] = heights[kept] = max(least, heights[kept], heights[merged])
        pairs[merge, 0], pairs[merge, 1] = kept, merged
        length = max(length - 2, 1)
    return length
