"""The table to cluster: checked once, then shared."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lloydlab.engine.arrays import Floats, Integers, frozen
from lloydlab.engine.jit import kernel
from lloydlab.engine.kernels.distance import distance
from lloydlab.engine.kernels.int16_filter import Quantized, empty_quantized, quantize
from lloydlab.engine.kernels.sums import ladder
from lloydlab.engine.threads import over_rows
from lloydlab.errors import BadInput

LARGEST = 1e140  # Squares of gaps between such values, summed over any table, still fit in a float.
WIDE = 96  # Columns from which the int16 filter is the faster one. Set by `benchmarks.engine lloyd`.
NO_WEIGHTS = frozen(np.empty(0))


class Points:
    """A matrix (n, d) of finite float64, with optional weights. Never changed, so threads may share it.

    A C-ordered float64 matrix, a read-only memory map included, is used in place. With `keep_float32` so is a wide one
    of float32: the engine widens each value as it reads it, so no bit of a run changes. Building costs one pass.
    """

    def __init__(self, matrix: ArrayLike, weights: ArrayLike | None = None, *, keep_float32: bool = False) -> None:
        is_kept = keep_float32 and getattr(matrix, "dtype", None) == np.float32 and np.shape(matrix)[-1] >= WIDE
        self.matrix: Floats = frozen(np.ascontiguousarray(matrix, dtype=np.float32 if is_kept else np.float64))
        if self.matrix.ndim != 2 or self.matrix.size == 0:
            raise BadInput(f"The data has shape {self.matrix.shape}. Give a table with at least one row and column.")
        self.n_rows, self.n_features = self.matrix.shape
        self.weights = None if weights is None else _checked_weights(weights, self.n_rows)
        self.kernel_weights = NO_WEIGHTS if self.weights is None else self.weights

        smallest, largest = magnitudes(self.matrix, "The data")
        self.largest = largest
        lightest, heaviest = (1.0, 1.0) if self.weights is None else magnitudes(self.weights, "The list of weights")
        if heaviest * max(largest, 1) ** 2 > 1e292:
            raise BadInput(f"With a weight of {heaviest:g}, the cost does not fit in a float. Scale the weights first.")
        self.span = min(smallest, 1) * lightest * (1 if weights is None else 2**-53), max(largest, 1) * heaviest
        """The least and greatest magnitude, zero aside, of anything that is summed."""
        self.grids = ladder(*self.span, self.n_rows)

        # For the float32 filter. Centre first: a large offset cancels the digits that we compare.
        sample = np.sort(self._sample(), axis=0)
        self.centre: Floats = frozen(sample[None, len(sample) // 2].copy())
        self.scale = math.ldexp(1, 40 - math.frexp(max(largest, 1 / LARGEST))[1])
        self._quantized: Quantized | None = None

    @property
    def n_bytes(self) -> int:
        """Of the matrix, and of the int16 rows that a wide one comes to have."""
        return self.matrix.nbytes + (2 * self.matrix.size if self.n_features >= WIDE else 0)

    def rows(self, which: Any) -> Floats:
        """The rows that an index picks, in float64."""
        return np.asarray(self.matrix[which], np.float64)

    def _sample(self) -> Floats:
        return self.rows(np.s_[:: self.n_rows // min(64, max(2**16 // self.n_features, 8)) + 1])

    @property
    def is_quantized(self) -> bool:
        return self._quantized is not None

    def quantized(self) -> Quantized:
        """The rows for the int16 filter. They are made on first use, in one pass, and take two bytes a value."""
        if self._quantized is None:
            radii = np.sort(np.linalg.norm(self._sample() - self.centre, axis=1))
            rows = empty_quantized(self.n_rows, self.centre, float(radii[len(radii) * 9 // 10]) or self.largest)
            over_rows(partial(quantize, self.matrix, rows), self.n_rows, self.matrix.size)
            self._quantized = rows
        return self._quantized

    def n_distinct(self, at_most: int) -> int:
        """How many different rows carry weight. Counting stops at `at_most`."""
        return len(self.distinct_rows(at_most))

    def distinct_rows(self, at_most: int, order: Integers | None = None) -> Integers:
        """The first rows, up to `at_most`, that carry weight and differ from all before them."""
        order = np.empty(0, np.int64) if order is None else order
        return _distinct(self.matrix, self.kernel_weights, order, int(min(at_most, self.n_rows)))

    def check_k(self, k: int) -> None:
        """Refuse a K that would leave a cluster without a row of its own."""
        if k < 1:
            raise BadInput(f"K is {k}. Choose 1 or more.")
        if 0 < self.largest < 1 / LARGEST:
            raise BadInput(f"The data's largest value is {self.largest:g}, too small to square. Scale it up first.")
        if (n := self.n_distinct(k)) < k:
            found = "all rows are the same. Choose 1" if n == 1 else f"only {n:,} rows differ. Choose {n:,} or fewer"
            raise BadInput(f"K is {k:,}, but {found}.")

    def checked_centroids(self, centroids: ArrayLike) -> Floats:
        """A read-only copy of centroids that suit this table."""
        try:
            checked = np.array(centroids, dtype=np.float64, order="C")
        except (TypeError, ValueError) as error:
            raise BadInput(f"Give each centroid as a list of {self.n_features} numbers.") from error
        if checked.ndim != 2 or len(checked) == 0 or checked.shape[1] != self.n_features:
            raise BadInput(f"The centroids have shape {checked.shape}. Give each {self.n_features} numbers.")
        magnitudes(checked, "A centroid")
        return frozen(checked)

    def weighted(self, values: NDArray[Any]) -> Floats:
        """One value for each row, times the row's weight."""
        return values if self.weights is None else values * self.weights


