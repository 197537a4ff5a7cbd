"""A column's cells to its values: numbers, dates, durations or vectors, whichever they are."""

from typing import Any

import numpy as np
import pyarrow as pa

from lloydlab.errors import BadInput
from lloydlab.formatting import listed
from lloydlab.settings.reading import GivenKind, ReadOptions
from lloydlab.tables.cells import Cells, as_text, is_text, sample, take
from lloydlab.tables.parse.dates import from_unix, parse_dates, parse_durations
from lloydlab.tables.parse.numbers import Parsed, parse_numbers
from lloydlab.tables.parse.vectors import parse_vectors


def parse(cells: Cells, options: ReadOptions, separator: str | None) -> Parsed | None:
    """None for a column of words."""
    cells = as_text(cells) if pa.types.is_time(cells.type) else cells
    parsed = parse_numbers(cells, options.decimal)
    if parsed and parsed.guessed and separator != ",":
        example, is_grouped = doubtful_example(cells)
        if ("," in example and separator == ";" and not is_grouped) or ("." in example and is_grouped):
            parsed = parse_numbers(cells, guess=",")
    if parsed and len(cells) >= 5 and np.all((parsed.values[:5] > 19e6) & (parsed.values[:5] < 21e6)):  # 20240305?
        dates = parse_dates(as_text(cells))
        parsed = dates if dates and not len(dates.strays) else parsed
    if parsed is None or _has_too_many_strays(cells, parsed):
        parsed = parse_dates(cells, date_order(options)) or (parse_durations(cells) if is_text(cells) else None)
    return parse_vectors(cells) if parsed is None or _has_too_many_strays(cells, parsed) else parsed


def date_order(options: ReadOptions) -> str | None:
    return {None: None, True: "dmy", False: "mdy"}[options.day_first]


def parse_as(name: str, cells: Cells, kind: GivenKind, notation: Any = None) -> Parsed:
    """Read a column that is known to hold numbers, dates or vectors, however few of its cells show that."""
    if kind == "vector":
        parsed = parse_vectors(cells, is_known=True)
    elif kind == "date":
        parsed = parse_dates(cells if pa.types.is_temporal(cells.type) else as_text(cells), notation)
        if not _has_values(parsed) and (numbers := parse_numbers(cells)):
            parsed = from_unix(numbers)
    else:
        parsed = parse_durations(as_text(cells)) if is_text(cells) or pa.types.is_time(cells.type) else None
        parsed = parsed or parse_numbers(cells, notation, decorations="any")
    if parsed and parsed.fault:
        raise BadInput(f"The column “{name}” should hold vectors. {parsed.fault}")
    if parsed is None or not _has_values(parsed):
        examples = as_text(cells.drop_null().slice(0, 2)).drop_null().to_pylist()
        raise BadInput(f"The column “{name}” should hold {kind}s, but holds {listed(examples) or 'nothing'}.")
    return parsed


def _has_values(parsed: Parsed | None) -> bool:
    return parsed is not None and not np.isnan(parsed.values).all()


def doubtful_example(cells: Cells) -> tuple[str, bool]:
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
