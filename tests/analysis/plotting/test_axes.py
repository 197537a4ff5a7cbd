"""The axes of the plot, and the rows drawn in it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from lloydlab.analysis.clustering import Prepared
from lloydlab.analysis.plotting.axes import display_axes
from lloydlab.analysis.plotting.downsample import display_sample
from lloydlab.engine.points import Points
from lloydlab.errors import BadInput
from lloydlab.settings.clustering import PreparationSettings
from lloydlab.tables import fit_recipe, from_frame


def prepared(n_rows, width, **preparation):
    rng = np.random.default_rng(0)
    values = (
        50 + (rng.normal(size=(n_rows, 3)) * [5, 3, 2]) @ rng.normal(size=(3, width)) + rng.normal(size=(n_rows, width))
    )
    table = from_frame(pd.DataFrame(values).add_prefix("x"))
    recipe = fit_recipe(table, PreparationSettings(**preparation))
    data = Prepared.of(table, recipe)
    return values, data, data.points.matrix


@pytest.mark.parametrize("width", [1, 2, 3])
def test_few_features_are_drawn_in_the_files_units(width):
    values, data, matrix = prepared(50, width, log=["x0"])
    view = display_axes(data)
    assert [axis.title for axis in view.axes] == data.recipe.names
    np.testing.assert_allclose(view.project(matrix), values)


@pytest.mark.parametrize("shape", [(500, 6), (60, 600)])
def test_components_equal_scikit_learns(shape):
    _, data, matrix = prepared(*shape)
    view, pca = display_axes(data), PCA(3, svd_solver="full").fit(matrix)
    np.testing.assert_allclose(view.project(matrix), pca.transform(matrix), atol=1e-6)
    assert [axis.variance_share for axis in view.axes] == pytest.approx(pca.explained_variance_ratio_)


@pytest.mark.parametrize("names", [["PC1", "PC2"], ["x4", "x0"], ["PC1", "x2"]])
def test_point_placed_by_hand_is_drawn_where_it_was_put(names):
    _, data, matrix = prepared(200, 5, scale="minmax", log=["x0"])
    view = display_axes(data, names)
    np.testing.assert_allclose(view.project(view.unproject([[3, 40]])), [[3, 40]])
    np.testing.assert_allclose(view.unproject(view.project([matrix.mean(0)])), [matrix.mean(0)])


@pytest.mark.parametrize("names", [["x9", "x0"], ["x0", "x0"], [], ["x0", "x1", "x2", "x3"]])
def test_bad_axes_are_refused(names):
    with pytest.raises(BadInput, match="Choose"):
        display_axes(prepared(20, 5)[1], names)


def test_small_group_is_drawn_despite_a_larger_one_farther_out():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(1_000_000, 4)) + 1e9
    matrix[500:530, 0] += 10
    matrix[-5000:, 1] += 100 + rng.exponential(20, 5000)
    rows = display_sample(Points(matrix))
    assert len(rows) == 20_000 and (np.diff(rows) > 0).all()
    assert np.isin(np.arange(500, 530), rows).sum() >= 20
    assert np.array_equal(rows, display_sample(Points(matrix)))


def test_small_or_flat_matrix_can_be_sampled():
    assert display_sample(Points(np.zeros((5, 2)))).tolist() == [0, 1, 2, 3, 4]
    assert len(set(display_sample(Points(np.zeros((50, 2))), 7))) == 7
