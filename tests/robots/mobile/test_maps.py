"""Maps read as Nav2's map server reads them, and are prepared for a robot."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from commands import refusal
from hbrl.core.errors import InputError
from hbrl.core.robot import OccupancyMap
from hbrl.robots.mobile.maps import office, read_map
from hbrl.robots.mobile.routes import Site, room_at, way_to
from mobile_robots import write_map

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
GREYS = np.array([[0, 100], [205, 254]], np.uint8)
OFFICE = Site(office(), 0.22, [], "the office")


@pytest.mark.parametrize(
    ("keys", "top", "bottom"),
    [
        ({}, [100, -1], [-1, 0]),
        ({"free_thresh": 0.25}, [100, -1], [0, 0]),
        ({"negate": "true"}, [0, -1], [100, 100]),
        ({"mode": "scale"}, [100, 91], [0, 0]),
        ({"mode": "RAW", "note": "passed over"}, [0, 100], [-1, -1]),
    ],
)
def test_greys_become_cells_from_the_bottom_row_up(keys, top, bottom):
    assert read_map(write_map(".", GREYS, **keys)).cells.tolist() == [bottom, top]


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "LA", "P"])
def test_a_png_reads_as_a_pgm_does_even_under_its_name(tmp_path, mode):
    path = write_map(".", GREYS)
    Image.fromarray(GREYS).convert(mode).save("room.pgm", "PNG")
    assert read_map(path).cells.tolist() == [[-1, 0], [100, -1]]


def test_a_pgm_may_have_a_comment_sixteen_bits_and_an_absolute_path(tmp_path):
    path = write_map(".", GREYS, str(tmp_path / "far.pgm"))
    pixels = (257 * GREYS.astype(int)).astype(">u2").tobytes()
    (tmp_path / "far.pgm").write_bytes(b"P5\n# CREATOR: map_saver\n2 2\n65535\n" + pixels)
    assert read_map(path).cells.tolist() == [[-1, 0], [100, -1]]


def test_what_is_not_opaque_is_unknown():
    pixels = np.dstack([GREYS, np.array([[255, 255], [255, 254]], np.uint8)])
    assert read_map(write_map(".", pixels, "room.png")).cells.tolist() == [[-1, -1], [100, -1]]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda image: image.unlink(), "room.pgm: No such file"),
        (lambda image: image.write_bytes(b"P5\n9 9\n255\nab"), "is not a whole PGM"),
        (lambda image: image.write_bytes(b"P5\n5000 5000\n255\n"), "limit of 16,777,216 pixels"),
        (lambda image: image.write_bytes(b"P5\n90000 90000\n255\n"), "limit of 16,777,216 pixels"),
        (lambda image: write_map(".", GREYS, resolution=0), "resolution: should be greater"),
        (lambda image: write_map(".", GREYS, origin=[0, 0]), "origin[2]: is missing"),
        (lambda image: write_map(".", GREYS, origin=[1e17, 0, 0]), "origin[0]: should be less"),
        (lambda image: write_map(".", GREYS, mode="binary"), "mode: should be 'trinary'"),
        (lambda image: write_map(".", GREYS * 0), "has no square metre of free floor"),
        (lambda image: None, "has no square metre of free floor"),
    ],
)
def test_a_bad_map_is_refused_and_no_file_is_written(tmp_path, spoil, cause):
    path = write_map(".", GREYS)
    spoil(tmp_path / "room.pgm")
    assert cause in refusal("new", "patrol", "--from", "mobile", "--map", path)
    assert not (tmp_path / "patrol.py").exists()


def test_a_map_needs_the_mobile_robot():
    assert "--map: needs --from mobile" in refusal("new", "rover", "--map", "room.yaml")


def test_a_map_is_turned_about_its_origin():
    turned = OccupancyMap(np.zeros((40, 120), np.int8), 0.05, (1.0, 2.0, math.pi / 2))
    site = Site(turned, 0.22, [(0.0, 3.0), (0.0, 7.0)], "")
    assert room_at(site.walls, 0.0, 5.0) == pytest.approx(1.0, abs=0.05)
    assert room_at(site.walls, 2.0, 3.0) == 0.0
    assert way_to(site.routes, 1, 0.0, 3.0).length == pytest.approx(4.0, abs=0.1)


def test_a_goal_behind_too_narrow_a_door_is_refused():
    goals = [(0.0, 0.0), (-4.0, -3.0)]
    assert Site(office(), 0.3, goals, "the office").routes.goals.tolist() == [[0, 0], [-4, -3]]
    with pytest.raises(InputError, match=r"cannot get to \(-4.0, -3.0\) on the office"):
        Site(office(), 0.5, goals, "the office")


def test_a_small_robots_goal_may_lie_between_the_cells_of_a_coarse_map():
    coarse = OccupancyMap(np.zeros((20, 20), np.int8), 0.2, (0, 0, 0))
    assert Site(coarse, 0.1, [(1.0, 1.0), (3.0, 3.0)], "").routes.goals[1].tolist() == [3, 3]


def test_goals_stay_in_a_building_whose_surroundings_count_as_free():
    cells = np.zeros((300, 300), np.int8)
    cells[70:230, 70:230], cells[72:228, 72:228] = 100, 0
    goals = Site(OccupancyMap(cells, 0.05, (0, 0, 0)), 0.22, [], "").routes.goals
    assert ((goals > 3.6) & (goals < 11.4)).all()


@settings(max_examples=50)
@given(st.integers(0, len(OFFICE.starts) - 1), st.integers(0, len(OFFICE.routes.goals) - 1))
def test_carrots_lead_to_the_goal_with_room_for_the_robot(start, goal):
    place, driven = OFFICE.starts[start], 0.0
    first = way = way_to(OFFICE.routes, goal, *place)
    while way.length > 0.1:
        stride = np.subtract((way.carrot_x, way.carrot_y), place)
        place, driven = place + 0.05 * stride / np.linalg.norm(stride), driven + 0.05
        way = way_to(OFFICE.routes, goal, *place)
        assert room_at(OFFICE.walls, *place) > 0.22
        assert driven < first.length + 0.1
    assert driven > 0.85 * first.length - 0.2
