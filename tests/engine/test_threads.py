import os
import subprocess
import sys

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from lloydlab.engine import threads


def printed(program, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_NUM_THREADS"} | variables
    program = f"from lloydlab.engine.threads import *\n{program}"
    return subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).strip()


def test_a_containers_quota_bounds_the_threads_unless_their_number_is_set():
    in_container = """
import builtins, io, os.path
QUOTA, real_open, real_exists = "/sys/fs/cgroup/cpu.max", open, os.path.exists
os.path.exists = lambda path: path == QUOTA or real_exists(path)
builtins.open = lambda path, *a, **k: io.StringIO("50000 100000") if path == QUOTA else real_open(path, *a, **k)
print(n_threads())
"""
    assert [printed(in_container), printed(in_container, NUMBA_NUM_THREADS="3")] == ["1", "3"]


def test_work_goes_on_while_the_process_is_ending():
    ending = "import atexit; in_parallel(abs, [1, 2]); atexit.register(lambda: print(in_parallel(abs, [-1, -2, -3])))"
    assert printed(ending, NUMBA_NUM_THREADS="2") == "[1, 2, 3]"


def test_a_dask_task_starts_no_threads_of_its_own(monkeypatch):
    dask = pytest.importorskip("dask")
    from lloydlab.distributed.partitions import each

    monkeypatch.setattr(threads, "_n_cpus", lambda: 8)
    with dask.config.set(scheduler="threads"):
        assert (each(lambda _: threads.n_threads(), [0, 1]), threads.n_threads()) == ([1, 1], 8)


def test_blas_stays_on_one_thread_until_the_last_caller_leaves():
    def counts():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before = counts()
        with threads.one_blas_thread:
            with threads.one_blas_thread:
                assert counts() <= {1}
            assert counts() <= {1}
        assert counts() == before
