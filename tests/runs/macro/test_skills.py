"""Reinforcers on a user's task: growing skills, going on with them, and using them as behaviors."""

import contextlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

import hbrl
from commands import refusal, succeeds
from hbrl.bags.topics import DECISIONS, REWARD
from hbrl.runs.families import start_training
from hbrl.runs.resolving import Given, resolve
from launches import finished, read_bag, results, up
from task_files import UNCOMPILED, rover

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

SMALL = {"population": 12, "generations": 6, "childhood": 6000, "adulthood": 2000, "skills": 2}
FEATURES = """def closing(o, c):
    return o.gap - o.speed


TASK ="""
EDITS = (
    ("TASK =", FEATURES),
    ("[drive, creep, brake],", "[brake], pinned=['brake'], features=['speed', closing],"),
    ("lead: float = hbrl.tunable(0.5", "lead: float = hbrl.tunable(0.2"),
)


def sets(**values):
    return [word for key, value in values.items() for word in ("--set", f"{key}={value}")]


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    """A rover that has only its brake, and has grown the rest."""
    with contextlib.chdir(tmp_path_factory.mktemp("grown")):
        succeeds("train", rover(*EDITS), *sets(**SMALL), "--workers", 1, "--out", "run")
        return Path("run").resolve()


def test_a_task_with_nothing_to_order_grows_skills_that_reach_the_dock(grown):
    summary = json.loads((grown / "summary.json").read_text())
    scores = summary["scores"]
    assert summary["verdict"] == "better"
    assert scores["learned"]["reward"] > 0.4 * scores["hand_design"]["reward"]  # both are costs
    assert hbrl.load_policy(grown).evaluate()["reward"] == scores["learned"]["reward"]


def test_the_result_is_the_same_on_workers_and_by_the_experiment(grown):
    task = rover(*EDITS)
    succeeds("train", "reinforcers", *sets(task=task, **SMALL), "--workers", 2, "--out", "again")
    assert results(Path("again")) == results(grown)


def test_a_life_goes_on_exactly_from_its_state(grown):
    given = {"policy": str(grown), "learn": "child,adult", "episodes": 4}
    settings = resolve(Given(*each) for each in given.items())
    whole = start_training(settings)
    for step in range(4):
        resumed = start_training(settings)
        resumed.restore(json.loads(json.dumps(whole.state())))
        row = whole.advance(step, map)
        assert (resumed.advance(step, map), resumed.state()) == (row, whole.state())
    assert row["stage"] == "adult"


def test_show_words_each_reinforcer_and_runs_no_file(grown):
    values = yaml.safe_load((grown / "policy.yaml").read_text())
    first, second = values["skills"]
    first["reinforcer"] = {"change": {"closing": -0.6}, "command": {"speed": 0.5}, "reward": 4}
    second["reinforcer"] = {"distance": {"speed": -1}}
    first["preference"], second["preference"] = [0, 0, 2, 0, 0], [0] * 5
    values["features"][0]["centre"] = 0
    Path("alone.yaml").write_text(yaml.safe_dump(values, sort_keys=False))
    shown = succeeds("show", "alone.yaml")
    assert "Below the pinned behaviors" in shown
    assert "closing falling (0.6), a high speed command (0.5), the task's reward (4)" in shown
    assert "speed nearing 0 (1)" in shown
    assert "favoured when closing is high" in shown


def test_a_pinned_layer_goes_before_every_skill(grown):
    policy = hbrl.load_policy(grown)
    assert policy.act([0.1, 1.0]) == ((-1.0,), "brake")
    assert policy.act([4.0, 0.0]).controller.startswith("skill_")


def test_a_file_whose_keys_a_tool_has_sorted_means_the_same(grown):
    file = shutil.copytree(grown, Path("copy")) / "policy.yaml"
    file.write_text(yaml.safe_dump(yaml.safe_load(file.read_text()), sort_keys=True))
    assert hbrl.load_policy(file).evaluate(20) == hbrl.load_policy(grown).evaluate(20)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("name: closing", "name: nearing", "closing"),
        ("preference: [", "preference: [1, ", "skills[0].preference: should have 5 weights"),
        ("skills:", "pinned: [break]\nskills:", "unknown behavior 'break'"),
        ("[-1.0, 1.0]", "[1.0, -1.0]", "command_range.speed: should be [low, high]"),
    ],
)
def test_a_policy_that_does_not_fit_is_refused(grown, old, new, words):
    file = shutil.copytree(grown, Path("copy")) / "policy.yaml"
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))
    assert words in refusal("evaluate", file)


def test_a_life_over_ros_learns_what_it_does_in_the_twin(grown):
    settings = {"policy": grown, "learn": "child,adult", "episodes": 4}
    succeeds("train", "reinforcers", *sets(task=rover(*EDITS), **settings), "--out", "twin")
    finished(up("rover.py", Path("ros"), *(f"{key}:={x}" for key, x in settings.items())))
    learned = [
        next(filter(Path.exists, (Path(run, "candidate.yaml"), Path(run, "policy.yaml"))))
        for run in ("twin", "ros")
    ]
    assert learned[0].read_text() == learned[1].read_text() != (grown / "policy.yaml").read_text()
    assert Path("ros/metrics.csv").read_text() == Path("twin/metrics.csv").read_text()
    assert len(read_bag(Path("ros"))[f"/{DECISIONS}"]) == 4 * 101
    succeeds("replay", "ros", "--task", "rover.py")
    succeeds("report", "ros")


