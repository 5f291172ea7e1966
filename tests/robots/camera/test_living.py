import json
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbrl.core.errors import InputError
from hbrl.robots.camera.compiled_lives import live
from hbrl.robots.camera.life import ADULT, CHILD, LONGEST_EPISODE, Schedule
from hbrl.robots.camera.reinforcers import hand_written
from hbrl.runs.families import parse_policy, start_training
from hbrl.runs.resolving import Given, resolve


def training(**values):
    return start_training(resolve(Given(*each) for each in {"task": "trails", **values}.items()))


def lived(training, first=0):
    return [training.advance(step, map) for step in range(first, training.steps)]


@given(st.integers(1, 100_000), st.integers(1, 8), st.booleans())
def test_a_schedule_gives_each_stage_and_trail_its_turn(cycles, trails, both):
    usual = {CHILD: 100_000, ADULT: 5_000} if both else {ADULT: 5_000}
    schedule = Schedule(usual, trails, cycles)
    periods = [schedule[number] for number in range(schedule.episodes)]
    assert [key for key, _ in groupby(x[:2] for x in periods)] == [
        (x, k) for x in usual for k in range(trails)
    ]
    assert schedule[schedule.episodes + 7][:2] == periods[-1][:2]
    assert schedule.ticks <= LONGEST_EPISODE
    assert 0 <= schedule.ticks * schedule.episodes - cycles <= max(0.01 * cycles, 2 * trails)


@pytest.mark.parametrize("cycles", [20, 600, 1100, 10_000])
def test_round_numbers_of_cycles_are_kept(cycles):
    schedule = Schedule({ADULT: 5_000}, 2, cycles)
    assert schedule.ticks * schedule.episodes == cycles


def test_a_life_online_is_the_compiled_life():
    online = training(learn="both", adult="paper", childhood=500, adulthood=500, seed=1)
    rows, policy = lived(online), online.policy()
    compiled = live(policy.trails_constants(), 1, [0], policy.reinforcers)
    assert np.array_equal(np.float32(policy.macro_actions), compiled.macro_actions[0])
    rates = np.reshape([row["performance"] for row in rows if row["stage"] == ADULT], (2, -1))
    assert rates.mean(axis=1) == pytest.approx(compiled.overall[0])
    assert rates.any()


@pytest.mark.parametrize(
    ("learn", "adult"), [("child", "fast"), ("adult", "paper"), ("adult", "fast")]
)
def test_it_resumes_exactly_in_the_middle_of_a_trail(learn, adult):
    whole, resumed = (training(learn=learn, adult=adult, cycles=504) for _ in range(2))
    whole.advance(0, map)
    resumed.restore(json.loads(json.dumps(whole.state())))
    assert lived(resumed, 1) == lived(whole, 1)
    assert resumed.policy() == whole.policy()


@pytest.fixture(scope="module")
def grown():
    start = {"format": 1, "task": "trails", "reinforcers": hand_written(2).tolist()}
    life = training(cycles=3000, policy=start, seed=3)
    return lived(life), life.policy(), life.online().story()


def test_the_fast_adult_follows_the_targets_to_the_other_trail(grown):
    rows, _, story = grown
    assert (rows[5]["trail"], rows[-1]["trail"]) == ("green", "red")
    assert np.mean([row["macro_1"] for row in rows[2:6]]) >= 0.8
    assert np.mean([row["macro_2"] for row in rows[-3:]]) >= 0.8
    assert "targets on red" in story.splitlines()[-1]


def test_a_later_run_goes_on_from_the_policy(grown):
    policy = grown[1]
    frozen = training(learn="none", policy=policy.values(), cycles=2, seed=9)
    assert frozen.online().decider().decide(0, 0, np.zeros((1, 19)))[0, 0] == 1
    lived(frozen)
    assert frozen.policy() == policy


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"macro_actions": [[[0.0] * 48] * 2]}, "macro_actions: should be 2"),
        ({"learners": {"child": {"evaluators": "x"}}}, "learners.child: is damaged"),
        ({"learners": {"adult": {"kind": "wise", "weights": "", "picks": []}}}, "fast"),
        ({"learners": {"adult": {"kind": "paper", "weights": "", "picks": []}}}, "is damaged"),
    ],
)
def test_a_damaged_policy_is_refused(grown, change, message):
    with pytest.raises(InputError, match=message):
        parse_policy(grown[1].values() | change)


def test_a_policy_can_be_swapped_in_while_it_runs(grown):
    online = training(adult="paper").online()
    decider, view = online.decider(), np.zeros((1, 19))
    first = [decider.decide(0, tick, view) for tick in range(20)]
    decider.adopt("loaded", online.whole(grown[1]))
    assert {decider.decide(0, tick, view)[0, 0] for tick in range(20)} == {1}
    decider.adopt("loaded", online.whole(None))
    assert np.array_equal([decider.decide(0, tick, view) for tick in range(20)], first)


def test_a_policy_for_another_number_of_trails_is_refused(grown):
    with pytest.raises(InputError, match="should be 3"):
        training(policy=grown[1].values(), floor="three-trails")
