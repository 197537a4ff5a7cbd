"""What a column holds, and whether it makes sense as a feature."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lloydlab.tables.cells import Cells, Floats, as_text, is_text, offsets_of, sample, take
from lloydlab.tables.metadata import Column, Kind
from lloydlab.tables.parse.numbers import Parsed

N_BINS = 16
_HEAVY_SKEW = 2
_MAX_LEVELS = 1000
_CONSTANT = "Every row has the same value."
_ID = re.compile(
    r"^(id|uid)\b|\b(id|uid|uuid|sku|isbn|ean|zip|zipcode|postcode|plz|fips|(?<!of )code)$|(customer|user|row)id$"
)
_NUMBERED = re.compile(
    r"\b(invoice|order|customer|account|serial|ticket|client|member|student|phone|row|case|item|employee)"
    r" ?(no|nr|num|number|key)$|nummer$"
)
_INDEX = re.compile(r"(|unnamed \d+|index|idx|index level \d+|row|rownames?|no|nr|obs|s no|sr no)")
_GROUP = re.compile(r"\b(class|label|cluster|group|segment|category|type|region|channel|species|gender|sex)$")
_YEAR = re.compile(r"year|yr|jahr|año|année")


def describe(name: str, header: str, cells: Cells, parsed: Parsed | None, is_first: bool) -> Column:
    blank = Column(name, header, "empty", False, False, "It has no values.", len(cells))
    if parsed is None:
        return _describe_text(blank, cells)
    column = _measure(blank, parsed.values)
    low, high = column.minimum, column.maximum
    if low is None or high is None:
        return blank
    strays = as_text(take(cells, parsed.strays[:100])).unique().to_pylist() if len(parsed.strays) else []
    column = replace(
        column,
        n_strays=len(parsed.strays),
        strays=[text[:60] for text in strays[:5]],
        notation=parsed.notation,
        guessed=parsed.guessed,
    )
    kind: Kind = "date" if parsed.is_date else "number"
    if low == high:
        return replace(column, kind=kind, reason=_CONSTANT)
    if parsed.is_date:
        doubt = " Nothing says which is the month: it was read day first." * parsed.guessed
        return replace(
            column, kind=kind, usable=True, skewed=False, reason="A date. Switched on, it counts in days." + doubt
        )
    reason = ""
    if not any(parsed.units) and _is_whole(parsed.values):
        kind, reason = _role_of_whole_numbers(_words(header), cells, parsed.values, low, high, is_first)
    if kind != "number" and (coded := _describe_text(blank, cells)).kind == "category":
        return replace(coded, reason=f"{reason} Switched on, it counts as a category.")
    if not reason and 2 * column.n_missing >= len(cells):
        reason = f"{column.n_missing / len(cells):.0%} of its cells are blank."
    skewed = column.skewed and kind == "number"
    return replace(column, kind=kind, usable=True, selected=not reason, reason=reason, skewed=skewed)


def _present(values: Floats) -> Iterator[Floats]:
    """The values but NaN, in blocks that stay in the processor's cache."""
    for start in range(0, len(values), 1 << 15):
        block = values[start : start + (1 << 15)].astype(np.float64, copy=False)
        yield block[~np.isnan(block)] if np.isnan(block.max()) else block


def _measure(column: Column, values: Floats) -> Column:
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if np.isnan(low):
        return column
    if high - low < 1e-150:
        n_present = sum(map(len, _present(values)))
        return replace(
            column,
            n_missing=len(values) - n_present,
            mean=low,
            minimum=low,
            maximum=low,
            spread=0.0,
            histogram=[n_present],
        )
    counts, sums = np.zeros(N_BINS + 1, np.intp), np.zeros(5)
    for block in _present(values):
        bins = (block - low) * (N_BINS / (high - low))  # From 0 to N_BINS, so that no power of it overflows.
        counts += np.bincount(bins.astype(np.intp), minlength=N_BINS + 1)
        total, squares = block.sum(), bins * bins
        size = total if low >= 0 else np.abs(block).sum()
        sums += total, size, bins.sum(), squares.sum(), np.einsum("i,i", squares, bins)
    counts[-2] += counts[-1]
    histogram = counts[:-1].tolist()
    mean, size, first, second, third = (sums / sum(histogram)).tolist()
    deviation = max(second - first**2, 0.0) ** 0.5
    return replace(
        column,
        n_missing=len(values) - sum(histogram),
        mean=mean,
        minimum=low,
        maximum=high,
        spread=deviation * (high - low) / N_BINS / size,
        skewed=third - 3 * first * second + 2 * first**3 > _HEAVY_SKEW * deviation**3
        and not _is_flag(values, low, high),
        histogram=histogram,
    )


