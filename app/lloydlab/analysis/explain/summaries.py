"""Each cluster's size, and a plain line on what sets it apart."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from lloydlab.analysis.clustering import Clustering
from lloydlab.engine.arrays import Floats
from lloydlab.engine.points import Points
from lloydlab.tables import Feature, Recipe

NOTABLE, EXTREME = 0.3, 1.5
"""Standard deviations from the overall mean."""
N_TRAITS = 3

_MOMENTS: WeakKeyDictionary[Points, tuple[Floats, Floats]] = WeakKeyDictionary()


@dataclass(frozen=True)
class ClusterSummary:
    cluster: int
    size: int
    share: float
    line: str
    """Such as "high Grocery, low Fresh"."""


def summaries(clustering: Clustering) -> list[ClusterSummary]:
    """Describe each centroid by the features on which it is farthest from the mean. O(K x width): no row is read."""
    mean, deviation = moments(clustering.points)
    scores = (clustering.centroids - mean) / deviation
    columns = matrix_columns(clustering.recipe)
    is_level = np.array([level is not None for _, level in columns])
    shares = clustering.centroids * [feature.divisor for feature, _ in columns]
    # A level is worth a word only where most of the cluster has it, and more so than the rest.
    weights = np.where(is_level, scores * (shares > 0.5), np.abs(scores))
    is_vector = np.array([feature.kind == "vector" for feature, _ in columns])
    weights[:, is_vector] = 0  # One number of a vector means nothing to a reader.
    vectors = [feature.name for feature in clustering.recipe.features if feature.fills]
    otherwise = f"set apart by {' and '.join(vectors)}" if vectors else "near the average on every feature"
    n_traits = min(N_TRAITS, len(columns))
    strongest = np.sort(np.argpartition(-weights, n_traits - 1)[:, :n_traits])

    described, n_rows = [], int(clustering.step.sizes.sum())
    for cluster, size in enumerate(clustering.step.sizes.tolist()):
        weight, score = weights[cluster], scores[cluster]
        notable = sorted((c for c in strongest[cluster] if weight[c] >= NOTABLE), key=lambda c: -round(weight[c], 9))
        line = ", ".join(_trait(*columns[int(c)], score[c], shares[cluster, c]) for c in notable)
        if size in (0, n_rows):
            line = "every row" if size else "no rows"
        described.append(ClusterSummary(cluster, size, size / n_rows, line or otherwise))
    return described


def matrix_columns(recipe: Recipe) -> list[tuple[Feature, str | None]]:
    """The feature behind each column of the matrix and, for a category, the level."""
    return [(f, f.levels[index] if f.levels else None) for f in recipe.in_parts.features for index in range(f.width)]


def moments(points: Points) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation (infinite if it is constant), measured once for all iterations."""
    if points not in _MOMENTS:
        matrix, step = points.matrix, max(16, (1 << 16) // points.n_features)
        sums = np.zeros((2, points.n_features))
        for start in range(0, len(matrix), step):
            block = matrix[start : start + step] - points.centre
            sums += np.einsum("ij->j", block), np.einsum("ij,ij->j", block, block)
        offset, square = sums / len(matrix)
        variance = square - offset**2
        _MOMENTS[points] = points.centre[0] + offset, np.sqrt(np.where(variance > 0, variance, np.inf))
    return _MOMENTS[points]


def _trait(feature: Feature, level: str | None, score: float, share: float) -> str:
    if level is not None:
        return f"{feature.name} {'is' if share > 0.9995 else 'mostly'} {level}"
    low, high = ("early", "late") if feature.kind == "date" else ("low", "high")
    return f"{'very ' if abs(score) >= EXTREME else ''}{high if score > 0 else low} {feature.name}"
