"""Sentences on what reading, preparing and the run did."""

from collections import Counter
from collections.abc import Sequence

from lloydlab.formatting import counted, listed, percent
from lloydlab.tables import Changes, Recipe, Table
from lloydlab.tables.prepare.auto import MIN_SHARED

SWALLOWING_SHARE = 0.85
SCALES = {
    "auto": "Scaled automatically",
    "standard": "Standardised",
    "minmax": "Scaled from 0 to 1",
    "robust": "Scaled by the quartiles",
    "none": "Not scaled",
}


def notes(table: Table, recipe: Recipe, sizes: Sequence[int] = ()) -> list[str]:
    """What reading and preparing did to the table, and what might serve it better."""
    return [*table.summary.warnings, *changes_in_words(recipe.changes), *filter(None, [advice(table, recipe, sizes)])]


def treatments(recipe: Recipe) -> dict[str, list[str]]:
    """What was done to each feature beyond scaling it by itself."""
    divisors = Counter(feature.divisor for feature in recipe.features if not feature.levels)
    found = {}
    for feature in recipe.features:
        is_shared = recipe.scale == "auto" and divisors[feature.divisor] >= MIN_SHARED
        done = {"log": feature.log_unit is not None, "clipped": feature.low is not None, "in proportion": is_shared}
        found[feature.name] = [word for word, is_done in done.items() if is_done]
    return {name: words for name, words in found.items() if words}


def preparation(recipe: Recipe) -> str:
    """The same in one sentence."""
    counts = Counter(word for words in treatments(recipe).values() for word in words)
    phrases = {"log": "on a log scale", "clipped": "clipped", "in proportion": "kept in proportion"}
    parts = [f"{counted(counts[word], 'column')} {phrase}" for word, phrase in phrases.items() if counts[word]]
    return f"{SCALES[recipe.scale]}{': ' if parts else ''}{', '.join(parts)}."


def advice(table: Table, recipe: Recipe, sizes: Sequence[int] = ()) -> str | None:
    """Where another scaling leaves long tails as they are, or nearly all rows in one cluster, point to `auto`."""
    skewed = [f.name for f in recipe.features if f.log_unit is None and f.low is None and table.column(f.name).skewed]
    causes = [f"A few very large values dominate {listed(skewed)}."] if skewed else []
    if len(sizes) > 1 and (share := max(sizes) / sum(sizes)) >= SWALLOWING_SHARE:
        causes.append(f"One cluster holds {percent(share)} of the rows.")
    return f"{' '.join(causes)} Try automatic scaling." if causes and recipe.scale != "auto" else None


def changes_in_words(changes: Changes) -> list[str]:
    """A sentence for each thing that preparing did to the table."""
    sentences = (
        (changes.n_rows_left_out, "row", "Left out {} with a blank in a feature."),
        (changes.n_filled, "blank cell", "Filled {}."),
        (changes.n_clipped, "outlying value", "Clipped {}."),
        (changes.n_unseen, "cell", "Found {} with a level that the original table did not have."),
    )
    return [sentence.format(counted(n, noun)) for n, noun, sentence in sentences if n]


STOPS = {
    None: "was still running",
    "converged": "stopped when no row changed cluster",
    "max_iter": "stopped at the iteration limit",
    "tol": "stopped when the cost fell by less than the tolerance",
    "search": "ended with the search, which found a lower cost",
}
"""What the run did, by its stop reason."""
