"""Make a task of a map, some behaviors and a reward."""

import math
from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from hbrl.core.behavior import Behavior, Rule, as_behavior
from hbrl.core.errors import InputError
from hbrl.core.places import at_home
from hbrl.core.schema import Real, Schema
from hbrl.core.task import Task
from hbrl.robots.mobile.behaviors import stop
from hbrl.robots.mobile.constants import MobileConstants
from hbrl.robots.mobile.maps import office, read_map
from hbrl.robots.mobile.robot import hardware_for
from hbrl.robots.mobile.routes import MOST_GOALS, Site
from hbrl.robots.mobile.sensing import Command, Observation, Sensor
from hbrl.robots.mobile.twin import make_twin

EFFORT = 8.0
"""A tick casts rays, and so takes many times as long as that of a twin of a few equations."""


def progress(before: Observation, after: Observation) -> float:
    """Return the metres by which a tick has shortened the path, or 0 if the goal has changed."""
    same = before.goal_x == after.goal_x and before.goal_y == after.goal_y
    return before.path_range - after.path_range if same else 0.0


def collisions(
    before: Observation, _command: Any, after: Observation, _tick: int, _c: Any
) -> float:
    """Count each time that the robot comes to touch something."""
    return max(after.contact - before.contact, 0.0)


def missed_goals(
    before: Observation, _command: Any, after: Observation, _tick: int, _c: Any
) -> float:
    """Count the goals that it gives up."""
    return after.missed - before.missed


@dataclass(frozen=True, kw_only=True)
class MobileTask(Task):
    """A task whose twin and paths are made anew when the robot's radius or its rays change.

    Attributes:
        site_for: Prepares the map for a radius.
        sensors: The user's own.
    """

    site_for: Callable[[float], Site]
    sensors: Sequence[Sensor]

    @property
    def site(self) -> Site:
        """The map, prepared for its robot."""
        return self.site_for(self.record.radius)

    def configured(self, constants: Mapping[str, Any], where: str = "") -> Self:
        """Return the same task with some constants changed."""
        changed = super().configured(constants, where)
        if self.command_range == _command_range(self.constants):
            changed = replace(changed, command_range=_command_range(changed.constants))
        rays = int(changed.record.rays)
        if changed.site is self.site and rays == self.record.rays:
            return changed
        twin = make_twin(changed.site, rays, self.blank_observation, self.sensors)
        return replace(changed, **twin._asdict())


class _Round(Schema):
    goals: list[tuple[Real, Real]]


def task(
    *,
    reward: Callable[[Any, Any, Any, int, Any], float],
    behaviors: Sequence[Behavior | Rule] = (),
    map: str | Path | None = None,
    goals: Sequence[Sequence[float]] = (),
    constants: MobileConstants | None = None,
    sensors: Sequence[Sensor] = (),
    **others: Any,
) -> Task:
    """Make a patrol, with its twin, its Gazebo world and its topics.

    Args:
        behaviors: In the order of the hand design. `stop` is pinned above them, unless they hold
            another behavior of that name or `pinned` leaves it out.
        reward: `reward(before, command, after, tick, c)` judges a tick.
        map: A Nav2 map's YAML file; by default a small office.
        goals: The (x, y) of each goal of the round; by default some that are spread over the map.
        constants: An instance of `mobile.Constants`, or of a subclass.
        sensors: Numbers of your own that join the observation.
        **others: Any other part of a `Task`, such as `measures` or `pinned`.
    """
    constants, goals = constants or MobileConstants(), _Round.read({"goals": goals}).goals
    if not isinstance(constants, MobileConstants):
        raise InputError("constants: should be an instance of mobile.Constants or of a subclass")
    if goals and not 2 <= len(goals) <= MOST_GOALS:
        raise InputError(f"goals: should be from 2 to {MOST_GOALS}, not {len(goals)}")
    if any(math.dist(goals[i - 1], x) < 2 * constants.goal_tolerance for i, x in enumerate(goals)):
        raise InputError("goals: each should be twice goal_tolerance from the one before it")
    occupancy = office() if map is None else read_map(at_home(map))
    site_for = cache(lambda radius: Site(occupancy, radius, goals, str(map or "the office")))
    observation = _observation_with(sensors)
    blank = observation(*[0.0] * len(observation._fields))
    given = [as_behavior(each) for each in behaviors]
    parts: dict[str, Any] = {
        "pinned": [stop.name],
        "measures": [collisions, missed_goals],
        "effort": EFFORT,
        "score": _goals_reached,
        "command_range": _command_range(constants),
    } | others
    if stop.name in parts["pinned"] and all(each.name != stop.name for each in given):
        given.insert(0, stop)
    return MobileTask(
        constants=constants,
        observation=observation,
        command=Command,
        behaviors=given,
        reward=reward,
        robot=hardware_for(site_for, observation, sensors),
        site_for=site_for,
        sensors=sensors,
        **make_twin(site_for(constants.radius), constants.rays, blank, sensors)._asdict(),
        **parts,
    )


def _command_range(c: Any) -> list[tuple[float, float]]:
    return [(0.0, c.max_speed), (-c.max_turn, c.max_turn)]


def _observation_with(sensors: Sequence[Sensor]) -> Any:
    if not all(isinstance(each, Sensor) for each in sensors):
        raise InputError(f"sensors: should be a list of mobile.Sensor, not {sensors!r:.60}")
    for name, *_, topic in sensors:
        if topic is not None and not (isinstance(topic, tuple | list) and len(topic) == 3):
            raise InputError(f"sensors: {name}: topic should be (topic, message type, field)")
    fields = [*Observation._fields, *(each.name for each in sensors)]
    try:
        return namedtuple("Observation", fields) if sensors else Observation
    except ValueError as error:
        raise InputError(f"sensors: {error}") from None


_REACHED = Observation._fields.index("reached")


def _goals_reached(state: Any, tick: int, c: Any) -> float:
    """The performance is the number of goals reached. A real robot counts on across episodes."""
    return float(state[0]["observation"][_REACHED]) * (int(tick == c.ticks) - int(tick == 1))
