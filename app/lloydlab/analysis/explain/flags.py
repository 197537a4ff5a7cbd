"""Yes/no columns, which read better as a share than as a mean or a commonest value."""

import numpy as np

from lloydlab.tables import Column, Table
from lloydlab.tables.cells import Floats

YES_AND_NO = {
    "yes": "no", "y": "n", "true": "false", "t": "f", "1": "0", "1.0": "0.0",
    "ja": "nein", "oui": "non", "sí": "no", "si": "no", "sim": "não",
}  # fmt: skip
MOSTLY = 0.9


def yes_level(column: Column) -> str | None:
    """A third level, such as "No phone service", may be another way to say no."""
    levels = {level.casefold(): level for level in column.levels}
    for yes, no in YES_AND_NO.items():
        others = levels.keys() - {yes, no}
        if yes in levels and no in levels and len(column.levels) == len(levels) <= 3:
            return levels[yes] if all(level.startswith(f"{no} ") for level in others) else None
    return None


def as_flag(table: Table, name: str, *, or_count: bool = False) -> Floats | None:
    """1 for yes, 0 for no and NaN for a blank; None for another kind of column.

    With `or_count`, a count that is nearly always 0 or 1, as of teenagers at home, says whether there are any.
    """
    column = table.column(name)
    if yes := yes_level(column):
        codes, levels = table.categories(name)
        return np.array([*(level == yes for level in levels), np.nan])[codes]
    if column.kind != "number" or column.minimum != 0 or column.maximum not in range(1, 10 if or_count else 2):
        return None
    if np.count_nonzero(column.histogram) > (column.maximum or 0) + 1:
        return None
    values = table.numbers(name)
    is_count = not (values % 1 > 0).any() and np.count_nonzero(values > 1) <= (1 - MOSTLY) * len(values)
    return np.minimum(values, 1) if is_count else None
