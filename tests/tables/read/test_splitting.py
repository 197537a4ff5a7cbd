"""Text is split in parts on several threads. Where it is cut must make no difference."""

import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from lloydlab.tables import read_table
from lloydlab.tables.read.splitting import parts, split

PIECES = st.lists(st.text('a,"\r\n', max_size=8).map(str.encode), max_size=12)


def rows(text):
    return list(csv.reader(io.StringIO(text.decode(), newline="")))


def test_a_part_ends_only_at_a_line_end_outside_quotes():
    pieces = [b'a,"b\n', b'c"\n5" disk,', b'""\r', b"\nd,e"]
    assert list(parts(pieces, ",", 1)) == [b'a,"b\nc"\n', b'5" disk,""\r\n', b"d,e"]


@given(PIECES, st.integers(1, 20))
@settings(max_examples=2000)
def test_parts_hold_the_rows_of_the_whole(pieces, size):
    assert [row for part in parts(pieces, ",", size) for row in rows(part)] == rows(b"".join(pieces))


def test_odd_lines_are_numbered_through_the_parts():
    block, odd = b'1,"two\nlines"\n' * 50_000 + b"short\n", []
    table = split([block] * 9, ",", 2, odd.append)
    assert table.column(0).num_chunks > 1
    assert len(table) == 450_000
    assert [row.number for row in odd] == [50_001 * n for n in range(1, 10)]


def test_a_long_file_keeps_its_notes_whole_and_in_order(tmp_path):
    notes = [f'Said "no, {row}",\nthen left' if row % 3 else "fine," for row in range(150_000)]
    with (tmp_path / "t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("x", "note"), *((row / 4, note) for row, note in enumerate(notes))])
    table = read_table(tmp_path / "t.csv")
    assert table.cells("note").to_pylist() == notes
    assert table.numbers("x").tolist() == [row / 4 for row in range(150_000)]
