"""Which rows stay: those that meet every condition, and have not been set aside."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lloydlab.errors import BadInput
from lloydlab.formatting import listed
from lloydlab.settings.shaping import OPS, Condition
from lloydlab.tables.cells import EXACT_WHOLE_NUMBERS, Flags, from_texts, to_flags
from lloydlab.tables.metadata import Filter, Input
from lloydlab.tables.parse.scales import parse_ranks
from lloydlab.tables.parse.values import parse_as
from lloydlab.tables.prepare.feature import is_blank
from lloydlab.tables.prepare.inputs import codes_of, input_of, numbers_of
from lloydlab.tables.table import Table

COMPARISONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
NEGATIONS = "!=", "not_in", "not_blank"


def fit_filter(table: Table, condition: Condition) -> Filter:
    """Settle whether the column is compared as numbers, dates or text, and read the values that way."""
    column, fitted = table.column(condition.column), input_of(table, condition.column)
    as_text = Filter(condition, replace(fitted, kind="category", notation=None, order=[]), [])
    if not condition.texts:
        return Filter(condition, fitted, [])
    if fitted.kind == "vector":
        raise BadInput(f"“{column.name}” holds vectors, which a filter can only test for blanks. Choose another.")
    if column.notation == "," and (text := condition.doubtful_text):
        ways = f"{text.replace('.', '')} or {text.replace('.', ',')}0"
        raise BadInput(f"“{column.name}” has decimal commas, so {text} could mean two things. Write {ways}.")
    if fitted.kind == "category" and column.levels and all(_plain(level) is not None for level in column.levels):
        fitted = replace(fitted, kind="number")  # Its levels are numbered.
    numbers = [_number(text, fitted) for text in condition.texts if fitted.kind != "category"]
    is_readable = bool(numbers) and None not in numbers
    if condition.op not in COMPARISONS:
        is_long_code = column.kind == "id" and (column.maximum or 0) >= EXACT_WHOLE_NUMBERS
        if is_long_code or (not is_readable and (column.mean is None or column.n_strays)):
            return as_text
    if is_readable:
        return Filter(condition, fitted, [number for number in numbers if number is not None])
    if fitted.kind == "category":
        raise BadInput(f"“{column.name}” holds text, which has no order for {OPS[condition.op]}. Use == or in.")
    holds = listed(fitted.order, 9) or ("dates, such as 2024-03-05" if fitted.kind == "date" else "numbers")
    unread = condition.texts[numbers.index(None)]
    raise BadInput(f"The filter compares “{column.name}” with “{unread[:60]}”, but that column holds {holds}.")


def meets(table: Table, fitted: Filter) -> Flags:
    column, op, wanted = fitted.column, fitted.condition.op, np.array(fitted.numbers)
    if column.kind == "category":
        codes, levels = codes_of(table, column)
        is_wanted = pc.is_in(pa.chunked_array([levels]), from_texts(spellings(fitted.condition)).chunk(0))
        found = np.append(to_flags(is_wanted), op.endswith("blank"))[codes]
    elif column.kind == "vector":
        found = is_blank(table.vectors(column.name))
    else:
        values = numbers_of(table, column)
        if is_by_day(fitted):
            values = np.floor(values)
        if table.cells(column.name).type == pa.float32():  # Or its 0.1 would be above ours.
            wanted = wanted.astype(np.float32)
        if op in COMPARISONS:
            return np.asarray(COMPARISONS[op](values, wanted[0]))
        found = np.isin(values, wanted) if len(wanted) else np.isnan(values)
    return ~found if op in NEGATIONS else found


def absent_values(table: Table, fitted: Filter) -> list[str]:
    """Those of a filter on text that no row has, which may be misspelt."""
    if fitted.column.kind != "category" or not fitted.condition.texts:
        return []
    levels = pa.chunked_array([codes_of(table, fitted.column)[1]])
    is_present = to_flags(pc.is_in(from_texts(fitted.condition.texts), levels))
    absent = (text for text, is_there in zip(fitted.condition.texts, is_present, strict=True) if not is_there)
    return [text for text in absent if text.lower() not in ("true", "false")]


def spellings(condition: Condition) -> list[str]:
    """Its values. Programs differ in how they write true and false."""
    flags = [text for text in condition.texts if text.lower() in ("true", "false")]
    return [*condition.texts, *(case(text) for text in flags for case in (str.lower, str.title, str.upper))]


def is_by_day(fitted: Filter) -> bool:
    """A date without a time stands for its whole day."""
    return fitted.column.kind == "date" and all(number.is_integer() for number in fitted.numbers)


def meeting(table: Table, filters: Sequence[Filter], keep: Flags) -> Flags:
    """Those of the rows in `keep` that meet them all. A filter that leaves none is refused."""
    for each in filters:
        n_before, keep = np.count_nonzero(keep), keep & meets(table, each)
        if not keep.any():
            rows = "row" if n_before == table.n_rows else f"row of the {n_before:,} that are left"
            raise BadInput(f"No {rows} meets the filter “{each.condition.sentence}”. Change it, or remove it.")
    return keep


def check_row(row: int, n_rows: int) -> None:
    if not 0 <= row < n_rows:
        raise BadInput(f"There is no row {row}. Rows count from 0 to {n_rows - 1:,}.")


def not_set_aside(n_rows: int, exclude_rows: list[int], only_rows: list[int]) -> Flags:
    for row in (end(rows) for rows in (exclude_rows, only_rows) if rows for end in (min, max)):
        check_row(row, n_rows)
    keep = np.full(n_rows, not only_rows)
    keep[only_rows] = True
    keep[exclude_rows] = False
    if not keep.any():
        raise BadInput("Every row is set aside. Put some back.")
    return keep


def _plain(text: str) -> float | None:
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    return None


def _number(text: str, column: Input) -> float | None:
    """A plain number, or else a value as the column's own cells are written."""
    cells, number = from_texts([text]), None
    if column.order:
        number = float(parse_ranks(cells, column.order).values[0])
    elif column.kind == "date" or _plain(text) is None:
        with suppress(BadInput):
            number = float(parse_as(column.name, cells, column.kind, column.notation or _usual(column)).values[0])
    if number is None or math.isnan(number):
        return None if column.kind == "date" else _plain(text)
    return number


def _usual(column: Input) -> str | None:
    return "." if column.kind == "number" else None
