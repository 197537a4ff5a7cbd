"""The innermost loop of a matrix product: four rows against a block that holds other rows, one to a lane."""

from collections.abc import Callable
from typing import Any

from numba.core import codegen, config

from lloydlab.engine.jit import inlined
from lloydlab.engine.kernels.simd import dot_pairs, fma, item, load

LANES = 32

# Four sums fit in AVX-512's registers. Elsewhere they would spill to memory, so they are made two at a time.
_HAS_ROOM = "+avx512f" in (config.CPU_FEATURES or codegen.get_host_cpu_features())  # type: ignore[attr-defined, no-untyped-call]


def _four_rows(add_term: Callable[[Any, Any, Any], Any]) -> Callable[..., tuple[Any, Any, Any, Any]]:
    @inlined
    def add_up(blocks: Any, block: int, rows: Any, starts: Any, n_columns: int, sums: Any) -> tuple[Any, Any, Any, Any]:
        """Add a term for each column to the four `sums`. The block and the rows begin at `block` and at `starts`."""
        a, b, c, e = sums
        for column in range(n_columns):
            values = load(blocks, block + column * LANES, LANES)
            a = add_term(values, item(rows, starts[0] + column), a)
            b = add_term(values, item(rows, starts[1] + column), b)
            if _HAS_ROOM:
                c = add_term(values, item(rows, starts[2] + column), c)
                e = add_term(values, item(rows, starts[3] + column), e)
        for column in range(0 if _HAS_ROOM else n_columns):
            values = load(blocks, block + column * LANES, LANES)
            c = add_term(values, item(rows, starts[2] + column), c)
            e = add_term(values, item(rows, starts[3] + column), e)
        return a, b, c, e

    return add_up


@inlined
def _add_square(a: Any, b: Any, total: Any) -> Any:
    return fma(a - b, a - b, total)


add_products, add_pair_products, add_squared_gaps = map(_four_rows, (fma, dot_pairs, _add_square))
