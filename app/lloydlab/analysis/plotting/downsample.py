"""The rows that stand for a large matrix in a plot."""

import numpy as np

from lloydlab.tables.cells import Floats, Indexes

_N_LANDMARKS = 64
_BLOCK_ROWS = 2048


def display_sample(matrix: Floats, limit: int = 20_000) -> Indexes:
    """Sorted rows to draw: nine tenths at random, and a tenth from the outskirts, which a random sample would miss.

    The outskirts are the rows farthest from some random landmarks. They are divided into regions that each give as
    many rows, so that a small group shows even where another part of the data has a long tail. O(rows x width).
    """
    n_rows = len(matrix)
    if n_rows <= limit:
        return np.arange(n_rows)
    shuffled = np.random.default_rng(0).choice(n_rows, limit, replace=False)
    centre = matrix[shuffled[:_N_LANDMARKS]].mean(0)  # Centre first: an offset cancels the digits that we compare.
    landmarks = matrix[shuffled[:_N_LANDMARKS]] - centre
    blocks = (matrix[start : start + _BLOCK_ROWS] - centre for start in range(0, n_rows, _BLOCK_ROWS))
    gaps = np.concatenate([_gaps(block, landmarks) for block in blocks])
    n_inner = n_rows - max(n_rows // 16, limit // 10, 1)
    outer = np.sort(np.argpartition(gaps, n_inner)[n_inner:])
    outer = outer[np.argsort(-gaps[outer], kind="stable")]
    regions = _regions(matrix[outer] - centre, gaps[outer])
    by_region = np.argsort(regions, kind="stable")
    ranks = np.arange(len(outer)) - np.searchsorted(regions[by_region], regions[by_region])
    far = outer[by_region[np.argsort(ranks, kind="stable")[: limit // 10]]]
    return np.sort(np.concatenate([far, shuffled[~np.isin(shuffled, far)]])[:limit])


def _gaps(points: Floats, landmarks: Floats) -> Floats:
    """Each point's squared distance to the nearest landmark."""
    partial = -2 * landmarks @ points.T
    partial += np.einsum("ij,ij->i", landmarks, landmarks)[:, None]
    return np.asarray(partial.min(0) + np.einsum("ij,ij->i", points, points))


def _regions(points: Floats, gaps: Floats) -> Indexes:
    """Add landmarks farthest first (Gonzalez 1985), and say which is nearest to each point: 0 for the old ones."""
    regions = np.zeros(len(points), np.intp)
    for region in range(1, _N_LANDMARKS):
        distances = _gaps(points, points[[gaps.argmax()]])
        regions[distances < gaps] = region
        gaps = np.minimum(gaps, distances)
    return regions
