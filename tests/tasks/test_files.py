"""A path works wherever a task's name does, and a run keeps the version that it ran."""

import json
import shutil
from pathlib import Path

import pytest

from commands import afresh, files_in, refusal, succeeds
from hbrl.runs.yaml_file import read_mapping
from hbrl.tasks import load_task
from hbrl.tasks.files import identify
from task_files import UNCOMPILED, line_of, rover

FEW = ("--set", "episodes=12")
SHORT = ("ticks=100", "ticks=10")

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def reward(policy):
    return json.loads(succeeds("evaluate", policy, "--episodes", 5, "--json"))["reward"]


def test_an_edit_counts_in_the_next_run_and_not_in_the_last():
    succeeds("train", rover(), *FEW, "--out", "first")
    before = reward("first")
    Path("typed.yaml").write_text("format: 1\ntask: rover.py\nstructure: [drive]\n")
    driving = reward("typed.yaml")
    succeeds("train", rover(("return c.cruise", "return 0.2")), *FEW, "--out", "second")
    assert Path("second/metrics.csv").read_text() != Path("first/metrics.csv").read_text()
    assert reward("typed.yaml") > driving
    assert reward("first") == before


def test_a_set_goes_on_after_it_has_moved_and_the_file_is_gone():
    path = rover(path="a folder/rover.py")
    succeeds("train", path, *FEW, "--runs", 2, "--workers", 2, "--out", "whole")
    shutil.rmtree("a folder")
    shutil.copytree("whole", "far/moved", ignore=shutil.ignore_patterns("seed-1", "summary.json"))
    ended = afresh("resume", "far/moved")
    assert ended.returncode == 0, ended.stderr
    assert files_in("far/moved") == files_in("whole")
    assert "top layer first" in succeeds("show", "far/moved/seed-1")


def test_a_path_in_a_file_starts_beside_that_file():
    rover(UNCOMPILED, SHORT, path="project/rover.py")
    Path("project/run.yaml").write_text("task: rover.py\nepisodes: 2\n")
    succeeds("train", "project/run.yaml", "--out", "one")
    succeeds("train", "one/settings.yaml", "--out", "two")
    assert files_in("two") == files_in("one")
    shutil.copy("one/policy.yaml", "alone.yaml")
    assert "No such file" in refusal("evaluate", "alone.yaml")


def test_a_run_does_not_go_on_with_an_edited_copy():
    succeeds("train", rover(UNCOMPILED, SHORT), *FEW, "--out", "run")
    (copy,) = Path("run").glob("*.py")
    copy.write_text(copy.read_text().replace("0.1 *", "0.2 *"))
    assert "has changed since the run began" in refusal("resume", "run")


def test_a_policy_goes_on_in_the_edited_task_with_its_new_defaults():
    succeeds("train", rover(UNCOMPILED, SHORT), *FEW, "--set", "dt=0.2", "--out", "old")
    edits = ("(1.0, 0.2, 2.0)", "(2.0, 0.2, 2.0)"), ("near: float", "# near"), ("c.near", "1.5")
    succeeds("train", rover(UNCOMPILED, SHORT, *edits), *FEW, "--set", "policy=old", "--out", "new")
    policy = read_mapping(Path("new/policy.yaml"))
    assert policy["task"] == identify("rover.py")
    numbers = {"cruise": 2.0, "gain": 0.3, "lead": 0.5}
    assert policy["constants"] == {"robots": 1, "ticks": 10, "dt": 0.2, **numbers}
    shutil.rmtree("old")
    succeeds("resume", "new")
    assert "is for the task" in refusal("train", rover(path="other.py"), "--set", "policy=new")


@pytest.mark.parametrize(
    "command",
    [
        ("structure", *FEW),
        ("behaviors", *FEW),
        ("concurrent", *FEW),
        ("coevolution", "--set", "generations=1", "--set", "evaluations=40", "--workers", 2),
    ],
)
def test_a_copy_of_lifting_learns_just_what_lifting_does(command):
    succeeds("new", "mine", "--from", "lifting")
    succeeds("train", *command, "--set", "task=mine.py", "--out", "file")
    succeeds("train", *command, "--out", "name")
    assert Path("file/metrics.csv").read_text() == Path("name/metrics.csv").read_text()


def test_the_twin_and_not_the_name_says_which_robots_a_file_has():
    succeeds("new", "mine", "--from", "lifting")
    assert load_task("mine.py").robot is load_task("lifting").robot
    assert load_task(rover(path="lifting-mine.py")).robot is None
    Path("mine.yaml").write_text("format: 1\ntask: mine.py\nstructure: [stop, push_more]\n")
    scored = succeeds("evaluate", "mine.yaml", "--backend", "gazebo", "--episodes", 1, "--json")
    in_twin = succeeds("evaluate", "mine.yaml", "--episodes", 1, "--json")
    assert json.loads(scored)["reward"] == pytest.approx(json.loads(in_twin)["reward"], rel=0.1)


def test_a_file_runs_over_ros_as_in_the_twin_and_is_reported_and_replayed():
    ended = afresh("up", rover(), "episodes:=3", "out:=ros")
    assert ended.returncode == 0, ended.stderr
    succeeds("train", "rover.py", "--set", "episodes=3", "--out", "twin")
    assert Path("ros/metrics.csv").read_text() == Path("twin/metrics.csv").read_text()
    succeeds("report", "ros", "--out", "page.html")
    assert "creep" in Path("page.html").read_text()
    assert "--task" in refusal("replay", "ros")
    succeeds("replay", "ros", "--task", "rover.py")
    succeeds("replay", "ros", "--policy", "ros")


def test_a_launch_names_the_line_that_does_not_compile():
    ended = afresh("up", rover(("return c.cruise", "return float(len(dir(c)))")), "out:=ros")
    assert ended.returncode == 2, ended.stderr
    assert f"hbrl: rover.py:{line_of('dir(c)')}: " in ended.stderr
    assert "Traceback" not in ended.stderr
