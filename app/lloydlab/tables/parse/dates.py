"""Dates as people type them, as days since 1970; and durations, as seconds."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lloydlab.formatting import SECONDS_A_DAY
from lloydlab.tables.cells import Cells, Floats, copy_into, is_missing, is_text, levels_of, sample
from lloydlab.tables.parse.numbers import Parsed, by_level

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = rf"(?:{'|'.join(_MONTHS)})[a-z]*"
_TIME = (
    r"(?:,?[ t](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|(?P<zone>[+-]\d\d):?(?P<zone_minute>\d\d)?)?)?$"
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


_DURATION = r"^(?:(?P<day>\d{1,6}) days?,? )?(?:(?P<hour>\d{1,6}):)?(?P<minute>\d{1,4}):(?P<second>[0-5]\d(?:\.\d+)?)$"
_DATE_OR_DURATION = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", each) for each in (*_PATTERNS, _DURATION)), re.ASCII)
WITH_HOURS, WITHOUT_HOURS = "h:mm:ss", "m:ss"
_UNIX_SECONDS = 3e8, 2.2e9
"""From 1979 to 2039."""


def is_date_or_duration(text: str) -> bool:
    return bool(_DATE_OR_DURATION.match(text.strip().lower()))


def parse_durations(cells: Cells) -> Parsed | None:
    """Read 1:23:45 and 23:45 as seconds, or return None."""
    texts = [text.strip() for text in sample(cells, 64) if not is_missing(text)]
    if 2 * sum(":" in text and bool(re.match(_DURATION, text)) for text in texts) <= len(texts):
        return None
    codes, distinct = levels_of(cells)
    parts = _parts(distinct, _DURATION)
    whole_hours = np.nansum([SECONDS_A_DAY * parts["day"], 3600 * parts["hour"]], axis=0)
    seconds = whole_hours + 60 * parts["minute"] + parts["second"]
    unit = WITHOUT_HOURS if np.isnan(parts["hour"]).all() else WITH_HOURS
    return replace(by_level(seconds, codes, distinct), units=frozenset({unit}), is_decorated=True)


def unix_ticks(low: float, high: float) -> float | None:
    """The ticks a second with which both ends are Unix times; None if they are out of range."""
    earliest, latest = _UNIX_SECONDS
    return next((ticks for ticks in (1, 1e3, 1e6, 1e9) if earliest <= low / ticks and high / ticks <= latest), None)


def from_unix(numbers: Parsed) -> Parsed | None:
    """Dates from seconds since 1970, or from their thousandths, millionths or billionths; None if out of range."""
    if not (ticks := unix_ticks(float(np.fmin.reduce(numbers.values)), float(np.fmax.reduce(numbers.values)))):
        return None
    return Parsed(numbers.values / (SECONDS_A_DAY * ticks), "unix", is_date=True, strays=numbers.strays)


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
    notation = order if pattern == _EITHER_ORDER else None
    return replace(by_level(days, codes, distinct), notation=notation, guessed=guessed, is_date=True)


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
    zone = [-parts["zone"], -np.copysign(parts["zone_minute"] / 60, parts["zone"])]
    hours = np.nansum([hour, parts["minute"] / 60, parts["second"] / 3600, *zone], axis=0)
    return np.where(exists, dates.astype(np.int64) + hours / 24, np.nan)
