"""What acting hands to the robot, and to learning."""

from typing import NamedTuple

from hbrl.core.lanes import Lanes, Words, zeros


class Action(NamedTuple):
    """Two numbers in [0, 1]; the task gives them their scale."""

    turn: Lanes
    speed: Lanes


class Decision(NamedTuple):
    """One cycle's choice."""

    macro: Words
    """The macro action in control, counted from 0."""
    preference: Lanes
    """The macro actor's output m for it, or 0 where there is no macro actor."""
    intended: Action
    """Its outputs o."""
    action: Action
    """What the robot does: the outputs, with any noise added."""


def no_decision(lives: int) -> Decision:
    """Return the all-zero decision that stands before a phase's first cycle."""
    still = Action(zeros(lives), zeros(lives))
    return Decision(zeros(lives).astype("uint32"), zeros(lives), still, still)
