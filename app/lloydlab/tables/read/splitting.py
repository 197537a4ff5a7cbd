"""Lines to columns of text, by Arrow.

Arrow's own threads cannot number the lines that they refuse. So we cut the text into parts between rows, and give each
part to a reader on one thread.
"""

from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
import pyarrow.csv
from pyarrow.csv import InvalidRow

from lloydlab.errors import BadInput
from lloydlab.tables.read.threads import map_in_threads

_ENDLESS_LINE = "A line of the file runs on for megabytes. Look for a quote that is never closed."


def split(utf8: Iterable[bytes], delimiter: str, width: int, on_odd: Callable[[InvalidRow], None]) -> pa.Table:
    """The lines that have `width` cells. The others are handed over in order, numbered from 1."""
    size = max(1 << 20, min(width << 15, 1 << 23), width << 11)  # Each chunk of a column costs calls.
    names = [str(index) for index in range(width)]
    reading = pyarrow.csv.ReadOptions(use_threads=False, block_size=2 * size, column_names=names)
    as_text = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True, check_utf8=False
    )

    def split_part(part: bytearray) -> tuple[pa.Table, list[InvalidRow]]:
        odd: list[InvalidRow] = []

        def skip(row: InvalidRow) -> str:
            odd.append(row)
            return "skip"

        parsing = pyarrow.csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=skip
        )
        try:
            return pyarrow.csv.read_csv(pa.BufferReader(part), reading, parsing, as_text), odd
        except pa.ArrowInvalid:
            raise BadInput(_ENDLESS_LINE) from None

    tables, n_lines = [], 0
    for table, odd in map_in_threads(split_part, parts(utf8, delimiter, size)):
        for row in odd:
            on_odd(row._replace(number=n_lines + row.number))
        tables.append(table)
        n_lines += len(table) + len(odd)
    return pa.concat_tables(tables)


def parts(utf8: Iterable[bytes], delimiter: str, size: int) -> Iterator[bytearray]:
    """The text in parts of about `size` bytes, cut at line ends that are certain to be outside quotes."""
    held, start, may_be_quoted = bytearray(), 0, False
    for piece in utf8:
        held += piece
        # A last CR may be half of a line end.
        end = len(held) >= size and 1 + max(held.rfind(b"\n", start), held.rfind(b"\r", start, -1))
        if not end:
            continue
        if (quote := _last_unpaired_quote(held, start, end)) >= 0:
            # At the start of a cell it may open one. Anywhere else it closes one, or is plain text.
            may_be_quoted = quote == 0 or chr(held[quote - 1]) in f"{delimiter}\r\n"
        if may_be_quoted:
            start = end
        else:
            part, held, start = held, held[end:], 0
            del part[end:]
            yield part
    if held:
        yield held


def _last_unpaired_quote(text: bytearray, start: int, end: int) -> int:
    """Two quotes together neither open nor close a cell."""
    while (quote := text.rfind(b'"', start, end)) > start and text[quote - 1] == text[quote]:
        end = quote - 1
    return quote
