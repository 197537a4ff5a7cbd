"""A file to a table: find the grid, read its numbers, leave out totals, describe each column."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from lloydlab.errors import BadInput
from lloydlab.formatting import listed
from lloydlab.progress import ProgressCallback, no_progress, portion
from lloydlab.settings.fields import EVERY_COLUMN
from lloydlab.settings.reading import GivenKind, ReadOptions
from lloydlab.tables.cells import without
from lloydlab.tables.metadata import Column, Summary
from lloydlab.tables.parse.column_kinds import CATEGORY, Described, Source, describe
from lloydlab.tables.parse.numbers import Parsed
from lloydlab.tables.parse.scales import MAX_LEVELS, parse_ranks, usual_orders
from lloydlab.tables.parse.values import date_order, parse, parse_as
from lloydlab.tables.read.doubts import doubts
from lloydlab.tables.read.formats import read_grid
from lloydlab.tables.read.grid import EMPTY, MAX_LISTED, Grid, NoRows, typed_grid
from lloydlab.tables.read.limits import Limits
from lloydlab.tables.read.threads import map_in_threads
from lloydlab.tables.read.totals import leave_out_totals
from lloydlab.tables.table import Table

_MAX_ANSWERS = 20
"""The levels of a category that counts as a survey's question."""
_MIN_QUESTIONS = {0: 2, 1: 5}
"""Beside so many features, this many questions make a table a survey."""
_LONG_COLUMN = 15_000
"""Rows from which threads pay. Set by `benchmarks.upload shapes`."""

T = TypeVar("T")


def read_table(
    path: Path | str,
    options: ReadOptions | None = None,
    limits: Limits | None = None,
    *,
    need_numbers: bool = True,
    watch: ProgressCallback = no_progress,
) -> Table:
    """Read delimited text, ARFF, a workbook or Parquet, gzipped or not. The content decides, not the name.

    A table with nothing to cluster is refused, unless `need_numbers` is off, as for a few new rows to assign.
    """
    options, limits = options or ReadOptions(), limits or Limits()
    with Path(path).open("rb") as file:
        grid = read_grid(file, options, limits)
    if options.transpose and len(grid.lines):
        grid.transpose(limits)
    table = _to_table(grid, portion(watch, 0.4, 1))
    if need_numbers and not table.selected:
        raise BadInput(_why_no_numbers(table.summary))
    return table


def from_frame(frame: Any) -> Table:
    """A pandas data frame as a table. No row is left out, and nothing is refused but emptiness.

    An index that has a name, or holds more than whole numbers, comes first, as an ID.
    """
    index, headers = frame.index, [str(name) for name in frame.columns]
    is_telling = any(name is not None for name in index.names) or index.dtype.kind not in "iu"
    levels = {str(name or "index"): index.get_level_values(n) for n, name in enumerate(index.names) if is_telling}
    levels = {name: values.astype("string") for name, values in levels.items() if name not in headers}
    arrays = []
    for series in [*levels.values(), *(series for _, series in frame.items())]:
        try:
            arrays.append(pa.array(series, from_pandas=True))
        except pa.ArrowException:  # Values of mixed types.
            arrays.append(pa.array(series.astype("string"), from_pandas=True))
    ids: dict[str, GivenKind] = {name.strip(): "id" for name in levels if name.strip()}
    return from_arrow(pa.table(arrays, [*levels, *headers]), ReadOptions(kinds=ids))


def from_arrow(table: pa.Table, options: ReadOptions | None = None) -> Table:
    """As `from_frame`. Columns of text are read as a file's are, with the options' decimal mark and order of dates."""
    return _to_table(typed_grid(table, "frame", options or ReadOptions()), no_progress)


def _to_table(grid: Grid, watch: ProgressCallback) -> Table:
    options = grid.options
    if not len(grid.lines) or not grid.columns:
        raise NoRows
    names = _unique_names(grid.headers)
    for name in {*options.kinds, *options.orders, *options.missing} - {*names, EVERY_COLUMN}:
        raise BadInput(f"The table has no column “{name[:60]}”. Its columns are {listed(names, 12)}.")
    sources = _sources(grid, names)
    parsed = _parse_columns(sources, grid, portion(watch, 0, 0.7))
    if grid.reading.format in ("text", "workbook") and leave_out_totals(grid, parsed):
        del parsed  # What is left may read differently.
        sources = _sources(grid, names)
        parsed = _parse_columns(sources, grid, no_progress)

    described = _for_each_column(lambda index: describe(sources[index], parsed[index]), grid, portion(watch, 0.7, 1))
    _order_scales(sources, described, options)
    columns = _with_something_selected([each.column for each in described])
    if grid.lower_headers:
        columns = [replace(c, lower_name=n) for c, n in zip(columns, _unique_names(grid.lower_headers), strict=True)]
    marks = Counter[Any](column.notation for column in columns if column.notation in (".", ","))
    listed_lines = sorted(grid.left_out, key=lambda line: line.reason == EMPTY)[:MAX_LISTED]
    reading = replace(
        grid.reading,
        decimal=marks.most_common(1)[0][0] if marks else None,
        transpose=options.transpose,
        n_left_out=grid.n_left_out,
        left_out=sorted(listed_lines, key=lambda line: line.line),
    )
    summary = Summary(len(grid.lines), columns, [*grid.warnings, *doubts(grid, columns, described)], reading)
    numbers = [each.parsed.values for each in described if each.parsed]
    return Table(summary, pa.table(grid.columns, names), numbers)


