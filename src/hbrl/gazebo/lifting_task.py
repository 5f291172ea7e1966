"""The lifting world, fitted to a lifting task."""

from typing import Any

from hbrl.core.arrays import Floats
from hbrl.core.compiling import compiled
from hbrl.core.errors import InputError
from hbrl.gazebo.lifting import LIFTS, LiftingWorld
from hbrl.tasks import load_task
from hbrl.tasks.lifting import twin
from hbrl.tasks.lifting.sensing import MeasuredLifts
from hbrl.tasks.lifting.twin import LIFT, LiftingConstants, Lifts
from hbrl.tasks.lifting.worlds import as_met


def open_world(c: Any, *, gui: bool = False) -> LiftingWorld:
    """Start the world that a lifting task's constants describe."""
    if c.robots != len(LIFTS):
        raise InputError(f"robots: Gazebo's load takes 3, not {c.robots}; the twin takes any team")
    return LiftingWorld(dt=c.dt, physics_step=c.physics_step, side=c.side, travel=c.travel, gui=gui)


class LiftingSimulator:
    """Stands in for the twin's step: the robots' limits are the same, and the world is Gazebo's."""

    def __init__(self, name: str, constants: LiftingConstants) -> None:
        task = load_task(name).configured(constants.model_dump())
        self._measured, self._c = MeasuredLifts(task), task.record
        self._drive = compiled(twin.drive)
        self._world = open_world(constants)
        self._met, self._fields = as_met(self._world, task), list(LIFT.names or ())

    def reset(self, state: Lifts) -> None:
        """Go to a start state, and then overwrite it with what is measured there."""
        self._measured.lifts[:] = state[self._fields]
        self._measured.update(self._met.begin(state))
        state[self._fields] = self._measured.lifts

    def step(self, state: Lifts, commands: Floats) -> None:
        """Follow the commands for one tick, and overwrite the state with what is measured."""
        lifts = self._measured.lifts
        speeds = [self._drive(lifts, i, wanted, self._c) for i, wanted in enumerate(commands[:, 0])]
        self._measured.update(self._met.step(speeds))
        state[self._fields] = lifts

    def close(self) -> None:
        """Free the world."""
        self._world.close()
