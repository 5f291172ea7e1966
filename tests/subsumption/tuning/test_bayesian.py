"""The default learner, on rewards that are given by a formula."""

import json
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hbrl
from hbrl.core.tunables import Tunable
from hbrl.subsumption.optimizer import Design, SearchSpace
from hbrl.subsumption.trials import blank_outcomes
from hbrl.subsumption.tuning import Bayesian
from hbrl.subsumption.tuning.bayesian import round_size
from hbrl.subsumption.tuning.model import Data, Model, Prior
from hbrl.subsumption.tuning.orders import ranks_of, structures_of
from hbrl.subsumption.tuning.scales import Scales


class Observation(NamedTuple):
    x: float


class Constants(hbrl.Constants):
    limit: float = hbrl.tunable(1.0, 0.5, 2.0)
    speed: float = hbrl.tunable(0.2, 0.0, 1.0)
    gain: float = hbrl.tunable(0.1, 0.01, 10.0)
    gear: int = hbrl.tunable(1, 0, 4)


def guard(o, c):
    return 0.0 if o.x > c.limit else None


def unseen(o, c):
    return None


def go(o, c):
    return c.speed if o.x < 0.0 else None


def turn(o, c):
    return c.gain if o.x < 0.5 else None


def shift(o, c):
    return c.gear if o.x < 0.2 else None


def haste(before, command, after, tick, c):
    return 0.0


GUARD, UNSEEN, GO, TURN, SHIFT = ORDER = tuple(range(5))
LIMIT, SPEED, GAIN, GEAR = range(4)
FIRST = np.array([1.0, 0.2, 0.1, 1.0])


def space_of(episodes, seed, *, measures=(), structure=ORDER, reorder=True, tune=True):
    task = hbrl.Task(
        constants=Constants(),
        observation=Observation,
        command=Observation,
        reset=lambda random, c: np.zeros(1),
        observe=lambda state, robot, c: Observation(state[0]),
        step=lambda state, commands, random, c: None,
        reward=haste,
        measures=list(measures),
        behaviors=[guard, unseen, go, turn, shift],
    )
    return SearchSpace(task, Design(structure, FIRST), (GUARD,), reorder, tune, episodes, seed)


def merit(structure, tuned):
    """The best has turn over go, no shift, a speed of 0.7 and a gain of 1."""
    layers = list(structure)
    if GO not in layers or TURN not in layers:
        return -3.0
    order = (layers.index(TURN) < layers.index(GO)) - 0.5 * (SHIFT in layers)
    return order - 4 * (tuned[SPEED] - 0.7) ** 2 - np.log10(tuned[GAIN]) ** 2


def outcomes_of(task, trials, reward=merit):
    """Some starts are far easier than others. All but `unseen` are active now and then."""
    outcomes = blank_outcomes(task, len(trials.starts))
    outcomes.reward[:] = list(map(reward, trials.structures, trials.tuned))
    outcomes.reward[:] += 5.0 * np.sin(trials.starts)
    outcomes.measures[:] = trials.tuned[:, [SPEED]]
    acting = [GUARD, GO, TURN, SHIFT]
    outcomes.controlled[:, [*acting, -1]] = 1
    outcomes.active[:, acting] = sum(1 << each for each in acting)
    return outcomes


def rounds(learner, reward=merit):
    left = learner.space.episodes
    while left:
        trials = learner.ask()
        learner.tell(trials, outcomes_of(learner.space.task, trials, reward))
        left -= len(trials.starts)
        assert left >= 0
        yield trials


def learned(space, reward=merit, **options):
    learner = Bayesian(space, Bayesian.Options(**options))
    list(rounds(learner, reward))
    return learner


seeds = st.integers(0, 2**32)
few = settings(max_examples=8, deadline=None, derandomize=True)


@few
@given(st.integers(1, 80), seeds, st.sampled_from([(True, True), (True, False), (False, True)]))
def test_every_design_lies_in_the_search_space(episodes, seed, learns):
    space = space_of(episodes, seed, reorder=learns[0], tune=learns[1])
    learner = Bayesian(space, Bayesian.Options())
    for trials in rounds(learner):
        for structure, tuned in [*zip(*trials[:2], strict=True), learner.best()]:
            layers = tuple(each for each in structure if each >= 0)
            assert layers[0] == GUARD
            assert len(set(layers)) == len(layers)
            assert space.reorder or layers == ORDER
            assert space.tune or (tuned == FIRST).all()
            assert tuned[LIMIT] == FIRST[LIMIT], "the pinned layer reads it"
            assert tuned[GEAR] == round(tuned[GEAR])
            for value, each in zip(tuned, space.task.tunables, strict=True):
                assert each.low <= value <= each.high


