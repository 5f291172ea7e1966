import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbrl.core.lanes_math import Dice
from hbrl.macro.mind import Action
from hbrl.robots.camera.constants import TrailsConstants
from hbrl.robots.camera.motion import (
    Pose,
    Target,
    drive_arc,
    place_target,
    reach,
    turn_then_advance,
)
from hbrl.robots.camera.retina import as_grids
from hbrl.robots.camera.twin import Twin

KEY = np.uint32([1])
RECTANGLES = (180, 70), (70, 180)  # half of the width and height, for green and for red


def one(kind, *values):
    return kind(*np.float32(values)[:, None])


def off_centre_line(x, y, trail):
    width, height = RECTANGLES[trail]
    return np.abs(np.maximum(np.abs(x - 250) - width, np.abs(y - 250) - height))


def colour(x, y):
    green, red = (off_centre_line(x // 1 + 0.5, y // 1 + 0.5, trail) < 15 for trail in (0, 1))
    return np.where(green & (~red | ((x - 250) * (y - 250) > 0)), 1, 2 * red)


@pytest.fixture(scope="module")
def arena():
    return Twin(TrailsConstants(), KEY).arena


def test_the_retina_sees_the_floor_by_its_formula_also_beyond_the_walls():
    twin = Twin(TrailsConstants(), np.arange(3000, dtype=np.uint32))
    x, y, heading = np.float64(twin.pose)
    inputs = twin.sense().reshape(4, 4, 3, -1)
    assert (inputs.sum(axis=2) == 1).all()
    for row, column in np.ndindex(4, 4):
        point = x + 1j * y + np.exp(1j * heading) * complex(25 + 10 * row, -15 + 10 * column)
        assert np.sum(inputs[row, column].argmax(axis=0) != colour(point.real, point.imag)) <= 1


def test_grids_put_the_far_left_point_at_the_top_left():
    assert as_grids(np.arange(48))[:, 0, 0].tolist() == [45, 46, 47]


def test_the_papers_robot_turns_and_then_advances(arena):
    pose = turn_then_advance(arena, one(Pose, 100, 200, 0), one(Action, 1, 0.5))
    assert np.ravel(pose) == pytest.approx([100 + 2.5 * 3**0.5, 202.5, math.pi / 6], abs=1e-4)


def test_the_robot_slides_along_a_wall(arena):
    pose = turn_then_advance(arena, one(Pose, 479, 200, math.pi / 6), one(Action, 0.5, 1))
    assert np.ravel(pose)[:2] == pytest.approx([480, 205], abs=1e-4)


@given(st.floats(-3, 3), st.floats(0, 1), st.floats(0, 1))
def test_an_arc_is_a_twist_held_for_a_cycle(arena, heading, turn, speed):
    headings = heading + (turn - 0.5) * math.pi / 3 * (np.arange(1000) + 0.5) / 1000
    end = 250 + 250j + 10 * speed * np.exp(1j * headings).mean()
    pose = drive_arc(arena, one(Pose, 250, 250, heading), one(Action, turn, speed))
    assert np.ravel(pose)[:2] == pytest.approx([end.real, end.imag], abs=1e-3)


@pytest.mark.parametrize(
    ("x", "y", "reward"), [(51, 260, 1), (149, 260, 1), (151, 260, 0), (120, 289, 1), (100, 283, 0)]
)
def test_either_front_corner_reaches_a_target_which_then_moves(arena, x, y, reward):
    pose, target = one(Pose, 100, 200, math.pi / 2), one(Target, x, y)
    earned, after = reach(arena, pose, target, 0, Dice(KEY, 0))
    assert (earned, after != target) == (reward, reward)


@pytest.mark.parametrize("trail", [0, 1])
def test_targets_lie_evenly_on_the_centre_line_crossings_included(arena, trail):
    x, y = place_target(arena, trail, Dice(np.arange(20_000, dtype=np.uint32), 0))
    assert off_centre_line(x, y, trail).max() < 2
    assert np.mean(colour(x, y) != 1 + trail) == pytest.approx(60 / 1000, abs=0.008)
    assert (x.mean(), y.mean()) == pytest.approx((250, 250), abs=3)
