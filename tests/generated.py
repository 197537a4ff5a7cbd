"""Seeded tables whose number of groups is known, for judging the suggested K."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Floats = NDArray[np.float64]

KINDS = ("round", "unequal", "correlated", "heavy tails", "all at once", "mixed columns")


def _between(rng: Generator, low: float, high: float) -> int:
    """A whole number, as likely in each doubling."""
    return round(float(np.exp(rng.uniform(np.log(low), np.log(high)))))


def _stretch(rng: Generator, d: int, most: float) -> Floats:
    """A d x d map onto random axes whose lengths differ by up to `most` times."""
    return np.asarray(most ** rng.uniform(-0.5, 0.5, (d, 1)) * np.linalg.qr(rng.normal(size=(d, d))).Q)


def grouped(kind: str, seed: int) -> tuple[Floats, int]:
    """2 to 20 groups in 2 to 50 columns, and how many.

    Groups are packed as closely as a least distance allows: 4.5 to 8 standard deviations, along the line between two.
    Unequal: sizes differ by up to 10 times and spreads by 3. Correlated: each group's axes differ by up to 4 times.
    Heavy tails: Student's t with 3 to 6 degrees of freedom. Mixed columns: round groups, and then the whole table
    stretched by up to 10 times, which can bring groups much closer than the least distance.
    """
    rng = np.random.default_rng([KINDS.index(kind), seed])
    unequal, correlated, heavy = (kind in (one, "all at once") for one in KINDS[1:4])
    k, d, size, apart = int(rng.integers(2, 21)), _between(rng, 2, 50), _between(rng, 30, 300), rng.uniform(4.5, 8)
    shared = _stretch(rng, d, 4) if rng.random() < 0.5 else None
    shapes = [(_stretch(rng, d, 4) if shared is None else shared) if correlated else np.eye(d) for _ in range(k)]
    shapes = [shape * 3 ** (unequal * rng.random()) for shape in shapes]

    centres: list[Floats] = []
    reach = 1.0
    while len(centres) < k:
        centre, shape = rng.uniform(-reach, reach, d), shapes[len(centres)]
        lines = [(centre - other, its) for other, its in zip(centres, shapes, strict=False)]
        if all(2 * v @ v >= apart * (np.linalg.norm(shape @ v) + np.linalg.norm(its @ v)) for v, its in lines):
            centres.append(centre)
        else:
            reach *= 1.01

    freedom = rng.uniform(3, 6)
    groups = []
    for centre, shape in zip(centres, shapes, strict=True):
        rows = rng.normal(size=(round(size * 10 ** (unequal * rng.random())), d))
        if heavy:
            rows *= np.sqrt((freedom - 2) / rng.chisquare(freedom, (len(rows), 1)))
        groups.append(centre + rows @ shape)
    table = rng.permutation(np.vstack(groups))
    return table @ _stretch(rng, d, 10) if kind == "mixed columns" else table, k


def _related(rng: Generator, n: int, d: int) -> Floats:
    """Standard normal columns that share one factor."""
    share = rng.uniform(0, 0.6)
    return np.asarray(np.sqrt(share) * rng.normal(size=(n, 1)) + np.sqrt(1 - share) * rng.normal(size=(n, d)))


def _standard(rows: Floats) -> Floats:
    return np.asarray((rows - rows.mean(axis=0)) / np.maximum(rows.std(axis=0), 1e-12))


SHAPES: dict[str, Callable[[Generator, int, int], Floats]] = {
    "uniform box": lambda rng, n, d: rng.random((n, d)),
    "stretched box": lambda rng, n, d: rng.random((n, d)) @ _stretch(rng, d, 20),
    "round Gaussian": lambda rng, n, d: rng.normal(size=(n, d)),
    "stretched Gaussian": lambda rng, n, d: rng.normal(size=(n, d)) @ _stretch(rng, d, 20),
    "skewed": lambda rng, n, d: _standard(np.exp(_related(rng, n, d))),
    "ratings from 1 to 5": lambda rng, n, d: _standard(np.clip(np.round(1.1 * _related(rng, n, d)), -2, 2)),
    "yes/no and counts": lambda rng, n, d: _standard(
        np.hstack((rng.random((n, d // 2)) < rng.uniform(0.05, 0.5, d // 2), rng.poisson(2, (n, d - d // 2))))
    ),
}


def ungrouped(shape: str, seed: int) -> tuple[Floats, int]:
    """100 to 5,000 rows in 2 to 50 columns that form one group."""
    rng = np.random.default_rng([len(KINDS) + list(SHAPES).index(shape), seed])
    return SHAPES[shape](rng, _between(rng, 100, 5000), _between(rng, 2, 50)), 1
