"""The rows with their clusters as Parquet, for programs."""

from collections.abc import Iterator

import pyarrow as pa

from lloydlab.analysis.clustering import Labelled
from lloydlab.analysis.export.columns import Pipe, added_columns, blocks
from lloydlab.tables.cells import from_numpy, is_text


def rows_parquet(labelled: Labelled) -> Iterator[bytes]:
    """A column that was read as numbers is written as numbers, unless that would lose a code such as -99 or a <."""
    from pyarrow.parquet import ParquetWriter

    table = labelled.table
    columns = {name: table.cells(name) for name in table.names}
    for name, cells in columns.items():
        column = table.column(name)
        if is_text(cells) and column.kind == "number" and not column.missing_codes and not column.is_decorated:
            columns[name] = from_numpy(table.numbers(name))
    rows = pa.table(columns | added_columns(labelled))
    repetitive = [field.name for field in rows.schema if not pa.types.is_floating(field.type)]
    with ParquetWriter(pipe := Pipe(), rows.schema, use_dictionary=repetitive) as writer:
        for block in blocks(rows.columns):
            writer.write_batch(pa.record_batch(block, schema=rows.schema))
            yield pipe.drain()
    yield pipe.drain()
