"""Dates as people type them, as days since 1970."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lloydlab.tables.cells import Cells, Floats, copy_into, is_missing, is_text, levels_of, sample
from lloydlab.tables.parse.numbers import Parsed

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = rf"(?:{'|'.join(_MONTHS)})[a-z]*"
_TIME = (
    r"(?:,?[ t](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|(?P<zone>[+-]\d\d):?(?:\d\d)?)?)?$"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_EITHER_ORDER = rf"^(?P<day>\d\d?)[-/.] ?(?P<month>\d\d?)[-/.] ?{_YEAR}{_TIME}"
_PATTERNS = (
    rf"^(?P<year>\d{{4}})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?{_TIME}",
    rf"^(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d){_TIME}",
    _EITHER_ORDER,
    rf"^(?P<day>\d\d?)\.?[- ](?P<month>{_NAME})[.,]?[- ]{_YEAR}{_TIME}",
    rf"^(?P<month>{_NAME})\.? (?P<day>\d\d?),? {_YEAR}{_TIME}",
)


def is_date(text: str) -> bool:
    return any(re.match(pattern, text.strip().lower(), re.ASCII) for pattern in _PATTERNS)


def parse_dates(cells: Cells, order: str | None = None) -> Parsed | None:
    """Read a column of dates, or return None. `order` ("dmy" or "mdy") settles 01/02/2024; else the column does."""
    if pa.types.is_date(cells.type) or pa.types.is_timestamp(cells.type):
        return Parsed(_days(cells), is_date=True)
    if not is_text(cells):
        return None
    texts = [text.strip().lower() for text in sample(cells, 64) if not is_missing(text)]
    n_matches, pattern = max((sum(bool(re.match(each, text)) for text in texts), each) for each in _PATTERNS)
    if 2 * n_matches <= len(texts):
        return None
    if pattern == _PATTERNS[0]:
        with suppress(pa.ArrowInvalid):  # Arrow reads strict ISO 8601 twenty times as fast.
            return Parsed(_days(cells, "UTC" if texts[0].endswith("z") else None), is_date=True)

    codes, distinct = levels_of(cells)
    parts = _parts(distinct, pattern)
    days, guessed = _assemble(parts), False
    if pattern == _EITHER_ORDER:
        swapped = _assemble(parts | {"day": parts["month"], "month": parts["day"]})
        lead = np.isnan(swapped).sum() - np.isnan(days).sum()
        guessed = order is None and bool(lead == 0)
        order = order or ("dmy" if lead >= 0 else "mdy")
        days = days if order == "dmy" else swapped
    is_stray = np.zeros(len(days) + 1, np.bool_)
    for code in np.flatnonzero(np.isnan(days)):
        is_stray[code] = not is_missing(distinct[code].as_py())
    notation = order if pattern == _EITHER_ORDER else None
    return Parsed(np.append(days, np.nan)[codes], notation, guessed, True, np.flatnonzero(is_stray[codes]))


def _days(moments: Cells, zone: str | None = None) -> Floats:
    stamps = (chunk.cast(pa.timestamp("us", zone), safe=False) for chunk in moments.chunks)
    days = copy_into(stamps, np.int64, np.empty(len(moments)))
    days /= 86_400e6
    return days


def _parts(texts: pa.Array, pattern: str) -> dict[str, Floats]:
    """Each group of the pattern as a number: NaN where it is absent."""
    groups = pc.extract_regex(pc.utf8_lower(texts), pattern)
    words = {name: number for number, name in enumerate(_MONTHS, 1)} | {"am": 0, "pm": 12}
    parts = {}
    for group, column in zip(groups.type, groups.flatten(), strict=True):
        codes, distinct = levels_of(pa.chunked_array([column]))
        numbers = [words[text[:3]] if text.isalpha() else float(text) for text in distinct.to_pylist()]
        parts[group.name] = np.array([*numbers, np.nan])[codes]
    return parts


def _assemble(parts: dict[str, Floats]) -> Floats:
    year, month, day = (np.nan_to_num(parts[name]).astype(np.int64) for name in ("year", "month", "day"))
    year = np.where(year < 100, (year + 50) % 100 + 1950, year)
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    exists = (month >= 1) & (month <= 12) & (dates.astype("datetime64[M]") == months)
    hour = np.where(np.isnan(parts["half"]), parts["hour"], parts["hour"] % 12 + parts["half"])
    hours = np.nansum([hour, parts["minute"] / 60, parts["second"] / 3600, -parts["zone"]], axis=0)
    return np.where(exists, dates.astype(np.int64) + hours / 24, np.nan)
