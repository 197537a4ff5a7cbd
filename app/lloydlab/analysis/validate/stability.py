"""Whether the clusters survive resampling."""

from dataclasses import dataclass

import numpy as np

from lloydlab.analysis.choose_k.resamples import STABILITY_WORDS
from lloydlab.analysis.clustering import Clustering
from lloydlab.engine.metrics.contingency import best_jaccards
from lloydlab.engine.points import Points
from lloydlab.engine.search.driver import best_found
from lloydlab.formatting import band, score
from lloydlab.progress import ProgressCallback, no_progress, portion
from lloydlab.tabular import Lines, Tabular


@dataclass(frozen=True)
class ClusterStability:
    cluster: int
    jaccard: float | None
    """The mean overlap with the most similar cluster of each refit. None if no resample had any of its rows."""
    word: str


@dataclass(frozen=True)
class Stability(Tabular):
    clusters: list[ClusterStability]
    n_resamples: int
    n_sampled: int | None
    """The size of each resample, if it is smaller than the table."""

    def lines(self) -> Lines:
        rows = [[self.name_of(each.cluster), score(each.jaccard), each.word] for each in self.clusters]
        sampled = f" of {self.n_sampled:,} sampled rows" if self.n_sampled else ""
        return Lines(["Cluster", ">Jaccard", "Stability"], rows, [f"Over {self.n_resamples} resamples{sampled}."])


def stability(clustering: Clustering, watch: ProgressCallback = no_progress) -> Stability:
    """Cluster bootstrap resamples afresh, and match each cluster to the most similar new one (Hennig 2007)."""
    if Stability not in clustering.memo:
        clustering.memo[Stability] = _measured(clustering, watch)
    return clustering.memo[Stability]  # type: ignore[no-any-return]


def _measured(clustering: Clustering, watch: ProgressCallback) -> Stability:
    matrix, k = clustering.points.matrix, clustering.k
    n_drawn = min(len(matrix), max(20_000, 30 * k))
    n_resamples = min(max(2000 // k, 5), 20)  # With hundreds of clusters, each refit takes seconds.
    rng = np.random.default_rng([clustering.settings.seed, 7])
    totals, n_seen = np.zeros(k), np.zeros(k)
    for resample in range(n_resamples):
        watch(resample / n_resamples)
        rows, repeats = np.unique(rng.integers(len(matrix), size=n_drawn), return_counts=True)
        points = Points(matrix[rows], repeats)
        part = portion(watch, resample / n_resamples, (resample + 1) / n_resamples)
        refit = best_found(points, points.n_distinct(k), resample, "quick", part)
        assert refit.labels is not None
        overlaps = best_jaccards(clustering.labels[rows], refit.labels, k)
        totals += np.nan_to_num(overlaps)
        n_seen += ~np.isnan(overlaps)
    means = [float(total / n) if n else None for total, n in zip(totals, n_seen, strict=True)]
    clusters = [
        ClusterStability(c, mean, "too small to tell" if mean is None else band(mean, STABILITY_WORDS))
        for c, mean in enumerate(means)
    ]
    return Stability(clusters, n_resamples, n_drawn if n_drawn < len(matrix) else None)
