import pickle
from pathlib import Path

import pandas as pd
import pytest

import lloydlab
from lloydlab import LloydlabError, assign, cluster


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
    assert list(found.figures) == ["scatter", "slide", "heat_map", "silhouette", "history", "elbow"]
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


def test_a_frames_index_names_the_rows(customers):
    frame = customers.drop(columns="id").set_axis(pd.Index([f"Shop {n}" for n in range(300)], name="shop"))
    found = cluster(frame, 3, exclude="noise", exclude_rows=[1])
    assert list(found.centroids) == ["spend", "visits"]
    assert found.rows.index.equals(frame.index)
    assert found.rows.cluster.fillna(0).tolist() == (found.labels + 1).tolist()
    row = found.examples(1).clusters[0].typical[0]
    assert row.cells[0] == f"Shop {row.row}"
    assert cluster(customers[::2], 3).rows.index.tolist() == list(range(0, 300, 2))


def test_results_print_as_tables_in_a_notebook_with_names_as_text(customers):
    found = cluster(customers).named("<b>$5 to $9")
    results = [found, found.outcome("plan"), found.rules(), found.examples(), found.silhouette(), found.stability()]
    for each in [*results, found.cross_table("plan"), assign(found.model, customers)]:
        assert ">&lt;b&gt;$5 to $9</td>" in each._repr_html_()
    assert "Variance explained</th>" in found.choice._repr_html_()
    assert pickle.loads(pickle.dumps(results[1])) == results[1]
