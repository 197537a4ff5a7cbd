"""The farthest-first start."""

import numpy as np
from numpy.random import Generator

from lloydlab.engine.arrays import Floats, frozen
from lloydlab.engine.assignment import Assignment
from lloydlab.engine.points import Points
from lloydlab.engine.starts.random import random_rows
from lloydlab.progress import ProgressCallback


def farthest_first(points: Points, k: int, rng: Generator, watch: ProgressCallback) -> Floats:
    """Start at a random row, then keep taking the row farthest from those taken (Gonzalez 1985). O(nkd)."""
    centroids = random_rows(points, 1, rng, watch).repeat(k, axis=0)
    one_cluster = Assignment(points)
    gaps = np.where(points.weighted(np.ones(points.n_rows)) > 0, np.inf, 0)
    for taken in range(1, k):
        watch(taken / k)
        np.minimum(gaps, one_cluster.distances(frozen(centroids[taken - 1 : taken])), out=gaps)
        centroids[taken] = points.matrix[gaps.argmax()]
    return centroids
