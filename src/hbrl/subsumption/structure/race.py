"""`race`: a leader, some runners-up, and challengers that last only while they keep up.

Each episode goes to the first of these that applies:
1. the leader, from a new start, if it has fewer than the race's age calls for;
2. an entrant that is owed one, from one of the leader's starts;
3. a challenger that the footprints say would act unlike every entrant, from a start that the leader
   found hard, unless the run is closing;
4. the entrant with the fewest episodes for its place.

Rewards are only ever compared, so their scale and offset play no part.
"""

import math
from collections import deque
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from hbrl.core.experience import Experience, episode_reward
from hbrl.core.schema import NotNegative, Positive, Schema, Share, Whole
from hbrl.subsumption.structure.footprint import footprint, repeats
from hbrl.subsumption.structure.moves import Challenger, Moves, with_untested
from hbrl.subsumption.structure.search import Problem, Search, Structure, Trial
from hbrl.subsumption.structure.standings import Entrant, Standings

GROWTH = 0.8
"""The power of the race's age that the leader's starts grow by."""
RECENT = 200
"""For how many episodes a structure that has been run is not drawn again."""
DRAWS = 20
"""How many challengers may be drawn in vain before an episode goes to an entrant."""


class Race(Search):
    """Hill-climbs from several structures at once, and spends episodes where the lead is close."""

    class Options(Schema):
        """How the episodes are shared between finding structures and telling them apart."""

        entrants: Annotated[Whole, Field(ge=2, le=100)] = 10
        evidence: Positive = 1.7
        """The leader has run from evidence·(episodes/behaviors)^0.8 starts..."""
        max_starts: Annotated[Whole, Field(ge=1, le=500)] = 50
        """...of which only this many of the latest count."""
        opening: NotNegative = 5.0
        """The episodes, for each behavior, in which every challenger is a sketch."""
        sketches: Share = 0.05
        """The share of sketches among later challengers."""
        closing: Share = 0.2
        """The last part of the run, which takes no challengers."""

    def __init__(self, problem: Problem, options: Options) -> None:
        self._problem, self._options = problem, options
        self._moves = Moves(problem.free)
        self._opening = options.opening * len(problem.free)
        first = problem.initial
        # A given structure stands for an opening, and so is not unseated by one lucky episode.
        self._age = 0 if first is None else math.ceil(self._opening)
        if first is None:
            first = self._moves.sketch(problem.random(0)).structure
        self._standings = Standings([Entrant(first)], problem.repeatable)
        self._recent: deque[Structure] = deque(maxlen=RECENT)
        self._spent = 0
        self._due = self._starts(self._age)
        """How many new starts the leader is due."""
        self._running: tuple[Entrant, int, Challenger | None]

    def trial(self) -> Trial:
        """Choose who runs, and from which start."""
        random, leader = self._problem.random(self._age), self._standings.leader
        runner = leader if self._due >= 1 or not leader.rewards else self._standings.owed()
        challenger = None if runner or self._closing() else self._challenger(random)
        if runner is None:
            runner = Entrant(challenger.structure) if challenger else self._standings.neediest()
        offered = self._standings.hard_starts() if challenger else leader.rewards
        starts = [start for start in offered if start not in runner.rewards]
        if not starts:
            runner, starts = leader, [self._age]
        start = starts[random.integers(len(starts))]
        self._running = runner, start, challenger
        return Trial(runner.structure, start if self._problem.repeatable else None)

    def learn(self, experience: Experience) -> None:
        """Record the episode, and rank again."""
        (runner, start, challenger), standings = self._running, self._standings
        growth = self._starts(self._age + 1) - self._starts(self._age)
        # Half the episodes at most, or a race of few behaviors would run nothing but its leader.
        self._due = max(self._due + min(growth, 0.5) - (start == self._age), -1.0)
        self._age, self._spent = self._age + 1, (self._spent + 1) % self._problem.episodes
        seen = footprint(runner.structure, experience, self._problem)
        reward = episode_reward(experience.rewards)
        standings.record(runner, start, reward, seen)
        standings.rank(self._options.entrants, self._options.max_starts)
        self._moves.observe(experience)
        if challenger:
            self._moves.judge(challenger, reward)
        self._recent.append(runner.structure)

    def best(self) -> Structure:
        """Return the leader, without layers that never mattered but for the start's untested."""
        start = self._problem.initial or ()
        return with_untested(self._standings.leader.essence, start, self.untested())

    def untested(self) -> list[int]:
        """Return the start's layers that have never been active."""
        return [x for x in self._problem.initial or () if x not in self._moves.ever_active()]

    def state(self) -> dict[str, Any]:
        """Return the standings, and what is known of the moves."""
        return {
            "age": self._age,
            "spent": self._spent,
            "due": self._due,
            "entrants": [each.state() for each in self._standings.entrants],
            "moves": self._moves.state(),
            "recent": [list(each) for each in self._recent],
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from saved standings."""
        problem = self._problem
        self._age, self._spent = abs(int(state["age"])), int(state["spent"])
        self._due = float(state["due"])
        leader, *others = [Entrant.read(each, problem) for each in state["entrants"]]
        if not all(set() < each.rewards.keys() <= leader.rewards.keys() for each in others):
            raise ValueError("an entrant's starts are not some of the leader's")
        self._standings.entrants = [leader, *others]
        self._moves.restore(state["moves"])
        self._recent = deque(map(problem.read, state["recent"]), RECENT)

    def renew(self) -> None:
        """Keep the leader, and have it prove itself afresh, for at most a fifth of the run."""
        leader = self._standings.leader
        self._due = min(len(leader.rewards), self._problem.episodes // 5)
        self._standings.entrants = [Entrant(leader.structure, seen=leader.seen)]
        self._spent = 0
        self._recent.clear()
        self._moves.renew()

    def _starts(self, age: int) -> float:
        return float(self._options.evidence * (age / max(1, len(self._problem.free))) ** GROWTH)

    def _closing(self) -> bool:
        return self._spent >= (1 - self._options.closing) * self._problem.episodes

    def _challenger(self, random: np.random.Generator) -> Challenger | None:
        """Draw a structure that is new: a sketch, or a change to an entrant."""
        entrants = self._standings.entrants
        for _ in range(DRAWS):
            if self._age < self._opening or random.random() < self._options.sketches:
                drawn = self._moves.sketch(random)
            else:
                drawn = self._moves.change(self._standings.parent(), random)
            known = (repeats(drawn.structure, each.seen) for each in entrants)
            if drawn.structure not in self._recent and not any(known):
                return drawn
        return None
