"""Packed files are measured before they are unpacked, so that a small one cannot fill the memory."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, BinaryIO
from xml.parsers import expat

from lloydlab.errors import BadInput
from lloydlab.tables.read.limits import Limits

_BYTES_PER_CELL = 32  # What calamine takes for every cell of a sheet's rectangle, filled or not.
_FILLED_CELL = re.compile(rb'c [^<>]{0,99}?\br="([A-Z]{1,3})([0-9]{1,9})"[^<>]{0,200}(?<!/)><(?!/)')
_SHARED_TEXT = re.compile(rb't="s"[^<>]{0,99}><(?:\w+:)?v>([0-9]{1,9})<')


@contextmanager
def _damage_reported(kind: str) -> Iterator[None]:
    try:
        yield
    except BadInput:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, expat.ExpatError) as error:
        raise BadInput(f"The {kind} file is damaged, cut short or locked ({error}). Save it again.") from None


def gunzip(file: BinaryIO, limits: Limits) -> BinaryIO:
    with _damage_reported("gzip"), gzip.GzipFile(fileobj=file, mode="rb") as unpacked:
        while unpacked.read(1 << 20):
            limits.check_bytes(unpacked.tell())
        size = unpacked.tell()
        unpacked.seek(0)
        return io.BytesIO(unpacked.read(size))


def unzip(file: BinaryIO, limits: Limits) -> BinaryIO | None:
    """The one file in an archive; or None if the archive is an xlsx or ods workbook, and within the limits."""
    with _damage_reported("xlsx, ods or zip"), zipfile.ZipFile(file) as archive:
        members = [each for each in archive.infolist() if not each.is_dir() and "__MACOSX" not in each.filename]
        limits.check_bytes(sum(member.file_size for member in members))
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise BadInput("The archive is packed in an unusual way. Unpack it, and choose the table in it.")
        if any(member.filename.lower().endswith("workbook.xml") for member in members):
            _check_workbook(archive, members, limits)
            return None
        if "content.xml" in archive.namelist():
            _check_ods(archive, limits)
            return None
        if len(members) != 1:
            raise BadInput("The file is neither a workbook nor an archive of one table. Save the table as CSV or xlsx.")
        with archive.open(members[0]) as unpacked:
            return io.BytesIO(unpacked.read(members[0].file_size))


def _check_workbook(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], limits: Limits) -> None:
    """Beyond its bytes, a sheet grows by the gap up to a far cell, and by each use of a shared text.

    Reading every member also proves its stated size, since `zipfile` stops there and checks the sum.
    """
    lengths = [0]
    for member in members:
        if member.filename.lower().endswith("sharedstrings.xml"):
            for piece in pieces_of(archive.open(member)):
                first, *others = map(len, re.split(rb"</(?:\w+:)?si>", piece))
                lengths[-1:] = [lengths[-1] + first, *others]
    for member in members:
        n_rows = n_columns = n_texts = 0
        for piece in pieces_of(archive.open(member)):
            if cells := _FILLED_CELL.findall(piece):
                letters, numbers = map(set, zip(*cells, strict=True))
                n_rows, n_columns = max(n_rows, *map(int, numbers)), max(n_columns, *map(column_number, letters))
            limits.check_bytes(n_rows * n_columns * _BYTES_PER_CELL, f"At {n_rows:,} rows by {n_columns:,}, a sheet")
            n_texts += sum(lengths[min(int(i), len(lengths) - 1)] for i in _SHARED_TEXT.findall(piece))
            limits.check_bytes(n_texts)


def _check_ods(archive: zipfile.ZipFile, limits: Limits) -> None:
    """A row, a cell or a space can be repeated any number of times, and calamine unpacks every sheet as it opens."""
    n_bytes = row = column = n_rows = n_columns = row_repeats = cell_repeats = 0

    def grow(by: int) -> None:
        nonlocal n_bytes
        n_bytes += by
        limits.check_bytes(n_bytes)

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, n_rows, n_columns, row_repeats, cell_repeats
        if name == "table:table":
            row = n_rows = n_columns = 0
        elif name == "table:table-row":
            row_repeats = abs(int(attributes.get("table:number-rows-repeated", 1)))
            row, column = row + row_repeats, 0
        elif name in ("table:table-cell", "table:covered-table-cell"):
            cell_repeats = abs(int(attributes.get("table:number-columns-repeated", 1)))
            column += cell_repeats
            if values := [value for key, value in attributes.items() if key.startswith(("office:", "table:formula"))]:
                n_before, n_rows, n_columns = n_rows * n_columns, row, max(n_columns, column)
                grow((n_rows * n_columns - n_before) * _BYTES_PER_CELL)
                text("".join(values))
        elif name == "text:s":
            grow(abs(int(attributes.get("text:c", 1))) * row_repeats * cell_repeats)

    def text(data: str) -> None:
        grow(len(data.strip()) * max(row_repeats * cell_repeats - 1, 0))

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = start, text
    for member in archive.infolist():  # Reading each proves its stated size.
        for piece in pieces_of(archive.open(member)):
            if member.filename == "content.xml":
                parser.Parse(piece)


def pieces_of(xml: IO[bytes]) -> Iterator[bytes]:
    """About a megabyte at a time, cut where no cell or shared text is cut."""
    rest = b""
    with xml:
        while block := xml.read(1 << 20):
            piece = rest + block
            cut = max(piece.rfind(b"c>", -5000), piece.rfind(b"si>", -5000) + 1)
            piece, rest = (piece[: cut + 2], piece[cut + 2 :]) if cut > 0 else (piece, b"")
            yield piece
    yield rest


def column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
