"""A way to act and to learn, and one in use.

Acting only reads the weights and learning only needs the experience, so each can live in a node
of its own. In a cycle the robot acts first, and then learns with what it saw, did and got.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from hbrl.core.lanes import Lanes, Rows, Words
from hbrl.core.lanes_random import Dice
from hbrl.macro.decision import Decision


class Mind(NamedTuple):
    """The rules of a child or of an adult. Each has its own types of weights and of memory."""

    act: Callable[[Any, Rows, Dice], Decision]
    """(weights, x, dice) → decision."""
    learn: Callable[[Any, Any, Rows, Decision, Lanes], Any]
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

    def act(self, x: Rows, cycle: int) -> Decision:
        """Decide from the inputs x, of shape (inputs, lives). This changes nothing."""
        return self.mind.act(self.weights, x, Dice(self.key, cycle))

    def learn(self, x: Rows, decision: Decision, reward: Lanes) -> None:
        """Learn from a cycle's inputs and decision, and the reward that came with the inputs."""
        self.memory = self.mind.learn(self.weights, self.memory, x.copy(), decision, reward)

    def change_task(self) -> None:
        """Start a new task, before its first cycle."""
        self.mind.change_task(self.weights, self.memory)
