"""The work that people bring: real vectors and default settings, against the peers in benchmarks/requirements.txt."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn import cluster

from benchmarks.engine import faiss_cost
from benchmarks.timing import best_time, blobs, geometric_mean, main, milliseconds, print_header, print_row, timed
from lloydlab import KMeans, choose_k
from lloydlab.engine.arrays import Singles

KS, N_ITERATIONS, N_SEEDS = (15, 120, 700), 25, 3
METHODS = "predict", "transform"
# Rows, columns, groups, how far apart they are, and K.
SHAPES = [
    (1_000_000, 2, 8, 6, 8),
    (500_000, 8, 10, 4, 10),
    (200_000, 10, 5, 12, 5),
    (100_000, 20, 30, 6, 20),
    (100_000, 50, 12, 8, 12),
    (50_000, 100, 50, 8, 50),
    (25_000, 80, 3, 20, 3),
    (25_000, 80, 3, 4, 6),
    (20_000, 100, 2, 12, 2),
    (10_000, 784, 10, 6, 10),
    (200, 10_000, 4, 40, 4),
]
N_DRAWN, DRAWN_SPANS = 40, [(2e6, 1e7), (2, 2000), (2, 40), (2, 30), (2, 60)]  # Values, then as above.


def embeddings(data: Path | None, seed: int) -> Singles:
    """Sentence embeddings. Without them, rows of length 1 whose variance falls from axis to axis, as theirs does."""
    if data:
        return np.load(data / "large" / "embeddings.npy").astype(np.float32)
    rotation = np.linalg.qr(np.random.default_rng(seed).normal(size=(384, 384)))[0]
    rows = blobs(20_000, 384, 300, seed, apart=14) / np.sqrt(np.arange(10, 394)) @ rotation
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


def vectors(data: Path | None, seed: int) -> None:
    from superkmeans import SuperKMeans

    def super_k_means(k: int) -> object:
        settings = {"sampling_fraction": 1.0, "max_points_per_cluster": len(matrix), "early_termination": False}
        return SuperKMeans(k, matrix.shape[1], hierarchical=False, iters=N_ITERATIONS, **settings).train(matrix)

    matrix, ratios = embeddings(data, seed), []
    peers = "scikit-learn", "faiss", "SuperKMeans"
    print_header("K", "Iterations", "Lloydlab, ms", *peers, "Ratio", "`predict`", "`transform`")
    for k in KS:
        start = matrix[np.random.default_rng(seed).choice(len(matrix), k, replace=False)]
        models = [kind(k, init=start, max_iter=N_ITERATIONS, tol=0) for kind in (KMeans, cluster.KMeans)]
        ours, *theirs = (best_time(partial(model.fit, matrix), 1)[0] for model in models)
        theirs += [faiss_cost(matrix, start, N_ITERATIONS)[0], best_time(partial(super_k_means, k), 1)[0]]
        np.testing.assert_allclose(models[0].inertia_, models[1].inertia_, rtol=1e-3)
        ratios.append(min(theirs) / ours)
        later = [[best_time(partial(getattr(m, name), matrix), 1.5)[0] for m in models] for name in METHODS]
        cells = *map(milliseconds, [ours, *theirs]), f"{ratios[-1]:.1f}", *(f"{b / a:.1f}" for a, b in later)
        print_row(k, models[0].n_iter_, *cells)
    print(f"\nAgainst the fastest peer: geometric mean {geometric_mean(ratios):.1f}, least {min(ratios):.1f}.")


def tables(data: Path | None, seed: int) -> Iterator[tuple[str, np.ndarray, int]]:
    for n, d, n_groups, apart, k in SHAPES:
        yield f"{n_groups} groups, {apart} apart", blobs(n, d, n_groups, seed, apart), k
    yield "log-normal", np.random.default_rng(seed).lognormal(size=(400_000, 6)), 6
    for k in 8, 30, 120:
        yield "embeddings", embeddings(data, seed), k


def drawn_tables(seed: int) -> Iterator[tuple[str, np.ndarray, int]]:
    """Shapes of 2 to 10 million values, with the right K or any other."""
    rng = np.random.default_rng([seed, 1])
    for _ in range(N_DRAWN):
        size, d, n_groups, apart, k = (round(np.exp(rng.uniform(*np.log(span)))) for span in DRAWN_SPANS)
        matrix = blobs(-(-size // d), d, n_groups, int(rng.integers(1000)), apart)
        yield f"{n_groups} groups, {apart} apart", matrix, n_groups if rng.random() < 0.5 else k


def fit(data: Path | None, seed: int) -> None:
    compare_fits(tables(data, seed), seed)


def drawn(data: Path | None, seed: int) -> None:
    compare_fits(drawn_tables(seed), seed)


def compare_fits(cases: Iterable[tuple[str, np.ndarray, int]], seed: int) -> None:
    """scikit-learn's time and cost depend on its luck, so both sides are averaged over some seeds."""
    print_header("Table", "Rows", "Columns", "K", "Lloydlab, ms", "scikit-learn", "Ratio", "Cost", "At the worst seed")
    ratios = []
    for name, matrix, k in cases:
        times, costs = np.empty((2, 2, N_SEEDS))
        for side, kind in enumerate((KMeans, cluster.KMeans)):
            for draw in range(N_SEEDS):
                times[side, draw], model = best_time(partial(kind(k, random_state=seed + draw).fit, matrix), 0)
                costs[side, draw] = np.square(matrix - model.cluster_centers_[model.labels_], dtype=float).sum()
        ratios.append(times[1].sum() / times[0].sum())
        excess = f"{costs[0].sum() / costs[1].sum() - 1:+.3%}", f"{max(costs[0] / costs[1]) - 1:+.3%}"
        shape = *map("{:,}".format, matrix.shape), k
        print_row(name, *shape, *map(milliseconds, times.mean(axis=1)), f"{ratios[-1]:.1f}", *excess)
    print(f"\nAgainst scikit-learn: geometric mean {geometric_mean(ratios):.1f}, least {min(ratios):.1f}.")


def elbow(data: Path | None, seed: int) -> None:
    matrix = embeddings(data, seed)
    ours, choice = timed(partial(choose_k, matrix, None, seed))
    theirs, costs = timed(lambda: [cluster.KMeans(k, random_state=seed).fit(matrix).inertia_ for k in choice.ks])
    excess = np.divide(choice.costs, costs) - 1
    print_header("Ks tried", "`choose_k`, s", "scikit-learn, s", "Ratio", "Mean cost", "At the worst K")
    cells = f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}", f"{excess.mean():+.3%}", f"{excess.max():+.3%}"
    print_row(f"{len(choice.ks)}, up to {choice.ks[-1]}", *cells)


if __name__ == "__main__":
    main(__doc__, vectors, fit, drawn, elbow)
