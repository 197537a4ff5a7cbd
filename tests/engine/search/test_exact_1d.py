import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lloydlab.engine.search import exact_1d
from lloydlab.engine.search.exact_1d import solve_1d
from lloydlab.errors import BadInput


def cost(values, centroids, weights=1):
    return (weights * ((values[:, None] - centroids.ravel()) ** 2).min(axis=1)).sum()


def least_cost(values, weights, k):
    """The textbook O(kn²) programme."""
    order = np.argsort(values)
    values, weights, n = values[order], weights[order], len(values)
    runs = np.full((n + 1, n + 1), np.inf)
    for start, end in itertools.combinations(range(n + 1), 2):
        run, mass = values[start:end] - values[start], weights[start:end]
        runs[start, end] = mass @ (run - np.average(run, weights=mass)) ** 2
    best = runs[0]
    for _ in range(k - 1):
        best = (best[:, None] + runs).min(axis=0)
    return best[n]


def test_four_values_by_hand():
    assert solve_1d(np.array([10.0, 0, 2, 14]), None, 2).tolist() == [[1], [12]]


@settings(deadline=None, max_examples=200)
@given(st.lists(st.tuples(st.integers(-20, 20), st.integers(1, 4)), min_size=1, max_size=25), st.data())
def test_ties_duplicates_and_weights_reach_the_least_cost(pairs, data):
    values, weights = np.array(pairs, float).T
    k = data.draw(st.integers(1, len(set(values))))
    centroids = solve_1d(values, weights, k)
    assert centroids.shape == (k, 1)
    assert cost(values, centroids, weights) == pytest.approx(least_cost(values, weights, k))


@pytest.mark.parametrize("k", [2, 3, 7, 40])
@pytest.mark.parametrize("offsets", [[0], [1e9], [0, 1e9], [-1e9, 3, 1e9]])
def test_small_differences_survive_large_values(offsets, k):
    rng = np.random.default_rng(k)
    values = rng.choice(offsets, 120) + rng.normal(0, 0.01, 120)
    assert cost(values, solve_1d(values, None, k)) == pytest.approx(least_cost(values, np.ones(120), k), rel=1e-6)


def test_evenly_spaced_values_are_cut_evenly():
    centroids = solve_1d(np.arange(200_000.0), None, 1000)
    assert np.array_equal(centroids.ravel(), np.arange(1000) * 200 + 99.5)


def test_more_clusters_than_values_is_refused():
    with pytest.raises(BadInput, match="only 2 values differ"):
        solve_1d(np.array([1.0, 1, 2]), None, 3)


@pytest.mark.parametrize("k", [2, 5, 12])
@pytest.mark.parametrize("kind", ["standard_normal", "standard_cauchy", "lognormal", "random"])
def test_the_first_guess_on_a_long_column_changes_no_cost(kind, k, monkeypatch):
    rng = np.random.default_rng(k)
    values, weights = getattr(rng, kind)(size=20_000), rng.integers(0, 4, 20_000).astype(float)
    guessed = cost(values, solve_1d(values, weights, k), weights)
    monkeypatch.setattr(exact_1d, "LONG", np.inf)
    assert guessed == pytest.approx(cost(values, solve_1d(values, weights, k), weights), rel=1e-9)
