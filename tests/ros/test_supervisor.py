"""Some nodes of a hardware run on the bench, with no drivers."""

import json
from contextlib import ExitStack

import numpy as np
import pytest
from std_msgs.msg import String

from bench import Bench
from hbrl.core.errors import InputError
from hbrl.ros.nodes.steering import STANDING_IN, Steering
from hbrl.ros.transport.bus import LOSSLESS
from hbrl.runs.online import Transition
from lift_bench import EXAMPLE

STEP = 0.5


@pytest.fixture
def bench(tmp_path):
    with ExitStack() as stack:

        def make(names, *arguments):
            common = [f"config:={EXAMPLE}", "backend:=hardware", f"out:={tmp_path / 'run'}"]
            arguments = *common, f"nodes:={','.join(names)}", *arguments
            return stack.enter_context(Bench("lifting", *arguments, nodes=names))

        yield make


def records(run, topic):
    found = []
    run.node.create_subscription(
        String, topic.name, lambda message: found.append(json.loads(message.data)), LOSSLESS
    )
    return found


def test_a_silent_input_is_named_within_five_seconds(bench, capfd):
    run = bench(["robot_0", "supervisor"])
    run.run(5, STEP)
    (line,) = (x for x in capfd.readouterr().err.splitlines() if x.startswith("robot_0: dis"))
    assert "imu_sensor_broadcaster/imu: silent" in line
    assert "front_lift_joint on joint_states: silent" in line


def test_the_best_policy_stands_in_for_a_silent_learner(bench):
    run = bench(["structure_learner", "supervisor"], "learn:=structure")
    modes = records(run, run.graph.topics.mode)
    run.run(2, STEP)
    assert [mode["frozen"] for mode in modes] == [False]
    run.frozen.add("structure_learner")
    run.run(21, STEP)
    assert [mode["frozen"] for mode in modes] == [False, True]
    assert run["supervisor"].status() == {"policy": STANDING_IN}
    run.frozen.clear()
    run.run(2, STEP)
    assert [mode["frozen"] for mode in modes] == [False, True, False]


def test_a_supervisor_disables_the_robots_when_it_comes_and_when_it_goes(bench):
    run = bench(["critic"])
    orders = records(run, run.graph.topics.orders)
    run.start("supervisor")
    run.run(1, STEP)
    assert orders == [{"order": "disable"}]
    run["supervisor"].stop()
    run.run(1, STEP)
    assert orders == [{"order": "disable"}] * 2


def test_loading_does_not_run_the_task_that_a_policy_names(bench, tmp_path):
    (tmp_path / "other.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    (policy := tmp_path / "policy.yaml").write_text("{format: 1, task: other.py, structure: []}")
    with pytest.raises(InputError, match=r"is for the task other\.py, not lifting"):
        Steering(bench(["supervisor"])["supervisor"]).load(str(policy))
    assert not (tmp_path / "ran").exists()


def test_an_episode_with_a_lost_tick_has_no_score(bench):
    run = bench(["critic"], "ticks:=3")
    judge, scores = run["critic"]._on_transition, records(run, run.graph.topics.performance)
    online = run.graph.online
    at_goal = np.zeros((3, len(online.observation_fields)))
    at_goal[:, 0], decision = 1.0, np.zeros((3, len(online.decision_fields)))
    for episode, ticks in enumerate([(0, 1, 2), (1, 2), (0, 2), (0, 1, 2)]):
        for tick in ticks:
            judge(Transition(episode, tick, (), at_goal, decision, at_goal))
    run.run(1, STEP)
    assert scores == [{"episode": episode, "value": 1.0} for episode in (0, 3)]


def test_a_simulation_takes_an_order_before_every_node_has_spoken(bench):
    run = bench(["supervisor", "critic"], "backend:=twin")
    modes = records(run, run.graph.topics.mode)
    run["supervisor"]._steering.pause(True)
    run.frozen.add("critic")
    run.run(1, STEP)
    assert [mode["paused"] for mode in modes] == [True]
