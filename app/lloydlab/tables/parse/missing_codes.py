"""Numbers such as -99 and 999 that stand for a missing value."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lloydlab.tables.cells import Floats
from lloydlab.tables.parse.numbers import Parsed

_CODE = re.compile(r"-9|-?99+(\.9+)?|-999\.25|-32768|-(88+|77+)")
_COMPANION = re.compile(r"-?9+[678]|88+|77+|-[78]")
"""Surveys tell "refused" from "not asked" by codes beside the first."""
_MIN_GAP, _MIN_GAP_OF_ONE = 2, 5
"""How far outside the other values a code lies, in their ranges: more if it occurs only once."""


def find_codes(values: Floats, low: float, high: float) -> list[str]:
    """The codes at either end of a column. Only a column whose least or greatest value is one is searched."""
    if not (_CODE.fullmatch(f"{low:.15g}") or _CODE.fullmatch(f"{high:.15g}")):
        return []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    n_low, n_high = _n_codes(distinct[:4][distinct[:4] < 0]), _n_codes(distinct[:-5:-1][distinct[:-5:-1] > 0])
    rest = distinct[n_low : len(distinct) - n_high]
    if len(rest) < 2:
        return []
    is_price_list = 2 * sum(f"{value:.15g}".endswith("9") for value in rest[-20:]) > len(rest[-20:])
    codes = []
    for index in [*range(n_low), *range(len(distinct) - n_high, len(distinct))]:
        value, is_repeated = distinct[index], counts[index] > 1
        gap = max(rest[0] - value, value - rest[-1]) / (rest[-1] - rest[0])
        is_only_negative = value <= -99 and rest[0] >= 0
        if is_only_negative or (gap >= (_MIN_GAP if is_repeated else _MIN_GAP_OF_ONE) and not is_price_list):
            codes.append(f"{value:.15g}")
    return codes


def _n_codes(outermost_first: Floats) -> int:
    texts = [f"{value:.15g}" for value in outermost_first]
    if not texts or not _CODE.fullmatch(texts[0]):
        return 0
    return next(
        (n for n, text in enumerate(texts) if not (_CODE.fullmatch(text) or _COMPANION.fullmatch(text))), len(texts)
    )


def blanked(parsed: Parsed, codes: Sequence[str]) -> Parsed:
    """Without the values of these codes, however they were typed: -99 stands for -99.0 too."""
    numbers = [float(code) for code in codes if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?", code)]
    if not numbers or parsed.is_date or parsed.order:
        return parsed
    return replace(parsed, values=np.where(np.isin(parsed.values, numbers), np.nan, parsed.values))
