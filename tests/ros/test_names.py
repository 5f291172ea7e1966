"""The names of hbrl's topics, services and nodes leave room for other programs'."""

import pytest
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from bench import Bench
from hbrl.core.errors import InputError
from hbrl.core.hardware import Hardware
from hbrl.core.places import share_folder
from hbrl.ros.graph import graph_for
from hbrl.ros.launch.settings import settings_from
from hbrl.ros.transport.topic import Topic

MUX = share_folder() / "config/mux"


def topics_of(graph):
    for value in (*vars(graph).values(), *vars(graph.topics).values()):
        many = value.values() if isinstance(value, dict) else value
        for each in many if isinstance(value, dict | list) else [value]:
            if isinstance(each, Topic):
                yield each


def test_a_mux_takes_no_plain_name():
    config = f"config:={MUX}/twist_mux.yaml,{MUX}/learning.yaml"
    graph = graph_for(settings_from("mux", [config])[0])
    users = {graph.topics.emergency_stop, graph.topics.diagnostics, graph.topics.clock}
    users |= {*graph.inputs.values(), *graph.locks.values(), graph.output}
    names = {topic.name for topic in set(topics_of(graph)) - users}
    assert {"hbrl/mode", "hbrl/settings", "hbrl/reward", "hbrl/mux/status"} <= names
    assert {name.partition("/")[0] for name in names} == {"hbrl", "mux"}
    assert graph.service_names("pause") == ["hbrl/pause"]
    assert [graph.node_name(x) for x in ("mux", "supervisor")] == ["mux", "hbrl_supervisor"]


@pytest.mark.parametrize("name", ["x", "/a/x", "~/x", None])
def test_the_emergency_stop_takes_any_topic_name_or_none(name):
    assert Hardware.read({"emergency_stop": name}).emergency_stop == name


@pytest.mark.parametrize("name", ["~x", "~//x", "/~/x", "a/~", "a b", "", "1a"])
def test_a_name_that_ros_would_refuse_is_refused(name):
    with pytest.raises(InputError, match="emergency_stop"):
        Hardware.read({"emergency_stop": name})


def test_a_mux_leaves_a_robots_own_mode_alone(tmp_path):
    arguments = f"config:={MUX}/twist_mux.yaml", "shadow:=true", f"out:={tmp_path}"
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    with Bench("mux", *arguments, nodes=["mux", "supervisor", "recorder"]) as bench:
        modes = bench.collect("mode", String)
        bench.publisher("mode", String, latched).publish(String(data="auto"))
        bench.run(1)
        assert [each.data for each in modes] == ["auto"]
        assert bench["mux"].mode is not None
        nodes = [bench[name] for name in bench.groups]
        published = {each.topic_name for node in nodes for each in node.publishers}
        served = {each.service_name for node in nodes for each in node.services}
    shared = {"/diagnostics", "/parameter_events"}
    assert not [x for x in (published | served) - shared if not x.startswith(("/hbrl", "/mux/"))]
