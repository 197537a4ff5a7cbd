"""Where the table starts: past titles and notes, at its names or straight at the data."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from statistics import median_high

from lloydlab.errors import BadInput
from lloydlab.formatting import counted
from lloydlab.settings.reading import ReadOptions
from lloydlab.tables.cells import is_missing
from lloydlab.tables.parse.dates import is_date_or_duration
from lloydlab.tables.parse.numbers import marks_of
from lloydlab.tables.parse.vectors import is_vector
from lloydlab.tables.read.grid import Grid, NoRows

Row = list[str]
N_HEAD_ROWS = 200
REMARK = re.compile(r"(# |// |% |![A-Za-z])")
_N_COLUMNS_JUDGED = 60
_MIN_WORDS_OF_NAMES = 4
"""A row gives a few reasons for its missing numbers, such as "absent". So many different words are names."""
_UNIT = re.compile(
    r"[(\[{<].*|[%$€£°].?|[kcmµn]?[gmls](/\w+)?[²³]?|k?(Hz|Pa|Wh?|J|V)|hPa|ppm|sec|min|pcs|USD|EUR|units?|years|days"
    r"|int\d*|float\d*|double|numeric|continuous"
)
_FLAG = re.compile(r"[(\[]?[A-Za-z][)\]]?")
"""Statistical offices write (D), [x] or s for a value that they withhold."""
_YEAR = re.compile(r"(19|20)\d\d")
_FILLERS = ("Response", "Open-Ended Response")


@dataclass(frozen=True)
class Start:
    names: list[int]
    """The rows of names, top first, counted from 0. Empty where there is no header."""
    n_above: int
    """The lines above the first row of data."""
    doubts: list[str] = field(default_factory=list)

    @property
    def header_row(self) -> int:
        return self.names[-1] + 1 if self.names else 0

    def headers(self, head: list[Row]) -> Row:
        return _joined([head[index] for index in self.names]) if self.names else []

    def leave_out_above(self, head: list[Row], grid: Grid) -> set[int]:
        """Account for the lines above the data, and give those that are not rows."""
        if self.header_row in grid.keep_lines:
            raise BadInput(f"Line {self.header_row} is the header. To make it a row, set the header line to 0.")
        lines = set(range(1, self.n_above + 1)) - grid.keep_lines
        for line in sorted(lines - {self.header_row}):
            reason = "units or a second header" if 0 < self.header_row < line else "above the table"
            grid.record(line, head[line - 1], "joined to the names below" if line - 1 in self.names else reason)
        grid.warnings += self.doubts
        if len(self.names) > 1:
            grid.lower_headers = list(head[self.names[-1]])
        return lines


class _Head:
    """A file's first rows, and what the rules need to know of them."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        filled = [index for index, row in enumerate(rows) if any(row)]
        if not filled:
            raise NoRows("The file is empty. Choose one that holds a table.")
        self.filled = [index for index in filled if not _is_remark(rows[index])] or filled
        valued = [index for index in self.filled if any(map(is_value, rows[index]))] or self.filled
        self.width = median_high(_n_filled(rows[index]) for index in valued)
        later = [index for index in self.filled if index >= valued[len(valued) // 3]]
        self.body = [rows[index] for index in later if 2 * _n_filled(rows[index]) > self.width][:40]
        """Some rows that are clear of titles and names."""
        self.numeric = [column for column in range(max(map(len, self.body), default=0)) if self._holds_values(column)]
        self.filled = self.filled[self._n_settings() :]
        self.first = next((index for index in self.filled if self.is_data(rows[index])), None)
        """The first row with values where the table has them."""
        end = len(rows) if self.first is None else self.first
        self.above = [index for index in self.filled if index < end and self._could_name(rows[index])]

    def column(self, column: int) -> Row:
        return [row[column] if column < len(row) else "" for row in self.body]

    def over_numbers(self, row: Row) -> Row:
        return [row[column] for column in self.numeric if column < len(row) and not is_missing(row[column])]

    def is_data(self, row: Row) -> bool:
        """Some values where the table has them, and not a short line such as "Updated, 2024-03-05"."""
        n_values, n_filled = sum(map(is_value, self.over_numbers(row))), _n_filled(row)
        return n_values > 0 and (2 * n_filled > self.width or (n_values == n_filled and len(row) >= self.width))

    def names_columns(self, row: Row) -> bool:
        cells = self.over_numbers(row)
        return 2 * len(set(cells)) > len(self.numeric) and not _are_units(cells)

    def lacks_a_key(self, row: Row) -> bool:
        """Whether the row is blank, or has a word for a date, where every row of data says which row it is."""
        column = next((column for column in range(len(row)) if any(self.column(column))), 0)
        cells = self.column(column)
        if all(map(is_date_or_duration, cells)):
            return not is_value(row[column])
        return all(cells) and not row[column]

    def may_be_names(self, row: Row) -> bool:
        """Two words at least, or years over other numbers. A row without its key may have a few more values."""
        n_values = sum(
            is_value(cell) and (not _YEAR.fullmatch(cell) or any(map(_YEAR.fullmatch, self.column(column)[:3])))
            for column, cell in enumerate(row)
        )
        return _n_filled(row) > 1 and (not n_values or (10 * n_values < _n_filled(row) and self.lacks_a_key(row)))

    def _holds_values(self, column: int) -> bool:
        cells = [cell for cell in self.column(column) if not is_missing(cell)]
        return 2 * sum(map(is_value, cells)) > len(cells)

    def _could_name(self, row: Row) -> bool:
        """Two names at least; or one, over a single column or beside R's row names."""
        width = self.width
        is_enough = _n_filled(row) > 1 or width == 1 or (width == 2 and (len(row) == 1 or not row[0]))
        return is_enough and 2 * _n_filled(row) >= width and not all(map(is_missing, row[width > 1 :] or row))

    def _n_settings(self) -> int:
        """Instruments write lines such as "Runs, 12" first. They end at a full row of names, if no data is above."""
        rows = [self.rows[index] for index in self.filled]
        for index, row in enumerate(rows[:-1]):
            are_values = list(map(is_value, self.over_numbers(row)))
            if _n_filled(row) >= self.width and len(are_values) == len(self.numeric):
                if all(are_values):
                    break
                if len(self.numeric) > 1 and not any(are_values) and self.names_columns(row):
                    return index if any(map(self.is_data, rows[:index])) else 0
        return 0


def find_start(head: list[Row], options: ReadOptions) -> Start:
    """Find the header among a file's first rows, unless the caller has named it."""
    skipped = set(options.skip_lines)
    rows = [
        [cell.strip() for cell in row[:_N_COLUMNS_JUDGED] if line not in skipped] for line, row in enumerate(head, 1)
    ]
    found = _Head(rows)
    if line := options.header_row:
        if line > len(head):
            raise BadInput(f"The header row is {line}, but the file has {counted(len(head), 'line')}.")
        return Start([line - 1], line)
    rules = _HEADER_RULES if line is None else [_no_names]
    return next(start for rule in rules if (start := rule(found)))


def _surveymonkey(head: _Head) -> Start | None:
    """Questions above their parts, with a filler under each question that has none."""
    return Start([0, 1], 2) if len(head.rows) > 2 and sum(map(head.rows[1].count, _FILLERS)) > 1 else None


def _several_rows_of_names(head: _Head) -> Start | None:
    """Merged cells: groups above their parts. No row tells the columns apart by itself, but together they do."""
    last = head.filled[0] + 3 if head.first is None else head.first + 2
    for index in range(head.filled[0] + 1, min(last, len(head.rows) - 2) + 1):
        lower = head.rows[index]
        if not (2 * len(head.over_numbers(lower)) > len(head.numeric) > 0 or (any(lower) and head.lacks_a_key(lower))):
            continue
        for top in range(index - 1, max(index - 3, -1), -1):
            rows = head.rows[top : index + 1]
            if not all(map(head.may_be_names, rows)):
                break
            names = _joined(rows)
            named = [column for column, name in enumerate(names) if name]
            measured = [column for column in head.numeric if column]  # The first may be a nameless index.
            if _tells_apart(names, measured) and not any(_tells_apart(row, named) for row in rows):
                return _past_units(head, list(range(top, index + 1)))
    return None


def _names_over_words(head: _Head) -> Start | None:
    """With no numbers to go by, the first full row."""
    if head.first is not None:
        return None
    top = (head.above or head.filled)[0]
    return Start([top], top + 1)


def _numbers_as_names(head: _Head) -> Start | None:
    """Years, dates, wavelengths or 0, 1, 2: a regular series that the rows below do not go on with."""
    assert head.first is not None
    row, start = head.rows[head.first], Start([head.first], head.first + 1)
    fullest = max((_n_filled(head.rows[index]) for index in head.above), default=0)
    below = [head.over_numbers(head.rows[index]) for index in head.filled if index > head.first][:20]
    if not below or (fullest >= max(_n_filled(row) - 1, 1) and any(head.rows[head.first - 1])):
        return None
    cells, others = head.over_numbers(row), [cell for other in below for cell in other]
    values = list(filter(is_value, cells))
    if len(values) < len(cells):  # Some columns of numbers have a word above them.
        is_named = not is_value(cells[0]) or 2 * len(values) <= len(cells) or _is_series(values)
        return start if is_named and len(set(values)) == len(values) else None
    if all(map(is_date_or_duration, cells)):
        return None if any(map(is_date_or_duration, others)) else start
    has_fractions = [not cell.lstrip("-").isdigit() for cell in others]
    if len(cells) == 1:
        return start if _YEAR.fullmatch(cells[0]) and len(row) > 1 and all(has_fractions) else None
    if not _is_series(cells) or 2 * sum(map(_is_series, below)) >= len(below):
        return None
    if all(map(_YEAR.fullmatch, cells)):
        return None if all(re.fullmatch(r"(1[89]|2[01])\d\d", cell) for cell in others) else start
    doubt = f"Line {start.header_row} is a regular series, so it is the header. If it is a row, set the header to 0."
    is_count = cells[:2] in (["0", "1"], ["1", "2"]) and any(has_fractions)
    return Start(start.names, start.n_above, [doubt]) if len(cells) >= 5 or is_count else None


def _names_nearest_the_data(head: _Head) -> Start | None:
    """The last full row above the numbers, unless that is units, or may be a row that lacks its numbers."""
    if not head.above:
        return None
    fullest = max(_n_filled(head.rows[index]) for index in head.above)
    full = [index for index in head.above if _n_filled(head.rows[index]) >= fullest - (not head.rows[index][0])]
    header = full.pop()
    while full and (
        not head.names_columns(head.rows[header])
        or (full[-1] == header - 1 and not _is_names_again(head, head.rows[header], head.rows[header - 1]))
    ):
        header = full.pop()
    return _past_units(head, [header])


def _no_names(head: _Head) -> Start:
    """Lines just above the first numbers that have only marks for missing are rows too."""
    top = first = (head.above or head.filled)[0] if head.first is None else head.first
    while top and len(row := head.rows[top - 1]) == len(head.rows[first]):
        if _n_filled(row) < 2 or head.over_numbers(row):
            break
        top -= 1
    return Start([], top)


_HEADER_RULES: list[Callable[[_Head], Start | None]] = [
    _surveymonkey,
    _several_rows_of_names,
    _names_over_words,
    _numbers_as_names,
    _names_nearest_the_data,
    _no_names,
]


def _past_units(head: _Head, names: list[int]) -> Start:
    """A row under the names is left out only if its cells prove that it is none of the data."""
    start = names[-1] + 1
    while start < (head.first or 0) and _is_no_data(head, head.rows[start]):
        start += 1
    return Start(names, start)


def _is_no_data(head: _Head, row: Row) -> bool:
    cells = head.over_numbers(row)
    if any(map(is_value, cells)):
        return False
    has_label = _n_filled(row) > len(cells)
    is_withheld = has_label and all(map(_FLAG.fullmatch, cells))
    return _is_remark(row) or (_are_units(cells) and not is_withheld) or (bool(cells) and head.lacks_a_key(row))


def _is_names_again(head: _Head, row: Row, upper: Row) -> bool:
    """Whether a row of words is proved to be names, though a full row is right above it."""
    above = head.over_numbers(upper)
    if 2 * len(set(above)) <= len(head.numeric) or any(map(is_value, upper)) or len(row) != len(upper):
        return True
    labels = [(cell, head.column(column)) for column, cell in enumerate(row) if cell and column not in head.numeric]
    words = head.over_numbers(row)
    is_labelled_alike = any(
        cell in column or (_shape(cell) != cell and _shape(cell) in map(_shape, column)) for cell, column in labels
    )
    if is_labelled_alike or len(set(words)) < len(words) or all(marks_of(word, decorated=True) for word in words):
        return False
    lacks_digits = any(_shape(cell) == cell and all(_shape(each) != each for each in column) for cell, column in labels)
    is_title = bool(REMARK.match(upper[0])) or upper[0].count(" ") > 2 + row[0].count(" ")
    return is_title or head.lacks_a_key(row) or len(words) >= (2 if lacks_digits else _MIN_WORDS_OF_NAMES)


def _joined(rows: list[Row]) -> Row:
    """One name for each column. A group's name goes on over the blanks to its right, as its merged cell did."""
    *upper, names = rows
    for groups in reversed(upper):
        group, joined = "", []
        for above, name in zip_longest(map(str.strip, groups), map(str.strip, names), fillvalue=""):
            group = (above or group) if name else ""
            joined.append(
                " - ".join(filter(None, [above or group, name if name not in (*_FILLERS, group) else ""])) or name
            )
        names = joined
    return list(names)


def _tells_apart(row: Row, columns: list[int]) -> bool:
    """Whether each of these columns has a name, and hardly any name repeats."""
    names = list(filter(None, row))
    return 10 * len(set(names)) > 9 * len(names) and all(column < len(row) and row[column] for column in columns)


def is_value(cell: str) -> bool:
    return bool(marks_of(cell.lstrip("<>"))) or is_date_or_duration(cell) or is_vector(cell)


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "#", cell)


def _n_filled(row: Row) -> int:
    return sum(map(bool, row))


def _are_units(cells: Row) -> bool:
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) >= len(cells) > 0


def _is_remark(row: Row) -> bool:
    """A comment, a line of settings that starts with !, or a rule drawn with dashes."""
    cells = list(filter(None, row))
    is_rule = bool(cells) and not "".join(cells).strip("-=_+:") and (len(row) > 1 or len(cells[0]) > 2)
    return is_rule or bool(cells and REMARK.match(cells[0]) and (len(cells) == 1 or cells[0][0] == "!"))


def _is_series(cells: Row) -> bool:
    if len(cells) < 2 or not all(re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", cell) for cell in cells):
        return False
    steps = {round(float(right) - float(left), 6) for left, right in pairwise(cells)}
    if all(map(_YEAR.fullmatch, cells)):
        return min(steps) > 0 or max(steps) < 0
    return min(steps) > 0 and (len(steps) == 1 or len(cells) >= 12)
