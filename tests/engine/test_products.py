import numba
import numpy as np
import pytest

from lloydlab.engine.kernels import products
from lloydlab.engine.kernels.products import LANES
from lloydlab.engine.kernels.simd import fma, load, store


@pytest.mark.parametrize("has_room", [True, False])
def test_four_sums_at_once_or_in_pairs_are_the_matrix_product(has_room, monkeypatch):
    monkeypatch.setattr(products, "_HAS_ROOM", has_room)
    add_products = products._four_rows(fma)

    @numba.njit
    def work(blocks, rows, out):
        sums = load(out, 0, LANES), load(out, LANES, LANES), load(out, 2 * LANES, LANES), load(out, 3 * LANES, LANES)
        for row, found in enumerate(add_products(blocks, 5 * LANES, rows, (15, 0, 5, 10), 5, sums)):
            store(out, row * LANES, found)

    rng = np.random.default_rng(0)
    blocks, rows, out = (rng.integers(-9, 9, shape).astype(np.float32) for shape in [(2, 5, LANES), (4, 5), (4, LANES)])
    expected = out + rows[[3, 0, 1, 2]] @ blocks[1]
    work(blocks, rows, out)
    np.testing.assert_array_equal(out, expected)
