"""A table's cells while it is being read, with an account of the lines that are left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lloydlab.errors import BadInput
from lloydlab.settings.reading import ReadOptions
from lloydlab.tables.cells import Cells, Indexes, as_text, from_texts, is_text, take, with_nulls
from lloydlab.tables.metadata import Format, LeftOut, Reading
from lloydlab.tables.parse.numbers import marks_of
from lloydlab.tables.read.limits import Limits

MAX_LISTED = 200
EMPTY, AS_ASKED = "empty", "as asked"


class NoRows(BadInput):
    """The file holds no data. Among the parts of a folder, that is no fault."""

    def __init__(self, message: str = "The file has no rows of data. Add some under the column names.") -> None:
        super().__init__(message)


@dataclass
class Grid:
    reading: Reading
    headers: list[str]
    options: ReadOptions
    columns: list[Cells] = field(default_factory=list)
    lines: NDArray[np.integer] = field(default_factory=lambda: np.empty(0, np.int32))
    """The line that each row came from."""
    short_lines: NDArray[np.integer] = field(default_factory=lambda: np.empty(0, np.int32))
    """The lines that had too few cells."""
    left_out: list[LeftOut] = field(default_factory=list)
    n_left_out: int = 0
    warnings: list[str] = field(default_factory=list)
    lower_headers: list[str] = field(default_factory=list)
    """The lowest row of names, where several were joined."""
    categories: set[int] = field(default_factory=set)
    """The columns that the format declares to be categories."""

    @cached_property
    def keep_lines(self) -> set[int]:
        return set(self.options.keep_lines)

    @cached_property
    def skip_lines(self) -> set[int]:
        return set(self.options.skip_lines)

    def row(self, index: int) -> list[str]:
        values = (column[index].as_py() for column in self.columns)
        return ["" if value is None else str(value).strip() for value in values]

    def record(self, line: int, cells: Sequence[str], reason: str) -> None:
        """Account for a line that is not a row."""
        self.n_left_out += 1
        separator = self.reading.separator or ","
        text = separator.join(cells[:200]).strip(separator)[:200]
        if len(self.left_out) < 5 * MAX_LISTED:
            reason = AS_ASKED if line in self.skip_lines else reason if text.strip() else EMPTY
            self.left_out.append(LeftOut(line, text, reason))

    def leave_out(self, rows: Sequence[int] | Indexes, reason: str) -> list[int]:
        """Leave out these rows but for those that the caller has put back, and give the lines that went."""
        rows = np.asarray(rows, np.intp)
        rows = rows[~np.isin(self.lines[rows], self.options.keep_lines)] if len(rows) else rows
        if not len(rows):
            return []
        lines: list[int] = self.lines[rows].tolist()
        kept = np.delete(np.arange(len(self.lines)), rows)
        for row in rows[:MAX_LISTED]:
            self.record(int(self.lines[row]), [] if reason == EMPTY else self.row(row), reason)
        self.n_left_out += max(0, len(rows) - MAX_LISTED)
        if not len(kept):
            raise NoRows
        is_run = kept[-1] - kept[0] == len(kept) - 1
        for index, column in enumerate(self.columns):
            self.columns[index] = column.slice(kept[0], len(kept)) if is_run else take(column, kept)
        self.lines = self.lines[kept]
        return lines

    def transpose(self, limits: Limits) -> None:
        """Rows become columns. The first column names them, unless the table is numbers and nothing else."""
        limits.check_columns(len(self.lines))
        headers, columns, n_rows = self.headers, self.columns, len(self.lines)
        first = [text or "" for text in as_text(columns[0]).to_pylist()]
        self.headers = [""] * n_rows
        if any(headers) or not all(map(marks_of, first)):
            self.headers, corner, headers, columns = first, headers[0], headers[1:], columns[1:]
        if not columns:
            raise BadInput("The table has one column, so transposed it has no rows. Read it without transposing.")
        if len({column.type for column in columns}) > 1:
            columns = [column if is_text(column) else as_text(column) for column in columns]
        flat = pa.concat_arrays([chunk for column in columns for chunk in column.chunks])
        flat = take(pa.chunked_array([flat]), np.arange(len(flat)).reshape(-1, n_rows).T.ravel())
        self.columns = [flat.slice(start, len(columns)) for start in range(0, len(flat), len(columns))]
        if any(headers):
            self.headers.insert(0, corner)
            self.columns.insert(0, from_texts(headers))
        self.lines = np.arange(2, len(columns) + 2)
        self.lower_headers, self.categories = [], set()


def typed_grid(table: pa.Table, format: Format, options: ReadOptions) -> Grid:
    """The grid of a table that names and types its own columns."""
    columns = [_plain(column) for column in table.columns]
    return Grid(Reading(format), table.column_names, options, columns, np.arange(len(table)) + 1)


def is_list_of_numbers(kind: pa.DataType) -> bool:
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)
    return bool(is_list and (pa.types.is_floating(kind.value_type) or pa.types.is_integer(kind.value_type)))


def _plain(column: Cells) -> Cells:
    """Numbers, flags, times and lists of numbers keep their type. All else becomes plain text."""
    if is_list_of_numbers(column.type):
        return column.cast(pa.list_(column.type.value_type))
    if pa.types.is_dictionary(column.type):
        column = pa.chunked_array([chunk.dictionary_decode() for chunk in column.chunks], column.type.value_type)
    if pa.types.is_duration(column.type) or getattr(column.type, "extension_name", "").startswith("pandas."):
        column = pa.chunked_array([pa.array(column.to_pandas().astype("string"))])  # or they read as bare counts
    if (pa.types.is_primitive(column.type) and column.type != pa.null()) or pa.types.is_decimal(column.type):
        return column
    try:
        return with_nulls(column.cast(pa.string()))
    except pa.ArrowException:
        return from_texts([None if value is None else str(value) for value in column.to_pylist()])
