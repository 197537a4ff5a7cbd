import itertools

import numpy as np
import pytest
from sklearn.datasets import load_iris

from lloydlab.engine import bound
from lloydlab.engine.bound import MAX_ROWS, prove
from lloydlab.errors import OverLimit
from lloydlab.progress import Cancelled


def brute_force(rows, k):
    """The centroids and cost of the best of all labellings."""
    members = np.eye(k)[list(itertools.product(range(k), repeat=len(rows)))]
    members = members[members.sum(axis=1).all(axis=1)]
    centroids = members.transpose(0, 2, 1) @ rows / members.sum(axis=1)[..., None]
    costs = ((rows - members @ centroids) ** 2).sum(axis=(1, 2))
    return centroids[costs.argmin()], costs.min()


def tiny_table(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(8, rng.integers(2, 6)))
    return [rows, rows.round(), rows * 1e-6, rows + 1e9, rows + 1e7 * (rows[:, :1] > 0)][seed % 5]


@pytest.mark.parametrize("seed", range(30))
def test_bound_never_passes_the_optimum_and_comes_close(seed):
    rows, k = tiny_table(seed), 2 + seed % 3
    best, optimum = brute_force(rows, k)
    assert 0.97 * optimum <= prove(rows, best).lower_bound <= optimum * (1 + 1e-9)
    poor = prove(rows, rows[:k])
    assert poor.lower_bound <= optimum * (1 + 1e-9)
    assert not poor.proved


@pytest.mark.parametrize("n_steps", [1, 3, 10])
def test_bound_is_valid_long_before_it_settles(monkeypatch, n_steps):
    monkeypatch.setattr(bound, "STEPS_PER_ROUND", n_steps)
    monkeypatch.setattr(bound, "MAX_ROUNDS", 3)
    for seed in range(10):
        rows = tiny_table(seed)
        assert prove(rows, rows[:3]).lower_bound <= brute_force(rows, 3)[1] * (1 + 1e-9)


def test_iris_in_two_is_proved_optimal():
    rows = load_iris().data
    small = rows[:, 2] < 3.4
    small[93] = small[57] = small[98] = True
    proof = prove(rows, np.array([rows[small].mean(axis=0), rows[~small].mean(axis=0)]))
    assert proof.proved
    assert proof.lower_bound == pytest.approx(152.347952, rel=1e-6)
    assert proof.sentence.startswith("Proved optimal")


def test_a_stuck_clustering_is_told_how_far_off_it_may_be():
    corners = np.array([[0.0, 0], [0, 2], [3, 0], [3, 2]])
    proof = prove(corners, np.array([[1.5, 0], [1.5, 2]]))
    assert (proof.proved, proof.cost, proof.lower_bound) == (False, 9, pytest.approx(4))
    assert proof.sentence == "At most 126% above the optimum."  # a hair over 125, rounded up


def test_one_feature_is_proved_at_any_size():
    values = np.arange(10_000.0)[:, None]
    assert prove(values, np.array([[2499.5], [7499.5]])).proved
    assert not prove(values, np.array([[2400.0], [7499.5]])).proved


def test_one_cluster_and_one_for_each_distinct_row():
    rows = np.array([[0.0, 0], [0, 0], [3, 3]])
    assert prove(rows, np.array([[1.0, 1]])).proved
    assert prove(rows, rows[1:]).proved
    assert prove(rows, rows[1:] + 1).gap is None


def test_too_many_rows_are_refused():
    rows = np.random.default_rng(0).random((MAX_ROWS + 1, 2))
    with pytest.raises(OverLimit, match="251 rows"):
        prove(rows, rows[:2])


def test_a_proof_can_be_cancelled():
    def watch(done):
        raise Cancelled

    with pytest.raises(Cancelled):
        prove(tiny_table(0), tiny_table(0)[:2], watch)
