import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics

from lloydlab import silhouette_samples
from lloydlab.errors import BadInput


def test_four_points_by_hand():
    values = silhouette_samples([[0], [2], [10], [30]], ["a", "a", "b", "c"])
    assert values == pytest.approx([8 / 10, 6 / 8, 0, 0], abs=1e-6)


@pytest.mark.parametrize(("n", "d", "k"), [(3, 1, 2), (700, 2, 300), (3000, 7, 2), (2500, 70, 9), (1024, 3, 2)])
def test_values_equal_scikit_learns(n, d, k):
    rng = np.random.default_rng(n)
    labels = rng.permutation(np.arange(n) % k) * 3 - 1
    rows = rng.normal(size=(n, d)) + labels[:, None] % 4
    assert silhouette_samples(rows, labels) == pytest.approx(metrics.silhouette_samples(rows, labels), abs=2e-6)


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
def test_tight_clusters_far_from_the_rest_keep_their_digits(scale):
    labels = np.arange(900) % 4
    rows = np.random.default_rng(0).normal(size=(900, 3)) + np.array([0, 2, 1e9, 1e9 + 2])[labels, None]
    expected = metrics.silhouette_samples(cdist(rows, rows), labels, metric="precomputed")
    assert silhouette_samples(rows * scale, labels) == pytest.approx(expected, abs=2e-6)


def test_identical_rows_score_zero():
    assert not silhouette_samples(np.full((6, 2), 0.1), [0, 0, 0, 1, 1, 1]).any()


def test_memory_grows_with_the_rows_alone():
    rows, labels = np.random.default_rng(0).random((20_000, 2)), np.arange(20_000) % 400
    silhouette_samples(rows[:9], labels[:9] % 2)
    tracemalloc.start()
    silhouette_samples(rows, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(rows) * 100


@pytest.mark.parametrize(("labels", "cause"), [([0, 0, 0], "same label"), ([0, 1], "each of the 3 rows")])
def test_unusable_labels_are_refused(labels, cause):
    with pytest.raises(BadInput, match=cause):
        silhouette_samples(np.eye(3), labels)
