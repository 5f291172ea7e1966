"""The start of each phase of some lives, and their world, to be driven a cycle at a time.

The compiled loops start from the same states and call the same rules, so driving these from
Python gives the compiled life exactly. With `Lives(constants, seed, [life])`, a cycle is:

    x = twin.sense()
    decision = pupil.act(x, cycle)
    reward = twin.reward(cycle)  # a child: reinforce(genes, x, the previous action's speed)
    pupil.learn(x, decision, reward)
    twin.move(decision.action)

Each childhood counts its cycles from 0. Adulthood counts on from one trail to the next, and
each trail's turn begins with `twin.change_trail(trail, cycle)` and `pupil.change_task()`.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hbrl.core.lanes import Lanes, Rows, Words
from hbrl.core.lanes_math import Dice, keys
from hbrl.macro.adults import ADULTS
from hbrl.macro.child import new_child
from hbrl.macro.mind import Action, Pupil
from hbrl.robots.camera.constants import TrailsConstants
from hbrl.robots.camera.floor import build_arena
from hbrl.robots.camera.motion import MOTIONS, par_rate, place_target, random_pose, reach
from hbrl.robots.camera.retina import POINTS, encode, input_count, look

_MIND, _WORLD = range(2)
_ADULTHOOD = 0  # childhood k is phase 1 + k


class Twin:
    """A robot and a target for each key. To follow a real robot instead, set `pose`."""

    def __init__(self, constants: TrailsConstants, key: Words) -> None:
        self.arena = build_arena(constants.load_floor())
        self.motion = MOTIONS[constants.motion]
        self.key = key
        self.pose = random_pose(self.arena, Dice(key, 0))
        self.change_trail(0, 0)

    def change_trail(self, trail: int, cycle: int) -> None:
        """Move the targets to a trail."""
        self.trail = trail
        self.target = place_target(self.arena, trail, Dice(self.key, cycle))

    def look(self) -> NDArray[np.uint32]:
        """Return the colour at each point of the retina, shape (points, lives)."""
        seen = np.empty((POINTS, len(self.pose.x)), np.uint32)
        look(self.arena, self.pose, seen)
        return seen

    def sense(self) -> Rows:
        """Return the retina's inputs, shape (inputs, lives)."""
        return encode(self.look(), len(self.arena.lines))

    def reward(self, cycle: int) -> Lanes:
        """Return 1 where the robot touches its target, which then moves, and 0 elsewhere."""
        dice = Dice(self.key, cycle)
        reward, self.target = reach(self.arena, self.pose, self.target, self.trail, dice)
        return reward

    def move(self, action: Action) -> None:
        """Carry out an action."""
        self.pose = self.motion(self.arena, self.pose, action)


class Lives:
    """Some lives, each of which depends only on the constants, the seed and its number."""

    def __init__(self, constants: TrailsConstants, seed: int, numbers: Sequence[int]) -> None:
        self.constants, self.seed, self.numbers = constants, seed, numbers
        self.floor = constants.load_floor()

    def childhood(self, reinforcer: int) -> tuple[Pupil, Twin]:
        """Start the childhood with one reinforcer. Its macro action is `pupil.weights.actor`."""
        mind, twin = self._start(1 + reinforcer)
        return new_child(input_count(self.floor.trails), mind), twin

    def adulthood(self, macro_actions: Rows) -> tuple[Pupil, Twin]:
        """Start adulthood with macro actions of shape (reinforcers, 2, inputs, lives)."""
        mind, twin = self._start(_ADULTHOOD)
        par = par_rate(max(self.floor.lengths))
        return ADULTS[self.constants.adult](macro_actions, mind, par), twin

    def _start(self, phase: int) -> tuple[Words, Twin]:
        mind, world = (keys(self.seed, self.numbers, phase, part) for part in (_MIND, _WORLD))
        return mind, Twin(self.constants, world)
