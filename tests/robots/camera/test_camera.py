import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbrl.macro.mind import Action
from hbrl.robots.camera.motion import Pose
from hbrl.robots.camera.vision import PATCH, WHOLE_IMAGE, Camera, Frame, classify, project
from hbrl.robots.camera.world import Place, Twist

PALETTE = np.array([(0, 0, 255), (0, 255, 0), (255, 0, 0), (255, 255, 0)], float)
SLANTED = [(0.3, 0.2), (0.7, 0.2), (1.0, 0.9), (0.0, 0.9)]
colours = st.lists(st.integers(0, 3), min_size=16, max_size=16).map(np.array)


def test_the_centre_of_the_patch_is_where_the_images_diagonals_cross():
    assert project(SLANTED, np.array(PATCH)) == pytest.approx(np.array(SLANTED))
    # The far side is 0.4 long and the near one 1, so they cross 0.4/1.4 of the way down.
    assert project(SLANTED, np.array([40.0, 0.0])) == pytest.approx([0.5, 0.2 + 0.7 * 0.4 / 1.4])


@given(colours, st.integers(1, 40), st.integers(1, 40))
def test_any_resolution_gives_the_same_retina(seen, tall, wide):
    image = PALETTE[seen.reshape(4, 4)[::-1, ::-1]].repeat(tall, 0).repeat(wide, 1)
    assert np.array_equal(Camera(WHOLE_IMAGE, PALETTE).retina(Frame.of(image)), seen)


@given(colours, st.floats(0.3, 1.5))
def test_dim_light_and_noise_change_no_colour(seen, light):
    image = PALETTE[seen.reshape(4, 4)[::-1, ::-1]].repeat(16, 0).repeat(16, 1)
    noisy = np.clip(light * image + np.random.default_rng(0).normal(0, 15, image.shape), 0, 255)
    assert np.array_equal(Camera(WHOLE_IMAGE, PALETTE).retina(Frame.of(noisy)), seen)


def test_the_light_is_judged_from_all_points_together():
    palette = np.array([(200, 40, 40), (240, 240, 240), (128, 128, 128)], float)
    assert classify(0.6 * palette[[0, 0, 1]], palette).tolist() == [0, 0, 1]
    assert classify(palette[[2, 2, 2]], palette).tolist() == [2, 2, 2]


@given(st.floats(2**-16, 1, width=32), st.floats(0, 1, width=32))
def test_a_twist_gives_its_action_back_to_the_last_bit(turn, speed):
    action = Action(np.float32([turn]), np.float32([speed]))
    assert Twist.of(action).action() == action


@given(st.floats(20, 1980, width=32), st.floats(-3, 3, width=32))
def test_a_place_gives_its_pose_back_to_the_last_bit(x, heading):
    pose = Pose(np.float32([x]), np.float32([x]), np.float32([heading]))
    assert Place.of(pose).pose() == pose


def test_a_move_is_made_in_the_robots_own_frame():
    start = Place(2.0, 1.0, np.pi / 2)
    assert list(start.then(Place(0.5, 0.2, 0.1))) == pytest.approx([1.8, 1.5, np.pi / 2 + 0.1])
    assert list(start.then(start.inverse())) == pytest.approx([0, 0, 0])
