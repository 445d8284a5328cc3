"""Vectors of 32 float64 or int64 values for kernels, which LLVM maps to whatever SIMD registers the machine has.

Each lane rounds exactly as scalar code would. A kernel can therefore sum distances in feature order, as
Weka does, for 32 pairs of rows at once, with the sums held in registers.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from fsbench.arrays import Floats

WIDTH = 32
AVX512 = "+avx512f" in get_host_cpu_features()
"""With it the registers hold eight vectors. Without it they hold two, so a loop should carry only one."""

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)


class _Lanes(types.Type):
    pass


_LANES, _WORDS = _Lanes("Lanes"), _Lanes("Words")
_LAYOUT = {_LANES: _VECTOR, _WORDS: _BITS}
_OF = {types.float64: _LANES, types.int64: _WORDS}
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _LAYOUT[kind]))


def blocks(rows: Floats) -> Floats:
    """Regroup rows × features as blocks × features × WIDTH, so one load gives a feature of WIDTH rows.

    The last block is filled up with NaN, which fails every comparison.
    """
    n, d = rows.shape
    full, rest = divmod(n, WIDTH)
    out = np.empty((full + (rest > 0), d, WIDTH))
    out[:full] = rows[: n - rest].reshape(full, WIDTH, d).transpose(0, 2, 1)
    if rest:
        out[full, :, :rest] = rows[n - rest :].T
        out[full, :, rest:] = np.nan
    return out


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), _LAYOUT[_OF[kind.dtype]].as_pointer())


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """WIDTH values of a contiguous array, from a flat offset."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=8, typ=_LAYOUT[_OF[array.dtype]])

    return _OF[array.dtype](array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=8)

    return types.void(array, types.intp, _OF[array.dtype]), emit


def _operation(result: Any, arguments: tuple[Any, ...], build: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return build(builder, *args)

    def unary(_: Any, a: Any) -> Any:
        return result(*arguments), emit

    def binary(_: Any, a: Any, b: Any) -> Any:
        return result(*arguments), emit

    return intrinsic(unary if len(arguments) == 1 else binary)


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, WIDTH)(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _mask(test: str) -> Any:
    def build(builder: Any, a: Any, b: Any) -> Any:
        return builder.zext(builder.bitcast(builder.fcmp_ordered(test, a, b), ir.IntType(WIDTH)), ir.IntType(64))

    return _operation(types.int64, (_LANES, _LANES), build)


def _second_if(test: str) -> Any:
    return _operation(_LANES, (_LANES, _LANES), lambda on, a, b: on.select(on.fcmp_ordered(test, a, b), b, a))


def _builtin(kind: Any, name: str) -> Any:
    signature = ir.FunctionType(_LAYOUT[kind], [_LAYOUT[kind]])
    return _operation(
        kind, (kind,), lambda on, a: on.call(cgutils.get_or_insert_function(on.module, signature, name), [a])
    )


spread_word = _operation(_WORDS, (types.int64,), _spread)
count_ones = _builtin(_WORDS, f"llvm.ctpop.v{WIDTH}i64")
rounded = _builtin(_LANES, f"llvm.rint.v{WIDTH}f64")
spread = _operation(_LANES, (types.float64,), _spread)
magnitude = _builtin(_LANES, f"llvm.fabs.v{WIDTH}f64")
# Where either is NaN, both give their first argument.
minimum = _second_if(">")
maximum = _second_if("<")
fill_nan = _operation(_LANES, (_LANES, _LANES), lambda on, a, b: on.select(on.fcmp_ordered("==", a, a), a, b))
# Comparisons give an integer with one bit for each lane.
below = _mask("<")
at_most = _mask("<=")
all_ones_if_at_most = _operation(_WORDS, (_LANES, _LANES), lambda on, a, b: on.sext(on.fcmp_ordered("<=", a, b), _BITS))
lowest_bit = _operation(types.int64, (types.int64,), lambda on, bits: on.cttz(bits, ir.IntType(1)(0)))


def _define(symbol: Any, instructions: dict[Any, str]) -> None:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instructions[signature.return_type])(*args)

    type_callable(symbol)(lambda _: lambda a, b: a if a == b and a in instructions else None)
    lower_builtin(symbol, _Lanes, _Lanes)(emit)


_define(operator.add, {_LANES: "fadd", _WORDS: "add"})
_define(operator.sub, {_LANES: "fsub", _WORDS: "sub"})
_define(operator.mul, {_LANES: "fmul"})
_define(operator.truediv, {_LANES: "fdiv"})
_define(operator.and_, {_WORDS: "and_"})


# Lanes of float32, for estimates: `load` and `store` take them, and only `add_product` computes with them.
_SINGLES = _OF[types.float32] = _Lanes("Singles")
_LAYOUT[_SINGLES] = ir.VectorType(ir.FloatType(), WIDTH)
widened = _operation(_LANES, (_SINGLES,), lambda on, a: on.fpext(a, _VECTOR))
narrowed = _operation(_SINGLES, (_LANES,), lambda on, a: on.fptrunc(a, _LAYOUT[_SINGLES]))


@intrinsic
def add_product(_: Any, total: Any, factor: Any, values: Any) -> Any:
    """total + factor × values, fused where the machine can."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fadd(
            args[0], builder.fmul(_spread(builder, args[1]), args[2], flags=["contract"]), flags=["contract"]
        )

    return _SINGLES(_SINGLES, types.float32, _SINGLES), emit
