"""From a table to the matrix and back."""

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter
from sklearn import preprocessing

from lloydlab.errors import BadInput
from lloydlab.settings.clustering import PreparationSettings
from lloydlab.tables import Changes, Recipe, fit_recipe, from_frame

SCALERS = {
    "standard": preprocessing.StandardScaler,
    "minmax": preprocessing.MinMaxScaler,
    "robust": preprocessing.RobustScaler,
    "none": preprocessing.FunctionTransformer,
}
VALUES = np.random.default_rng(0).lognormal([0, 5, 0], [1.5, 1.5, 0.1], (500, 3)) - [0, 0, 1]
TABLE = from_frame(pd.DataFrame(VALUES, columns=["a", "b", "c"]))


@pytest.mark.parametrize("scale", SCALERS)
def test_scaling_equals_scikit_learns(scale):
    matrix, _ = fit_recipe(TABLE, PreparationSettings(scale=scale)).apply(TABLE)
    np.testing.assert_allclose(matrix, SCALERS[scale]().fit_transform(VALUES), atol=1e-12)
    assert matrix.flags.c_contiguous


@pytest.mark.parametrize("scale", SCALERS)
def test_recipe_is_invertible_after_a_trip_through_json(scale):
    adapter = TypeAdapter(Recipe)
    recipe = adapter.validate_json(
        adapter.dump_json(fit_recipe(TABLE, PreparationSettings(features=["c", "a"], scale=scale, log=["a", "c"])))
    )
    matrix, _ = recipe.apply(TABLE)
    np.testing.assert_allclose(recipe.to_units(matrix), VALUES[:, [2, 0]], atol=1e-12)
    np.testing.assert_allclose(recipe.from_units(VALUES[:, [2, 0]]), matrix)


@pytest.mark.parametrize(
    ("blanks", "column", "rows", "changes"),
    [
        ("median", [1, 2, 2, 9], [0, 1, 2, 3], Changes(n_filled=1)),
        ("zero", [1, 0, 2, 9], [0, 1, 2, 3], Changes(n_filled=1)),
        ("drop", [1, 2, 9], [0, 2, 3], Changes(n_rows_left_out=1)),
    ],
)
def test_blanks_are_counted(read, blanks, column, rows, changes):
    table = read("x,y\n1,5\n,6\n2,1\n9,3\n")
    recipe = fit_recipe(table, PreparationSettings(scale="none", blanks=blanks))
    matrix, kept = recipe.apply(table)
    assert (matrix[:, 0].tolist(), kept.tolist(), recipe.changes) == (column, rows, changes)


def test_clipping_moves_only_far_values(read):
    table = read("x\n3\n1\n2\n4\n1000\n")
    recipe = fit_recipe(table, PreparationSettings(scale="none", clip=True))
    assert (recipe.apply(table)[0].ravel().tolist(), recipe.changes.n_clipped) == ([3, 1, 2, 4, 4 + 3 * 2], 1)


@pytest.mark.parametrize("scale", SCALERS)
def test_category_counts_once_with_rare_levels_pooled(scale):
    kinds = ["a"] * 300 + ["b"] * 150 + [None] * 47 + ["x", "y", "z"]
    table = from_frame(pd.DataFrame({"n": VALUES[:, 0], "kind": kinds}))
    recipe = fit_recipe(table, PreparationSettings(features=["n", "kind"], scale=scale))
    matrix, _ = recipe.apply(table)
    assert recipe.matrix_names == ["n", "kind = a", "kind = b", "kind = (other)", "kind = (blank)"]
    assert matrix[:, 1:].var(0).sum() == pytest.approx(matrix[:, 0].var())
    assert recipe.to_labels([matrix[290:450].mean(0)])[0][1] == "b"
    np.testing.assert_allclose(recipe.from_units(recipe.to_units(matrix)), matrix, atol=1e-12)


def test_few_new_rows_are_read_as_the_fitted_table_was(read):
    fitted = read("x;day;kind\n1.250,5;01/20/1970;a\n3,5;01/21/1970;b\n7;01/22/1970;a\n8;01/22/1970;a\n")
    recipe = fit_recipe(fitted, PreparationSettings(features=["x", "day", "kind"], scale="none"))
    new = read("kind\textra\tday\tx\nb\t1\t01/02/1970\t2.500\nc\t1\t01/03/1970\t1.000\n", need_numbers=False)
    matrix, _ = recipe.apply(new)
    assert matrix[:, :2].tolist() == [[2500, 1], [1000, 2]]
    assert ((matrix[:, 2:] > 0).tolist(), recipe.changes_to(new).n_unseen) == ([[False, True], [False, False]], 1)


@pytest.mark.parametrize(("text", "cause"), [("a,b\n1,2\n", "lacks the column “c”"), ("a,b,c\n1,2,red\n", "“red”")])
def test_table_that_does_not_fit_is_refused(read, text, cause):
    with pytest.raises(BadInput, match=cause):
        (recipe := fit_recipe(TABLE)).apply(recipe.shaped(read(text, need_numbers=False)))


@pytest.mark.parametrize(
    ("preparation", "cause"),
    [
        (PreparationSettings(features=[]), "No column"),
        (PreparationSettings(features=["x", "x"]), "twice"),
        (PreparationSettings(features=["z"]), "no column “z”"),
        (PreparationSettings(features=["note"]), "Free text"),
        (PreparationSettings(features=["x", "y"], blanks="drop"), "Every row"),
    ],
)
def test_bad_preparation_names_its_cause(read, preparation, cause):
    with pytest.raises(BadInput, match=cause):
        fit_recipe(read("x,y,note\n1,,a b\n,2,c d\n5,,e f\n,7,g h\n"), preparation)


@pytest.mark.parametrize("centroids", [[[1, 2]], [[1, 2, 3], [1]], [[1, 2, np.nan]], [["a", 2, 3]], [1, 2, 3]])
def test_bad_centroids_are_refused(centroids):
    with pytest.raises(BadInput, match="one finite number for each"):
        fit_recipe(TABLE).from_units(centroids)
