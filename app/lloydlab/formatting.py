"""Numbers, dates and lists as people read them. static/js/lib/format.js repeats the first three, for the page."""

import math
from collections.abc import Sequence

SECONDS_A_DAY = 86_400


def number(value: float | None, digits: int = 4) -> str:
    """So many significant digits, but never fewer than the whole part has: 12,346 and 0.01235."""
    if not value:
        return "–" if value is None else "0"
    if not 1e-5 <= abs(value) < 1e15:
        mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
        return f"{mantissa.rstrip('0').rstrip('.')}e{int(power)}"
    decimals = digits - 1 - math.floor(math.log10(abs(value)))
    return f"{value:,.{decimals}f}".rstrip("0").rstrip(".") if decimals > 0 else f"{value:,.0f}"


def percent(share: float) -> str:
    """Only none reads 0%, and only all reads 100%."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:,.0%}"


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def score(value: float | None) -> str:
    """An index that runs up to 1."""
    return "–" if value is None else f"{value:.2f}"


def date(days: float) -> str:
    """The day on which a moment falls. Midnight less a rounding error is still midnight."""
    import numpy as np

    return str(np.datetime64(round(days * SECONDS_A_DAY * 10) // (SECONDS_A_DAY * 10), "D"))


def listed(names: Sequence[str], limit: int = 3) -> str:
    """The first few names, quoted, for a message."""
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(f"“{name[:60]}”" for name in names[:limit]) + rest


def band(value: float, bands: Sequence[tuple[float, str]]) -> str:
    """The word of the first band whose least value is reached by a score as it is shown."""
    return next(word for least, word in bands if round(value, 2) >= least)


def plain(value: object) -> object:
    """For JSON: a dataclass as its fields, and a date as its text."""
    return getattr(value, "__dict__", None) or str(value)
