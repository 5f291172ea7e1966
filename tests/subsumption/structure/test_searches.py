"""What every registered search must do, in a small world whose best order is known."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hbrl.core.experience import MAX_BEHAVIORS, NOBODY, Experience
from hbrl.runs.yaml_file import to_text
from hbrl.subsumption.learner import EpisodePlan
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.structure import SEARCHES
from hbrl.subsumption.structure.learner import StructureLearner
from hbrl.subsumption.structure.search import Problem

BLANK = Policy(np.zeros(0, np.int64), np.zeros(0, bool), np.zeros((0, 1)), np.zeros(0))
every_search = pytest.mark.parametrize("name", SEARCHES)


class Forage:
    """Behaviors are active at random. Food may come when the first active of `ideal` controls."""

    def __init__(self, count, ideal=None, food=1.0, scale=1.0, shift=0.0, ticks=40):
        self.count, self.food, self.scale, self.shift, self.ticks = count, food, scale, shift, ticks
        self.ideal = range(count) if ideal is None else ideal

    def run(self, structure, seed, start):
        random = np.random.default_rng([seed, start])
        active = random.random((self.ticks, 1, self.count)) < 0.35
        controllers = self.controllers(structure, active)
        fed = random.random((self.ticks, 1)) < self.food
        right = controllers == self.controllers(self.ideal, active)
        proposals = (active * np.arange(1.0, self.count + 1))[..., None]
        return Experience(
            observations=np.zeros((self.ticks + 1, 1, 0)),
            states=np.full(active.shape, -1),
            choices=active.astype(np.int64),
            proposals=proposals,
            controllers=controllers,
            commands=controllers[..., None] + 1.0,
            rewards=self.scale * (fed & right) + self.shift,
            memories=np.zeros((self.ticks + 1, 1, 0)),
        )

    @staticmethod
    def controllers(structure, active):
        controllers = np.full(active.shape[:2], NOBODY)
        for layer in reversed(structure):
            controllers[active[..., layer]] = layer
        return controllers

    def share(self, structure):
        """How often a structure controls as the ideal does."""
        active = np.random.default_rng(0).random((5000, 1, self.count)) < 0.35
        return (self.controllers(structure, active) == self.controllers(self.ideal, active)).mean()


def make(name, problem, **options):
    return StructureLearner(name, problem, SEARCHES[name].Options(**options))


def train(learner, world, seed, episodes):
    """Run some numbered episodes, and return each one's structure and start."""
    trials = []
    for episode in episodes:
        policy, start = learner.plan(EpisodePlan(BLANK))
        trials.append((policy.structure.tolist(), start))
        fresh = episode if start is None else start
        learner.learn(world.run(trials[-1][0], seed, fresh), policy)
    return trials


def best(learner):
    return learner.best(BLANK).structure.tolist()


def saved(learner):
    return json.loads(json.dumps(learner.state(), allow_nan=False))


@st.composite
def problems(draw):
    behaviors = draw(st.permutations(range(draw(st.integers(1, 6)))))
    split = draw(st.integers(0, len(behaviors)))
    pinned, free = tuple(behaviors[:split]), behaviors[split:]
    initial = draw(st.none() | st.integers(0, len(free)).map(lambda size: tuple(free[:size])))
    episodes, seed = draw(st.integers(1, 30)), draw(st.integers(0, 2**62 - 1))
    return Problem(tuple(sorted(free)), pinned, episodes, seed, initial, draw(st.booleans()))


def world_of(problem):
    return Forage(len(problem.free) + len(problem.pinned), food=0.3, shift=-0.05, ticks=10)


@every_search
@settings(max_examples=40)
@given(problem=problems())
def test_pinned_layers_never_move_and_the_problem_is_kept_to(name, problem):
    learner = make(name, problem)
    before = best(learner)
    trials = train(learner, world_of(problem), 0, range(problem.episodes + 5))
    for structure in [before, *(structure for structure, _ in trials), best(learner)]:
        assert tuple(structure[: len(problem.pinned)]) == problem.pinned
        assert len(set(structure)) == len(structure)
        assert set(structure) <= {*problem.pinned, *problem.free}
    assert problem.repeatable or all(start is None for _, start in trials)
    if problem.initial is not None:
        assert before == trials[0][0] == [*problem.pinned, *problem.initial]


@every_search
@settings(max_examples=40)
@given(problem=problems(), cut=st.integers(0, 35))
def test_a_restored_search_goes_on_exactly(name, problem, cut):
    world, whole, first, second = world_of(problem), *(make(name, problem) for _ in range(3))
    unbroken = train(whole, world, 0, range(35))
    broken = train(first, world, 0, range(cut))
    second.restore(saved(first))
    assert best(second) == best(first)
    assert broken + train(second, world, 0, range(cut, 35)) == unbroken
    assert saved(second) == saved(whole)


