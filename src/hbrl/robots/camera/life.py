"""One robot's life, cut into episodes between which the robot does not stop."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hbrl.core.lanes import Rows, zeros
from hbrl.macro.mind import Pupil
from hbrl.robots.camera.compiled_lives import live
from hbrl.robots.camera.constants import TrailsConstants
from hbrl.robots.camera.policy_file import LifeFile, unpack_state
from hbrl.robots.camera.retina import input_count
from hbrl.robots.camera.twin import Lives, Twin

CHILD, ADULT = "child", "adult"
LONGEST_EPISODE = 250
"""In cycles. Metrics and the policy are saved after each episode."""


class Period(NamedTuple):
    """Where an episode stands in the life."""

    stage: str
    """`CHILD` or `ADULT`."""
    trail: int
    """The trail that the targets are on, or the child's reinforcer."""
    cycle: int
    """The count of its first cycle. At 0 the robot starts anew; otherwise it just goes on."""


class Schedule:
    """Each stage in turn, and in it each trail in turn.

    Args:
        usual: The cycles that each stage usually spends on a trail, in the order of the stages.
        trails: How many trails there are.
        cycles: The cycles of the whole life, which the stages share in their usual proportion.
            They are rounded up if they cannot be cut into equal episodes.
    """

    def __init__(self, usual: Mapping[str, int], trails: int, cycles: int | None) -> None:
        whole = sum(usual.values())
        each = math.ceil(cycles / trails) if cycles else whole
        fewest = max(math.ceil(each / LONGEST_EPISODE), len(usual))
        count = min(range(fewest, 3 * fewest + 1), key=lambda n: n * math.ceil(each / n))
        self.ticks, self.episodes = math.ceil(each / count), count * trails
        self._trails = trails
        *earlier, last = usual
        self._counts = {x: min(max(round(count * usual[x] / whole), 1), count - 1) for x in earlier}
        self._counts[last] = count - sum(self._counts.values())

    def __getitem__(self, number: int) -> Period:
        """Return an episode's period. The last goes on, for robots that have dropped episodes."""
        stage, *later = self._counts
        while later and number >= self._counts[stage] * self._trails:
            number -= self._counts[stage] * self._trails
            stage = later.pop(0)
        trail = min(number // self._counts[stage], self._trails - 1)
        before = number - trail * self._counts[stage] if stage == CHILD else number
        return Period(stage, trail, before * self.ticks)


ADULT_CYCLES = {"fast": 5_000}
"""The cycles that an adult spends on each trail, where it needs fewer than `adulthood`."""


class Life:
    """A policy to start from, and the stages that are lived online.

    Args:
        start: The policy, with the run's constants.
        stages: `CHILD`, `ADULT`, or both in that order.
        adult: The kind of adult. None takes the policy's learned one, or else the fast one.
        cycles: Those of all stages together. None gives each its usual length.
        identity: The seed and the life's number, which are all of its randomness.
    """

    def __init__(
        self,
        start: LifeFile,
        stages: tuple[str, ...],
        adult: str | None,
        cycles: int | None,
        identity: tuple[int, int],
    ) -> None:
        self.start, self.stages, self._identity = start, stages, identity
        adult = adult or (start.learners.adult.kind if start.learners.adult else "fast")
        self.constants = constants = start.trails_constants().changed({"adult": adult})
        self._lives = Lives(constants, identity[0], [identity[1]])
        self.floor = self._lives.floor
        self.inputs = input_count(self.floor.trails)
        usual = {CHILD: max(constants.childhood, 1)}
        usual[ADULT] = ADULT_CYCLES.get(adult, constants.adulthood)
        self.schedule = Schedule({x: usual[x] for x in stages}, self.floor.trails, cycles)

    def macro_actions(self) -> Rows:
        """Return those that it starts with, shape (reinforcers, 2, inputs, 1).

        They are the policy's; or else blank, for a child; or else from a childhood in the twin.
        """
        actors = zeros(self.floor.trails, 2, self.inputs, 1)
        if self.start.macro_actions is not None:
            actors[..., 0] = self.start.macro_actions
        elif CHILD not in self.stages:
            genes = tuple(map(tuple, self.start.reinforcers))
            actors[..., 0] = _raised(self.start.trails_constants(), self._identity, genes)
        return actors

    def child(self, reinforcer: int) -> Pupil:
        """Return a blank child."""
        return self._lives.childhood(reinforcer)[0]

    def new_adult(self, kind: str) -> Pupil:
        """Return an adult that has learned nothing, with blank macro actions."""
        lives = Lives(
            self.constants.changed({"adult": kind}), self._lives.seed, self._lives.numbers
        )
        return lives.adulthood(zeros(self.floor.trails, 2, self.inputs, 1))[0]

    def adult(self) -> Pupil:
        """Return the policy's adult, if it is of the life's kind, or else a new one."""
        pupil, learned = self.new_adult(self.constants.adult), self.start.learners.adult
        if learned is not None and learned.kind == self.constants.adult:
            pupil.weights = unpack_state(pupil.weights, learned.weights)
        return pupil

    def under(self, policy: LifeFile) -> "Life":
        """Return an adulthood on the same floor, with another policy."""
        policy = policy.changed({"constants": self.start.constants})
        policy.check("")
        return Life(policy, (ADULT,), None, None, self._identity)

    def twin(self, period: Period) -> Twin:
        """Return the robot's pose and the target as they are when an episode's stage begins."""
        if period.stage == CHILD:
            return self._lives.childhood(period.trail)[1]
        return self._lives.adulthood(zeros(self.floor.trails, 2, self.inputs, 1))[1]


@lru_cache(maxsize=1)
def _raised(
    constants: TrailsConstants, identity: tuple[int, int], genes: tuple[tuple[float, ...], ...]
) -> Rows:
    """Pass childhood in the twin, once in a process: later, it would hold up a robot's commands."""
    seed, number = identity
    return np.asarray(
        live(constants.changed({"adulthood": 4}), seed, [number], genes).macro_actions[0]
    )
