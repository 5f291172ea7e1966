"""Between the members of Gymnasium's spaces and rows of numbers."""

from collections.abc import Iterator
from itertools import islice
from math import prod
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from hbrl.core.errors import InputError

_ARRAYS = (spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)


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


def _parts(space: Any) -> Iterator[tuple[Any, Space[Any]]]:
    return iter(space.items()) if isinstance(space, spaces.Dict) else enumerate(space)


def _bounds(space: Any) -> tuple[Any, Any]:
    if isinstance(space, spaces.MultiDiscrete):
        return space.start, space.start + space.nvec - 1
    return (space.low, space.high) if isinstance(space, spaces.Box) else (0, 1)
