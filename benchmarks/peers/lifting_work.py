"""The work that hbrl and the lifting peers are given: tasks of two sizes, starts and tables.

The larger task, which is this file's, has 35 more behaviors. Each sets a speed when one sense
passes a threshold.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hbrl.core.behavior import Behavior, Table
from hbrl.core.compiling import compiled
from hbrl.robots.lifts.twin import reset
from hbrl.subsumption.episode import world_stream
from hbrl.subsumption.policy import table_rows
from hbrl.tasks import load_task

RANGES = (3.0, 4.5), (0.0, 5.0), (25.0, 45.0)
"""Where thresholds on the height, the speed and the tilt lie."""


class Extra(NamedTuple):
    sense: int
    threshold: float
    speed: float


def drawn(count):
    uniform = np.random.default_rng(0).uniform
    return tuple(Extra(i % 3, uniform(*RANGES[i % 3]), uniform(-1, 1)) for i in range(count))


def behavior(number, sense, threshold, speed):
    table = Table(
        lambda o, c: int(o[sense] > threshold), ["below", "above"], {"go": lambda o, c: speed}
    )
    return Behavior(f"extra_{number}", lambda o, c: speed if o[sense] > threshold else None, table)


@compiled
def draw_heights(heights, seeds, c):
    for number in range(len(heights)):
        for place, seed in enumerate(seeds):
            for robot, lift in enumerate(reset(world_stream(seed, number), c)):
                heights[number, robot, place] = lift.height


def start_heights(task, seeds, episodes):
    """Return (episodes, robots, seeds): where hbrl's episodes start."""
    heights = np.empty((episodes, task.constants.robots, len(seeds)))
    draw_heights(heights, seeds, task.record)
    return heights


def masks_of(task, choices):
    """Turn (rows, policies) of choices into (behaviors, policies) of bits, one for each state."""
    return np.array([2 ** np.arange(len(rows)) @ choices[rows] for rows in table_rows(task)])


LIFTING, EXTRAS = load_task("lifting"), drawn(35)
ADDED = [behavior(number, *extra) for number, extra in enumerate(EXTRAS)]
TASK = replace(
    LIFTING,
    behaviors=[*LIFTING.behaviors, *ADDED],
    hand_design=[*(each.name for each in reversed(ADDED)), *LIFTING.hand_design],
)
SIZES = {5: (LIFTING, ()), 40: (TASK, EXTRAS)}
"""For each number of behaviors, the task for hbrl and the extras for a peer."""
