"""The default table learner: a change to the tables stays only if it wins whole episodes.

The *leader* is the best policy so far. A *challenger* is the leader with one change, and runs from
starts that the leader has run from. Their rewards are compared over whole episodes, so it does not
matter how long after a choice its reward comes. Most changes are to one state or to a few. That is
too slow for a large table, so now and then some episodes of random choices go to a `Survey`, and
all the changes that it suggests enter as one challenger.
"""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator, default_rng

from hbrl.core.arrays import Integers
from hbrl.core.experience import NO_ACTION, Experience, episode_reward
from hbrl.core.packing import pack, unpack
from hbrl.core.randomness import LEARNING, mix
from hbrl.core.task import Task
from hbrl.core.verdict import Difference
from hbrl.subsumption.behaviors.changes import Change, Changes
from hbrl.subsumption.behaviors.survey import Survey, had_a_say
from hbrl.subsumption.learner import EpisodePlan, Learner
from hbrl.subsumption.policy import AS_RULE, Policy, with_choices
from hbrl.subsumption.tables import ready_to_learn

METHOD = "race"
SHORTEST_SURVEY, LONGEST_PAUSE = 10, 3
"""In episodes; and in surveys, of which each one that fails adds one to the pause after it."""
TURN = 16
"""The most episodes in a row that go to one challenger."""
SECOND_CHANCES, LEAST_HOPE = 0.4, 0.3
"""How often an earlier challenger runs again, in place of a new one, if it has this much hope."""
MAX_CHALLENGERS, MAX_STARTS = 64, 1000


class Evidence(NamedTuple):
    """What a challenger must show to take the lead."""

    pairs: int
    confidence: float
    """Of a one-sided t-test on its gains over the leader."""


FROM_SCRATCH, FROM_A_DESIGN = Evidence(3, 0.95), Evidence(8, 0.995)


class TableProblem(NamedTuple):
    """What a `TableRace` is asked."""

    task: Task
    start: Policy
    behaviors: Sequence[int]
    """Those whose tables it may change."""
    movable: Sequence[int]
    """Those whose layers it may move, add or drop. With none, it leaves the structure alone."""
    from_scratch: bool
    episodes: int
    seed: int
    world: str = ""
    """Names whatever else an episode's reward depends on."""


@dataclass
class _Challenger:
    """A change, and the sums of its gains over the leader."""

    change: Change
    first: int
    """Which of the leader's starts it runs from first. It goes on to earlier, then later ones."""
    pairs: int = 0
    total: float = 0.0
    squares: float = 0.0

    def place(self) -> int:
        """Return which of the leader's starts it runs from next."""
        return self.first - self.pairs if self.pairs <= self.first else self.pairs

    def gain(self, noise: float = 0.0) -> Difference:
        """Return its mean gain. With `noise`, one imagined pair of that spread widens the error."""
        mean, free = self.total / self.pairs, self.pairs - (not noise)
        spread = max(self.squares - self.total * mean, 0.0) + noise * noise
        error = math.sqrt(spread / free / self.pairs) if free else math.inf
        return Difference(mean, error, self.pairs)

    def hope(self, noise: float) -> float:
        """Return the chance that it beats the leader, over the fourth root of its pairs."""
        mean, error, pairs = self.gain(noise)
        if not (self.squares and error):
            return (0.05 if mean == 0 else float(mean > 0)) / pairs
        return 0.5 * math.erfc(-mean / error / math.sqrt(2.0)) / math.sqrt(math.sqrt(pairs))


@dataclass
class _Reign:
    """What has been found out since the leader last changed."""

    says: Integers
    """(rows,): in how many of the leader's ticks each row had a say."""
    latest: Integers
    """(rows,): the last of the leader's starts from which each row had a say."""
    starts: list[int] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)
    challengers: list[_Challenger] = field(default_factory=list)
    """Those that have run, and are waiting for another turn."""
    trials: int = 0
    """The challengers' episodes."""


