"""A generation: deal teams, let them live, pass on their structures, and breed their tables."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator, default_rng

from hbrl.core.arrays import Floats, Integers
from hbrl.core.errors import InputError
from hbrl.core.packing import pack, unpack
from hbrl.core.randomness import LEARNING, mix
from hbrl.core.task import Task
from hbrl.subsumption.evolution.champion import Team, defended, is_same, layers_of, padded
from hbrl.subsumption.evolution.life import Live, Lives, Results, Terms, select
from hbrl.subsumption.evolution.memes import MemePool, first_values
from hbrl.subsumption.evolution.options import SHARINGS, EvolutionOptions, fitness
from hbrl.subsumption.evolution.populations import Populations
from hbrl.subsumption.policy import AS_RULE, Policy, choices_of, with_choices
from hbrl.subsumption.tables import learnable, ready_to_learn

CHALLENGERS = 3
"""How many of a generation's best lives meet the champion."""
SAMPLES = 32
"""The lives, each with its own starts, over which a champion is defended."""
MAX_BIRTHS = 20_000_000
"""The most that a generation's lives, times the choices and values of one, may come to."""


class Origin(NamedTuple):
    """What an evolution starts from."""

    policy: Policy
    pinned: tuple[int, ...]
    episodes: int
    """The length of a life that learns its structure."""
    seed: int
    from_scratch: bool
    """True begins with random tables. False begins with the policy, and defends it."""


