"""A saved table opens as it was, in every later release, or says that it is damaged."""

from pathlib import Path

import numpy as np
import pytest

from lloydlab.errors import StorageFault
from lloydlab.tables import Table

TEXT = "Title\ncode;price;n\n007;1.234,50 €;1\n012;;5\n345;3,00 €;2\n"


@pytest.fixture
def folder(read, tmp_path):
    read(TEXT).save(tmp_path / "saved")
    return tmp_path / "saved"


def check(table):
    assert (table.cells("code")[0].as_py(), table.cells("price")[0].as_py()) == ("007", "1.234,50 €")
    np.testing.assert_equal(table.numbers("price"), [1234.5, np.nan, 3])


def test_table_opens_as_it_was_saved(read, folder):
    check(Table.open(folder))
    assert Table.open(folder).summary == read(TEXT).summary


def test_first_format_still_opens():
    check(Table.open(Path(__file__).parents[1] / "fixtures" / "table-1"))


@pytest.mark.parametrize("name", ["table.json", "cells.arrow", "numbers.npy"])
def test_damage_anywhere_is_a_storage_fault(folder, name):
    whole = (folder / name).read_bytes()
    overwritten = [whole[:at] + b"\xfe" * 4 + whole[at + 4 :] for at in range(0, len(whole) - 4, 12)]
    for content in [b"", whole[:-5], *overwritten]:
        (folder / name).unlink()
        (folder / name).write_bytes(content)
        with pytest.raises(StorageFault, match="damaged"):
            check(Table.open(folder))


def test_newer_format_is_refused(folder):
    path = folder / "table.json"
    path.write_text(path.read_text().replace('"format_version": 2', '"format_version": 3'))
    with pytest.raises(StorageFault, match="newer release"):
        Table.open(folder)
