"""The learners' parts of a life. Each learns in its own stage, and waits in the other's."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.lanes import zeros
from hbrl.macro.child import Child
from hbrl.macro.mind import Pupil
from hbrl.runs.online import Parts, Student, Transition
from hbrl.runs.trails.life import Life
from hbrl.runs.trails.life_file import pack_state, unpack_state
from hbrl.runs.trails.rows import decision_in, inputs_in
from hbrl.runs.trails.schedule import ADULT, CHILD, Period


class MacroStudent(Student):
    """Teaches a pupil after each cycle."""

    stage: ClassVar[str]
    block = 1
    pupil: Pupil

    def __init__(self, life: Life) -> None:
        self._life = life
        self.upcoming = 0
        """The number of the episode that its next offer for tick 0 is for."""

    @abstractmethod
    def begin(self, period: Period) -> None:
        """Get ready for an episode of its own stage."""

    @abstractmethod
    def weights(self) -> Any:
        """Return what the arbiter acts with."""

    def offer(self, tick: int) -> tuple[Mapping[str, Any], int | None]:
        """Return its weights."""
        if tick == 0 and (period := self._life.schedule[self.upcoming]).stage == self.stage:
            self.begin(period)
        return {"weights": pack_state(self.weights())}, None

    def take(self, transition: Transition, rewards: Floats, others: Parts) -> None:
        """Learn from a cycle of its own stage."""
        self.upcoming = transition.episode + 1
        if self._life.schedule[transition.episode].stage == self.stage:
            self._learn(transition, rewards)

    def _learn(self, transition: Transition, rewards: Floats) -> None:
        x = inputs_in(transition.before, self._life.floor.trails)
        self.pupil.learn(x, decision_in(transition.decision), rewards.astype(np.float32))


class ChildStudent(MacroStudent):
    """Learns one macro action from each reinforcer in turn."""

    stage = CHILD

    def __init__(self, life: Life) -> None:
        super().__init__(life)
        self._actors = life.macro_actions()
        self._evaluators = zeros(life.floor.trails, life.inputs, 1)
        if (learned := life.start.learners.child) is not None:
            self._evaluators = unpack_state(self._evaluators, learned.evaluators)
        self.pupil = life.child(0)

    def begin(self, period: Period) -> None:
        """Turn to the episode's reinforcer, and forget the last cycle if it had another."""
        if period.first:
            self.pupil = self._life.child(period.trail)
        self.pupil.weights = Child(self._actors[period.trail], self._evaluators[period.trail])

    def weights(self) -> Any:
        """Return all macro actions."""
        return self._actors

    def state(self) -> dict[str, Any]:
        """Return the macro actions and their evaluators."""
        return {"weights": pack_state(self._actors), "evaluators": pack_state(self._evaluators)}


class AdultStudent(MacroStudent):
    """Learns which macro action to use. It needs only what they did, and not their weights."""

    stage = ADULT

    def __init__(self, life: Life) -> None:
        super().__init__(life)
        self.pupil = life.adult()
        self._picks = np.zeros(life.floor.trails + 1)

    def begin(self, period: Period) -> None:
        """Count picks anew. Of the targets' moving, only the paper's adult takes notice."""
        self._picks[:] = 0
        if period.first and period.cycle > 0:
            self.pupil.change_task()

    def weights(self) -> Any:
        """Return the adult's weights."""
        return self.pupil.weights

    def state(self) -> dict[str, Any]:
        """Return its weights, and each macro action's share of the episode."""
        kind, picks = self._life.constants.adult, self._picks / max(self._picks.sum(), 1)
        return {"kind": kind, "weights": pack_state(self.weights()), "picks": picks.tolist()}

    def _learn(self, transition: Transition, rewards: Floats) -> None:
        super()._learn(transition, rewards)
        self._picks[int(transition.decision[0, 0])] += 1


STUDENTS: dict[str, type[MacroStudent]] = {CHILD: ChildStudent, ADULT: AdultStudent}
