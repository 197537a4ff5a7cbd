import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from sklearn.cluster import KMeans as Reference

from lloydlab.engine import threads
from lloydlab.engine.assignment import assign
from lloydlab.engine.plan import Plan
from lloydlab.engine.points import Points
from lloydlab.engine.run import fit, steps
from tests.engine import twin


def plain(start, **settings):
    return Plan(len(start), np.array(start, dtype=float), search="none", **settings)


def bits(step):
    return step.iteration, step.centroids.tobytes(), step.cost, step.sizes.tobytes(), step.n_changed, step.stop_reason


def test_four_points_by_hand():
    run = list(steps(Points([[0], [2], [6], [10]]), plain([[0], [2]])))
    assert [step.centroids.ravel().tolist() for step in run] == [[0, 2], [0, 6], [1, 8]]
    assert [step.cost for step in run] == [80, 20, 10]
    assert [step.moved_cost for step in run] == [None, 32, 10]
    assert [step.sizes.tolist() for step in run] == [[1, 3], [2, 2], [2, 2]]
    assert [step.n_changed for step in run] == [0, 1, 0]
    assert [(step.stop_reason, step.last) for step in run] == [(None, False), (None, False), ("converged", True)]


def test_a_tie_goes_to_the_first_cluster():
    assert assign(Points([[1, 0], [1, 5]]), [[2, 0], [0, 0], [2, 0]])[0].tolist() == [0, 0]


def test_one_cluster_is_the_mean():
    end = fit(Points([[0, 0], [2, 4]]), Plan(1))
    assert (end.centroids.tolist(), end.cost) == ([[1, 2]], 10)


def test_an_empty_cluster_takes_the_farthest_row():
    first = list(steps(Points([[0], [1], [2], [9]]), plain([[1], [1e100]])))[1]
    assert (first.centroids.tolist(), first.emptied, first.moved_cost) == ([[1], [9]], (1,), 2)


def test_duplicates_leave_no_cluster_empty_and_cost_nothing():
    end = fit(Points(np.repeat([[0.1], [0.7], [5.3]], 7, axis=0)), plain([[0], [0], [0]]))
    assert (end.sizes.tolist(), end.cost) == ([7, 7, 7], 0)


@pytest.mark.parametrize(("n", "d", "k"), [(150, 4, 3), (3000, 2, 17), (2100, 19, 5), (700, 300, 6)])
def test_iterations_equal_plain_numpy(n, d, k):
    matrix = twin.blobs(np.random.default_rng(d), n, d, apart=0.5)
    run = steps(Points(matrix), plain(matrix[:k]))
    for step, (centroids, labels, cost) in zip(run, twin.lloyd(matrix, matrix[:k]), strict=True):
        np.testing.assert_array_equal(step.labels, labels)
        np.testing.assert_allclose(step.centroids, centroids, atol=1e-12)
        assert step.cost == pytest.approx(cost, rel=1e-12)


@pytest.mark.parametrize("one_starts_empty", [False, True])
def test_result_equals_scikit_learn(one_starts_empty):
    rng = np.random.default_rng(1)
    matrix, weights = twin.blobs(rng, 4000, 9, apart=1), rng.random(4000)
    start = matrix[:8].copy()
    start[3] += 1000 * one_starts_empty
    end = fit(Points(matrix, weights), plain(start))
    reference = Reference(8, init=start, tol=0).fit(matrix, sample_weight=weights)
    np.testing.assert_array_equal(end.labels, reference.labels_)
    np.testing.assert_allclose(end.centroids, reference.cluster_centers_, atol=1e-12)
    assert end.cost == pytest.approx(reference.inertia_, rel=1e-12)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", twin.AWKWARD)
