"""A file to a table: find the grid, read its numbers, leave out totals, describe each column."""

from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from lloydlab.errors import BadInput
from lloydlab.formatting import counted, listed
from lloydlab.progress import ProgressCallback, no_progress, portion
from lloydlab.settings.reading import ReadOptions
from lloydlab.tables.cells import Cells, as_text, sample, take
from lloydlab.tables.metadata import Column, Summary
from lloydlab.tables.parse.column_kinds import describe
from lloydlab.tables.parse.dates import parse_dates
from lloydlab.tables.parse.numbers import Parsed, parse_numbers
from lloydlab.tables.read.footers import find_totals
from lloydlab.tables.read.formats import read_grid
from lloydlab.tables.read.grid import EMPTY, MAX_LISTED, Grid, NoRows, typed_grid
from lloydlab.tables.read.limits import Limits
from lloydlab.tables.table import Table

T = TypeVar("T")


def read_table(
    path: Path | str,
    options: ReadOptions | None = None,
    limits: Limits | None = None,
    *,
    need_numbers: bool = True,
    watch: ProgressCallback = no_progress,
) -> Table:
    """Read delimited text, a workbook or Parquet, gzipped or not. The content decides, not the name.

    A table with nothing to cluster is refused, unless `need_numbers` is off, as for a few new rows to assign.
    """
    options, limits = options or ReadOptions(), limits or Limits()
    with Path(path).open("rb") as file:
        grid = read_grid(file, options, limits)
    if options.transpose and len(grid.lines):
        grid.transpose(limits)
    table = _to_table(grid, options, portion(watch, 0.4, 1))
    if need_numbers and not table.selected:
        raise BadInput(_why_no_numbers(table.summary))
    return table


def from_frame(frame: Any) -> Table:
    """A pandas data frame as a table, without its index. No row is left out, and nothing is refused but emptiness."""
    arrays = []
    for _, series in frame.items():
        try:
            arrays.append(pa.array(series, from_pandas=True))
        except pa.ArrowException:  # Values of mixed types.
            arrays.append(pa.array(series.astype("string"), from_pandas=True))
    return from_arrow(pa.table(arrays, [str(name) for name in frame.columns]))


def from_arrow(table: pa.Table, options: ReadOptions | None = None) -> Table:
    """As `from_frame`. Columns of text are read as a file's are, with the options' decimal mark and order of dates."""
    return _to_table(typed_grid(table, "frame"), options or ReadOptions(), no_progress)


def _to_table(grid: Grid, options: ReadOptions, watch: ProgressCallback) -> Table:
    if not len(grid.lines) or not grid.columns:
        raise NoRows
    parsed = _parse_columns(grid, options, portion(watch, 0, 0.7))
    if grid.reading.header_row is not None:
        totals = find_totals(grid, [each.values for each in parsed if each and not each.is_date])
        if totals:
            grid.warnings.append(
                f"Left out {counted(len(totals), 'line')} of totals or averages, first line {grid.lines[totals[0]]}."
            )
            grid.leave_out(totals, "totals or averages")
            del parsed  # What is left may read differently.
            parsed = _parse_columns(grid, options, no_progress)

    names = _unique_names(grid.headers)
    columns = _for_each_column(
        lambda index: describe(names[index], grid.headers[index], grid.columns[index], parsed[index], index == 0),
        grid,
        portion(watch, 0.7, 1),
    )
    if not any(column.selected for column in columns):  # Sparse numbers or years are better than nothing.
        columns = [replace(c, selected=True, reason="") if c.kind == "number" and c.usable else c for c in columns]
    marks = Counter[Any](column.notation for column in columns if column.notation in (".", ","))
    listed_lines = sorted(grid.left_out, key=lambda line: line.reason == EMPTY)[:MAX_LISTED]
    reading = replace(
        grid.reading,
        decimal=marks.most_common(1)[0][0] if marks else None,
        transpose=options.transpose,
        n_left_out=grid.n_left_out,
        left_out=sorted(listed_lines, key=lambda line: line.line),
    )
    summary = Summary(len(grid.lines), columns, [*grid.warnings, *_doubts(grid, columns, parsed)], reading)
    numbers = [each.values for each, column in zip(parsed, columns, strict=True) if each and column.mean is not None]
    return Table(summary, pa.table(grid.columns, names), numbers)


def _for_each_column(work: Callable[[int], T], grid: Grid, watch: ProgressCallback) -> list[T]:
    """Long columns go to threads: Arrow and NumPy release the GIL. Short ones would only fight for it."""
    results = []
    pool = ThreadPoolExecutor(min(4, pa.cpu_count()))
    try:
        for result in (pool.map if len(grid.lines) > 50_000 else map)(work, range(len(grid.columns))):
            results.append(result)
            watch(len(results) / len(grid.columns))
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def _parse_columns(grid: Grid, options: ReadOptions, watch: ProgressCallback) -> list[Parsed | None]:
    """Each column settles its own decimal mark. One that cannot, as with 1,250, follows the others if they agree."""
    parsed = _for_each_column(lambda index: _parse(grid.columns[index], options, grid), grid, watch)
    proved = {each.notation for each in parsed if each and not each.guessed}
    for index, each in enumerate(parsed):
        if each and each.guessed:
            agreed = proved & ({"dmy", "mdy"} if each.is_date else {".", ","})
            if len(agreed) == 1:
                parsed[index] = reparse(grid.columns[index], agreed.pop(), each.is_date)
    return parsed


