"""Each vector operation against NumPy. They are built on numba's internals, so a new numba must pass here first."""

from fractions import Fraction

import numba
import numpy as np
import pytest

from lloydlab.engine.kernels import simd

rng = np.random.default_rng(0)
SHAPES = pytest.mark.parametrize(("dtype", "n_lanes"), [(np.float32, 16), (np.float64, 8)])


@SHAPES
def test_lanes_are_worked_as_numpy_works_them(dtype, n_lanes):
    @numba.njit
    def work(x, y, out):
        a, b = simd.load(x, 1, n_lanes), simd.load(y, 1, n_lanes)  # off any alignment
        results = a + b, a - b, a * b, a / b, 3 - a, simd.sqrt(a), simd.if_less(a, b, a, 7), simd.full(x[0], n_lanes)
        for row, result in enumerate(results):
            simd.store(out, row * n_lanes, result)
        return simd.total(a), simd.least(a), simd.lanes_less(a, b)

    x, y = rng.normal(size=(2, n_lanes + 1)).astype(dtype)
    a, b, out = x[1:], y[1:], np.empty((8, n_lanes), dtype)
    total, least, bits = work(x, y, out)
    roots = np.where(a < 0, np.nan, np.sqrt(abs(a)))
    expected = [a + b, a - b, a * b, a / b, 3 - a, roots, np.where(a < b, a, 7), np.full(n_lanes, x[0])]
    np.testing.assert_array_equal(out, expected)
    sums = a
    while len(sums) > 1:
        sums = sums[::2] + sums[1::2]
    assert (total, least, bits) == (sums[0], a.min(), sum(1 << int(lane) for lane in np.flatnonzero(a < b)))


def test_an_exact_fma_rounds_once():
    @numba.njit
    def work(x, out):
        a, b, c = simd.load(x, 0, 8), simd.load(x, 8, 8), simd.load(x, 16, 8)
        simd.store(out, 0, simd.exact_fma(a, b, 0 - a * b))
        simd.store(out, 8, simd.fma(a, b, c))

    (a, b, c), out = (x := rng.random((3, 8))), np.empty((2, 8))
    work(x, out)
    assert out[0].tolist() == [Fraction(p) * Fraction(q) - Fraction(p * q) for p, q in zip(a, b, strict=True)]
    assert out[1] == pytest.approx(a * b + c, rel=1e-15)


def test_a_partial_load_takes_the_other_lanes_from_the_rest():
    @numba.njit
    def work(x, n, out):
        simd.store(out, 0, simd.load_some(x, 2, n, simd.full(-1.0, 8)))

    x, out = np.arange(20.0), np.empty(8)
    for n in range(10):
        work(x, n, out)
        assert out.tolist() == [2 + lane if lane < n else -1 for lane in range(8)]


def test_single_elements_bits_lookups_and_conversions():
    @numba.njit
    def work(labels, table, doubles, out):
        simd.prefetch(table, 5)
        simd.store(out, 0, simd.lookup(labels, 1, table))
        simd.store(out, 16, simd.single(simd.load(doubles, 0, 16)))
        simd.store(out, 32, simd.single(simd.load(labels, 0, 16)))
        simd.store(out, 48, simd.item(doubles, 3))
        return simd.n_lanes_set(np.int64(0b101100)), simd.first_lane(np.int64(0b101100))

    labels, table, doubles = rng.integers(9, size=17, dtype=np.int32), rng.random(9, np.float32), rng.random(16)
    out = np.empty(49, np.float32)
    assert work(labels, table, doubles, out) == (3, 2)
    np.testing.assert_array_equal(out, np.r_[table[labels[1:]], doubles, labels[:16], doubles[3]].astype(np.float32))


def test_lanes_of_16_bits():
    @numba.njit
    def work(pairs, floats, shorts, dots, doubles):
        a, b = simd.load(pairs, 0, 16), simd.load(pairs, 16, 16)
        simd.store(dots, 0, simd.dot_pairs(a, simd.item(pairs, 5), simd.dot_pairs(a, b, simd.full(np.int32(7), 16))))
        simd.store(doubles, 0, simd.double(simd.load(floats, 0, 32)))
        whole = simd.short(simd.load(floats, 0, 32))
        simd.store(shorts, 0, simd.minus_or_zero(whole, 20_000))
        return simd.total(simd.load(dots, 0, 16)), simd.least(whole), simd.lanes_less(whole, 40_000)

    halves, floats = rng.integers(-3000, 3000, (32, 2), np.int16), 65_535 * rng.random(32, np.float32)
    shorts, dots, doubles = np.empty(32, np.uint16), np.empty(16, np.int32), np.empty(32)
    total, least, bits = work(halves.view(np.int32).ravel(), floats, shorts, dots, doubles)
    np.testing.assert_array_equal(dots, 7 + (halves[:16].astype(int) * (halves[16:] + halves[5])).sum(axis=1))
    np.testing.assert_array_equal(shorts, (floats.astype(int) - 20_000).clip(0))
    np.testing.assert_array_equal(doubles, floats)
    assert (total, least) == (dots.sum(), int(floats.min()))
    assert bits == sum(1 << int(lane) for lane in np.flatnonzero(floats < 40_000))


def test_listed_rows_are_transposed_into_columns():
    @numba.njit
    def work(matrix, rows, origin, out):
        for n, column in enumerate(simd.transposed(matrix, rows, 2, 3, simd.load(origin, 0, 8), 0.3)):
            simd.store(out, 16 * n, column)

    matrix, rows, origin = rng.normal(size=(30, 13)), rng.permutation(30), rng.normal(size=8)
    work(matrix, rows, origin, out := np.empty((8, 16), np.float32))
    np.testing.assert_array_equal(out, ((matrix[rows[2:18], 3:11] - origin) * 0.3).astype(np.float32).T)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_aligned_zeros_begin_on_a_cache_line(dtype):
    arrays = [simd.aligned(size, dtype) for size in range(1, 40)]
    assert [(array.ctypes.data % 64, array.tolist()) for array in arrays] == [(0, [0] * n) for n in range(1, 40)]
