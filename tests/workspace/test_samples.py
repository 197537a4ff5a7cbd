"""Each sample shows what its line says."""

import io

import numpy as np
import pandas as pd
import pytest

from lloydlab.workspace.samples import catalogue


def start(user, name, **changes):
    return user.session(user.post(f"samples/{name}")["id"], **catalogue()[name].start | changes)


def clustered(user, name, **changes):
    """The sample's table, with each row's final cluster."""
    return pd.read_csv(io.BytesIO(user.ask("GET", f"sessions/{start(user, name, **changes)}/export.csv").data))


@pytest.mark.parametrize("name", catalogue())
def test_every_sample_opens_without_a_warning_and_can_be_drawn(user, name):
    session = start(user, name)
    dataset = user.get(f"sessions/{session}/dataset")
    assert dataset["warnings"] == []
    assert len(user.get(f"sessions/{session}/frames/1")["labels"]) == dataset["n_rows"]


def test_a_bad_start_sticks_until_the_search(user):
    *_, stuck, found = user.run(start(user, "bad-start"))
    assert stuck["stop_reason"] == "converged"
    assert sorted(stuck["sizes"])[2:] == [100, 100, 200]
    assert found["sizes"] == [100] * 5


def test_farthest_first_grabs_the_outlier(user):
    stuck = user.last(start(user, "farthest-outlier", search="none"))
    assert sorted(stuck["sizes"]) == [1, 100, 200]
    assert sorted(user.last(start(user, "farthest-outlier"))["sizes"]) == [100, 100, 101]


def test_noise_has_no_elbow(user):
    assert user.ended(user.post(f"sessions/{start(user, 'no-elbow')}/elbow"))["result"]["k"] == 1


def test_the_two_small_groups_share_a_cluster(user):
    table = clustered(user, "unequal")
    assert table[table.x > 7].cluster.nunique() == 1


def test_stretched_groups_and_rings_are_cut_across(user):
    bands, rings = clustered(user, "stretched"), clustered(user, "rings")
    assert (bands.groupby(((bands.x - bands.y) / 4).round()).cluster.nunique() > 1).all()
    assert (rings.groupby(np.hypot(rings.x, rings.y) > 3).cluster.nunique() == 2).all()


def test_scaling_brings_out_the_age_groups(user):
    raw, scaled = clustered(user, "unscaled"), clustered(user, "unscaled", scale="standard")
    assert raw.groupby(raw.age > 45).cluster.nunique().tolist() == [2, 2]
    assert scaled.groupby(scaled.age > 45).cluster.nunique().tolist() == [1, 1]


def test_a_dozen_points_cost_24(user):
    assert user.last(start(user, "dozen"))["cost"] == 24


def test_a_compared_run_is_replayed_by_its_start_and_seed(user):
    found = user.ended(user.post(f"sessions/{start(user, 'blobs')}/starts"))["result"]
    assert found["best_cost"] <= min(run["cost"] for run in found["runs"])
    for run in found["runs"][::29]:
        assert user.last(start(user, "blobs", init=run["init"], seed=run["seed"], search="none"))["cost"] == run["cost"]
