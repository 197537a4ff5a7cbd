"""Vectors of numbers that live in registers, for the loops that LLVM will not block by itself.

These are LLVM's portable vectors: it maps them to AVX-512, AVX2 or NEON. Those of floats take `+`, `-`, `*` and `/`,
and a scalar beside a vector stands for a vector full of it. Positions count elements from the start of a C-ordered
array, whatever its shape, and are not checked.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from lloydlab.engine.jit import kernel

_intrinsic: Callable[[Callable[..., Any]], Any] = intrinsic(prefer_literal=True)
_INDEX = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, dtype: Any, n_lanes: int) -> None:
        self.dtype, self.n_lanes = dtype, n_lanes
        super().__init__(f"Vector({dtype}, {n_lanes})")


register_model(Vector)(
    lambda manager, vector: models.PrimitiveModel(  # type: ignore[no-untyped-call]
        manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.n_lanes)
    )
)


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any, pointee: Any) -> Any:
    """The address named by an intrinsic's first two arguments: an array and a position."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    position = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [position]), context.get_value_type(pointee).as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, lanes: Sequence[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INDEX, len(lanes)), list(lanes)))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    if isinstance(kind, Vector):
        return value
    blank = ir.Constant(context.get_value_type(vector), ir.Undefined)
    first = builder.insert_element(blank, context.cast(builder, value, kind, vector.dtype), _INDEX(0))
    return _shuffle(builder, first, blank, [0] * vector.n_lanes)


def _call(builder: Any, name: str, result: Any, *operands: Any, fastmath: Sequence[str] = ()) -> Any:
    """Call one of LLVM's own functions, in its version for the last operand's type."""
    kinds = [operand.type for operand in operands]
    full_name = f"llvm.{name}.v{kinds[-1].count}{kinds[-1].element.intrinsic_name}"
    function = builder.module.declare_intrinsic(full_name, (), ir.FunctionType(result, kinds))
    return builder.call(function, operands, fastmath=fastmath)


def _is_whole(vector: Any) -> bool:
    return isinstance(vector.type.element, ir.IntType)


def _doubled(builder: Any, vector: Any) -> Any:
    return builder.fpext(vector, ir.VectorType(ir.DoubleType(), vector.type.count))


def _lane_by_lane(emit: Callable[..., Any], *kinds: Any) -> Any:
    """The signature and code of an operation on vectors of one type, or on scalars that stand for them."""
    vector = next(kind for kind in kinds if isinstance(kind, Vector))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, kinds, strict=True)
        return emit(builder, *(_as_vector(context, builder, value, kind, vector) for value, kind in pairs))

    return vector(*kinds), generate


def _define(operation: Any, instruction: str) -> None:
    @_intrinsic
    def apply(typing: Any, a: Any, b: Any) -> Any:
        return _lane_by_lane(getattr(ir.IRBuilder, instruction), a, b)

    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if Vector in (type(a), type(b)) else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@_intrinsic
def load(typing: Any, array: Any, position: Any, n_lanes: Any) -> Any:
    """The `n_lanes` elements from `position` on. `n_lanes` is a constant."""
    vector = Vector(array.dtype, n_lanes.literal_value)
    return vector(array, position, n_lanes), lambda context, builder, signature, arguments: builder.load(
        _pointer(context, builder, signature, arguments, vector), align=1
    )


@_intrinsic
def load_some(typing: Any, array: Any, position: Any, n: Any, rest: Any) -> Any:
    """The vector `rest`, with its first n lanes read from `position` on. Nothing past those is touched."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = ir.Constant(ir.VectorType(ir.IntType(64), rest.n_lanes), list(range(rest.n_lanes)))
        mask = builder.icmp_signed(
            "<", lanes, _as_vector(context, builder, arguments[2], n, Vector(types.int64, rest.n_lanes))
        )
        operands = _pointer(context, builder, signature, arguments, rest), _INDEX(1), mask, arguments[3]
        return _call(builder, "masked.load", arguments[3].type, *operands)

    return rest(array, position, n, rest), generate


@_intrinsic
def lookup(typing: Any, labels: Any, position: Any, table: Any) -> Any:
    """The table's entries for the 16 labels from `position` on."""
    vector = Vector(table.dtype, 16)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = _pointer(context, builder, signature, arguments, labels.dtype)
        entries = context.make_array(table)(context, builder, arguments[2]).data
        found = ir.Constant(context.get_value_type(vector), ir.Undefined)
        for lane in map(_INDEX, range(16)):
            label = builder.load(builder.gep(first, [lane]))
            found = builder.insert_element(found, builder.load(builder.gep(entries, [label])), lane)
        return found

    return vector(labels, position, table), generate


