"""Some nodes of a hardware run in this process, with no drivers, on a clock that can skip ahead."""

import json
import os
import time
from contextlib import ExitStack

import numpy as np
import pytest
import rclpy
from rclpy.signals import SignalHandlerOptions

from hbrl.core.errors import InputError
from hbrl.ros.bus import Bus
from hbrl.ros.isolation import isolated
from hbrl.ros.preparing import prepare
from hbrl.ros.steering import STANDING_IN, Steering
from hbrl.runs.online import Transition
from lab import EXAMPLE

STEP = 0.5


class Bench:
    def __init__(self, stack, out, names, arguments):
        common = [f"config:={EXAMPLE}", "backend:=hardware", f"out:={out}"]
        self.graph, _ = prepare("lifting", [*common, f"nodes:={','.join(names)}", *arguments])
        self.bus, self.skipped = Bus(self.graph.pace.qos), 0.0
        self.nodes = {name: self.graph.nodes[name](name, self.graph, self.bus) for name in names}
        for node in self.nodes.values():
            stack.callback(node.destroy_node)
        stack.callback(self.bus.close)

    def records(self, topic):
        found, node = [], next(iter(self.nodes.values()))
        node.listen(topic, lambda message: found.append(json.loads(message.data)))
        return found

    def start(self):
        self.bus.connect(self.nodes.values(), whole=True)
        for node in self.nodes.values():
            node.start()

    def run(self, seconds, silent=""):
        for _ in range(round(seconds / STEP)):
            self.skipped += STEP
            living = [node for name, node in self.nodes.items() if name != silent]
            for node in living:
                node.beat()
            self.bus.turn()
            for node in living:
                node.tend()


@pytest.fixture
def bench(tmp_path, monkeypatch):
    for name, value in isolated(os.environ, None, "localhost").items():
        monkeypatch.setenv(name, value)
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    with ExitStack() as stack:
        stack.callback(rclpy.shutdown)

        def make(names, *arguments):
            made, real = Bench(stack, tmp_path / "run", names, arguments), time.monotonic
            monkeypatch.setattr(time, "monotonic", lambda: real() + made.skipped)
            return made

        yield make


def test_a_silent_input_is_named_within_five_seconds(bench, capfd):
    run = bench(["robot_0", "supervisor"])
    run.start()
    run.run(5)
    (line,) = (x for x in capfd.readouterr().err.splitlines() if x.startswith("robot_0: dis"))
    assert "imu_sensor_broadcaster/imu: silent" in line
    assert "front_lift_joint on joint_states: silent" in line


def test_the_best_policy_stands_in_for_a_silent_learner(bench):
    run = bench(["structure_learner", "supervisor"], "learn:=structure")
    modes = run.records(run.graph.mode)
    run.start()
    run.run(2)
    assert [mode["frozen"] for mode in modes] == [False]
    run.run(21, silent="structure_learner")
    assert [mode["frozen"] for mode in modes] == [False, True]
    assert run.nodes["supervisor"].status() == {"policy": STANDING_IN}
    run.run(2)
    assert [mode["frozen"] for mode in modes] == [False, True, False]


def test_a_supervisor_disables_the_robots_when_it_comes_and_when_it_goes(bench):
    run = bench(["supervisor"])
    orders = run.records(run.graph.orders)
    run.start()
    run.run(1)
    assert orders == [{"order": "disable"}]
    run.nodes["supervisor"].stop()
    run.run(1)
    assert orders == [{"order": "disable"}] * 2


def test_loading_does_not_run_the_task_that_a_policy_names(bench, tmp_path):
    (tmp_path / "other.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    (policy := tmp_path / "policy.yaml").write_text("{format: 1, task: other.py, structure: []}")
    with pytest.raises(InputError, match=r"is for the task other\.py, not lifting"):
        Steering(bench(["supervisor"]).nodes["supervisor"]).load(str(policy))
    assert not (tmp_path / "ran").exists()


def test_an_episode_with_a_lost_tick_has_no_score(bench):
    run = bench(["critic"], "ticks:=3")
    judge, scores = run.graph.pace.judge(run.nodes["critic"]), run.records(run.graph.performance)
    run.start()
    online = run.graph.online
    at_goal = np.zeros((3, len(online.observation_fields)))
    at_goal[:, 0], decision = 1.0, np.zeros((3, len(online.decision_fields)))
    for episode, ticks in enumerate([(0, 1, 2), (1, 2), (0, 2), (0, 1, 2)]):
        for tick in ticks:
            judge(Transition(episode, tick, (), at_goal, decision, at_goal))
    run.run(1)
    assert scores == [{"episode": episode, "value": 1.0} for episode in (0, 3)]


def test_a_simulation_takes_an_order_before_every_node_has_spoken(bench):
    run = bench(["supervisor", "critic"], "backend:=twin")
    modes = run.records(run.graph.mode)
    run.start()
    run.nodes["supervisor"]._steering.pause(True)
    run.run(1, silent="critic")
    assert [mode["paused"] for mode in modes] == [True]
