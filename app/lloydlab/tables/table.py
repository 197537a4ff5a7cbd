"""A table that has been read, and its stored form."""

import json
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tokenize import TokenError

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lloydlab.errors import BadInput, StorageFault
from lloydlab.formatting import listed, plain
from lloydlab.tables.cells import Cells, Codes, Floats, levels_of, without
from lloydlab.tables.metadata import Column, LeftOut, Reading, Rollup, Summary

FORMAT_VERSION = 2
_CELLS, _NUMBERS = "cells.arrow", "numbers.npy"
_DAMAGED = "The stored table is damaged. Delete it and upload the file again."


class Table:
    """Columns by name: as they were typed, as numbers and as categories. It never changes, so threads may share it."""

    def __init__(self, summary: Summary, cells: pa.Table, numbers: Sequence[Floats]) -> None:
        """`numbers` has one entry for each column that has a mean, (rows,), or is a vector, (width, rows)."""
        self.summary = summary
        self.is_literal = False
        """Whether it was stored when only plain numbers were read, and no code counted as missing."""
        self.is_part = False
        """Whether it is one file of many. Its cells of a column of numbers may then all be words, which are blanks."""
        self._cells = cells
        self._numbers = numbers
        self._unchecked: dict[str, tuple[NDArray[np.uint8], int]] = {}

    @property
    def n_rows(self) -> int:
        return self.summary.n_rows

    @property
    def names(self) -> list[str]:
        return list(self._positions)

    @property
    def selected(self) -> list[str]:
        """The columns that are features by default."""
        return [column.name for column in self.summary.columns if column.selected]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {column.name: index for index, column in enumerate(self.summary.columns)}

    @cached_property
    def _number_positions(self) -> dict[str, int]:
        names = (column.name for column in self.summary.columns if _n_stored(column))
        return {name: index for index, name in enumerate(names)}

    def column(self, name: str) -> Column:
        if name not in self._positions:
            raise BadInput(f"The table has no column “{name}”. Its columns are {listed(self.names, 12)}.")
        return self.summary.columns[self._positions[name]]

    def cells(self, name: str) -> Cells:
        """The cells as they were typed, or in the type that a workbook or Parquet file gave them. Empty is null."""
        self._check(_CELLS)
        return self._cells.column(self._positions[self.column(name).name])

    def numbers(self, name: str) -> Floats:
        """The values of a column that has a mean, NaN for blanks and strays. Dates are days since 1970."""
        if self.column(name).mean is None:
            raise BadInput(f"The column “{name}” holds no numbers. Choose another.")
        self._check(_NUMBERS)
        return np.asarray(self._numbers[self._number_positions[name]], np.float64)

    def vectors(self, name: str) -> Floats:
        """The values of a vector column (rows, width), NaN for blanks. They keep their precision, to spare a copy."""
        if not self.column(name).width:
            raise BadInput(f"The column “{name}” holds no vectors. {self.column(name).reason}")
        self._check(_NUMBERS)
        return self._numbers[self._number_positions[name]].T

    def level_codes(self, name: str) -> tuple[Codes, pa.Array]:
        """Any column as each row's code (-1 for a blank) and the levels, in order of appearance."""
        return levels_of(without(self.cells(name), self.column(name).missing_codes))

    def categories(self, name: str) -> tuple[Codes, list[str]]:
        """As `level_codes`, with the levels in a list."""
        codes, levels = self.level_codes(name)
        return codes, levels.to_pylist()

    def with_columns(self, added: "Table") -> "Table":
        """This table and, to its right, another. A column of its own that has the name of an added one gives it up."""
        taken = {*self.names, *added.names}

        def free(name: str) -> str:
            return next(other for n in range(2, len(taken) + 2) if (other := f"{name} ({n})") not in taken)

        own = [replace(c, name=free(c.name)) if c.name in added._positions else c for c in self.summary.columns]
        columns = [*own, *added.summary.columns]
        cells = pa.table([*self._cells.columns, *added._cells.columns], [column.name for column in columns])
        table = Table(replace(self.summary, columns=columns), cells, [*self._numbers, *added._numbers])
        table.is_literal, table._unchecked = self.is_literal, self._unchecked
        return table

    def save(self, folder: Path) -> None:
        """Write `cells.arrow` (Arrow IPC), `numbers.npy` (a row for each column of numbers) and `table.json`."""
        folder.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(1) as pool:
            cells = pool.submit(self._save_cells, folder / _CELLS)
            checksums = {_NUMBERS: self._save_numbers(folder / _NUMBERS), _CELLS: cells.result()}
        stored = {"format_version": FORMAT_VERSION, "crc32": checksums, "summary": self.summary}
        (folder / "table.json").write_text(json.dumps(stored, default=plain, allow_nan=False), "utf-8")

    def _save_cells(self, path: Path) -> int:
        with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, self._cells.schema) as writer:
            writer.write_table(self._cells)
        return _checksum(path)

    def _save_numbers(self, path: Path) -> int:
        rows = [row for values in self._numbers for row in (values if values.ndim == 2 else [values])]
        with path.open("wb") as file:
            header = {"descr": "<f8", "fortran_order": False, "shape": (len(rows), self.n_rows)}
            np.lib.format.write_array_header_1_0(file, header)
            file.writelines(np.ascontiguousarray(values, "<f8").data for values in rows)
        return _checksum(path)

    @classmethod
    def open(cls, folder: Path) -> "Table":
        """Map a saved table into memory. Each of its two large files is checked when it is first used."""
        with _damage_reported():
            stored = json.loads((folder / "table.json").read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise StorageFault("The table was stored by a newer release of Lloydlab. Upgrade to open it.")
            fields = stored["summary"]
            left_out = [LeftOut(**line) for line in fields["reading"].pop("left_out")]
            reading = Reading(**fields["reading"], left_out=left_out)
            columns = [Column(**column) for column in fields["columns"]]
            rollup = fields.get("rollup") and _rollup(fields["rollup"])
            summary = Summary(**fields | {"columns": columns, "reading": reading, "rollup": rollup})
            cells = pa.ipc.open_file(pa.memory_map(str(folder / _CELLS))).read_all()
            numbers = np.asarray(np.load(folder / _NUMBERS, mmap_mode="r"))
            entries, n_stored = [], 0
            for column in filter(_n_stored, columns):
                entries.append(numbers[n_stored : n_stored + column.width] if column.width else numbers[n_stored])
                n_stored += _n_stored(column)
            table = cls(summary, cells, entries)
            table.is_literal = stored["format_version"] == 1
            if cells.column_names != table.names or numbers.shape != (n_stored, table.n_rows):
                raise ValueError("Its files disagree.")
            mapped = {name: np.memmap(folder / name, mode="r") for name in (_CELLS, _NUMBERS)}
            table._unchecked = {name: (data, stored["crc32"][name]) for name, data in mapped.items()}
            return table

    def _check(self, file_name: str) -> None:
        if entry := self._unchecked.get(file_name):
            if zlib.crc32(entry[0].data) != entry[1]:
                raise StorageFault(_DAMAGED)
            self._unchecked.pop(file_name, None)


def _rollup(stored: object) -> Rollup:
    from pydantic import TypeAdapter

    return TypeAdapter(Rollup).validate_python(stored)


def _n_stored(column: Column) -> int:
    """Its rows in `numbers.npy`."""
    return column.width or int(column.mean is not None)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            checksum = zlib.crc32(block, checksum)
    return checksum


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        EOFError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        SyntaxError,
        TokenError,
        pa.ArrowException,
    ) as error:
        raise StorageFault(_DAMAGED) from error
