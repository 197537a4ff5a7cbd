"""What is measured of the clustering at each K."""

import math

import numpy as np

from lloydlab.analysis.choose_k.choice import Curve
from lloydlab.analysis.choose_k.density_gaps import dip_depths, jittered
from lloydlab.analysis.choose_k.resamples import N_COMPARED, Resamples
from lloydlab.analysis.choose_k.suggest import tally
from lloydlab.engine.arrays import Floats, Integers
from lloydlab.engine.assignment import assign
from lloydlab.engine.metrics.diameter import diameters
from lloydlab.engine.metrics.silhouette import silhouette_samples
from lloydlab.engine.points import WIDE, Points
from lloydlab.engine.search.driver import best_found
from lloydlab.progress import ProgressCallback, portion

Values = dict[Curve, float | None]

SAMPLED: dict[Curve, int] = {
    "groups": 20_000,
    "evidence": 20_000,
    "silhouette": 10_000,
    "gap": 2_000,
    "stability": N_COMPARED,
}
"""The most rows that a curve is measured on."""
N_REFERENCES = 10
# Set by `benchmarks.defaults elbow`. A silhouette takes rows² x columns, so a wide table gives it fewer rows.
SILHOUETTE_WORK, MIN_SILHOUETTE_ROWS = 4e9, 2_000


class Scorer:
    """Measures clusterings of one table. Every K and seed sees the same sample, so that its curves are smooth."""

    def __init__(self, points: Points, seed: int, gap: bool) -> None:
        self.points, self.seed = points, seed
        rng = np.random.default_rng([0, 2])
        self.drawn = rng.choice(points.n_rows, min(points.n_rows, SAMPLED["groups"]), replace=False)
        self.sample = Points(points.matrix[self.drawn])
        self.jittered = jittered(self.sample.matrix, rng)
        self.resamples = Resamples(self.sample.matrix)
        self.total_cost = best_found(points, 1, seed).cost
        self.references = _references(self.sample.matrix[: SAMPLED["gap"]], rng) if gap else []

        self.limits = dict(SAMPLED)
        if points.n_features >= WIDE:
            affordable = int(round(math.sqrt(SILHOUETTE_WORK / points.n_features), -2))
            self.limits["silhouette"] = max(affordable, MIN_SILHOUETTE_ROWS)
        self.estimates: dict[Curve, str] = {
            curve: f"Estimated from a sample of {limit:,} rows."
            for curve, limit in self.limits.items()
            if points.n_rows > limit and (gap or curve != "gap")
        }

    def measure(self, centroids: Floats, watch: ProgressCallback) -> Values:
        """Each curve's value for these centroids. O(nkd) on all rows, and a fixed amount on the sample."""
        (n, d), k = self.points.matrix.shape, len(centroids)
        labels, squared = assign(self.points, centroids)
        distances, sizes, cost = np.sqrt(squared), np.bincount(labels, minlength=k), float(squared.sum())
        radii = np.zeros(k)
        np.maximum.at(radii, labels, distances)
        lengths, exact = diameters(self.points.matrix, labels, distances)
        if not exact:
            self.estimates["diameter"] = "Estimated: not every pair of rows was tried, so it may be a little low."

        few = labels[self.drawn[: self.limits["silhouette"]]]
        values: Values = {
            "radius": float(radii.mean()),
            "diameter": float(lengths.mean()),
            "mean_distance": float(distances.mean()),
            "explained": 1 - cost / self.total_cost if k > 1 else 0.0,
            "silhouette": None,
            "stability": self.resamples.stability(labels[self.drawn], k, portion(watch, 0, 0)),
            "smallest": float(sizes.min() / n),
            "calinski_harabasz": (self.total_cost / cost - 1) * (n - k) / (k - 1) if k > 1 and cost else None,
            "davies_bouldin": _davies_bouldin(centroids, np.bincount(labels, distances) / sizes) if k > 1 else None,
            "bic": None,
            **self.groups(centroids, sizes),
        }
        if np.ptp(few):
            scores = silhouette_samples(self.sample.matrix[: len(few)], few, portion(watch, 0, 0))
            values["silhouette"] = float(scores.mean())
        if cost:  # Round Gaussians of one variance, each row in its own cluster (Pelleg and Moore 2000).
            misfit = n * d * (math.log(2 * math.pi * cost / (n * d)) + 1) - 2 * sizes @ np.log(sizes / n)
            values["bic"] = float(misfit + k * (d + 1) * math.log(n))
        if self.references:
            values["gap"], values["gap_error"] = self._gap(k, watch)
        return {curve: value if value is None or math.isfinite(value) else None for curve, value in values.items()}

    def groups(self, centroids: Floats, sizes: Integers) -> Values:
        return tally(dip_depths(self.sample, self.jittered, centroids, sizes), len(centroids))

    def _gap(self, k: int, watch: ProgressCallback) -> tuple[float | None, float | None]:
        """How much lower the log cost is than on rows without groups (Tibshirani et al. 2001), and its error."""
        tables = [Points(self.sample.matrix[: SAMPLED["gap"]]), *self.references]
        if tables[0].n_distinct(k + 1) <= k:
            return None, None
        parts = (portion(watch, part / len(tables), (part + 1) / len(tables)) for part in range(len(tables)))
        logs = np.log([best_found(table, k, self.seed, watch=next(parts)).cost for table in tables])
        return float(logs[1:].mean() - logs[0]), float(logs[1:].std() * math.sqrt(1 + 1 / N_REFERENCES))


def _references(rows: Floats, rng: np.random.Generator) -> list[Points]:
    """Uniform tables in the box about the rows' principal axes, so that correlated columns do not pass for groups."""
    left, lengths, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    return [Points(rng.random(left.shape) * np.ptp(left, axis=0) * lengths) for _ in range(N_REFERENCES)]


def _davies_bouldin(centroids: Floats, spreads: Floats) -> float:
    """The mean, over clusters, of the worst ratio of two clusters' spreads to the distance between them."""
    apart = np.array([np.linalg.norm(centroids - centroid, axis=1) for centroid in centroids])
    apart[apart == 0] = np.inf
    return float(((spreads + spreads[:, None]) / apart).max(axis=1).mean())
