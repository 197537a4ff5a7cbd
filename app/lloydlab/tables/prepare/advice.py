"""When to offer a logarithm or clipping."""

from collections.abc import Sequence
from dataclasses import dataclass

from lloydlab.formatting import listed
from lloydlab.tables.prepare.recipe import Recipe
from lloydlab.tables.table import Table

SWALLOWING_SHARE = 0.85


@dataclass(frozen=True)
class Advice:
    """A sentence, and the `log` and `clip` of the preparation that follows it."""

    text: str
    log: list[str]
    clip: bool


def advise(table: Table, recipe: Recipe, sizes: Sequence[int] = ()) -> Advice | None:
    """Offer a logarithm for long-tailed features, and clipping where one of the clusters holds nearly every row."""
    logged = [feature.name for feature in recipe.features if feature.log_unit is not None]
    is_clipped = any(feature.low is not None for feature in recipe.features)
    columns = [table.column(feature.name) for feature in recipe.features if feature.log_unit is None]
    skewed = [column for column in columns if column.skewed]
    # Around zero a logarithm would tear the bulk of the rows in two.
    to_log = [column.name for column in skewed if (column.minimum or 0) >= 0]
    share = max(sizes) / sum(sizes) if len(sizes) > 1 else 0.0
    to_clip = not is_clipped and (share >= SWALLOWING_SHARE or len(to_log) < len(skewed))
    if not to_log and not to_clip:
        return None
    causes = [f"One cluster holds {share:.0%} of the rows."] if share >= SWALLOWING_SHARE else []
    if skewed:
        causes.append(f"A few very large values dominate {listed([column.name for column in skewed])}.")
    cure = " and ".join(["a log scale"] * bool(to_log) + ["clipping the outliers"] * to_clip)
    return Advice(f"{' '.join(causes)} Try {cure}.", logged + to_log, is_clipped or to_clip)
