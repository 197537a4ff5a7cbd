"""One sheet of a workbook, to a grid of cells."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from lloydlab.errors import BadInput
from lloydlab.formatting import listed
from lloydlab.settings.reading import Mark, ReadOptions
from lloydlab.tables.cells import Cells, from_numpy, from_texts
from lloydlab.tables.metadata import Reading
from lloydlab.tables.parse.numbers import marks_of
from lloydlab.tables.read.grid import Grid
from lloydlab.tables.read.header import N_HEAD_ROWS, find_start
from lloydlab.tables.read.limits import Limits
from lloydlab.tables.read.zero_padding import padded_cells


def read_workbook(file: BinaryIO, options: ReadOptions, limits: Limits) -> Grid:
    try:
        book = CalamineWorkbook.from_filelike(file)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if options.sheet is not None and options.sheet not in names:
            raise BadInput(f"No sheet is called “{options.sheet}”. Choose one of {listed(names, 10)}.")
        name, rows = _first_table(book, [options.sheet] if options.sheet else visible or names)
    except CalamineError as error:
        raise BadInput(f"The file is not a workbook that can be opened ({error}). Save it again as xlsx.") from None

    for row, column, width in padded_cells(file, name):
        with suppress(IndexError):  # A format may reach beyond the values.
            if isinstance(value := rows[row][column], float) and value.is_integer():
                rows[row][column] = f"{value:0{width}.0f}"
    head = [[_text(value) for value in row] for row in rows[: N_HEAD_ROWS + (options.header_row or 0)]]
    start = find_start(head, options)
    limits.check_shape(len(rows), len(rows[0]))
    reading = Reading("workbook", header_row=start.header_row, sheet=name, sheets=names)
    grid = Grid(reading, start.headers(head) or [""] * len(rows[0]), options)
    above = start.leave_out_above(head, grid)
    grid.lines = np.array([line for line in range(1, len(rows) + 1) if line not in above], np.int32)
    body = (rows[line - 1] for line in grid.lines.tolist())
    grid.columns = [_column(values, options.decimal) for values in zip(*body, strict=True)]
    if options.sheet is None and len(visible) > 1:
        grid.warnings.append(f"Read the sheet “{name}”, one of {len(visible)}. Choose a sheet to read another.")
    return grid


def _first_table(book: CalamineWorkbook, names: list[str]) -> tuple[str, list[list[Any]]]:
    """The first sheet that is more than a cover, or else the one with the most numbers."""
    best: tuple[int, str, list[list[Any]]] = (-1, "", [])
    for name in names:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        n_rows = sum(any(marks_of(_text(value)) for value in row[:60]) for row in rows[:N_HEAD_ROWS])
        if n_rows > best[0]:
            best = (n_rows, name, rows)
        if n_rows >= 5:
            break
    return best[1:]


def _text(value: object, mark: Mark = ".") -> str:
    if isinstance(value, datetime.timedelta) and value.days > 0:
        return f"{24 * value.days + value.seconds // 3600}:{str(value).split(':', 1)[1]}"
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0").replace(".", mark)
    # A stored 1.234 must not pass for 1,234 among numbers that were typed as text.
    return text + "0" if mark in text and len(marks_of(text)) == 2 else text


def _column(values: Sequence[Any], mark: Mark | None) -> Cells:
    """Values of one type keep it. A mixed column becomes text, in the notation of the cells that were typed as text."""
    types = {type(value) for value in values if value != ""}
    if types and types <= {int, float}:
        return pa.chunked_array([from_numpy(np.array([np.nan if value == "" else value for value in values], float))])
    if types == {datetime.date, datetime.datetime}:  # calamine gives a midnight as a date.
        midnight, types = datetime.time(), {datetime.datetime}
        values = [datetime.datetime.combine(each, midnight) if type(each) is datetime.date else each for each in values]
    if types in ({bool}, {datetime.date}, {datetime.datetime}):
        return pa.chunked_array([pa.array([None if value == "" else value for value in values])])
    if mark is None and float in types:
        mark = "," if any(isinstance(value, str) and marks_of(value) == (",",) for value in values) else "."
    return from_texts([_text(value, mark or ".") for value in values])
