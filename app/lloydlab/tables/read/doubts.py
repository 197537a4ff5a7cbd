"""The warnings that name each doubtful guess about a table's columns, and how to overrule it."""

from collections.abc import Iterator

from lloydlab.formatting import counted, listed, number
from lloydlab.tables.metadata import Column
from lloydlab.tables.parse.column_kinds import Described
from lloydlab.tables.parse.values import doubtful_example
from lloydlab.tables.read.grid import Grid

_MAX_NAMED = 5


def doubts(grid: Grid, columns: list[Column], described: list[Described]) -> Iterator[str]:
    """`columns` are those of `described` as they were finally selected."""
    yield from _decimal_marks(grid, columns)
    if coded := [column for column in columns if column.found_codes]:
        codes = sorted({code for column in coded for code in column.missing_codes})
        yield (
            f"Counted {listed(codes)} as blank in {listed([column.name for column in coded])}: so far outside the "
            "other values, such a number is usually a code for missing. If it is real, set the codes to none."
        )
    yield from _strays([column for column in columns if column.n_strays and column.kind != "id"])
    yield from _decorations(grid, described)
    if names := [c.name for c, each in zip(columns, described, strict=True) if each.is_doubtful and not c.selected]:
        yield f"Not used, as more like labels than measurements: {listed(names)}. If one measures, make it a number."
    for column in [column for column in columns if column.kind == "vector" and not column.width][:_MAX_NAMED]:
        yield f"“{column.name}” cannot be a feature. {column.reason}"
    units = {each.column.name: each.parsed.units for each in described if each.parsed}
    if mixed := [name for name, found in units.items() if len(found - {""}) + ({"%", ""} <= found) > 1]:
        yield f"Currencies or percent signs differ within {listed(mixed)}. The numbers were not converted."


def _decimal_marks(grid: Grid, columns: list[Column]) -> Iterator[str]:
    guessed = [index for index, column in enumerate(columns) if column.guessed and column.kind == "number"]
    for index in guessed:
        example, is_grouped = doubtful_example(grid.columns[index])
        if "," in example or is_grouped or grid.reading.separator not in (",", " "):
            role = "decimals" if str(columns[index].notation) in example else "thousands"
            yield (
                f"In {listed([columns[index].name for index in guessed])}, nothing says whether the mark in {example} "
                f"is for decimals or for thousands. It was read as {role}: set the decimal mark to be sure."
            )
            return


def _strays(columns: list[Column]) -> Iterator[str]:
    for column in columns[:_MAX_NAMED]:
        lacking = "place in its order" if column.order else column.kind
        yield (
            f"“{column.name}” has {counted(column.n_strays, 'cell')} with no {lacking}, "
            f"counted as blank: {listed(column.strays)}."
        )
    if len(columns) > _MAX_NAMED:
        yield f"Stray words also count as blank in {listed([column.name for column in columns[_MAX_NAMED:]])}."


def _decorations(grid: Grid, described: list[Described]) -> Iterator[str]:
    examples = [
        f"“{cells[row].as_py().strip()[:60]}” as {number(each.parsed.values[row])} in “{each.column.name}”"
        for cells, each in zip(grid.columns, described, strict=True)
        if each.parsed and (row := each.parsed.doubtful_row) is not None
    ]
    if examples:
        more = f", and likewise in {counted(len(examples) - 2, 'more column')}" * (len(examples) > 2)
        yield f"Cells with more than a number were read by their number: {', '.join(examples[:2])}{more}."
