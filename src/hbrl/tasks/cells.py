"""The twin that the abstract tasks share: each tick shows each robot a cell drawn at random.

The reward is +1 for the cell's right action and -1 for any other, or for none. The performance
is the share of right actions, which is one minus the probability of error.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.behavior import Behavior, Rule, Table
from hbrl.core.randomness import Random, integer
from hbrl.core.task import Constants, Task

X, Y, WAS_RIGHT = range(3)
"""The columns of the state, which has one row a robot."""
NOTHING = -1.0
"""The command when no behavior is active. It is right nowhere."""


class Cell(NamedTuple):
    """Where a robot is, counted from 0."""

    x: float
    y: float


class Command(NamedTuple):
    """What a robot does there."""

    action: float


def cell_table(side: int, words: str, action: Rule) -> Table:
    """Make a table that chooses, in each cell, between one action and NoAction."""
    states = [f"x = {x} and y = {y}" for x in range(side) for y in range(side)]
    return Table(lambda o, _c: int(o.x) * side + int(o.y), states, {words: action})


def cell_task(
    name: str,
    side: int,
    constants: Constants,
    right_action: Callable[[Cell, Any], int],
    behaviors: Sequence[Behavior],
) -> Task:
    """Make a task of `side` × `side` cells. Its hand design has the last behavior on top."""

    def draw(state: Floats, robot: int, random: Random) -> None:
        state[robot, X], state[robot, Y] = divmod(integer(random, side * side), side)

    def reset(random: Random, c: Any) -> Floats:
        state = np.zeros((c.robots, 3))
        for robot in range(c.robots):
            draw(state, robot, random)
        return state

    def step(state: Floats, commands: Floats, random: Random, c: Any) -> None:
        for robot in range(c.robots):
            right = right_action(_observe(state, robot, c), c)
            state[robot, WAS_RIGHT] = commands[robot, 0] == right
            draw(state, robot, random)

    def reward(before: Cell, command: Command, _after: Cell, _tick: int, c: Any) -> float:
        return 1.0 if command.action == right_action(before, c) else -1.0

    return Task(
        name=name,
        constants=constants,
        observation=Cell,
        command=Command,
        reset=reset,
        observe=_observe,
        step=step,
        reward=reward,
        score=_score,
        idle=lambda _o, _c: NOTHING,
        command_range=[range(len(behaviors))],
        behaviors=behaviors,
        hand_design=[behavior.name for behavior in reversed(behaviors)],
    )


def _observe(state: Floats, robot: int, _c: Any) -> Cell:
    return Cell(state[robot, X], state[robot, Y])


def _score(state: Floats, _tick: int, c: Constants) -> float:
    right = 0.0
    for robot in range(c.robots):
        right += state[robot, WAS_RIGHT]
    return right / (c.robots * c.ticks)
