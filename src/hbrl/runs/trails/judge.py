"""The critic's part of a life: a reinforcer for the child, and targets for the adult."""

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.lanes import zeros
from hbrl.macro.reinforcer import reinforce
from hbrl.runs.online import Transition
from hbrl.runs.trails.life import Life
from hbrl.runs.trails.rows import decision_in, inputs_in, place_in
from hbrl.runs.trails.schedule import ADULT, Period
from hbrl.tasks.trails.driving import CM, Place


class Targets:
    """Where the adult's target is. It follows from the seed and the robot's path."""

    def __init__(self, life: Life) -> None:
        self.twin = life.twin(Period(ADULT, 0, 0))

    def aim(self, trail: int, cycle: int) -> None:
        """Move the target to a trail, unless it is there."""
        if trail != self.twin.trail:
            self.twin.change_trail(trail, cycle)

    def reward(self, place: Place, cycle: int) -> float:
        """Return 1 if a robot there touches the target, which then moves, and otherwise 0."""
        self.twin.pose = place.pose()
        return float(self.twin.reward(cycle)[0])

    @property
    def position(self) -> tuple[float, float]:
        """The target's x and y, in m."""
        return self.twin.target.x.item() * CM, self.twin.target.y.item() * CM


class Judge:
    """Rewards each cycle for the observation that it began with, as the twin's loops do."""

    def __init__(self, life: Life) -> None:
        self._life = life
        self._genes = np.array(life.start.reinforcers, np.float32)[..., None]
        self.targets = Targets(life)
        self.last_speed = zeros(1)

    def __call__(self, transition: Transition) -> Floats:
        """Return the reward, shape (1,)."""
        period = self._life.schedule[transition.episode]
        cycle = period.cycle + transition.tick
        if period.stage == ADULT:
            self.targets.aim(period.trail, cycle)
            return np.array([self.targets.reward(place_in(transition.before), cycle)])
        x = inputs_in(transition.before, len(self._genes))
        reward = reinforce(self._genes[period.trail], x, self.last_speed if cycle else zeros(1))
        self.last_speed = decision_in(transition.decision).action.speed
        return reward.astype(float)