def _is_flag(values: Floats, low: float, high: float) -> bool:
    return not any(((block > low) & (block < high)).any() for block in _present(values))


def _is_whole(values: Floats) -> bool:
    return all((block == np.rint(block)).all() for block in _present(values))


def _words(header: str) -> str:
    """CustomerID and customer_id both become "customer id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header))).lower()


def _role_of_whole_numbers(
    words: str, cells: Cells, values: Floats, low: float, high: float, is_first: bool
) -> tuple[Kind, str]:
    """Whole numbers often name things and measure nothing. The column's name, padding and order give that away."""
    n_rows = len(values)
    if _ID.search(words) or _NUMBERED.search(words):
        return "id", "Its name says that it is an ID or a code, not a measurement."
    if is_text(cells) and low >= 0 and _is_zero_padded(cells, low):
        return "id", "Its leading zeros mark it as a code, not a measurement."
    if _INDEX.fullmatch(words) and is_first and n_rows > 2 and low in (0, 1) and (np.diff(values) > 0).all():
        return "id", "It numbers the rows."
    if high - low == n_rows - 1 and n_rows >= (10 if is_first else 50) and (np.diff(values) == 1).all():
        return "id", "It numbers the rows."
    if re.fullmatch(r"unnamed \d+|index level \d+|rownames?", words):
        return "id", "It is a saved index."
    if (
        low >= 1e9
        and high < 1e20
        and len(f"{low:.0f}") == len(f"{high:.0f}")
        and _are_unround_and_distinct(values[:1000])
    ):
        return "id", "Long numbers of one length, all different: they look like IDs or timestamps."
    if _GROUP.search(words) and low >= -1 and high <= 100 and 2 * len(np.unique(values)) <= n_rows:
        return "id", "Its name says that its numbers stand for groups."
    if _YEAR.fullmatch(words) and low >= 1800 and high <= 2200:
        return "number", "A calendar year, which says when a row was recorded."
    return "number", ""


def _are_unround_and_distinct(values: Floats) -> bool:
    return len(np.unique(values)) == len(values) >= 20 and bool((values % 10).any())


def _is_zero_padded(cells: Cells, low: float) -> bool:
    """Whether even the shortest cell is longer than the smallest value needs, and zeros make up the difference."""
    lengths = (np.diff(offsets_of(chunk)) for chunk in cells.chunks)
    if any(((each > 0) & (each <= len(f"{low:.0f}"))).any() for each in lengths):
        return False
    return bool(pc.any(pc.match_substring_regex(cells, r"^\s*'?0\d+\s*$")).as_py())


def _describe_text(blank: Column, cells: Cells) -> Column:
    counts = _count_levels(cells)
    n_present = counts.total() if counts is not None else len(cells) - cells.null_count
    if not n_present:
        return blank
    column = replace(blank, n_missing=len(cells) - n_present)
    if counts and (len(counts) <= 0.7 * n_present or len(counts) == 1):
        commonest = counts.most_common(N_BINS)
        is_varied = len(counts) > 1 or column.n_missing > 0
        return replace(
            column,
            kind="category",
            usable=is_varied,
            reason="A category. Switched on, it counts as one column." if is_varied else _CONSTANT,
            histogram=[count for _, count in commonest],
            levels=[level[:60] for level, _ in commonest],
            n_levels=len(counts),
        )
    if any(" " in text.strip() for text in sample(cells.slice(0, 1000).cast(pa.string()), 64)):
        return replace(column, kind="text", reason="Free text.")
    return replace(column, kind="id", reason="Names or codes, nearly all different.")


def _count_levels(cells: Cells) -> Counter[str] | None:
    """None once there are too many: a million names need not all be counted to see that they are no category."""
    counts = Counter[str]()
    for start in range(0, len(cells), 1 << 16):
        levels, sizes = pc.value_counts(cells.slice(start, 1 << 16).cast(pa.string())).flatten()
        if len(levels) > 4 * _MAX_LEVELS:
            return None
        for level, size in zip(as_text(pa.chunked_array([levels])).to_pylist(), sizes.to_pylist(), strict=True):
            counts.update({level: size} if level else {})
    return counts if len(counts) <= _MAX_LEVELS else None
