from contextlib import suppress
from dataclasses import replace
from itertools import count, product

import numpy as np
import pytest
from sklearn.datasets import load_iris

from lloydlab.engine.plan import Plan
from lloydlab.engine.points import Points
from lloydlab.engine.run import fit, steps
from lloydlab.engine.search.driver import best_found
from lloydlab.engine.search.race import converge
from lloydlab.progress import Cancelled
from tests.engine import twin


def cancel_at_call(n):
    calls = count(1)

    def watch(done):
        if next(calls) >= n:
            raise Cancelled

    return watch


@pytest.mark.parametrize(("k", "optimum"), [(3, 78.851441), (6, 39.039987), (10, 25.834055)])
def test_iris_reaches_its_proved_optima(k, optimum):
    for seed in range(5):
        assert fit(Points(load_iris().data), Plan(k, seed=seed)).cost == pytest.approx(optimum, abs=1e-6)


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("seed", range(5))
def test_tiny_weighted_tables_match_brute_force(seed, d):
    rng = np.random.default_rng(seed)
    matrix, weights = rng.normal(size=(9, d)), rng.permutation(9).astype(float)
    members = (np.array(list(product(range(3), repeat=9)))[:, None] == np.arange(3)[:, None]) * weights
    explained = (np.square(members @ matrix).sum(axis=2) / members.sum(axis=2).clip(1)).sum(axis=1)
    least = np.square(matrix).sum(axis=1) @ weights - explained.max()
    assert best_found(Points(matrix, weights), 3).cost == pytest.approx(least)


@pytest.mark.parametrize(("n", "d", "k"), [(40, 2, 19), (600, 9, 8), (34_000, 2, 5)])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", twin.AWKWARD)
def test_the_result_is_a_fixed_point(kind, weighted, n, d, k):
    rng = np.random.default_rng(n)
    matrix = twin.AWKWARD[kind](rng, n, d)
    weights = rng.lognormal(0, 6, n) * (rng.random(n) > 0.05) if weighted else None
    twin.assert_fixed_point(matrix, fit(Points(matrix, weights), Plan(k, max_iter=2)), weights)


@pytest.mark.parametrize("n_copies", [1, 4, 4000])
def test_as_many_clusters_as_different_rows_cost_nothing(n_copies):
    assert best_found(Points(np.random.default_rng(0).random((11, 2)).repeat(n_copies, axis=0)), 11).cost == 0


@pytest.mark.parametrize(("n", "d"), [(3000, 2), (60_000, 2), (40_000, 30)])
def test_every_group_is_found_however_small(n, d):
    rng = np.random.default_rng(0)
    centres = np.array(list(product(range(7), repeat=2))) @ np.eye(2, d) * 8
    centres = np.vstack([centres, np.full(d, 900)])
    matrix = centres[np.r_[rng.integers(49, size=n), 49, 49]] + rng.normal(size=(n + 2, d))
    assert best_found(Points(matrix), 50).cost <= converge(Points(matrix), centres).cost * (1 + 1e-5)


def test_many_groups_are_shared_well_among_few_clusters():
    rng = np.random.default_rng(0)
    centres, groups = 5 * rng.normal(size=(20, 20)), rng.integers(20, size=40_000)
    points = Points(centres[groups] + rng.normal(size=(40_000, 20)))
    of_the_groups = best_found(Points(centres, np.bincount(groups)), 7, effort="thorough")
    assert best_found(points, 7).cost <= converge(points, of_the_groups.centroids).cost * 1.001


def test_a_stuck_run_gets_one_more_iteration_and_keeps_its_colours():
    centres = np.array([[0, 0], [10, 0], [100, 0], [200, 0]])
    matrix = centres.repeat(50, axis=0) + np.random.default_rng(0).normal(size=(200, 2))
    *_, stuck, found = steps(Points(matrix), Plan(4, np.array([[200.0, 0], [99, 0], [5, 0], [101, 0]])))
    assert (stuck.stop_reason, stuck.last, found.stop_reason, found.last) == ("converged", False, "search", True)
    assert found.iteration == stuck.iteration + 1
    assert found.cost < stuck.cost / 5
    spare = 1 if stuck.sizes[1] < stuck.sizes[3] else 3
    assert found.jumped == (spare,)
    assert found.n_changed == 50 + stuck.sizes[spare]


def test_a_run_that_is_already_best_gets_no_more_iterations():
    points = Points(load_iris().data)
    best = best_found(points, 3)
    assert [step.stop_reason for step in steps(points, Plan(3, best.centroids[::-1]))] == [None, "converged"]


def test_any_start_ends_no_higher_than_best_found():
    points = Points(np.random.default_rng(0).integers(0, 6, (500, 4)))
    plotted = best_found(points, 20, seed=3).cost
    for name in "uniform", "farthest", "random":
        assert fit(points, Plan(20, name, seed=3)).cost <= plotted * (1 + 1e-10)


def test_thorough_improves_on_quick_and_stopping_keeps_the_best_so_far():
    points, plan = Points(np.random.default_rng(0).normal(size=(500, 8))), Plan(30, search="thorough")
    progress = []
    thorough = fit(points, plan, progress.append)
    stopped = fit(points, plan, cancel_at_call(len(progress) - 3))
    assert thorough.cost <= stopped.cost < best_found(points, 30).cost
    assert (thorough.search_stopped, stopped.search_stopped) == (False, True)
    twin.assert_fixed_point(points.matrix, stopped)
    assert progress == sorted(progress)
    assert 0.9 < progress[-1] <= 1


@pytest.mark.parametrize("start", ["random", "cut short", "already best"])
def test_a_thorough_search_stopped_at_any_moment_gives_nothing_or_no_more_than_quick(start):
    points = Points(np.random.default_rng(0).normal(size=(200, 5)))
    init = best_found(points, 12, effort="thorough").centroids if start == "already best" else "random"
    plan, progress = Plan(12, init, search="thorough", max_iter=2 if start == "cut short" else 300), []
    fit(points, plan, progress.append)
    quick, ends = fit(points, replace(plan, search="quick")), []
    for n in range(1, len(progress), 3):
        with suppress(Cancelled):
            ends.append(list(steps(points, plan, watch=cancel_at_call(n)))[-1])
    assert ends
    assert all(end.last and end.search_stopped and end.cost <= quick.cost * (1 + 1e-10) for end in ends)


def test_quick_stops_when_cancelled():
    with pytest.raises(Cancelled):
        best_found(Points(load_iris().data), 5, watch=cancel_at_call(2))
