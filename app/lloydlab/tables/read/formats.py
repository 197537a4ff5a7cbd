"""Telling formats apart by their content, and unpacking them within the limits."""

import io
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from lloydlab.settings.reading import ReadOptions
from lloydlab.tables.read.archives import gunzip, unzip
from lloydlab.tables.read.arff import is_arff, read_arff
from lloydlab.tables.read.delimited import read_delimited
from lloydlab.tables.read.encoding import decode
from lloydlab.tables.read.excel import read_workbook
from lloydlab.tables.read.footers import trim
from lloydlab.tables.read.grid import AS_ASKED, Grid
from lloydlab.tables.read.limits import Limits
from lloydlab.tables.read.parquet import read_parquet


def read_grid(file: BinaryIO, options: ReadOptions, limits: Limits) -> Grid:
    limits.check_bytes(file.seek(0, io.SEEK_END), "The file")
    packed = file
    if _starts_with(file, b"\x1f\x8b"):
        file = gunzip(file, limits)
    is_workbook = _starts_with(file, b"\xd0\xcf\x11\xe0")
    if _starts_with(file, b"PK\x03\x04"):
        member = unzip(file, limits)
        file, is_workbook = member or file, member is None
    if _starts_with(file, b"PAR1\x15"):
        grid = read_parquet(file, options, limits)
    elif is_workbook:
        grid = read_workbook(file, options, limits)
    else:
        text = decode(file, options.encoding)
        grid = (read_arff if is_arff(text) else read_delimited)(text, options, limits)
    if options.skip_lines:
        grid.leave_out(np.flatnonzero(np.isin(grid.lines, options.skip_lines)), AS_ASKED)
    if len(grid.lines) and grid.reading.format != "parquet":
        trim(grid)
    limits.check_columns(len(grid.columns))
    grid.reading = replace(grid.reading, compressed=file is not packed)
    return grid


def _starts_with(file: BinaryIO, signature: bytes) -> bool:
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    return start.startswith(signature)