def test_pruning_changes_no_label_and_cost_never_rises(kind, seed):
    rng = np.random.default_rng(seed)
    d, k = [1, 2, 3, 7, 8, 21, 64, 100][seed], int(rng.integers(2, 20))
    matrix = twin.AWKWARD[kind](rng, int(rng.integers(100, 2500)), d)
    run = list(steps(Points(matrix), Plan(k, ["random", "uniform"][seed % 2], search="none", seed=seed, max_iter=1000)))
    for step in run:
        np.testing.assert_array_equal(step.labels, twin.squared_distances(matrix, step.centroids).argmin(axis=1))
    for before, after in pairwise(run):
        assert after.cost <= before.cost * (1 + 1e-14)
        assert after.n_changed == np.count_nonzero(before.labels != after.labels)
    twin.assert_fixed_point(matrix, run[-1])


def test_a_run_stops_at_the_limit_or_when_the_cost_barely_falls():
    points = Points(np.random.default_rng(0).normal(size=(2000, 3)))
    end = fit(points, Plan(9, search="none", max_iter=4))
    assert (end.iteration, end.stop_reason) == (4, "max_iter")
    run = list(steps(points, Plan(9, search="none", tol=0.01)))
    falls = [1 - after.cost / before.cost for before, after in pairwise(run)]
    assert run[-1].stop_reason == "tol"
    assert falls[-1] < 0.01 <= min(falls[:-1])


@pytest.mark.parametrize("d", [3, 70])
@pytest.mark.parametrize("plan", [Plan(9, "uniform", search="none"), Plan(9, tol=1e-3), Plan(9, "random", max_iter=3)])
def test_resuming_and_fitting_give_the_same_bits(plan, d):
    rng = np.random.default_rng(2)
    points = Points(twin.blobs(rng, 1500, d, apart=1), rng.random(1500))
    run = list(steps(points, plan))
    for step, following in pairwise(run):
        resumed = next(steps(points, plan, after=replace(step, labels=None)))
        assert (bits(resumed), resumed.moved_cost, resumed.last) == (
            bits(following),
            following.moved_cost,
            following.last,
        )
    assert list(steps(points, plan, after=run[-1])) == []
    assert bits(fit(points, plan)) == bits(run[-1])


@pytest.mark.parametrize(("n", "d", "apart"), [(40_000, 5, 1), (9000, 120, 0.2)])
def test_the_number_of_threads_changes_no_bit(monkeypatch, n, d, apart):
    matrix = twin.blobs(np.random.default_rng(3), n, d, apart=apart)
    monkeypatch.setattr(threads, "WORTH_A_THREAD", 1000)
    ends = set()
    for n_threads in 1, 2, 7:
        monkeypatch.setattr(threads, "n_threads", lambda n=n_threads: n)
        ends.add((bits(fit(Points(matrix), Plan(7, search="none"))), bits(fit(Points(matrix), Plan(7)))))
    assert len(ends) == 1


def fit_a_large_table(_=None):
    return bits(fit(Points(twin.blobs(np.random.default_rng(4), 100_000, 4)), Plan(5, search="none")))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_children_get_the_same_answer():
    expected = fit_a_large_table()
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(fit_a_large_table, range(4))) == {expected}
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fit_a_large_table).get(timeout=60) == expected


def test_the_weighted_mean_of_equal_values_is_that_value():
    rng = np.random.default_rng(0)
    matrix = np.c_[np.full(300, 1.7e18), rng.normal(size=300)]
    end = fit(Points(matrix, rng.lognormal(0, 5, 300)), Plan(20))
    assert set(end.centroids[:, 0]) == {1.7e18}


def test_weights_act_as_repeated_rows():
    rng = np.random.default_rng(5)
    matrix, weights = twin.blobs(rng, 500, 3, apart=1), rng.integers(0, 4, 500)
    weighted = fit(Points(matrix, weights), plain(matrix[:6]))
    repeated = fit(Points(matrix.repeat(weights, axis=0)), plain(matrix[:6]))
    np.testing.assert_allclose(weighted.centroids, repeated.centroids, rtol=1e-13)
    assert (weighted.iteration, weighted.cost) == (repeated.iteration, pytest.approx(repeated.cost))
