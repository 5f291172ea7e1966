"""Weights, memories and decisions as flat lists of numbers, for messages and files."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


def to_numbers(state: Any) -> list[float]:
    """List every number in a tuple of arrays, however nested, without loss."""
    if isinstance(state, tuple):
        return [number for part in state for number in to_numbers(part)]
    numbers: list[float] = np.asarray(state, float).ravel().tolist()
    return numbers


def from_numbers(like: T, numbers: Sequence[float]) -> T:
    """Undo `to_numbers`, given any state of the same types and shapes."""
    expected = len(to_numbers(like))
    if len(numbers) != expected:
        raise ValueError(f"expected {expected} numbers, not {len(numbers)}")
    state: T = _fill(like, iter(numbers))
    return state


def _fill(like: Any, numbers: Iterator[float]) -> Any:
    if isinstance(like, tuple):
        return type(like)(*(_fill(part, numbers) for part in like))
    if isinstance(like, np.ndarray):
        return np.fromiter(numbers, float, like.size).astype(like.dtype).reshape(like.shape)
    return type(like)(next(numbers))
