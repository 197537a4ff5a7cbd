import numpy as np
import pytest
from scipy.spatial.distance import pdist

from lloydlab.engine.assignment import assign
from lloydlab.engine.metrics.diameter import diameters
from lloydlab.engine.points import Points
from lloydlab.engine.search.race import converge


def measured(rows, k):
    points = Points(rows)
    labels, squared = assign(points, converge(points, rows[:k]).centroids)
    expected = [pdist(rows[labels == cluster]).max(initial=0) for cluster in range(k)]
    return *diameters(points.matrix, labels, np.sqrt(squared)), expected


@pytest.mark.parametrize(("n", "d", "k"), [(5, 2, 5), (3000, 1, 2), (3000, 2, 7), (3000, 6, 3), (200, 60, 2)])
@pytest.mark.parametrize("draw", ["normal", "uniform", "exponential"])
def test_pruning_loses_no_pair(draw, n, d, k):
    found, exact, expected = measured(getattr(np.random.default_rng(n), draw)(size=(n, d)), k)
    assert exact
    assert found == pytest.approx(expected)


def test_a_search_cut_short_says_so_and_is_close():
    (found,), exact, (expected,) = measured(np.random.default_rng(0).normal(size=(1500, 200)), 1)
    assert not exact
    assert 0.95 * expected <= found <= expected * (1 + 1e-12)
