"""The K to work with."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from lloydlab import choose_k, cluster
from lloydlab.errors import BadInput
from lloydlab.resources import folder
from tests.generated import KINDS, SHAPES, grouped, ungrouped

BLOBS = np.loadtxt(folder("datasets") / "blobs.csv", delimiter=",", skiprows=1)


@pytest.mark.parametrize("kind", KINDS)
def test_where_there_are_groups_it_is_their_number(kind):
    rows, k = grouped(kind, 1)
    choice = choose_k(rows)
    assert choice.recommended_k == k
    assert choice.reason.rpartition(". ")[2].startswith(f"Use K = {k},")


@pytest.mark.parametrize("shape", SHAPES)
def test_without_groups_there_is_still_a_way_to_slice(shape):
    choice = choose_k(ungrouped(shape, 1)[0])
    assert (choice.k, choice.headline) == (1, "No gaps between groups")
    assert 2 <= choice.recommended_k <= 10
    assert f"As a way to slice the rows, use K = {choice.recommended_k}," in choice.reason


@pytest.mark.parametrize("n_rows", [18, 30])
def test_a_small_table_is_not_cut_into_pairs(n_rows):
    for seed in range(20):
        choice = choose_k(np.random.default_rng(seed).uniform(size=(n_rows, 2)))
        sizes = {k: round(share * n_rows) for k, share in choice.values("smallest").items() if k > 1}
        assert choice.k > 1 or sizes[choice.recommended_k] >= min(5, max(sizes.values()))


@pytest.mark.parametrize("method", ["sweep", "doubling"])
@pytest.mark.parametrize(
    ("k_min", "k_max", "allowed"), [(4, 6, [5]), (2, 3, [2, 3]), (7, 9, [7, 8, 9]), (13, None, [13])]
)
def test_it_lies_in_the_range_that_is_given(k_min, k_max, allowed, method):
    assert choose_k(BLOBS, k_max, k_min=k_min, method=method).recommended_k in allowed


@pytest.mark.parametrize(
    ("options", "cause"), [({"k_min": 6, "k_max": 4}, "Swap them"), ({"k_min": 5}, "at most 4 here")]
)
def test_an_impossible_range_is_refused(options, cause):
    with pytest.raises(BadInput, match=cause):
        choose_k([[0], [1], [5], [9]], **options)


def test_rows_that_are_all_the_same_get_one_cluster():
    assert choose_k([[1, 2]] * 9).recommended_k == 1


def test_a_k_with_a_speck_of_a_cluster_is_passed_over():
    rows = np.vstack([np.random.default_rng(0).normal(size=(500, 2)) * [3, 1], [[0, 45]]])
    choice = choose_k(rows)
    assert choice.values("smallest")[choice.recommended_k] > 0.02 > choice.values("smallest")[3]


@pytest.mark.parametrize("name", ["students", "penguins", "wine", "gapminder"])
def test_the_seed_changes_neither_the_verdict_nor_the_recommendation(name):
    choices = [cluster(folder("datasets") / f"{name}.csv", seed=seed).choice for seed in range(5)]
    assert len({(choice.headline, choice.recommended_k) for choice in choices}) == 1


def test_the_table_by_k_by_hand():
    choice = choose_k([[0], [2], [10], [16]], 2)
    assert (choice.curves["explained"], choice.curves["smallest"]) == ([0, pytest.approx(1 - 20 / 164)], [1, 0.5])
    assert (choice.texts("explained"), choice.texts("stability")[0]) == (["0%", "88%"], "–")


def test_stability_by_k_agrees_with_the_full_check():
    frame = pd.DataFrame(BLOBS).add_prefix("x")
    quick = choose_k(BLOBS, 8).values("stability")
    for k in 5, 8:
        least = min(each.jaccard for each in cluster(frame, k, scale="none").stability().clusters)
        assert quick[k] == pytest.approx(least, abs=0.15)
    assert quick[5] > 0.95 > 0.75 > quick[8]


def test_clear_is_earned():
    rng = np.random.default_rng(109)
    centres = rng.normal(scale=5 / np.sqrt(20), size=(6, 10))
    six = choose_k(rng.normal(size=(2000, 10)) + centres[rng.integers(6, size=2000)])
    iris = choose_k(scale(load_iris().data))
    assert [(choice.k, choice.verdict) for choice in (six, iris)] == [(3, "weak"), (2, "weak")]
    assert cluster(folder("datasets") / "penguins.csv").choice.verdict == "weak"


def test_clear_groups_with_a_low_silhouette_say_why():
    rng = np.random.default_rng(0)
    choice = choose_k(6 * np.eye(40)[rng.integers(3, size=600)] + rng.normal(size=(600, 40)))
    assert choice.headline == "3 groups: clear"
    assert "so the silhouette is only 0.2" in choice.reason


def test_the_gap_statistic_takes_the_smallest_k_within_one_error_of_the_next():
    rng = np.random.default_rng(0)
    groups = choose_k(rng.normal(size=(300, 3)) + 9 * np.eye(3)[np.arange(300) % 3], 6, gap=True)
    gaps, errors = groups.values("gap"), groups.values("gap_error")
    assert [gaps[k] >= gaps[k + 1] - errors[k + 1] for k in (1, 2, 3)] == [False, False, True]
    noise = choose_k(rng.random((300, 3)) @ np.diag([3, 2, 1]), 6, gap=True)
    assert (groups.gap_k, noise.gap_k, choose_k(BLOBS, 3).gap_k) == (3, 1, None)


def test_with_no_option_the_wines_are_found():
    wine = load_wine(as_frame=True)
    assert adjusted_rand_score(wine.target, cluster(wine.data).labels) > 0.85


def test_every_interface_takes_the_recommended_k(user, lloydlab):
    path = folder("datasets") / "noise.csv"
    result, dataset = cluster(path, k_min=4, k_max=6), user.upload(path.read_bytes())
    elbow = user.ended(user.post(f"datasets/{dataset}/elbow", {"k_min": 4, "k_max": 6}))["result"]
    session = user.post("sessions", {"dataset_id": dataset, "k_min": 4, "k_max": 6})
    printed = json.loads(lloydlab("fit", path, "--k-min", 4, "--k-max", 6, "--json").stdout)
    assert (elbow["k"], result.choice.k) == (1, 1)
    assert result.k == elbow["recommended_k"] == session["k"] == printed["k"] == 4
