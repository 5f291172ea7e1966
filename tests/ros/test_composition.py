"""Whether or not a simulation's nodes share a process, other programs see its graph and join it."""

from contextlib import ExitStack

import numpy as np
import pytest
from geometry_msgs.msg import TwistStamped
from std_msgs.msg import Float64MultiArray

from bench import Simulation
from hbrl.core.errors import InputError
from hbrl.ros.arguments import Scope
from hbrl.ros.launch.preparing import prepare
from lab import EXAMPLE
from launches import read_bag

EITHER_WAY = pytest.mark.parametrize("composed", [True, False])


@pytest.fixture
def simulation(tmp_path):
    with ExitStack() as stack:
        yield lambda *given, **named: stack.enter_context(Simulation(tmp_path, *given, **named))


@EITHER_WAY
def test_the_graph_shows_who_subscribes(simulation, composed):
    node = simulation(composed=composed).node
    # In a process of its own, the recorder gets each node's messages in blocks.
    recorder = ["recorder"] * composed
    for topic, expected in {
        "robot_1/cmd_vel": [*recorder, "robot_1"],
        "lift_1_controller/commands": [*recorder, "world"],
        "joint_states": [*recorder, "robot_0", "robot_1", "robot_2"],
        "observations" if composed else "hbrl/arbiter/blocks": ["critic", "recorder"],
    }.items():
        assert sorted(x.node_name for x in node.get_subscriptions_info_by_topic(topic)) == expected


@EITHER_WAY
@pytest.mark.parametrize("topic", ["robot_1/cmd_vel", "lift_1_controller/commands"])
def test_an_outside_command_holds_for_half_a_second_and_takes_no_tick(
    simulation, composed, topic, capfd
):
    bench, down = simulation(composed=composed), Float64MultiArray(data=[-0.5])
    if "cmd_vel" in topic:
        down = TwistStamped()
        down.twist.linear.z = -0.5
    seen = bench.collect("observations", Float64MultiArray)
    publisher = bench.publisher(topic, type(down))
    bench.settle(4)

    def sinking():
        # After the episode and the tick, each robot's four numbers start with its height.
        steps = np.diff([each.data[2::4] for each in seen[-5:]], axis=0)
        return set(np.nonzero(np.isclose(steps, -0.5 * 0.005))[-1].tolist())

    assert not sinking()
    publisher.publish(down)
    bench.until(sinking)
    assert sinking() == {1}
    bench.clock.advance(0.6)
    seen.clear()
    bench.until(lambda: len(seen) > 30)
    assert not sinking()
    steps = [round(21 * each.data[0] + each.data[1]) for each in seen]
    assert steps == list(range(steps[0], steps[-1] + 1))
    assert capfd.readouterr().err.count(f"another program publishes /{topic}") == 1


def test_a_message_that_goes_out_for_a_tool_does_not_come_back(simulation, tmp_path):
    bench = simulation("episodes:=3")
    seen = bench.collect("joint_states", bench.graph.readings[0].kind)
    bench.publisher("joint_states", bench.graph.readings[0].kind)
    bench.until(lambda: bench["recorder"].finished)
    bench.settle()
    bench.close()
    assert len(read_bag(tmp_path / "run")["/joint_states"]) == 3 * 21
    assert len(seen) == 3 * 21 - 1  # it came after the first


def test_a_remapping_of_one_node_puts_another_program_between_two_that_share_a_process(simulation):
    bench = simulation(ros_arguments=["--ros-args", "-r", "arbiter:robot_0/cmd_vel:=raw"])
    raw = bench.collect("raw", TwistStamped)
    bench.settle()
    assert (len(raw), bench["arbiter"].tick) == (1, 1)


def test_a_played_bag_is_not_taken_for_the_runs_own_experience(simulation):
    volatile = simulation().publisher("observations", Float64MultiArray)
    assert not volatile.get_subscription_count()


def test_real_robots_keep_their_processes(tmp_path):
    arguments = ["backend:=hardware", f"config:={EXAMPLE}", f"out:={tmp_path}"]
    with pytest.raises(InputError, match=r"^use_composition: is for a simulation"):
        prepare("lifting", [*arguments, "use_composition:=true"])
    plan = prepare("lifting", arguments, Scope({"use_composition": "True"}))[1]
    assert not plan.composed
    assert plan.processes == plan.nodes