class TableRace(Learner):
    """Learns the tables of some behaviors, and if asked to, the order of the layers with them."""

    name = "behaviors"

    def __init__(self, problem: TableProblem) -> None:
        task, self._problem = problem.task, problem
        self.owns = ("tabled", "tables", "structure") if problem.movable else ("tabled", "tables")
        behaviors = problem.behaviors
        self._start = start = ready_to_learn(task, problem.start, behaviors, problem.from_scratch)
        self._changes = Changes(task, start, behaviors, problem.movable)
        counts, ticks = self._changes.counts, task.constants.ticks
        self._survey = Survey(counts, start.tables.shape[1], ticks)
        # A survey should last long enough to meet most rows.
        enough = int(np.count_nonzero(counts)) // (ticks * task.constants.robots)
        self._survey_length = max(SHORTEST_SURVEY, min(enough, problem.episodes // 10))

        self._episodes, self._failed_surveys = 0, 0
        self._pause = 0 if problem.from_scratch else LONGEST_PAUSE * self._survey_length
        """The episodes until the next survey. Within one, it goes on down from 0."""
        self._choices, self._structure = self._changes.first.copy(), tuple(start.structure.tolist())
        if problem.movable and problem.from_scratch:
            pinned = [each for each in self._structure if each not in problem.movable]
            self._structure = (*pinned, *self._random().permutation(problem.movable).tolist())
        if not problem.from_scratch:
            self._changes.untested = [each for each in self._structure if each in problem.movable]
        self._running: _Challenger | None = None
        self._suggested = False
        """Whether the running challenger is a survey's."""
        self._reign = self._new_reign()

        tables = [each.table and (each.table.states, each.table.choices) for each in task.behaviors]
        self._tables_digest = zlib.crc32(repr([tables, counts.tolist(), ticks]).encode())
        run = [[part.tolist() for part in start], task.constants.model_dump(), problem[2:]]
        self._run_digest = zlib.crc32(repr([task.name, self._tables_digest, run]).encode())

    def plan(self, plan: EpisodePlan) -> EpisodePlan:
        """Plan an episode of the survey, of the leader from a new start, or of a challenger."""
        if self._is_surveying():
            leader = self.best(plan.policy)
            return EpisodePlan(leader._replace(tables=self._survey.exploring(leader.tables)))
        if challenger := self._ready_challenger():
            start = self._reign.starts[challenger.place()]
            return EpisodePlan(self._changed(plan.policy, challenger.change), start)
        return EpisodePlan(self.best(plan.policy), self._episodes)

    def learn(self, experience: Experience, policy: Policy) -> None:
        """Take the planned episode, and decide whose turn is next. A NaN teaches nothing."""
        if not math.isfinite(reward := episode_reward(experience.rewards)):
            return
        if self._is_surveying():
            self._survey.learn(experience, policy)
            self._pause -= 1
            if self._pause <= -self._survey_length:
                self._end_survey()
        else:
            self._pause = max(self._pause - 1, 0)
            if challenger := self._ready_challenger():
                self._judge(challenger, reward - self._reign.rewards[challenger.place()])
            else:
                self._note_leader(experience, policy, reward)
        self._episodes += 1
        reign = self._reign
        # The leader's starts grow as the root of the trials, so that no one start decides all.
        if not (self._running or self._is_surveying()) and len(reign.starts) ** 2 > reign.trials:
            self._running = self._next_challenger()

    def best(self, policy: Policy) -> Policy:
        """Put the leader in the policy."""
        return self._changed(policy, Change((), (), self._structure))

    def untested(self) -> list[int]:
        """Return the movable layers that have never been active under a leader."""
        return list(self._changes.untested) if self._episodes else []

    def state(self) -> dict[str, Any]:
        """Return the leader, its challengers and the survey."""
        reign = self._reign
        arrays = self._choices, self._changes.tries, reign.says, reign.latest
        return {
            "method": METHOD,
            "digests": [self._tables_digest, self._run_digest],
            "counts": [self._episodes, self._failed_surveys, self._pause, reign.trials],
            "structure": list(self._structure),
            "untested": list(self._changes.untested),
            "rows": pack(np.vstack(arrays)),
            "starts": list(reign.starts),
            "rewards": list(reign.rewards),
            "challengers": [_written(each) for each in reign.challengers],
            "running": self._running and _written(self._running),
            "suggested": self._suggested,
            "survey": self._survey.state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`. Of another run's, keep the survey if it is of the same tables."""
        if state.get("method") != METHOD or state["digests"][0] != self._tables_digest:
            return
        self._survey.restore(state["survey"])
        episodes, failed_surveys, pause, trials = map(int, state["counts"])
        if not 0 <= episodes < 2**39:
            raise ValueError("the count of episodes is out of range")
        self._episodes = episodes
        if state["digests"][1] != self._run_digest:
            return
        self._failed_surveys, self._pause = failed_surveys, pause
        rows = unpack(state["rows"], np.zeros((5, len(self._choices)), np.int64))
        self._choices, self._changes.tries, says, latest = rows[0], rows[1:3], rows[3], rows[4]
        self._structure = tuple(map(int, state["structure"]))
        self._check(Change(tuple(range(rows.shape[1])), tuple(rows[0].tolist()), self._structure))
        self._changes.untested = [
            x for x in self._problem.start.structure.tolist() if x in state["untested"]
        ]
        starts = [int(each) for each in state["starts"]]
        rewards = np.asarray_chkfinite(state["rewards"], float).reshape(len(starts)).tolist()
        waiting = [self._read(each) for each in state["challengers"]]
        if rows[1:].min() < 0 or not all(each.pairs for each in waiting):
            raise ValueError("a count is out of range")
        self._reign = _Reign(says, latest, starts, rewards, waiting, trials)
        self._running = self._read(state["running"]) if state["running"] else None
        self._suggested = bool(state["suggested"])

    def _is_surveying(self) -> bool:
        return self._pause <= 0 and self._running is None

    def _ready_challenger(self) -> _Challenger | None:
        """Return the running challenger, unless the leader has yet to run from its next start."""
        running = self._running
        return running if running and running.place() < len(self._reign.starts) else None

    def _note_leader(self, experience: Experience, policy: Policy, reward: float) -> None:
        if len(self._reign.starts) >= MAX_STARTS:
            self._crown(Change((), (), self._structure))
        reign, said = self._reign, had_a_say(experience, policy.structure)
        rows = experience.states[..., policy.structure][said]
        rows = rows[self._changes.counts[rows] > 0]
        reign.says += np.bincount(rows, minlength=len(reign.says))
        reign.latest[rows] = len(reign.starts)
        untested = self._changes.untested
        untested[:] = [x for x in untested if (experience.choices[..., x] == NO_ACTION).all()]
        reign.starts.append(self._episodes)
        reign.rewards.append(reward)

    def _judge(self, challenger: _Challenger, gain: float) -> None:
        """Count a pair. The challenger then takes the lead, runs on, or waits for another turn."""
        challenger.pairs += 1
        challenger.total += gain
        challenger.squares += gain * gain
        self._reign.trials += 1
        found, scratch = challenger.gain(), self._problem.from_scratch
        evidence = FROM_SCRATCH if scratch else FROM_A_DESIGN
        # A survey has evidence of its own, and undoing a change that did nothing needs none.
        favored = (self._suggested and scratch) or (
            not challenger.squares and self._goes_back(challenger.change)
        )
        if found.pairs >= evidence.pairs and (
            found.mean >= 0 if favored else found.mean > found.margin(evidence.confidence)
        ):
            if self._suggested and found.mean > 0:
                self._pause = self._failed_surveys = 0
            self._crown(challenger.change)
            return
        if found.pairs < FROM_SCRATCH.pairs:
            promising = self._suggested or favored or found.mean > 0
        else:
            promising = found.mean > found.error or (favored and found.mean >= 0)
        if not promising or found.pairs % TURN == 0:
            if not self._suggested:
                self._reign.challengers.append(challenger)
            self._running, self._suggested = None, False

    def _goes_back(self, change: Change) -> bool:
        first = self._changes.first[list(change.rows)]
        return change.structure == self._structure and bool((first == change.choices).all())

    def _crown(self, change: Change) -> None:
        self._choices[list(change.rows)], self._structure = change.choices, change.structure
        self._reign, self._running, self._suggested = self._new_reign(), None, False

    def _new_reign(self) -> _Reign:
        says, latest = np.zeros((2, len(self._choices)), np.int64)
        return _Reign(says, latest)

    def _end_survey(self) -> None:
        """Enter what the survey suggests. It counts as failed until that wins."""
        self._failed_surveys += 1
        self._pause = min(self._failed_surveys, LONGEST_PAUSE) * self._survey_length
        better = self._survey.improved(self._choices)
        if rows := np.flatnonzero(better != self._choices).tolist():
            change = Change(tuple(rows), tuple(better[rows].tolist()), self._structure)
            self._running, self._suggested = self._entered(change), True

    def _next_challenger(self) -> _Challenger | None:
        """Return a new challenger, or the earlier one with the most hope."""
        waiting, random = self._reign.challengers, self._random()
        noise = float(np.std(self._reign.rewards))
        waiting.sort(key=lambda each: -each.hope(noise))
        del waiting[MAX_CHALLENGERS:]
        if waiting and random.random() < SECOND_CHANCES and waiting[0].hope(noise) > LEAST_HOPE:
            return waiting.pop(0)
        known = {each.change for each in waiting}
        for _ in range(5):
            change = self._changes.draw(self._choices, self._structure, self._reign.says, random)
            if change and change not in known:
                return self._entered(change)
        return waiting.pop(0) if waiting else None

    def _entered(self, change: Change) -> _Challenger:
        """Have a change begin at a start from which it can matter."""
        if change.structure != self._structure:
            return _Challenger(change, max(len(self._reign.starts) - 1, 0))
        return _Challenger(change, int(self._reign.latest[list(change.rows)].max()))

    def _changed(self, policy: Policy, change: Change) -> Policy:
        choices = self._choices.copy()
        choices[list(change.rows)] = change.choices
        if self._problem.movable:
            policy = policy._replace(structure=np.array(change.structure, np.int64))
        return with_choices(policy._replace(tabled=self._start.tabled), choices)

    def _random(self) -> Generator:
        return default_rng(mix(mix(self._problem.seed, LEARNING), self._episodes))

    def _read(self, written: Sequence[Any]) -> _Challenger:
        first, pairs, total, squares, structure, count, packed = written
        if not 0 <= count <= len(self._choices) or min(first, pairs) < 0:
            raise ValueError("a count is out of range")
        rows, choices = unpack(packed, np.zeros((2, count), np.int64)).tolist()
        change = Change(tuple(rows), tuple(choices), tuple(map(int, structure)))
        self._check(change)
        return _Challenger(change, int(first), int(pairs), float(total), float(squares))

    def _check(self, change: Change) -> None:
        """Refuse what no run could have stored, since compiled code does not check its indices."""
        rows, choices = list(change.rows), np.array(change.choices)
        unchanged = choices == self._changes.first[rows]
        offered = (choices >= AS_RULE) & (choices < self._changes.counts[rows])
        movable = self._problem.movable
        fixed = [each for each in self._start.structure.tolist() if each not in movable]
        below = change.structure[len(fixed) :]
        if not (
            (unchanged | offered).all()
            and list(change.structure[: len(fixed)]) == fixed
            and len(set(below) & set(movable)) == len(below)
        ):
            raise ValueError("a choice or a behavior is out of range")


def _written(challenger: _Challenger) -> list[Any]:
    rows, choices, structure = challenger.change
    sums = challenger.first, challenger.pairs, challenger.total, challenger.squares
    return [*sums, list(structure), len(rows), pack(np.array([rows, choices], np.int64))]
