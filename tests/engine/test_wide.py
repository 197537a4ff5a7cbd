"""Tables with enough columns for Elkan's bounds, the int16 filter and the brief search."""

import tracemalloc
from itertools import product

import numpy as np
import pytest

from lloydlab import KMeans
from lloydlab.engine import pruning
from lloydlab.engine.assignment import Assignment, assign
from lloydlab.engine.plan import STARTS, Plan
from lloydlab.engine.points import WIDE, Points
from lloydlab.engine.run import fit, steps
from lloydlab.engine.search.driver import best_found
from lloydlab.engine.search.evident import evident_groups
from lloydlab.engine.search.race import converge
from tests.engine import twin


def bits(step):
    return step.iteration, step.centroids.tobytes(), step.labels.tobytes(), step.cost, step.n_changed


@pytest.mark.parametrize(("d", "k"), [(WIDE, 2), (101, 33), (128, 70), (300, 20)])
@pytest.mark.parametrize("kind", twin.AWKWARD)
def test_both_kinds_of_bounds_give_the_same_bits(kind, d, k, monkeypatch):
    rng = np.random.default_rng(d)
    matrix = twin.AWKWARD[kind](rng, 901, d)
    points = Points(matrix, rng.integers(0, 3, 901) if k == 33 else None)
    plan = Plan(points.n_distinct(k), "uniform" if k == 20 else "random", search="none")
    points.quantized()
    assert isinstance(pruning.bounds_for(points, plan.k, points.grids, np.zeros(901, np.int32)), pruning.Elkan)
    with_elkan = list(map(bits, steps(points, plan)))
    monkeypatch.setattr(pruning, "WIDE", 10**6)
    assert with_elkan == list(map(bits, steps(points, plan)))


@pytest.mark.parametrize("kind", twin.AWKWARD)
def test_every_floor_and_ceiling_holds_as_the_centroids_wander(kind):
    rng = np.random.default_rng(0)
    points = Points(twin.AWKWARD[kind](rng, 300, 120))
    rows, centroids = Assignment(points), points.matrix[:40]
    for step in 0, 0.3, 1e-2, 1e-4, 0, 1e3, 1e-3:
        moves = (points.matrix[rng.integers(300, size=40)] - centroids) * (rng.random((40, 1)) < 0.5)
        rows.reassign(centroids := points.checked_centroids(centroids + step * moves))
        squared = twin.squared_distances(points.matrix, centroids)
        ticks, ceilings = np.sqrt(squared) * points.quantized().scale, rows._bounds._ceilings
        np.testing.assert_array_equal(rows.labels(), squared.argmin(axis=1))
        assert (rows._bounds._floors[:, :40] <= ticks * (1 + 1e-12)).all()
        assert ((ceilings > ticks.min(axis=1)) | (ceilings == 2**16 - 1)).all()


def test_near_ties_and_far_centroids_are_decided_in_double_precision():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(500, 128))
    centroids = np.vstack([np.full(128, 1e100), matrix[0] + 1e-9 * rng.normal(size=(5, 128))])
    centroids = centroids[[0, 1, 2, 3, 4, 5] * 4]
    labels = assign(Points(matrix), centroids)[0]
    np.testing.assert_array_equal(labels, twin.squared_distances(matrix, centroids).argmin(axis=1))
    assert set(labels) == {1, 2, 3, 4, 5}


@pytest.mark.parametrize("init", STARTS)
@pytest.mark.parametrize("k", [5, 13])
def test_float32_in_place_changes_no_bit(init, k):
    matrix = twin.blobs(np.random.default_rng(0), 700, 101, apart=0.3).astype(np.float32)
    points = Points(matrix, keep_float32=True)
    assert np.shares_memory(points.matrix, matrix)
    assert bits(fit(points, Plan(k, init))) == bits(fit(Points(matrix), Plan(k, init)))


def test_the_default_fit_of_float32_vectors_takes_less_memory_than_a_float64_copy():
    matrix = twin.blobs(np.random.default_rng(0), 20_000, 256, apart=0.3).astype(np.float32)
    assert KMeans(10).fit(matrix).inertia_ == KMeans(10).fit(matrix.astype(np.float64)).inertia_
    tracemalloc.start()
    KMeans(10).fit(matrix)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * matrix.nbytes


@pytest.mark.parametrize(("n", "d"), [(20_000, 100), (70_000, 30), (20, 100_000)])
@pytest.mark.parametrize("kind", twin.AWKWARD)
def test_the_brief_search_ends_at_a_fixed_point(kind, n, d):
    rng = np.random.default_rng(n)
    matrix, weights = twin.AWKWARD[kind](rng, n, d), rng.lognormal(0, 3, n) * (rng.random(n) > 0.05)
    *_, end = KMeans(4).steps(matrix, weights)
    squared = twin.squared_distances(matrix, end.centroids)
    assert end.stop_reason == "converged"
    assert end.cost == pytest.approx(squared.min(axis=1) @ weights, rel=1e-12)


@pytest.mark.parametrize(("n", "d", "side"), [(30_000, 100, 4), (30_000, 100, 7), (500_000, 4, 7)])
def test_the_brief_search_finds_every_group_however_small(n, d, side):
    rng = np.random.default_rng(0)
    centres = np.vstack([np.array(list(product(range(side), repeat=2))) @ np.eye(2, d) * 20, np.full(d, 900)])
    matrix = centres[np.r_[rng.integers(side**2, size=n), -1, -1]] + rng.normal(size=(n + 2, d))
    assert KMeans(len(centres)).fit(matrix).inertia_ <= converge(Points(matrix), centres).cost * (1 + 1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_the_brief_search_keeps_the_far_rows_of_heavy_tails(seed):
    matrix = np.random.default_rng(seed).standard_t(2, size=(400_000, 5))
    assert KMeans(8).fit(matrix).inertia_ <= best_found(Points(matrix), 8).cost * 1.01


def test_the_default_fit_of_one_long_column_is_the_optimum():
    points = Points(np.random.default_rng(0).lognormal(size=(2_000_000, 1)))
    assert KMeans(6).fit(points.matrix).inertia_ == best_found(points, 6).cost


def test_groups_are_evident_only_at_their_own_k_and_if_no_far_row_was_missed():
    matrix = twin.blobs(np.random.default_rng(0), 50_000, 40, n_groups=5)
    points = Points(matrix)
    assert [k for k in range(2, 9) if evident_groups(points, k, 0) is not None] == [5]
    assert converge(points, evident_groups(points, 5, 0)).cost == pytest.approx(best_found(points, 5).cost)
    matrix[-1] = 1e4
    assert evident_groups(Points(matrix), 5, 0) is None


def test_a_large_table_with_barely_enough_different_rows_costs_nothing():
    matrix = np.random.default_rng(0).random((5, 100)).repeat(4000, axis=0)
    assert KMeans(5).fit(matrix).inertia_ == 0


def test_thorough_goes_on_from_the_brief_search():
    points, progress = Points(np.random.default_rng(0).normal(size=(2100, 500))), []
    assert best_found(points, 3, effort="thorough", watch=progress.append).cost <= best_found(points, 3).cost
    assert progress == sorted(progress)
