"""Which tasks have a world in Gazebo, for scoring a policy there without ROS."""

from contextlib import AbstractContextManager, closing
from pkgutil import resolve_name
from typing import Any

from hbrl.core.errors import InputError
from hbrl.core.schema import Schema
from hbrl.tasks import robots_of

SIMULATORS = {
    "lifting": "hbrl.gazebo.lifting_task:LiftingSimulator",
    "trails": "hbrl.gazebo.trails:open_world",
}
"""By `robots_of` a task."""


def open_simulator(task: str, constants: Schema) -> AbstractContextManager[Any]:
    """Start a task's world, as the simulator that its kind of policy is scored in."""
    world = robots_of(task)
    if world not in SIMULATORS:
        raise InputError(f"backend: {task} has no Gazebo world; {' and '.join(SIMULATORS)} do")
    return closing(resolve_name(SIMULATORS[world])(task, constants))
