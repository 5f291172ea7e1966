"""The default search for a mux's order."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hbrl.mux.markov import MOST_STATES, MarkovSearch, Ticks, rating
from hbrl.mux.order_search import Window


def window_of(order, active, pay):
    """Follow an order in which all inputs may trade places. `pay` is by controller."""
    controllers = np.array(order)[active[:-1, order].argmax(axis=1)]
    return Window(active, controllers, active[:-1], np.asarray(pay, float)[controllers])


@pytest.mark.parametrize(
    ("controllers", "settled"), [([0, 0, 0, 1], 3.0), ([1, 0, 0, 0], (1 + 4 + 9) / 25**2)]
)
def test_a_rating_on_paper_discounts_the_ticks_after_another_orders_choice(controllers, settled):
    """There is one state, in which input 0 earns 1 and input 1 earns 5, so the mean is 2."""
    controllers, state = np.array(controllers), np.zeros(4, int)
    alike = (3 + 2) / (3 + 1)
    found = rating(Ticks(state, controllers, state, 1.0 + 4 * controllers), np.array([0]))
    assert found == pytest.approx((alike + (settled + alike) / (settled + 1)) / 2)


def test_the_rating_of_the_order_that_ran_is_its_mean_reward():
    random = np.random.default_rng(0)
    states = random.choice(3, 5001, p=[0.6, 0.3, 0.1])
    rewards = np.array([1.0, -2.0, 7.0])[states[:-1]]
    ticks = Ticks(states[:-1], states[:-1], states[1:], rewards)
    assert rating(ticks, np.arange(3)) == pytest.approx(rewards.mean(), abs=0.01)


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 999), st.floats(0.01, 100), st.floats(-100, 100))
def test_a_rating_follows_the_rewards_scale_and_offset(seed, scale, offset):
    random = np.random.default_rng(seed)
    states, choices = random.integers(4, size=41), random.integers(-1, 3, size=5)
    ticks = Ticks(states[:-1], random.integers(3, size=40), states[1:], random.normal(size=40))
    changed = ticks._replace(reward=scale * ticks.reward + offset)
    assert rating(changed, choices) == pytest.approx(scale * rating(ticks, choices) + offset)


@pytest.mark.parametrize("seed", range(3))
def test_it_turns_the_worst_of_120_orders_into_the_best_in_30_windows(seed):
    search, random = MarkovSearch(tuple(range(5)), [range(5)], seed), np.random.default_rng(seed)
    for _ in range(30):
        active = (random.random((101, 5)) < [1, 0.4, 0.4, 0.4, 0.4]).astype(int)
        search.learn(window_of(search.trial(), active, range(5)))
    assert search.best() == (4, 3, 2, 1, 0)


def test_it_learns_among_more_states_than_it_keeps():
    search, random = MarkovSearch(tuple(range(8)), [range(8)], 0), np.random.default_rng(0)
    seen = set()
    for _ in range(12):
        active = (random.random((101, 8)) < [1] + [0.5] * 7).astype(int)
        seen |= set(map(tuple, active))
        search.learn(window_of(search.trial(), active, [0] + [1] * 7))
    assert len(seen) > MOST_STATES
    assert search.best().index(0) >= 4


def test_inputs_that_are_never_active_together_keep_their_order():
    search = MarkovSearch((0, 1), [(0, 1)], 0)
    for _ in range(5):
        search.learn(window_of(search.trial(), np.eye(2, dtype=int)[[0, 1, 0, 1]], [0, 9]))
    assert search.trial() == search.best() == (0, 1)


def test_an_order_is_charged_for_the_trouble_that_outlasts_its_window():
    """Input 0 earns 2 to input 1's 1, and at a window's end lands the robot in input 2's care."""
    search, trouble = MarkovSearch((2, 0, 1), [(0, 1)], 0), 0
    for _ in range(12):
        top = search.trial()[1]
        controllers = np.array([2] * trouble + [top] * (10 - trouble))
        trouble = 5 * (top == 0)
        active = np.array([[1, 1, each == 2] for each in (*controllers, 2 if trouble else top)])
        rivals = active[:-1] * (controllers != 2)[:, None]
        search.learn(Window(active, controllers, rivals, np.array([2.0, 1.0, -4.0])[controllers]))
    assert search.best() == (2, 1, 0)


@settings(max_examples=20, deadline=None)
@given(st.permutations(range(6)), st.integers(0, 99))
def test_inputs_move_only_in_their_bands_and_one_that_never_spoke_stays(order, seed):
    order, random = tuple(order), np.random.default_rng(seed)
    bands, silent = [order[:2], order[3:]], order[-1]
    search = MarkovSearch(order, bands, seed)
    for _ in range(8):
        trial = search.trial()
        rivals = np.zeros((4, 6), int)
        rivals[:2, order[:2]] = rivals[2:, order[3:5]] = 1
        controllers = np.array([min(np.flatnonzero(row), key=trial.index) for row in rivals])
        search.learn(Window(rivals[[0, 1, 2, 3, 0]], controllers, rivals, random.normal(size=4)))
        for each in (trial, search.best()):
            assert (set(each[:2]), each[2]) == (set(bands[0]), order[2])
        assert search.best()[-1] == silent
