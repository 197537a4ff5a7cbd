"""The cells that an xlsx workbook shows with leading zeros, as ZIP codes are. calamine gives no number formats."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO
from xml.etree.ElementTree import ParseError, fromstring

from lloydlab.tables.read.archives import column_number, pieces_of

_MAX_PART = 1 << 24
_STYLED_CELL = re.compile(rb'<(?:\w+:)?c (?=[^<>]{0,99}?\br="([A-Z]{1,3})([0-9]{1,9})")[^<>]{0,99}?\bs="([0-9]{1,9})"')


def padded_cells(file: BinaryIO, sheet: str) -> Iterator[tuple[int, int, int]]:
    """The row and column, from 0, and the digits shown, of each cell with a format such as 00000."""
    with suppress(zipfile.BadZipFile, KeyError, ParseError), zipfile.ZipFile(file) as archive:  # Or it is not xlsx.

        def elements(part: str, path: str) -> list[dict[str, str]]:
            with archive.open(f"xl/{part}") as xml:
                found = fromstring(xml.read(_MAX_PART)).iterfind(path)
            return [{key.rpartition("}")[2]: value for key, value in each.items()} for each in found]

        formats = {each["numFmtId"]: each["formatCode"] for each in elements("styles.xml", "{*}numFmts/*")}
        widths = {key: len(code) for key, code in formats.items() if re.fullmatch("0{2,20}", code)}
        if not widths:
            return
        styles = [widths.get(each.get("numFmtId", "")) for each in elements("styles.xml", "{*}cellXfs/*")]
        ids = {each["name"]: each["id"] for each in elements("workbook.xml", "{*}sheets/*")}
        targets = {each["Id"]: each["Target"] for each in elements("_rels/workbook.xml.rels", "*")}
        for piece in pieces_of(archive.open("xl/" + targets[ids[sheet]].removeprefix("/xl/"))):
            for letters, row, style in _STYLED_CELL.findall(piece):
                if int(style) < len(styles) and (width := styles[int(style)]):
                    yield int(row) - 1, column_number(letters) - 1, width
