"""Windows and the learner together, on a clock of the test's own."""

import math

import numpy as np
import pytest

from hbrl.mux.windows import SILENT
from muxes import Run, mux_of

WRONG = {"pad": (0.1, 90), "dock": (0.1, 40), "wander": (0.1, 30), "seek": (0.1, 20)}
WRONG["avoid"] = (0.1, 10)
LISTED = ["dock", "wander", "seek", "avoid"]


def run_of(inputs=WRONG, locks=None, seed=0, **more):
    return Run(mux_of(inputs, locks, reorder=LISTED, window=2, **more), seed=seed)


def learn(run, seed):
    """Walls and goals come and go at random, and a person now and then drives into a wall."""
    random = np.random.default_rng(seed)
    while run.windows.done < run.online.episodes:
        wall, goal, person = random.random(3) < (0.25, 0.5, 0.01)
        pay = {"avoid": 0.0, "seek": 2.0 - 6 * wall, "wander": 1.0 - 6 * wall, "pad": -100.0}
        publishing = ["wander"] + ["avoid"] * int(wall) + ["seek"] * int(goal)
        forwarded = run.step(*publishing, *["pad"] * int(person), reward=lambda x, p=pay: p[x[0]])
        assert (forwarded == ["pad"]) == person
    return run.windows.best


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_the_order_and_leaves_an_input_that_never_spoke_where_it_was(seed):
    run = run_of(seed=seed)
    assert learn(run, seed) == ["pad", "dock", "avoid", "seek", "wander"]
    assert run.windows.dropped > 0
    assert min(sample.reward for sample in run.samples if sample.tick) > -100
    run.step("wander")
    assert run.mux.mux.order() == run.windows.best


def test_inputs_on_both_sides_of_a_lock_are_learned_apart():
    inputs = {**WRONG, "avoid": (0.1, 35)}
    run = run_of(inputs, {"slow": (0, 33)})
    assert learn(run, 0) == ["pad", "dock", "avoid", "seek", "wander"]


def test_a_lock_drops_the_window_but_one_below_every_listed_input_does_not():
    run = run_of(locks={"halt": (0, 15), "low": (0, 10)})
    run.mux.take_lock("low", True, 0.0)
    run.steps(5, "wander")
    assert (run.windows.hindrance, run.windows.dropped) == ("", 0)
    run.mux.take_lock("halt", True, run.now)
    run.steps(40, "wander")
    assert (run.windows.hindrance, run.windows.dropped, run.windows.done) == ("a lock holds", 1, 0)


@pytest.mark.parametrize(("pinned", "done"), [([], 0), (["pad"], 1)])
def test_a_window_counts_though_a_pinned_input_acts(pinned, done):
    run = run_of(pinned=pinned)
    run.steps(20, "wander", "pad")
    assert run.windows.done == done


def test_a_silent_reward_freezes_learning_on_the_best_order_until_it_is_back():
    run = run_of()
    trial = ["pad", "avoid", "seek", "wander", "dock"]
    run.windows.update = run.windows.update._replace(
        part={"structure": [*map(run.mux.names.index, trial)]}
    )
    run.steps(15, "wander")
    assert run.mux.mux.order() == trial
    # It dies just before the window's end, which comes sooner than the timeout.
    run.steps(40, "wander", reward=lambda _: math.nan)
    assert (run.windows.hindrance, run.windows.done) == (SILENT, 0)
    assert run.mux.mux.order() == list(WRONG)
    run.steps(20, "wander")
    assert run.windows.done == 1


def test_what_a_person_set_going_is_not_charged_to_the_next_window():
    run = run_of()
    run.step("wander", "pad")
    run.step("wander", reward=lambda _: -100.0)
    assert run.windows.hindrance == "settling"
    run.steps(2, "wander")
    assert run.samples


def test_a_parked_robot_uses_no_windows():
    run = run_of()
    run.steps(40)
    assert not run.samples
