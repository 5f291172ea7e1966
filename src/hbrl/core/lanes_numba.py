# mypy: allow-subclassing-any, allow-untyped-decorators
"""Teaches numba to run NumPy code over lanes as explicit machine vectors.

LLVM splits a vector into whatever registers the CPU has, so nothing here needs AVX. Compiled
rules may use `+ - * /`, `& | ^ << >>`, comparisons, `np.where`, `np.minimum`, `np.maximum`,
`np.sqrt`, `np.rint`, `np.take`, `np.any`, `astype` and the functions of `lanes`. A plain number
stands for that number in each lane.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing import templates

from hbrl.core import lanes
from hbrl.core.compiling import compiled_as


class Vector(types.Type):
    """numba's type for one `element` in each lane."""

    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Vector({element} x {lanes.WIDTH})")


FLOATS, WORDS, MASK = Vector(types.float32), Vector(types.uint32), Vector(types.boolean)
_INLINE = {"forceinline": True}
_I32, _BITS = ir.IntType(32), ir.IntType(lanes.WIDTH)
_ELEMENTS = {FLOATS: ir.FloatType(), WORDS: _I32, MASK: ir.IntType(1)}
_LLVM = {kind: ir.VectorType(element, lanes.WIDTH) for kind, element in _ELEMENTS.items()}


@extending.register_model(Vector)
class _VectorModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, _LLVM[kind])


def _spread(builder: Any, value: Any) -> Any:
    """Put one value in every lane."""
    empty = ir.Constant(ir.VectorType(value.type, lanes.WIDTH), None)
    first = builder.insert_element(empty, value, _I32(0))
    return builder.shuffle_vector(first, empty, ir.Constant(_LLVM[WORDS], None))


@extending.lower_cast(types.Number, Vector)
def _from_number(context: Any, builder: Any, source: Any, kind: Vector, value: Any) -> Any:
    return _spread(builder, context.cast(builder, value, source, kind.element))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call one of LLVM's own functions."""
    shape = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)


def _define(function: Any, signature: Any, emit: Callable[..., Any]) -> None:
    """Compile `function`, for arguments like the signature's, to `emit(builder, *values)`."""

    def fits(given: Any, wanted: Vector) -> bool:
        number = {FLOATS: (types.Float, types.Integer), WORDS: types.Integer, MASK: ()}[wanted]
        return given == wanted or isinstance(given, number)

    class Template(templates.AbstractTemplate):
        key = function

        def generic(self, given: Any, keywords: Any) -> Any:
            if len(given) != len(signature.args) or not any(isinstance(g, Vector) for g in given):
                return None
            return signature if all(map(fits, given, signature.args)) else None

    # As a decorator this reads `__module__`, which the ufuncs of NumPy 1.26 lack.
    templates.infer_global(function, types.Function(Template))
    extending.lower_builtin(function, *signature.args)(
        lambda context, builder, _, values: emit(builder, *values)
    )


def _comparison(method: str, symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, method)(symbol, a, b)


def _elementary(name: str) -> Callable[..., Any]:
    return lambda builder, a: _call(builder, f"llvm.{name}.v{lanes.WIDTH}f32", a.type, a)


