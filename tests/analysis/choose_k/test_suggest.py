import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.preprocessing import scale

from lloydlab import choose_k
from tests.generated import KINDS, SHAPES, grouped, ungrouped


def grid(n_across, n_down, size=40, apart=8.0):
    centres = apart * np.indices((n_across, n_down)).reshape(2, -1).T
    return np.repeat(centres, size, axis=0) + np.random.default_rng(0).normal(size=(len(centres) * size, 2))


def test_distinct_groups_are_clear():
    choice = choose_k(grid(2, 2))
    assert (choice.k, choice.verdict, choice.headline) == (4, "clear", "4 groups: clear")


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_groups_of_every_kind_are_counted(kind, seed):
    rows, k = grouped(kind, seed)
    assert choose_k(rows).k == k


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("shape", SHAPES)
def test_one_cloud_has_no_groups_and_a_short_sweep(shape, seed):
    choice = choose_k(ungrouped(shape, seed)[0])
    assert (choice.k, choice.verdict, choice.ks[-1]) == (1, "none", 10)


def test_whole_numbers_are_not_groups_at_any_k():
    assert choose_k(np.random.default_rng(0).integers(1, 6, (3000, 2)), 30).k == 1


def test_groups_show_through_whole_numbers():
    assert choose_k(grid(3, 1, 200).round()).k == 3


def test_few_rows_in_many_columns_are_not_groups():
    assert choose_k(np.random.default_rng(0).normal(size=(80, 500))).k == 1


def test_a_small_group_beside_a_large_one_counts():
    rng = np.random.default_rng(0)
    assert choose_k(np.vstack((rng.normal(0, 1, (3000, 3)), rng.normal(20, 1, (20, 3))))).k == 2


def test_an_outlier_is_no_group_but_k_means_needs_a_cluster_for_it():
    choice = choose_k(np.vstack((grid(3, 1), [[0, 1e4]])))
    assert (choice.k, choice.alternatives, choice.headline) == (3, (4,), "3 groups: weak")


def test_a_range_that_ends_too_soon_is_not_called_clear():
    choice = choose_k(grid(4, 1, apart=30), 4)
    assert (choice.k, choice.verdict) == (4, "weak")
    assert "no larger K" in choice.reason


@pytest.mark.parametrize(("factor", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_units_change_nothing(factor, offset):
    assert choose_k(grid(3, 2) * factor + offset).k == 6


def test_many_groups_are_found_with_no_range_given():
    assert choose_k(grid(7, 6)).k == 42


@pytest.mark.parametrize("indicator", ["radius", "diameter", "mean_distance"])
def test_doubling_finds_many_groups_in_few_fits(indicator):
    choice = choose_k(grid(7, 6), method="doubling", indicator=indicator)
    assert choice.k == 42
    assert choice.probes[:7] == [1, 2, 4, 8, 16, 32, 64]
    assert len(choice.probes) <= 20


def test_doubling_stops_early_without_groups():
    choice = choose_k(np.random.default_rng(0).random((2000, 2)), method="doubling")
    assert (choice.k, choice.probes) == (1, [1, 2, 4, 8, 16])


def test_real_tables():
    assert choose_k(scale(load_wine().data)).k == 3
    assert choose_k(scale(load_iris().data)).k == 2  # Two of the three species run into each other.


def test_one_more_cluster_is_offered_where_it_saves_much():
    choice = choose_k(scale(load_iris().data))
    assert (choice.verdict, choice.alternatives) == ("weak", (3,))
    assert "no sharp elbow" in choice.reason


def test_a_dozen_rows_can_form_groups():
    square = np.array([[0, 0], [0, 2], [2, 0], [2, 2]])
    choice = choose_k(np.vstack([square + corner for corner in ([1, 1], [7, 1], [4, 7])]))
    assert (choice.k, choice.verdict) == (3, "weak")


def test_thin_slanted_bands_are_groups_though_k_means_cuts_across_them():
    choice = choose_k(grid(1, 2, 300) @ [[30, 30], [1, -1]])
    assert (choice.k, choice.verdict) == (2, "weak")
    assert "long and thin" in choice.reason


def test_close_groups_are_found_between_the_steps_of_a_long_sweep():
    assert choose_k(grid(7, 5, size=120, apart=4.2)).k == 35


def test_six_rows_get_a_weak_answer_or_none():
    assert choose_k([[1, 2], [1, 3], [0, 2], [10, 2], [10, 3], [11, 2]]).headline == "2 groups: weak"
    assert choose_k(np.arange(12).reshape(6, 2)).headline == "Too few rows to tell"


def test_noise_beside_a_category_has_no_groups():
    rng = np.random.default_rng(0)
    assert choose_k(np.hstack((np.eye(3)[rng.integers(3, size=1000)], rng.normal(size=(1000, 3))))).k == 1


def test_the_end_of_the_range_is_not_offered_as_a_way_to_slice():
    choice = choose_k(np.random.default_rng(0).random((1000, 3)), 6)
    assert np.argmax(choice.curves["silhouette"][1:]) >= 3
    assert (choice.k, choice.alternatives) == (1, ())
