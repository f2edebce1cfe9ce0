"""Packs: eight floats that compiled code holds in vector registers and treats as one number.

An array of packs means what a numpy array with a last axis of eight means, and each function's body below says what
it does in those terms. Its compiled form follows it. Left to itself the compiler vectorises only long loops, and the
solvers' loops are short.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable
from numba.np.arrayobj import populate_array

from reference.arrays import Array

LANES = 8

Pack: TypeAlias = Any  # +, −, ·, / and the comparisons act lane by lane, and a number stands for eight copies of itself
Packs: TypeAlias = Array


def packed(array: Array) -> Packs:
    """The same memory, with the last axis cut into packs. Its length must be a multiple of LANES."""
    return array.reshape(*array.shape[:-1], -1, LANES)


def lanes_of(array: Packs) -> Array:
    """The same memory as floats, with one more axis for the lane."""
    return array


def where(condition: Pack, then: Pack, otherwise: Pack) -> Pack:
    """Lane by lane. A comparison gives 1 or 0."""
    return np.where(condition, then, otherwise)


def larger(x: Pack, y: Pack) -> Pack:
    return np.where(x > y, x, y)


def smaller(x: Pack, y: Pack) -> Pack:
    return np.where(x < y, x, y)


def total(pack: Pack) -> float:
    """The sum of the lanes."""
    return float(np.sum(pack))


def largest(pack: Pack) -> float:
    """The largest lane that is not NaN."""
    return float(np.fmax.reduce(pack))


class _PackType(types.Type):  # type: ignore[misc]
    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Number | types.Boolean) else None


_FLOAT = ir.DoubleType()
_PACK, _VECTOR = _PackType("pack"), ir.VectorType(_FLOAT, LANES)
_ZERO = _VECTOR(None)
register_model(_PackType)(lambda manager, pack: models.PrimitiveModel(manager, pack, _VECTOR))


@lower_cast(types.Boolean, _PACK)  # type: ignore[untyped-decorator]
@lower_cast(types.Number, _PACK)  # type: ignore[untyped-decorator]
def _spread(context: Any, builder: Any, kind: Any, pack: Any, number: Any) -> Any:
    first = builder.insert_element(_ZERO, context.cast(builder, number, kind, types.float64), ir.IntType(32)(0))
    return builder.shuffle_vector(first, _ZERO, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(function: Callable[..., Any], arity: int, emit: Callable[..., Any], result: Any = _PACK) -> None:
    """Compile `function` to emit(builder, *packs). An operator is taken over only where an argument is a pack."""

    def typer(a: Any, b: Any = None, c: Any = None) -> Any:
        return result(*[_PACK] * arity) if _PACK in (a, b, c) or function.__module__ == __name__ else None

    type_callable(function)(lambda context: typer)
    lower_builtin(function, *[_PACK] * arity)(lambda context, builder, signature, packs: emit(builder, *packs))


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, x, y: builder.uitofp(builder.fcmp_ordered(symbol, x, y), _VECTOR)


def _choice(symbol: str) -> Callable[..., Any]:
    return lambda builder, x, y: builder.select(builder.fcmp_ordered(symbol, x, y), x, y)


def _intrinsic(name: str, result: Any, *start: Any) -> Callable[..., Any]:
    def emit(builder: Any, pack: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in (*start, pack)])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
        return builder.call(function, [*start, pack], fastmath=["reassoc"])  # a sum in pairs, not one after another

    return emit


def _define_view(function: Callable[..., Any], old: Any, new: Any, reshape: Callable[..., list[Any]]) -> None:
    """Compile `function` to a view of a C-ordered array of `old` as one of `new`, in the shape that `reshape` gives."""

    def typer(array: Any) -> Any:
        if isinstance(array, types.Array) and (array.dtype, array.layout) == (old, "C"):
            return types.Array(new, array.ndim + (old == _PACK), "C", aligned=False)
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source = context.make_array(signature.args[0])(context, builder, arguments[0])
        view = context.make_array(signature.return_type)(context, builder)
        shape = reshape(builder, cgutils.unpack_tuple(builder, source.shape))
        strides = [cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(new)))]
        for length in shape[:0:-1]:
            strides.insert(0, builder.mul(strides[0], length))
        data = builder.bitcast(source.data, view.data.type)
        populate_array(view, data, shape, strides, strides[-1], source.meminfo)
        return impl_ret_borrowed(context, builder, signature.return_type, view._getvalue())

    type_callable(function)(lambda context: typer)
    lower_builtin(function, types.Array)(emit)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), 2, getattr(ir.IRBuilder, _instruction))
    _define(getattr(operator, f"i{_name}"), 2, getattr(ir.IRBuilder, _instruction))
for _name, _symbol in {"lt": "<", "gt": ">", "eq": "=="}.items():
    _define(getattr(operator, _name), 2, _comparison(_symbol))
_define(operator.neg, 1, ir.IRBuilder.fneg)
_define(abs, 1, _intrinsic("fabs", _VECTOR))
_define(where, 3, lambda builder, test, x, y: builder.select(builder.fcmp_unordered("!=", test, _ZERO), x, y))
_define(larger, 2, _choice(">"))
_define(smaller, 2, _choice("<"))
_define(total, 1, _intrinsic("vector.reduce.fadd", _FLOAT, _FLOAT(-0.0)), types.float64)
_define(largest, 1, _intrinsic("vector.reduce.fmax", _FLOAT), types.float64)
_define_view(packed, types.float64, _PACK, lambda b, shape: [*shape[:-1], b.udiv(shape[-1], cgutils.intp_t(LANES))])
_define_view(lanes_of, _PACK, types.float64, lambda b, shape: [*shape, cgutils.intp_t(LANES)])
