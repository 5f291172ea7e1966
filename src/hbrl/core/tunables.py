"""Constants that learning may change. Only behaviors see the changed values.

The twin, the reward and the score keep the declared ones, so that a learner cannot earn more by
moving its own yardstick.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from pydantic import Field
from pydantic.fields import FieldInfo

from hbrl.core.arrays import Floats
from hbrl.core.compiling import compiled_as
from hbrl.core.errors import InputError
from hbrl.core.machine_code import stack_room
from hbrl.core.schema import Schema

_RANGE = "tunable"
"""The key under which a constant's field keeps its range."""


class Tunable(NamedTuple):
    """A constant that learning may change, with its declared value and its range."""

    name: str
    value: float
    low: float
    high: float
    whole: bool
    """True if the constant is an `int`, and so takes only whole numbers."""


def tunable(value: float, low: float, high: float) -> Any:
    """Declare, in a task's `Constants`, a behavior's number that learning may change.

    Args:
        value: The declared value. Learning starts from it, and the twin and the reward keep it.
        low: The least value that learning may try.
        high: The greatest.
    """
    return ranged(_RANGE, value, low, high)


def ranged(kind: str, value: float, low: float, high: float) -> Any:
    """Make the field of a constant that has a range of some kind, such as `tunable`."""
    if not (math.isfinite(high - low) and low <= value <= high and low < high):
        raise InputError(
            f"{kind}({value}, {low}, {high}): should be (value, low, high), with the value in a"
            " finite range from low to high"
        )
    return Field(default=value, validate_default=True, json_schema_extra={kind: [low, high]})


def declared_range(field: FieldInfo, kind: str) -> tuple[float, float] | None:
    """Return the range that `ranged` has given a field, if it is of this kind."""
    extra: Any = field.json_schema_extra
    return tuple(extra[kind]) if isinstance(extra, dict) and kind in extra else None


def tunables_of(constants: Schema) -> tuple[Tunable, ...]:
    """List the tunable constants. A range stretches to hold a value that the user has set."""
    found = []
    for name, field in type(constants).model_fields.items():
        if ends := declared_range(field, _RANGE):
            value, (low, high) = getattr(constants, name), ends
            whole = isinstance(value, int)
            found.append(Tunable(name, value, min(low, value), max(high, value), whole))
    return tuple(found)


@cache
def tuning(names: tuple[str, ...]) -> Callable[[Any, Floats], Any]:
    """Make `tune(c, values)`, which copies a record of constants and gives these fields new values.

    In compiled code the copy lives on the caller's stack, so the caller must not return it.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if not names:
            return arguments[0]
        kind, array_kind = signature.args
        values = context.make_array(array_kind)(context, builder, arguments[1])
        copy = stack_room(builder, context.get_data_type(kind), kind.size, 8)
        # Copied field by field, the record can stay in registers, and unread fields cost nothing.
        for name, field in kind.members:
            nested = isinstance(field, types.NestedArray)
            stored = context.get_data_type(field.dtype if nested else field)
            stored = ir.ArrayType(stored, field.nitems) if nested else stored
            source, target = (
                cgutils.get_record_member(builder, record, kind.offset(name), stored)
                for record in (arguments[0], copy)
            )
            if name in names:
                index = [cgutils.intp_t(names.index(name))]
                number = builder.load(
                    cgutils.get_item_pointer(context, builder, array_kind, values, index)
                )
                context.pack_value(
                    builder, field, context.cast(builder, number, types.float64, field), target
                )
            else:
                builder.store(builder.load(source), target)
        return copy

    @compiled_as(intrinsic(lambda _, record, values: (record(record, values), emit)))
    def tune(c: Any, values: Floats) -> Any:
        copy = c.copy() if names else c
        for name, value in zip(names, values.tolist(), strict=True):
            copy[name] = value
        return copy

    return tune
