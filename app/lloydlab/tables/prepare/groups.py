"""The rows of a table, grouped by a key."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lloydlab.errors import BadInput
from lloydlab.formatting import counted
from lloydlab.tables.cells import EXACT_WHOLE_NUMBERS, Flags, Floats, Indexes, copy_into, from_numpy, to_numpy
from lloydlab.tables.metadata import Rollup
from lloydlab.tables.prepare.filters import meeting, not_set_aside
from lloydlab.tables.table import Table


@dataclass(frozen=True)
class Groups:
    """The rows of a table that are rolled up, and the group of each. Groups are in the order of their keys."""

    rows: Indexes | slice
    codes: Indexes
    n: int
    memo: dict[object, Floats] = field(default_factory=dict)
    """Counts and sums, which several measures share."""

    def firsts(self, n_rows: int, has_value: Flags | None) -> Indexes:
        """Each group's first row that has a value, or else its first."""
        firsts, rows = np.zeros(self.n, np.intp), np.arange(n_rows)[self.rows]
        firsts[self.codes[::-1]] = rows[::-1]  # Of several writes to one place, the last stays.
        if has_value is not None:
            own = has_value[rows]
            firsts[self.codes[own][::-1]] = rows[own][::-1]
        return firsts


def group(table: Table, rollup: Rollup, set_aside: list[int]) -> tuple[Groups, list[str]]:
    codes, n_codes = key_codes(table, rollup.key.name)
    keep = meeting(table, rollup.filters, not_set_aside(table.n_rows, set_aside, []))
    n_blank = np.count_nonzero(keep & (codes < 0))
    keep &= codes >= 0
    if not keep.any():
        raise BadInput(f"“{rollup.key.name}” is blank in every row. Choose another column to roll up by.")
    rows = slice(None) if keep.all() else np.flatnonzero(keep)
    codes = codes[rows]
    is_used = np.zeros(n_codes, np.bool_)
    is_used[codes] = True
    codes = codes if is_used.all() else (is_used.cumsum() - 1)[codes]
    warnings = [f"Left out {counted(int(n_blank), 'row')} without a {rollup.key.name}."] if n_blank else []
    warnings += [f"Set aside {counted(len(set(set_aside)), 'row')} before rolling up."] * bool(set_aside)
    return Groups(rows, codes, int(is_used.sum())), warnings


def key_codes(table: Table, name: str) -> tuple[Indexes, int]:
    """A code for each row that rises with its value, -1 for a blank; and a number above every code.

    Numbers that a float holds exactly are compared as numbers, so 7 and 007 are one. All else is compared as text.
    """
    column = table.column(name)
    if column.minimum is None or column.maximum is None or column.n_strays or column.maximum >= EXACT_WHOLE_NUMBERS:
        codes, levels = table.level_codes(name)
    else:
        values, span = table.numbers(name), column.maximum - column.minimum
        if not column.n_missing and span < 4 * len(values):
            offsets = values - column.minimum
            if ((whole := offsets.astype(np.intp)) == offsets).all():
                return whole, int(span) + 1
        encoded = pc.dictionary_encode(from_numpy(values))
        codes, levels = copy_into([encoded.indices], np.int32, np.empty(len(values), np.int32), -1), encoded.dictionary
    ranks = np.full(len(levels) + 1, -1, np.intp)
    ranks[to_numpy(pa.chunked_array([pc.array_sort_indices(levels)]))] = np.arange(len(levels))
    return ranks[codes], len(levels)
