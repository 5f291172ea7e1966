"""Lifts with delay and noise, and their way back to a start."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbrl.core.randomness import stream
from hbrl.robots.lifts import twin
from hbrl.robots.lifts.robot import LiftHardware
from hbrl.tasks import load_task

LIFTING = load_task("lifting")


def heights(task, speed, ticks):
    random, c = stream(1), task.constants
    lifts = task.reset(random, c)
    seen = [lifts["height"].copy()]
    for _ in range(ticks):
        task.step(lifts, np.full((3, 1), speed), random, c)
        seen.append(lifts["height"].copy())
    return np.array(seen)


def test_a_delay_shifts_the_motion_by_whole_ticks():
    exact = heights(LIFTING.configured({"max_acceleration": 20}), 1.0, 20)
    late = heights(LIFTING.configured({"max_acceleration": 20, "delay": 0.02}), 1.0, 24)
    assert (late[4:] == exact).all()
    assert (late[:4] == exact[0]).all()


def test_noise_has_its_size_and_does_not_add_up():
    errors = heights(LIFTING.configured({"height_noise": 0.01}), 0.0, 300) - heights(
        LIFTING, 0.0, 0
    )
    assert errors.std() == pytest.approx(0.01, rel=0.1)
    assert abs(errors.mean()) < 0.001


def test_with_neither_the_exact_twin_runs():
    back = LIFTING.configured({"delay": 0.02, "coast": False}).configured({"delay": 0})
    assert (back.reset, back.step, back.idle) == (twin.reset, twin.step, None)


def start_low(random, c):
    lifts = twin.reset(random, c)
    for robot in range(c.robots):
        lifts[robot].height -= 1.0
    return lifts


@pytest.mark.parametrize("changes", [{}, {"delay": 0.02}])
def test_a_users_own_reset_and_idle_are_kept(changes):
    mine = replace(LIFTING, reset=start_low, idle=None).configured(changes)
    assert (heights(mine, 0.0, 0) == heights(LIFTING, 0.0, 0) - 1.0).all()
    assert mine.idle is None
    assert mine.configured({"delay": 0}).reset is start_low


def test_coasting_can_be_switched_back_on():
    assert LIFTING.configured({"coast": False}).configured({"coast": True}).idle is twin.keep_speed


@given(st.lists(st.floats(-0.5, 0.5), min_size=3, max_size=3), st.integers(0, 10))
def test_the_way_home_arrives_within_the_speed_limit(gaps, late):
    c = LIFTING.configured({"max_speed": 0.25, "max_acceleration": 1, "dt": 0.02}).constants
    left = [np.array(gaps)] * (late + 1)
    start, way_to = np.zeros(3, twin.LIFT), LiftHardware().robot(c).way_to
    while (commands := way_to(start, -left[-1 - late][:, None], c)) is not None:
        assert np.abs(commands).max() <= 0.25 + 1e-12
        left.append(left[-1] - c.dt * commands[:, 0])
        assert len(left) < 1000
