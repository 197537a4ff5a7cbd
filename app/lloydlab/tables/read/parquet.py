"""A Parquet file, to a grid of cells."""

from functools import partial
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from lloydlab.errors import BadInput
from lloydlab.formatting import listed
from lloydlab.settings.reading import ReadOptions
from lloydlab.tables.read.grid import Grid, is_list_of_numbers, typed_grid
from lloydlab.tables.read.limits import Limits


def read_parquet(file: BinaryIO, options: ReadOptions, limits: Limits) -> Grid:
    """A run of equal values, or a long text used again and again, is tiny in the file. So we count them unpacked."""
    from pyarrow.parquet import ParquetFile

    opened = partial(ParquetFile, file, coerce_int96_timestamp_unit="us")  # In nanoseconds, years past 2262 wrap.
    try:
        parquet = opened()
        metadata, fields = parquet.metadata, parquet.schema_arrow
        limits.check_columns(metadata.num_columns)
        # Not from the metadata of single column chunks: where that is damaged, asking for it aborts the process.
        groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        row_bytes = sum(max(8, column.length or 0) for column in parquet.schema)
        limits.check_bytes(sum(max(group.total_byte_size, group.num_rows * row_bytes) for group in groups))

        lists = [field.name for field in fields if is_list_of_numbers(field.type)]
        nested = [field.name for field in fields if pa.types.is_nested(field.type) and field.name not in lists]
        names = [field.name for field in fields if field.name not in nested]
        if lists:  # A scan takes no memory, and reports damage as an error. After it the chunks can be asked.
            parquet.scan_contents(names)
            paths = tuple(f"{name}." for name in lists)
            leaves = [index for index, column in enumerate(parquet.schema) if column.path.startswith(paths)]
            limits.check_bytes(8 * sum(group.column(index).num_values for group in groups for index in leaves))
        texts = [index for index, column in enumerate(parquet.schema) if column.physical_type == "BYTE_ARRAY"]
        try:
            table = _read_within(limits, opened(metadata=metadata, read_dictionary=texts), names, 1 << 20)
        except OSError:  # Arrow cannot read delta-encoded text as a dictionary.
            table = _read_within(limits, parquet, names, 1 << 10)
        grid = typed_grid(table, "parquet", options)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise BadInput(f"The Parquet file is damaged or cut short ({error}). Write it again.") from None
    if nested:
        grid.warnings.append(
            f"Left out {listed(nested)}: records and lists of text are not read. Give each value a column."
        )
    return grid


def _read_within(limits: Limits, parquet: Any, names: list[str], batch_rows: int) -> pa.Table:
    batches, n_bytes = [], 0
    for batch in parquet.iter_batches(batch_rows, columns=names, use_threads=False):
        batch.validate(full=True)
        n_bytes += sum(map(_unpacked_size, batch.columns))
        limits.check_bytes(n_bytes)
        batches.append(batch)
    return pa.Table.from_batches(batches) if batches else pa.table({})


def _unpacked_size(chunk: pa.Array) -> int:
    if pa.types.is_dictionary(chunk.type) and not pa.types.is_primitive(chunk.type.value_type):
        return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
    return int(chunk.nbytes)
