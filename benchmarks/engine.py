"""Lloyd's algorithm, the k-means++ start and `predict`, against the peers in benchmarks/requirements.txt."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn import cluster

from benchmarks.timing import best_time, blobs, geometric_mean, main, milliseconds, print_header, print_row, read_matrix
from lloydlab.engine.arrays import Floats
from lloydlab.engine.assignment import assign
from lloydlab.engine.estimator import KMeans
from lloydlab.engine.plan import STARTS, Plan
from lloydlab.engine.points import Points
from lloydlab.engine.starts import start

MAX_ITER = 50
# Rows, columns, K, and how far apart the K groups are.
SHAPES = [
    (10_000, 2, 3, 4),
    (2_000_000, 3, 8, 4),
    (200_000, 2, 100, 30),
    (200_000, 8, 20, 4),
    (100_000, 16, 4, 40),
    (50_000, 32, 200, 8),
    (50_000, 64, 20, 4),
    (20_000, 128, 100, 10),
    (20_000, 256, 3, 4),
    (10_000, 784, 10, 6),
    (10_000, 784, 100, 12),
]
REAL = {"letter": 26, "pendigit": 10, "skin": 10}


def tables(data: Path | None, seed: int) -> Iterator[tuple[str, Floats, int]]:
    for n, d, k, apart in SHAPES:
        yield "listed", blobs(n, d, k, apart=apart), k
    rng = np.random.default_rng(seed)
    for _ in range(8):
        d, k, apart = (round(np.exp(rng.uniform(*np.log(span)))) for span in [(2, 784), (3, 200), (2, 30)])
        n = round(np.exp(rng.uniform(np.log(10_000), np.log(max(10_000, 3e8 / (d + 8) / (k + 20))))))
        yield "drawn", blobs(n, d, k, int(rng.integers(1000)), apart), k
    if data:
        for name, k in REAL.items():
            yield name, read_matrix(data / "large" / f"{name}.csv"), k


def first_centroids(matrix: Floats, k: int) -> Floats:
    """Random rows, moved a little: on whole numbers, the peers' rounding would decide the ties."""
    rng = np.random.default_rng(1)
    return matrix[rng.choice(len(matrix), k, replace=False)] + rng.normal(scale=1e-3, size=(k, matrix.shape[1]))


def faiss_cost(matrix: Floats, centroids: Floats, n_iterations: int) -> tuple[float, float]:
    """faiss has only float32, so it gets its own copy beforehand, and is told how many iterations to run."""
    import faiss

    (k, d), singles = centroids.shape, matrix.astype(np.float32)
    model = faiss.Kmeans(d, k, niter=n_iterations, min_points_per_centroid=1, max_points_per_centroid=len(matrix))
    seconds, _ = best_time(lambda: model.train(singles, init_centroids=centroids.astype(np.float32)))
    return seconds, float(assign(Points(matrix), model.centroids)[1].sum())


def lloyd(data: Path | None, seed: int) -> None:
    from sklearnex.cluster import KMeans as Intel

    names = "lloyd", "elkan", "intelex", "faiss"
    print_header("Table", "Rows", "Columns", "K", "Iterations", "Lloydlab ms", *names, "Ratio", "Other cost")
    ratios = []
    for name, matrix, k in tables(data, seed):
        centroids = first_centroids(matrix, k)
        settings = {"init": centroids, "max_iter": MAX_ITER, "tol": 0, "n_init": 1}
        seconds, ours = best_time(partial(KMeans(k, init=centroids, search="none", max_iter=MAX_ITER).fit, matrix))
        models = cluster.KMeans(k, **settings), cluster.KMeans(k, algorithm="elkan", **settings), Intel(k, **settings)
        peers = [(best_time(partial(model.fit, matrix))[0], model.inertia_) for model in models]
        peers.append(faiss_cost(matrix, centroids, ours.n_iter_))
        # Several clusters that empty at once may be numbered differently.
        found, expected = (np.sort(model.cluster_centers_, axis=0) for model in (ours, models[0]))
        np.testing.assert_allclose(found, expected, atol=1e-8)
        others = [peer for peer, (_, cost) in zip(names, peers, strict=True) if abs(cost / ours.inertia_ - 1) > 1e-4]
        ratios.append(min(peers)[0] / seconds)
        times = [milliseconds(took) for took, _ in [(seconds, 0), *peers]]
        print_row(
            name, f"{len(matrix):,}", matrix.shape[1], k, ours.n_iter_, *times, f"{ratios[-1]:.1f}", " ".join(others)
        )
    print(f"\nAgainst the fastest peer: geometric mean {geometric_mean(ratios):.1f}, least {min(ratios):.1f}.")


def ratio(theirs: Callable[[], object], ours: Callable[[], object]) -> str:
    return f"{best_time(theirs, 0.15)[0] / best_time(ours, 0.15)[0]:.1f}"


def parts(data: Path | None, seed: int) -> None:
    def seeded(matrix: Floats, k: int, seed: int) -> Floats:
        return start(Points(matrix), Plan(k, seed=seed))

    def reference(matrix: Floats, k: int, seed: int) -> Floats:
        return np.asarray(cluster.kmeans_plusplus(matrix, k, random_state=seed)[0])

    print_header("Rows", "Columns", "K", "Fit", "`predict`", "k-means++", "k-means++ cost, ours / theirs")
    small = [(150, 4, 3), (500, 2, 10), (1000, 30, 20)]
    for n, d, k in [*small, (10_000, 8, 50), (200_000, 3, 10), (20_000, 100, 20), (10_000, 784, 10)]:
        matrix = blobs(n, d, k, seed, apart=8)
        centroids = first_centroids(matrix, k)
        models = cluster.KMeans(k, init=centroids, tol=0), KMeans(k, init=centroids, search="none")
        fitting = ratio(*(partial(model.fit, matrix) for model in models))
        predicting = ratio(*(partial(model.predict, matrix) for model in models))
        seeding = ratio(partial(reference, matrix, k, 0), partial(seeded, matrix, k, 0))
        ours, theirs = (
            sum(assign(Points(matrix), method(matrix, k, draw))[1].sum() for draw in range(200 if n <= 1000 else 20))
            for method in (seeded, reference)
        )
        print_row(f"{n:,}", d, k, fitting, predicting, seeding, f"{ours / theirs:.3f}")


def memory(data: Path | None, seed: int) -> None:
    print_header("Rows", "Columns", "Start", "Search", "Seconds", "Peak bytes a row")
    runs = [(1_000_000, 3, Plan(20, name, search="none", max_iter=1)) for name in STARTS]
    for n, d, plan in [*runs, (1_000_000, 3, Plan(20)), (50_000, 256, Plan(20))]:
        matrix = blobs(n, d, 20, seed, apart=10)
        model = KMeans(plan.k, init=plan.init, search=plan.search, max_iter=plan.max_iter)
        seconds, _ = best_time(partial(model.fit, matrix), 0)
        tracemalloc.start()
        model.fit(matrix)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print_row(f"{n:,}", d, plan.init, plan.search, f"{seconds:.2f}", f"{peak / n:,.0f}")


if __name__ == "__main__":
    main(__doc__, lloyd, parts, memory)
