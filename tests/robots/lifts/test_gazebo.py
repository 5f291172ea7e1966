import ctypes
import gc
import itertools
import math
import sys
from contextlib import closing
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from hbrl.core.errors import HbrlError, InputError
from hbrl.robots.lifts.gazebo import LIFTS, LiftingWorld, describe

DEFAULTS = {"dt": 0.005, "physics_step": 0.005, "side": 1.0, "travel": (0.0, 4.5)}
HEIGHTS = st.lists(st.floats(0, 4.5), min_size=3, max_size=3)


@pytest.fixture(scope="module")
def world():
    with closing(LiftingWorld(**DEFAULTS)) as world:
        yield world


def tilt_error(reading, side=1.0):
    """Degrees between the load's up and the normal of the plane through the supports."""
    bearings = np.radians([0, 120, 240])
    radius = side / math.sqrt(3)
    a, b, c = np.c_[radius * np.cos(bearings), radius * np.sin(bearings), reading.heights]
    normal = np.cross(b - a, c - a)
    up = Rotation.from_quat(reading.orientation).apply([0, 0, 1])
    return math.degrees(math.atan2(np.linalg.norm(np.cross(normal, up)), normal @ up))


def thrash(world, top_speed, *, seed=0, ticks=100, hold=1, dt=0.005, travel=(0.0, 4.5)):
    """Jump between full speed up, down and rest; return the heights asked for and the readings."""
    rng = np.random.default_rng(seed)
    path = [rng.uniform(*travel, 3)]
    readings = [world.put(path[0].tolist())]
    for tick in range(ticks):
        if tick % hold == 0:
            speeds = rng.choice([-top_speed, 0, top_speed], 3)
        path.append(np.clip(path[-1] + dt * speeds, *travel))
        readings.append(world.drive(((path[-1] - path[-2]) / dt).tolist()))
    return np.array(path), readings


@given(HEIGHTS)
def test_a_reset_is_at_rest_with_the_load_on_its_supports(world, heights):
    for reading in (world.put(heights), world.drive([0, 0, 0])):
        assert reading.heights == pytest.approx(heights, abs=1e-9)
        assert reading.speeds == pytest.approx([0, 0, 0], abs=1e-7)
        assert tilt_error(reading) < 1e-3


def test_a_reading_is_plain_floats(world):
    world.put(np.array([1, 2, 3]))
    reading = world.drive(np.array([1.0, 0.0, -0.5]))
    assert {type(number) for number in itertools.chain(*reading)} == {float}
    assert reading.speeds == pytest.approx([1, 0, -0.5], abs=1e-7)


@pytest.mark.parametrize(
    ("changes", "top_speed", "degrees"),
    [
        ({}, 1, 0.005),
        ({"physics_step": 0.001}, 5, 0.02),
        ({"physics_step": 0.001}, 45, 1),
        ({}, 45, 6),
        ({"dt": 0.01, "physics_step": 0.004, "side": 2.5, "travel": (1.0, 8.0)}, 5, 0.02),
        ({"dt": 0.002, "side": 0.5, "travel": (0.0, 1.0)}, 1, 0.005),
    ],
)
def test_heights_and_tilt_follow_the_commands(changes, top_speed, degrees, capfd):
    chosen = DEFAULTS | changes
    with closing(LiftingWorld(**chosen)) as world:
        for hold in (1, 7, 30):
            path, readings = thrash(
                world, top_speed, seed=hold, hold=hold, dt=chosen["dt"], travel=chosen["travel"]
            )
            assert np.abs([reading.heights for reading in readings] - path).max() < 1e-6
            assert all(tilt_error(reading, chosen["side"]) < degrees for reading in readings)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("held", [0, 80, 100])
