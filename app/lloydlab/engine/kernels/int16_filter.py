"""Bounds on the distances between wide rows and centroids, from dot products in int16.

That is half the memory of single precision, and twice its speed. Each vector is centred, stretched to one length and
rounded, so its products add up exactly in 32 bits, and the rounding has a known bound. Distances are counted in ticks,
a unit in which the usual ones fit in 16 bits. A floor is never above the true distance, and a ceiling is always above.
"""

from typing import NamedTuple

import numpy as np

from lloydlab.engine.arrays import Floats, Integers, Pairs, Singles, Ticks, empty_aligned
from lloydlab.engine.jit import inlined, kernel
from lloydlab.engine.kernels.products import LANES, add_pair_products
from lloydlab.engine.kernels.simd import dot_pairs, fma, full, if_less, item, load, short, single, sqrt, store, total

PANEL = LANES  # Centroids that are scored together, one to a lane.
LENGTH = 32_000  # Of a rounded vector.
TICKS_PER_RADIUS = 16_000
TOP = 65_534  # The highest floor. A ceiling above it says nothing.
FAR = 1e30  # A larger |x|² is too much for single precision. It becomes NaN, for which a floor is 0.
ROUNDER = 1.5 * 2**23  # Adding this rounds a float32 to a whole number, and leaves its low 16 bits as they were.


class Quantized(NamedTuple):
    """Vectors in int16."""

    pairs: Pairs  # (n, width / 2), with zeros that fill the last vector
    units: Singles  # (n,): what 1 stands for, in ticks
    norms: Singles  # (n,): |x|² in ticks, less its share of the error
    centre: Floats
    scale: float  # from the table's units to ticks
    error: float  # A squared distance is off by less than this share of |x|² + |c|².


class Panels(NamedTuple):
    """Centroids in int16, twice over. Some that are far from every row fill the last panel."""

    rows: Quantized
    columns: Pairs  # (panels, width / 2, PANEL)
    shifts: Ticks  # how far each last moved, rounded up


def empty_quantized(n_rows: int, centre: Floats, radius: float) -> Quantized:
    """Room for a table whose rows mostly lie within `radius` of the centre. A wrong radius only costs time."""
    d = centre.shape[1]
    rounding = 0.5 * d**0.5 / LENGTH  # The most that a vector moves, as a share of its length.
    error = rounding * (2 + rounding) + (d + 8) * 2.0**-22  # The rest is for the steps in single precision.
    scale = TICKS_PER_RADIUS / max(radius, 1e-145)  # The square of a tick must not underflow.
    units, norms = np.empty((2, n_rows), np.float32)
    return Quantized(empty_aligned((n_rows, -(-d // 32) * 16), np.int32), units, norms, centre, scale, error)


def empty_panels(k: int, table: Quantized) -> Panels:
    """Room for K centroids of this table."""
    n, n_pairs = -(-k // PANEL) * PANEL, table.pairs.shape[1]
    pairs, columns = empty_aligned((2, n, n_pairs), np.int32)
    rows = table._replace(pairs=pairs, units=np.zeros(n, np.float32), norms=np.full(n, FAR, np.float32))
    return Panels(rows, columns.reshape(-1, n_pairs, PANEL), np.zeros(n, np.uint16))


@kernel
def quantize(matrix: Floats, out: Quantized, start: int, stop: int) -> None:
    """Round some rows of a matrix."""
    d, halves = matrix.shape[1], out.pairs.view(np.uint16)
    values = np.zeros(halves.shape[1], np.float32)
    for row in range(start, stop):
        for column in range(d):
            store(values, column, (item(matrix, row * d + column) - item(out.centre, column)) * out.scale)
        squares = full(np.float32(0), 32)
        for column in range(0, len(values), 32):
            squares = fma(load(values, column, 32), load(values, column, 32), squares)
        norm = total(squares) + 1e-6
        if not norm < FAR:
            out.units[row] = out.norms[row] = np.nan
            continue
        out.units[row], out.norms[row] = np.sqrt(norm) / LENGTH, norm * (1 - out.error)
        for column in range(0, len(values), 32):
            rounded = fma(load(values, column, 32), 1 / out.units[row], ROUNDER)
            store(halves, row * len(values) + column, short(rounded))


@inlined
def floor_of_one(table: Quantized, row: int, centroids: Quantized, cluster: int) -> int:
    """The floor from one row to one centroid."""
    n_pairs = table.pairs.shape[1]
    dots = full(np.int32(0), 16)
    for pair in range(0, n_pairs, 16):
        values = load(table.pairs, row * n_pairs + pair, 16)
        dots = dot_pairs(values, load(centroids.pairs, cluster * n_pairs + pair, 16), dots)
    product = np.float32(total(dots)) * item(centroids.units, cluster) * item(table.units, row)
    squared = item(table.norms, row) + item(centroids.norms, cluster) - product - product
    return int(min(np.sqrt(squared), TOP)) if squared > 0 else 0


@inlined
def floors_of_all(table: Quantized, rows: Integers, n_rows: int, panels: Panels, floors: Ticks) -> None:
    """Write the floors from the rows listed to every centroid. Rows go in fours, so the list must reach that far."""
    n_pairs, n_slots = table.pairs.shape[1], floors.shape[1]
    zero = full(np.int32(0), PANEL)
    zeros = zero, zero, zero, zero
    for first in range(0, n_slots, PANEL):
        units, norms = load(panels.rows.units, first, PANEL), load(panels.rows.norms, first, PANEL)
        for four in range(0, n_rows, 4):
            place = four
            a, b = item(rows, four) * n_pairs, item(rows, four + 1) * n_pairs
            starts = a, b, item(rows, four + 2) * n_pairs, item(rows, four + 3) * n_pairs
            for dots in add_pair_products(panels.columns, first * n_pairs, table.pairs, starts, n_pairs, zeros):
                if place < n_rows:
                    row = item(rows, place)
                    squared = fma(single(dots) * units, -2 * item(table.units, row), norms + item(table.norms, row))
                    root = sqrt(if_less(0, squared, squared, 0))
                    store(floors, row * n_slots + first, short(if_less(root, TOP, root, TOP)))
                place += 1


@inlined
def ceiling_over(floor: int, table: Quantized, row: int, centroids: Quantized, cluster: int) -> int:
    """The ceiling that goes with a floor that has just been worked out."""
    doubt = (item(table.norms, row) + item(centroids.norms, cluster)) * (2 * table.error / (1 - table.error))
    squared = (floor + 1.0) ** 2 + doubt
    return int(np.sqrt(squared)) + 2 if squared < TOP * TOP else TOP + 1
