"""Successive halving over random structures: the baseline that uses only an episode's reward."""

from typing import Annotated, Any

from pydantic import Field

from hbrl.core.experience import Experience, episode_reward
from hbrl.core.schema import Real, Schema, Share
from hbrl.subsumption.structure.bracket import Bracket
from hbrl.subsumption.structure.search import Problem, Search, Structure, Trial

MAX_ENTRANTS = 500
"""A longer run gives each entrant more starts, so that the state stays small."""


class Halving(Search):
    """Spends the run's episodes on one bracket. A further run enters its winner in a new one."""

    class Options(Schema):
        """How many structures are drawn, and how."""

        episodes_per_entrant: Annotated[Real, Field(ge=1)] = 3.0
        cut: Share = 0.0
        """The share of orders cut to a random length. Whole ones hide layers, but omit none."""

    def __init__(self, problem: Problem, options: Options) -> None:
        self._problem, self._options, self._episodes = problem, options, 0
        self._bracket = self._draw(problem.initial)

    def trial(self) -> Trial:
        """Run the bracket's next entrant."""
        if self._bracket.finished:
            self.renew()
        return self._bracket.trial(self._problem.repeatable)

    def learn(self, experience: Experience) -> None:
        """Add the episode's reward to its entrant's."""
        self._episodes += 1
        self._bracket.record(episode_reward(experience.rewards))

    def best(self) -> Structure:
        """Return the bracket's leader."""
        return self._bracket.leader()

    def state(self) -> dict[str, Any]:
        """Return the bracket."""
        return {"episodes": self._episodes, "bracket": self._bracket.state()}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on with a saved bracket."""
        self._episodes = abs(int(state["episodes"]))
        self._bracket = Bracket.read(state["bracket"], self._problem)

    def renew(self) -> None:
        """Enter the leader in a new bracket."""
        self._bracket = self._draw(self.best())

    def _draw(self, holder: Structure | None) -> Bracket:
        """Draw distinct structures to meet the holder."""
        problem, random = self._problem, self._problem.random(self._episodes)
        wanted = min(round(problem.episodes / self._options.episodes_per_entrant), MAX_ENTRANTS)
        entrants = {} if holder is None else {holder: None}
        # A few behaviors may not have that many structures.
        for _ in range(10 * (wanted + 2)):
            if len(entrants) >= max(wanted, 2):
                break
            layers = random.permutation(problem.free).tolist()
            if random.random() < self._options.cut:
                layers = layers[: random.integers(len(layers) + 1)]
            entrants[tuple(layers)] = None
        return Bracket.of(entrants, problem.episodes, self._episodes)
