"""A table of columns that were worked out, not read."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from lloydlab.errors import BadInput
from lloydlab.tables.cells import Cells, Floats, from_days, from_numpy
from lloydlab.tables.metadata import Column, Summary
from lloydlab.tables.parse.column_kinds import Source, describe
from lloydlab.tables.parse.numbers import LARGEST, Parsed
from lloydlab.tables.table import Table

N_DIGITS = 12


@dataclass(frozen=True)
class Made:
    column: Column
    cells: Cells
    numbers: Floats | None


def made_numbers(name: str, origin: str, values: Floats, is_date: bool = False) -> Made:
    """Its cells are rounded, so that a sum of prices does not read 35.900000000000006."""
    values = np.where(np.abs(values) < LARGEST, values, np.nan)
    cells = pa.chunked_array([from_days(values) if is_date else from_numpy(_rounded(values))])
    source = Source(name, name, False, cells, "date" if is_date else "number", [])
    column = describe(source, Parsed(values, is_date=is_date)).column
    return Made(replace(column, origin=origin), cells, None if column.mean is None else values)


def made_table(made: list[Made], like: Summary) -> Table:
    names = [each.column.name for each in made]
    for name in (name for index, name in enumerate(names) if name in names[:index]):
        raise BadInput(f"Two columns would be named “{name[:60]}”. Give one of them another name.")
    summary = replace(like, n_rows=len(made[0].cells), columns=[each.column for each in made])
    numbers = [each.numbers for each in made if each.numbers is not None]
    return Table(summary, pa.table([each.cells for each in made], names), numbers)


def _rounded(values: Floats) -> Floats:
    if (values == np.rint(values)).all():
        return values
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 10.0 ** np.clip(N_DIGITS - 1 - np.floor(np.log10(np.abs(values))), 0, 22)
    return np.asarray(np.where(scale < 1e22, np.rint(values * scale) / scale, values))
