import math
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from hbrl.core.errors import InputError
from hbrl.robots.camera import gazebo as trails
from hbrl.robots.camera.constants import TrailsConstants
from hbrl.robots.camera.gazebo import TrailsWorld
from hbrl.robots.camera.vision import Camera, Frame
from hbrl.robots.camera.world import STILL, Place, TwinFloor, Twist, fastest

PAPER = TrailsConstants(motion="arc")
TOP = fastest(0.3)


def agreement(world, constants, poses):
    floor = constants.load_floor()
    height, width = np.divide(floor.colours.shape, 100)
    places = np.random.default_rng(1).uniform(
        [0.2, 0.2, -math.pi], [width - 0.2, height - 0.2, math.pi], (poses, 3)
    )
    seen = [
        [
            Camera(each.corners, floor.palette).retina(Frame.of(each.put(Place(*x)).image))
            for x in places
        ]
        for each in (world, TwinFloor(constants))
    ]
    assert set(np.ravel(seen[1])) == set(range(len(floor.palette)))
    return np.equal(*seen).mean()


def wander(world, cycles=60):
    twists = np.random.default_rng(2).uniform([0, -TOP.turn], TOP, (cycles, 2))
    return [world.put(Place(1.7, 1.6, 0.7)), *(world.drive(Twist(*x)) for x in twists)]


@pytest.fixture(scope="class")
def world():
    with closing(TrailsWorld(PAPER.load_floor())) as world:
        yield world


class TestOnThePapersFloor:
    """A process has one renderer, so this world must end before the next test opens another."""

    def test_the_retina_agrees_with_the_twins(self, world):
        assert agreement(world, PAPER, 30) >= 0.97

    def test_it_drives_the_twins_arcs(self, world):
        ends = []
        for each in (world, TwinFloor(PAPER)):
            each.put(Place(2.0, 2.0, 0.3))
            for twist in [TOP] * 4 + [Twist(TOP.speed, 0)] * 4 + [Twist(0.1, -1.0)] * 4:
                each.drive(twist)
            ends.append(list(each.drive(STILL).place))
        assert ends[0] == pytest.approx(ends[1], abs=0.02)  # after 92 cm and two sharp turns

    def test_it_slides_along_a_wall_and_turns_away(self, world):
        world.put(Place(4.79, 2.0, 0.0))
        places = [world.drive(Twist(TOP.speed, 0.5)).place for _ in range(14)]
        assert max(place.x for place in places) < 4.81
        assert places[-1].heading == pytest.approx(14 * 0.15, abs=0.05)
        assert places[-1].y > 2.8

    def test_a_reset_leaves_no_trace(self, world):
        first = wander(world)
        world.put(Place(0.21, 0.21, -2.4))
        for _ in range(5):
            world.drive(Twist(TOP.speed, 0.1))
        for before, again in zip(first, wander(world), strict=True):
            assert before.place == again.place
            assert np.array_equal(before.image, again.image)

    def test_a_twist_that_is_not_finite_is_refused(self, world):
        with pytest.raises(InputError, match="finite"):
            world.drive(Twist(math.nan, 0.0))


def test_a_users_own_floor_is_rendered_in_its_colours_and_size(tmp_path):
    picture = np.full((160, 260, 3), 120, np.uint8)
    picture[20:60, 20:240], picture[100:140, 20:150] = (200, 120, 30), (20, 20, 20)
    Image.fromarray(picture).save(tmp_path / "a <b> & c.png")
    constants = TrailsConstants(floor=str(tmp_path / "a <b> & c.png"))
    with closing(TrailsWorld(constants.load_floor())) as world:
        assert agreement(world, constants, 20) >= 0.97
        world.put(Place(2.3, 0.8, 0.0))
        assert [world.drive(Twist(0.3, 0.0)) for _ in range(4)][-1].place.x < 2.41


def test_the_camera_sees_nothing_of_what_only_the_window_shows(monkeypatch):
    def view():
        with closing(TrailsWorld(PAPER.load_floor())) as world:
            world.show_target(4.7, 3.1)
            return world.put(Place(4.3, 3.1, 0.0)).image.astype(int)

    bare = view()
    monkeypatch.setattr(trails, "keep_only_what_the_camera_sees", lambda _description: None)
    assert np.abs(view() - bare).max() <= 2
