"""Array types, and the moves between arrays and named tuples that numba cannot write itself."""

from typing import Any, TypeVar

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic
from numpy.typing import NDArray

from hbrl.core.compiling import compiled_as

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

T = TypeVar("T")
Named = TypeVar("Named", bound=tuple[float, ...])


def _members(context: Any, builder: Any, kind: Any, value: Any, count: int) -> list[Any]:
    """Emit the code that reads `count` floats out of a number, a tuple or an array."""
    if isinstance(kind, types.Optional):
        present = context.make_helper(builder, kind, value).data
        return _members(context, builder, kind.type, present, count)
    if isinstance(kind, types.NoneType):
        return [context.get_constant(types.float64, np.nan)] * count
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        places = [[context.get_constant(types.intp, i)] for i in range(count)]
        pointers = [
            cgutils.get_item_pointer(context, builder, kind, array, at, boundscheck=True)
            for at in places
        ]
        pairs = [(builder.load(pointer), kind.dtype) for pointer in pointers]
    elif isinstance(kind, types.BaseTuple):
        pairs = list(zip(cgutils.unpack_tuple(builder, value), kind, strict=True))
    else:
        pairs = [(value, kind)]
    if len(pairs) != count:
        raise TypingError(f"expected {count} numbers, not {len(pairs)}")
    return [context.cast(builder, member, of, types.float64) for member, of in pairs]


@intrinsic  # type: ignore[untyped-decorator]
def _named(_typing: Any, blank: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        members = _members(context, builder, values, arguments[1], len(blank))
        return context.make_tuple(builder, blank, members)

    return blank(blank, values), emit


@compiled_as(_named)
def named(blank: Named, values: Any) -> Named:
    """Give a number, a tuple or a row of an array the field names of `blank`, as floats."""
    numbers = np.asarray(values, dtype=float).tolist()
    return type(blank)(*(numbers if isinstance(numbers, list) else [numbers]))


@intrinsic  # type: ignore[untyped-decorator]
def _picked(_typing: Any, blank: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        members = _members(context, builder, values, arguments[1], len(values))
        by_name = dict(zip(values.fields, members, strict=True))
        return context.make_tuple(builder, blank, [by_name[name] for name in blank.fields])

    return blank(blank, values), emit


@compiled_as(_picked)
def picked(blank: Any, values: Any) -> Any:
    """Take, from a named tuple, the fields that `blank` has."""
    return type(blank)(*(getattr(values, name) for name in blank._fields))


def store(row: Floats, values: tuple[float, ...]) -> None:
    """Write a tuple of floats into a row of an array."""
    for i in range(len(values)):
        row[i] = values[i]


def _unowned(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        array.meminfo = cgutils.get_null_value(array.meminfo.type)
        return array._getvalue()
    if isinstance(kind, types.BaseTuple):
        members = zip(kind, cgutils.unpack_tuple(builder, value), strict=True)
        return context.make_tuple(builder, kind, [_unowned(context, builder, *m) for m in members])
    context.nrt.incref(builder, kind, value)
    return value


@intrinsic  # type: ignore[untyped-decorator]
def _borrowed(_typing: Any, arrays: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _unowned(context, builder, arrays, arguments[0])

    return arrays(arrays), emit


@compiled_as(_borrowed)
def borrowed(arrays: T) -> T:
    """Return arrays, or nested tuples of them, that compiled code does not count references to.

    Counting costs more than a tick's arithmetic. Borrow only a function's own arguments, which
    its caller keeps alive, and never return what was borrowed.
    """
    return arrays
