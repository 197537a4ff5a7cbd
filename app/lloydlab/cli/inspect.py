"""`lloydlab inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lloydlab.cli import inputs, options
from lloydlab.cli.terminal import print_json, print_table, say, warn
from lloydlab.settings.reading import ReadOptions
from lloydlab.settings.shaping import RollupSettings

if TYPE_CHECKING:
    from lloydlab.tables import Column, Reading

_BARS = " ▁▂▃▄▅▆▇█"


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.of(RollupSettings)
@options.of(ReadOptions)
@options.as_json
def inspect(file: Path, as_json: bool, **given: Any) -> None:
    """Show how FILE is read: its dialect, its columns, and every line left out."""
    from lloydlab.formatting import counted
    from lloydlab.tables import roll_up

    rollup = options.take(RollupSettings, given)
    summary = roll_up(inputs.read(file, options.take(ReadOptions, given), need_numbers=not rollup.by), rollup).summary
    if as_json:
        print_json(summary)
        return
    reading = summary.reading
    say(f"{file.name}: {counted(summary.n_rows, 'row')}, {counted(len(summary.columns), 'column')}", bold=True)
    say(f"Read as {_dialect(reading)}.")
    headers = ["Column", "Kind", "Feature", ">Blanks", ">Mean", ">Least", ">Greatest", "Shape", "Note"]
    print_table(headers, map(_line, summary.columns))
    if reading.left_out:
        lines = [[str(line.line), line.reason, line.text[:80]] for line in reading.left_out]
        print_table([">Line", "Left out as", "Text"], lines)
        if n_more := reading.n_left_out - len(lines):
            say(f"and {n_more:,} more")
    warn(summary.warnings)


def _dialect(reading: "Reading") -> str:
    separators = {"\t": "tabs", " ": "spaces", ",": "commas", ";": "semicolons"}
    parts = [
        ("compressed " * reading.compressed)
        + {"workbook": "a workbook", "parquet": "Parquet", "arff": "ARFF"}.get(reading.format, "text"),
        reading.sheet and f"sheet “{reading.sheet}” of {', '.join(reading.sheets)}",
        reading.encoding,
        reading.separator and f"separated by {separators.get(reading.separator, reading.separator)}",
        reading.decimal and f"decimal {'comma' if reading.decimal == ',' else 'point'}",
        f"header on line {reading.header_row}" if reading.header_row else reading.header_row == 0 and "no header",
        reading.transpose and "transposed",
    ]
    return ", ".join(part for part in parts if part)


def _line(column: "Column") -> list[str]:
    from lloydlab.formatting import listed

    values = ["" if value is None else column.show(value, 7) for value in (column.mean, column.minimum, column.maximum)]
    shape = "".join(_BARS[-(-8 * count // max(column.histogram))] for count in column.histogram)
    notes = [
        listed(column.levels),
        " < ".join(column.order),
        column.width and f"{column.width:,} numbers in each cell",
        column.missing_codes and f"Blank: {listed(column.missing_codes)}",
    ]
    note = "".join(f"{note}. " for note in notes if note) + column.reason
    return [column.name, column.kind, "yes" if column.selected else "no", f"{column.n_missing:,}", *values, shape, note]
