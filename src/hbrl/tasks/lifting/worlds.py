"""A simulated world as its robots meet it: with the task's delay and noise, if it has any."""

from collections.abc import Sequence
from typing import Protocol

from hbrl.core.compiling import compiled
from hbrl.core.task import Task
from hbrl.tasks.lifting import imperfect
from hbrl.tasks.lifting.sensing import Reading, orientation_of, read_tilt
from hbrl.tasks.lifting.twin import Lifts


class World(Protocol):
    """Gazebo or the twin."""

    def reset(self, heights: Sequence[float]) -> Reading:
        """Put the lifts at rest at these heights."""

    def step(self, speeds: Sequence[float]) -> Reading:
        """Hold the speeds for one tick."""


class Exact:
    """The world as it is."""

    def __init__(self, world: World) -> None:
        self._world, self.step = world, world.step

    def begin(self, start: Lifts) -> Reading:
        """Go to a start that the task has drawn."""
        return self._world.reset(start["height"].tolist())


class Imperfect:
    """The world behind the same delay and noise as the twin's, draw for draw."""

    def __init__(self, world: World, task: Task) -> None:
        self._world, self._c = world, task.record
        self._lag, self._blur = compiled(imperfect.lag), compiled(imperfect.blur)
        self._read_tilt, self._orientation = compiled(read_tilt), compiled(orientation_of)

    def begin(self, start: Lifts) -> Reading:
        """Go to a start that the task has drawn."""
        self._lifts = start.copy()
        self._world.reset(start["actual"].tolist())
        return self._read([0.0] * len(start))

    def step(self, speeds: Sequence[float]) -> Reading:
        """Send the speeds on their way, and let one tick pass."""
        lifts, c = self._lifts, self._c
        arrived = [self._lag(lifts, robot, speed, c) for robot, speed in enumerate(speeds)]
        lifts["height"], _, orientation = self._world.step(arrived)
        self._read_tilt(lifts, orientation, c)
        self._blur(lifts, c)
        return self._read(speeds)

    def _read(self, speeds: Sequence[float]) -> Reading:
        """Report the speeds last sent, which are what a robot's limits go on from."""
        return self._lifts["height"].tolist(), speeds, self._orientation(self._lifts)


def as_met(world: World, task: Task) -> Exact | Imperfect:
    """Put a world behind the task's delay and noise."""
    return Imperfect(world, task) if imperfect.is_imperfect(task.constants) else Exact(world)
