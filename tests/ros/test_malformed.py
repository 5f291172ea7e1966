"""Whatever a stranger publishes on the topics that nodes listen to, no node ends."""

import json
import math
from itertools import zip_longest

import pytest
from std_msgs.msg import Float64MultiArray, String

from bench import Bench
from hbrl.ros.transport.bus import LOSSLESS
from hbrl.ros.transport.topic import Topic
from lift_bench import CONTROL, LiftBench

KEYS = "state cause order tokens paused frozen version part episode tick ticks start parts control"
RECORDS = [
    *("auto", "", "null", "7", "[]", "{}", '"text"', "[" * 5000),
    *(json.dumps({key: value}) for key in ("state", "problems", "order") for value in (1, [[]])),
    *(
        json.dumps(dict.fromkeys(keys.split(), value))
        for keys in (
            KEYS,
            "paused frozen version part",
            "version episode tick ticks start part",
            "episode parts control",
            "episode value",
            "episode state",
        )
        for value in (None, 1, "x", {})
    ),
]
ROWS = [[], [1.0], [math.nan] * 9, [math.inf] * 99, [-1.0] * 99, [1e300] * 5]
CUT_SHORT = b"\0\1\0\0\xff"


def junk(kind):
    if kind is String:
        return [String(data=text) for text in RECORDS]
    return [Float64MultiArray(data=row) for row in ROWS] if kind is Float64MultiArray else [kind()]


def pester(bench):
    """Publish junk, and a message that is cut short, on each topic that a node acts on."""
    listened = {
        x.topic.name: x.topic for each in bench.groups.values() for x in each.bus._listeners
    }
    controllers = [topic for topic, _ in bench.graph.stop_commands().values()]
    topics = [x for x in listened.values() if x not in controllers]
    topics += [Topic(f"hbrl/{name}/pulse", String) for name in bench.plan.commanders]
    publishers = [bench.publisher(x.name, x.kind, LOSSLESS) for x in topics]
    for messages in zip_longest(*(junk(x.kind) for x in topics), [None] * (len(RECORDS) + 1)):
        for publisher, message in zip(publishers, messages, strict=False):
            publisher.publish(CUT_SHORT if message is None else message)
        bench.run(0.02, step=0.02)
    for publisher in publishers:
        bench.node.destroy_publisher(publisher)
    bench.run(1, step=0.1)


def test_the_nodes_of_a_run_that_learns(tmp_path, capfd):
    nodes = [*CONTROL, "critic", "structure_learner", "recorder"]
    with LiftBench(tmp_path, "learn:=structure", nodes=nodes) as lifts:
        pester(lifts)
        assert lifts.call("reset").success
        assert lifts.call("enable").success
        lifts.run(0.5)
    assert (
        capfd.readouterr().err.count("arbiter: passes over malformed messages on /hbrl/mode") == 1
    )


def test_the_nodes_of_a_mux(tmp_path):
    (config := tmp_path / "mux.yaml").write_text(
        "twist_mux: {ros__parameters: {topics: {"
        "joy: {topic: joy, timeout: 0.5, priority: 2}, nav: {topic: nav, timeout: 0.5, priority: 1}"
        "}}}"
    )
    nodes = ["mux", "structure_learner", "supervisor", "recorder"]
    arguments = f"config:={config}", f"out:={tmp_path}/run", "learn:=structure", "reward_topic:=won"
    arguments += ("reorder:=[joy,nav]",)
    with Bench("mux", *arguments, nodes=nodes) as bench:
        bench.run(0.1)
        assert bench["mux"]._windows.windows.update  # the learner's own is taken
        pester(bench)
        assert bench.call("hbrl/resume").success
        bench.run(0.2)
        output = bench.graph.output
        sent, forward = bench.collect(output.name, output.kind), output.kind()
        forward.twist.linear.x = 1.0
        bench.publisher("joy", output.kind).publish(forward)
        bench.run(0.1)
        assert sent[-1].twist.linear.x == 1.0


def test_in_lock_step_only_a_strangers_message_is_passed_over(tmp_path):
    nodes = ["arbiter", "supervisor"]
    with Bench("lifting", "backend:=twin", f"out:={tmp_path}", nodes=nodes) as bench:
        stranger = bench.publisher("hbrl/mode", String, LOSSLESS)
        stranger.publish(String(data="auto"))
        bench.settle()
        # With no other publisher it is the run's own, and the run would wait for it for ever.
        bench.kill("supervisor")
        stranger.publish(String(data="auto"))
        with pytest.raises(json.JSONDecodeError):
            bench.settle()