def _extreme(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


for _kind, _instructions in {
    FLOATS: {"add": "fadd", "iadd": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"},
    WORDS: {"add": "add", "mul": "mul", "lshift": "shl", "rshift": "lshr", "xor": "xor"}
    | {"and_": "and_", "or_": "or_"},
    MASK: {"and_": "and_", "or_": "or_"},
}.items():
    for _name, _instruction in _instructions.items():
        _define(getattr(operator, _name), _kind(_kind, _kind), getattr(ir.IRBuilder, _instruction))

for _kind, _method in {FLOATS: "fcmp_ordered", WORDS: "icmp_unsigned"}.items():
    for _name, _symbol in {"lt": "<", "le": "<=", "eq": "==", "ge": ">=", "gt": ">"}.items():
        _define(getattr(operator, _name), MASK(_kind, _kind), _comparison(_method, _symbol))
    _define(np.where, _kind(MASK, _kind, _kind), ir.IRBuilder.select)

_define(np.minimum, FLOATS(FLOATS, FLOATS), _extreme("<"))
_define(np.maximum, FLOATS(FLOATS, FLOATS), _extreme(">"))
_define(np.sqrt, FLOATS(FLOATS), _elementary("sqrt"))
_define(np.rint, FLOATS(FLOATS), _elementary("rint"))

_define(lanes.to_bits, WORDS(FLOATS), lambda builder, a: builder.bitcast(a, _LLVM[WORDS]))
_define(lanes.from_bits, FLOATS(WORDS), lambda builder, a: builder.bitcast(a, _LLVM[FLOATS]))

_define(
    np.any,
    types.boolean(MASK),
    lambda builder, a: builder.icmp_unsigned("!=", builder.bitcast(a, _BITS), _BITS(0)),
)

# Signed conversions are the ones that every CPU has; they are right from 0 up to 2³¹.
_CONVERSIONS = {
    (FLOATS, WORDS): ir.IRBuilder.fptosi,
    (WORDS, FLOATS): ir.IRBuilder.sitofp,
    (MASK, FLOATS): lambda builder, a, kind: builder.select(a, kind(1.0), kind(0.0)),
}


@extending.intrinsic
def _convert(_: Any, source: Any, dtype: Any) -> Any:
    target = Vector(dtype.instance_type)
    emit = _CONVERSIONS[source, target]
    return target(source, dtype), lambda _, builder, __, v: emit(builder, v[0], _LLVM[target])


@extending.overload_method(Vector, "astype")
def _astype(a: Any, dtype: Any) -> Any:
    def astype(a: Any, dtype: Any) -> Any:
        return _convert(a, dtype)

    return astype


@extending.intrinsic
def _gather(_: Any, table: Any, index: Any) -> Any:
    """Read `table[index]` in each lane. Indices are not checked."""
    kind = Vector(table.dtype)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        data = context.make_array(table)(context, builder, values[0]).data
        result = ir.Constant(_LLVM[kind], None)
        for lane in map(_I32, range(lanes.WIDTH)):
            offset = builder.zext(builder.extract_element(values[1], lane), ir.IntType(64))
            item = builder.load(builder.gep(data, [offset]))
            result = builder.insert_element(result, item, lane)
        return result

    return kind(table, index), emit


@extending.overload(np.take, jit_options=_INLINE)
def _take(a: Any, indices: Any) -> Any:
    def take(a: Any, indices: Any) -> Any:
        return _gather(a, indices)

    return take if indices == WORDS else None


@extending.overload(lanes.power_of_two, jit_options=_INLINE)
def _power_of_two(n: Any) -> Any:
    def of_lanes(n: Any) -> Any:
        return lanes.from_bits((n + 127.0).astype(np.uint32) << 23)

    def of_number(n: Any) -> Any:
        return np.int64((np.int64(n) + 1023) << 52).view(np.float64)

    return of_lanes if n == FLOATS else of_number


@extending.overload(lanes.dot, jit_options=_INLINE)
def _dot(w: Any, x: Any) -> Any:
    def dot(w: Any, x: Any) -> Any:
        a, b, c, d = w[0] * x[0], w[1] * x[1], w[2] * x[2], w[3] * x[3]
        for group in range(1, len(x) // 4):
            i = 4 * group
            a, b = a + w[i] * x[i], b + w[i + 1] * x[i + 1]
            c, d = c + w[i + 2] * x[i + 2], d + w[i + 3] * x[i + 3]
        return (a + b) + (c + d)

    return dot


@extending.overload(lanes.add_scaled, jit_options=_INLINE)
def _add_scaled(w: Any, scale: Any, x: Any) -> Any:
    def add_scaled(w: Any, scale: Any, x: Any) -> None:
        for i in range(len(x)):
            w[i] += scale * x[i]

    return add_scaled


def _look_up(_: Any, table: Any, rows: Any) -> Any:
    """Go through memory a number at a time, which beats the CPU's own gathers."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        entries = context.make_array(table)(context, builder, values[0]).data
        array = context.make_array(rows)(context, builder, values[1])
        with cgutils.for_range(builder, array.nitems) as row:
            words = builder.bitcast(builder.gep(array.data, [row.index]), _I32.as_pointer())
            for lane in map(_I32, range(lanes.WIDTH)):
                word = builder.gep(words, [lane])
                entry = builder.gep(entries, [builder.zext(builder.load(word), ir.IntType(64))])
                builder.store(builder.zext(builder.load(entry), _I32), word)

    return types.void(table, rows), emit


compiled_as(extending.intrinsic(_look_up))(lanes.look_up)
for _overloaded in (
    lanes.to_bits,
    lanes.from_bits,
    lanes.power_of_two,
    lanes.dot,
    lanes.add_scaled,
):
    compiled_as(_overloaded)(_overloaded)


def _borrow(context: Any, builder: Any, kind: Any, value: Any, wanted: Any) -> Any:
    """Turn `value` into the `wanted` type, with arrays that own nothing and so count no users."""
    if isinstance(kind, types.BaseTuple):
        parts = [builder.extract_value(value, i) for i in range(len(kind))]
        items = [_borrow(context, builder, *each) for each in zip(kind, parts, wanted, strict=True)]
        return context.make_tuple(builder, wanted, items)
    if not isinstance(kind, types.Array):
        return value
    array = context.make_array(kind)(context, builder, value)
    if isinstance(wanted, Vector):
        return builder.load(builder.bitcast(array.data, _LLVM[wanted].as_pointer()), align=4)
    view = context.make_array(wanted)(context, builder)
    item = context.get_data_type(wanted.dtype)
    context.populate_array(
        view,
        data=builder.bitcast(array.data, item.as_pointer()),
        shape=[builder.extract_value(array.shape, axis) for axis in range(wanted.ndim)],
        strides=[builder.extract_value(array.strides, axis) for axis in range(wanted.ndim)],
        itemsize=context.get_abi_sizeof(item),
        meminfo=None,
    )
    return view._getvalue()


def _vector_type(kind: Any) -> Any:
    """Return `kind` with the last axis of each of its arrays made a vector."""
    if isinstance(kind, types.BaseTuple):
        items = [_vector_type(item) for item in kind]
        return types.BaseTuple.from_types(items, getattr(kind, "instance_class", None))
    if not isinstance(kind, types.Array):
        return kind
    if kind.layout != "C":
        raise TypeError("arrays of lanes must be C-contiguous")
    vector = Vector(kind.dtype)
    return vector if kind.ndim == 1 else types.Array(vector, kind.ndim - 1, "C", aligned=False)


def _borrowing(retype: Callable[[Any], Any]) -> Any:
    def borrow(_: Any, kind: Any) -> Any:
        wanted = retype(kind)
        return wanted(kind), lambda c, builder, _, v: _borrow(c, builder, kind, v[0], wanted)

    return extending.intrinsic(borrow)


vectors = _borrowing(_vector_type)
"""In a compiled loop: see arguments of shape (..., WIDTH), or tuples of them, as vectors."""

tables = _borrowing(lambda kind: kind)
"""In a compiled loop: borrow arguments that all lanes share, to spare their reference counts."""