def test_the_lifts_bear_the_load(held):
    """Push with the weight of the lifts' own moving parts plus `held` kg, and see what gives."""
    load, own = 80, 3 * (12 + 4 + 3)  # kg; each lift also raises a carriage, a rod and a clamp
    with closing(LiftingWorld(**DEFAULTS)) as world:
        world.put([2, 2, 2])
        ecm = world.server.ecm
        joints = [world.server.joint(lift, "lift") for lift in LIFTS]
        force = (held + own) * 9.81 / 3
        world.server.advance(20, [partial(joint.set_force, ecm, [force]) for joint in joints])
        accelerations = [joint.velocity(ecm)[0] / 0.1 for joint in joints]
    assert accelerations == pytest.approx([9.81 * (held - load) / (load + own)] * 3, abs=1e-4)


@settings(max_examples=25)
@given(st.integers(0, 1000), st.sampled_from([0, 1, 45, 500]), st.integers(0, 40))
def test_nothing_before_a_reset_leaves_a_trace(world, seed, top_speed, ticks):
    _, before = thrash(world, 5, ticks=20)
    thrash(world, top_speed, seed=seed, ticks=ticks)
    assert thrash(world, 5, ticks=20)[1] == before


def test_a_reset_to_almost_the_same_place_is_exact(world):
    expected = world.put([1, 2, 3])
    world.put([1, 2, 3 + 1e-7])
    assert world.put([1, 2, 3]) == expected


class Heap(ctypes.Structure):
    """glibc's `struct mallinfo2`."""

    _fields_ = [(name, ctypes.c_size_t) for name in (*"abcd", "mapped", *"ef", "used", *"gh")]


def allocated():
    """Return the bytes that malloc has handed out, and the most that Python's small objects take.

    Resident memory also moves by megabytes whenever the kernel joins pages or reads some in again.
    """
    (mallinfo := ctypes.CDLL(None).mallinfo2).restype = Heap
    gc.collect()
    return mallinfo().used + mallinfo().mapped + 512 * sys.getallocatedblocks()


def test_500_resets_keep_memory_flat_and_the_episode_the_same(world):
    with closing(LiftingWorld(**DEFAULTS)) as fresh:
        _, first = thrash(fresh, 5, ticks=300)
        before = allocated()
        for seed in range(500):
            thrash(fresh, 45, seed=seed, ticks=20)
        assert allocated() - before < 1e6
        assert thrash(fresh, 5, ticks=300)[1] == first
    assert thrash(world, 5, ticks=300)[1] == first


@pytest.mark.parametrize("top", [1.0, 4.5, 12.0])
def test_the_mast_reaches_the_carriage_at_the_top(top):
    lift = describe(0.005, 1.0, top).models["lift"]

    def z(path):
        return float(lift.findtext(path).split()[2])

    def upper_edge(name):
        return z(f".//visual[@name='{name}']/pose") + z(f".//visual[@name='{name}']//size") / 2

    carriage = top + z(".//link[@name='carriage']/pose") + upper_edge("slide")
    assert 0 < upper_edge("left_rail") - carriage < 0.3


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("dt", 0),
        ("dt", math.nan),
        ("physics_step", -0.001),
        ("side", 0.1),
        ("side", math.inf),
        ("travel", (2, 1)),
        ("travel", (-1, 4)),
        ("travel", (0, 100)),
    ],
)
def test_a_bad_setting_is_refused_by_name(key, value):
    with pytest.raises(InputError, match=f"^{key}: got "):
        LiftingWorld(**DEFAULTS | {key: value})


@pytest.mark.parametrize("numbers", [[1, 1], [1, 1, math.nan], [1, 1, math.inf]])
def test_bad_numbers_never_reach_the_physics(world, numbers):
    with pytest.raises(InputError, match=r"^heights: got"):
        world.put(numbers)
    with pytest.raises(InputError, match=r"^speeds: got"):
        world.drive(numbers)


def test_a_closed_world_says_so():
    world = LiftingWorld(**DEFAULTS)
    world.close()
    world.close()
    with pytest.raises(HbrlError, match="closed"):
        world.drive([0, 0, 0])
