import os
import subprocess
import sys
from pathlib import Path

import pytest

from lloydlab.files import rename_folder, write_all


@pytest.mark.parametrize(("name", "redirect"), [("/dev/stdout", ">>"), ("/dev/stderr", "2>>"), ("/dev/fd/7", "7>>")])
def test_an_output_that_names_a_descriptor_is_added_to_its_log(customers, name, redirect):
    (log := Path("log.txt")).write_text("yesterday\n")
    command = f'"$0" -m lloydlab fit customers.csv -k 2 --centroids {name} {redirect} log.txt'
    subprocess.run(["sh", "-c", command, sys.executable], check=True, capture_output=True)
    assert log.read_text("utf-8").replace("\ufeff", "").startswith("yesterday\ncluster,")


def test_a_second_output_that_fails_leaves_the_first_as_it_was(customers, lloydlab):
    Path("rows.csv").write_text("old")
    Path("model.json").symlink_to("gone/model.json")
    for second in "model.json", "/dev/full":
        assert second in lloydlab("fit", "customers.csv", "-k", 2, "-o", "rows.csv", "--model", second, code=1).stderr
        assert Path("rows.csv").read_text() == "old"
        assert sorted(os.listdir()) == ["customers.csv", "model.json", "rows.csv"]  # noqa: PTH208


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (kept := tmp_path / "kept").write_text("old")
    monkeypatch.setattr(os, "access", lambda path, mode: path != kept)  # Permissions do not bind root.
    with pytest.raises(PermissionError, match="kept"):
        write_all([(tmp_path / "new", [b"new"]), (kept, [b"new"])])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_folder_takes_the_place_of_an_empty_one_by_the_rules_of_windows(tmp_path, monkeypatch):
    def as_on_windows(source, target, rename=os.rename):
        if Path(target).exists():
            raise FileExistsError(target)
        rename(source, target)

    monkeypatch.setattr(os, "rename", as_on_windows)
    monkeypatch.setattr(os, "replace", as_on_windows)
    for name in "first/part", "second/other", "target":
        (tmp_path / name).mkdir(parents=True)
    rename_folder(tmp_path / "first", tmp_path / "target")
    with pytest.raises(OSError, match="not empty"):
        rename_folder(tmp_path / "second", tmp_path / "target")
    assert [path.name for path in (tmp_path / "target").iterdir()] == ["part"]
