"""The two or three directions along which a matrix is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from lloydlab.analysis.clustering import Prepared
from lloydlab.analysis.explain.readable import coordinates
from lloydlab.analysis.explain.summaries import matrix_columns
from lloydlab.engine.threads import one_blas_thread
from lloydlab.errors import BadInput
from lloydlab.formatting import listed, percent
from lloydlab.tables.cells import Floats, Indexes
from lloydlab.tables.prepare.feature import Feature
from lloydlab.tables.prepare.recipe import Recipe, checked_points

COMPONENTS = ("PC1", "PC2", "PC3")
MAX_CELLS, MIN_ROWS = 8_000_000, 1000
"""The components of a larger matrix are those of a sample of its rows."""


@dataclass(frozen=True)
class Axis:
    name: str
    title: str
    variance_share: float | None = None
    """Of a principal component."""
    log: bool = False
    """Whether the feature was clustered on a log scale. Its coordinates are in the file's units all the same."""
    date: bool = False
    """Whether the coordinates are days since 1970."""
    meaning: str = ""
    """Of a component, the columns that weigh most in it: "more Income, Wine; less Kids"."""


@dataclass(frozen=True, eq=False)
class Axes:
    """A view of the scaled space. `axes` and `choices` go to JSON."""

    axes: list[Axis]
    choices: list[str]
    """Every name that an axis can have."""
    mean: Floats
    directions: Floats
    """(axes, width), each of length 1."""
    features: list[Feature | None]
    """The feature in whose units each axis is drawn; None for a component."""
    sample: Indexes | None = None
    """The only rows that can be drawn on them, if not any can."""

    def project(self, points: ArrayLike) -> Floats:
        """Scaled rows or centroids (n, width) to coordinates (n, axes)."""
        along = np.asarray(points, np.float64) @ self.directions.T
        pairs = zip(self.features, along.T, self.directions @ self.mean, strict=True)
        return np.column_stack([feature.to_units(x) if feature else x - centre for feature, x, centre in pairs])

    def unproject(self, places: ArrayLike) -> Floats:
        """The scaled points nearest to the mean that are drawn at these places."""
        given = checked_points(places, [axis.name for axis in self.axes])
        pairs = zip(self.features, given.T, self.directions @ self.mean, strict=True)
        offsets = np.column_stack([feature.from_units(x) - centre if feature else x for feature, x, centre in pairs])
        return np.asarray(self.mean + offsets @ np.linalg.pinv(self.directions).T)


def _components(recipe: Recipe) -> list[str]:
    return [name + "′" * (name in recipe.names) for name in COMPONENTS[: recipe.width]]


def axis_choices(prepared: Prepared) -> list[str]:
    """The components, then the columns. Coordinates are not offered."""
    recipe, hidden = prepared.recipe, coordinates(prepared) if prepared.recipe.width > 3 else frozenset[str]()
    columns = zip(recipe.matrix_names, _columns_of(recipe), strict=True)
    return [*_components(recipe), *(name for name, own in columns if own not in hidden)]


def display_axes(prepared: Prepared, names: Sequence[str] | None = None) -> Axes:
    """The named features or components. By default up to three features are themselves, and more are PC1 to PC3."""
    recipe, matrix = prepared.recipe, prepared.points.matrix
    columns = {name: index for index, name in enumerate(recipe.matrix_names)}
    owners = [feature for feature, _ in matrix_columns(recipe)]
    components = _components(recipe)
    if names is None:
        names = list(columns) if recipe.width <= 3 else components
    choices = axis_choices(prepared)
    if unknown := [name for name in names if name not in columns and name not in components]:
        raise BadInput(f"No axis is called {listed(unknown)}. Choose from {listed(choices, 12)}.")
    if not 1 <= len(set(names)) == len(names) <= 3:
        raise BadInput(f"The axes are {listed(list(names)) or 'missing'}. Choose up to three different ones.")

    mean = np.einsum("ij->j", matrix, dtype=np.float64) / len(matrix)
    if any(name in components for name in names):
        vectors, shares = _principal_components(matrix, mean)
    axes, directions = [], np.zeros((len(names), recipe.width))
    features = [owners[columns[name]] if name in columns else None for name in names]
    for direction, name, feature in zip(directions, names, features, strict=True):
        if feature:
            direction[columns[name]] = 1
            title = f"{name} (rows at length 1)" if recipe.distance == "cosine" else name
            axes.append(Axis(name, title, log=feature.log_unit is not None, date=feature.kind == "date"))
        else:
            direction[:], share = vectors[components.index(name)], float(shares[components.index(name)])
            axes.append(
                Axis(name, f"{name} ({percent(share)} of variance)", share, meaning=_meaning(prepared, direction))
            )
    return Axes(axes, choices, mean, directions, features)


def flat_axes(prepared: Prepared, names: Sequence[str] | None = None) -> Axes:
    view = display_axes(prepared, names)
    return replace(view, axes=view.axes[:2], directions=view.directions[:2], features=view.features[:2])


def _columns_of(recipe: Recipe) -> list[str]:
    """The table's column behind each of the matrix's."""
    return [feature.name for feature in recipe.features for _ in range(feature.width)]


def _meaning(prepared: Prepared, direction: Floats) -> str:
    """Up to three columns, each with at least half the weight of the heaviest. Nothing, if it is mostly coordinates."""
    recipe = prepared.recipe
    weights = direction * [name not in coordinates(prepared) for name in _columns_of(recipe)]
    if weights @ weights < 0.5:
        return ""
    heaviest = [
        j for j in np.argsort(-np.abs(weights), kind="stable")[:3] if abs(weights[j]) >= np.abs(weights).max() / 2
    ]
    names = recipe.matrix_names
    sides = {word: [names[j] for j in heaviest if weights[j] * sign > 0] for word, sign in (("more", 1), ("less", -1))}
    return "; ".join(f"{word} {', '.join(own)}" for word, own in sides.items() if own)


def _principal_components(matrix: Floats, mean: Floats) -> tuple[Floats, Floats]:
    """The first three directions (3, width), and their shares of the variance."""
    from sklearn.decomposition import PCA

    n_rows, width = matrix.shape
    rows = np.random.default_rng(0).choice(n_rows, min(n_rows, max(MAX_CELLS // width, MIN_ROWS)), replace=False)
    # Centre first: an offset cancels the digits that PCA compares. Rows of zeros add nothing, but make three enough.
    centred = np.zeros((max(len(rows), len(COMPONENTS)), width))
    np.subtract(matrix[np.sort(rows)], mean, out=centred[: len(rows)])
    with one_blas_thread, np.errstate(invalid="ignore"):  # A constant matrix has no variance to share out.
        pca = PCA(min(len(COMPONENTS), width), copy=False, random_state=0).fit(centred)
    return pca.components_, np.nan_to_num(pca.explained_variance_ratio_).clip(0, 1)
