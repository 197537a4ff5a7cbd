"""Lines among and below the rows that are not rows: empty lines, repeated headers and notes."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from lloydlab.formatting import counted
from lloydlab.tables.cells import Flags, as_text, from_texts, is_missing, is_text, to_flags
from lloydlab.tables.read.grid import EMPTY, Grid
from lloydlab.tables.read.header import is_value

_MAX_NOTES = 40
_N_USUAL_ROWS = 100
_NOTE = re.compile(r"(?i)[*#©†(\[!]|(sources?|notes?|quelle|fuente|generated|exported|last updated|data from)\b")


@dataclass(frozen=True)
class _Line:
    """One of the last lines, beside the rows further up."""

    cells: list[tuple[str, list[str]]]
    """Each filled cell, with the cells that its column usually has."""
    is_apart: bool
    """Whether an empty line is above it, unlike the rows."""
    is_short: bool

    @property
    def has_values(self) -> bool:
        return any(is_value(cell) and any(map(is_value, usual)) for cell, usual in self.cells)

    def is_unusually(self, trait: Callable[[str], object]) -> bool:
        """Whether its first cell has a trait that no cell of that column has."""
        text, usual = self.cells[0]
        return bool(trait(text)) and not any(map(trait, usual))


def _is_worded_as_a_note(line: _Line) -> bool:
    may_be_note = line.is_short or line.is_apart or not line.has_values
    return may_be_note and line.is_unusually(_NOTE.match) and not is_value(line.cells[0][0])


def _is_set_apart(line: _Line) -> bool:
    return line.is_apart and not line.has_values


def _is_a_lone_word_out_of_place(line: _Line) -> bool:
    is_misplaced = line.is_unusually(lambda text: not is_value(text) and not is_missing(text))
    return len(line.cells) == 1 and not line.has_values and (line.is_short or is_misplaced)


def _is_prose(line: _Line) -> bool:
    text, usual = line.cells[0]
    is_wordy = text.count(" ") >= max((cell.count(" ") for cell in usual), default=0) + 3
    return not line.has_values and (is_wordy or line.is_unusually(lambda text: ": " in text))


_PROOFS_OF_A_NOTE = _is_worded_as_a_note, _is_set_apart, _is_a_lone_word_out_of_place
_SIGNS_OF_A_NOTE = (_is_prose,)


def trim(grid: Grid) -> None:
    """Leave out what shows without reading the numbers, and the columns that have neither a name nor a cell."""
    grid.leave_out(np.flatnonzero(_rows_equal_to([""] * len(grid.columns), grid)), EMPTY)
    if any(grid.headers):
        grid.leave_out(np.flatnonzero(_rows_equal_to(grid.headers, grid)), "the header again")
    if grid.reading.format != "arff":
        _leave_out_notes(grid)
    if len(grid.short_lines) and len(short := np.intersect1d(grid.short_lines, grid.lines)):
        grid.warnings.append(
            f"Found {counted(len(short), 'line')} with too few cells, first line {short[0]}. The rest count as blank."
        )
    kept = [
        index
        for index, (header, column) in enumerate(zip(grid.headers, grid.columns, strict=True))
        if header.strip() or any(as_text(part).null_count < len(part) for part in (column.slice(0, 8), column))
    ]
    grid.headers, grid.columns = [grid.headers[index] for index in kept], [grid.columns[index] for index in kept]
    if lower := grid.lower_headers:
        grid.lower_headers = [lower[index] if index < len(lower) else "" for index in kept]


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


def _leave_out_notes(grid: Grid) -> None:
    """Notes run from the end up to the last row. A row that merely lacks its numbers is not a note."""
    n_rows = end = len(grid.lines)
    top = max(n_rows // 3, n_rows - _MAX_NOTES)
    above = slice(max(top + 1 - _N_USUAL_ROWS, 0), top + 1)
    n_usual, is_spaced = sum(map(bool, grid.row(top))), (np.diff(grid.lines[above]) > 1).any()
    is_doubtful = False
    for index in range(n_rows - 1, top, -1):
        filled = [(cell, column) for cell, column in zip(grid.row(index), grid.columns, strict=True) if cell]
        line = _Line(
            [(cell, list(filter(None, as_text(column[above]).to_pylist()))) for cell, column in filled[:10]],
            grid.lines[index] > grid.lines[index - 1] + 1 and not is_spaced,
            grid.lines[index] in grid.short_lines,
        )
        is_full = 2 * len(filled) > max(n_usual, 2)
        is_odd = line.is_apart and (not line.has_values or _is_worded_as_a_note(line))
        is_familiar = any(cell in usual for cell, usual in line.cells)
        if not filled or (not line.is_short and not is_odd and (is_full or is_familiar)):
            break
        if any(rule(line) for rule in _PROOFS_OF_A_NOTE):
            end, is_doubtful = index, False
        elif any(rule(line) for rule in _SIGNS_OF_A_NOTE):
            end, is_doubtful = index, True
        elif line.has_values and not line.is_short:
            break
    if (lines := grid.leave_out(range(end, n_rows), "below the table")) and is_doubtful:
        grid.warnings.append(
            f"Line {lines[0]} has words but no numbers, so it was left out. If it is a row, put it back."
        )
