import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from numba.core.registry import CPUDispatcher

from lloydlab.analysis.precompile import precompile
from lloydlab.engine.plan import STARTS, Plan
from lloydlab.engine.points import Points
from lloydlab.engine.run import fit
from lloydlab.errors import BadInput
from tests.engine import twin


@pytest.mark.parametrize(
    ("matrix", "weights", "cause"),
    [
        (np.empty((0, 2)), None, "at least one row"),
        ([1, 2], None, "shape"),
        ([[1], [np.nan]], None, "NaN"),
        ([[1], [-np.inf]], None, "infinity"),
        ([[1], [-1e200]], None, "overflow"),
        ([[1e-200], [0]], None, "too small"),
        ([[1], [2]], [1], "one for each"),
        ([[1], [2]], [1, -1], "negative"),
        ([[1], [2]], [0, 0], "zero"),
        ([[1], [2]], [1, np.nan], "NaN"),
        ([[1], [1e120]], [1, 1e120], "Scale the weights"),
    ],
)
def test_a_table_that_cannot_be_clustered_is_refused(matrix, weights, cause):
    with pytest.raises(BadInput, match=cause):
        fit(Points(matrix, weights), Plan(1))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"k": 0}, "k is 0"),
        ({"k": 2.5}, "valid integer"),
        ({"k": 4}, "K is 4, but only 3 rows differ"),
        ({"k": 10**30}, "only 3 rows differ"),
        ({"seed": -1}, "seed"),
        ({"max_iter": 0}, "max_iter"),
        ({"tol": np.nan}, "tol"),
        ({"init": "best"}, "no start named 'best'"),
        ({"search": "slow"}, "search is 'slow'"),
        ({"init": [[0, 0]]}, "1 centroids"),
        ({"init": [[0], [1]]}, "2 numbers"),
        ({"init": [[0, 0], [1]]}, "2 numbers"),
        ({"init": [[0, 0], [1, np.nan]]}, "NaN"),
        ({"init": "canopy", "loose": 1, "tight": 2}, "below the tight"),
        ({"init": "canopy", "tight": 100}, "gives only 1"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(settings, cause):
    with pytest.raises(BadInput, match=cause):
        fit(Points([[0, 0], [-0.0, 0], [1, 1], [2, 5]]), Plan(**{"k": 2, **settings}))


def test_distinct_rows_are_counted_up_to_a_bound():
    matrix = np.random.default_rng(0).integers(0, 7, (5000, 3))
    assert Points(matrix).n_distinct(10_000) == len(np.unique(matrix, axis=0))
    assert Points(matrix).n_distinct(20) == 20
    assert Points([[1], [2], [3]], [1, 0, 1]).n_distinct(3) == 2


def test_after_warming_up_nothing_compiles(tmp_path):
    def signatures():
        modules = [module for name, module in sys.modules.items() if name.startswith("lloydlab.engine")]
        values = [value for module in modules for value in vars(module).values()]
        return {value: len(value.signatures) for value in values if isinstance(value, CPUDispatcher)}

    precompile()
    before = signatures()
    rng = np.random.default_rng(0)
    np.save(tmp_path / "matrix.npy", twin.blobs(rng, 40_000, 3))
    mapped = np.load(tmp_path / "matrix.npy", mmap_mode="r")
    assert np.shares_memory(Points(mapped).matrix, mapped)
    for points in Points(mapped), Points(mapped[:90, :1]), Points(rng.random((300, 70)), rng.random(300)):
        for name in STARTS:
            fit(points, Plan(np.int32(4), name))
    assert signatures() == before


def test_kernels_run_where_no_cache_can_be_written():
    # With only this locator, and no folder given to it, numba finds nowhere to write.
    environment = {**os.environ, "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    script = "from lloydlab.engine.points import *; print(Points([[1], [2]]).n_rows)"
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).startswith(b"2")


@pytest.mark.parametrize(("n", "d", "k"), [(1_000_000, 2, 5), (20_000, 200, 20), (20_000, 200, 300)])
def test_memory_stays_under_32_bytes_a_row_and_one_more_matrix(n, d, k):
    matrix = twin.blobs(np.random.default_rng(0), n, d, n_groups=k, apart=10)
    precompile()
    tracemalloc.start()
    fit(Points(matrix), Plan(k, "random", max_iter=2))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 32 * n + matrix.nbytes
