"""Gymnasium's environments as worlds."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

import hbrl
from hbrl.core.experience import NO_ACTION, NOBODY
from hbrl.gym.spaces import from_numbers, size, to_numbers
from hbrl.subsumption.structure import SEARCHES
from hbrl.tasks.rehearsal import Rehearsal
from task_files import CHECKOUT

CART = """
import hbrl

SIDES = {"left": 0, "right": 1}  # numba could not read this

def left(o, c):
    return SIDES["left"]

def right(o, c):
    return SIDES["right"] if o.x3 > 0 else None

table = hbrl.Table(lambda o, c: int(o.x3 > 0), ["left", "right"], {"push": lambda o, c: 1})
TASK = hbrl.gym_task(
    "CartPole-v1", [left, hbrl.Behavior("right", right, table)], constants=hbrl.Constants(ticks=15)
)
"""
MIXED = spaces.Dict(
    a=spaces.Discrete(3, start=-1),
    b=spaces.Tuple([spaces.Box(-1, 2, (2, 2)), spaces.MultiBinary(2)]),
    c=spaces.MultiDiscrete([2, 4]),
)


def left(o, c):
    return 0


@pytest.mark.parametrize(
    "settings",
    [
        {"learn": "structure", "episodes": 150},
        {"learn": "structure", "episodes": 150, "from_scratch": True},
        {},
    ],
    ids=["by the order", "by the order from scratch", "with the defaults"],
)
def test_mountain_car_is_solved(settings, tmp_path):
    policy = hbrl.train(CHECKOUT / "examples/mountain_car.py", out=tmp_path, **settings)
    environment, total = gymnasium.make("MountainCar-v0"), 0.0
    for seed in range(100):
        (seen, _), over = environment.reset(seed=seed), False
        while not over:
            action = int(policy.act([*seen, 0.0, 0.0]).command[0])
            seen, reward, *ends, _ = environment.step(action)
            total, over = total + reward, any(ends)
    assert total / 100 >= environment.spec.reward_threshold


def test_nothing_happens_after_an_early_end():
    task = hbrl.gym_task("CartPole-v1", [left], reward=lambda *_: 2.0)
    experience = Rehearsal(task).run([0], 0)
    lived = int((experience.observations[:, 0, -1] == 0).sum())
    assert 5 < lived < 15 < task.constants.ticks == 500
    assert experience.rewards.sum() == 2 * lived
    assert (experience.controllers[lived:] == NOBODY).all()
    assert (experience.choices[lived:] == NO_ACTION).all()


@pytest.mark.parametrize(
    "settings",
    [
        *({"learner": name, "episodes": 30} for name in SEARCHES),
        {"learn": "both", "episodes": 5},
        {"learn": "coevolution", "episodes": 2, "generations": 1, "evaluations": 20, "workers": 2},
    ],
    ids=str,
)
def test_every_learner_takes_an_uncompiled_task(settings, tmp_path):
    (file := tmp_path / "cart.py").write_text(CART)
    (tmp_path / "run.yaml").write_text("task: cart.py")
    policy = hbrl.train(tmp_path / "run.yaml", out=tmp_path / "run", from_scratch=True, **settings)
    assert policy.task.name == hbrl.load_task(str(file)).name
    if "learner" in settings:
        assert policy.structure[0] == "right"
    else:
        assert "tables:" in (tmp_path / "run/policy.yaml").read_text()


@given(st.lists(st.floats(-9, 9), min_size=size(MIXED), max_size=size(MIXED)))
def test_any_numbers_become_a_member_of_the_space_and_come_back(numbers):
    member = from_numbers(MIXED, iter(numbers))
    assert member in MIXED
    np.testing.assert_equal(from_numbers(MIXED, iter(to_numbers(MIXED, member))), member)


def test_what_does_not_fit_is_refused():
    with pytest.raises(hbrl.InputError, match="should have 4 names"):
        hbrl.gym_task("CartPole-v1", [left], observation="x v")
    with pytest.raises(hbrl.InputError, match="no time limit"):
        hbrl.gym_task(gymnasium.envs.classic_control.CartPoleEnv, [left])
    with pytest.raises(hbrl.InputError, match="has one, not 2"):
        Rehearsal(hbrl.gym_task("CartPole-v1", [left]).configured({"robots": 2})).run([0], 0)
