"""What a column holds, and whether it makes sense as a feature."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lloydlab.errors import BadInput
from lloydlab.settings.reading import GivenKind
from lloydlab.tables.cells import Cells, Floats, as_text, as_typed, is_list, sample, take
from lloydlab.tables.metadata import Column, Kind
from lloydlab.tables.parse.dates import from_unix
from lloydlab.tables.parse.missing_codes import blanked, find_codes
from lloydlab.tables.parse.numbers import Parsed
from lloydlab.tables.parse.roles import Evidence, Role, role_of

N_BINS = 16
_HEAVY_SKEW = 2
_MAX_LEVELS = 1000
CATEGORY = "A category. Switched on, it counts as one column."
_CONSTANT = "Every row has the same value."
_AS_ASKED = {"id": "An ID, as asked.", "text": "Text, as asked."}


@dataclass(frozen=True)
class Source:
    """A column before it is judged, and what is known of it from the caller or the format."""

    name: str
    header: str | None
    """None in a table without a header."""
    is_first: bool
    cells: Cells
    """Without the codes for missing that were named."""
    kind: GivenKind | None
    missing_codes: list[str] | None


@dataclass(frozen=True)
class Described:
    column: Column
    parsed: Parsed | None = None
    """Its values, if it has a mean or is a vector."""
    is_doubtful: bool = False


def describe(source: Source, parsed: Parsed | None) -> Described:
    cells, codes = source.cells, source.missing_codes or []
    if parsed is None:
        return Described(_describe_text(_blank(source), cells, source.kind))
    if parsed.fault:
        return Described(replace(_blank(source), kind="vector", reason=parsed.fault, n_missing=cells.null_count))
    if parsed.values.ndim == 2:
        return Described(_describe_vectors(_blank(source), parsed.values), parsed)
    parsed = blanked(parsed, codes) if codes else parsed
    low, high = float(np.fmin.reduce(parsed.values)), float(np.fmax.reduce(parsed.values))
    if math.isnan(low):
        return Described(_blank(source))
    may_have_codes = source.missing_codes is None and not parsed.is_date and not parsed.is_decorated
    if may_have_codes and (found := find_codes(parsed.values, low, high)):
        again = describe(replace(source, missing_codes=found), parsed)
        column = replace(again.column, found_codes=True) if again.parsed else replace(again.column, missing_codes=[])
        return replace(again, column=column)

    role = _role(source, parsed, low, high)
    if role and role.kind == "date":
        return describe(source, from_unix(parsed))
    if role and role.kind != "number" and (coded := _describe_text(_blank(source), cells, None)).kind == "category":
        reason = f"{role.reason} Switched on, it counts as a category."
        return Described(replace(coded, reason=reason), None, role.is_doubtful)
    mean, spread, skewed, histogram = _measure(parsed.values, low, high)
    n_missing = len(cells) - sum(histogram)
    kind, reason = _kind_and_reason(source, parsed, role, n_missing / len(cells))
    strays = as_text(take(cells, parsed.strays[:100])).unique().to_pylist() if len(parsed.strays) else []
    column = Column(
        source.name,
        source.header or "",
        kind,
        selected=low < high and not reason,
        usable=low < high,
        reason=reason if low < high else _CONSTANT,
        n_missing=n_missing,
        mean=mean,
        minimum=low,
        maximum=high,
        spread=spread,
        skewed=skewed and kind == "number",
        histogram=histogram,
        n_strays=len(parsed.strays),
        strays=[text[:60] for text in strays[:5]],
        notation=parsed.notation,
        guessed=parsed.guessed,
        missing_codes=codes,
        is_decorated=parsed.is_decorated,
        order=parsed.order,
    )
    return Described(column, parsed, bool(role and role.is_doubtful))


def _blank(source: Source) -> Column:
    header, n_rows, codes = source.header or "", len(source.cells), source.missing_codes or []
    return Column(source.name, header, "empty", False, False, "It has no values.", n_rows, missing_codes=codes)


def _role(source: Source, parsed: Parsed, low: float, high: float) -> Role | None:
    if source.kind or parsed.is_date or parsed.order or low == high:
        return None
    is_plain = not parsed.is_decorated or parsed.doubtful_row is not None  # An ID may have a 15A among its cells.
    evidence = Evidence(source.header, source.is_first, source.cells, parsed.values, low, high, parsed.units)
    return role_of(evidence, is_plain and low.is_integer() and high.is_integer() and _is_whole(parsed.values))


def _kind_and_reason(source: Source, parsed: Parsed, role: Role | None, blank_share: float) -> tuple[Kind, str]:
    """Of a column that has values. The reason is why it is not selected."""
    if role:
        return "number" if role.kind == "number" else "id", role.reason
    if source.kind == "id":
        return "id", _AS_ASKED["id"]
    if parsed.is_date:
        doubt = " Nothing says which is the month: it was read day first." * parsed.guessed
        what = "A Unix time" if parsed.notation == "unix" else "A date"
        return "date", f"{what}. Switched on, it counts in days.{doubt}"
    is_sparse = blank_share >= 0.5 and source.kind is None
    return "ordinal" if parsed.order else "number", f"{blank_share:.0%} of its cells are blank." if is_sparse else ""


def _describe_vectors(blank: Column, values: Floats) -> Column:
    is_varied = bool((np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1)).any())
    return replace(
        blank,
        kind="vector",
        usable=is_varied,
        selected=is_varied,
        reason="" if is_varied else _CONSTANT,
        n_missing=int(np.isnan(values.sum(axis=0, dtype=np.float64)).sum()),
        width=len(values),
    )


def _present(values: Floats) -> Iterator[Floats]:
    """The values but NaN, in blocks that stay in the processor's cache."""
    for start in range(0, len(values), 1 << 15):
        block = values[start : start + (1 << 15)].astype(np.float64, copy=False)
        yield block[~np.isnan(block)] if np.isnan(block.max()) else block


def _measure(values: Floats, low: float, high: float) -> tuple[float, float, bool, list[int]]:
    """The mean, the spread, whether the values are heavily skewed, and their histogram."""
    if high - low < 1e-150:
        return low, 0.0, False, [sum(map(len, _present(values)))]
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
    is_skewed = third - 3 * first * second + 2 * first**3 > _HEAVY_SKEW * deviation**3
    return mean, deviation * (high - low) / N_BINS / size, is_skewed and not _is_flag(values, low, high), histogram


def _is_flag(values: Floats, low: float, high: float) -> bool:
    return not any(((block > low) & (block < high)).any() for block in _present(values))


def _is_whole(values: Floats) -> bool:
    return all((block == np.rint(block)).all() for block in _present(values))


def _describe_text(blank: Column, cells: Cells, kind: GivenKind | None) -> Column:
    cells = as_typed(cells) if is_list(cells) else cells
    counts = _count_levels(cells)
    n_present = counts.total() if counts is not None else len(cells) - cells.null_count
    if not n_present:
        return blank
    column = replace(blank, n_missing=len(cells) - n_present)
    if kind in ("id", "text"):
        return replace(column, kind=kind, reason=_AS_ASKED[kind])
    if kind == "category" and not counts:
        raise BadInput(f"“{blank.name}” has over {_MAX_LEVELS:,} levels, too many for a category. Choose another kind.")
    if counts and (len(counts) <= 0.7 * n_present or len(counts) == 1 or kind == "category"):
        commonest = counts.most_common(N_BINS)
        is_varied = len(counts) > 1 or column.n_missing > 0
        return replace(
            column,
            kind="category",
            usable=is_varied,
            reason=CATEGORY if is_varied else _CONSTANT,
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
