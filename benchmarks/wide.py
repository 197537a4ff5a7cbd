"""Distinctive words against CountVectorizer, the map against TSNE, and the memory that they take."""

import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.manifold import TSNE, trustworthiness

from benchmarks.timing import blobs, main, print_header, print_row, timed
from lloydlab import cluster
from lloydlab.analysis.explain.words import wording
from lloydlab.analysis.plotting.tsne import tsne
from lloydlab.engine.points import Points


def articles(n_rows: int, width: int, seed: int, dtype: type = np.float32) -> pd.DataFrame:
    """Twelve words a text from a vocabulary of 30,000, by Zipf's law, and a vector."""
    rng = np.random.default_rng(seed)
    vocabulary = np.array(["".join(rng.choice(list("abcdefghijklmnop"), rng.integers(3, 10))) for _ in range(30_000)])
    texts = [" ".join(words) for words in vocabulary[rng.zipf(1.2, (n_rows, 12)) % len(vocabulary)].tolist()]
    return pd.DataFrame({"text": texts, "embedding": list(blobs(n_rows, width, 10, seed, 8).astype(dtype))})


def words(_: Path | None, seed: int) -> None:
    print_header("Texts", "Ours, s", "CountVectorizer, s", "Our time over its")
    for n_rows in 10_000, 100_000, 1_000_000:
        frame = articles(n_rows, 16, seed)
        found = cluster(frame, 10, search="none").clustering
        fresh = [replace(found, points=Points(found.points.matrix), memo={}) for _ in range(3)]
        ours = min(timed(partial(wording, each))[0] for each in fresh)
        theirs = min(timed(partial(CountVectorizer().fit_transform, frame.text.tolist()))[0] for _ in range(2))
        print_row(f"{n_rows:,}", f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}")


def maps(data: Path | None, seed: int) -> None:
    matrix = np.load(data / "large/embeddings.npy")[:5000] if data else blobs(5000, 384, 10, seed, 8)
    (ours, found), (theirs, expected) = timed(lambda: tsne(Points(matrix))), timed(lambda: TSNE().fit_transform(matrix))
    print_header("5,000 x 384", "Seconds", "Trustworthiness")
    for name, seconds, positions in ("Ours", ours, np.array(found.positions)), ("TSNE", theirs, expected):
        print_row(name, f"{seconds:.1f}", f"{trustworthiness(matrix, positions, n_neighbors=10):.3f}")


def memory(_: Path | None, seed: int) -> None:
    """The most that NumPy and Python hold at once during each piece of work, and Arrow after it, over the vectors."""
    print_header("100,000 x 384", "Clustering", "With cosine", "Words", "Map")
    for dtype in np.float32, np.float64:
        frame = articles(100_000, 384, seed, dtype)
        found = cluster(frame, 10, distance="cosine").clustering
        works = [partial(cluster, frame, 10), partial(cluster, frame, 10, distance="cosine")]
        works += [partial(wording, found), partial(tsne, found.points)]
        print_row(dtype.__name__, *(f"{peak(work) / len(frame) / frame.embedding[0].nbytes:.1f}x" for work in works))


def peak(work: Callable[[], object]) -> int:
    before = pa.total_allocated_bytes()
    tracemalloc.start()
    _held = work()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most + max(0, pa.total_allocated_bytes() - before)


if __name__ == "__main__":
    main(__doc__, words, maps, memory)
