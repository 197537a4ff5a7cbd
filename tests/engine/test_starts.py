import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.cluster import kmeans_plusplus

from lloydlab.engine.plan import STARTS, Plan
from lloydlab.engine.points import Points
from lloydlab.engine.run import fit
from lloydlab.engine.starts import start
from tests.engine import twin


def in_order(centroids):
    return centroids[np.lexsort(centroids.T)]


@pytest.mark.parametrize("name", STARTS)
@pytest.mark.parametrize("kind", twin.AWKWARD)
def test_every_start_gives_k_different_centroids_that_follow_from_the_seed(name, kind):
    points = Points(twin.AWKWARD[kind](np.random.default_rng(0), 300, 3))
    centroids = start(points, Plan(12, name, seed=5))
    assert np.unique(centroids, axis=0).shape == (12, 3)
    np.testing.assert_array_equal(centroids, start(points, Plan(12, name, seed=5)))


@pytest.mark.parametrize("name", sorted(STARTS.keys() - {"uniform"}))
def test_a_start_finds_the_few_rows_that_differ(name):
    matrix = np.zeros((50_000, 2))
    matrix[[7, 30_000, 49_999]] = [[1, 0], [0, 1], [1, 1]]
    assert len(np.unique(start(Points(matrix), Plan(4, name)), axis=0)) == 4


@pytest.mark.parametrize("name", STARTS)
def test_rows_without_weight_do_not_count(name):
    matrix = np.random.default_rng(0).random((400, 2))
    matrix[::2] += 100
    assert start(Points(matrix, np.arange(400) % 2), Plan(5, name)).max() < 1


@pytest.mark.parametrize("name", ["farthest", "hierarchical", "canopy"])
@pytest.mark.parametrize("n_each", [30, 3000])
def test_the_careful_starts_lead_to_seven_separate_groups(name, n_each):
    centres = np.vstack([np.zeros(3), 3 * np.eye(3), -3 * np.eye(3)])
    matrix = centres.repeat(n_each, axis=0) + np.random.default_rng(0).uniform(-0.5, 0.5, (7 * n_each, 3))
    for seed in range(3):
        assert fit(Points(matrix), Plan(7, name, search="none", seed=seed)).sizes.tolist() == [n_each] * 7


def test_farthest_takes_the_row_farthest_from_those_chosen():
    matrix = np.random.default_rng(0).normal(size=(500, 4))
    centroids = start(Points(matrix), Plan(8, "farthest"))
    for n in range(1, 8):
        assert (centroids[n] == matrix[twin.squared_distances(matrix, centroids[:n]).min(axis=1).argmax()]).all()


def test_hierarchical_equals_scipy():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(300, 3))[rng.integers(300, size=500)]
    labels = fcluster(ward(matrix), 9, "maxclust")
    expected = np.array([matrix[labels == label].mean(axis=0) for label in range(1, 10)])
    np.testing.assert_allclose(in_order(start(Points(matrix), Plan(9, "hierarchical"))), in_order(expected))


def test_canopies_are_the_means_within_the_loose_threshold():
    points = Points([[0], [1], [10], [11], [30]])
    assert sorted(start(points, Plan(2, "canopy", loose=2, tight=2)).ravel()) == [0.5, 10.5]
    assert start(points, Plan(3, "canopy", loose=20, tight=2)).max() == 17  # The last three rows.


def test_plus_plus_is_as_good_as_scikit_learn():
    matrix = twin.blobs(np.random.default_rng(0), 2000, 5, n_groups=30)

    def mean_cost(seeding):
        return np.mean([twin.squared_distances(matrix, seeding(seed)).min(axis=1).sum() for seed in range(100)])

    ours = mean_cost(lambda seed: start(Points(matrix), Plan(15, seed=seed)))
    assert ours == pytest.approx(mean_cost(lambda seed: kmeans_plusplus(matrix, 15, random_state=seed)[0]), rel=0.03)


def test_wards_merges_are_watched_and_the_same_in_any_batches(monkeypatch):
    points, plan, seen = Points(np.random.default_rng(0).random((60, 3))), Plan(4, "hierarchical"), []
    at_once = start(points, plan)
    monkeypatch.setattr("lloydlab.engine.kernels.ward.WATCH_EVERY", 1)
    np.testing.assert_array_equal(start(points, plan, seen.append), at_once)
    assert len(seen) == 59
