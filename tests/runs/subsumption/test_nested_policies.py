"""A trained policy as a layer of a task's file: stored, shown, exported and sent over ROS."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest

import hbrl
from commands import refusal, succeeds
from hbrl.core.control_paths import PathColumns, path_names, paths_taken
from hbrl.core.experience import blank_experience
from hbrl.runs.families import start_method
from hbrl.runs.resolving import read_settings
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.tick import stages
from hbrl.subsumption.tuning.designs import changeable_by_behavior
from hbrl.tasks.files import FILES
from hbrl.tasks.loading import LOADED
from task_files import CHECKOUT, UNCOMPILED, rover

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

SHORT = UNCOMPILED, ("ticks=100", "ticks=5")
FEW = ("--set", "episodes=3")


def outer(path, inner, name="dock", arguments="", *edits):
    """Write a rover that brakes, or else does as another policy would."""
    layer = f"hbrl.load_policy({inner!r}).as_behavior({name!r}{arguments})"
    return rover(*SHORT, ("[drive, creep, brake]", f"[brake, {layer}]"), *edits, path=path)


def with_module(speed):
    """Return the edits that make a rover drive at the speed in a module beside it."""
    Path(f"at_{speed}").mkdir()
    Path(f"at_{speed}/beside.py").write_text(f"SPEED = {speed}")
    return ("import hbrl\n", "import hbrl\nfrom beside import SPEED\n"), (
        "return c.cruise",
        "return SPEED",
    )


def typed(task="inner.py", rest="tuned: {gain: 0.5}"):
    rover(*SHORT, path="inner.py")
    Path("inner.yaml").write_text(f"task: {task}\nstructure: [creep, drive]\n{rest}\nformat: 2\n")
    return "inner.yaml"


def as_a_new_process():
    FILES.clear()
    LOADED.clear()


def reward(run):
    return json.loads(succeeds("evaluate", run, "--episodes", 2, "--json"))["reward"]


@pytest.mark.parametrize("stored", [True, False])
def test_a_run_keeps_every_level_with_its_modules(stored):
    inner = rover(*SHORT, *with_module(0.7), path="at_0.7/inner.py")
    if stored:
        succeeds("train", inner, "--set", "learn=none", *FEW, "--out", "low")
    else:
        Path("low").write_text(f"task: {inner}\nstructure: [drive]\nformat: 2\n")
    middle = outer("at_0.2/middle.py", "low", "dock", "", *with_module(0.2))
    version = hbrl.load_task(middle).name
    as_a_new_process()
    hbrl.load_policy("low").task  # noqa: B018 - a version does not depend on what was loaded before
    assert hbrl.load_task(middle).name == version
    succeeds("train", middle, *FEW, "--out", "mid")
    succeeds("train", outer("top.py", "mid", "go"), *FEW, "--out", "kept/run")
    before = reward("kept/run")
    for each in {*Path().iterdir()} - {Path("kept")}:
        shutil.rmtree(each) if each.is_dir() else each.unlink()
    as_a_new_process()
    assert reward("kept/run") == before
    assert hbrl.load_policy("kept/run").act([5.0, 0.0]) == ((0.7,), "go > dock > drive")


def test_another_inner_policy_makes_another_version_of_the_task():
    first = hbrl.load_task(outer("outer.py", typed()))
    second = hbrl.load_task(outer("outer.py", typed(rest="tuned: {gain: 0.9}")))
    assert first.name != second.name
    assert hbrl.hand_design("outer.py").act([1.0, 0.0]) == ((0.9,), "dock > creep")


def test_the_outer_task_tunes_only_what_its_own_layers_read():
    task = outer("outer.py", typed(), "dock", ", when=lambda o, c: o.gap < 9 * c.gain")
    task = hbrl.load_task(task)
    start = hbrl.Design((0, 1), make_policy(task, ()).tuned)
    changeable = changeable_by_behavior(hbrl.SearchSpace(task, start, (), True, True, 9, 0))
    assert [each.name for each in task.tunables] == ["cruise", "near", "gain", "lead"]
    assert changeable.tolist() == [[True, False, False, True], [False, False, True, False]]


def test_show_and_the_tree_keep_the_nesting_and_run_no_file():
    far = 'def far(o, c):\n    """When gap > near."""\n    return o.gap > c.near\n\n\nTASK'
    task = outer("outer.py", typed(), "dock", ", when=far", ("TASK", far))
    succeeds("train", task, "--set", "learn=none", *FEW, "--out", "run")
    shutil.copy("run/policy.yaml", "alone.yaml")
    as_a_new_process()
    assert succeeds("show", "alone.yaml").splitlines()[1:] == [
        "  1. brake: when the dock is under lead seconds away, reverse",
        "  2. dock:  when gap > near, as its own layers decide",
        "       1. creep: when gap < near, drive at gain times the gap",
        "       2. drive: always, drive at cruise speed",
        "       Left out: brake",
        "       Constants: near = 1.5, cruise = 1",
        "       Tuned: gain 0.3 → 0.5",
        "Constants: lead = 0.5, cruise = 1, near = 1.5",
    ]
    tree = fromstring(succeeds("export", "alone.yaml", "--format", "behavior-tree"))
    brake, gated, idle = tree.find("BehaviorTree/ReactiveFallback")
    assert (brake.get("name"), gated.tag, idle.tag) == ("brake", "ReactiveSequence", "Idle")
    assert [(x.tag, x.get("name")) for x in gated] == [
        ("IsTrue", "dock"),
        ("ReactiveFallback", "dock"),
    ]
    assert [x.get("topic") for x in gated[1]] == ["dock/creep_vel", "dock/drive_vel"]
    assert tree.find("TreeNodesModel/Condition[@ID='IsTrue']") is not None
    assert not LOADED


def test_a_policy_of_eight_levels_is_stored_shown_and_exported():
    task = rover(*SHORT)
    for level in range(8):
        layers = f"[hbrl.hand_design({task!r}).as_behavior('in_{level}')]"
        task = rover(*SHORT, ("[drive, creep, brake]", layers), path=f"level_{level}.py")
    succeeds("train", task, "--set", "learn=none", *FEW, "--out", "run")
    assert (
        " " * 40 + "  1. drive: always, drive at cruise speed"
        in succeeds("show", "run").splitlines()
    )
    leaf = fromstring(succeeds("export", "run", "--format", "behavior-tree")).find(
        "BehaviorTree/" + "ReactiveFallback/" * 9 + "Behavior"
    )
    assert leaf.get("topic") == "in_7/in_6/in_5/in_4/in_3/in_2/in_1/in_0/drive_vel"


def test_a_decision_tells_its_path_with_no_task_at_hand():
    task = outer("outer.py", typed())
    succeeds("train", task, "--set", "learn=none", *FEW, "--out", "run")
    online = start_method(read_settings(Path("run/settings.yaml"))).online()
    seen = [[5.0, 0.0]], [[0.1, 1.0]], [[1.0, 0.0]]
    decisions = np.array([online.decider().decide(0, 0, np.array(each)) for each in seen])
    paths = ["dock > drive", "brake", "dock > creep"]
    assert [online.paths_of(each)[0] for each in decisions] == paths
    columns = PathColumns(["brake", "dock"], online.decision_fields)
    assert [columns.names[each] for each in columns.taken(decisions)[:, 0]] == paths


@pytest.mark.parametrize(
    ("arguments", "edits", "cause"),
    [
        ("", [('"gap speed"', '"gap pace"')], "dock: its policy observes speed, which this task"),
        ("", [('"Command", "speed"', '"Command", "v"')], "commands (speed), and this task (v)"),
        (", when=lambda o: True", [], "should take (o, c)"),
        (", when=lambda o, c: o.gab", [], "has no attribute 'gab'"),
        (", sees=lambda o, c: o.gap", [], "should return a tuple (gap, speed)"),
    ],
)
def test_a_policy_that_does_not_fit_is_refused(arguments, edits, cause):
    assert cause in refusal("check", outer("outer.py", typed(), "dock", arguments, *edits))


def test_check_says_which_constants_the_policy_keeps():
    edits = (
        "class Constants(hbrl.Constants):",
        "class Constants(hbrl.Constants):\n    top: float = 1\n",
    )
    task = outer("outer.py", typed(), "dock", "", edits)
    rover(*SHORT, edits, ("return c.cruise", "return c.top"), path="inner.py")
    findings = succeeds("check", task, "--set", "top=2", "--episodes", 2)
    assert "ok       dock keeps its own near, gain\n" in findings
    assert "warning  dock sees top = 1.0, as it was trained, where the task has 2.0" in findings


def test_the_example_decides_exactly_as_its_layers_written_flat():
    folder = CHECKOUT / "examples/recharge"
    task = hbrl.load_task(str(folder / "recharge.py")).configured({"ticks": 300, "low": 0.9})
    patrol = hbrl.load_policy(folder / "patrol.yaml")

    def while_charged(each):
        def rule(o, *others):
            command = each.rule(o, *others)
            return command if o.battery > 0.0 else None

        return replace(each, name=f"patrol > {each.name}", rule=rule)

    by_name = {each.name: each for each in patrol.task.behaviors}
    layers = [while_charged(by_name[name]) for name in patrol.structure]
    flat = replace(task, behaviors=[*task.behaviors[:2], *layers])
    fields = {**dict(patrol.task.constants), **dict(task.constants), **patrol.tuned}
    both = type("Both", (type(task.constants), type(patrol.task.constants)), {})
    flat = replace(flat, constants=both(**fields))

    def run(task):
        experience, policy = blank_experience(task), make_policy(task, range(len(task.behaviors)))
        twin_episode(task, episode_loop(stages(task)))(
            experience, policy, None, 0, 0, 0, task.record
        )
        names = np.array([*path_names(task.behaviors), "none"])
        return experience.commands.tolist(), names[paths_taken(task, experience)].ravel().tolist()

    commands, paths = run(task)
    assert (commands, paths) == run(flat)
    assert {*paths} == {"stop", "recharge", "patrol > follow_gap", "patrol > go_to_goal"}
