"""Columns of cells as Arrow holds them, and the marks that people type for a missing value."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

Cells: TypeAlias = pa.ChunkedArray
"""One column as it was typed or stored. An empty cell is null."""
Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Codes = NDArray[np.int32]
Flags = NDArray[np.bool_]

EXACT_WHOLE_NUMBERS = 2**53
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "<na>", "nat", "null", "none", "nil", "missing", "n.d.", "k.a."}
    | {
        "?",
        ".",
        "..",
        "...",
        "…",
        "-",
        "--",
        "---",
        "–",
        "—",
        "−",
        ":",
        "*",
        "**",
        "***",
        "'-",
        "\\n",
        "$-",
        "$ -",
        "- €",
    }
    | {"#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv", "#wert!"}
    | {sign + word for sign in ("", "+", "-", "−") for word in ("inf", "infinity", "∞")}
)
"""In lower case. They mean "missing" among numbers and dates only: in a column of text, NA may be Namibia."""
_NO_TEXT = pa.StringArray.from_buffers(1, pa.py_buffer(bytes(8)), pa.py_buffer(b""))[0]


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING


def is_text(cells: Cells) -> bool:
    return bool(cells.type == pa.string())


def is_list(cells: Cells) -> bool:
    return bool(pa.types.is_list(cells.type))


def _as_string(cells: Cells) -> Cells:
    if not is_list(cells):
        return cells.cast(pa.string())
    return pc.binary_join_element_wise("[", pc.binary_join(cells.cast(pa.list_(pa.string())), ", "), "]", "")


def as_text(cells: Cells) -> Cells:
    """The cells as text without padding; null where nothing is left."""
    return with_nulls(pc.utf8_trim_whitespace(_as_string(cells)))


def as_typed(cells: Cells) -> Cells:
    """Any column as text. A time shows no more digits than it needs."""
    text = _as_string(cells)
    if pa.types.is_timestamp(cells.type) or pa.types.is_time(cells.type):
        return pc.replace_substring_regex(text, r" 00:00:00(?:\.0+)?$|\.0+(Z|[+-]\d+)?$", r"\1")
    return text


def with_nulls(text: Cells) -> Cells:
    """Null for an empty cell, and no bytes under a null."""
    chunks = (pc.coalesce(text, _NO_TEXT) if text.null_count else text).chunks
    return pa.chunked_array([from_bytes(bytes_of(chunk), np.diff(offsets_of(chunk))) for chunk in chunks], pa.string())


# These convert by hand because Arrow's own conversions import pandas, which would double a command's start-up time.
def from_texts(texts: Sequence[str | None]) -> Cells:
    encoded = [(text or "").encode(errors="replace") for text in texts]
    lengths = np.array([len(text) for text in encoded], np.int32)
    return pa.chunked_array([from_bytes(b"".join(encoded), lengths)])


def from_bytes(data: bytes | NDArray[np.uint8], lengths: NDArray[np.int32]) -> pa.Array:
    """Cells of these lengths, cut from `data`. The empty ones are null."""
    offsets = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    filled = np.packbits(lengths > 0, bitorder="little")
    return pa.StringArray.from_buffers(len(lengths), *map(pa.py_buffer, (offsets, data, filled)))


def from_numpy(values: NDArray[Any]) -> pa.Array:
    """NaN becomes null."""
    filled = pa.py_buffer(np.packbits(~np.isnan(values), bitorder="little")) if values.dtype.kind == "f" else None
    buffers = [filled, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def copy_into(chunks: Iterable[pa.Array], dtype: DTypeLike, out: NDArray[Any], null: float = np.nan) -> NDArray[Any]:
    """Fill `out` from chunks of type `dtype`. Made as they are needed, the chunks never leave the processor's cache."""
    start, size = 0, np.dtype(dtype).itemsize
    for chunk in filter(len, chunks):
        part = out[start : start + len(chunk)]
        part[:] = np.frombuffer(chunk.buffers()[1], dtype, len(chunk), chunk.offset * size)
        if chunk.null_count:
            part[np.from_dlpack(chunk.is_null().cast(pa.uint8())).view(np.bool_)] = null
        start += len(chunk)
    return out


def to_numpy(cells: Cells) -> NDArray[np.int64]:
    """Whole numbers. Null becomes -1."""
    return copy_into(cells.cast(pa.int64()).chunks, np.int64, np.empty(len(cells), np.int64), -1)


def to_floats(cells: Cells) -> Floats:
    return copy_into((chunk.cast(pa.float64(), safe=False) for chunk in cells.chunks), np.float64, np.empty(len(cells)))


def to_flags(flags: Cells, null: bool = False) -> Flags:
    return copy_into(flags.cast(pa.uint8()).chunks, np.bool_, np.empty(len(flags), np.bool_), null)


def offsets_of(chunk: pa.Array) -> NDArray[np.int32]:
    """Where each cell of text starts in its buffer, and where the last one ends."""
    return np.frombuffer(chunk.buffers()[1], np.int32, len(chunk) + 1, 4 * chunk.offset)


def bytes_of(chunk: pa.Array) -> bytes:
    """The cells of text, end to end."""
    offsets, data = offsets_of(chunk), chunk.buffers()[2]
    return bytes(memoryview(data)[offsets[0] : offsets[-1]]) if data else b""


def take(cells: Cells, rows: NDArray[np.integer]) -> Cells:
    return cells.take(from_numpy(rows))


def sample(cells: Cells, size: int) -> list[str]:
    """The text of up to `size` filled cells, from all along the column."""
    if len(cells) > size and 2 * cells.null_count > len(cells):
        cells = cells.drop_null()
    # In runs, since Arrow would join all the chunks to take single cells.
    runs = [cells.slice(len(cells) * run // 8, size // 8) for run in range(8)] if len(cells) > size else [cells]
    return [text for run in runs for text in run.to_pylist() if text]


def without(cells: Cells, codes: Sequence[str]) -> Cells:
    """The cells with these codes for missing made null."""
    if not codes or is_list(cells):
        return cells
    kept = pc.if_else(pc.is_in(as_text(cells), from_texts(codes).chunk(0)), None, cells)
    return with_nulls(kept) if is_text(cells) else kept


def levels_of(cells: Cells) -> tuple[Codes, pa.Array]:
    """As `encode`, of the cells as text without padding. Only the distinct cells are trimmed."""
    codes, typed = encode(_as_string(cells))
    merged, levels = encode(as_text(pa.chunked_array([typed])))
    return np.append(merged, np.int32(-1))[codes], levels


def encode(text: Cells) -> tuple[Codes, pa.Array]:
    """The distinct values in order of appearance, and each cell's place among them: -1 for null."""
    chunks = pc.dictionary_encode(text).chunks
    codes = copy_into((chunk.indices for chunk in chunks), np.int32, np.empty(len(text), np.int32), -1)
    return codes, chunks[-1].dictionary if chunks else pa.nulls(0, pa.string())


def median(values: Floats) -> float:
    """Reorders the values. Five times as fast as `np.median`, which selects three ranks where one will do."""
    middle = len(values) // 2
    values.partition(middle)
    return float(values[middle] if len(values) % 2 else (values[:middle].max() + values[middle]) / 2)


def from_days(days: Floats) -> pa.Array:
    """Days since 1970 as timestamps, to the millisecond."""
    return from_numpy(np.rint(days * 86_400e3)).cast(pa.int64()).cast(pa.timestamp("ms"))
