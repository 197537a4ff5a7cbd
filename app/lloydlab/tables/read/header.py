"""Where the table starts: past titles and notes, at a row of names or straight at the data."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from lloydlab.errors import BadInput
from lloydlab.formatting import counted
from lloydlab.tables.cells import is_missing
from lloydlab.tables.parse.dates import is_date
from lloydlab.tables.parse.numbers import marks_of
from lloydlab.tables.read.grid import Grid, NoRows

Row = list[str]
N_HEAD_ROWS = 200
_N_COLUMNS_JUDGED = 60
_UNIT = re.compile(
    r"[(\[{<].*|[%$€£°].?|[kcmµn]?[gmls](/\w+)?[²³]?|k?(Hz|Pa|Wh?|J|V)|hPa|ppm|sec|min|pcs|USD|EUR|units?|years|days"
    r"|int\d*|float\d*|double|numeric|continuous"
)


@dataclass(frozen=True)
class Start:
    header_row: int
    """Counted from 1; 0 where there is none."""
    n_above: int
    """The lines above the first row of data."""

    def headers(self, head: list[Row]) -> Row:
        return list(head[self.header_row - 1]) if self.header_row else []

    def record_above(self, head: list[Row], grid: Grid) -> None:
        for line, row in enumerate(head[: self.n_above], 1):
            if line != self.header_row:
                grid.record(line, row, "units or a second header" if 0 < self.header_row < line else "above the table")


def find_start(head: list[Row], header_row: int | None) -> Start:
    """Find the header among a file's first rows, unless the caller has named it."""
    rows = [[cell.strip() for cell in row[:_N_COLUMNS_JUDGED]] for row in head]
    filled = [index for index, row in enumerate(rows) if any(row)]
    if not filled:
        raise NoRows("The file is empty. Choose one that holds a table.")
    if header_row:
        if header_row > len(head):
            raise BadInput(f"The header row is {header_row}, but the file has {counted(len(head), 'line')}.")
        return Start(header_row, header_row)

    filled = [index for index in filled if not _is_remark(rows[index])] or filled
    body = [rows[index] for index in filled if any(map(_is_value, rows[index]))] or [rows[index] for index in filled]
    numeric = _number_columns(body[len(body) // 3 :])
    width = median_high(map(_n_filled, body))
    filled = filled[_past_settings([rows[index] for index in filled], numeric, width) :]
    first = next((index for index in filled if _is_data(rows[index], numeric, width)), None)
    if first is None:
        top = next((index for index in filled if _could_name(rows[index], width)), filled[0])
        return Start(0, top) if header_row == 0 else Start(top + 1, top + 1)
    if header_row == 0:
        return Start(0, first)

    above = [index for index in filled if index < first and _could_name(rows[index], width)]
    fullest = max((_n_filled(rows[index]) for index in above), default=0)
    is_apart = fullest < max(_n_filled(rows[first]) - 1, 1) or not any(rows[first - 1])
    if is_apart and _is_header_of_numbers(rows[first], [rows[index] for index in filled if index > first], numeric):
        return Start(first + 1, first + 1)
    if not above:
        return Start(0, next(index for index in filled if index == first or _is_blank_row(rows, index, first, numeric)))

    # The header is the full row nearest the data, unless that is a row of units, or of data without its numbers.
    # Over a single number column, one word may be a stray. Keeping it as a row is the safer mistake: that warns.
    full = [index for index in above if _n_filled(rows[index]) >= fullest - (not rows[index][0])]
    header = full.pop()
    while full and (not _names_columns(rows[header], numeric) or (len(numeric) == 1 and full[-1] == header - 1)):
        header = full.pop()
    start = header + 1
    while start < first and (_is_remark(rows[start]) or _is_units(rows[start], numeric)):
        start += 1
    return Start(header + 1, start)


def _n_filled(row: Row) -> int:
    return sum(map(bool, row))


def _past_settings(rows: list[Row], numeric: list[int], width: int) -> int:
    """Instruments write lines such as "Runs, 12" first. They end at a full row of names, if no row of data is above."""
    for index, row in enumerate(rows[:-1]):
        are_values = list(map(_is_value, _present(row, numeric)))
        if _n_filled(row) >= width and len(are_values) == len(numeric):
            if all(are_values):
                break
            if len(numeric) > 1 and not any(are_values) and _names_columns(row, numeric):
                return index if any(_is_data(other, numeric, width) for other in rows[:index]) else 0
    return 0


def _is_blank_row(rows: list[Row], index: int, first: int, numeric: list[int]) -> bool:
    """Whether a line just above the first numbers has only marks for missing, and so is a row and not a title."""
    return all(
        len(row) == len(rows[first]) and _n_filled(row) > 1 and not _present(row, numeric) for row in rows[index:first]
    )


def _names_columns(row: Row, numeric: list[int]) -> bool:
    cells = _present(row, numeric)
    n_units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
    return 2 * len(set(cells)) > len(numeric) and 2 * n_units < len(cells)


def _is_value(cell: str) -> bool:
    return bool(marks_of(cell)) or is_date(cell)


def _is_remark(row: Row) -> bool:
    """A comment, or a rule drawn with dashes."""
    cells = list(filter(None, row))
    is_rule = bool(cells) and not "".join(cells).strip("-=_+:") and (len(row) > 1 or len(cells[0]) > 2)
    return is_rule or (len(cells) == 1 and cells[0].startswith(("# ", "// ", "% ")))


def _number_columns(rows: list[Row]) -> list[int]:
    numeric = []
    for column in range(max(map(len, rows))):
        cells = [row[column] for row in rows[:40] if column < len(row) and not is_missing(row[column])]
        if 2 * sum(map(_is_value, cells)) > len(cells):
            numeric.append(column)
    return numeric


def _present(row: Row, columns: list[int]) -> Row:
    return [row[column] for column in columns if column < len(row) and not is_missing(row[column])]


def _is_data(row: Row, numeric: list[int], width: int) -> bool:
    """Some values where the table has them, and not a short line such as "Updated, 2024-03-05"."""
    cells = _present(row, numeric)
    n_values, n_filled = sum(map(_is_value, cells)), _n_filled(row)
    is_whole = 2 * n_filled > width or (n_values == n_filled and len(row) >= width)
    return n_values > 0 and is_whole


def _could_name(row: Row, width: int) -> bool:
    """Two names at least; or one, over a single column or beside R's row names."""
    is_enough = _n_filled(row) > 1 or width == 1 or (width == 2 and (len(row) == 1 or not row[0]))
    return is_enough and 2 * _n_filled(row) >= width and not all(map(is_missing, row[width > 1 :] or row))


def _is_units(row: Row, numeric: list[int]) -> bool:
    """Words over the numbers. One word alone could be a stray in the first row, unless the labels are blank too."""
    cells = _present(row, numeric)
    if not cells or any(map(_is_value, cells)):
        return False
    return len(cells) > 1 or not row[0] or bool(_UNIT.fullmatch(cells[0]))


def _is_header_of_numbers(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """Years, dates, wavelengths or 0, 1, 2 as names: a regular series that the rows below do not go on with."""
    cells = _present(row, numeric)
    if not below:
        return False
    values = list(filter(_is_value, cells))
    if len(values) < len(cells):  # Some columns of numbers have a word above them.
        is_named = not _is_value(cells[0]) or 2 * len(values) <= len(cells) or _is_series(values)
        return is_named and len(set(values)) == len(values)
    if all(map(is_date, cells)):
        return not any(is_date(cell) for other in below[:5] for cell in _present(other, numeric))
    others = [_present(other, numeric) for other in below[:20]]
    if not _is_series(cells) or 2 * sum(map(_is_series, others)) >= len(others):
        return False
    is_years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells)
    if is_years:
        return not all(re.fullmatch(r"(1[89]|2[01])\d\d", cell) for other in others for cell in other)
    has_fractions = any(not cell.lstrip("-").isdigit() for other in others for cell in other)
    return len(cells) >= 5 or (cells[0] in "01" and cells[1] in "12" and has_fractions)


def _is_series(cells: Row) -> bool:
    if len(cells) < 2 or not all(re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", cell) for cell in cells):
        return False
    steps = {round(float(right) - float(left), 6) for left, right in pairwise(cells)}
    if all(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells):
        return min(steps) > 0 or max(steps) < 0
    return min(steps) > 0 and (len(steps) == 1 or len(cells) >= 12)
