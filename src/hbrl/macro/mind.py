"""A way to act and to learn, its decisions, and both as flat numbers for messages and files.

Acting only reads the weights and learning only needs the experience, so each can live in a node
of its own. In a cycle the robot acts first, and then learns with what it saw, did and got.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from hbrl.core.lanes import Lanes, Rows, Words, zeros
from hbrl.core.lanes_math import Dice


class Action(NamedTuple):
    """Two numbers in [0, 1]; the task gives them their scale."""

    turn: Lanes
    speed: Lanes


class MacroDecision(NamedTuple):
    """One cycle's choice."""

    macro: Words
    """The macro action in control, counted from 0."""
    preference: Lanes
    """The macro actor's output m for it, or 0 where there is no macro actor."""
    intended: Action
    """Its outputs o."""
    action: Action
    """What the robot does: the outputs, with any noise added."""


def no_decision(lives: int) -> MacroDecision:
    """Return the all-zero decision that stands before a phase's first cycle."""
    still = Action(zeros(lives), zeros(lives))
    return MacroDecision(zeros(lives).astype("uint32"), zeros(lives), still, still)


class Mind(NamedTuple):
    """The rules of a child or of an adult. Each has its own types of weights and of memory."""

    act: Callable[[Any, Rows, Dice], MacroDecision]
    """(weights, x, dice) → decision."""
    learn: Callable[[Any, Any, Rows, MacroDecision, Lanes], Any]
    """(weights, memory, x, decision, reward) → memory. It updates the weights in place."""
    change_task: Callable[[Any, Any], None]
    """(weights, memory): what it does, in place, when the rewards start to follow a new task."""


def carry_on(weights: Any, memory: Any) -> None:
    """Take no notice of a new task."""


@dataclass
class Pupil:
    """A mind with its state, to be driven from Python a cycle at a time."""

    mind: Mind
    weights: Any
    memory: Any
    key: Words

    def act(self, x: Rows, cycle: int) -> MacroDecision:
        """Decide from the inputs x, of shape (inputs, lives). This changes nothing."""
        return self.mind.act(self.weights, x, Dice(self.key, cycle))

    def learn(self, x: Rows, decision: MacroDecision, reward: Lanes) -> None:
        """Learn from a cycle's inputs and decision, and the reward that came with the inputs."""
        self.memory = self.mind.learn(self.weights, self.memory, x.copy(), decision, reward)

    def change_task(self) -> None:
        """Start a new task, before its first cycle."""
        self.mind.change_task(self.weights, self.memory)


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