@_intrinsic
def prefetch(typing: Any, array: Any, position: Any) -> Any:
    """Start fetching an element from memory, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        operands = _pointer(context, builder, signature, arguments, types.uint8), _INDEX(0), _INDEX(3), _INDEX(1)
        kind = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", (), kind), operands)

    return types.none(array, position), generate


@_intrinsic
def n_lanes_set(typing: Any, bits: Any) -> Any:
    """The number of bits that are set."""
    return bits(bits), lambda context, builder, _, arguments: builder.ctpop(arguments[0])


@_intrinsic
def item(typing: Any, array: Any, position: Any) -> Any:
    """One element, without the test for a negative index."""
    return array.dtype(array, position), lambda context, builder, signature, arguments: builder.load(
        _pointer(context, builder, signature, arguments, array.dtype)
    )


@_intrinsic
def store(typing: Any, array: Any, position: Any, value: Any) -> Any:
    """Write a vector or a scalar from `position` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = value if isinstance(value, Vector) else array.dtype
        converted = context.cast(builder, arguments[2], value, kind)
        builder.store(converted, _pointer(context, builder, signature, arguments, kind), align=1)

    return types.none(array, position, value), generate


@_intrinsic
def full(typing: Any, value: Any, n_lanes: Any) -> Any:
    """A vector of one value, of that value's type."""
    vector = Vector(value, n_lanes.literal_value)
    return vector(value, n_lanes), lambda context, builder, _, arguments: _as_vector(
        context, builder, arguments[0], value, vector
    )


@_intrinsic
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, in one instruction where there is one."""
    return _lane_by_lane(lambda builder, *vectors: _call(builder, "fmuladd", vectors[0].type, *vectors), a, b, c)


@_intrinsic
def exact_fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once, however slow that is."""
    return _lane_by_lane(lambda builder, *vectors: _call(builder, "fma", vectors[0].type, *vectors), a, b, c)


@_intrinsic
def sqrt(typing: Any, a: Any) -> Any:
    """The root of each lane: NaN where it is negative."""
    return _lane_by_lane(lambda builder, vector: _call(builder, "sqrt", vector.type, vector), a)


@_intrinsic
def if_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where a < b, `otherwise` in the rest."""
    return _lane_by_lane(
        lambda builder, a, b, *choices: builder.select(builder.fcmp_ordered("<", a, b), *choices), a, b, then, otherwise
    )


@_intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of the lanes, neighbours first, which is NumPy's order."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        if _is_whole(sums):
            return _call(builder, "vector.reduce.add", sums.type.element, sums)
        while (n := sums.type.count) > 1:
            sums = builder.fadd(*(_shuffle(builder, sums, sums, range(odd, n, 2)) for odd in (0, 1)))
        return builder.extract_element(sums, _INDEX(0))

    return vector.dtype(vector), generate


@_intrinsic
def least(typing: Any, vector: Any) -> Any:
    """The least of the lanes, which are unsigned, or floats other than NaN."""
    name, flags = ("fmin", ["nnan", "nsz"]) if isinstance(vector.dtype, types.Float) else ("umin", [])
    return vector.dtype(vector), lambda context, builder, _, arguments: _call(
        builder, f"vector.reduce.{name}", arguments[0].type.element, *arguments, fastmath=flags
    )


@_intrinsic
def lanes_less(typing: Any, a: Any, b: Any) -> Any:
    """An integer with a bit set for each lane where a < b. They are floats, or unsigned."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        compare = builder.icmp_unsigned if _is_whole(a) else builder.fcmp_ordered
        bits = builder.bitcast(compare("<", a, b), ir.IntType(a.type.count))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(a, b), _lane_by_lane(emit, a, b)[1]