def _for_each_column(work: Callable[[int], T], grid: Grid, watch: ProgressCallback) -> list[T]:
    """Long columns go to threads. Short ones would only fight for the GIL."""
    results = []
    for result in (map_in_threads if len(grid.lines) > _LONG_COLUMN else map)(work, range(len(grid.columns))):
        results.append(result)
        watch(len(results) / len(grid.columns))
    return results


def _sources(grid: Grid, names: list[str]) -> list[Source]:
    options, sources = grid.options, []
    for index, (name, header, cells) in enumerate(zip(names, grid.headers, grid.columns, strict=True)):
        kind, codes = options.kinds.get(name, options.kinds.get(EVERY_COLUMN)), options.codes_for_missing(name)
        if kind is None and index in grid.categories:
            kind, codes = "category", ["?"] if codes is None else codes
        named = header if grid.reading.header_row != 0 or options.transpose else None
        sources.append(Source(name, named, index == 0, without(cells, codes or []), kind, codes))
    return sources


def _parse_columns(sources: list[Source], grid: Grid, watch: ProgressCallback) -> list[Parsed | None]:
    """Each column settles its own decimal mark. One that cannot, as with 1,250, follows the others if they agree."""

    def values(index: int, options: ReadOptions = grid.options) -> Parsed | None:
        source = sources[index]
        if order := options.orders.get(source.name):
            return _ranks(source, order)
        if source.kind in ("category", "text"):
            return None
        found = parse(source.cells, options, grid.reading.separator)
        if source.kind in (None, "id") or (found and _kind_of(found) == source.kind and not len(found.strays)):
            return found
        notation = date_order(options) if source.kind == "date" else options.decimal
        return parse_as(source.name, source.cells, source.kind, notation)

    parsed = _for_each_column(values, grid, watch)
    proved = {each.notation for each in parsed if each and not each.guessed}
    agreed = grid.options
    if len(marks := proved & {".", ","}) == 1:
        agreed = replace(agreed, decimal="," if "," in marks else ".")
    if len(orders := proved & {"dmy", "mdy"}) == 1:
        agreed = replace(agreed, day_first="dmy" in orders)
    for index, each in enumerate(parsed):
        if each and each.guessed and len(orders if each.is_date else marks) == 1:
            parsed[index] = values(index, agreed)
    return parsed


def _kind_of(parsed: Parsed) -> str:
    return "date" if parsed.is_date else "vector" if parsed.values.ndim == 2 else "number"


def _ranks(source: Source, order: list[str]) -> Parsed:
    ranks = parse_ranks(source.cells, order)
    if np.isnan(ranks.values).all():
        raise BadInput(f"No cell of “{source.name}” is {listed(order)}. Give its levels as the file spells them.")
    return ranks


def _order_scales(sources: list[Source], described: list[Described], options: ReadOptions) -> None:
    """Make ordinal the categories on a usual scale. A lone one is no survey, so it waits to be switched on."""
    levels = {
        index: dict(zip(each.column.levels, each.column.histogram, strict=True))
        for index, (source, each) in enumerate(zip(sources, described, strict=True))
        if 0 < len(each.column.levels) <= MAX_LEVELS and source.kind is None and source.name not in options.orders
    }
    orders = usual_orders(levels)
    for index, order in orders.items():
        ranked = describe(sources[index], parse_ranks(sources[index].cells, order))
        if len(orders) == 1:
            reason = f"In order, {order[0]} to {order[-1]}. Switched on, it counts as 1 to {len(order)}."
            ranked = replace(ranked, column=replace(ranked.column, selected=False, reason=reason))
        described[index] = ranked


def _with_something_selected(columns: list[Column]) -> list[Column]:
    """Sparse numbers or years are better than nothing, and a survey is clustered on its answers."""
    n_selected = sum(column.width or 1 for column in columns if column.selected)
    if n_selected not in _MIN_QUESTIONS:
        return columns
    spare = {c.name for c in columns if c.usable and c.kind in ("number", "ordinal") and not n_selected}
    questions = {c.name for c in columns if c.usable and c.reason == CATEGORY and (c.n_levels or 0) <= _MAX_ANSWERS}
    if len(questions) >= _MIN_QUESTIONS[min(n_selected + len(spare), 1)]:
        spare |= questions
    return [replace(column, selected=True, reason="") if column.name in spare else column for column in columns]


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


def _why_no_numbers(summary: Summary) -> str:
    if summary.n_rows == 1:
        return "The table has only one row of data. Clustering needs at least two."
    advice = "Check the separator and the header row, or choose a file with measurements."
    if summary.reading.format == "workbook" and any(column.kind == "empty" for column in summary.columns):
        advice = "Formulas that were never calculated have no value: open the workbook in a spreadsheet and save it."
    return f"The table has no column of numbers to cluster. {summary.why_not_selected} {advice}"
