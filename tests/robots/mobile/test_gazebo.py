"""The mobile robot in the Gazebo world that is raised from its map."""

import json
from contextlib import closing

import numpy as np
import pytest

import hbrl
from commands import succeeds
from hbrl.core.places import share_folder
from hbrl.reports.recording import Recording
from hbrl.reports.run_bag import RunBag
from hbrl.robots.mobile.gazebo import wall_faces
from hbrl.robots.mobile.routes import room_at
from hbrl.runs.worlds import GazeboTeam
from hbrl.subsumption.episode import world_stream
from launches import finished, up
from mobile_robots import room_task

PATROL = str(share_folder() / "config/tasks/patrol.py")


def test_each_face_has_the_floor_on_its_right_and_the_wall_on_its_left():
    walls = hbrl.load_task(PATROL).site.walls
    faces = wall_faces(walls) @ [1, 1j]
    right = -1j * np.diff(faces)[:, 0] / abs(np.diff(faces)[:, 0])
    middles = faces.mean(axis=1)
    assert all(room_at(walls, x.real, x.imag) > 0 for x in middles + 0.02 * right)
    assert all(room_at(walls, x.real, x.imag) == 0 for x in middles - 0.02 * right)
    assert len(faces) < 200


def test_gazebo_shows_the_twins_walls_and_obstacles_to_a_lidar_that_is_mounted_oddly():
    mounting = {"lidar_x": 0.1, "lidar_yaw": 2.0, "lidar_upside_down": True, "rays": 360}
    task = hbrl.load_task(PATROL).configured({"range_noise": 0, "dropout": 0, **mounting})
    c, seen = task.record, np.zeros((1, len(task.blank_observation)))
    with closing(GazeboTeam(task)) as team:
        for start in range(4):
            team.reset(world_stream(0, start), c).observe(seen, team, c)
            in_twin = task.observe(task.reset(world_stream(0, start), c), 0, c)
            assert seen[0, :13] == pytest.approx(in_twin[:13], abs=0.06)


def test_it_patrols_over_ros_and_its_report_has_the_map(tmp_path):
    task, run = room_task(tmp_path), tmp_path / "run"
    finished(up(task, run, "learn:=none", "episodes:=2"))
    twin = json.loads((run / "summary.json").read_text())["scores"]["hand_design"]["reward"]
    rows = np.genfromtxt(run / "metrics.csv", delimiter=",", names=True, usecols=range(3))
    assert rows["reward"].mean() > 0.7 * twin > 2
    assert (rows["performance"] >= 2).all()
    assert Recording(RunBag(run)).map.cells.shape == (80, 100)
    succeeds("report", run, "--out", tmp_path / "report.html")
    assert "traces" in (tmp_path / "report.html").read_text()
