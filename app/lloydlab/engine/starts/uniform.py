"""The uniform start."""

from numpy.random import Generator

from lloydlab.engine.arrays import Floats
from lloydlab.engine.points import Points
from lloydlab.progress import ProgressCallback


def uniform(points: Points, k: int, rng: Generator, watch: ProgressCallback) -> Floats:
    """K points drawn evenly from the smallest box that holds the rows. O(nd)."""
    rows = points.matrix if points.weights is None else points.matrix[points.weights > 0]
    return rng.uniform(rows.min(axis=0), rows.max(axis=0), (k, points.n_features))
