"""Embeddings and images: cosine distance, words, pictures and the map."""

import base64
import io
import zlib

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from lloydlab import KMeans, LloydlabError, Model, assign, cluster
from lloydlab.analysis.explain.images import pictures
from lloydlab.analysis.plotting import tsne
from lloydlab.engine.points import Points
from lloydlab.progress import Cancelled
from tests.articles import TOPICS, articles


def test_cosine_is_the_same_engine_on_rows_of_length_one():
    frame = articles(stretch=True)
    vectors = np.stack(frame.embedding).astype(float)
    found = cluster(frame, 3, distance="cosine")
    expected = KMeans(3).fit(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    assert found.cost == pytest.approx(expected.inertia_)
    assert (
        adjusted_rand_score(found.labels, frame.topic) == 1 > adjusted_rand_score(cluster(frame, 3).labels, frame.topic)
    )
    longer = frame.assign(embedding=list(vectors * 50))
    assert np.array_equal(assign(Model.from_json(found.model.to_json()), longer).labels, found.labels)


def test_cosine_comes_after_a_stated_scaling_and_auto_changes_no_column():
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(0, 2, (200, 3)) * [1, 10, 100])
    for scale, columns in ("auto", frame), ("standard", (frame - frame.mean()) / frame.std(ddof=0)):
        matrix = cluster(frame, 2, distance="cosine", scale=scale).clustering.points.matrix
        np.testing.assert_allclose(matrix, columns.div(np.linalg.norm(columns, axis=1), axis=0))


def test_a_row_of_zeros_is_left_out_with_its_reason_and_rules_are_in_the_files_units():
    frame = pd.DataFrame({"a": [0, 10, 20, 30, 1, 2, 1.5], "b": [0, 1, 2, 1.5, 10, 20, 30]})
    found = cluster(frame, 2, distance="cosine")
    assert found.rows.left_out.tolist()[0] == "All zeros, so it has no direction"
    assert (found.labels[0], "Left out 1 row of zeros." in found.warnings) == (-1, True)
    assert all(2 <= (c.above or c.at_most) < 10 for rule in found.rules().rules for c in rule.conditions)


@pytest.mark.parametrize("is_unpacked", [False, True])
def test_a_cluster_is_described_by_its_words_and_texts_and_never_by_a_coordinate(is_unpacked):
    frame = articles()
    if is_unpacked:
        frame = frame.join(pd.DataFrame(np.stack(frame.pop("embedding"))).add_prefix("embedding"))
    found = cluster(frame, 3)
    for each in found.summaries:
        topic = frame.topic[found.labels == each.cluster].iloc[0]
        assert set(each.words) == set(TOPICS[topic])
        assert each.line == f"about {', '.join(each.words)}"
        assert set(each.typical_texts) < set(frame.text[frame.topic == topic])
    assert found.rules().rules == []
    assert list(found.profile.index.unique("column")) == ["topic"]


def test_a_customer_table_gets_the_words_of_its_comments_and_none_by_chance(customers):
    rng, filler = np.random.default_rng(0), [f"word{a}{b}" for a in "abcdefghijkl" for b in "abcdefghijkl"]
    comments = [" ".join(rng.choice(filler, 8)) + " too expensive" * bool(spend > 700) for spend in customers.spend]
    found = cluster(customers.assign(comment=comments), 3, exclude="noise")
    assert sorted(each.words for each in found.summaries) == [[], [], ["expensive"]]
    assert all("spend" in each.line or "visits" in each.line for each in found.summaries)


def test_a_vector_is_one_feature_beside_others_and_stays_whole_in_the_centroids():
    frame = articles().assign(length=lambda frame: frame.topic.str.len() * 1.5 + frame.index % 2)
    found = cluster(frame, 3)
    assert {c.name for rule in found.rules().rules for c in rule.conditions} == {"length"}
    centroids = pd.read_csv(io.BytesIO(b"".join(found.download("centroids.csv"))))
    assert list(centroids)[3:] == ["embedding", "length"]
    assert centroids.embedding[0].count(",") == 63


def test_vectors_of_unequal_length_get_an_error_that_names_the_row():
    frame = articles()
    frame.at[6, "embedding"] = frame.embedding[6][:-1]
    with pytest.raises(LloydlabError, match=r"[Rr]ow 7\b"):
        cluster(frame, 3, features=["embedding"])
    with pytest.raises(LloydlabError, match=r"[Rr]ow 7\b"):
        cluster(frame, 3)


def shades(address):
    png = base64.b64decode(address.partition(",")[2])
    return np.frombuffer(zlib.decompress(png[png.index(b"IDAT") + 4 :]), np.uint8).reshape(8, 9)[:, 1:].ravel()


@pytest.mark.parametrize("form", ["columns", "a vector", "cosine"])
def test_each_centroid_of_images_is_its_mean_picture(form):
    pixels = load_digits().data
    frame = pd.DataFrame({"image": list(pixels)}) if form == "a vector" else pd.DataFrame(pixels).add_prefix("p")
    found = cluster(frame, 10, distance="cosine" if form == "cosine" else "euclidean")
    for each, address in enumerate(pictures(found.clustering, found.clustering.centroids)):
        assert np.corrcoef(shades(address), pixels[found.labels == each].mean(axis=0))[0, 1] < -0.99
    assert each == 9


def test_a_square_number_of_other_columns_is_no_image():
    rng = np.random.default_rng(0)
    curves, survey = rng.normal(size=(200, 64)).cumsum(axis=1), rng.normal(size=(200, 64)) + rng.normal(size=(200, 1))
    for values in curves, survey, np.stack(articles().embedding):
        found = cluster(pd.DataFrame(values).add_prefix("x"), 3).clustering
        assert pictures(found, found.centroids) == []


def test_the_map_keeps_groups_apart_and_a_small_one_in_its_sample():
    rng, groups = np.random.default_rng(0), np.repeat([0, 1, 2], [50_000, 50_000, 15])
    done = []
    found = tsne.tsne(Points(rng.normal(size=(len(groups), 60)) + 12 * np.eye(3, 60)[groups]), done.append)
    drawn = groups[found.rows]
    assert np.count_nonzero(drawn == 2) >= 5
    neighbours = KDTree(found.positions).query(found.positions, 2)[1][:, 1]
    assert (drawn[neighbours] == drawn).all()
    assert (len(done) > 300, done == sorted(done)) == (True, True)


def test_the_map_can_be_cancelled_midway():
    def watch(done):
        if done > 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        tsne.tsne(Points(np.random.default_rng(0).normal(size=(100, 4))), watch)


def test_one_map_serves_every_run_on_a_recipe_and_the_report(user):
    dataset = user.upload(articles().to_parquet())
    first, second = user.session(dataset), user.session(dataset, k=4, seed=3)
    job = user.ended(user.post(f"sessions/{first}/map"))
    assert user.post(f"sessions/{second}/map")["id"] == job["id"]
    scene = user.get(f"sessions/{second}/scene?map=true")
    assert pytest.approx(np.array(job["result"]["positions"])) == np.array([axis["values"] for axis in scene["axes"]]).T
    assert "not the ones that were clustered" in scene["caveat"]
    assert scene["choices"] == ["PC1", "PC2", "PC3"]
    for report in (
        user.ask("GET", f"sessions/{first}/report.html?map=true").data,
        b"".join(cluster(articles(), 3, map=True).download("report.html")),
    ):
        assert b"This t-SNE map" in report and b"Typical texts" in report