@_intrinsic
def first_lane(typing: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""
    return bits(bits), lambda context, builder, _, arguments: builder.cttz(arguments[0], cgutils.true_bit)


@_intrinsic
def single(typing: Any, vector: Any) -> Any:
    """A vector of doubles or integers in single precision."""
    singles = Vector(types.float32, vector.n_lanes)
    convert = ir.IRBuilder.fptrunc if vector.dtype == types.float64 else ir.IRBuilder.sitofp
    return singles(vector), lambda context, builder, _, arguments: convert(
        builder, arguments[0], context.get_value_type(singles)
    )


@_intrinsic
def double(typing: Any, vector: Any) -> Any:
    """A vector of floats in double precision."""
    doubles = Vector(types.float64, vector.n_lanes)
    return doubles(vector), lambda context, builder, _, arguments: _doubled(builder, arguments[0])


@_intrinsic
def short(typing: Any, vector: Any) -> Any:
    """The low 16 bits of each float's whole part, which must fit in 32."""
    shorts = Vector(types.uint16, vector.n_lanes)
    return shorts(vector), lambda context, builder, _, arguments: builder.trunc(
        builder.fptosi(arguments[0], ir.VectorType(_INDEX, vector.n_lanes)), context.get_value_type(shorts)
    )


@_intrinsic
def minus_or_zero(typing: Any, a: Any, b: Any) -> Any:
    """a - b for unsigned lanes, stopping at zero."""
    return _lane_by_lane(lambda builder, a, b: _call(builder, "usub.sat", a.type, a, b), a, b)


@_intrinsic
def dot_pairs(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """c plus the dot product of a and b, whose int32 lanes each hold two int16. One or two instructions on x86."""

    def emit(builder: Any, a: Any, b: Any, c: Any) -> Any:
        n = 2 * c.type.count
        halves = (builder.bitcast(pairs, ir.VectorType(ir.IntType(16), n)) for pairs in (a, b))
        products = builder.mul(*(builder.sext(half, ir.VectorType(_INDEX, n)) for half in halves))
        return builder.add(c, builder.add(*(_shuffle(builder, products, products, range(odd, n, 2)) for odd in (0, 1))))

    return _lane_by_lane(emit, a, b, c)


@_intrinsic
def transposed(typing: Any, matrix: Any, rows: Any, first: Any, column: Any, origin: Any, scale: Any) -> Any:
    """Eight columns of the 16 matrix rows listed from `first` on, as (row - origin) * scale in single precision.

    The result is a tuple with a vector of 16 lanes for each column.
    """
    columns = types.UniTuple(Vector(types.float32, 16), 8)  # type: ignore[no-untyped-call]

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table, listed = (context.make_array(signature.args[n])(context, builder, arguments[n]) for n in (0, 1))
        width = builder.extract_value(table.shape, 1)
        factor = _as_vector(context, builder, arguments[5], scale, origin)
        halves = []
        for lane in range(16):
            row = builder.load(builder.gep(listed.data, [builder.add(arguments[2], width.type(lane))]))
            address = builder.gep(table.data, [builder.add(builder.mul(row, width), arguments[3])])
            values = builder.load(
                builder.bitcast(address, ir.VectorType(address.type.pointee, 8).as_pointer()), align=1
            )
            framed = builder.fmul(builder.fsub(_doubled(builder, values), arguments[4]), factor)
            halves.append(builder.fptrunc(framed, ir.VectorType(ir.FloatType(), 8)))
        vectors = [_shuffle(builder, halves[pair], halves[pair + 1], range(16)) for pair in range(0, 16, 2)]
        for _ in range(3):  # Dealing the 128 numbers into evens and odds three times sorts them by column.
            vectors = [
                _shuffle(builder, vectors[n], vectors[n + 1], range(odd, 32, 2)) for odd in (0, 1) for n in (0, 2, 4, 6)
            ]
        return context.make_tuple(builder, columns, vectors)

    return columns(matrix, rows, types.intp, types.intp, origin, scale), generate


@kernel
def aligned(size: int, dtype: Any) -> Any:
    """Zeros that begin on a cache line. A vector that straddles two costs double."""
    spare = np.zeros(size + 32, dtype)
    skip = -np.int64(spare.ctypes.data) % 64 // spare.itemsize
    return spare[skip : skip + size]
