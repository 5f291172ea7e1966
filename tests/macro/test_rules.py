"""Each update rule, worked by hand on one life with four inputs."""

import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from hbrl.core.lanes_math import Dice
from hbrl.macro import actor_critic, adult, child, fast_adult
from hbrl.macro.actor_critic import Memory
from hbrl.macro.child import reinforce
from hbrl.macro.mind import Action, MacroDecision, from_numbers, to_numbers

LN3 = math.log(3)  # σ(ln 3) = 0.75
KEY = np.uint32([1])
MANY = np.arange(40_000, dtype=np.uint32)


def one(value):
    return np.float32(value)[..., None].copy()


LAST_X, X = one([1, 0, 1, 0]), one([0, 1, 1, 0])


def decided(macro=0, preference=0.0, intended=(0.5, 0.5), action=None):
    pair = [Action(*map(one, each)) for each in (intended, action or intended)]
    return MacroDecision(np.uint32([macro]), one(preference), *pair)


def step(size):
    return approx([size, 0, size, 0], rel=1e-4)


def test_a_reinforcer_pays_its_liking_times_the_speed():
    assert reinforce(one([9, LN3 + 1, -1, 9]), X, one(0.4)) == approx(0.3, rel=1e-4)


def test_surprise():
    assert actor_critic.surprise(one(1), one(0.5), one(0.2)) == approx(1 + 4.5 - 2)


def test_a_child_learns_from_the_previous_cycle():
    weights = child.new_child(4, KEY).weights
    last = Memory(LAST_X, one(0.2), decided(intended=(0.5, 0.75), action=(0.9, 0.25)))
    memory = child.learn(weights, last, X, decided(), one(1))  # v = 0.5, so S = 3.5
    assert weights.evaluator.ravel() == step(0.1 * 3.5 * 0.2 * 0.8)
    assert weights.actor[0].ravel() == step(0.1 * 3.5 * 0.4 * 0.25)
    assert weights.actor[1].ravel() == step(0.1 * 3.5 * -0.5 * 0.1875)
    assert memory.v == 0.5  # from before the update, which would have raised it


@pytest.mark.parametrize(
    "pupil", [child.new_child(4, KEY), adult.new_adult(np.zeros((2, 2, 4, 1)), KEY, 0.02)]
)
def test_the_first_cycle_has_no_update_and_the_second_has(pupil):
    pupil.learn(X, pupil.act(X, 0), one(1))
    assert not any(to_numbers(pupil.weights))
    pupil.learn(X, pupil.act(X, 1), one(1))
    assert any(to_numbers(pupil.weights))


def test_noise_has_a_deviation_of_0_3_and_is_clipped():
    half = np.full(len(MANY), 0.5, np.float32)
    for a in actor_critic.explore(Action(half, half), Dice(MANY, 0)):
        assert np.mean(a > 0.8) == approx(0.159, abs=0.006)
        assert (np.mean(a == 0), np.mean(a == 1)) == approx((0.048, 0.048), abs=0.004)


def test_the_macro_actor_picks_in_proportion_to_its_outputs():
    w = np.zeros((3, 4, 1), np.float32)
    w[:, 1, 0] = LN3, -LN3, 0
    macro, preference = adult.pick(w, X, Dice(MANY, 0))
    assert np.bincount(macro) / len(MANY) == approx([3 / 6, 1 / 6, 2 / 6], abs=0.008)
    assert preference == approx(np.array([0.75, 0.25, 0.5])[macro], rel=1e-4)


def test_only_the_trainable_macro_action_is_noisy():
    learned = np.zeros((2, 2, 4, 300), np.float32)
    learned[0, 0, 1], learned[1, 1, 1] = LN3, -LN3
    decision = adult.new_adult(learned, MANY[:300], 0.02).act(X, 0)
    actions = np.transpose(decision.action)
    assert np.allclose(actions[decision.macro == 0], [0.75, 0.5])
    assert np.allclose(actions[decision.macro == 1], [0.5, 0.25])
    assert actions[decision.macro == 2].std() > 0.2


@pytest.mark.parametrize(("macro", "turn"), [(1, 0.5), (2, 0.9)])
def test_an_adult_teaches_only_what_was_picked(macro, turn):
    weights = adult.new_adult(np.ones((2, 2, 4, 1)), KEY, 0.02).weights
    last = Memory(LAST_X, one(0.2), decided(macro, 0.75, action=(turn, 0.5)))
    adult.learn(weights, last, X, decided(), one(1))  # S = 3.5
    assert weights.evaluator.ravel() == step(0.1 * 3.5 * 0.2 * 0.8)
    for k in range(3):
        assert weights.macro_actor[k].ravel() == step(0.1 * 3.5 * 0.1875 * (k == macro))
    assert weights.repertoire[2, 0].ravel() == step(0.1 * 3.5 * 0.4 * 0.25 * (macro == 2))
    assert (weights.repertoire[:2] == 1).all()


def test_a_new_task_wipes_all_but_the_frozen_macro_actions():
    pupil = adult.new_adult(np.ones((2, 2, 4, 1)), KEY, 0.02)
    fresh = to_numbers(pupil.weights)
    for cycle in range(20):
        pupil.learn(X, pupil.act(X, cycle), one(1))
    assert pupil.weights.repertoire[2].all(axis=0).any()
    pupil.change_task()
    pupil.learn(X, pupil.act(X, 20), one(1))
    assert to_numbers(pupil.weights) == fresh


def test_the_fast_adult_keeps_its_pick_for_a_stretch_and_then_rates_it():
    pupil = fast_adult.new_fast_adult(np.zeros((2, 2, 4, 1)), KEY, par=1.0)  # 3 cycles a stretch
    pupil.weights.ratings[:] = one([0.2, 0.5, 0.0])
    picks = []
    for cycle, reward in enumerate([0, 0, 0, 1, 0, 1]):
        decision = pupil.act(X, cycle)
        pupil.learn(X, decision, one(reward))
        picks.append(decision.macro.item())
        if cycle == 2:
            assert pupil.weights.ratings.ravel() == approx([0.24, 0.25, 0.08])
    assert picks == [1] * 6
    assert pupil.weights.ratings.ravel() == approx([0.272, (0.25 + 2 / 3) / 2, 0.144])


def test_state_survives_being_a_list_of_numbers():
    state = decided(2, 0.1, action=(0.3, 0.7))
    back = from_numbers(decided(), to_numbers(state))
    assert back == state
    assert back.macro.dtype == np.uint32
    with pytest.raises(ValueError, match="expected 6 numbers, not 1"):
        from_numbers(state, [0.0])
