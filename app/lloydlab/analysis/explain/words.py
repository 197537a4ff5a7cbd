"""Where a table has a column of text: each cluster's most distinctive words, and its most typical texts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lloydlab.analysis.clustering import Clustering, Prepared, once, once_a_matrix
from lloydlab.tables import Table
from lloydlab.tables.cells import Indexes, as_text, is_text, sample, take

MIN_WORDS_A_TEXT, MIN_LEVELS = 3.5, 8
"""Fewer words are a name or an address, and fewer different texts are a category."""
MAX_TEXTS, MAX_CHARACTERS, MAX_LENGTH = 100_000, 10_000_000, 2000
"""Words are counted in the start of each text, and in a seeded sample of the texts if there are more."""
MIN_Z = 3.7
"""Of the thousands of words in a table, few differ between clusters by so many standard errors by chance."""
N_WORDS, N_TEXTS, SHOWN_LENGTH = 8, 3, 200


@dataclass(frozen=True)
class Wording:
    words: list[str]
    typical_texts: list[str]


@dataclass(frozen=True)
class Counted:
    column: str
    rows: Indexes
    """Of the matrix."""
    holds: Any
    """Sparse, (rows, words): 1 where the text has the word."""
    words: list[str]


def text_column(table: Table) -> str | None:
    """The column with the most words in a cell, if they make sentences."""
    lengths = {}
    for column in table.summary.columns:
        is_varied = column.kind == "text" or (column.kind == "category" and (column.n_levels or 0) >= MIN_LEVELS)
        if is_varied and is_text(cells := table.cells(column.name)):
            words = [[word for word in text[:MAX_LENGTH].split() if word[0].isalpha()] for text in sample(cells, 200)]
            # Names and titles have capitals throughout.
            is_prose = 3 * sum(word.islower() for own in words for word in own) >= sum(map(len, words)) > 0
            lengths[column.name] = np.mean(list(map(len, words))) if is_prose else 0
    longest = max(lengths, key=lengths.__getitem__, default=None)
    return longest if longest and lengths[longest] >= MIN_WORDS_A_TEXT else None


@once_a_matrix
def counted_words(prepared: Prepared) -> Counted | None:
    if not (name := text_column(prepared.table)):
        return None
    import pyarrow.compute as pc
    from sklearn.feature_extraction.text import CountVectorizer

    cells, n_rows = prepared.table.cells(name), len(prepared.kept)
    n_texts = min(MAX_TEXTS, int(MAX_CHARACTERS / min(cells.nbytes / len(cells), MAX_LENGTH)))
    rows = np.arange(n_rows) if n_rows <= n_texts else np.sort(np.random.default_rng(0).choice(n_rows, n_texts, False))
    texts = pc.utf8_slice_codeunits(take(cells, prepared.kept[rows]), 0, MAX_LENGTH).to_pylist()
    counter = CountVectorizer(binary=True, min_df=3, stop_words="english", token_pattern=r"\b[^\W\d_]{3,30}\b")
    try:
        holds = counter.fit_transform([text or "" for text in texts])
    except ValueError:  # No word is in three texts.
        return None
    return Counted(name, rows, holds, counter.get_feature_names_out().tolist())


@once
def wording(clustering: Clustering) -> list[Wording]:
    """A word ranks by p log(p / q), where p is the share of the cluster's texts that have it and q that of the others'.

    A typical text is one of the nearest to the centroid that has such a word. O(words in the texts).
    """
    if not (counted := counted_words(clustering)):
        return [Wording([], [])] * clustering.k
    labels, holds = clustering.labels[counted.rows], counted.holds
    totals, found = np.bincount(holds.indices, minlength=holds.shape[1]), []
    for cluster in range(clustering.k):
        own = np.flatnonzero(labels == cluster)
        texts = holds[own]
        n_with = np.bincount(texts.indices, minlength=holds.shape[1])
        best = _distinctive(n_with, totals, len(own), len(labels))
        rows = counted.rows[own[texts[:, best].getnnz(axis=1) > 0]]
        nearest = clustering.kept[rows[np.argsort(clustering.distances[rows], kind="stable")[: 10 * N_TEXTS]]]
        typical = dict.fromkeys(as_text(take(clustering.table.cells(counted.column), nearest)).to_pylist())
        shown = [text if len(text) <= SHOWN_LENGTH else f"{text[:SHOWN_LENGTH]}…" for text in list(typical)[:N_TEXTS]]
        found.append(Wording([counted.words[word] for word in best], shown))
    return found


def _distinctive(n_with: Indexes, totals: Indexes, size: int, n_texts: int) -> Indexes:
    if not 0 < size < n_texts:
        return np.empty(0, np.intp)
    inside, outside, overall = n_with / size, (totals - n_with + 0.5) / (n_texts - size + 0.5), totals / n_texts
    # Dunning's (1993) likelihood ratio, since most words are too rare for a normal approximation.
    expected = size * overall
    with np.errstate(divide="ignore", invalid="ignore"):
        evidence = 2 * (_gain(n_with, expected) + _gain(totals - n_with, totals - expected))
        scores = np.where((inside > outside) & (evidence >= MIN_Z**2), inside * np.log(inside / outside), 0)
    return np.argsort(-scores, kind="stable")[: min(N_WORDS, np.count_nonzero(scores))]


def _gain(seen: Indexes, expected: Any) -> Any:
    return np.where(seen > 0, seen * np.log(seen / expected), 0)
