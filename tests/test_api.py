from pathlib import Path

import pandas as pd
import pytest

import lloydlab
from lloydlab import LloydlabError, cluster


def test_a_path_and_a_data_frame_give_the_same_clusters(customers):
    assert cluster(customers, 3).labels.tolist() == cluster(Path("customers.csv"), 3).labels.tolist()


def test_profile_and_centroids_are_data_frames(customers, result):
    named = result.named("First")
    own = customers[result.labels == 0]
    assert named.centroids.loc["First", "spend"] == pytest.approx(own.spend.mean())
    assert named.profile.loc[("visits", "median"), "First"] == own.visits.median()
    assert named.profile.loc[("plan", "level"), "First"] == own.plan.mode()[0]
    assert abs(named.profile.loc[("joined", "median"), "First"] - own.joined.median()) < pd.Timedelta("1s")
    assert repr(named).startswith(f"First: {len(own)} rows")
    assert result.clustering.names[0] == "Cluster 1"


@pytest.mark.parametrize(
    ("features", "kind"),
    [(["visits"], "scatter"), (["visits", "joined"], "scatter"), (["visits", "joined", "plan"], "scatter3d")],
)
def test_figures_draw_every_row_once(customers, features, kind):
    found = cluster(customers, features=features, k_max=5)
    assert list(found.figures) == ["scatter", "heat_map", "silhouette", "history", "elbow"]
    *rows, centroids = found.figures["scatter"].data
    assert [(trace.type, len(trace.y)) for trace in rows] == [(kind, each.size) for each in found.summaries]
    assert len(centroids.y) == found.k
    assert sorted(found.scatter("visits").data[0].x) == pytest.approx(sorted(customers.visits[found.labels == 0]))


def test_an_array_is_pointed_to_the_estimator():
    with pytest.raises(LloydlabError, match="use KMeans"):
        cluster([[1, 2], [3, 4]], 2)


def test_the_public_names_are_listed():
    assert {"KMeans", "Model", "ReadOptions", "assign", "choose_k", "cluster"} < set(dir(lloydlab))
    assert all(hasattr(lloydlab, name) for name in dir(lloydlab))
    assert "max_iter=300" in cluster.__doc__
