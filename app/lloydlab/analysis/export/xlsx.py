"""The rows with their clusters as an Excel workbook, streamed.

XlsxWriter makes the workbook and its header row. It needs a Python call for each cell and sends nothing before the
last, so Arrow writes the other rows into its sheet, a block at a time. That is about ten times as fast.
"""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
import pyarrow.compute as pc

from lloydlab.analysis.clustering import Labelled
from lloydlab.analysis.export.columns import Pipe, blocks, joined, sheet
from lloydlab.errors import OverLimit
from lloydlab.tables import Column
from lloydlab.tables.cells import Cells, as_typed, bytes_of, from_numpy, is_text

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_575, 16_384, 32_767
DAY_OF_1970 = 25_569
_SHEET = "xl/worksheets/sheet1.xml"
_DATE_STYLE, _TIME_STYLE = 2, 3  # XlsxWriter numbers styles in order of first use, and the header's comes first.
_UNWRITABLE = "[\x00-\x08\x0b-\x1f\ufffe\uffff]|_x[0-9a-fA-F]{4}_"


class Share(float):
    """Shown as a percentage."""


class Day(float):
    """Days since 1970, shown as a date."""


Cell = str | float | None


class Sheet(NamedTuple):
    name: str
    header: list[str]
    rows: list[list[Cell]]


def rows_xlsx(labelled: Labelled, sheets: Sequence[Sheet] = ()) -> Iterator[bytes]:
    """Plain numbers become numbers, and dates become dates. All else stays as it was typed, and is never a formula."""
    headers, columns = sheet(labelled)
    longest = max([pc.max(pc.utf8_length(cells)).as_py() or 0 for cells in columns if is_text(cells)], default=0)
    for what, n, limit in (
        ("rows", labelled.table.n_rows, MAX_ROWS),
        ("columns", len(columns), MAX_COLUMNS),
        ("characters in a cell", longest, MAX_CHARACTERS),
    ):
        if n > limit:
            raise OverLimit(f"The table has {n:,} {what}, but Excel takes {limit:,}. Export it as CSV.")
    described = dict(enumerate(labelled.table.summary.columns))
    marks = [_mark_of_plain_numbers(described.get(index), cells) for index, cells in enumerate(columns)]
    days = {
        index: pa.chunked_array([from_numpy(labelled.table.numbers(column.name))])
        for index, column in described.items()
        if _holds_plain_dates(column, columns[index])
    }
    return _streamed(_without_rows(headers, sheets), columns, marks, days)


def _holds_plain_dates(column: Column, cells: Cells) -> bool:
    """Not where the month is a guess, nor where a time zone would be lost."""
    if column.kind != "date" or not is_text(cells) or column.notation == "unix" or column.guessed:
        return False
    return not pc.any(pc.match_substring_regex(cells, r"(?i):\d\d.*(z|utc|[+-][\d:]+)\s*$")).as_py()


def _mark_of_plain_numbers(column: Column | None, cells: Cells) -> str | None:
    """The decimal mark of a column of text whose numbers lose nothing, such as a unit or a leading zero, as numbers."""
    if column is None or not is_text(cells) or column.kind == "text" or column.is_decorated:
        return None
    if column.kind == "date" and column.notation != "unix":
        return None
    mark = "," if column.notation == "," else "."
    n_values = len(cells) - (cells.null_count if column.mean is None else column.n_missing)
    return mark if (pc.sum(_is_plain(cells, mark)).as_py() or 0) >= n_values else None


def _is_plain(text: Cells, mark: str) -> Cells:
    return pc.match_substring_regex(text, rf"^ *-?(0|[1-9][0-9]{{0,14}})([{mark}][0-9]+)?([eE][+-]?[0-9]{{1,2}})? *$")


def _without_rows(headers: list[str], sheets: Sequence[Sheet]) -> ZipFile:
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        page, bold = book.add_worksheet("Clusters"), book.add_format({"bold": True})
        page.freeze_panes(1, 0)
        for index, header in enumerate(headers):
            page.write_string(0, index, header, bold)
            page.set_column(index, index, min(max(len(header) + 2, 12), 40))
        for index, pattern in enumerate(["yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"]):  # Kept as styles; the row is dropped.
            page.write_blank(1, index, None, book.add_format({"num_format": pattern}))
        for each in sheets:
            _add_sheet(book, each)
    return ZipFile(file)


