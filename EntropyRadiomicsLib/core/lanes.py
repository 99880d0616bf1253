"""Arithmetic on 64 numbers at once, for kernels that compare 64 templates or voxels in one step.

Each function is plain NumPy on an array of 64, which is what runs when the JIT is off. Inside a kernel it becomes one
LLVM vector instruction, which LLVM fits to whatever the processor has: AVX-512, AVX2 or NEON. numba's own vectoriser
cannot keep a running maximum over a template of unknown size in registers, nor stay within 32 bits.

Lanes also have `+ - * & | << >> <`. A scalar on the right of an operation takes the type of the lanes on its left.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike

from EntropyRadiomicsLib.core.arrays import Array

WIDTH = 64
Lanes: TypeAlias = Array


def load(array: Array, index: tuple[int, ...]) -> Lanes:
    """The 64 elements that start at the index. The last axis must be contiguous; bounds are not checked."""
    return array[index[:-1]][index[-1] : index[-1] + WIDTH].copy()


def store(lanes: Lanes, array: Array, index: tuple[int, ...]) -> None:
    array[index[:-1]][index[-1] : index[-1] + WIDTH] = lanes


def spread(array: Array, index: tuple[int, ...]) -> Lanes:
    """Copy one element to every lane."""
    return np.full(WIDTH, array[index])


def zeros(dtype: DTypeLike) -> Lanes:
    return np.zeros(WIDTH, dtype)


def larger(a: Lanes, b: Any) -> Lanes:
    """Take the larger in each lane. The lanes hold integers."""
    return np.maximum(a, b).astype(a.dtype)


def smaller(a: Lanes, b: Any) -> Lanes:
    """Take the smaller in each lane. The lanes hold integers."""
    return np.minimum(a, b).astype(a.dtype)


def apart(a: Lanes, b: Lanes) -> Lanes:
    """|a − b|, of integers."""
    return np.abs(a - b) if a.dtype.kind == "i" else np.maximum(a, b) - np.minimum(a, b)


def within(a: Lanes, b: Any) -> Lanes:
    """0 <= a < b, in one comparison."""
    return (a >= 0) & (a < b)


def equal(a: Lanes, b: Any) -> Lanes:
    """a == b, of integers."""
    return np.asarray(a == b)


def where(chosen: Lanes, a: Lanes, b: Any) -> Lanes:
    """Take a in the chosen lanes, and b in the others."""
    return np.where(chosen, a, b).astype(a.dtype)


def fused(a: Lanes, b: Any, c: Any) -> Lanes:
    """a × b + c, of floats."""
    return (a.astype(np.float64) * b + c).astype(a.dtype)


def convert(a: Lanes, dtype: DTypeLike) -> Lanes:
    """Convert Booleans or integers to integers or floats, or floats to wider ones."""
    return a.astype(dtype)


def reinterpret(a: Lanes, dtype: DTypeLike) -> Lanes:
    return a.view(dtype)


def total(a: Lanes) -> Any:
    return a.sum().item()


def least(a: Lanes) -> int:
    return int(a.min())


def greatest(a: Lanes) -> int:
    return int(a.max())


def bits(a: Lanes) -> int:
    """Booleans as the bits of an integer, lane 0 lowest."""
    return int.from_bytes(np.packbits(a, bitorder="little").tobytes(), "little")


def lowest_bit(word: int) -> int:
    return (word & -word).bit_length() - 1


def bit_count(word: int) -> int:
    return word.bit_count()


class _LanesType(types.Type):
    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), WIDTH))


def _define(function: Any, result: Callable[..., Any], emit: Callable[..., Any], *kinds: Any) -> None:
    """Teach numba a function: `result` gives its type from its arguments' types, and `emit` writes its code."""
    type_callable(function)(lambda context: result)
    lower_builtin(function, *kinds)(emit)


