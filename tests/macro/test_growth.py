"""The rules by which skills and their adult learn on any task, worked by hand."""

import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from hbrl.core.compiling import compiled
from hbrl.macro.actor_critic import unit
from hbrl.macro.breeding import founder, mutant
from hbrl.macro.features import centre_and_spread, encode
from hbrl.macro.growth import mark_traces, sense_signals, teach_adult
from hbrl.macro.lives import Survey
from hbrl.macro.skills import action_of, command_of, pick

SCALES = np.array([[1.0, 0.0], [0.5, 1.0], [10.0, 1.0]])
"""The first feature is centred on 1, has a spread of 2, and usually changes by 0.2."""


def inputs(*values):
    encode(np.array(values), SCALES, x := np.full(8, np.nan))
    return x


def test_a_feature_gives_one_input_above_its_centre_and_one_below():
    assert inputs(4.0, -0.5).tolist() == [1.5, 0, 0, 0.5, 1, 0, 0, 0]
    assert inputs(math.nan, math.inf).tolist() == [0, 0, 3, 0, 1, 0, 0, 0]


def test_a_bearing_is_centred_on_zero_and_a_rare_event_stays_in_range():
    assert centre_and_spread(np.array([-1.0, 3.0, math.inf])) == (0.0, 2.0)
    assert centre_and_spread(np.array([0.0] * 999 + [6.0])) == approx((0.006, 1.0))
    assert centre_and_spread(np.full(3, 0.1))[1] == 0.0


def test_signals_are_changes_in_usual_sizes_and_a_jump_counts_for_two():
    signals = np.full(8, np.nan)
    sense_signals(inputs(2.0, -3.0), inputs(1.8, 2.0), SCALES, np.array([0.75]), -5.0, signals)
    assert signals == approx([-1, -1, 2, -1, 0.5, -2, 0, 0])


def test_the_adult_favours_what_it_picked_before_a_good_surprise():
    x, traces = np.array([1.0, 1.0, 0.0, 0.0]), np.ones((3, 4))
    mark_traces(traces, 0.5, x, 1, np.array([0.75, 0.25]))
    assert traces[:, 0] == approx([0.5 - 0.375, 0.5 + 0.375, 0.5 + 0.5])
    preferences, evaluator, numbers = np.zeros((2, 4)), np.zeros(4), np.array([1.0, 0, 3, 0])
    teach_adult(preferences, evaluator, traces, 6.0, numbers)  # the errors' rms becomes 3
    assert evaluator == approx(0.02 * 6 * traces[2])
    assert preferences == approx(0.03 * 2 * traces[:2])


def test_a_tick_of_a_pinned_layer_marks_no_preference():
    mark_traces(traces := np.zeros((3, 4)), 0.5, np.ones(4), -1, np.array([0.75, 0.25]))
    assert traces[:, 0].tolist() == [0, 0, 0.25]


def test_the_adult_picks_by_the_exponentials_of_its_preferences():
    preferences = np.array([[800.0, 0, 0, 0], [800 + math.log(3), 0, 0, 0]])
    picks = [pick(preferences, np.ones(4), np.empty(2), draw) for draw in (0.24, 0.26, 1.0)]
    assert picks == [0, 1, 1]


@given(st.floats(0, 1), st.integers(-9, 9), st.integers(1, 9))
def test_a_whole_command_stays_in_its_range_and_stands_for_its_part(action, low, count):
    ranges = np.array([[low], [count], [1.0], [-99], [99]])
    command = command_of(action, ranges, 0)
    assert command in range(low, low + count)
    assert abs(action_of(command, ranges, 0) - action) <= 0.5 / count + 1e-12


def test_a_unit_of_plain_numbers_is_the_same_compiled():
    for size in (-40.0, -2.0, 0.0, 0.3, 40.0):
        w, x = np.array([size, 1.0, -1.0, 0.0]), np.ones(4)
        assert compiled(unit)(w, x) == unit(w, x) == approx(1 / (1 + math.exp(-size)), abs=1e-5)


@given(st.integers(0, 2**32), st.integers(1, 5))
def test_a_mutant_differs_in_one_skill_and_never_rewards_what_cannot_change(seed, skills):
    ones, random = np.ones(3), np.random.default_rng(seed)
    survey = Survey(np.array([0.0, 1.0, 0.0]), ones, ones, np.array([1.0, 0.5, 0.0]), 1.0, None)
    parent = founder(survey, skills, 2, random)
    parent.actors[:] = 1.0
    child, skill = mutant(parent, survey, random)
    for own, inherited in zip(child, parent, strict=True):
        assert np.array_equal(np.delete(own, skill, 0), np.delete(inherited, skill, 0))
    assert parent.actors.all()
    assert np.count_nonzero(child.reinforcers[skill, :3]) == 1
    assert not child.reinforcers[:, 3:6].any()
