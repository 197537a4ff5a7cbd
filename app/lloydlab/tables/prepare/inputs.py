"""Reading a column of any table as the fitted table's was read."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from lloydlab.errors import BadInput
from lloydlab.formatting import listed
from lloydlab.tables.cells import Cells, Codes, Floats, is_text, levels_of, sample, without
from lloydlab.tables.metadata import Column, Input
from lloydlab.tables.parse.missing_codes import blanked
from lloydlab.tables.parse.numbers import parse_numbers
from lloydlab.tables.parse.scales import parse_ranks
from lloydlab.tables.parse.values import parse_as
from lloydlab.tables.table import Table

N_SAMPLED = 128
_PLAIN, _DIGIT = re.compile("[-+.0-9eE]+"), re.compile("[0-9]")


def input_of(table: Table, name: str) -> Input:
    """A column without numbers counts as a category, however many levels it has."""
    column = table.column(name)
    kind: Any = column.kind if column.kind in ("date", "vector") else "category" if column.mean is None else "number"
    marks = _marks(table.cells(name), column) if kind == "number" and not column.order else None
    return Input(name, kind, column.notation, column.order, column.missing_codes, table.is_literal, marks)


def _marks(cells: Cells, column: Column) -> str | None:
    """To judge by a sample: the signs, spaces and apostrophes that stand among the digits."""
    texts = sample(cells, N_SAMPLED) if is_text(cells) else []
    odd = set(_PLAIN.sub("", "".join(texts)))
    if odd and not column.is_decorated:
        odd = set(_PLAIN.sub("", "".join(text.strip() for text in texts if _DIGIT.search(text))))
    if not odd and not column.is_decorated and column.notation != ",":
        return None
    return "".join(sorted(mark for mark in odd if mark in "%'’" or unicodedata.category(mark) in ("Sc", "Zs")))


def require_columns(table: Table, names: Iterable[str]) -> None:
    present = set(table.names)
    if missing := [name for name in dict.fromkeys(names) if name not in present]:
        noun = "column" if len(missing) == 1 else "columns"
        raise BadInput(f"The table lacks the {noun} {listed(missing, 8)}. It has {listed(table.names, 12)}.")


def is_read_alike(column: Column, fitted: Input) -> bool:
    """Whether a column's codes for missing and decorated numbers count as they did in the fitted table."""
    own, codes = set(column.missing_codes), set(fitted.missing_codes)
    return (own == codes if column.found_codes else own >= codes) and not (fitted.is_literal and column.is_decorated)


def numbers_of(table: Table, fitted: Input) -> Floats:
    """A few new rows may not show their kind, notation or codes. Then they are read as the fitted table was."""
    column, is_date = table.column(fitted.name), fitted.kind == "date"
    if column.kind == "empty":
        return np.full(table.n_rows, np.nan)
    is_in_doubt = column.guessed and fitted.notation not in (None, column.notation)
    is_same_kind = column.mean is not None and (column.kind == "date") == is_date and column.order == fitted.order
    if is_same_kind and not is_in_doubt and is_read_alike(column, fitted):
        return table.numbers(fitted.name)
    cells, codes = _cells(table, fitted)
    if cells.null_count == len(cells):
        return np.full(table.n_rows, np.nan)
    if fitted.order:
        return parse_ranks(cells, fitted.order).values
    notation: Any = fitted.notation if column.guessed else column.notation if is_same_kind else None
    try:
        parsed = parse_as(fitted.name, cells, "date" if is_date else "number", notation)
    except BadInput:
        if not table.is_part:
            raise
        return np.full(table.n_rows, np.nan)
    if fitted.is_literal and parsed.is_decorated:
        parsed = parse_numbers(cells, notation, decorations="none") or replace(parsed, values=parsed.values * np.nan)
    return blanked(parsed, codes).values.astype(np.float64, copy=False)


def vectors_of(table: Table, name: str, width: int) -> Floats:
    column, cells = table.column(name), table.cells(name)
    if cells.null_count == len(cells):
        return np.full((table.n_rows, width), np.nan)
    vectors = table.vectors(name) if column.width else parse_as(name, cells, "vector").values.T
    if vectors.shape[1] != width:
        raise BadInput(f"“{name}” should hold {width:,} numbers a cell, but holds {vectors.shape[1]:,}.")
    return vectors


def codes_of(table: Table, fitted: Input) -> tuple[Codes, pa.Array]:
    """Each row's code, -1 for a blank, and the levels."""
    return levels_of(_cells(table, fitted)[0])


def _cells(table: Table, fitted: Input) -> tuple[Cells, list[str]]:
    """The cells, and their codes for missing: the fitted table's and the caller's, but no new guess."""
    column = table.column(fitted.name)
    codes = fitted.missing_codes + ([] if column.found_codes else column.missing_codes)
    return without(table.cells(fitted.name), codes), codes