def _repeat(builder: Any, scalar: Any) -> Any:
    vector = ir.VectorType(scalar.type, WIDTH)(ir.Undefined)
    first = builder.insert_element(vector, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, vector, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Give `emit` the builder, one vector an argument, and LLVM's letter for their kind: f, s or u."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        dtype = signature.args[0].dtype
        vectors = [
            value if isinstance(kind, _LanesType) else _repeat(builder, context.cast(builder, value, kind, dtype))
            for kind, value in zip(signature.args, arguments, strict=True)
        ]
        return emit(builder, *vectors, _letter(dtype))

    return lower


def _letter(dtype: Any) -> str:
    return "f" if isinstance(dtype, types.Float) else "s" if getattr(dtype, "signed", False) else "u"


def _llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call the LLVM intrinsic that is overloaded on its last argument."""
    last = arguments[-1].type
    suffix = f"v{WIDTH}{last.element.intrinsic_name}"
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}")
    return builder.call(function, arguments, fastmath=("reassoc",) if name == "vector.reduce.fadd" else ())


def _sum(builder: Any, a: Any, kind: str) -> Any:
    if kind == "f":
        return _llvm(builder, "vector.reduce.fadd", a.type.element, a.type.element(0), a)
    return _llvm(builder, "vector.reduce.add", a.type.element, a)


def _apart(builder: Any, a: Any, b: Any, kind: str) -> Any:
    if kind == "u":
        return builder.sub(_llvm(builder, "umax", a.type, a, b), _llvm(builder, "umin", a.type, a, b))
    difference = builder.sub(a, b)
    return _llvm(builder, "smax", a.type, difference, builder.sub(a.type(None), difference))


def _pointer(context: Any, builder: Any, kinds: Any, arguments: Any) -> Any:
    array = context.make_array(kinds[0])(context, builder, arguments[0])
    index = zip(cgutils.unpack_tuple(builder, arguments[1]), kinds[1], strict=True)
    places = [context.cast(builder, value, kind, types.intp) for value, kind in index]
    return cgutils.get_item_pointer(context, builder, kinds[0], array, places)


def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector = context.get_value_type(signature.return_type)
    pointer = _pointer(context, builder, signature.args, arguments)
    return builder.load(builder.bitcast(pointer, vector.as_pointer()), align=1)


def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointer = _pointer(context, builder, signature.args[1:], arguments[1:])
    builder.store(arguments[0], builder.bitcast(pointer, arguments[0].type.as_pointer()), align=1)
    return context.get_dummy_value()


def _spread(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _repeat(builder, builder.load(_pointer(context, builder, signature.args, arguments)))


def _convert(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    source, target = arguments[0], context.get_value_type(signature.return_type)
    kind = _letter(signature.args[0].dtype)
    if _letter(signature.return_type.dtype) == "f":
        return {"f": builder.fpext, "s": builder.sitofp, "u": builder.uitofp}[kind](source, target)
    if source.type.element.width >= target.element.width:
        return builder.trunc(source, target)
    return (builder.sext if kind == "s" else builder.zext)(source, target)


def _where(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    select = _lanewise(lambda code, a, b, kind: code.select(arguments[0], a, b))
    return select(context, builder, signature.replace(args=signature.args[1:]), arguments[1:])


def _reinterpret(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))


def _zeros(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.get_value_type(signature.return_type)(None)


def _lowest_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(arguments[0], ir.IntType(1)(0))


def _bit_count(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.ctpop(arguments[0])


def _same(a: Any, b: Any) -> Any:
    return a if isinstance(a, _LanesType) else None


def _boolean(a: Any, b: Any) -> Any:
    return _LanesType(types.boolean) if isinstance(a, _LanesType) else None


_BINARY: tuple[tuple[Any, Any, Callable[..., Any]], ...] = (
    (operator.add, _same, lambda code, a, b, kind: (code.fadd if kind == "f" else code.add)(a, b)),
    (operator.sub, _same, lambda code, a, b, kind: (code.fsub if kind == "f" else code.sub)(a, b)),
    (operator.mul, _same, lambda code, a, b, kind: (code.fmul if kind == "f" else code.mul)(a, b)),
    (operator.and_, _same, lambda code, a, b, kind: code.and_(a, b)),
    (operator.or_, _same, lambda code, a, b, kind: code.or_(a, b)),
    (operator.lshift, _same, lambda code, a, b, kind: code.shl(a, b)),
    (operator.rshift, _same, lambda code, a, b, kind: (code.ashr if kind == "s" else code.lshr)(a, b)),
    (
        operator.lt,
        _boolean,
        lambda code, a, b, kind: (code.icmp_signed if kind == "s" else code.icmp_unsigned)("<", a, b),
    ),
    (within, _boolean, lambda code, a, b, kind: code.icmp_unsigned("<", a, b)),
    (equal, _boolean, lambda code, a, b, kind: code.icmp_unsigned("==", a, b)),
    (larger, _same, lambda code, a, b, kind: _llvm(code, f"{kind}max", a.type, a, b)),
    (smaller, _same, lambda code, a, b, kind: _llvm(code, f"{kind}min", a.type, a, b)),
    (apart, _same, _apart),
)
_UNARY: tuple[tuple[Any, Any, Callable[..., Any]], ...] = (
    (total, lambda a: a.dtype, _sum),
    (least, lambda a: a.dtype, lambda code, a, kind: _llvm(code, f"vector.reduce.{kind}min", a.type.element, a)),
    (greatest, lambda a: a.dtype, lambda code, a, kind: _llvm(code, f"vector.reduce.{kind}max", a.type.element, a)),
    (bits, lambda a: types.int64, lambda code, a, kind: code.bitcast(a, ir.IntType(WIDTH))),
)
_fused = _lanewise(lambda code, a, b, c, kind: _llvm(code, "fmuladd", a.type, a, b, c))

for _function, _result, _emit in _BINARY:
    _define(_function, _result, _lanewise(_emit), _LanesType, types.Any)
for _function, _result, _emit in _UNARY:
    _define(_function, _result, _lanewise(_emit), _LanesType)
_define(fused, lambda a, b, c: a, _fused, _LanesType, types.Any, types.Any)
_define(where, lambda chosen, a, b: a, _where, _LanesType, _LanesType, types.Any)
_define(load, lambda array, index: _LanesType(array.dtype), _load, types.Array, types.BaseTuple)
_define(spread, lambda array, index: _LanesType(array.dtype), _spread, types.Array, types.BaseTuple)
_define(store, lambda lanes, array, index: types.none, _store, _LanesType, types.Array, types.BaseTuple)
_define(zeros, lambda dtype: _LanesType(dtype.dtype), _zeros, types.Any)
_define(convert, lambda a, dtype: _LanesType(dtype.dtype), _convert, _LanesType, types.Any)
_define(reinterpret, lambda a, dtype: _LanesType(dtype.dtype), _reinterpret, _LanesType, types.Any)
_define(bit_count, lambda word: types.int64, _bit_count, types.int64)
_define(lowest_bit, lambda word: types.int64, _lowest_bit, types.int64)
