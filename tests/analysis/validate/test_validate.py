"""Each check against scikit-learn, pandas or a known answer."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from lloydlab import cluster
from lloydlab.analysis.validate.stability import stability
from lloydlab.errors import BadInput
from lloydlab.progress import Cancelled


def test_silhouette_equals_scikit_learn(result):
    scores = metrics.silhouette_samples(result.clustering.points.matrix, result.clustering.labels)
    found = result.silhouette()
    assert (found.mean, found.n_sampled) == (pytest.approx(scores.mean(), abs=1e-5), None)
    for each in found.clusters:
        assert each.values == pytest.approx(np.sort(scores[result.clustering.labels == each.cluster])[::-1], abs=1e-4)


def test_a_sampled_silhouette_says_so_and_misses_no_cluster():
    values = np.random.default_rng(0).normal(size=(40_000, 2))
    values[:15_000] += 5
    values[:3] += 900
    found = cluster(pd.DataFrame(values).add_prefix("x"), 3, scale="none")
    exact = metrics.silhouette_score(values, found.labels, sample_size=3000, random_state=0)
    assert found.silhouette().n_sampled < 11_000
    assert found.silhouette().mean == pytest.approx(exact, abs=0.01)
    assert all(each.values for each in found.silhouette().clusters)


def test_real_groups_are_stable_and_slices_of_a_ball_are_not(result):
    assert {each.word for each in result.stability().clusters} == {"highly stable"}
    ball = cluster(pd.DataFrame(np.random.default_rng(0).normal(size=(200, 10))).add_prefix("x"), 4, scale="standard")
    assert {each.word for each in ball.stability().clusters} == {"unstable"}


def test_stability_can_be_cancelled(result):
    def watch(done):
        if done > 0.2:
            raise Cancelled

    with pytest.raises(Cancelled):
        stability(result.clustering, watch)


def test_cross_tables_equal_pandas_and_scikit_learn(labelled, result):
    found = result.cross_table("plan")
    assert found.counts == pd.crosstab(labelled.cluster, labelled.plan)[found.levels].to_numpy().tolist()
    assert found.adjusted_rand_index == pytest.approx(metrics.adjusted_rand_score(labelled.cluster, labelled.plan))
    other = cluster("customers.csv", 5)  # It keeps the rows that the first leaves out.
    index = metrics.adjusted_rand_score(labelled.cluster, other.labels[labelled.index])
    for found in result.cross_table(other), other.cross_table(result):
        assert (found.adjusted_rand_index, found.n_rows, found.n_left_out) == (pytest.approx(index), 297, 3)
    pooled = result.cross_table("id")
    assert (len(pooled.levels), pooled.levels[-1], np.sum(pooled.counts)) == (41, "(other)", 297)


def test_clusterings_of_different_tables_are_not_compared(customers, result):
    with pytest.raises(BadInput, match="different tables"):
        result.cross_table(cluster(customers[::-1], 3))
