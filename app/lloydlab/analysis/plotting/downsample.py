"""The rows that stand for a large matrix in a plot."""

import numpy as np

from lloydlab.engine.assignment import assign, nearest
from lloydlab.engine.points import Points
from lloydlab.engine.starts.farthest import farthest_first
from lloydlab.progress import no_progress
from lloydlab.tables.cells import Indexes

N_LANDMARKS = 64


def display_sample(points: Points, limit: int = 20_000) -> Indexes:
    """Sorted rows to draw: nine tenths at random, and a tenth from the outskirts, which a random sample would miss.

    The outskirts are the rows farthest from some random landmarks. They are divided into regions that each give as
    many rows, so that a small group shows even where another part of the data has a long tail. O(rows x width).
    """
    n_rows, rng = points.n_rows, np.random.default_rng(0)
    if n_rows <= limit:
        return np.arange(n_rows)
    shuffled = rng.choice(n_rows, limit, replace=False)
    gaps = assign(points, points.matrix[shuffled[:N_LANDMARKS]])[1]
    n_inner = n_rows - max(n_rows // 16, limit // 10, 1)
    outer = np.sort(np.argpartition(gaps, n_inner)[n_inner:])
    outer = outer[np.argsort(-gaps[outer], kind="stable")]
    outskirts = Points(points.matrix[outer])
    regions = nearest(outskirts, farthest_first(outskirts, N_LANDMARKS, rng, no_progress))
    by_region = np.argsort(regions, kind="stable")
    ranks = np.arange(len(outer)) - np.searchsorted(regions[by_region], regions[by_region])
    far = outer[by_region[np.argsort(ranks, kind="stable")[: limit // 10]]]
    return np.sort(np.concatenate([far, shuffled[~np.isin(shuffled, far)]])[:limit])
