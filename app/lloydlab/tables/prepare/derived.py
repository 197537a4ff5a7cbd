"""Columns that are worked out from others: sums, means, ratios, shares, and years since."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lloydlab.errors import BadInput
from lloydlab.formatting import listed
from lloydlab.settings.shaping import Derived
from lloydlab.tables.cells import Flags, Floats
from lloydlab.tables.metadata import Input
from lloydlab.tables.prepare.inputs import input_of, numbers_of
from lloydlab.tables.prepare.made import made_numbers, made_table
from lloydlab.tables.table import Table

DAYS_A_YEAR = 365.25
YEARS = 1000, 3000


@dataclass(frozen=True)
class Derivation:
    asked: Derived
    inputs: list[Input]

    @property
    def origins(self) -> list[str]:
        """How each of its columns is worked out, in words."""
        how, columns = self.asked.how, self.asked.columns
        if how == "shares":
            return [f"“{column}” as a share of the sum of {listed(columns, 8)}" for column in columns]
        if how == "ratio":
            return [f"“{columns[0]}” divided by “{columns[1]}”"]
        if how == "years_since":
            return [f"the years from “{columns[0]}” to {self.asked.as_of}"]
        return [f"the {how} of {listed(columns, 30)}"]

    @property
    def until(self) -> int:
        """Where `years_since` counts to: a day since 1970 for a date, and otherwise a year."""
        day = self.asked.as_of or datetime.date.min
        return (day - datetime.date(1970, 1, 1)).days if self.inputs[0].kind == "date" else day.year


def fit_derived(table: Table, asked: Sequence[Derived]) -> tuple[list[Derivation], Table]:
    """The derivations, and the table with their columns. Each may use the columns of those before it."""
    fitted = []
    for each in asked:
        for column in map(table.column, each.columns):
            is_year = YEARS[0] <= (column.mean or 0) <= YEARS[1]
            if each.how == "years_since" and column.kind != "date" and not is_year:
                raise BadInput(f"“{column.name}” holds neither dates nor years such as 1987. Choose another column.")
            if each.how != "years_since" and (column.mean is None or column.kind == "date"):
                raise BadInput(f"“{column.name}” is not a column of numbers, so it has no {each.how}. Leave it out.")
        for name in set(each.names) & set(table.names):
            raise BadInput(f"The table has a column “{name[:60]}” already. Give the new one another name.")
        fitted.append(Derivation(each, [input_of(table, name) for name in each.columns]))
        table = with_derived(table, fitted[-1:])
    return fitted, table


def with_derived(table: Table, derivations: Sequence[Derivation]) -> Table:
    for each in derivations:
        above, below = _fraction(table, each)
        with np.errstate(all="ignore"):
            quotients = [values / np.where(below == 0, np.nan, below) for values in above]
        made = list(map(made_numbers, each.asked.names, each.origins, quotients))
        table = table.with_columns(made_table(made, table.summary))
    return table


def n_divided_by_zero(table: Table, derivations: Sequence[Derivation], keep: Flags) -> int:
    fractions = (_fraction(table, each) for each in derivations if each.asked.how in ("ratio", "shares"))
    return sum(int((keep & (below == 0) & ~np.isnan(values)).sum()) for above, below in fractions for values in above)


def _fraction(table: Table, derivation: Derivation) -> tuple[list[Floats], Floats | float]:
    """Each new column's numerator, and their denominator. A sum skips blanks, and is blank if all its terms are."""
    how, columns = derivation.asked.how, [numbers_of(table, each) for each in derivation.inputs]
    if how == "ratio":
        return columns[:1], columns[1]
    if how == "years_since":
        return [derivation.until - columns[0]], DAYS_A_YEAR if derivation.inputs[0].kind == "date" else 1.0
    total, n_present = np.zeros(table.n_rows), np.zeros(table.n_rows)
    for values in columns:
        is_present = ~np.isnan(values)
        np.add(total, values, out=total, where=is_present)
        n_present += is_present
    if how == "shares":
        return columns, total
    return [total], n_present if how == "mean" else n_present.clip(max=1)
