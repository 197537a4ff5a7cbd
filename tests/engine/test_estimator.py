import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from lloydlab import KMeans
from tests.engine import twin

IRIS = load_iris().data


@parametrize_with_checks(
    [KMeans(3)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "Clusters are numbered differently, as in scikit-learn's own."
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


def test_the_engine_itself_needs_no_scikit_learn():
    script = (
        "import sys; from lloydlab.analysis.precompile import precompile; precompile(); print('sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"
