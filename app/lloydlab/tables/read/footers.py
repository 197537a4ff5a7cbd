"""Lines among and below the rows that are not rows: empty lines, repeated headers, notes and totals."""

import re

import numpy as np
import pyarrow.compute as pc

from lloydlab.formatting import counted
from lloydlab.tables.cells import Flags, Floats, as_text, from_texts, is_missing, is_text, to_flags
from lloydlab.tables.parse.numbers import marks_of
from lloydlab.tables.read.grid import EMPTY, Grid

_N_EDGE_ROWS = 40
_SUMS = (
    r"(?:grand |sub-? ?)?totals?|totale|totaal|totalt|sum|summe|somme|suma|gesamt\w*|insgesamt|razem"
    r"|итого|всего|合計|合计|总计"
)
_AVERAGES = r"average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio|overall|all"
_LABEL = rf"(?i)^\s*(?:.* )?(?:{_SUMS}|{_AVERAGES})(?:[ :.(].*)?$"
_NOTE = re.compile(r"(?i)[*#©†(\[]|(sources?|notes?|quelle|fuente|generated|exported|last updated|data from)\b|.*: ")


def trim(grid: Grid) -> None:
    """Leave out what shows without reading the numbers, and the columns that have neither a name nor a cell."""
    grid.leave_out(np.flatnonzero(_rows_equal_to([""] * len(grid.columns), grid)), EMPTY)
    if any(grid.headers):
        grid.leave_out(np.flatnonzero(_rows_equal_to(grid.headers, grid)), "the header again")
    grid.leave_out(range(_end_of_table(grid), len(grid.lines)), "below the table")
    if len(grid.short_lines) and len(short := np.intersect1d(grid.short_lines, grid.lines)):
        grid.warnings.append(
            f"Found {counted(len(short), 'line')} with too few cells, first line {short[0]}. The rest count as blank."
        )
    kept = [
        (header, column)
        for header, column in zip(grid.headers, grid.columns, strict=True)
        if header.strip() or any(as_text(part).null_count < len(part) for part in (column.slice(0, 8), column))
    ]
    grid.headers, grid.columns = [header for header, _ in kept], [column for _, column in kept]


def _rows_equal_to(texts: list[str], grid: Grid) -> Flags:
    equal = np.ones(len(grid.lines), np.bool_)
    # Named columns first: one of them nearly always settles it.
    for index in sorted(range(len(texts)), key=lambda index: not grid.headers[index]):
        column, text = grid.columns[index], texts[index].strip()
        if not is_text(column):
            equal &= to_flags(column.is_null()) & (not text)
        elif text:
            equal &= to_flags(pc.equal(column, from_texts([texts[index]])[0]))
        else:
            equal &= to_flags(pc.utf8_is_space(column), null=True)
        if not equal.any():
            break
    return equal


def _end_of_table(grid: Grid) -> int:
    """The row at which the notes under the table start. A last row that merely lacks its numbers is not a note."""
    n_rows = end = len(grid.lines)
    usual = grid.row(min(n_rows // 3, 100))
    n_usual = sum(map(bool, usual))
    for index in range(n_rows - 1, max(n_rows // 3, n_rows - _N_EDGE_ROWS), -1):
        row = grid.row(index)
        filled = [(cell, like) for cell, like in zip(row, usual, strict=True) if cell]
        is_apart = grid.lines[index] > grid.lines[index - 1] + 1
        is_short = grid.lines[index] in grid.short_lines
        text, like = filled[0]
        is_note = bool(_NOTE.match(text)) and not _NOTE.match(like) and not marks_of(text)
        has_values = any(marks_of(cell) and marks_of(like) for cell, like in filled)
        if 2 * len(filled) > max(n_usual, 2) and has_values and not (is_note and is_short):
            break
        is_misplaced = bool(marks_of(like)) and not marks_of(text) and not is_missing(text) and len(row) > 1
        is_prose = text.count(" ") >= like.count(" ") + 3
        if is_note or (not has_values and (is_apart or is_prose or (len(filled) == 1 and (is_short or is_misplaced)))):
            end = index
        elif has_values and not is_short:
            break
    return end


def find_totals(grid: Grid, numbers: list[Floats]) -> list[int]:
    """The rows that sum or average others. A label alone is not enough, since a firm may be called Total."""
    n_rows = len(grid.lines)
    if n_rows < 3 or not numbers:
        return []
    labelled = _labelled_rows(grid)
    others = np.ones(n_rows, np.bool_)
    others[labelled] = False
    if not others.any():
        return []
    numbers = numbers[:50]
    totals = []
    for previous, row in zip([-1, *labelled], labelled, strict=False):
        spans = [slice(previous + 1, row)] + [slice(None)] * (row < 2 or row >= n_rows - _N_EDGE_ROWS)
        is_sum = bool(re.search(rf"(?i)\b(?:{_SUMS})\b", " ".join(grid.row(row)[:3])))
        if any(_sums_up([(values[row], values[span][others[span]]) for values in numbers], is_sum) for span in spans):
            totals.append(row)
        elif row == n_rows - 1 and is_sum:
            grid.warnings.append(
                f"Line {grid.lines[row]} is named like a total, but does not add up the others, so it was kept. "
                "If it is no observation, delete it from the file."
            )
    if others[-1] and n_rows > 4:
        last = [(values[-1], values[:-1]) for values in numbers if values[-1] and not np.isnan(values[-1])]
        if len(last) >= 2 and all(_is_plain_sum(value, rest[others[:-1]]) for value, rest in last):
            totals.append(n_rows - 1)
    return totals


def _labelled_rows(grid: Grid) -> list[int]:
    """Rows with a label such as "Total" in one of the first columns. Of a long table, only the ends are searched."""
    n_rows = len(grid.lines)
    spans = [(0, n_rows)] if n_rows <= 50_000 else [(0, 2), (n_rows - _N_EDGE_ROWS, _N_EDGE_ROWS)]
    rows: set[int] = set()
    for column in filter(is_text, grid.columns[:3]):
        for start, length in spans:
            found = pc.indices_nonzero(pc.match_substring_regex(column.slice(start, length), _LABEL))
            rows.update(start + row for row in found.to_pylist())
    return sorted(rows) if 3 * len(rows) <= n_rows + 3 else []


def _is_plain_sum(value: float, rest: Floats) -> bool:
    return bool(np.count_nonzero(rest > 0) > 2 and np.isclose(value, np.nansum(rest), rtol=1e-4, atol=0))


def _sums_up(columns: list[tuple[float, Floats]], is_sum: bool) -> bool:
    """Whether most of a labelled row's values are the sum, the mean or the median of the values beside them."""
    verdicts = []
    for value, rest in columns:
        rest = rest[~np.isnan(rest)]
        if len(rest) > 1 and not np.isnan(value):
            if is_sum:
                verdicts.append(np.isclose(value, rest.sum(), rtol=0.01, atol=0) and value != rest.max())
            else:
                verdicts.append(min(abs(value - rest.mean()), abs(value - np.median(rest))) <= 0.03 * rest.std())
    return bool(verdicts) and sum(verdicts) >= len(verdicts) * (0.25 if is_sum else 0.75)
