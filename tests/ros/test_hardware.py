"""`hbrl up backend:=hardware` against the stand-in, as a user rehearses it."""

import csv
import json
import os
import signal
import time
from collections import Counter

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from std_msgs.msg import Float64
from visualization_msgs.msg import MarkerArray

from hbrl.core.errors import InputError
from hbrl.robots.lifts.twin import reset
from hbrl.ros.console import console
from hbrl.ros.launch.preparing import prepare
from hbrl.ros.transport.isolation import connected
from hbrl.runs.families import read_policy
from hbrl.subsumption.episode import world_stream
from lab import EXAMPLE, SLOW, Lab, stand_in
from launches import HBRL, Launched, finished, read_bag, up

TICKS = 12
SHORT = [*SLOW, f"ticks:={TICKS}", "start:=[0.45,0.5]", "last_start:=[0.45,0.5]", "max_lag:=.inf"]


@pytest.fixture
def lab(monkeypatch):
    with stand_in(*SHORT) as robots:
        monkeypatch.setenv("ROS_DOMAIN_ID", robots.domain)
        monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        with console("", None) as line:
            yield Lab(line)


def typed(path, structure, **constants):
    path.write_text(
        json.dumps({"format": 1, "task": "lifting", "structure": structure, "constants": constants})
    )
    return path


def test_it_learns_takes_orders_outlives_its_learner_and_ends_on_zero(lab, tmp_path):
    out, began = tmp_path / "run", time.time_ns()
    with up("lifting", out, "backend:=hardware", "learn:=structure", *SHORT) as run:

        def learned():
            return int(lab.value("structure_learner", "episodes_learned") or 0)

        lab.enable()
        lab.wait_untripped(lambda: learned() >= 2)
        assert lab.console.call("pause") == "paused"
        lab.wait_untripped(lambda: lab.says("arbiter") == "paused")
        lab.wait_for(lab.is_still)

        other = typed(tmp_path / "other.yaml", ["push_more"], dt=0.005)
        with Launched(*HBRL, "call", "load", other) as call:
            assert call.wait() == 1
            assert "was trained with dt 0.005, and the robots have 0.04" in call.output
        lab.console.load(str(typed(tmp_path / "idle.yaml", ["dont_go_fast"])))
        lab.console.call("resume")
        lab.wait_untripped(lambda: json.loads(lab.value("arbiter", "versions"))["loaded"] == 0)
        passed = int(lab.value("structure_learner", "passed_over"))
        lab.wait_untripped(lambda: int(lab.value("structure_learner", "passed_over")) > passed)
        assert read_policy(out / lab.console.call("save")).structure == ["dont_go_fast"]
        before = learned()
        lab.console.call("unfreeze")
        lab.wait_untripped(lambda: learned() > before)

        os.kill(run.node("structure_learner"), signal.SIGKILL)
        episode = int(lab.value("arbiter", "episode"))
        lab.wait_untripped(lambda: int(lab.value("arbiter", "episode")) > episode + 1)
        lab.wait_untripped(lambda: lab.says("structure_learner") == "silent" and lab.is_moving([0]))
        assert "structure_learner was killed by signal 9; control goes on" in run.output

        run.signal_all(signal.SIGINT)
        assert run.wait() == 130
        assert not run.processes()
        assert "Traceback" not in run.output
    lab.rest(0.3)
    lab.wait_for(lab.is_still)
    assert_the_bag_explains_the_run(out)
    with AnyReader([out / "bag"]) as bag:
        assert began < bag.start_time < bag.end_time < time.time_ns()


def assert_the_bag_explains_the_run(out):
    bag = read_bag(out)
    offers = {x["version"]: x for x in (json.loads(m.data) for m in bag["/policy/structure"])}
    loaded = [json.loads(message.data) for message in bag["/policy/loaded"]]
    assert loaded[0]["part"]["structure"] == [1]
    rows = {(x.data[0], x.data[1]): x.data for x in bag["/decisions"]}
    assert (0, 0) in rows
    for (episode, tick), data in rows.items():
        if data[2] >= 0:
            structure = offers[data[2]]["part"]["structure"]
        else:
            earlier = [x for x in loaded if (x["episode"], x["tick"]) <= (episode, tick)]
            structure = earlier[-1]["part"]["structure"]
        for controller, command in data[3:].reshape(3, -1)[:, :2]:
            assert controller in structure or (controller, command) == (-1, 0)

    # Each whole episode has a row, and began at the start that its learner asked for.
    whole = [episode for episode, count in Counter(x for x, _ in rows).items() if count > TICKS]
    with (out / "metrics.csv").open() as file:
        assert {int(row["episode"]) - 1 for row in csv.DictReader(file)} >= set(whole[:-1])
    graph, _ = prepare("lifting", [f"config:={out / 'settings.yaml'}", f"out:={out / 'again'}"])
    first = next(x.data for x in bag["/observations"] if x.data[0] == whole[0])
    start = offers[rows[whole[0], 0][2]]["start"]
    lifts = reset(
        world_stream(0, int(whole[0]) if start is None else start), graph.online.constants
    )
    assert first[2:].reshape(3, -1)[:, 0] == pytest.approx(lifts["height"], abs=0.015)
    assert 0 < np.median(np.concatenate([x.data for x in bag["/robot_0/latency"]])) < 5


