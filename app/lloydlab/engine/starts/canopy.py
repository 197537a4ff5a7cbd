"""The canopy start."""

import numpy as np
from numpy.random import Generator

from lloydlab.engine.arrays import Floats, Integers
from lloydlab.engine.jit import kernel
from lloydlab.engine.kernels.distance import distance
from lloydlab.engine.points import Points
from lloydlab.engine.starts.random import sample
from lloydlab.errors import BadInput
from lloydlab.progress import ProgressCallback

N_ROWS = 5000
LOOSE_TO_TIGHT = 1.25


def canopy(
    points: Points,
    k: int,
    rng: Generator,
    watch: ProgressCallback,
    loose: float | None = None,
    tight: float | None = None,
) -> Floats:
    """The means of K canopies (McCallum, Nigam and Ungar 2000), on a sample of m rows. O(mkd) for each threshold tried.

    In random order, each row that is not within `tight` of an earlier centre becomes one. Its canopy is every row
    within `loose`. Where the thresholds give more than K canopies, the K with most rows are kept.
    """
    matrix, weights = sample(points, N_ROWS, k, rng)
    order = rng.permutation(len(matrix))
    matrix, weights = matrix[order], weights[order]
    if tight is None:
        tight = min(_widest_tight(matrix, k, watch), np.inf if loose is None else loose)
    loose = LOOSE_TO_TIGHT * tight if loose is None else loose
    centres = _centres(matrix, float(tight) ** 2, len(matrix))
    if len(centres) < k:
        raise BadInput(
            f"K is {k}, but a tight threshold of {tight:g} gives only {len(centres)}. Lower it, or leave it out."
        )
    means, sizes = _canopies(matrix, weights, centres, float(loose) ** 2)
    largest = np.sort(np.argsort(-sizes, kind="stable")[:k])
    # Canopies that hold the same rows have the same mean. Their centres still differ.
    _, alike, n_alike = np.unique(means[largest], axis=0, return_inverse=True, return_counts=True)
    return np.where(n_alike[alike, None] > 1, matrix[centres[largest]], means[largest])


def _widest_tight(matrix: Floats, k: int, watch: ProgressCallback) -> float:
    """Bisect for the threshold at which the count of canopies falls below K, and stay just short of it."""
    low, high = 0.0, 2 * float(np.linalg.norm(np.ptp(matrix, axis=0)))
    for attempt in range(1000):
        if high - low <= 1e-6 * high:
            break
        watch(attempt / (attempt + 10))
        middle = (low + high) / 2
        low, high = (middle, high) if len(_centres(matrix, middle**2, k)) == k else (low, middle)
    return low


@kernel
def _centres(matrix: Floats, tight_squared: float, at_most: int) -> Integers:
    centres = np.empty(at_most, np.int64)
    n = 0
    for row in range(len(matrix)):
        earlier = 0
        while earlier < n and distance(matrix, row, matrix, centres[earlier]) > tight_squared:
            earlier += 1
        if earlier == n:
            centres[n] = row
            n += 1
            if n == at_most:
                break
    return centres[:n]


@kernel
def _canopies(matrix: Floats, weights: Floats, centres: Integers, loose_squared: float) -> tuple[Floats, Floats]:
    """The mean and the weight of the rows around each centre."""
    means, sizes = np.zeros((len(centres), matrix.shape[1])), np.zeros(len(centres))
    for canopy in range(len(centres)):
        for row in range(len(matrix)):
            if distance(matrix, row, matrix, centres[canopy]) <= loose_squared:
                sizes[canopy] += weights[row]
                share = weights[row] / sizes[canopy]
                for column in range(matrix.shape[1]):
                    means[canopy, column] += (matrix[row, column] - means[canopy, column]) * share
    return means, sizes
