"""The learners' parts of a life. Each learns in its own stage, and waits in the other's."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.lanes import zeros
from hbrl.macro.child import Child
from hbrl.macro.mind import Pupil
from hbrl.robots.camera.life import ADULT, CHILD, Life
from hbrl.robots.camera.policy_file import pack_state, unpack_state
from hbrl.robots.camera.world import decision_in, inputs_in
from hbrl.runs.online import OnlineLearner, Parts, Transition


class MacroLearner(OnlineLearner):
    """Teaches a pupil after each cycle."""

    stage: ClassVar[str]
    block = 1
    pupil: Pupil

    def __init__(self, life: Life) -> None:
        self._life = life
        self._trail, self._entered, self._upcoming = 0, -1, 0

    @abstractmethod
    def begin(self, trail: int, *, turned: bool) -> None:
        """Get ready for an episode of its own stage, which may have `turned` to another trail."""

    @abstractmethod
    def part(self) -> dict[str, Any]:
        """Return what the arbiter acts with."""

    def update(self, tick: int) -> tuple[Mapping[str, Any], int | None]:
        """Return its part."""
        if tick == 0:
            self._enter(self._upcoming)
        return self.part(), None

    def take(self, transition: Transition, rewards: Floats, others: Parts) -> None:
        """Learn from a cycle of its own stage."""
        self._upcoming = transition.episode + 1
        if self._enter(transition.episode):
            self._learn(transition, rewards)

    def go_on(self, number: int, memory: Any) -> None:
        """Get ready for the episode of this number, with the memory that the one before left."""
        self._upcoming = number
        if (last := self._life.schedule[number - 1]).stage == self.stage:
            self._trail = last.trail
        self.pupil.memory = memory

    def _enter(self, number: int) -> bool:
        """Begin an episode, unless it has begun, and return whether it is of its own stage."""
        stage, trail, _ = self._life.schedule[number]
        if stage == self.stage and number != self._entered:
            self.begin(trail, turned=trail != self._trail)
            self._trail, self._entered = trail, number
        return stage == self.stage

    def _learn(self, transition: Transition, rewards: Floats) -> None:
        x = inputs_in(transition.before, self._life.floor.trails)
        self.pupil.learn(x, decision_in(transition.decision), rewards.astype(np.float32))


class ChildLearner(MacroLearner):
    """Learns one macro action from each reinforcer in turn."""

    stage = CHILD

    def __init__(self, life: Life) -> None:
        super().__init__(life)
        self._actors = life.macro_actions()
        self._evaluators = zeros(life.floor.trails, life.inputs, 1)
        if (learned := life.start.learners.child) is not None:
            self._evaluators = unpack_state(self._evaluators, learned.evaluators)
        self.pupil = life.child(0)

    def begin(self, trail: int, *, turned: bool) -> None:
        """Teach this trail's macro action, and forget the last cycle if it was another's."""
        if turned:
            self.pupil = self._life.child(trail)
        self.pupil.weights = Child(self._actors[trail], self._evaluators[trail])

    def part(self) -> dict[str, Any]:
        """Return all macro actions."""
        return {"macro_actions": pack_state(self._actors)}

    def state(self) -> dict[str, Any]:
        """Return the macro actions and their evaluators."""
        return self.part() | {"evaluators": pack_state(self._evaluators)}


class AdultLearner(MacroLearner):
    """Learns which macro action to use. It needs only what they did, and not their weights."""

    stage = ADULT

    def __init__(self, life: Life) -> None:
        super().__init__(life)
        self.pupil = life.adult()
        self._picks, self._counted = np.zeros(life.floor.trails + 1), False

    def begin(self, trail: int, *, turned: bool) -> None:
        """Count picks anew. Of the targets' moving, only the paper's adult takes notice."""
        self._counted = False
        if turned:
            self.pupil.change_task()

    def part(self) -> dict[str, Any]:
        """Return the adult."""
        return {"kind": self._life.constants.adult, "weights": pack_state(self.pupil.weights)}

    def state(self) -> dict[str, Any]:
        """Return the adult, and each macro action's share of the last episode it learned in."""
        return self.part() | {"picks": (self._picks / max(self._picks.sum(), 1)).tolist()}

    def _learn(self, transition: Transition, rewards: Floats) -> None:
        super()._learn(transition, rewards)
        if not self._counted:
            self._picks[:], self._counted = 0, True
        self._picks[int(transition.decision[0, 0])] += 1


LEARNERS: dict[str, type[MacroLearner]] = {CHILD: ChildLearner, ADULT: AdultLearner}
