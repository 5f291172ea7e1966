"""The structures that are still in the race, and who has earned another episode."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self

import numpy as np

from hbrl.core.experience import NOBODY
from hbrl.subsumption.structure.footprint import Footprint, joined, pruned, repeats
from hbrl.subsumption.structure.search import Problem, Structure

DOUBT = 1.0
"""How many standard errors behind the leader an entrant may be, and still be run again."""
FEWEST_STARTS = 5
"""How many rewards it takes to judge their spread."""


@dataclass(eq=False)
class Entrant:
    """A structure, and all that its episodes have shown."""

    structure: Structure
    rewards: dict[int, float] = field(default_factory=dict)
    """By start. Where starts cannot be repeated, their numbers only count the episodes."""
    seen: Footprint = field(default_factory=dict)
    changes: int = 0
    """How many changes to it have been drawn."""

    @property
    def essence(self) -> Structure:
        """Its layers that have mattered, or all of them until it has run."""
        return pruned(self.structure, self.seen) if self.seen or self.rewards else self.structure

    @classmethod
    def read(cls, saved: dict[str, Any], problem: Problem) -> Self:
        """Go on from a `state`."""
        structure = problem.read(saved["structure"])
        starts = [abs(int(each)) for each in saved["starts"]]
        rewards = dict(zip(starts, map(float, saved["rewards"]), strict=True))
        seen = dict(zip(map(int, saved["deciders"]), map(int, saved["rivals"]), strict=True))
        if not seen.keys() <= {*structure, NOBODY}:
            raise ValueError("a decider is not one of the layers")
        return cls(structure, rewards, seen, abs(int(saved["changes"])))

    def state(self) -> dict[str, Any]:
        """Return it as plain data."""
        return {
            "structure": list(self.structure),
            "starts": list(self.rewards),
            "rewards": list(self.rewards.values()),
            "deciders": list(self.seen),
            "rivals": list(self.seen.values()),
            "changes": self.changes,
        }


@dataclass
class Standings:
    """The leader, which has run from every start in use, and the others by their margin on it."""

    entrants: list[Entrant]
    repeatable: bool

    @property
    def leader(self) -> Entrant:
        """The best structure known."""
        return self.entrants[0]

    def margin(self, entrant: Entrant) -> float:
        """Return the mean of an entrant's reward less the leader's, from the same starts."""
        own, best = entrant.rewards, self.leader.rewards
        if self.repeatable:
            return (sum(own.values()) - sum(map(best.__getitem__, own))) / len(own)
        return sum(own.values()) / len(own) - sum(best.values()) / len(best)

    def contenders(self) -> Iterator[tuple[int, Entrant, float]]:
        """Yield the place, entrant and margin of each that chance may have put behind the leader.

        The leader's own spread is the measure of chance: it shows the rare disasters that a
        few differences would miss.
        """
        spread = _spread(tuple(self.leader.rewards.values()))
        for place, entrant in enumerate(self.entrants, start=1):
            margin = self.margin(entrant)
            if margin >= -DOUBT * spread / math.sqrt(len(entrant.rewards)):
                yield place, entrant, margin

    def owed(self) -> Entrant | None:
        """Find who is due an episode: one ahead of the leader, or place k with under 1/k of its."""
        starts = len(self.leader.rewards)
        for place, entrant, margin in self.contenders():
            if len(entrant.rewards) < (starts if margin > 0 else starts // place):
                return entrant
        return None

    def neediest(self) -> Entrant:
        """Find the contender that is furthest below the share 1/k of place k."""
        return min(self.contenders(), key=lambda each: each[0] * len(each[1].rewards))[1]

    def parent(self) -> Entrant:
        """Give the next change to the entrant that is furthest below the share 1/k of place k.

        Each newcomer is thus searched around, however long the leader has led.
        """
        places = enumerate(self.entrants, start=1)
        parent = min(places, key=lambda each: each[0] * (each[1].changes + 1))[1]
        parent.changes += 1
        return parent

    def hard_starts(self) -> list[int]:
        """Return the half of the starts where the leader did worst. Flaws show there first."""
        rewards = self.leader.rewards
        return sorted(rewards, key=rewards.__getitem__)[: math.ceil(len(rewards) / 2)]

    def record(self, runner: Entrant, start: int, reward: float, seen: Footprint) -> None:
        """Note an episode. A newcomer enters only if no entrant would have given its commands."""
        if runner not in self.entrants:
            if any(repeats(each.structure, seen) for each in self.entrants):
                return
            self.entrants.append(runner)
        runner.rewards[start] = reward
        runner.seen = joined(runner.seen, seen)

    def rank(self, most_entrants: int, most_starts: int) -> None:
        """Sort, crown one that beats the leader over all its starts, and forget the excess."""
        while len(self.leader.rewards) > most_starts:
            oldest = min(self.leader.rewards)
            for entrant in self.entrants:
                entrant.rewards.pop(oldest, None)
        others = [each for each in self.entrants[1:] if each.rewards]
        proven = [each for each in others if len(each.rewards) == len(self.leader.rewards)]
        self.entrants[1:] = others
        leader = max([self.leader, *proven], key=self.margin)
        self.entrants.sort(key=lambda each: each is not leader)
        others = sorted(self.entrants[1:], key=self.margin, reverse=True)
        self.entrants[1:] = others[: most_entrants - 1]


@lru_cache(maxsize=1)  # the leader's rewards seldom change, and each episode asks for this
def _spread(rewards: tuple[float, ...]) -> float:
    return float(np.std(rewards)) if len(rewards) >= FEWEST_STARTS else math.inf