@few
@given(seeds, st.sampled_from([ORDER, (GUARD,)]))
def test_a_restored_learner_asks_for_the_same_round(seed, structure):
    space, options = space_of(50, seed, structure=structure), Bayesian.Options(memory=32)
    learner = Bayesian(space, options)
    for _ in rounds(learner):
        restored = Bayesian(space, options)
        restored.restore(json.loads(json.dumps(learner.state())))
        np.testing.assert_equal(tuple(restored.best()), tuple(learner.best()))
        np.testing.assert_equal(tuple(restored.ask()), tuple(learner.ask()))


@few
@given(seeds)
def test_a_layer_that_was_never_active_keeps_its_rank(seed):
    learner = learned(space_of(60, seed))
    assert learner.untested() == [UNSEEN]
    assert learner.best().structure[:2] == (GUARD, UNSEEN)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("start", [ORDER, (GUARD,)], ids=["from a design", "from scratch"])
def test_it_finds_a_known_optimum(start, seed):
    structure, tuned = learned(space_of(500, seed, structure=start)).best()
    assert [each for each in structure if each != UNSEEN] == [GUARD, TURN, GO]
    assert tuned[SPEED] == pytest.approx(0.7, abs=0.1)
    assert tuned[GAIN] == pytest.approx(1.0, rel=0.5)
    assert tuned[GEAR] == FIRST[GEAR], "no layer that is left reads it"


@pytest.mark.parametrize("seed", range(3))
def test_it_gains_what_it_can_without_raising_a_measure(seed):
    structure, tuned = learned(space_of(500, seed, measures=[haste])).best()
    assert tuned[SPEED] <= FIRST[SPEED]
    assert merit(structure, tuned) > merit(ORDER, FIRST) + 1.5


def test_equal_rewards_keep_the_start_and_from_scratch_give_what_has_run():
    np.testing.assert_equal(tuple(learned(space_of(40, 0), lambda *_: 1.0).best()), (ORDER, FIRST))
    structure, _ = learned(space_of(40, 0, structure=(GUARD,)), lambda *_: 1.0).best()
    assert set(structure) == {GUARD, GO, TURN, SHIFT}


def test_a_gain_outlives_the_memory_of_how_it_was_found():
    space = space_of(600, 0, reorder=False)
    learner = Bayesian(space, Bayesian.Options(memory=32))
    for _ in rounds(learner, lambda _, tuned: tuned[SPEED] * (learner.state()["spent"] < 300)):
        pass
    assert learner.best().tuned[SPEED] != FIRST[SPEED]


@given(st.integers(1, 10**6), st.none() | st.integers(1, 100))
def test_the_rounds_spend_the_whole_budget_and_no_more(episodes, count):
    spent = 0
    while spent < episodes:
        designs, starts = round_size(episodes, spent, count)
        assert designs * starts > 0
        spent += designs * starts
    assert spent == episodes


@given(st.permutations(range(6)), st.integers(0, 6))
def test_a_structure_comes_back_from_its_ranks(order, length):
    structures = np.array([order[:length] + [-1] * (6 - length)])
    np.testing.assert_equal(structures_of(ranks_of(structures)), structures)


@given(st.floats(-1e3, 1e3), st.floats(1e-2, 1e3), st.floats(0, 1))
def test_a_value_is_in_range_and_near_its_place(low, width, place):
    scales = Scales([Tunable("x", low, low, low + width, False)])
    value = scales.values(np.array([place]))
    assert low <= value[0] <= low + width
    assert scales.places(value)[0] == pytest.approx(place, abs=0.01)


def test_the_model_ignores_how_easy_a_round_was():
    x = np.tile(np.linspace(-0.5, 0.5, 6), 2)[:, None]
    easy = np.repeat([0, 1], 6)
    data = Data(x, x[:, 0] + 3.0 * easy, easy, np.ones(12, int))
    mean = Model(data, Prior(np.ones(1), np.zeros(1)), np.full(5, -3.0) * [0, 1, 1, 1, 0]).mean(x)
    assert np.diff(mean[:6]) == pytest.approx(0.2, abs=0.03)
