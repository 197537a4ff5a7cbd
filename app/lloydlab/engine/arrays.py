"""Names for the engine's arrays."""

import math
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Integers = NDArray[np.int64]
Labels = NDArray[np.int32]
Pairs = NDArray[np.int32]
"""Two int16 in each element."""
Ticks = NDArray[np.uint16]

Array = TypeVar("Array", bound=NDArray[Any])


def frozen(array: Array) -> Array:
    """A read-only view. The array itself stays as it was."""
    view = array.view()
    view.setflags(write=False)
    return view


def empty_aligned(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Room that begins on a cache line. NumPy takes no memory until it is written, and then in large pages."""
    spare = np.empty(math.prod(shape) + 64, dtype)
    skip = -spare.ctypes.data % 64 // spare.itemsize
    return spare[skip : skip - 64].reshape(shape)