def reparse(cells: Cells, notation: Any, is_date: bool) -> Parsed | None:
    return parse_dates(as_text(cells), notation) if is_date else parse_numbers(cells, notation)


def _parse(cells: Cells, options: ReadOptions, grid: Grid) -> Parsed | None:
    parsed = parse_numbers(cells, options.decimal)
    if parsed and parsed.guessed and grid.reading.separator != ",":
        example, is_grouped = _doubtful_example(cells)
        if ("," in example and grid.reading.separator == ";" and not is_grouped) or ("." in example and is_grouped):
            parsed = parse_numbers(cells, guess=",")
    if parsed and len(cells) >= 5 and np.all((parsed.values[:5] > 19e6) & (parsed.values[:5] < 21e6)):  # 20240305?
        dates = parse_dates(as_text(cells))
        parsed = dates if dates and not len(dates.strays) else parsed
    if parsed is None or _has_too_many_strays(cells, parsed):
        parsed = parse_dates(cells, {None: None, True: "dmy", False: "mdy"}[options.day_first])
    return None if parsed is None or _has_too_many_strays(cells, parsed) else parsed


def _doubtful_example(cells: Cells) -> tuple[str, bool]:
    """A cell such as 1,250, and whether it looks like thousands: decimals would not have 840 beside 12.500."""
    texts = [text.strip() for text in sample(cells.drop_null(), 1024)]
    marked = [text for text in texts if "," in text or "." in text]
    return next(iter(marked), "1,250"), any(map(str.isdigit, texts)) and any(text.endswith("0") for text in marked)


def _has_too_many_strays(cells: Cells, parsed: Parsed) -> bool:
    """A third of the filled cells may be strays; three quarters if they are one or two words, such as "unknown"."""
    n_strays = len(parsed.strays)
    n_values = int(np.count_nonzero(~np.isnan(parsed.values))) if n_strays else 0
    if 2 * n_strays <= n_values:
        return False
    return n_strays > 3 * n_values or n_values < 5 or len(take(cells, parsed.strays).unique()) > 2


def _unique_names(headers: list[str]) -> list[str]:
    wanted = [header.strip() or f"Column {index}" for index, header in enumerate(headers, 1)]
    taken, seen, names = set(wanted), Counter[str](), []
    for base in wanted:
        seen[base] += 1
        name = base
        while seen[base] > 1 and (name := f"{base} ({seen[base]})") in taken:
            seen[base] += 1
        taken.add(name)
        names.append(name)
    return names


def _doubts(grid: Grid, columns: list[Column], parsed: list[Parsed | None]) -> Iterable[str]:
    guessed = [index for index, column in enumerate(columns) if column.guessed and column.kind == "number"]
    for index in guessed:
        example, is_grouped = _doubtful_example(grid.columns[index])
        if "," in example or is_grouped or grid.reading.separator not in (",", " "):
            role = "decimals" if str(columns[index].notation) in example else "thousands"
            yield (
                f"In {listed([columns[index].name for index in guessed])}, nothing says whether the mark in {example} "
                f"is for decimals or for thousands. It was read as {role}: set the decimal mark to be sure."
            )
            break
    with_strays = [column for column in columns if column.n_strays and column.kind != "id"]
    for column in with_strays[:5]:
        yield (
            f"“{column.name}” has {counted(column.n_strays, 'cell')} with no {column.kind}, "
            f"counted as blank: {listed(column.strays)}."
        )
    if len(with_strays) > 5:
        yield f"FarRow words also count as blank in {listed([column.name for column in with_strays[5:]])}."
    mixed = [
        column.name
        for column, each in zip(columns, parsed, strict=True)
        if each and len(each.units - {""}) + ("%" in each.units and "" in each.units) > 1
    ]
    if mixed:
        yield f"Currencies or percent signs differ within {listed(mixed)}. The numbers were not converted."


def _why_no_numbers(summary: Summary) -> str:
    if summary.n_rows == 1:
        return "The table has only one row of data. Clustering needs at least two."
    causes = [f"“{column.name[:60]}”: {column.brief_reason}." for column in summary.columns[:4]]
    advice = "Check the separator and the header row, or choose a file with measurements."
    if summary.reading.format == "workbook" and any(column.kind == "empty" for column in summary.columns):
        advice = "Formulas that were never calculated have no value: open the workbook in a spreadsheet and save it."
    return f"The table has no column of numbers to cluster. {' '.join(causes)} {advice}"