def magnitudes(values: Floats, name: str) -> tuple[float, float]:
    """The least magnitude other than zero, and the greatest. Values that cannot be squared are refused."""
    bits = frozen(values.reshape(-1).view(f"u{values.itemsize}"))
    runs = over_rows(lambda start, stop: _extremes(bits[start:stop]), len(bits), len(bits) / 2)
    extremes = min(run[0] for run in runs) + 1, max(run[1] for run in runs)
    smallest, largest = np.array(extremes, bits.dtype).view(values.dtype).tolist()
    smallest = smallest if largest else 2.0**1023
    if not math.isfinite(largest):
        raise BadInput(f"{name} holds NaN or infinity. Fill in or remove those values.")
    if largest > LARGEST:
        raise BadInput(f"{name} holds a value of size {largest:g}, whose square would overflow. Scale it down first.")
    return smallest, largest


def _checked_weights(weights: ArrayLike, n_rows: int) -> Floats:
    checked = np.array(weights, dtype=np.float64)
    if checked.shape != (n_rows,):
        raise BadInput(f"The weights have shape {checked.shape}. Give one for each of the {n_rows:,} rows.")
    if (checked < 0).any() or not checked.any():
        raise BadInput("The weights are negative or all zero. Give none below zero, and at least one above.")
    return frozen(checked)


@kernel
def _extremes(bits: NDArray[Any]) -> tuple[int, int]:
    """Floats without their sign order as their bits do, with NaN on top. Less one, zero wraps round to the top too."""
    unsigned = bits.dtype.type
    all_but_sign = unsigned(np.iinfo(bits.dtype).max >> unsigned(1))
    low, high = all_but_sign, unsigned(0)
    for position in range(len(bits)):
        magnitude = unsigned(bits[position] & all_but_sign)
        low, high = min(low, unsigned(magnitude - unsigned(1))), max(high, magnitude)
    return low, high


@kernel
def _distinct(matrix: Floats, weights: Floats, order: Integers, at_most: int) -> Integers:
    """Go through the rows of `order`, then through all rows, with a hash table of those kept. O(nd) at worst."""
    kept = np.empty(at_most, np.int64)
    table = np.full(4 * at_most + 1, -1)
    n_kept = 0
    for position in range(len(order) + len(matrix)):
        if n_kept == at_most:
            break
        row = order[position] if position < len(order) else position - len(order)
        if len(weights) and weights[row] == 0:
            continue
        code = np.uint64(0)
        for column in range(matrix.shape[1]):
            if matrix[row, column] != 0:  # Minus zero is zero.
                code ^= np.float64(matrix[row, column]).view(np.uint64)
            code = (code ^ (code >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(code >> np.uint64(8)) % len(table)
        while table[slot] >= 0 and distance(matrix, row, matrix, table[slot]) > 0:
            slot = (slot + 1) % len(table)
        if table[slot] < 0:
            table[slot] = kept[n_kept] = row
            n_kept += 1
    return kept[:n_kept]
