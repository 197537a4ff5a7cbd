"""A vector column is one feature, from fitting to every download."""

import io

import numpy as np
import pandas as pd
import pytest

from lloydlab import assign, cluster
from lloydlab.analysis.downloads import DOWNLOADS
from lloydlab.analysis.plotting.axes import display_axes
from lloydlab.errors import BadInput
from tests.engine import twin


@pytest.fixture
def embedded():
    rng = np.random.default_rng(0)
    vectors = (rng.normal(size=(60, 8)) * np.arange(1, 9) + 50 * (np.arange(60) % 2)[:, None]).astype(np.float32)
    return pd.DataFrame({"v": list(vectors)})


@pytest.mark.parametrize("scale", ["auto", "standard"])
def test_its_numbers_stay_in_proportion_and_count_as_one_feature(embedded, scale):
    matrix = cluster(embedded.assign(x=np.arange(60) % 7), 2, scale=scale).clustering.points.matrix
    ratios = matrix[:, :8] / np.stack(embedded.v)
    assert ratios == pytest.approx(ratios[0, 0])
    assert matrix[:, :8].var(axis=0).sum() == pytest.approx(matrix[:, 8].var())


def test_alone_they_are_clustered_in_place_and_give_what_doubles_give():
    vectors = twin.blobs(np.random.default_rng(0), 500, 128).astype(np.float32)
    single, double = (cluster(pd.DataFrame({"v": list(each)})) for each in (vectors, vectors.astype(np.float64)))
    found = single.clustering
    assert np.shares_memory(found.points.matrix, found.table.vectors("v"))
    np.testing.assert_array_equal(found.points.matrix, vectors, strict=True)
    assert (single.choice, single.labels.tolist()) == (double.choice, double.labels.tolist())
    assert display_axes(found).mean == pytest.approx(display_axes(double.clustering).mean, rel=1e-12)


@pytest.mark.parametrize("settings", [{"distance": "cosine"}, {"weights": {"v": 4}}, {"exclude_rows": [1]}])
def test_vectors_that_must_change_are_copied_first(embedded, settings):
    found = cluster(embedded, 2, **settings).clustering
    assert not np.array_equal(found.points.matrix, np.stack(embedded.v))
    np.testing.assert_array_equal(found.table.vectors("v"), np.stack(embedded.v))


def test_a_blank_vector_takes_the_mean(embedded):
    found = cluster(pd.DataFrame({"v": [*embedded.v, None]}), 2).clustering
    assert found.points.matrix[-1] == pytest.approx(np.stack(embedded.v).mean(axis=0), rel=1e-5)


def test_centroids_start_a_run_and_the_model_assigns(embedded):
    found = cluster(embedded, 2)
    assert list(found.centroids) == [f"v[{n}]" for n in range(1, 9)]
    assert cluster(embedded, init=found.centroids, search="none").labels.tolist() == found.labels.tolist()
    as_text = pd.DataFrame({"v": [str(embedded.v[0].tolist()), str(embedded.v[1].tolist()), None]})
    assigned = assign(found.model, as_text)
    assert (assigned.labels[:2].tolist(), assigned.summary.changes.n_filled) == (found.labels[:2].tolist(), 1)
    with pytest.raises(BadInput, match="8 numbers a cell, but holds 3"):
        assign(found.model, pd.DataFrame({"v": ["[1, 2, 3]"]}))


def test_every_view_and_download_takes_it(embedded, user, tmp_path):
    session = user.session(user.upload(embedded.to_parquet()), k=2)
    for path in ["clusters", "charts/profile", "rules", "rows", "examples", "scene?axes=v[1]&axes=PC1", *DOWNLOADS]:
        assert user.ask("GET", f"sessions/{session}/{path}").status_code == 200, path
    cluster(embedded, 2).save(tmp_path / "rows.parquet")
    exported = pd.read_parquet(tmp_path / "rows.parquet")
    np.testing.assert_array_equal(np.stack(exported.v), np.stack(embedded.v), strict=True)
    text = pd.read_csv(io.BytesIO(user.ask("GET", f"sessions/{session}/export.csv").data)).v[0]
    assert np.array(text.strip("[]").split(","), np.float32).tolist() == embedded.v[0].tolist()