def test_the_worst_episodes_of_grown_skills_are_recorded(grown):
    succeeds("evaluate", grown, "--episodes", 20, "--worst", 1, "--out", "worst")
    rewards = [each.data[-1] for each in read_bag(Path("worst"))[f"/{REWARD}"]]
    least = min(hbrl.load_policy(grown).evaluate(20)["per_episode"]["reward"])
    assert sum(rewards) == pytest.approx(least)


def test_a_skill_acts_as_a_behavior_as_it_did_where_it_grew(grown):
    policy = hbrl.load_policy(grown)
    for gap in np.linspace(1.0, 6.0, 12):
        seen = policy.task.observation(gap, 0.3)
        command, controller = policy.act(seen)
        skill = policy.skill(int(controller[-1]), "go", when=lambda o, c: o.gap > 3.0)
        assert skill.rule(seen, None) == (command if gap > 3.0 else None)


def test_skills_and_a_whole_grown_controller_are_ordered_among_other_behaviors(grown):
    shutil.copytree(grown, "grown")
    skills = (
        "[creep, brake, GROWN.skill(1, 'one'), GROWN.skill(2, 'two'), GROWN.as_behavior('all')]"
    )
    edits = ("TASK =", "GROWN = hbrl.load_policy('grown')\nTASK ="), EDITS[-1], UNCOMPILED
    task = rover(*edits, ("[drive, creep, brake]", skills), path="mixed.py")
    design = hbrl.hand_design(task)
    creeping = design.evaluate(3, structure="creep")["reward"]
    for layers in ("brake,one,two", "all"):
        assert design.evaluate(3, structure=layers)["reward"] > 0.5 * creeping
    succeeds("train", task, *sets(learn="both", episodes=4, ticks=20), "--out", "run")
    shutil.rmtree("grown")
    assert "as it learned to for" in succeeds("show", "run")
    succeeds("evaluate", "run", "--episodes", 1)


def test_an_edited_task_gets_its_new_pinned_layer_and_no_stronger_commands(grown):
    edits = ("[brake], pinned=['brake']", "[creep], pinned=['creep'], command_range=[(-9, 0.2)]")
    moved = hbrl.train(rover(*EDITS, edits, UNCOMPILED), policy=grown, learn="none", episodes=1)
    before = hbrl.load_policy(grown)
    speeds = [[each.act([gap, 0.3]).command[0] for gap in range(2, 7)] for each in (moved, before)]
    assert max(speeds[1]) > 0.2
    assert speeds[0] == pytest.approx([min(each, 0.2) for each in speeds[1]])
    assert moved.act([1.0, 0.0]).controller == "creep"


@pytest.mark.parametrize(
    ("edit", "skill", "words"),
    [
        (('"Command", "speed"', '"Command", "push"'), "skill(1, 'go')", "commands (speed)"),
        (('"gap speed"', '"gap pace"'), "skill(1, 'go')", "its policy observes speed"),
        (UNCOMPILED, "skill(1, 'go', when=3)", "go: when: should be a function"),
        (UNCOMPILED, "skill(3, 'go')", "should be from 1 to 2"),
    ],
)
def test_a_skill_that_does_not_fit_its_new_task_is_refused(grown, edit, skill, words):
    behaviors = f"[hbrl.load_policy({str(grown)!r}).{skill}]"
    assert words in refusal("check", rover(edit, ("[drive, creep, brake]", behaviors)))


def test_a_gymnasium_task_takes_its_commands_from_the_action_space():
    Path("car.py").write_text("import hbrl\nTASK = hbrl.gym_task('MountainCar-v0')\n")
    assert hbrl.load_task("car.py").command_range == [range(3)]
    sizes = {"population": 2, "generations": 2, "childhood": 200, "adulthood": 200}
    policy = hbrl.train("car.py", workers=1, **sizes)
    assert policy.act([-0.5, 0.0, -1.0, 0.0]).command[0] in (0, 1, 2)
    assert policy.act([0.5, 0.0, 0.0, 1.0]).controller is None  # The episode has ended.


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"learn": "structure"}, "rover has no behaviors; learn=reinforcers grows some"),
        ({"learn": "coevolution"}, "has no behaviors"),
        ({"learn": "adult"}, "goes on from grown skills, and rover has none"),
        ({"learn": "adolt"}, "reinforcers, adult, child"),
    ],
)
def test_a_way_of_learning_says_what_the_task_lacks(settings, words):
    task = rover(("[drive, creep, brake]", "[]"))
    assert words in refusal("train", task, *sets(**settings))


def test_a_policy_goes_on_only_in_its_own_family(grown):
    message = refusal("train", rover(*EDITS), *sets(policy=grown, learn="structure"))
    assert "structure cannot go on from grown skills" in message
    Path("typed.yaml").write_text("format: 1\ntask: lifting\nstructure: [push_more]\n")
    assert "from a structure" in refusal("train", "reinforcers", *sets(policy="typed.yaml"))
