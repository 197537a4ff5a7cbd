"""What every format of the rows shares: the columns that are added, and streaming them in blocks."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lloydlab.analysis.clustering import Labelled
from lloydlab.tables.cells import Cells, from_numpy, from_texts

BLOCK_CELLS = 1 << 19


def sheet(labelled: Labelled) -> tuple[list[str], list[Cells]]:
    """The headers and columns of an export: the table's own, untouched, and then ours."""
    table, added = labelled.table, added_columns(labelled)
    has_header = table.summary.reading.header_row != 0
    headers = [column.header if has_header else column.name for column in table.summary.columns]
    return [*headers, *added], [*map(table.cells, table.names), *added.values()]


def added_columns(labelled: Labelled) -> dict[str, Cells]:
    """Cluster, name and distance; where they apply, whether the row is far, and why it was left out."""

    def column(values: np.typing.NDArray[Any]) -> pa.Array:
        return from_numpy(labelled.by_row(values.astype(np.float64, copy=False), np.nan))

    added = {
        "cluster": column(labelled.labels + 1).cast(pa.int32()),
        "cluster_name": _coded(column(labelled.labels), labelled.names),
        "distance": column(labelled.distances),
    }
    if labelled.far is not None:
        added["far"] = _coded(column(labelled.far), ["no", "yes"])
    if labelled.recipe.may_leave_out:
        codes, reasons = labelled.recipe.reasons(labelled.table)
        added["left_out"] = _coded(from_numpy(np.where(codes < 0, np.nan, codes)), reasons)
    names = unused_names(list(added), labelled.table.names)
    return {name: pa.chunked_array([cells]) for name, cells in zip(names, added.values(), strict=True)}


def blocks(columns: Sequence[Cells]) -> Iterator[list[pa.Array]]:
    """The columns cut into runs of rows, so that an export of any size needs little memory."""
    step = max(256, BLOCK_CELLS // len(columns))
    for start in range(0, len(columns[0]), step):
        yield [cells.slice(start, step).combine_chunks() for cells in columns]


class Pipe(io.RawIOBase):
    """Holds what is written until it is drained."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._parts.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def joined(parts: Sequence[pa.Array | str], separator: str = "") -> pa.Array:
    """The parts joined row by row. A null adds nothing."""
    return pc.binary_join_element_wise(*map(_in_arrow, [*parts, separator]), null_handling="replace")


def _in_arrow(part: pa.Array | str) -> pa.Array | pa.Scalar:
    """Left to Arrow, converting a string would import pandas."""
    return pc.utf8_slice_codeunits(from_texts([f" {part}"])[0], 1) if isinstance(part, str) else part


def _coded(codes: pa.Array, texts: Sequence[str]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(codes.cast(pa.int32()), from_texts(texts).chunk(0))


def unused_names(wanted: list[str], taken: list[str]) -> list[str]:
    """Where the table has a `cluster` of its own, ours is `cluster_2`."""
    lowered = {name.lower() for name in taken}
    suffixes = ["", *(f"_{n}" for n in range(2, len(taken) + 3))]
    return [next(name + suffix for suffix in suffixes if name + suffix not in lowered) for name in wanted]
