"""The part of the plane that is nearest to each centroid."""

import numpy as np

from lloydlab.engine.arrays import Floats


def voronoi(centroids: Floats, low: Floats, high: Floats) -> list[Floats]:
    """Each centroid's Voronoi cell inside a box, as its corners in order; none if it misses the box. O(K^2)."""
    box = np.array([low, [high[0], low[1]], high, [low[0], high[1]]])
    cells = []
    for centroid in centroids:
        cell, others = box - centroid, centroids - centroid
        for other in others[np.argsort((others**2).sum(axis=1))]:
            beyond = (cell - other / 2) @ other
            if (beyond > 0).any():
                cell = _cut(cell, beyond)
        cells.append(cell + centroid)
    return cells


def _cut(corners: Floats, beyond: Floats) -> Floats:
    """The part of a convex polygon where `beyond`, a linear function given at its corners, is not positive."""
    kept = []
    for here, there, a, b in zip(corners, np.roll(corners, -1, axis=0), beyond, np.roll(beyond, -1), strict=True):
        if a <= 0:
            kept.append(here)
        if (a > 0) != (b > 0):
            kept.append(here + (there - here) * a / (a - b))
    return np.array(kept).reshape(-1, 2)
