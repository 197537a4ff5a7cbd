import numpy as np
import pytest

from lloydlab.analysis.plotting.voronoi import voronoi


def test_territories_tile_the_box_and_hold_only_what_is_nearest():
    centroids = np.random.default_rng(0).random((12, 2))
    cells = voronoi(centroids, np.zeros(2), np.ones(2))
    areas = [(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2 for x, y in (cell.T for cell in cells)]
    assert sum(areas) == pytest.approx(1)
    for i, corners in enumerate(cells):
        distances = np.linalg.norm(corners[:, None] - centroids, axis=2)
        assert distances[:, i] == pytest.approx(distances.min(axis=1))
