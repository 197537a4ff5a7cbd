import numpy as np
import pytest

from lloydlab.engine.assignment import Assignment
from lloydlab.engine.points import Points
from lloydlab.engine.search.race import accelerated, converge, race
from lloydlab.progress import no_progress


def test_momentum_reaches_as_good_a_fixed_point_in_under_half_the_passes():
    points, passes = Points(np.random.default_rng(0).random((50_000, 1))), []
    start = np.linspace(0, 0.2, 12)[:, None]
    plain = converge(points, start)
    end = converge(points, accelerated(Assignment(points), start, 1000, passes.append))
    assert end.cost == pytest.approx(plain.cost, rel=1e-3)
    assert len(passes) + end.iteration < plain.iteration / 2


def test_the_finalist_of_least_cost_on_every_row_wins():
    matrix = np.array([[0.0], [2], [10], [12], [100], [102]])
    stuck, best = np.array([[0.0], [2], [50]]), np.array([[0.0], [10], [100]])
    assert race(Points(matrix), [stuck, best], ((3, 1),), no_progress).tolist() == [[1], [11], [101]]
