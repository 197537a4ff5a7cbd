"""Text with separators, to a grid of cells."""

import csv
import io
import re
from array import array
from collections.abc import Iterator
from statistics import multimode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lloydlab.errors import BadInput
from lloydlab.formatting import counted
from lloydlab.settings.reading import ReadOptions
from lloydlab.tables.cells import Cells, bytes_of, from_numpy, take
from lloydlab.tables.metadata import Reading
from lloydlab.tables.parse.numbers import marks_of
from lloydlab.tables.read.encoding import Text, doubts_about
from lloydlab.tables.read.fixed_width import unpadder
from lloydlab.tables.read.grid import AS_ASKED, Grid, NoRows
from lloydlab.tables.read.header import N_HEAD_ROWS, Row, find_start
from lloydlab.tables.read.limits import Limits
from lloydlab.tables.read.separator import find_separator
from lloydlab.tables.read.splitting import split

_NO_SEPARATOR = "\x1f"
_MAX_LINE = 1 << 23
_OTHER_FORMATS = {
    "a PDF": "%PDF-",
    "HTML or XML": r"(?i)<(!doctype|html|\?xml|table)",
    "JSON": r'[\[\s]*\{\s*"|\[\s*\[',
}
csv.field_size_limit(max(csv.field_size_limit(), 8 * _MAX_LINE))


def read_delimited(text: Text, options: ReadOptions, limits: Limits) -> Grid:
    lines = _first_lines(text, options)
    _refuse_other_formats("".join(lines)[:4096])
    separator = find_separator(lines) if options.separator is None else options.separator
    for line in lines if separator else []:
        if line.count(separator) > limits.max_columns:  # Count before splitting, which takes eight bytes a cell.
            limits.check_columns(re.sub(r'"[^"]*"| (?= )', "", line[: 1 << 22]).count(separator) - 1)
    rewrite, delimiter = unpadder(lines, separator)
    if rewrite:
        text = text.rewritten(rewrite)
        lines = _first_lines(text, options)
    head = list(csv.reader(lines, delimiter=delimiter or _NO_SEPARATOR))

    start = find_start(head, options)
    headers = start.headers(head)
    body = [row for row in head[start.n_above :] if any(row)]
    if not body:
        raise NoRows
    width = min(multimode(map(len, body)), key=lambda width: abs(width - len(headers)))
    if headers and _has_row_names(headers, body):
        headers.insert(0, "")
    elif len(headers) == width + 1 and headers[0] == "#" and headers[-1]:
        del headers[0]  # NumPy writes its header as a comment.
    reading = Reading("text", separator=separator, encoding=text.encoding, header_row=start.header_row)
    grid = Grid(reading, headers, options)
    read_body(grid, text, delimiter or _NO_SEPARATOR, start.leave_out_above(head, grid), width, limits)
    grid.warnings += doubts_about(text, "".join(lines)) if options.encoding is None else []
    _warn_of_open_quotes(grid, delimiter or _NO_SEPARATOR)
    return grid


def _first_lines(text: Text, options: ReadOptions) -> list[str]:
    """Enough to find the table in: fewer lines where they are long."""
    file, n_skipped = text.open(), options.header_row or 0
    lines, size = list[str](), 0
    for line in iter(lambda: file.readline(_MAX_LINE), ""):
        lines.append(line)
        size += len(line)
        n_skipped += line.startswith("!") and len(lines) < 10_000  # Settings can outnumber the lines searched.
        if len(lines) >= n_skipped + N_HEAD_ROWS:
            break
        if size >= _MAX_LINE or (size > 1 << 19 and len(lines) > n_skipped + 12):
            break
    return lines


def _refuse_other_formats(start: str) -> None:
    if len(re.findall(r"[\x00-\x08]", start)) > 1 + len(start) // 200:
        raise BadInput("The file is not a table: it holds binary data. Save it as CSV or xlsx, or set its encoding.")
    for name, pattern in _OTHER_FORMATS.items():
        if re.match(pattern, start.lstrip()):
            raise BadInput(f"The file is {name}, not a table. Save the table as CSV, xlsx or Parquet.")


def _has_row_names(headers: Row, body: list[Row]) -> bool:
    """R writes no name above its row names, so that its header is one cell short."""
    longer = [row for row in body if len(row) == len(headers) + 1]
    return len(longer) > 0.8 * len(body) and any(row[-1].strip() for row in longer)


def read_body(grid: Grid, text: Text, delimiter: str, above: set[int], width: int, limits: Limits) -> None:
    """Give the grid its columns. `above` are the lines at the top that are not rows."""
    odd = _OddLines(grid, delimiter, above, max(width, len(grid.headers)))
    table = split(_within_limits(text.utf8(), odd.n_columns, limits), delimiter, width, odd.add)
    n_lines = len(table) + len(odd.lines)
    lines = np.delete(np.arange(1, n_lines + 1, dtype=np.int32), np.array(odd.lines, np.intp) - 1)
    is_above = np.isin(lines[: max(above, default=0)], list(above))
    n_skipped = np.count_nonzero(is_above)
    if is_above[:n_skipped].all():
        table, grid.lines = table.slice(n_skipped), lines[n_skipped:]
    else:  # A line among them was put back.
        rows = np.delete(np.arange(len(lines)), np.flatnonzero(is_above))
        table, grid.lines = table.take(from_numpy(rows)), lines[rows]
    blank = pa.chunked_array([pa.nulls(len(grid.lines), pa.string())]) if odd.n_columns > width else None
    grid.columns = table.columns + [blank] * (odd.n_columns - width)
    grid.headers += [""] * (odd.n_columns - len(grid.headers))
    del table, lines
    odd.place()


