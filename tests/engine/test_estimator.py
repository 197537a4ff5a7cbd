import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn import cluster
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from lloydlab import KMeans, LloydlabError
from tests.engine import twin

IRIS = load_iris().data


@parametrize_with_checks(
    [KMeans(3)],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": "Clusters are numbered differently, as in scikit-learn's."
        for kind in ("dense", "sparse")
    },
)
def test_scikit_learn_conventions(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Without it, scikit-learn skips one check.
    check(estimator)


def test_predict_transform_and_score_agree_with_numpy():
    model = pickle.loads(pickle.dumps(KMeans(4).fit(IRIS[::2] + 1e9)))
    distances = twin.squared_distances(IRIS + 1e9, model.cluster_centers_)
    np.testing.assert_array_equal(model.predict(IRIS + 1e9), distances.argmin(axis=1))
    np.testing.assert_allclose(model.transform(IRIS + 1e9), np.sqrt(distances))
    assert model.score(IRIS + 1e9, sample_weight=range(150)) == pytest.approx(-distances.min(axis=1) @ range(150))


def test_a_data_frame_goes_through_a_pipeline_and_a_grid_search():
    frame = load_iris(as_frame=True).data
    pipeline = make_pipeline(StandardScaler(), KMeans()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"kmeans__n_clusters": [1, 3]}, cv=3).fit(frame)
    assert search.transform(frame).columns.tolist() == ["kmeans0", "kmeans1", "kmeans2"]


@pytest.mark.parametrize("dtype", ["float32", "int16", "uint8", ">f8", "object"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_any_dtype_and_order_give_the_same_answer_and_stay_unchanged(dtype, order):
    whole = np.round(IRIS * 10)
    matrix = whole.astype(dtype, order=order)
    assert KMeans(3).fit(matrix).inertia_ == KMeans(3).fit(whole).inertia_
    np.testing.assert_array_equal(matrix, np.round(IRIS * 10))
    assert whole.flags.writeable


def test_steps_end_where_fit_does():
    *_, last = KMeans(7, init="random").steps(IRIS)
    model = KMeans(7, init="random").fit(IRIS)
    assert (last.iteration, last.cost, last.labels.tolist()) == (model.n_iter_, model.inertia_, model.labels_.tolist())


def test_too_few_different_rows_warn_and_too_few_rows_are_refused():
    with pytest.warns(ConvergenceWarning, match="only 2 rows differ"):
        model = KMeans(3).fit([[0], [0], [1], [1]])
    assert (model.cluster_centers_.shape, model.inertia_) == ((3, 1), 0)
    with pytest.raises(ValueError, match="K is 3, but only 2"):
        KMeans(3).fit([[0], [1]])


@pytest.mark.parametrize(("d", "dtype"), [(3, np.float64), (130, np.float64), (130, np.float32)])
@pytest.mark.parametrize("kind", ["overlapping", "near 1e9", "tight and far apart", "duplicates", "one sentinel"])
def test_transform_keeps_its_digits_where_a_matrix_product_cancels_them(kind, d, dtype):
    matrix = twin.AWKWARD[kind](np.random.default_rng(0), 3000, d).astype(dtype)
    model = KMeans(3, search="none").fit(matrix)
    expected = np.sqrt(twin.squared_distances(matrix, model.cluster_centers_))
    np.testing.assert_allclose(model.transform(matrix), expected, rtol=1e-11)
    assert not model.transform(model.cluster_centers_).diagonal().any()


@pytest.mark.parametrize("as_function", [False, True])
@pytest.mark.parametrize("max_iter", [1, 300])
def test_given_centroids_mean_plain_lloyd_unless_a_search_is_asked_for(as_function, max_iter):
    matrix = twin.blobs(np.random.default_rng(0), 400, 3, apart=5)
    matrix = matrix[matrix[:, 0].argsort()]  # The first rows are a poor start.
    settings = {"init": (lambda X, k, random_state: X[:k].copy()) if as_function else matrix[:6], "max_iter": max_iter}
    plain, reference = KMeans(6, **settings).fit(matrix), cluster.KMeans(6, n_init=1, tol=0, **settings).fit(matrix)
    np.testing.assert_allclose(plain.cluster_centers_, reference.cluster_centers_)
    assert KMeans(6, search="quick", **settings).fit(matrix).inertia_ < plain.inertia_


def test_more_starts_never_cost_more_and_steps_follow_the_best():
    models = [KMeans(9, init="random", n_init=n, search="none").fit(IRIS) for n in (1, 3, 30)]
    assert models[0].inertia_ > models[1].inertia_ >= models[2].inertia_
    assert list(models[2].steps(IRIS))[-1].cost == models[2].inertia_
    assert KMeans(9, n_init=3).fit(IRIS).inertia_ <= KMeans(9).fit(IRIS).inertia_
    assert KMeans(9, n_init=1, max_iter=1).fit(IRIS).n_iter_ == 1


def test_a_function_is_called_once_for_each_start_and_given_centroids_are_one_start():
    drawn = []

    def some_rows(X, n_clusters, random_state):
        drawn.append(tuple(random_state.choice(len(X), n_clusters, replace=False)))
        return X[list(drawn[-1])]

    KMeans(3, init=some_rows, n_init=4).fit(IRIS)
    assert len(set(drawn)) == len(drawn) == 4
    with pytest.warns(RuntimeWarning, match="one start"):
        KMeans(3, init=IRIS[:3], n_init=4).fit(IRIS)


def test_the_other_parameters_of_scikit_learn_change_no_result(capsys):
    model = KMeans(3, algorithm="elkan", copy_x=False, verbose=1).fit(IRIS)
    assert model.inertia_ == KMeans(3).fit(IRIS).inertia_
    lines = capsys.readouterr().out.splitlines()
    assert lines[-1].startswith(f"Iteration {len(lines) - 1}, inertia {model.inertia_}")


@pytest.mark.parametrize("wrong", [{"n_init": 0}, {"n_init": 2.5}, {"n_init": "warn"}, {"algorithm": "fast"}])
def test_a_wrong_parameter_is_named(wrong):
    with pytest.raises(ValueError, match=f"{next(iter(wrong))} is"):
        KMeans(3, **wrong).fit(IRIS)


def test_a_sparse_matrix_is_clustered_as_its_dense_form_if_that_fits():
    model = KMeans(3).fit(sparse.csc_array(IRIS))
    np.testing.assert_array_equal(model.predict(sparse.coo_matrix(IRIS)), KMeans(3).fit(IRIS).labels_)
    with pytest.raises(LloydlabError, match="TruncatedSVD"):
        model.fit(sparse.eye_array(10**6, 10**9, format="coo"))


def test_the_engine_itself_needs_no_scikit_learn():
    script = (
        "import sys; from lloydlab.analysis.precompile import precompile; precompile(); print('sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"
