"""The cost that the search reaches and the time that it takes, against restarts and breathing k-means."""

import csv
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from bkmeans import BKMeans
from sklearn import cluster

from benchmarks.timing import blobs, main, print_header, print_row, read_matrix, timed
from lloydlab.engine.arrays import Floats
from lloydlab.engine.estimator import KMeans
from lloydlab.engine.plan import STARTS, Plan
from lloydlab.engine.points import Points
from lloydlab.engine.run import fit
from lloydlab.engine.search.driver import best_found

METHODS: dict[str, Callable[..., Any]] = {
    "quick": KMeans,
    "thorough": partial(KMeans, search="thorough"),
    "10 restarts": partial(cluster.KMeans, n_init=10),
    "100 restarts": partial(cluster.KMeans, n_init=100),
    "bkmeans": BKMeans,
}
KS = 5, 10, 25, 50, 100


def run(method: str, matrix: Floats, k: int, seed: int) -> tuple[float, float]:
    """The seconds and the cost of one fit."""
    return timed(lambda: METHODS[method](n_clusters=k, random_state=seed).fit(matrix).inertia_)


def optima(data: Path | None, seed: int) -> None:
    if data is None:
        return
    with (data / "optima.csv").open() as file:
        listed = list(csv.DictReader(file))
    problems = [(read_matrix(data / "optima" / f"{row['dataset']}.csv"), int(row["k"])) for row in listed]
    least = np.array([float(row["cost"]) for row in listed])
    print_header("Method", f"Optima reached of {len(listed)}, by seed", "Mean excess", "Seconds for all")
    for method in METHODS:
        results = np.array([[run(method, *problem, seed + n) for problem in problems] for n in range(5)])
        excess = results[:, :, 1] / least - 1
        reached = ", ".join(map(str, (excess < 1e-5).sum(axis=1)))
        print_row(method, reached, f"{excess.clip(0).mean():.3%}", f"{results[:, :, 0].sum(axis=1).mean():.2f}")


def tables(data: Path | None, seed: int) -> Iterator[tuple[str, Floats]]:
    for path in sorted((data / "large").glob("*.csv")) if data else ():
        yield path.stem, read_matrix(path)
    rng = np.random.default_rng(seed)
    yield "40 groups", blobs(6000, 30, 40, seed, apart=8)
    yield "log-normal", rng.lognormal(size=(40_000, 5))
    yield "uniform", rng.random((4000, 3))


def large(data: Path | None, seed: int) -> None:
    methods = "quick", "bkmeans", "10 restarts", "thorough"
    print_header("Table", "Rows", "Columns", *methods, "Time of quick / 10 restarts, at worst")
    means = []
    for name, matrix in tables(data, seed):
        results = np.array([[run(method, matrix, k, seed) for method in methods] for k in KS])
        seconds, costs = results[:, :, 0], results[:, :, 1]
        means.append((costs / costs.min(axis=1, keepdims=True) - 1).mean(axis=0))
        slowest = f"{(seconds[:, 0] / seconds[:, 2]).max():.2f}"
        print_row(name, f"{len(matrix):,}", matrix.shape[1], *(f"{mean:.3%}" for mean in means[-1]), slowest)
    print_row("Mean", "", "", *(f"{mean:.3%}" for mean in np.mean(means, axis=0)), "")


def elbow(data: Path | None, seed: int) -> None:
    rng, ks = np.random.default_rng(seed), range(1, 16)
    generated = {
        "5 groups, apart": blobs(100_000, 3, 5, seed, apart=12),
        "20 groups, overlapping": blobs(100_000, 20, 20, seed, apart=8),
        "log-normal": rng.lognormal(size=(100_000, 6)),
        "uniform": rng.random((100_000, 5)),
    }
    print_header("100,000 rows", "Columns", "`quick`, s", "10 restarts, s", "Ratio", "Worst cost", "Mean cost")
    for name, matrix in generated.items():
        points = Points(matrix)
        ours = np.array([timed(partial(cost_of_quick, points, k, seed)) for k in ks])
        theirs = np.array([run("10 restarts", matrix, k, seed) for k in ks])
        seconds, excess = (ours[:, 0].sum(), theirs[:, 0].sum()), ours[:, 1] / theirs[:, 1] - 1
        times = [f"{took:.2f}" for took in seconds]
        print_row(
            name,
            matrix.shape[1],
            *times,
            f"{seconds[1] / seconds[0]:.0f}",
            f"{excess.max():+.3%}",
            f"{excess.mean():+.3%}",
        )


def cost_of_quick(points: Points, k: int, seed: int) -> float:
    return best_found(points, k, seed).cost


def starts(data: Path | None, seed: int) -> None:
    if data is None:
        return
    table = read_matrix(data / "known-k" / "hepta.csv")
    points, groups = Points(table[:, :-1]), table[:, -1]
    print_header("Start", "Seeds of 100 with which Lloyd alone finds hepta's seven groups")
    for name in STARTS:
        ends = (fit(points, Plan(7, name, search="none", seed=seed + n)) for n in range(100))
        print_row(name, sum(len(set(zip(groups, np.asarray(end.labels), strict=True))) == 7 for end in ends))


if __name__ == "__main__":
    main(__doc__, optima, large, elbow, starts)
