"""The random start, and the random samples that other starts work on."""

import numpy as np
from numpy.random import Generator

from lloydlab.engine.arrays import Floats, Integers
from lloydlab.engine.points import Points
from lloydlab.progress import ProgressCallback


def random_rows(points: Points, k: int, rng: Generator, watch: ProgressCallback) -> Floats:
    """K different rows, each as likely as its weight (Forgy 1965). O(kd), unless most rows are duplicates."""
    rows = points.distinct_rows(k, _draw(points, 4 * k, rng))
    return points.rows(rows)


def sample(points: Points, n_rows: int, k: int, rng: Generator) -> tuple[Floats, Floats]:
    """Different rows, at least K and about `n_rows` at most, with weights that make them stand for the table."""
    if points.n_rows <= n_rows:
        rows, weights = np.arange(points.n_rows), points.weighted(np.ones(points.n_rows))
    else:
        drawn = _draw(points, n_rows, rng)
        rows = np.concatenate([drawn, points.distinct_rows(k, drawn)])
        weights = np.ones(len(rows))
    matrix, copy_of = np.unique(points.rows(rows[weights > 0]), axis=0, return_inverse=True)
    return matrix, np.bincount(copy_of, weights[weights > 0]).astype(np.float64)


def _draw(points: Points, n: int, rng: Generator) -> Integers:
    return rng.choice(points.n_rows, n, p=None if points.weights is None else points.weights / points.weights.sum())
