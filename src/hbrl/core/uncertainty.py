"""Constants of the world that are known only roughly. Only the twin sees their drawn values.

They mirror tunable constants, and are swapped into the record in the same way. Behaviors, the
reward and the score keep the declared values, since a real robot does not know the true ones.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import model_serializer, model_validator

from hbrl.core.arrays import Floats
from hbrl.core.errors import InputError, unknown
from hbrl.core.randomness import Random, fraction, mix
from hbrl.core.schema import NotNegative, Schema
from hbrl.core.tunables import declared_range, ranged, tuning

UNCERTAINTY = "uncertainty"
"""The setting that holds each constant's ±, and the record's field that holds the drawn ranges."""
_DRAWN, _FITTABLE = "uncertain", "fittable"
_FIRST_DRAW = 2**40
"""Draws take places in an episode's stream that the world's own noise never comes to."""


class Uncertain(NamedTuple):
    """A constant of the world, with its value and a range."""

    name: str
    value: float
    low: float
    high: float
    whole: bool
    """True if the constant is an `int`, and so takes only whole numbers."""


def uncertain(value: float, low: float, high: float) -> Any:
    """Declare, in a task's `Constants`, a number of the world that is known only roughly.

    The twin draws it anew for each episode, and `hbrl fit` looks for it in the range. Once it is
    set to another value it counts as known, to within what `uncertainty` says.

    Args:
        value: The best guess, which behaviors and the reward see.
        low: The least that it may be.
        high: The greatest.
    """
    return ranged(_DRAWN, value, low, high)


def fittable(value: float, low: float, high: float) -> Any:
    """Declare a number that `hbrl fit` looks for in a range too wide to train on."""
    return ranged(_FITTABLE, value, low, high)


class RoughConstants(Schema):
    """Constants, some of which may be uncertain."""

    uncertainty: dict[str, NotNegative] = {}
    """By how much each uncertain constant may differ from its value, either way."""

    def __iter__(self) -> Iterator[tuple[str, Any]]:  # type: ignore[override]
        return (each for each in super().__iter__() if each[0] != UNCERTAINTY)

    @model_serializer(mode="wrap")
    def _without_empty_uncertainty(self, dump: Callable[[Self], dict[str, Any]]) -> Any:
        values = dump(self)
        widths = values.pop(UNCERTAINTY, None)
        return values | {UNCERTAINTY: widths} if widths else values

    @model_validator(mode="after")
    def _check_uncertainty(self) -> Self:
        if not isinstance(self.uncertainty, dict):
            raise ValueError(f"{UNCERTAINTY}: is a name that hbrl uses; choose another")
        known = [each.name for each in fittables_of(self)] if self.uncertainty else []
        for name in sorted(self.uncertainty.keys() - set(known)):
            cause = unknown("uncertain constant", name, known)
            cause = cause if known else f"declare {name!r:.60} with hbrl.uncertain first"
            raise ValueError(f"{UNCERTAINTY}: {cause}")
        return self


def fittables_of(constants: Schema) -> tuple[Uncertain, ...]:
    """List the uncertain constants with their declared ranges, stretched to hold their values.

    One that a subclass declares again as a plain number keeps its range.
    """
    found = []
    kinds = [each for each in type(constants).__mro__ if issubclass(each, Schema)]
    for name in type(constants).model_fields:
        fields = (each.model_fields[name] for each in kinds if name in each.model_fields)
        ranges = (declared_range(field, key) for field in fields for key in (_DRAWN, _FITTABLE))
        if ends := next(filter(None, ranges), None):
            value = getattr(constants, name)
            low, high = min(ends[0], value), max(ends[1], value)
            found.append(Uncertain(name, value, low, high, isinstance(value, int)))
    return tuple(found)


def drawn_of(constants: RoughConstants) -> tuple[Uncertain, ...]:
    """List the constants that differ between episodes, with the ranges that they are drawn from."""
    found = []
    for each in fittables_of(constants):
        field, low, high = type(constants).model_fields[each.name], each.low, each.high
        if (width := constants.uncertainty.get(each.name)) is not None:
            low, high = max(low, each.value - width), min(high, each.value + width)
        elif not declared_range(field, _DRAWN) or each.value != field.default:
            continue
        if each.whole:
            low, high = int(np.ceil(low)), int(np.floor(high))
        if low < high:
            found.append(each._replace(low=low, high=high))
    return tuple(found)


def check_ranges(constants: RoughConstants, where: str) -> None:
    """Raise an `InputError` if a constant could be drawn at a value that it may not be set to."""
    for name, value, low, high, _ in drawn_of(constants):
        if name in ("robots", "ticks") or isinstance(value, bool):
            raise InputError(f"{where}{name}: cannot be uncertain")
        for end in (low, high):
            constants.changed(
                {name: end}, f"{where}{name}: is drawn from {low:g} to {high:g}, but "
            )


class Drawing(NamedTuple):
    """Makes the constants of one episode's world, as `swap(c, draw(random, c))`."""

    draw: Callable[[Random, Any], Floats]
    """Gives a value for each drawn constant. It depends on the stream's key, and uses none up."""
    swap: Callable[[Any, Floats], Any]
    """See `tuning`."""


@cache
def drawing(names: tuple[str, ...], whole: tuple[bool, ...]) -> Drawing:
    """Make the functions that draw these constants, each uniformly from its range in the record."""
    none = np.zeros(0)

    def draw(random: Random, c: Any) -> Floats:
        values = np.zeros(len(whole))
        for index in range(len(whole)):
            low, high = c.uncertainty[index, 0], c.uncertainty[index, 1] + whole[index]
            value = low + (high - low) * fraction(mix(random[0], _FIRST_DRAW + index))
            values[index] = np.floor(value) if whole[index] else value
        return values

    return Drawing(draw if names else lambda _random, _c: none, tuning(names))
