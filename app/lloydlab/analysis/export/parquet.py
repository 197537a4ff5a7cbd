"""The rows with their clusters as Parquet, for programs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import pyarrow as pa

from lloydlab.analysis.clustering import Labelled
from lloydlab.analysis.export.columns import Pipe, added_columns, blocks
from lloydlab.errors import BadInput
from lloydlab.tables import Table
from lloydlab.tables.cells import EXACT_WHOLE_NUMBERS, Cells, as_typed, from_numpy, is_text


def rows_parquet(labelled: Labelled, schema: pa.Schema | None = None) -> Iterator[bytes]:
    """Text becomes numbers only where every cell is one. With a `schema`, the columns take its types."""
    from pyarrow.parquet import ParquetWriter

    table = labelled.table
    if schema is None:
        columns = {name: _typed(table, name) for name in table.names}
    else:
        columns = {field.name: _cast(table.cells(field.name), field) for field in schema}
    rows = pa.table(columns | added_columns(labelled))
    repetitive = [field.name for field in rows.schema if not pa.types.is_floating(field.type)]
    with ParquetWriter(pipe := Pipe(), rows.schema, use_dictionary=repetitive) as writer:
        for block in blocks(rows.columns):
            writer.write_batch(pa.record_batch(block, schema=rows.schema))
            yield pipe.drain()
    yield pipe.drain()


def _typed(table: Table, name: str) -> Cells:
    column, cells = table.column(name), table.cells(name)
    is_exact = max(-(column.minimum or 0), column.maximum or 0) < EXACT_WHOLE_NUMBERS
    is_all_numbers = column.kind == "number" and column.n_missing == cells.null_count and not column.is_decorated
    return from_numpy(table.numbers(name)) if is_text(cells) and is_all_numbers and is_exact else cells


def _cast(cells: Cells, field: pa.Field) -> Cells:
    if cells.null_count == len(cells):
        return pa.nulls(len(cells), field.type)
    try:
        return as_typed(cells) if field.type == pa.string() else cells.cast(field.type)
    except pa.ArrowException as error:
        raise BadInput(f"“{field.name}” is {field.type} in other files, which cannot hold these values.") from error


def one_schema(schemas: Sequence[pa.Schema]) -> pa.Schema:
    """For each of the first one's columns, the type that holds it in all of them: text, if no other does."""

    def field(name: str) -> pa.Field:
        types = [schema.field(name).type for schema in schemas if name in schema.names]
        with suppress(pa.ArrowException):
            return pa.unify_schemas([pa.schema([(name, each)]) for each in types], promote_options="permissive")[0]
        return pa.field(name, pa.string())

    return pa.schema(map(field, schemas[0].names))
