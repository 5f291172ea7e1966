"""The actor, the evaluator and their learning rules: the paper's equations 1 to 3.

Each unit is σ(w·x). Inputs x and a unit's weights have shape (inputs, lives), or (inputs,) for a
life alone. An actor has one unit for each field of a command.
"""

from typing import NamedTuple, TypeAlias

from hbrl.core.lanes import Lanes, Rows, add_scaled, dot, zeros
from hbrl.core.lanes_math import Dice, clip, normal_pair, sigmoid
from hbrl.macro.mind import Action, MacroDecision, no_decision

LEARNING_RATE = 0.1
DISCOUNT = 0.9
VALUE_RANGE = 10.0
NOISE = 0.3

Fields: TypeAlias = Action | Rows
"""A number in [0, 1] for each field of a command."""


class Memory(NamedTuple):
    """What a learner keeps of the previous cycle."""

    x: Rows
    v: Lanes
    """The evaluator's output, in [0, 1]."""
    decision: MacroDecision


def blank_memory(inputs: int, lives: int) -> Memory:
    """Return the memory before a phase. Its inputs are 0, so the first cycle changes no weight."""
    return Memory(zeros(inputs, lives), zeros(lives), no_decision(lives))


def unit(w: Rows, x: Rows) -> Lanes:
    """Return σ(w·x)."""
    return sigmoid(dot(w, x))


def intend(actor: Rows, x: Rows) -> Action:
    """Return the actor's outputs o."""
    return Action(unit(actor[0], x), unit(actor[1], x))


def explore(intended: Action, dice: Dice) -> Action:
    """Return a = clip(o + 0.3·N(0, 1), 0, 1), from draws 0 and 1."""
    turn, speed = normal_pair(dice, 0)
    return Action(
        clip(intended.turn + NOISE * turn, 0.0, 1.0), clip(intended.speed + NOISE * speed, 0.0, 1.0)
    )


def surprise(reward: Lanes, v: Lanes, last_v: Lanes) -> Lanes:
    """Return S = R + 0.9·V_t − V_{t−1}, where V = 10·v."""
    return reward + VALUE_RANGE * (DISCOUNT * v - last_v)


def teach_unit(w: Rows, error: Lanes, output: Lanes, x: Rows) -> None:
    """Add 0.1·error·output·(1 − output)·x to the weights: the step that every rule takes."""
    add_scaled(w, LEARNING_RATE * error * output * (1.0 - output), x)


def teach_evaluator(evaluator: Rows, s: Lanes, v: Lanes, x: Rows) -> None:
    """Add 0.1·S·v(1 − v)·x, with the previous cycle's v and x."""
    teach_unit(evaluator, s, v, x)


def teach_actor(actor: Rows, s: Lanes, a: Fields, o: Fields, x: Rows) -> None:
    """Add 0.1·S·(a − o)·o(1 − o)·x to each unit, with the previous cycle's a, o and x."""
    for field in range(len(a)):
        teach_unit(actor[field], s * (a[field] - o[field]), o[field], x)
