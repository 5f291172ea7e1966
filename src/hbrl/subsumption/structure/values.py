"""What the thesis's two learners share: a table of values V, and the structure of largest sum.

The thesis is greedy, and locks in. Two additions, each of which can be switched off, mend that.
*Optimism* makes an entry look as good as any reward yet seen, until it has been tried. A *playoff*
ends the run, because a sum of values is blind to what one layer does to another's reward.
"""

from abc import abstractmethod
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from hbrl.core.arrays import Floats, Integers
from hbrl.core.experience import Experience, episode_reward
from hbrl.core.schema import NotNegative, Real, Schema, Share, Whole
from hbrl.subsumption.structure.assignment import EMPTY
from hbrl.subsumption.structure.bracket import Bracket
from hbrl.subsumption.structure.footprint import footprint, repeats
from hbrl.subsumption.structure.search import Problem, Search, Structure, Trial

MAX_FINALISTS = 16
TIE_BREAK = 1e-12
"""The size, beside the rewards', of the seeded noise that decides between equal values."""


class ValueSearch(Search):
    """Runs the structure of the largest sum of values, and moves those toward what it earned."""

    class Options(Schema):
        """The learning rate α = rate·decay^episode, and the exploration."""

        rate: Share = 0.3
        decay: Share = 0.999
        update: Literal["episode", "tick"] = "episode"
        initial_value: Real = 0.0
        optimism: NotNegative = 1.0
        """What an untried entry is taken to be worth, in the largest mean |r| of an episode."""
        random_orders: Share = 0.0
        """How often a random order of all the behaviors is run instead."""
        hold: Annotated[Whole, Field(ge=1)] = 1
        """For how many episodes a structure is kept."""
        playoff: Share = 0.5
        """The last part of the run, in which the best structures tried meet on shared starts."""

    def __init__(self, problem: Problem, options: Options) -> None:
        self._problem, self._options = problem, options
        self._free = np.array(problem.free, dtype=np.int64)
        shape = (len(problem.free), len(problem.free))
        self._values: Floats = np.full(shape, options.initial_value)
        self._untried: Floats = np.ones(shape)
        self._scale: float = 0.0
        self._episodes, self._spent = 0, 0
        self._ties: Floats = TIE_BREAK * problem.random(0).random(shape)
        self._placement = self._placed(problem.initial or ())
        self._holder = problem.initial
        self._tried: dict[Structure, float] = {}
        self._playoff: Bracket | None = None

    @abstractmethod
    def _place(self, values: Floats) -> Integers:
        """Return each layer's column, or EMPTY, in the structure of the largest sum."""

    @abstractmethod
    def _update(self, values: Floats, experience: Experience, rate: float) -> None:
        """Move the entries of the running structure toward their samples."""

    def trial(self) -> Trial:
        """Try the structure that looks best with optimism, or the playoff's next."""
        problem, options = self._problem, self._options
        if self._spent >= problem.episodes:
            self.renew()
        left = problem.episodes - self._spent
        if self._playoff is None and left <= options.playoff * problem.episodes:
            self._playoff = Bracket.of(self._finalists()[: 1 + left // 2], left, self._episodes)
        if self._playoff:
            return self._playoff.trial(problem.repeatable)
        if self._spent == 0 and self._holder is not None:
            self._placement = self._placed(self._holder)
        elif self._spent % options.hold == 0:
            self._placement = self._place(self._hopes())
        return Trial(self._structure(self._placement))

    def learn(self, experience: Experience) -> None:
        """Update the values, or the playoff."""
        self._episodes, self._spent = self._episodes + 1, self._spent + 1
        if self._playoff:
            self._playoff.record(episode_reward(experience.rewards))
            return
        rate = self._options.rate * self._options.decay**self._episodes
        self._update(self._values, experience, rate)
        # The same rule with no reward leaves the weight that the start still has in each entry.
        self._update(self._untried, experience._replace(rewards=0.0 * experience.rewards), rate)
        self._scale = max(self._scale, float(np.abs(experience.rewards).mean()))
        self._note(experience)

    def best(self) -> Structure:
        """Return the playoff's leader, or the structure that awaits it, or that of largest sum."""
        if self._playoff:
            return self._playoff.leader()
        if self._holder is not None and (self._options.playoff > 0 or self._spent == 0):
            return self._holder
        return self._greedy()

    def state(self) -> dict[str, Any]:
        """Return the values, the best structures tried, and the playoff."""
        return {
            "episodes": self._episodes,
            "spent": self._spent,
            "scale": self._scale,
            "running": [
                int(self._free[each]) if each != EMPTY else None for each in self._placement
            ],
            "holder": None if self._holder is None else list(self._holder),
            "tried": [[reward, *structure] for structure, reward in self._tried.items()],
            "playoff": self._playoff.state() if self._playoff else None,
            "values": self._values.tolist(),
            "untried": self._untried.tolist(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from saved values."""
        read, free = self._problem.read, self._problem.free
        self._episodes, self._spent = abs(int(state["episodes"])), int(state["spent"])
        self._scale = float(state["scale"])
        read(each for each in state["running"] if each is not None)
        self._placement[:] = [EMPTY if b is None else free.index(b) for b in state["running"]]
        self._holder = None if state["holder"] is None else read(state["holder"])
        self._tried = {read(layers): float(reward) for reward, *layers in state["tried"]}
        self._playoff = state["playoff"] and Bracket.read(state["playoff"], self._problem)
        for table, key in ((self._values, "values"), (self._untried, "untried")):
            table[:] = np.asarray_chkfinite(state[key], float).reshape(table.shape)

    def renew(self) -> None:
        """Keep the values, and have the best structure so far defend its place."""
        self._holder = self.best()
        self._spent, self._tried, self._playoff = 0, {}, None

    def _hopes(self) -> Floats:
        """Return V + optimism·scale·untried, or random values, which give a random order."""
        random = self._problem.random(self._episodes + 1)
        # Until some reward has come, there is no scale to be optimistic on.
        blind = self._options.optimism > 0 and self._scale == 0
        if blind or random.random() < self._options.random_orders:
            return random.random(self._values.shape)
        return self._untied() + self._options.optimism * self._scale * self._untried

    def _untied(self) -> Floats:
        return self._values + self._ties * (self._scale or 1.0)

    def _greedy(self) -> Structure:
        return self._structure(self._place(self._untied()))

    def _note(self, experience: Experience) -> None:
        """Keep the structures of the best episodes, counting those that act alike as one."""
        structure, reward = self._structure(self._placement), episode_reward(experience.rewards)
        seen = footprint(structure, experience, self._problem)
        alike = next((each for each in self._tried if repeats(each, seen)), structure)
        self._tried[alike] = max(reward, self._tried.get(alike, reward))
        ranked = sorted(self._tried.items(), key=lambda each: -each[1])
        self._tried = dict(ranked[:MAX_FINALISTS])

    def _finalists(self) -> list[Structure]:
        holder = [] if self._holder is None else [self._holder]
        return [*holder, self._greedy(), *self._tried]

    def _placed(self, structure: Structure) -> Integers:
        columns = [self._problem.free.index(each) for each in structure]
        return np.array(columns + [EMPTY] * (len(self._free) - len(columns)), dtype=np.int64)

    def _structure(self, placement: Integers) -> Structure:
        return tuple(self._free[placement[placement != EMPTY]].tolist())
