"""The path of control, such as `deliver > avoid`: who controls, down through nested policies.

A task's paths are numbered in the order of its behaviors. A plain behavior is one path, and a
nested policy has one for each of its own. So where nothing is nested, a tick's path is its
controller. NOBODY stands for no path.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hbrl.core.arrays import Floats, Integers
from hbrl.core.behavior import Behavior
from hbrl.core.experience import NOBODY, Experience
from hbrl.core.task import BehaviorSet

SEPARATOR = " > "
NOT_NESTED = -1


def path_names(behaviors: Iterable[Behavior]) -> list[str]:
    """Name each path of some behaviors."""
    names = []
    for each in behaviors:
        inner = path_names(each.nested.layers) if each.nested else []
        names += [each.name + SEPARATOR + path for path in inner] or [each.name]
    return names


def path_layout(task: BehaviorSet) -> tuple[Integers, Integers]:
    """Return each behavior's first path, and where a robot's memory says which of them is taken.

    A nested policy keeps that in the first of its own numbers. Any other behavior has NOT_NESTED.
    """
    fields = len(task.zero_command)
    counts = np.array([len(path_names([each])) for each in task.behaviors])
    ends = accumulate(each.memory_size(fields) for each in task.behaviors)
    places = [
        end - each.memory if each.nested else NOT_NESTED
        for each, end in zip(task.behaviors, ends, strict=True)
    ]
    return counts.cumsum() - counts, np.array(places)


def path_taken(controller: Any, memory: Floats, layout: tuple[Integers, Integers]) -> int:
    """Return a robot's path in a tick, from its controller and the memory that the tick left."""
    if controller == NOBODY:
        return NOBODY
    first, place = layout[0][controller], layout[1][controller]
    return int(first if place == NOT_NESTED else first + int(memory[place]))


def paths_taken(task: BehaviorSet, experience: Experience) -> Integers:
    """Return the path of each tick and robot of an episode."""
    paths, layout = experience.controllers.copy(), path_layout(task)
    if any(each.nested for each in task.behaviors):
        for (tick, robot), controller in np.ndenumerate(experience.controllers):
            paths[tick, robot] = path_taken(
                controller, experience.memories[tick + 1, robot], layout
            )
    return paths


class PathColumns:
    """The paths in decisions as they go over ROS, which can be read with no task at hand.

    Each path into a nested policy has a column of its name, which is 1 if it is taken.

    Args:
        controllers: The name of each value of a decision's `controller`.
        columns: The names of a decision's columns, of which `controller` is the first.

    Attributes:
        names: Of the paths, as `path_names` gives them for the task.
    """

    def __init__(self, controllers: Sequence[str], columns: Sequence[str]) -> None:
        self.names: list[str] = []
        firsts = []
        for name in controllers:
            firsts.append(len(self.names))
            self.names += [each for each in columns if each.startswith(name + SEPARATOR)] or [name]
        self._firsts = np.array([*firsts, NOBODY])
        nested = [(path, name) for path, name in enumerate(self.names) if SEPARATOR in name]
        self._columns = [(path, columns.index(name)) for path, name in nested if name in columns]

    def taken(self, decisions: NDArray[Any]) -> Integers:
        """Return the path of each decision in an array whose last axis is the columns."""
        paths = decisions[..., 0].astype(np.int64)
        if self._columns:
            paths = self._firsts[paths.clip(NOBODY, len(self._firsts) - 1)]
        for path, column in self._columns:
            paths[decisions[..., column] == 1.0] = path
        return paths
