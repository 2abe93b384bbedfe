"""A vector of 16 floats for numba kernels, with ordinary arithmetic.

LLVM does not vectorise the pair HMM's short, branching loops by itself. A `Lanes` value is one
AVX-512 register, two AVX2 registers or four NEON registers. Arithmetic and comparisons take a
number on either side, and comparisons give 1 or 0 in each lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 16

Lanes = Any  # It exists in compiled code only.

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_BYTES = ir.VectorType(ir.IntType(8), WIDTH)
_FUSE = ("contract",)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _lane(number: int) -> Any:
    return ir.Constant(ir.IntType(32), number)


def _constant(value: float) -> Any:
    return ir.Constant(_FLOATS, [value] * WIDTH)


def _as_vector(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    if numba_type == _lanes:
        return value
    scalar = context.cast(builder, value, numba_type, types.float32)
    first = builder.insert_element(_constant(0), scalar, _lane(0))
    return builder.shuffle_vector(first, first, ir.Constant(_INTEGERS, [0] * WIDTH))


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code generation for `emit(builder, *vectors)`, with numbers spread over the lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_as_vector(context, builder, *pair) for pair in pairs))

    return generate


def _data(context: Any, builder: Any, signature: Any, values: Any, position: int = 0) -> Any:
    return context.make_array(signature.args[position])(context, builder, values[position]).data


def _vector_at(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """The address given by the first two arguments: an array and a flat offset."""
    first = builder.gep(_data(context, builder, signature, values), [values[1]])
    return builder.bitcast(first, _FLOATS.as_pointer())


def _holds(array: Any, *dtypes: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype in dtypes and array.layout == "C"


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """array.flat[start : start + WIDTH], from an array of float32 or int8."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if array.dtype == types.float32:
            return builder.load(_vector_at(context, builder, signature, values), align=4)
        address = builder.bitcast(_vector_at(context, builder, signature, values), _BYTES.as_pointer())
        return builder.sitofp(builder.load(address, align=1), _FLOATS)

    return (_lanes(array, types.intp), generate) if _holds(array, types.float32, types.int8) else None


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    """array.flat[start : start + WIDTH] = lanes"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _vector_at(context, builder, signature, values), align=4)

    return (types.void(array, types.intp, _lanes), generate) if _holds(array, types.float32) else None


@intrinsic
def gather(_: Any, array: Any, indices: Any) -> Any:
    """array[indices[:WIDTH]]"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table, index = (_data(context, builder, signature, values, at) for at in (0, 1))
        lanes = _constant(0)
        for lane in map(_lane, range(WIDTH)):
            address = builder.gep(table, [builder.load(builder.gep(index, [lane]))])
            lanes = builder.insert_element(lanes, builder.load(address), lane)
        return lanes

    return (_lanes(array, indices), generate) if _holds(array, types.float32) else None


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The number in every lane."""
    return _lanes(number), _lanewise(lambda builder, vector: vector)


@intrinsic
def where(_: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    def emit(builder: Any, flags: Any, first: Any, second: Any) -> Any:
        return builder.select(builder.fcmp_ordered("!=", flags, _constant(0)), first, second)

    return _lanes(condition, chosen, otherwise), _lanewise(emit)


def _larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


@intrinsic
def maximum(_: Any, first: Any, second: Any) -> Any:
    return _lanes(first, second), _lanewise(_larger)


def _fold(builder: Any, vector: Any, combine: Callable[..., Any]) -> Any:
    for shift in (8, 4, 2, 1):
        order = ir.Constant(_INTEGERS, [lane ^ shift for lane in range(WIDTH)])
        vector = combine(builder, vector, builder.shuffle_vector(vector, vector, order))
    return builder.extract_element(vector, _lane(0))


@intrinsic
def largest(_: Any, lanes: Any) -> Any:
    return types.float32(lanes), _lanewise(lambda builder, vector: _fold(builder, vector, _larger))


@intrinsic
def true_lanes(_: Any, condition: Any) -> Any:
    """An integer with one bit set for each lane that is not 0."""

    def emit(builder: Any, flags: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("!=", flags, _constant(0)), ir.IntType(WIDTH))
        return builder.zext(bits, cgutils.intp_t)

    return types.intp(condition), _lanewise(emit)


@intrinsic
def rough_log2(_: Any, lanes: Any) -> Any:
    """The base-2 logarithm to within 0.05, read off the bits of the float. Zero gives -127."""

    def emit(builder: Any, vector: Any) -> Any:
        bits = builder.sitofp(builder.bitcast(vector, _INTEGERS), _FLOATS)
        return builder.fsub(builder.fmul(bits, _constant(2.0**-23)), _constant(126.957))

    return _lanes(lanes), _lanewise(emit)


def _define(operation: Callable[..., Any], emit: Callable[..., Any]) -> None:
    @type_callable(operation)
    def infer(_: Any) -> Any:
        return lambda left, right: _lanes if _lanes in (left, right) else None

    for operands in (_lanes, _lanes), (_lanes, types.Number), (types.Number, _lanes):
        lower_builtin(operation, *operands)(_lanewise(emit))


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(symbol, a, b), _FLOATS)


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FUSE))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSE))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSE))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(operator.eq, _comparison("=="))
_define(operator.gt, _comparison(">"))
