"""The mobile robot's twin, and the patrol that `hbrl new` writes."""

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import hbrl
from commands import refusal, succeeds
from hbrl.core.randomness import stream
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.policy import make_policy
from mobile_robots import HEIGHT, WIDTH, exact_range, room_task

EXACT = {"range_noise": 0, "dropout": 0, "drift": 0, "obstacles": 0}
AT_ONCE = {"delay": 0, "lag": 0, "max_acceleration": 99, "max_turn_acceleration": 99}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return room_task(tmp_path_factory.mktemp("room"))


def drive(file, constants, start, commands, post=None, seed=0):
    """Return the state after each command."""
    task = hbrl.load_task(file).configured(constants)
    random, states = stream(seed), []
    state, step = task.runnable(task.reset)(random, task.record), task.runnable(task.step)
    state[0]["motion"][:3] = state[0]["believed"][:3] = start
    state[0]["obstacles"][0, :2] = post or state[0]["obstacles"][0, :2]
    for command in commands:
        step(state, np.array([command], float), random, task.record)
        states.append(state.copy())
    return np.concatenate(states)


@settings(max_examples=30)
@given(st.floats(0.3, 2.5), st.floats(0.3, HEIGHT - 0.3), st.floats(-3, 3))
def test_rays_end_where_geometry_says(file, x, y, heading):
    constants = EXACT | {"obstacles": 1, "moving": 0, "lidar_x": 0.1, "lidar_range": 9}
    (state,) = drive(file, constants, (x, y, heading), [(0, 0)], post=(3.2, 2.0))
    origin = x + 0.1 * math.cos(heading), y + 0.1 * math.sin(heading)
    angles = heading + np.arctan2(state["sin"], state["cos"])
    exact = [exact_range(*origin, angle, (3.2, 2.0, 0.15)) for angle in angles]
    # A ray that grazes a wall may pass a cell's side before it is found to be in the wall.
    assert state["ranges"] == pytest.approx(exact, abs=0.04)
    assert np.median(abs(state["ranges"] - exact)) < 1e-6


def test_the_lidar_has_its_noise_and_loses_its_share_of_rays(file):
    constants = EXACT | {"range_noise": 0.02, "dropout": 0.1, "lidar_range": 9}
    ranges = drive(file, constants, (2, 2, 0), [(0, 0)] * 300)["ranges"]
    assert np.isinf(ranges).mean() == pytest.approx(0.1, abs=0.01)
    assert np.ma.masked_invalid(ranges).std(axis=0).mean() == pytest.approx(0.02, rel=0.05)


@pytest.mark.parametrize(
    ("constants", "speeds"),
    [
        ({}, [0.4, 0.4, 0.4]),
        ({"delay": 0.15}, [0.0, 0.2, 0.4]),
        ({"lag": 0.1}, [0.4 * (1 - math.exp(-n)) for n in (1, 2, 3)]),
        ({"speed_gain": 0.5}, [0.2, 0.2, 0.2]),
        ({"max_speed": 0.25, "max_acceleration": 1}, [0.1, 0.2, 0.25]),
    ],
)
def test_the_base_follows_a_step_by_its_constants(file, constants, speeds):
    motion = drive(file, EXACT | AT_ONCE | constants, (2, 2, 0), [(0.4, 0)] * 3)["motion"]
    assert motion[:, 3] == pytest.approx(speeds)
    assert motion[-1, 0] == pytest.approx(2 + 0.1 * sum(speeds))


def test_odometry_drifts_by_its_constant_in_a_metre(file):
    constants, commands = EXACT | AT_ONCE | {"drift": 0.02}, [(0.5, 0)] * 20
    ends = [drive(file, constants, (2, 2, 0), commands, seed=seed)[-1] for seed in range(100)]
    assert np.std([x["believed"][0] - x["motion"][0] for x in ends]) == pytest.approx(0.02, rel=0.2)


def test_a_wall_holds_the_robot_and_is_felt(file):
    last = drive(file, EXACT, (4, 2, 0), [(0.5, 0)] * 50)[-1]
    assert WIDTH - 0.25 < last["motion"][0] < WIDTH - 0.13
    assert hbrl.mobile.Observation(*last["observation"]).contact == 1


def test_a_changed_radius_gets_paths_of_its_own(file):
    task = hbrl.load_task(file)
    assert task.configured({"lag": 0.3}).step is task.step
    assert task.configured({"radius": 0.5}).site.starts.min() > 0.6 > task.site.starts.min()


def test_the_range_of_commands_follows_the_limits(file):
    task = hbrl.load_task(file).configured({"max_speed": 0.2, "max_turn": 3})
    assert task.command_range == [(0.0, 0.2), (-3, 3)]


def test_stop_may_be_pinned_with_others_and_the_defaults_replaced(tmp_path):
    more = "pinned=['stop', 'follow_gap'], command_range=[(-1, 1), (-1, 1)]"
    task = hbrl.load_task(room_task(tmp_path, more)).configured({"max_speed": 0.2})
    assert task.names(task.indices(task.hand_design)) == ["stop", "follow_gap", "go_to_goal"]
    assert task.command_range == [(-1, 1), (-1, 1)]


@pytest.mark.usefixtures("in_an_empty_folder")
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("obstacles: int = 40", "obstacles: should be less than or equal to 16"),
        ("max_turn: float = -1.5", "max_turn: should be greater than 0"),
    ],
)
def test_a_constant_that_is_declared_again_keeps_its_bounds(line, cause):
    succeeds("new", "patrol", "--from", "mobile")
    file = Path("patrol.py")
    file.write_text(file.read_text().replace("max_turn: float = 1.5", line))
    assert cause in refusal("check", file)


@pytest.mark.usefixtures("in_an_empty_folder")
@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"goals": [(1, 2)]}, "goals: should be from 2 to 16"),
        ({"goals": [(1, 2), (9, 9)]}, "cannot get to (9.0, 9.0)"),
        ({"goals": [(1, 2), (3, "a")]}, "goals[1][1]"),
        ({"more": "sensors=[mobile.Sensor('x', 0, None)]"}, "sensors: Encountered duplicate"),
        ({"more": "sensors=[mobile.Sensor('b', 0, max, 'battery')]"}, "b: topic should be"),
    ],
)
def test_a_wrong_task_is_refused(edit, cause):
    assert cause in refusal("check", room_task(".", **edit))


@pytest.mark.usefixtures("in_an_empty_folder")
def test_the_starter_learns_to_beat_its_hand_design_and_is_drawn():
    succeeds("new", "patrol", "--from", "mobile")
    assert len(Path("patrol.py").read_text().splitlines()) < 100
    policy = hbrl.train("patrol.py", out="run", episodes=1500, ticks=300)
    hand, learned = (policy.summary["scores"][each] for each in ("hand_design", "learned"))
    assert learned["reward"] > hand["reward"] > 10
    assert policy.structure[0] == "stop"
    # Only the pinned stop keeps this one from whatever is not on the map.
    assert policy.evaluate(200, structure=["stop", "go_to_goal"])["collisions"] < 0.05
    unguarded = make_policy(policy.task, policy.task.indices(["go_to_goal"]))
    assert evaluate(policy.task, unguarded, 200, 0).measures[:, 0].mean() > 0.3
    succeeds("animate", "run", "--out", "run.gif")
    with Image.open("run.gif") as animation:
        assert animation.n_frames > 50
    assert "does not exist yet" in refusal("animate", "run", "--out", "run.gif")
