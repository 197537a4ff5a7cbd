"""A list of numbers in each cell, such as an embedding."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lloydlab.tables.cells import Cells, Floats, as_text, copy_into, is_list, is_missing, is_text, sample, to_numpy
from lloydlab.tables.parse.numbers import Parsed, finite

# Three numbers at least: two in brackets are usually a range.
_VECTOR = re.compile(r"\s*[\[({]\s*(?:(?:[-+]?[\d.]+(?:e[-+]?\d+)?|nan)[,\s]+){2}(?:[-+\d.,\s]|e|nan)+[\])}]\s*", re.I)


def is_vector(text: str) -> bool:
    return bool(_VECTOR.fullmatch(text))


def parse_vectors(cells: Cells, is_known: bool = False) -> Parsed | None:
    """Read lists, or text such as [0.1, 0.2, 0.3], or return None. An empty list is a blank."""
    if is_text(cells):
        texts = [text for text in sample(cells, 16) if not is_missing(text)]
        if not is_known and 2 * sum(map(is_vector, texts)) <= len(texts):
            return None
        cells = _as_lists(cells)
    if cells is None or not is_list(cells):
        return None
    lengths = to_numpy(pc.list_value_length(cells))
    filled = np.flatnonzero(lengths > 0)
    width = int(np.quantile(lengths[filled], 0.5, method="higher")) if len(filled) else 0
    if len(odd := filled[lengths[filled] != width]):
        fault = f"Its lists differ in length: row {odd[0] + 1:,} has {lengths[odd[0]]:,}, not {width:,}."
        return Parsed(np.empty((0, len(cells))), fault=fault)
    if not width or len(cells) > 100 * len(filled):  # The blanks would take far more memory than the file has shown.
        return Parsed(np.empty((0, len(cells))), fault="Nearly all of its lists are empty.")
    values = finite(_flattened(cells, len(filled) * width)).reshape(-1, width)
    if len(filled) < len(cells):
        values, present = np.full((len(cells), width), np.nan, values.dtype), values
        values[filled] = present
    return Parsed(values.T)


def _flattened(cells: Cells, n_values: int) -> Floats:
    """Every list's numbers in turn. Floats that already lie in one piece are shared, not copied."""
    kind, dtype = (pa.float32(), np.float32) if cells.type.value_type == pa.float32() else (pa.float64(), np.float64)
    numbers = pc.list_flatten(cells).cast(kind, safe=False)
    if numbers.num_chunks == 1 and not numbers.null_count:
        return np.asarray(np.from_dlpack(numbers.chunk(0)), dtype)
    return copy_into(numbers.chunks, dtype, np.empty(n_values, dtype))


def _as_lists(cells: Cells) -> Cells | None:
    inside = pc.replace_substring(pc.utf8_trim(as_text(cells), "[](){} \t\r\n"), ",", " ")
    numbers = pc.if_else(pc.match_substring_regex(inside, r"\d"), inside, None)
    try:
        return pc.ascii_split_whitespace(numbers).cast(pa.list_(pa.float64()))
    except pa.ArrowInvalid:
        return None