class Coevolution:
    """The populations, the meme pool, and the champion: the best team so far."""

    def __init__(self, task: Task, origin: Origin, options: EvolutionOptions) -> None:
        self._origin, self._options, self._width = origin, options, len(task.behaviors)
        start, learned = origin.policy, options.structure == "learned"
        usable = range(self._width) if learned else start.structure.tolist()
        unpinned = [each for each in usable if each not in origin.pinned]
        self._free = unpinned if learned else []
        self._fixed = self._padded(origin.pinned if learned else start.structure.tolist())
        evolving = learnable(task, unpinned)
        _check_births(options.evaluations, len(start.tables) + len(self._free) ** 2)
        self._start = start = ready_to_learn(task, start, evolving, origin.from_scratch)
        self._populations = Populations(task, start, evolving, options.population)
        if origin.from_scratch:
            self._populations.randomize(self._random(0))
        else:
            self._populations.scatter(self._random(0))
        self._memes = MemePool(options.memes if learned else 0)
        self._champion = Team(self._populations.genes[0].copy(), self._padded(start.structure))
        self._optimism = 0.0

    def advance(self, generation: int, run: Live) -> dict[str, float]:
        """Go through one generation, counted from 1. Return its means and the champion's."""
        options, random = self._options, self._random(generation)
        members = self._populations.deal(options.evaluations, random)
        choices = self._populations.teams(members)
        results = self._live(choices, random, run)
        for structure, reward in zip(results.structures, results.reward.tolist(), strict=True):
            self._memes.report(layers_of(structure)[len(self._origin.pinned) :], reward)
        share = SHARINGS[options.sharing]
        merit = {each: fitness(members[each], share(results, each)) for each in members}
        best = np.argsort(-results.reward, kind="stable")[:CHALLENGERS]
        self._populations.breed(merit, generation, options, random)
        elite = Team(self._populations.genes[0].copy(), results.structures[best[0]])
        lucky = [Team(choices[life], results.structures[life]) for life in best]
        reward, performance = self._contest([self._champion, elite, *lucky], random, run)
        return {
            "reward": float(results.reward.mean()),
            "performance": float(results.performance.mean()),
            "best_reward": reward,
            "best_performance": performance,
        }

    def best(self) -> Policy:
        """Return the champion."""
        structure = np.array(layers_of(self._champion.structure), np.int64)
        return with_choices(self._start._replace(structure=structure), self._champion.choices)

    def state(self) -> dict[str, Any]:
        """Return, as plain data, all that it needs to go on exactly."""
        return {
            "genes": pack(self._populations.genes),
            "memes": [[list(meme), merit] for meme, merit in self._memes.fitness.items()],
            "choices": pack(self._champion.choices),
            "structure": list(layers_of(self._champion.structure)),
            "optimism": self._optimism,
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`, raising ValueError, KeyError or TypeError if it does not fit."""
        genes = unpack(state["genes"], self._populations.genes)
        choices = unpack(state["choices"], self._champion.choices)
        memes = {tuple(meme): float(merit) for meme, merit in state["memes"]}
        # Compiled code does not check its indices.
        if not (
            np.isin([*genes, choices], range(AS_RULE, self._start.tables.shape[1])).all()
            and set(state["structure"]) <= set(range(self._width))
            and all(set(meme) <= set(self._free) for meme in memes)
        ):
            raise ValueError("a choice or a behavior is out of range")
        self._populations.genes, self._memes.fitness = genes, memes
        self._champion = Team(choices, self._padded(state["structure"]))
        self._optimism = float(state["optimism"])

    def _live(self, choices: Integers, random: Generator, run: Live) -> Results:
        """Run a generation's lives. A round shares its start states, so members compare fairly."""
        count, scored = len(choices), self._options.scored
        seeds = random.integers(2**62, size=count)[np.arange(count) // self._options.population]
        if self._free and not self._optimism:
            # No value can be above the largest reward, whatever the reward's scale.
            structures = np.tile(self._champion.structure, (count, 1))
            self._optimism = float(run(*_frozen(choices, structures, seeds, 1)).largest.max())
        memes = self._memes.draw(count, random)
        if self._free and not self._origin.from_scratch:
            own = layers_of(self._champion.structure)[len(self._origin.pinned) :]
            memes = [own if each is None else each for each in memes]
        values: Floats = np.array(
            [first_values(each, self._free, self._optimism) for each in memes]
        )
        episodes = self._origin.episodes if self._free else scored
        free = np.array(self._free, np.int64)
        # No value is below minus the largest reward, so this keeps a behavior in some layer.
        tenure = self._optimism * (self._start.tabled[free] > 0) * self._options.keep_tables
        terms = Terms(free, tenure, episodes, min(scored, episodes))
        learned = run(Lives(choices, np.tile(self._fixed, (count, 1)), values, seeds), terms)
        if self._origin.from_scratch or not self._free:
            return learned
        # A short life may learn a far worse structure than the user's, and misjudge its tables.
        structures = np.tile(self._champion.structure, (count, 1))
        kept = run(*_frozen(choices, structures, seeds, terms.scored))
        worse = np.flatnonzero(learned.reward <= kept.reward)
        for part, other in zip(learned, select(kept, worse), strict=True):
            part[worse] = other
        return learned

    def _contest(self, teams: Sequence[Team], random: Generator, run: Live) -> tuple[float, float]:
        """Crown the best team on the same fresh episodes, since a life's score is part luck."""
        choices, structures = (np.array(part) for part in zip(*teams, strict=True))
        seeds = np.full(len(teams), random.integers(2**62))
        results = run(*_frozen(choices, structures, seeds, self._options.trials))
        winner = int(results.reward.argmax())
        if self._origin.from_scratch:
            self._champion = teams[winner]
        elif winner:
            before = self._champion
            self._champion = self._defend(teams[winner], random, run)
            winner *= not is_same(before, self._champion)
        return float(results.reward[winner]), float(results.performance[winner])

    def _defend(self, challenger: Team, random: Generator, run: Live) -> Team:
        """Return the champion, or what is left of a challenger that beats it once more."""
        seeds, episodes = (
            random.integers(2**62, size=SAMPLES),
            -(-4 * self._options.trials // SAMPLES),
        )

        def rewards(team: Team) -> Floats:
            choices, structures = (np.tile(part, (SAMPLES, 1)) for part in team)
            return run(*_frozen(choices, structures, seeds, episodes)).reward

        start = Team(choices_of(self._start.tables), self._padded(self._start.structure))
        return defended(self._champion, challenger, start, rewards)

    def _random(self, generation: int) -> Generator:
        return default_rng(mix(mix(self._origin.seed, LEARNING), generation))

    def _padded(self, layers: Sequence[int] | Integers) -> Integers:
        return padded(layers, self._width)


def _frozen(
    choices: Integers, structures: Integers, seeds: Integers, episodes: int
) -> tuple[Lives, Terms]:
    """Describe lives that learn nothing."""
    lives = Lives(choices, structures, np.zeros((len(seeds), 0, 0)), seeds)
    return lives, Terms(np.zeros(0, np.int64), np.zeros(0), episodes, episodes)


def _check_births(lives: int, size: int) -> None:
    if lives * size > MAX_BIRTHS:
        raise InputError(
            f"evaluations: {lives:,} lives of {size:,} choices and values each are more than the"
            f" {MAX_BIRTHS:,} that a generation may hold"
        )
