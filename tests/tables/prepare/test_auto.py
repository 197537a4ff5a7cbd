"""The default preparation."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from lloydlab import assign, cluster
from lloydlab.resources import folder
from lloydlab.settings.clustering import PreparationSettings
from lloydlab.tables import fit_recipe, from_frame


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def framed(values):
    return pd.DataFrame(values).add_prefix("x")


def features_of(frame, **settings):
    return fit_recipe(from_frame(frame), PreparationSettings(**settings)).features


def two_groups(rng, n=600, d=3):
    truth = np.arange(n) % 2
    return framed(rng.normal(size=(n, d)) + 4 * truth[:, None]), truth


@pytest.mark.parametrize("name", ["students", "iris", "penguins"])
def test_a_well_behaved_table_is_only_scaled_and_its_centroids_are_means(name):
    frame = pd.read_csv(folder("datasets") / f"{name}.csv").dropna()
    result = cluster(frame, 3)
    assert result.preparation == "Scaled automatically."
    means = frame[result.centroids.columns].groupby(result.labels).mean()
    assert result.centroids.to_numpy() == pytest.approx(means.to_numpy())


def test_a_normal_column_gets_its_standard_deviation_and_two_humps_count_for_more(rng):
    frame = pd.DataFrame({"bell": rng.normal(0, 3, 5000), "humps": rng.normal(size=5000) + 6 * (np.arange(5000) % 2)})
    bell, humps = features_of(frame)
    assert bell.divisor == pytest.approx(3, rel=0.03)
    assert humps.divisor < 0.6 * frame.humps.std()


def test_long_tails_make_no_tiny_cluster(rng):
    spend = framed(rng.lognormal(7, 1.8, (440, 6)))
    for scale, is_tiny in ("auto", False), ("standard", True):
        shares = [each.share for k in range(3, 7) for each in cluster(spend, k, scale=scale).summaries]
        assert (min(shares) < 0.02) == is_tiny


def test_a_few_wild_values_are_clipped_and_the_groups_found(rng):
    frame, truth = two_groups(rng)
    frame.iloc[:3, 0] = 99_999
    assert adjusted_rand_score(truth, cluster(frame).labels) > 0.95


def test_a_wild_value_outside_the_sample_is_clipped_too(rng):
    values = rng.normal(size=(300_000, 1))
    values[123] = 1e9
    assert features_of(framed(values))[0].high < 10


@pytest.mark.parametrize("levels", [[0, 1], ["no", "yes"]])
def test_a_rare_flag_makes_no_cluster(rng, levels):
    frame = two_groups(rng)[0].assign(flag=np.array(levels)[(np.arange(600) < 9).astype(int)])
    for scale, has_own_cluster in ("auto", False), ("standard", True):
        labels = cluster(frame, 3, features=frame.columns, scale=scale).labels
        assert (np.bincount(labels).min() <= 9) == has_own_cluster


def test_a_small_far_group_survives(rng):
    frame = framed(np.vstack([rng.normal(size=(2000, 2)), rng.normal(15, 1, (20, 2))]))
    assert sorted(each.size for each in cluster(frame).summaries) == [20, 2000]


@pytest.mark.parametrize("kind", ["pixels", "embeddings", "ratings", "genes"])
def test_columns_of_one_unit_stay_in_proportion(rng, kind):
    values = {
        "pixels": load_digits().data,
        "embeddings": rng.normal(size=(300, 64)) * rng.uniform(0.03, 0.06, 64),
        "ratings": np.clip(np.rint(rng.normal(rng.uniform(2, 4, 12), 1.2, (300, 12))), 1, 5),
        "genes": rng.poisson(rng.lognormal(1, 2, 400) * rng.lognormal(0, 0.3, (60, 1))),
    }[kind]
    features = features_of(framed(values))
    assert len({(feature.divisor, feature.log_unit) for feature in features}) == 1
    assert (features[0].log_unit is not None) == (kind == "genes")


def test_an_income_beside_ratings_keeps_a_scale_of_its_own(rng):
    frame = framed(rng.integers(1, 6, (300, 12))).assign(income=rng.normal(50_000, 9000, 300))
    assert features_of(frame)[-1].divisor == pytest.approx(9000, rel=0.15)


def test_a_columns_unit_changes_nothing(rng):
    frame = framed(rng.lognormal([0, 3, 1], [1.5, 0.1, 1], (400, 3)))
    first, second = (cluster(each, 3).clustering.points.matrix for each in (frame, frame * [100, 1e-6, 1e9]))
    assert first == pytest.approx(second)


def test_a_log_or_clipping_that_is_asked_for_is_done_as_asked(rng):
    frame = framed(rng.lognormal(3, [0.1, 1.5], (400, 2)))
    plain, skewed = features_of(frame, log=["x0"], clip=True)
    (stated,) = features_of(frame, features=["x0"], log=["x0"], clip=True, scale="standard")
    assert (plain.log_unit, plain.low, plain.high) == (stated.log_unit, stated.low, stated.high)
    assert skewed.log_unit is not None


def test_dates_are_never_logged(rng):
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.lognormal(3, 1.3, 300), "D")
    assert features_of(pd.DataFrame({"day": days}), features=["day"])[0].log_unit is None


@pytest.mark.parametrize(
    "values", [[[1, 5], [2, 5]], [[0, 0]] * 99 + [[1e149, 1e-149]], [[-1, np.nan], [3, 2], [9, 4]]]
)
def test_degenerate_tables_give_a_finite_matrix(values):
    frame = framed(values)
    assert np.isfinite(cluster(frame, 2, features=frame.columns).clustering.points.matrix).all()


def test_a_saved_model_prepares_new_rows_alike(rng, tmp_path):
    frame = framed(rng.lognormal(3, [0.1, 1.5], (400, 2)))
    frame.iloc[0, 0] = 1e5
    result = cluster(frame, 4)
    result.save(tmp_path / "model.json")
    assert assign(tmp_path / "model.json", frame[:20]).labels.tolist() == result.labels[:20].tolist()
