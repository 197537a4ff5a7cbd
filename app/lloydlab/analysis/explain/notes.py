"""Sentences on what reading, preparing and the run did."""

from collections.abc import Sequence

from lloydlab.formatting import counted, date, listed, number, percent
from lloydlab.tables import Changes, Recipe, Table
from lloydlab.tables.metadata import Rollup
from lloydlab.tables.prepare.filters import absent_values
from lloydlab.tables.prepare.repeats import Repeats, repeats

SWALLOWING_SHARE = 0.85
HOW_TO_ROLL_UP = "To cluster one row for each, give it as --per, or per= in Python."
SCALES = {
    "auto": "Scaled automatically",
    "standard": "Standardised",
    "minmax": "Scaled from 0 to 1",
    "robust": "Scaled by the quartiles",
    "none": "Not scaled",
}


def notes(table: Table, recipe: Recipe, sizes: Sequence[int] = ()) -> list[str]:
    """What reading and preparing did to the table, and what might serve it better."""
    rollup, repeated = table.summary.rollup, repeats(table)
    found = [
        rollup and rollup_in_words(rollup, table.n_rows),
        repeated and f"{repeats_in_words(repeated, table.n_rows)} {HOW_TO_ROLL_UP}",
        *table.summary.warnings,
        *(
            f"No row has {listed(texts)} in “{f.column.name}”."
            for f in recipe.filters
            if (texts := absent_values(table, f))
        ),
        *changes_in_words(recipe.changes),
        advice(table, recipe, sizes),
    ]
    return [note for note in found if isinstance(note, str)]


def repeats_in_words(found: Repeats, n_rows: int) -> str:
    return f"“{found.column}” repeats: these {n_rows:,} rows have {found.n_values:,} different values of it."


def rollup_in_words(rollup: Rollup, n_rows: int) -> str:
    met = " and ".join(each.condition.sentence for each in rollup.filters)
    day = "" if rollup.last_day is None else f" Days since the last are counted to {date(rollup.last_day)}."
    rows = f"{counted(rollup.n_rows, 'row')}{f' where {met}' if met else ''}"
    return f"Rolled {rows} up to {n_rows:,}, one for each “{rollup.key.name}”.{day}"


def treatments(recipe: Recipe) -> dict[str, list[str]]:
    """What was done to each feature beyond scaling it by itself."""
    found = {}
    for feature in recipe.features:
        done = {
            "log": feature.log_unit is not None,
            "clipped": feature.low is not None,
            "in proportion": feature.is_in_proportion,
            f"× {number(feature.weight)}": feature.weight != 1,
        }
        found[feature.name] = [word for word, is_done in done.items() if is_done]
    return {name: words for name, words in found.items() if words}


def preparation(recipe: Recipe) -> str:
    """The same in one sentence."""
    counts = {
        "on a log scale": sum(feature.log_unit is not None for feature in recipe.features),
        "clipped": sum(feature.low is not None for feature in recipe.features),
        "kept in proportion": sum(feature.is_in_proportion for feature in recipe.features),
        "weighted": sum(feature.weight != 1 for feature in recipe.features),
    }
    parts = [f"{counted(n, 'column')} {phrase}" for phrase, n in counts.items() if n]
    by_angle = " Rows have length 1, for cosine distance." * (recipe.distance == "cosine")
    return f"{SCALES[recipe.scale]}{': ' if parts else ''}{', '.join(parts)}.{by_angle}"


def advice(table: Table, recipe: Recipe, sizes: Sequence[int] = ()) -> str | None:
    """Where another scaling leaves long tails as they are, or nearly all rows in one cluster, point to `auto`."""
    skewed = [f.name for f in recipe.features if f.log_unit is None and f.low is None and table.column(f.name).skewed]
    causes = [f"A few very large values dominate {listed(skewed)}."] if skewed else []
    if len(sizes) > 1 and (share := max(sizes) / sum(sizes)) >= SWALLOWING_SHARE:
        causes.append(f"One cluster holds {percent(share)} of the rows.")
    return (
        f"{' '.join(causes)} Try automatic scaling."
        if causes and recipe.scale != "auto" and recipe.distance != "cosine"
        else None
    )


def changes_in_words(changes: Changes) -> list[str]:
    """A sentence for each thing that preparing did to the table."""
    sentences = (
        (changes.n_set_aside, "row", "Set aside {}."),
        (changes.n_filtered, "row", "Filtered out {}."),
        (changes.n_divided_by_zero, "cell", "A division by zero left {} blank."),
        (changes.n_zero, "row", "Left out {} of zeros."),
        (changes.n_with_blanks, "row", "Left out {} with a blank in a feature."),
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
