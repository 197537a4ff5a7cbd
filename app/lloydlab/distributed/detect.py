"""Telling a Dask collection from an array, without importing Dask."""

from importlib.util import find_spec

from lloydlab.errors import LloydlabError


def is_dask(data: object) -> bool:
    if found := hasattr(data, "__dask_graph__"):
        require_dask()
    return found


def require_dask() -> None:
    if not find_spec("distributed"):
        raise LloydlabError("A table in several parts needs Dask's scheduler. Install it: pip install 'lloydlab[dask]'")
