"""Arrays laid side by side, so that LLVM can run a plain function on many of them at once.

A *block* holds one array for each of `LANES` lanes, as columns. A loop over the lanes takes a
column out, works on it and puts it back. The copy lives in registers, and neighbouring lanes are
neighbours in memory, so the loop becomes vector instructions. Where a function does not allow
that, the loop stays scalar. The results are the same either way.

The functions that this module makes can be called only from compiled code.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from hbrl.core.compiling import compiled_as
from hbrl.core.machine_code import keep_rolled, keep_scalar, stack_room

LANES = 16
"""Two of the widest vectors. With more, a large team's blocks leave the first-level cache."""

_MOST_ON_STACK = 2**17
"""Bytes."""
_MOST_COPIED = 2**11
"""Bytes."""
_WORD, _WORD_BYTES = ir.DoubleType(), 8

Array = NDArray[Any]


class Columns(NamedTuple):
    """How to keep arrays of one shape and dtype in a block."""

    block: Callable[[], Array]
    take: Callable[[Array, int], Array]
    """`take(block, lane)` gives a lane's array, which must be put back if it is changed."""
    put: Callable[[Array, int, Array], None]
    """`put(block, lane, array)`, for a C-contiguous array."""


@intrinsic  # type: ignore[untyped-decorator]
def _rolled(_typing: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        keep_rolled(builder)
        return context.get_dummy_value()

    return types.none(), emit


@intrinsic  # type: ignore[untyped-decorator]
def _scalar(_typing: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        keep_scalar(builder)
        return context.get_dummy_value()

    return types.none(), emit


@compiled_as(_rolled)
def rolled() -> None:
    """Keep the loops around it from being unrolled into scalar code, as `take` does."""


@cache
def columns(shape: tuple[int, ...], dtype: Any = np.float64) -> Columns:
    """Lay out arrays of whole 8-byte words. Floats of shape (*shape, LANES) are such a block."""
    words, kind = _size(shape, dtype) // _WORD_BYTES, _kind(shape, dtype)

    def places(context: Any, builder: Any, signature: Any, values: Any, array: Any) -> Any:
        block = _words(context, builder, signature.args[0], values[0])
        column = builder.gep(block, [values[1]], inbounds=True)
        own = _words(context, builder, kind, array)
        for word in range(words):
            yield _at(builder, column, word * LANES), _at(builder, own, word)

    def take(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        keep_rolled(builder)
        array = _on_stack(context, builder, shape, dtype)
        for shared, own in places(context, builder, signature, values, array):
            builder.store(builder.load(shared), own)
        return array

    def put(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        for shared, own in places(context, builder, signature, values, values[2]):
            builder.store(builder.load(own), shared)
        return context.get_dummy_value()

    return Columns(
        scratch((words, LANES)),
        intrinsic(lambda _, block, lane: (kind(block, types.intp), take)),
        intrinsic(lambda _, block, lane, array: (types.none(block, types.intp, kind), put)),
    )


def fits_column(shape: tuple[int, ...], dtype: Any) -> bool:
    """Say if an array is made of whole words, and is small enough to copy at every tick."""
    size = _size(shape, dtype)
    return size <= _MOST_COPIED and size % _WORD_BYTES == 0


@cache
def keeping(shape: tuple[int, ...], dtype: Any) -> Columns:
    """Lay out any arrays: in columns, or one after another if they do not fit in one."""
    if fits_column(shape, dtype):
        return columns(shape, dtype)

    def put(block: Array, lane: int, array: Array) -> None:
        _scalar()
        if array.ctypes.data != block[lane].ctypes.data:
            copy(array, block[lane])

    return Columns(scratch((LANES, *shape), dtype), lambda block, lane: block[lane], put)


@cache
def scratch(shape: tuple[int, ...], dtype: Any = np.float64) -> Callable[[], Array]:
    """Make a function that gives an unfilled array, which its caller must not return.

    A small one is on the stack, where the compiler knows its shape and that it overlaps no other.
    """
    if _size(shape, dtype) > _MOST_ON_STACK:
        return lambda: np.empty(shape, dtype)

    def emit(context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        return _on_stack(context, builder, shape, dtype)

    made: Callable[[], Array] = intrinsic(lambda _: (_kind(shape, dtype)(), emit))
    return made


def copy(source: Array, target: Array) -> None:
    """Copy an array's entries into another. A slice assignment takes seconds to compile."""
    for i in range(source.size):
        rolled()
        target.flat[i] = source.flat[i]


@cache
def baking(fields: tuple[tuple[str, float], ...]) -> Callable[[Any], Any]:
    """Make a function that copies a record, and tells the compiler the values of these fields."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = signature.return_type
        copy = stack_room(builder, context.get_data_type(kind), kind.size, _WORD_BYTES)
        # Loaded whole, a record would be taken apart byte by byte.
        cgutils.raw_memcpy(builder, copy, values[0], cgutils.intp_t(1), kind.size)
        for name, value in fields:
            field = kind.typeof(name)
            at = cgutils.get_record_member(
                builder, copy, kind.offset(name), context.get_data_type(field)
            )
            builder.store(context.get_constant(field, value), at)
        return copy

    made: Callable[[Any], Any] = intrinsic(lambda _, record: (record(record), emit))
    return made


def _size(shape: tuple[int, ...], dtype: Any) -> int:
    return int(math.prod(shape) * np.dtype(dtype).itemsize)


def _kind(shape: tuple[int, ...], dtype: Any) -> Any:
    return types.Array(numba.from_dtype(np.dtype(dtype)), len(shape), "C")


def _on_stack(context: Any, builder: Any, shape: tuple[int, ...], dtype: Any) -> Any:
    like = np.empty(shape, dtype)
    words = ir.ArrayType(_WORD, math.ceil(like.nbytes / _WORD_BYTES))
    data = stack_room(builder, words, like.nbytes, 64)
    array = context.make_array(_kind(shape, dtype))(context, builder)
    context.populate_array(
        array,
        data=builder.bitcast(data, array.data.type),
        shape=[cgutils.intp_t(each) for each in like.shape],
        strides=[cgutils.intp_t(each) for each in like.strides],
        itemsize=like.itemsize,
        meminfo=None,
    )
    return array._getvalue()


def _words(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(data, _WORD.as_pointer())


def _at(builder: Any, pointer: Any, offset: int) -> Any:
    return builder.gep(pointer, [cgutils.intp_t(offset)], inbounds=True)
