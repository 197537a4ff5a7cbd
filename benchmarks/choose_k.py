"""How often the suggested K is right, and how fast it comes.

python -m benchmarks.choose_k known|doubling|generated|speed|silhouette [--data DIR] [--seed N]
"""

import argparse
import csv
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
from sklearn import cluster, metrics

from benchmarks.timing import best_time, blobs, print_header, print_row, read_matrix, timed
from lloydlab import choose_k
from lloydlab.analysis.precompile import precompile
from lloydlab.engine.arrays import Floats
from lloydlab.engine.metrics.silhouette import silhouette_samples
from lloydlab.settings.clustering import Indicator
from tests.generated import KINDS, SHAPES, grouped, ungrouped

HELD_OUT = range(1000, 1040)  # The rule was developed on seeds below 100.


def known_sets(data: Path) -> Iterator[tuple[str, Floats, int]]:
    for row in csv.DictReader((data / "known-k.csv").read_text().splitlines()):
        path, columns = data / "known-k" / f"{row['dataset']}.csv", range(int(row["d"]))
        yield row["dataset"], np.loadtxt(path, delimiter=",", skiprows=1, usecols=columns), int(row["true_k"])


def known(data: Path, seed: int) -> None:
    sets = [(name, rows, k) for name, rows, k in known_sets(data) if len(rows) <= 10_000]
    ways: dict[str, Callable[[Floats, int], int | None]] = {
        "K up to 1.5 times the truth, and at least 11": lambda rows, k: choose_k(rows, max(11, int(1.5 * k)), seed).k,
        "No range given": lambda rows, k: choose_k(rows, None, seed).k,
        "Doubling": lambda rows, k: choose_k(rows, None, seed, method="doubling").k,
    }
    print_header("Method", f"Right, of {len(sets)}", "Missed")
    for title, way in ways.items():
        missed = [f"{name} ({found} for {k})" for name, rows, k in sets if (found := way(rows, k)) != k]
        print_row(title, len(sets) - len(missed), ", ".join(missed))


def doubling(data: Path, seed: int) -> None:
    print_header("Set", "True K", *get_args(Indicator), "Sweep with no range")
    for name, rows, k in known_sets(data):
        if name in ("d31", "a3", "birch1"):
            choices = [choose_k(rows, None, seed, method="doubling", indicator=one) for one in get_args(Indicator)]
            choices.append(choose_k(rows, None, seed))
            print_row(name, k, *(f"{choice.k} in {len(choice.probes)} fits" for choice in choices))


def generated(data: Path, seed: int) -> None:
    print_header("Tables", f"Right, of {len(HELD_OUT)}", "Off by one", "Wrong, and called clear")
    for make, names in (grouped, KINDS), (ungrouped, SHAPES):
        for name in names:
            answers = [(choose_k(rows, None, seed), k) for rows, k in (make(name, table) for table in HELD_OUT)]
            errors = [abs((choice.k or 0) - k) for choice, k in answers]
            misled = sum(choice.k != k and choice.verdict == "clear" for choice, k in answers)
            print_row(name, errors.count(0), errors.count(1), misled)


def restarts(rows: Floats, seed: int) -> list[float]:
    return [cluster.KMeans(k, n_init=10, random_state=seed).fit(rows).inertia_ for k in range(1, 16)]


def speed(data: Path, seed: int) -> None:
    tables = {
        "birch1": next(rows for name, rows, _ in known_sets(data) if name == "birch1"),
        "skin": read_matrix(data / "large" / "skin.csv"),
        "8 overlapping groups": blobs(100_000, 10, 8),
        "8 distinct groups": blobs(100_000, 10, 8, apart=12),
        "12 groups, wide": blobs(100_000, 50, 12, apart=8),
        "5 groups, long": blobs(1_000_000, 4, 5, apart=8),
    }
    print_header("Table", "Size", "Lloydlab, s", "scikit-learn, s", "Times faster", "Cost at the worst K")
    for name, rows in tables.items():
        ours, choice = timed(partial(choose_k, rows, 15, seed))
        theirs, costs = timed(partial(restarts, rows, seed))
        worst = max(np.divide(choice.costs, costs)) - 1
        size = "{:,} x {}".format(*rows.shape)
        print_row(name, size, f"{ours:.2f}", f"{theirs:.1f}", f"{theirs / ours:.1f}", f"{worst:+.3%}")


def silhouette(data: Path, seed: int) -> None:
    print_header("Size", "K", "Lloydlab, s", "scikit-learn, s", "Times faster", "Largest difference")
    for n, d, k in (5_000, 4, 5), (20_000, 2, 15), (20_000, 10, 8), (20_000, 50, 8), (20_000, 200, 8), (50_000, 10, 8):
        rows = blobs(n, d, k, seed)
        labels = cluster.KMeans(k, random_state=seed).fit_predict(rows)
        ours, values = best_time(partial(silhouette_samples, rows, labels))
        theirs, expected = best_time(partial(metrics.silhouette_samples, rows, labels))
        difference = np.abs(values - expected).max()
        print_row(f"{n:,} x {d}", k, f"{ours:.3f}", f"{theirs:.2f}", f"{theirs / ours:.0f}", f"{difference:.0e}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (known, doubling, generated, speed, silhouette)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data", type=Path, default=Path("data"), help="holds known-k.csv, known-k/ and large/")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    precompile()
    parts[arguments.part](arguments.data, arguments.seed)
