"""How well the clusters stand apart."""

from dataclasses import dataclass

import numpy as np

from lloydlab.analysis.clustering import Clustering, once
from lloydlab.analysis.explain.distribution import quantiles
from lloydlab.engine.metrics.silhouette import silhouette_samples
from lloydlab.formatting import band, percent, score
from lloydlab.tabular import Lines, Tabular

N_BARS = 600
SILHOUETTE_WORDS = (0.7, "very tight"), (0.5, "tight"), (0.25, "loose"), (-np.inf, "very loose")
"""Kaufman and Rousseeuw's bands. The words speak of width, since groups with a gap between them may score low too."""


@dataclass(frozen=True)
class ClusterSilhouette:
    cluster: int
    mean: float | None
    negative_share: float | None
    """Of rows that are nearer, on average, to the rows of another cluster."""
    values: list[float]
    """The bars of the plot: evenly spaced quantiles, falling. A larger cluster has more."""


@dataclass(frozen=True)
class Silhouette(Tabular):
    mean: float | None
    """None unless there are two clusters with rows, and more rows than clusters."""
    word: str
    clusters: list[ClusterSilhouette]
    n_sampled: int | None
    """The rows that it was measured on, if not all."""

    def lines(self) -> Lines:
        rows = [[self.name_of(c.cluster), score(c.mean), percent(c.negative_share or 0)] for c in self.clusters]
        sampled = f" of {self.n_sampled:,} sampled rows" if self.n_sampled else ""
        note = f"Mean silhouette{sampled}: {score(self.mean)} ({self.word})."
        return Lines(["Cluster", ">Silhouette", ">Rows below 0"], rows, [note])


@once
def silhouette(clustering: Clustering) -> Silhouette:
    """Rousseeuw (1987). It takes time in the square of the rows, so a large table is sampled within each cluster."""
    n_rows = clustering.points.n_rows
    clusters = [ClusterSilhouette(cluster, None, None, []) for cluster in range(clustering.k)]
    if not 2 <= np.count_nonzero(clustering.step.sizes) < n_rows:
        return Silhouette(None, "not defined", clusters, None)
    rows, weights = clustering.sample(int(np.clip(np.sqrt(4e9 / clustering.points.n_features), 1000, 10_000)))
    labels = clustering.labels[rows]
    scores = silhouette_samples(clustering.points.matrix[rows], labels)
    for cluster in np.unique(labels).tolist():
        own = np.sort(scores[labels == cluster])
        bars = quantiles(own, min(len(own), max(3, N_BARS * len(own) // len(rows))))[::-1]
        means = float(own.mean()), float((own < 0).mean())
        clusters[cluster] = ClusterSilhouette(cluster, *means, bars.round(4).tolist())
    mean = float(np.average(scores, weights=weights))
    return Silhouette(mean, band(mean, SILHOUETTE_WORDS), clusters, len(rows) if len(rows) < n_rows else None)
