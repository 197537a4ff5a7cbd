"""How a Python function becomes machine code."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching
from numba.core.runtime.nrt import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _revision() -> int:
    sources = sorted(Path(__file__).with_name("kernels").glob("*.py"))
    return zlib.crc32(b"".join(source.read_bytes() for source in sources))


class _ReadOnlyLocator(caching.UserProvidedCacheLocator):
    """NUMBA_CACHE_DIR as it was filled earlier. numba's own locator passes over a folder that it cannot write to."""

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).stat()  # type: ignore[no-untyped-call]


class _CacheImpl(caching.CompileResultCacheImpl):
    _locator_classes = (_ReadOnlyLocator, *caching.CacheImpl._locator_classes)  # type: ignore[assignment]


class _Cache(caching.FunctionCache):
    """The disk only saves time. What cannot be read is compiled again, and what cannot be written is not kept."""

    _impl_class = _CacheImpl

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import all that it can compile, for half a second. Finished code needs only the runtime.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except Exception:  # A damaged pickle can raise anything.
            with suppress(OSError):
                self.flush()  # type: ignore[no-untyped-call]
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # Saving reads the index too, which stays damaged where it cannot be written.
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def kernel(function: Function) -> Function:
    """Compile on first call, without the GIL, and keep the code on disk for later processes.

    numba compiles read-only and writable arrays apart, so give each argument one of the two, always.
    """
    # numba's cache goes by name, and misses edits to a callee in another file.
    function.__qualname__ += f"_{_revision():08x}"
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # Nowhere is writable: each process compiles for itself.
        compiled._cache = _Cache(function)  # type: ignore[attr-defined, no-untyped-call]
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A piece of a kernel, merged into its callers. It allocates nothing, so its arrays need no reference counts."""
    options: dict[str, Any] = {"forceinline": True, "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))
