"""A mux's inputs as the behaviors of a task, so that the usual arbitration and learners apply."""

import math
from collections import namedtuple
from typing import Any, NamedTuple, NoReturn

from hbrl.core.behavior import Behavior, Rule
from hbrl.core.errors import InputError
from hbrl.core.task import Constants, Task
from hbrl.tasks.mux.constants import MuxConstants

TICK = 0.1
"""The most seconds between two samples of which inputs are active. Commands never wait for one."""


class Command(NamedTuple):
    """Whose messages are forwarded."""

    input: float


def mux_task(mux: MuxConstants) -> Task:
    """Make the task. It observes whether each input is active, and an episode is a window."""
    names, ticks = sorted(mux.topics), math.ceil(round(mux.window / TICK, 6))
    return Task(
        name="mux",
        constants=Constants(ticks=ticks, dt=mux.window / ticks),
        observation=namedtuple("Active", names, rename=True),
        command=Command,
        reset=no_twin,
        observe=no_twin,
        step=no_twin,
        reward=no_twin,
        score=no_twin,
        behaviors=[Behavior(name, _forwarding(index)) for index, name in enumerate(names)],
        hand_design=mux.order(),
    )


def no_twin(*_arguments: Any) -> NoReturn:
    """Refuse work that needs a model of the world."""
    raise InputError("task: a mux has no twin, and runs only beside a robot; use `hbrl up mux`")


def _forwarding(index: int) -> Rule:
    return lambda active, _c: index if active[index] else None
