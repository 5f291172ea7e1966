"""How grown skills act on any task. A skill is what the paper calls a macro action.

The pinned behaviors are asked first, by the one arbitration. Where none of them is active, the
adult picks a skill, with probability ∝ exp(preference·x), and that skill gives the command.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbrl.core import lanes_numba  # noqa: F401 - teaches numba the functions of `lanes`
from hbrl.core.arrays import Floats, Integers, borrowed
from hbrl.core.behavior import Behavior
from hbrl.core.compiling import compiled
from hbrl.core.errors import InputError
from hbrl.core.experience import NOBODY, Experience
from hbrl.core.lanes import dot
from hbrl.core.randomness import fraction, mix
from hbrl.core.task import Task
from hbrl.macro.actor_critic import unit
from hbrl.macro.features import encode, extractor, input_count, workspace

MOST_SKILLS = 16
HOLD = 4
"""The ticks for which the adult keeps one random draw, so that it does not dither."""
TURN = 50
"""The ticks of childhood for which one skill acts."""
NOISE = 0.7
"""A child adds up to this much to each output, either way, with a uniform distribution."""
LOW, SPAN, WHOLE, LEAST, MOST = range(5)
"""The rows of `Controller.ranges`."""
_TURNS, _PICKS, _NOISES = range(3)


class Controller(NamedTuple):
    """Everything that decides a command. Its first four fields are the pinned layers' `Policy`."""

    structure: Integers
    tabled: NDArray[np.int8]
    tables: Floats
    tuned: Floats
    scales: Floats
    """(3, features): see `features`."""
    ranges: Floats
    """(5, fields): where each field's range began and its span when the skills grew; 1 if it takes
    whole numbers; and the least and the most that the task allows now."""
    actors: Floats
    """(skills, fields, inputs)."""
    preferences: Floats
    """(skills, inputs): the adult's weights."""
    young: Integers
    """The skills that are in childhood. With none, the adult picks."""


def skill_names(count: int) -> list[str]:
    """Name a controller's skills."""
    return [f"skill_{number + 1}" for number in range(count)]


def command_ranges(task: Task, grown_in: Floats) -> Floats:
    """Return `Controller.ranges`, given each field's (low, high) when the skills grew.

    So a wider `command_range` changes no command. Each whole number has an equal part of the span.
    """
    (low, high), (least, most, whole) = grown_in.T, task.command_limits
    return np.array([low, high - low + whole, np.full(len(low), float(whole)), least, most])


def command_of(action: Any, ranges: Floats, field: int) -> float:
    """Turn a number in [0, 1] into one field of a command."""
    above = action * ranges[SPAN, field]
    if ranges[WHOLE, field]:
        above = min(math.floor(above), ranges[SPAN, field] - 1.0)
    return float(min(max(ranges[LOW, field] + above, ranges[LEAST, field]), ranges[MOST, field]))


def action_of(command: float, ranges: Floats, field: int) -> float:
    """Undo `command_of`. A whole number stands for the middle of its part."""
    above = command - ranges[LOW, field] + 0.5 * ranges[WHOLE, field]
    return float(above / ranges[SPAN, field]) if ranges[SPAN, field] else 0.5


def chances(preferences: Floats, x: Floats, out: Floats) -> None:
    """Fill `out` with each skill's probability, exp(w_k·x)/Σ exp(w_j·x)."""
    top, total = -math.inf, 0.0
    for skill in range(len(preferences)):
        out[skill] = dot(preferences[skill], x)
        top = max(top, out[skill])
    for skill in range(len(preferences)):
        out[skill] = math.exp(out[skill] - top)
        total += out[skill]
    for skill in range(len(preferences)):
        out[skill] /= total


def pick(preferences: Floats, x: Floats, room: Floats, draw: float) -> int:
    """Return the skill that the adult picks with a draw in [0, 1). `room` takes the chances."""
    chances(preferences, x, room)
    skill = 0
    while draw >= room[skill] and skill + 1 < len(preferences):
        skill, draw = skill + 1, draw - room[skill]
    return skill


def is_young(controller: Controller, skill: int) -> bool:
    """Whether a skill is in childhood."""
    for place in range(len(controller.young)):  # noqa: SIM110 - numba compiles no generator
        if controller.young[place] == skill:
            return True
    return False


def _whose_turn(controller: Controller, key: int, tick: int) -> int:
    """Give half of childhood's turns to the young, and half to any skill.

    A skill that acted alone would soon meet nothing but its own goal.
    """
    draw = 2.0 * fraction(mix(key, tick // TURN))
    if draw < 1.0:
        return int(controller.young[int(draw * len(controller.young))])
    return int((draw - 1.0) * len(controller.actors))


def _acting(features: int, first: int) -> Callable[..., None]:
    """Make the function by which a skill commands one robot. Skill 0 is behavior `first`."""
    new_inputs, new_chances = workspace(input_count(features)), workspace(MOST_SKILLS)

    def act(
        values: Any, experience: Experience, tick: int, robot: int, given: Controller, key: int
    ) -> None:
        experience, controller = borrowed((experience, given))
        x, p, key = new_inputs(), new_chances(), mix(key, robot)
        encode(values, controller.scales, x)
        if len(controller.young):
            skill = _whose_turn(controller, mix(key, _TURNS), tick)
        else:
            draw = fraction(mix(mix(key, _PICKS), tick // HOLD))
            skill = pick(controller.preferences, x, p, draw)
        noise, fields = NOISE * is_young(controller, skill), controller.ranges.shape[1]
        for field in range(fields):
            action = float(unit(controller.actors[skill, field], x))
            if noise:
                draw = fraction(mix(mix(key, _NOISES), tick * fields + field))
                action = min(max(action + noise * (2.0 * draw - 1.0), 0.0), 1.0)
            command = command_of(action, controller.ranges, field)
            experience.commands[tick, robot, field] = command
            experience.proposals[tick, robot, first + skill, field] = command
        experience.controllers[tick, robot] = first + skill
        experience.choices[tick, robot, first + skill] = 1

    return act


def ending(task: Task) -> Callable[[Floats], bool]:
    """Make the function that tells, from a row of observations, if an episode has ended early."""
    if not task.end_flag:
        return lambda _observation: False
    place = task.observation._fields.index(task.end_flag)
    return lambda observation: observation[place] != 0.0


def _not_by_rule(_o: Any, _c: Any) -> None:
    """When the adult picks it."""


def with_skills(task: Task, pinned: Sequence[str], count: int) -> Task:
    """Return the task whose behaviors are the pinned ones, and then skills.

    Its stages take a `Controller` in place of a `Policy`.
    """
    layers = [task.behaviors[index] for index in task.indices(pinned, "pinned")]
    for name in set(pinned).intersection(skill_names(count)):
        raise InputError(f"pinned: {name} is the name of a skill that is to grow; choose another")
    act, extract = _acting(len(task.feature_names), len(layers)), extractor(task)
    has_ended = ending(task)
    act = act if task.compiles else compiled(act)

    def below_layers(experience: Experience, tick: int, controller: Any, key: int, c: Any) -> None:
        for robot in range(c.robots):
            observation = experience.observations[tick, robot]
            if experience.controllers[tick, robot] == NOBODY and not has_ended(observation):
                act(extract(observation, c), experience, tick, robot, controller, key)

    skills = [Behavior(name, _not_by_rule) for name in skill_names(count)]
    return replace(
        task, behaviors=[*layers, *skills], pinned=pinned, hand_design=(), below_layers=below_layers
    )
