import json
from dataclasses import asdict

import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import load_iris

from lloydlab import KMeans, choose_k
from lloydlab.analysis.choose_k import fits
from lloydlab.engine.points import Points
from lloydlab.engine.search.driver import best_found
from lloydlab.engine.search.race import converge
from lloydlab.errors import BadInput
from lloydlab.progress import Cancelled

IRIS = load_iris().data


def test_four_points_by_hand():
    choice = choose_k([[0], [2], [10], [16]], 2)
    assert choice.costs == [164, 20]
    assert choice.curves["radius"] == [9, 2]
    assert choice.curves["diameter"] == [16, 4]
    assert choice.curves["mean_distance"] == [6, 2]
    assert choice.curves["bic"][1] == pytest.approx(4 * np.log(2 * np.pi * 5) + 4 + 8 * np.log(2) + 4 * np.log(4))


@pytest.mark.parametrize("curve", ["silhouette", "calinski_harabasz", "davies_bouldin"])
def test_indices_equal_scikit_learns(curve):
    score = getattr(metrics, f"{curve}_score")
    expected = [score(IRIS, best_found(Points(IRIS), k).labels) for k in range(2, 7)]
    assert choose_k(IRIS, 6).curves[curve] == pytest.approx([None, *expected])


def test_a_fit_with_the_same_seed_ends_no_higher_than_the_plotted_cost():
    rows = np.random.default_rng(0).random((400, 5))
    choice = choose_k(rows, 12, random_state=3)
    for k, cost in zip(choice.ks, choice.costs, strict=True):
        assert KMeans(k, init=choice.starts.get(k, "random"), random_state=3).fit(rows).inertia_ <= cost * (1 + 1e-9)


@pytest.mark.parametrize("method", ["sweep", "doubling"])
def test_cost_never_rises_even_after_a_poor_search(monkeypatch, method):
    rows = np.vstack([np.random.default_rng(0).normal(centre, 1, (30, 2)) for centre in (0, 1e2, 1e3, 1e4, 1e5)])

    def poor_from_four(points, k, *options, watch=None):
        return best_found(points, k) if k < 4 else converge(points, rows[-k:])

    monkeypatch.setattr(fits, "best_found", poor_from_four)
    choice = choose_k(rows, 8, method=method)
    assert choice.costs == sorted(choice.costs, reverse=True)
    assert 4 in choice.starts
    for k, centroids in choice.starts.items():
        assert converge(Points(rows), np.array(centroids)).cost == pytest.approx(choice.costs[choice.ks.index(k)])


@pytest.mark.parametrize("method", ["sweep", "doubling"])
def test_the_chart_fills_in_and_progress_only_advances(method):
    updates, shares = [], []
    choice = choose_k(IRIS, method=method, on_update=updates.append, watch=shares.append)
    assert [update.probes for update in updates] == [choice.probes[: n + 1] for n in range(len(choice.probes))]
    assert {update.k for update in updates} == {None}
    assert min(np.diff(shares)) > -1e-12
    assert 0 <= shares[0] < 0.5 < shares[-1] <= 1


def test_a_cancelled_choice_is_extended_without_fitting_again(monkeypatch):
    whole, updates, fitted = choose_k(IRIS, 7), [], []

    def watch(done):
        if len(updates) == 4:
            raise Cancelled

    with pytest.raises(Cancelled):
        choose_k(IRIS, 7, on_update=updates.append, watch=watch)
    monkeypatch.setattr(fits, "best_found", lambda points, k, *rest: fitted.append(k) or best_found(points, k, *rest))
    assert choose_k(IRIS, 7, earlier=updates[-1]) == whole
    assert sorted(fitted) == [5, 6, 7]


def test_an_earlier_choice_of_other_rows_is_refused():
    with pytest.raises(BadInput, match="other rows"):
        choose_k(IRIS, 3, earlier=choose_k(IRIS[:99], 2))


def test_sampled_curves_say_so_and_costs_are_of_all_rows():
    rows = np.random.default_rng(0).normal(size=(25_000, 2))
    choice = choose_k(rows, 2, gap=True)
    assert choice.costs[0] == pytest.approx(rows.var(axis=0).sum() * len(rows))
    assert set(choice.estimates) == {"silhouette", "gap", "groups", "evidence", "stability"}
    assert "10,000 rows" in choice.estimates["silhouette"]
    assert choose_k(IRIS, 3, gap=True).estimates == {}


def test_gap_peaks_at_the_groups_and_not_on_correlated_columns():
    rng = np.random.default_rng(0)
    groups = rng.normal(size=(300, 3)) + 9 * np.eye(3)[np.arange(300) % 3]
    assert np.argmax(choose_k(groups, 6, gap=True).curves["gap"]) == 2
    slanted = rng.random((500, 2)) @ [[10, 10], [1, -1]]
    assert np.abs(choose_k(slanted, 6, gap=True).curves["gap"]).max() < 0.15


@pytest.mark.parametrize("method", ["sweep", "doubling"])
@pytest.mark.parametrize(
    ("rows", "n_distinct"),
    [([[1.0]], 1), ([[0.1, 0.1]] * 30, 1), ([[0, 1], [5, 5]], 2), ([[0, 0.1], [0.7, 0], [9, 9]] * 200, 3)],
)
def test_ks_stop_at_the_distinct_rows_and_all_is_valid_json(rows, n_distinct, method):
    choice = choose_k(rows, method=method, gap=True)
    assert choice.ks[-1] == n_distinct
    assert choice.k in choice.ks
    assert choice.costs[-1] == 0
    json.dumps(asdict(choice), allow_nan=False)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"k_max": 0}, "k_max is 0"),
        ({"k_max": 2.5}, "k_max is 2.5"),
        ({"method": "guess"}, "'sweep' or 'doubling'"),
        ({"indicator": "cost"}, "indicator is 'cost'"),
        ({"random_state": -1}, "seed is -1"),
    ],
)
def test_bad_settings_are_named(options, cause):
    with pytest.raises(BadInput, match=cause):
        choose_k(IRIS, **options)
