"""What every benchmark shares: timing, tables of data, and Markdown."""

import argparse
import math
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import numpy as np

from lloydlab.analysis.precompile import precompile, precompile_in_memory
from lloydlab.engine.arrays import Floats

Result = TypeVar("Result")


def timed(function: Callable[[], Result]) -> tuple[float, Result]:
    """The seconds that one call takes, and its result."""
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def best_time(function: Callable[[], Result], seconds: float = 0.4) -> tuple[float, Result]:
    """The fastest of the calls that start within `seconds`, and the last result."""
    time.sleep(0.05)  # The threads of whatever ran before may still be spinning.
    deadline, best = time.perf_counter() + seconds, math.inf
    while True:
        took, result = timed(function)
        best = min(best, took)
        if time.perf_counter() > deadline:
            return best, result


def blobs(n_rows: int, n_features: int, n_groups: int, seed: int = 0, apart: float = 4.0) -> Floats:
    """Groups of unit spread whose centres are typically `apart` from each other. At 4, they overlap."""
    rng = np.random.default_rng(seed)
    centres = rng.normal(scale=apart / math.sqrt(2 * n_features), size=(n_groups, n_features))
    matrix = rng.normal(size=(n_rows, n_features))
    matrix += centres[rng.integers(n_groups, size=n_rows)]
    return matrix


def read_matrix(path: Path) -> Floats:
    """A CSV of numbers under a header."""
    return np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)


def main(description: str | None, *benchmarks: Callable[[Path | None, int], None]) -> None:
    """The command line of a script whose benchmarks each take the data folder and a seed."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("only", nargs="?", choices=[benchmark.__name__ for benchmark in benchmarks])
    parser.add_argument(
        "--data", type=Path, help="the folder of public tables; without it, only generated ones are used"
    )
    parser.add_argument("--seed", type=int, default=0, help="draws other shapes and tables")
    arguments = parser.parse_args()
    precompile()
    precompile_in_memory()
    for benchmark in benchmarks:
        if arguments.only in (None, benchmark.__name__):
            benchmark(arguments.data, arguments.seed)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:,.{0 if seconds >= 0.1 else 1 if seconds >= 0.01 else 2}f}"


def geometric_mean(ratios: Iterable[float]) -> float:
    return float(np.exp(np.log(list(ratios)).mean()))