def test_shadow_mode_decides_and_records_and_commands_nothing(lab, tmp_path):
    reward = lab.node.create_publisher(Float64, "praise", 10)
    lab.node.create_timer(0.02, lambda: reward.publish(Float64(data=1.0)))
    arguments = ["backend:=hardware", "shadow:=true", "episodes:=4", "reward_topic:=praise"]
    with up("lifting", tmp_path, *arguments, *SHORT) as run:
        lab.wait_for(lambda: run.process.poll() is not None)
        assert run.wait() == 0
    assert not lab.commands
    bag = read_bag(tmp_path)
    assert any(message.data[3] > 0 for message in bag["/decisions"])
    assert not any("controller/commands" in topic for topic in bag)
    rewards = np.concatenate([message.data[2:] for message in bag["/reward"]])
    assert rewards.sum() > 0
    assert (rewards == rewards.round()).all()
    assert "learn: none" in (tmp_path / "settings.yaml").read_text()


def test_a_simulation_can_be_watched_paused_and_frozen(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    arguments = ["backend:=twin", "learn:=both", "episodes:=1000000", "record:=false"]
    with up("lifting", tmp_path, *arguments) as run, console("", int(run.domain)) as line:
        lab, markers = Lab(line), []
        line.node.create_subscription(MarkerArray, "markers", markers.append, 1)
        lab.wait_for(lambda: markers and int(lab.value("arbiter", "episode") or 0) > 1)
        assert len([each for each in markers[-1].markers if each.text]) == 3
        assert "needs no enabling" in lab.refusal("enable")

        line.load(str(typed(tmp_path / "up.yaml", ["push_more"])))
        lab.wait_for(lambda: int(lab.value("behavior_learner", "passed_over")) > 1)
        view = finished(Launched(*HBRL, "watch", "--once", "--domain", run.domain, COLUMNS="150"))
        assert "robot_2" in view
        assert "push_more" in view or "none" in view
        line.call("unfreeze")
        before = int(lab.value("behavior_learner", "episodes_learned"))
        lab.wait_for(lambda: int(lab.value("behavior_learner", "episodes_learned")) > before + 1)
        line.call("freeze")
        assert read_policy(tmp_path / line.call("save")).learners

        line.call("pause")
        lab.wait_for(lambda: lab.says("arbiter") == "paused")
        now = [lab.value("arbiter", key) for key in ("episode", "tick")]
        lab.rest(0.6)
        assert [lab.value("arbiter", key) for key in ("episode", "tick")] == now
        line.call("resume")
        lab.wait_for(lambda: lab.value("arbiter", "episode") != now[0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["max_speed:=.inf"], "max_speed: real lifts need a limit"),
        (["travel:=[0,4.5]"], "travel: real lifts need their own"),
        (["coast:=true"], "coast: a real lift stops"),
        (["shadow:=true", "learn:=both"], "in shadow mode"),
        (["shadow:=true", "backend:=twin"], "shadow: is for backend:=hardware"),
        (["nodes:=robot_0,world"], "unknown node 'world'"),
        (["timeout:=0"], "hardware.timeout: should be greater"),
        (["imu:=a b"], "hardware.imu: should be a topic's name"),
        (["robots:=4"], "should list 4 lifts"),
        (["max_tilt:=5"], "may start at 9.8°"),
        (["delay:=3"], "at most 64 ticks"),
    ],
)
def test_what_would_not_be_safe_is_refused(tmp_path, arguments, message):
    common = [f"out:={tmp_path / 'run'}", f"config:={EXAMPLE}", "backend:=hardware"]
    with pytest.raises(InputError, match=message):
        prepare("lifting", [*common, *arguments])
    assert not (tmp_path / "run").exists()


def test_hardware_settings_with_no_travel_are_refused(tmp_path):
    arguments = ["backend:=hardware", "max_speed:=1", "max_acceleration:=1", f"out:={tmp_path}"]
    with pytest.raises(InputError, match="travel: real lifts need their own"):
        prepare("lifting", arguments)


@pytest.mark.parametrize(
    "trained", [{"dt": 0.005}, {"max_speed": 1}, {"travel": [0, 4.5]}, {"coast": True}]
)
def test_a_policy_that_was_trained_for_other_robots_is_refused(tmp_path, trained):
    policy = typed(tmp_path / "policy.yaml", ["stop"], **trained)
    arguments = [f"config:={EXAMPLE}", f"policy:={policy}", f"out:={tmp_path / 'run'}"]
    with pytest.raises(InputError, match=f"policy: was trained with {min(trained)}"):
        prepare("lifting", [*arguments, "backend:=hardware"])


def test_a_training_file_does_not_switch_learning_on(tmp_path):
    (config := tmp_path / "lifts.yaml").write_text(EXAMPLE.read_text() + "learn: both\n")
    arguments = [f"config:={config}", "backend:=hardware", "return_to_start:=false"]
    graph, _ = prepare("lifting", [*arguments, f"out:={tmp_path / 'run'}"])
    assert not graph.learners
    assert graph.online.way_to(0) is None


def test_real_robots_are_reached_on_the_shells_network():
    shell = {"ROS_DOMAIN_ID": "21", "ROS_STATIC_PEERS": "robot"}
    assert connected(shell, None, None).items() >= shell.items()
    assert connected(shell, 3, None)["ROS_DOMAIN_ID"] == "3"