def _within_limits(pieces: Iterator[bytes], width: int, limits: Limits) -> Iterator[bytes]:
    """An empty line takes one byte in the file, but a whole row in the table. So count lines before Arrow sees them."""
    n_bytes = n_lines = 0
    for piece in pieces:
        codes = np.frombuffer(piece, np.uint8)
        n_bytes += len(piece)
        n_lines += max((int(np.count_nonzero(codes == end)) for end in b"\r\n" if end in piece), default=0)
        limits.check_shape(n_lines, width)
        if n_lines * width > 16 * n_bytes + 20_000_000:
            raise BadInput(f"The table has {width:,} columns, but most of its lines are empty or short. Delete them.")
        yield piece


class _OddLines:
    """Lines with too few or too many cells. They are mended as text where that is safe, for Arrow to split again."""

    def __init__(self, grid: Grid, delimiter: str, above: set[int], n_columns: int) -> None:
        self.grid, self.delimiter, self.above, self.n_columns = grid, delimiter, above, n_columns
        self.lines, self.mended_lines, self.short_lines, self.long_lines = (array("i") for _ in range(4))
        self.mended = io.StringIO(newline="")
        self.writer = csv.writer(self.mended, delimiter=delimiter)

    def add(self, odd: pyarrow.csv.InvalidRow) -> None:
        self.lines.append(odd.number)
        if odd.number in self.above:
            return
        row = next(csv.reader([odd.text], delimiter=self.delimiter))
        is_kept, last = odd.number in self.grid.keep_lines, self.n_columns - 1
        if odd.number in self.grid.skip_lines:
            self.grid.record(odd.number, row, AS_ASKED)
            return
        if is_kept:
            row[last:] = [self.delimiter.join(row[last:]).rstrip(self.delimiter)] * (len(row) > last)
        if any(cell.strip() for cell in row[self.n_columns :]):
            # Doubled tabs may be padding. Otherwise nothing says which cell is the extra one.
            filled = [cell for cell in row if cell.strip()]
            if self.delimiter != "\t" or len(filled) != self.n_columns:
                self.long_lines.append(odd.number)
                self.grid.record(odd.number, row, f"{len(row)} cells where the table has {self.n_columns}")
                return
            row = filled
        if len(row) < min(odd.expected_columns, self.n_columns):
            if re.match(r"(#|//)(\s|[a-z])|#[A-Z][a-z]|![A-Za-z]", odd.text) and not is_kept:
                self.grid.record(odd.number, row, "a comment")
                return
            self.short_lines.append(odd.number)
        self.mended_lines.append(odd.number)
        self.writer.writerow(row[: self.n_columns] + [""] * (self.n_columns - len(row)))

    def place(self) -> None:
        grid = self.grid
        grid.short_lines = np.array(self.short_lines, np.int32)
        if self.long_lines:
            grid.warnings.append(
                f"Left out {counted(len(self.long_lines), 'line')} with more cells than the table's {self.n_columns}, "
                f"first line {self.long_lines[0]}. Put quotes around any cell that holds the separator."
            )
        if not self.mended_lines:
            return
        text = self.mended.getvalue().encode()
        self.mended.close()
        mended = split([text], self.delimiter, self.n_columns, _refuse).columns
        lines = np.concatenate([grid.lines, np.array(self.mended_lines, np.int32)])
        order = np.argsort(lines, kind="stable")
        is_in_order = not len(grid.lines) or grid.lines[-1] < self.mended_lines[0]
        for index, cells in enumerate(mended):
            joined = pa.chunked_array(grid.columns[index].chunks + cells.chunks)
            grid.columns[index] = joined if is_in_order else take(joined, order)
        grid.lines = lines[order]


def _refuse(odd: pyarrow.csv.InvalidRow) -> None:
    raise BadInput(f"A line cannot be split into {odd.expected_columns} cells: {odd.text[:60]}")


def _warn_of_open_quotes(grid: Grid, delimiter: str) -> None:
    """A quote that is never closed takes the next lines into its cell. Unlike a long note, they look like rows."""
    for column in filter(_has_line_breaks, grid.columns):
        cells = pc.utf8_rtrim(column, "\r\n")
        rows = pc.indices_nonzero(pc.match_substring_regex(cells, r"(?s)[\r\n].*\d|\d.*[\r\n]")).to_pylist()
        for row in rows[:10_000]:
            cell = cells[row].as_py()
            n_breaks = len(re.findall(r"\r\n?|\n", cell))
            parts = re.split(rf"[{re.escape(delimiter)}\r\n]+", cell[:2000])
            if cell.count(delimiter) >= 0.9 * n_breaks * (len(grid.columns) - 1) and any(map(marks_of, parts)):
                grid.warnings.append(
                    f"A quote on line {grid.lines[row]} takes the next {counted(n_breaks, 'line')} into one cell. "
                    "If they are rows, remove the quote."
                )
                return


def _has_line_breaks(cells: Cells) -> bool:
    return any(b"\n" in data or b"\r" in data for data in map(bytes_of, cells.chunks))
