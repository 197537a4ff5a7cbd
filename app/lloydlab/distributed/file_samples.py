"""One even sample of a table in many files, from a single reading of each."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from lloydlab.distributed.partitions import sample_size
from lloydlab.tables import Column, Summary, Table
from lloydlab.tables.cells import Cells, Floats, Indexes, as_typed, from_days, from_numpy, take
from lloydlab.tables.metadata import Filter
from lloydlab.tables.prepare.filters import meets


@dataclass(frozen=True)
class FileSample:
    """Some rows of one file, drawn at random and kept in the order drawn, so that the first few are a sample too."""

    path: Path
    summary: Summary
    rows: Indexes
    cells: dict[str, Cells]
    numbers: dict[str, Floats]

    @classmethod
    def of(cls, path: Path, table: Table, share: float, seed: list[int], filters: list[Filter]) -> "FileSample":
        """`share` is of the whole sample. The summary has the count and the ends of the rows that meet the filters."""
        summary, kept = table.summary, np.arange(table.n_rows)
        if filters:
            kept = np.flatnonzero(np.logical_and.reduce([meets(table, each) for each in filters]))
            summary = replace(summary, n_rows=len(kept), columns=[_within(table, c, kept) for c in summary.columns])
        n_drawn = min(len(kept), int(share * sample_size(len(table.names))) + 1)
        rows = kept[np.random.default_rng(seed).choice(len(kept), n_drawn, replace=False)]
        cells = {name: take(table.cells(name), rows) for name in table.names}
        numbers = {c.name: table.numbers(c.name)[rows] for c in table.summary.columns if c.mean is not None}
        return cls(path, summary, rows, cells, numbers)

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {column.name: column for column in self.summary.columns}


def _within(table: Table, column: Column, rows: Indexes) -> Column:
    values = np.empty(0) if column.mean is None else table.numbers(column.name)[rows]
    if not len(values := values[~np.isnan(values)]):
        return replace(column, minimum=None, maximum=None)
    return replace(column, minimum=float(values.min()), maximum=float(values.max()))


def even_sample(parts: list[FileSample]) -> pa.Table:
    """The same share of every file's rows, in order."""
    names, lengths = list(parts[0].columns), np.array([part.summary.n_rows for part in parts])
    rate = min(sample_size(len(names)) / lengths.sum(), *([len(part.rows) for part in parts] / lengths))
    counts = np.diff(np.rint(rate * lengths.cumsum()), prepend=0).astype(int)
    picks = [(part, part.rows[:n].argsort()) for part, n in zip(parts, counts, strict=True)]
    return pa.table({name: _joined(name, picks) for name in names})


def _joined(name: str, picks: list[tuple[FileSample, Indexes]]) -> pa.Array:
    """As typed, so that all files have their say on how to read it; but as read, where they write it differently."""
    columns = [part.columns[name] for part, _ in picks]
    parts = [take(part.cells[name], rows).combine_chunks() for part, rows in picks]
    is_one_type = len({part.type for part in parts}) == 1
    if is_one_type and len({column.notation for column in columns if column.notation and not column.guessed}) < 2:
        return pa.concat_arrays(parts)
    if any(column.mean is None and column.kind != "empty" for column in columns):
        return pa.concat_arrays([as_typed(part) for part in parts])
    values = np.concatenate([g.numbers[name][rows] if name in g.numbers else rows * np.nan for g, rows in picks])
    if any(column.kind == "date" for column in columns):
        return from_days(np.asarray(values, np.float64))
    return from_numpy(values)