def _add_sheet(book: Any, sheet: Sheet) -> None:
    page = book.add_worksheet(sheet.name)
    patterns = {Share: "0.0%", Day: "yyyy-mm-dd", int: "#,##0", float: "#,##0.0##", str: "General"}
    styles = {
        kind: book.add_format({"num_format": own, "text_wrap": kind is str, "valign": "top"})
        for kind, own in patterns.items()
    }
    heading = book.add_format({"bold": True, "text_wrap": True, "bottom": 1})
    page.freeze_panes(1, 0)
    for index, (header, *cells) in enumerate(zip(sheet.header, *sheet.rows, strict=True)):
        longest = max([min(len(header), 22), *(len(cell) for cell in cells if isinstance(cell, str))])
        page.set_column(index, index, min(max(longest + 2, 12), 100 if len(sheet.header) == 2 else 60))
        page.write_string(0, index, header, heading)
        for row, cell in enumerate(cells, 1):
            if isinstance(cell, str):
                page.write_string(row, index, cell, styles[str])
            elif cell is not None:
                page.write_number(row, index, cell + DAY_OF_1970 * isinstance(cell, Day), styles[type(cell)])


def _streamed(empty: ZipFile, columns: list[Cells], marks: list[str | None], days: dict[int, Cells]) -> Iterator[bytes]:
    head, tail = re.split(rb'<row r="2".*</row>', re.sub(rb"<dimension [^>]*>", b"", empty.read(_SHEET)))
    is_huge = sum(5 * cells.nbytes + 70 * len(cells) for cells in columns) >= 1 << 31
    with ZipFile(pipe := Pipe(), "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in empty.namelist():
            if name != _SHEET:
                book.writestr(name, empty.read(name))
        with book.open(_SHEET, "w", force_zip64=is_huge) as page:
            page.write(head)
            for block in blocks([*columns, *days.values()]):
                own = dict(zip(days, block[len(columns) :], strict=True))
                cells = [_cells(block[j], mark, own.get(j)).fill_null("<c/>") for j, mark in enumerate(marks)]
                page.write(bytes_of(joined(["<row>", *cells, "</row>"])))
                yield pipe.drain()
            page.write(tail)
    yield pipe.drain()


def _cells(values: pa.Array, mark: str | None, days: pa.Array | None) -> pa.Array:
    """Each value as a cell of SpreadsheetML: a number where Excel can hold it as one, and otherwise text."""
    text, kind, opening = as_typed(values), values.type, "<c>"
    if pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and kind.tz is None):
        days = pc.divide(values.cast(pa.timestamp("ms"), safe=False).cast(pa.int64()).cast(pa.float64()), 86_400_000)
    if days is not None:
        days = pc.add(days, DAY_OF_1970)
        # Excel's calendar is right from March 1900.
        is_number, digits = pc.greater(days, 60).fill_null(False), days.cast(pa.string())
        opening = f'<c s="{_DATE_STYLE if pc.all(pc.equal(days, pc.floor(days))).as_py() else _TIME_STYLE}">'
    elif mark:
        is_number, digits = _is_plain(text, mark), pc.replace_substring(pc.ascii_trim(text, " "), ",", ".")
    elif pa.types.is_floating(kind):
        is_number, digits = pc.is_finite(values), text
    elif pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        is_number, digits = _is_plain(text, "."), text
    elif pa.types.is_boolean(kind):
        is_number, digits, opening = values.is_valid(), values.cast(pa.int8()).cast(pa.string()), '<c t="b">'
    else:
        return _text_cells(text)
    numbers = pc.binary_join_element_wise(f"{opening}<v>", digits, "</v></c>", "")
    return numbers if pc.all(is_number).as_py() else pc.if_else(is_number, numbers, _text_cells(text))


def _text_cells(text: pa.Array) -> pa.Array:
    if pc.any(pc.match_substring_regex(text, _UNWRITABLE)).as_py():
        escaped = [cell and re.sub(_UNWRITABLE, _escaped, cell) for cell in text.to_pylist()]
        text = pa.array(escaped, pa.string())
    for character, entity in ("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"):
        text = pc.replace_substring(text, character, entity)
    return pc.binary_join_element_wise('<c t="inlineStr"><is><t xml:space="preserve">', text, "</t></is></c>", "")


def _escaped(found: re.Match[str]) -> str:
    return f"_x{ord(found[0][0]):04X}_{found[0][1:]}"
