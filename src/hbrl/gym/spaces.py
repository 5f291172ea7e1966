"""Between the members of Gymnasium's spaces and rows of numbers."""

from collections.abc import Callable, Iterator
from itertools import islice
from math import isnan, prod
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from hbrl.core.errors import InputError

_ARRAYS = (spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)
_SEQUENCES, _WHOLE = (tuple, list), (int, np.integer)


def size(space: Space[Any]) -> int:
    """Count a member's numbers. A discrete one is one number, and not a one-hot row."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return sum(size(part) for _, part in _parts(space))
    if not isinstance(space, _ARRAYS):
        raise InputError(
            f"{space!r:.60} is no Gymnasium space of a fixed count of numbers; wrap the environment"
        )
    return prod(space.shape or ())


def to_numbers(space: Space[Any], member: Any) -> list[float]:
    """Flatten a member of a space, in the order of the space's keys.

    Its numbers may lie outside the space's bounds. A wrong count of them raises a `ValueError`.
    """
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return [x for key, part in _parts(space) for x in to_numbers(part, member[key])]
    numbers: list[float] = np.asarray(member).reshape(size(space)).tolist()
    return list(map(float, numbers))


def from_numbers(space: Any, numbers: Iterator[float]) -> Any:
    """Take numbers, and return the member of a space that is nearest to them."""
    if isinstance(space, spaces.Dict):
        return {key: from_numbers(part, numbers) for key, part in _parts(space)}
    if isinstance(space, spaces.Tuple):
        return tuple(from_numbers(part, numbers) for part in space)
    if isinstance(space, spaces.Discrete):
        return round(float(min(max(next(numbers), space.start), space.start + space.n - 1)))
    values = np.reshape(list(islice(numbers, size(space))), space.shape)
    if space.dtype.kind != "f":
        values = np.rint(values)
    return np.clip(values, *_bounds(space)).astype(space.dtype)


def quick_numbers(space: Space[Any]) -> Callable[[Any], list[float] | None]:
    """Make a quick `to_numbers` for the usual members of a space. It gives None for the others."""
    if isinstance(space, spaces.Discrete):
        return lambda member: [float(member)] if isinstance(member, _WHOLE) else None
    shape, array = (size(space),) if isinstance(space, _ARRAYS) else None, np.ndarray

    def numbers(member: Any) -> list[float] | None:
        usual = type(member) is array and member.shape == shape and member.dtype.kind == "f"
        return member.tolist() if usual else None

    return numbers


def quick_action(space: Space[Any]) -> Callable[[Any], Any]:
    """Make a quick `from_numbers` for the usual commands. It gives None for the others."""
    if isinstance(space, spaces.Discrete):
        low, end = int(space.start), int(space.start + space.n)
        return lambda command: command if type(command) is int and low <= command < end else None
    if not (isinstance(space, spaces.Box) and len(space.shape) == 1 and space.dtype.kind == "f"):
        return lambda _command: None
    lows, highs, dtype = space.low.tolist(), space.high.tolist(), space.dtype

    def action(command: Any) -> Any:
        numbers = (command,) if isinstance(command, float) else command
        if not isinstance(numbers, _SEQUENCES) or len(numbers) != len(lows):
            return None
        within = list(map(min, map(max, numbers, lows), highs))  # NaN comes first, and so stays
        return None if isnan(sum(within)) else np.array(within, dtype)

    return action


def limits(space: Any) -> list[tuple[float, float, bool]]:
    """Return the least and the greatest of each of a member's numbers, and whether it is whole.

    An end that has no bound is taken to be 2 from the other, or else ±1.
    """
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return [each for _, part in _parts(space) for each in limits(part)]
    low, high = (
        np.broadcast_to(each, space.shape).ravel().astype(float) for each in _bounds(space)
    )
    low = np.where(np.isfinite(low), low, np.where(np.isfinite(high), high - 2.0, -1.0))
    high = np.where(np.isfinite(high), high, low + 2.0)
    return [
        (*ends, space.dtype.kind != "f") for ends in zip(low.tolist(), high.tolist(), strict=True)
    ]


def _parts(space: Any) -> Iterator[tuple[Any, Space[Any]]]:
    return iter(space.items()) if isinstance(space, spaces.Dict) else enumerate(space)


def _bounds(space: Any) -> tuple[Any, Any]:
    if isinstance(space, spaces.Discrete):
        return space.start, space.start + space.n - 1
    if isinstance(space, spaces.MultiDiscrete):
        return space.start, space.start + space.nvec - 1
    return (space.low, space.high) if isinstance(space, spaces.Box) else (0, 1)
