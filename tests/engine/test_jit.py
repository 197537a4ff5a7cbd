"""The kernels' cache on disk, as later processes find it."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
from lloydlab.engine.jit import kernel

@kernel
def double(x):
    return 2 * x

print(double(21), "loaded" if double.stats.cache_hits else "compiled")
"""
# Permissions do not bind root, so the refusal is made where Python opens a file.
READ_ONLY = """
import errno, os, sys

def refuse(event, arguments):
    if event == "open" and str(arguments[0]).startswith(os.environ["NUMBA_CACHE_DIR"]):
        if arguments[2] & (os.O_WRONLY | os.O_RDWR):
            raise OSError(errno.EROFS, "Read-only file system")

sys.addaudithook(refuse)
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    return lambda before="": subprocess.check_output(
        [sys.executable, "-c", f"{before}\nimport program"], cwd=tmp_path, env=environment, text=True
    ).strip()


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("size", [0, 40])
def test_a_damaged_file_is_compiled_again_and_mended(run, tmp_path, pattern, size):
    run()
    os.truncate(next(tmp_path.rglob(pattern)), size)
    assert [run(), run()] == ["42 compiled", "42 loaded"]


def test_a_read_only_cache_is_read(run, tmp_path):
    assert [run(), run(READ_ONLY)] == ["42 compiled", "42 loaded"]
    os.truncate(next(tmp_path.rglob("*.nbi")), 0)
    assert [run(READ_ONLY), run(READ_ONLY)] == ["42 compiled", "42 compiled"]
