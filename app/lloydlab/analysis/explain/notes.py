"""Sentences on what reading, preparing and the run did."""

from collections.abc import Sequence

from lloydlab.formatting import counted
from lloydlab.tables import Changes, Recipe, Table
from lloydlab.tables.prepare.advice import advise


def notes(table: Table, recipe: Recipe, sizes: Sequence[int] = ()) -> list[str]:
    """What reading and preparing did to the table, and what might serve it better."""
    advice = advise(table, recipe, sizes)
    return [*table.summary.warnings, *changes_in_words(recipe.changes), *([advice.text] if advice else [])]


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