@every_search
@pytest.mark.parametrize("change", [{"seed": 1}, {"episodes": 45}, {"world": 1}], ids=str)
def test_another_run_does_not_compare_its_rewards_with_the_old(name, change):
    """The second run pays far more, so any structure would beat the winner's stored scores."""
    problem = Problem((0, 1, 2), (), 60, 0)
    first = make(name, problem)
    train(first, Forage(3), 0, range(60))
    assert best(first) == [0, 1, 2]
    problem = problem._replace(initial=(0, 1, 2), **change)
    second, world = make(name, problem), Forage(3, shift=10.0)
    second.restore(saved(first))
    for episode in range(problem.episodes):
        train(second, world, problem.seed, [episode])
        assert best(second) == [0, 1, 2]


@every_search
def test_a_further_run_goes_on_learning(name):
    first = make(name, Problem((0, 1, 2), (), 60, 0))
    train(first, Forage(3), 0, range(60))
    second = make(name, Problem((0, 1, 2), (), 400, 1, initial=tuple(best(first))))
    second.restore(saved(first))
    assert second.state()["best"] == best(first)
    train(second, Forage(3, ideal=(2, 1, 0)), 1, range(400))
    assert best(second) == [2, 1, 0]


@every_search
def test_a_structure_changed_by_hand_outranks_the_state(name):
    first = make(name, Problem((0, 1, 2), (), 60, 0))
    train(first, Forage(3), 0, range(60))
    second = make(name, Problem((0, 1, 2), (), 60, 0, initial=(2, 0)))
    second.restore(saved(first))
    assert best(second) == [2, 0]


@every_search
def test_a_state_that_names_a_pinned_behavior_is_refused(name):
    first = make(name, Problem((0, 1, 2), (), 60, 0))
    train(first, Forage(3), 0, range(60))
    second = make(name, Problem((0, 1), (2,), 60, 0))
    with pytest.raises(ValueError, match="not an order"):
        second.restore(saved(first) | {"free": [0, 1]})


@every_search
def test_an_episode_with_no_finite_reward_is_not_learned_from(name):
    learner = make(name, Problem((0, 1, 2), (), 60, 0))
    train(learner, Forage(3), 0, range(5))
    before = best(learner)
    train(learner, Forage(3, shift=np.nan), 0, range(5))
    assert saved(learner)["best"] == before


@every_search
def test_the_rewards_scale_plays_no_part(name):
    problem = Problem(tuple(range(5)), (), 60, 3)
    worlds = Forage(5, food=0.5), Forage(5, food=0.5, scale=128.0)
    assert train(make(name, problem), worlds[0], 0, range(60)) == train(
        make(name, problem), worlds[1], 0, range(60)
    )


@every_search
def test_the_state_stays_small(name):
    learner, world = make(name, Problem(tuple(range(20)), (), 1000, 0)), Forage(20, scale=1 / 3)
    for first in range(0, 1000, 250):
        train(learner, world, 0, range(first, first + 250))
        assert len(json.dumps(learner.state())) < 30_000
    assert len(to_text({"learners": {"structure": learner.state()}})) < 30_000


@every_search
def test_the_most_behaviors_allowed_can_be_searched(name):
    learner = make(name, Problem(tuple(range(MAX_BEHAVIORS)), (), 12, 0))
    trials = train(learner, Forage(MAX_BEHAVIORS), 0, range(12))
    assert len({tuple(structure) for structure, _ in trials}) > 3


@pytest.mark.parametrize("name", ["zero_order", "first_order"])
def test_a_structure_can_be_held_for_some_episodes(name):
    learner = make(name, Problem(tuple(range(5)), (), 30, 0), hold=3, playoff=0)
    trials = train(learner, Forage(5), 0, range(30))
    assert trials[0::3] == trials[1::3] == trials[2::3]
    assert trials[0] != trials[3]


def test_the_race_ignores_the_rewards_offset():
    problem = Problem(tuple(range(5)), (), 100, 3)
    plain, shifted = (
        train(make("race", problem), Forage(5, food=0.5, shift=shift), 0, range(100))
        for shift in (0.0, 8.0)
    )
    assert plain == shifted


@pytest.mark.parametrize("repeatable", [True, False])
def test_the_race_beats_halving_on_a_sparse_reward_with_harmful_behaviors(repeatable):
    world = Forage(12, ideal=(7, 2, 9, 4, 0, 11), food=0.1, ticks=200)
    shares = {"race": [], "halving": []}
    for name, found in shares.items():
        for seed in range(3):
            learner = make(name, Problem(tuple(range(12)), (), 600, seed, None, repeatable))
            train(learner, world, seed, range(600))
            found.append(world.share(best(learner)))
    assert np.mean(shares["race"]) > np.mean(shares["halving"]) + 0.1
