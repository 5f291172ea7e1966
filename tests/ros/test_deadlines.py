"""Each safety rule and its deadline, with real nodes on a clock that the test steps."""

import inspect
import json
import math
import os
from contextlib import ExitStack
from itertools import pairwise
from unittest import mock

import pytest
import rclpy
import rclpy.subscription
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, Float64MultiArray, String

from bench import STEP, Bench
from hbrl.ros.node import HEARTBEAT, SILENCE
from hbrl.ros.safety.watchdog import ZERO_FOR
from hbrl.ros.transport.bus import LOSSLESS
from hbrl.ros.transport.clocks import STALL
from hbrl.ros.transport.context import own_context
from hbrl.ros.transport.topic import stamp
from launches import wait_for
from lift_bench import CONTROL, ROBOTS, LiftBench

TIMEOUT = 0.25
"""The default."""
FRONT = "front_lift_controller/commands"


@pytest.fixture
def lifts_with(tmp_path):
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(LiftBench(tmp_path, *args, **options))


@pytest.fixture
def lifts(lifts_with):
    """Lifts that are moving."""
    bench = lifts_with()
    bench.enable()
    return bench


def test_nothing_moves_until_enabled_and_then_nothing_trips(lifts_with):
    lifts = lifts_with()
    # As a played bag would: the order is well formed, but its tokens are another run's.
    order = {"order": "enable", "tokens": ["0" * 32] * 3}
    lifts.publisher("hbrl/orders", String, LOSSLESS).publish(String(data=json.dumps(order)))
    lifts.run(0.3)
    assert {message.data[0] for sent in lifts.commands for message in sent} == {0.0}
    assert lifts.states() == {"disabled"}
    lifts.enable()
    lifts.run(3)
    assert lifts.speeds() == [0.002] * 3
    assert lifts.commands[2][-1].data[0] == -0.002  # the one whose sign is -1
    assert lifts.node.count_publishers(f"/{FRONT}") == 1
    assert lifts.node.count_subscribers("/clock") == 0


@pytest.mark.parametrize(
    ("driver", "cause"),
    [
        ("imu", "imu_sensor_broadcaster/imu: silent"),
        ("joints", "on joint_states: silent"),
        ("stop", "the emergency stop on /emergency_stop: has gone silent"),
    ],
)
def test_a_silent_driver(lifts, driver, cause):
    lifts.silent.add(driver)
    lifts.assert_stops_after(TIMEOUT, cause)
    assert lifts.call("reset").success
    assert cause in lifts.call("enable").message
    lifts.silent.clear()
    lifts.run(0.1)
    assert not any(lifts.speeds())
    lifts.enable()


def test_drivers_that_repeat_one_stamp(lifts):
    stuck = lifts.stamp()
    lifts.stamp = lambda: stuck
    lifts.assert_stops_after(TIMEOUT, "on joint_states: silent")


def test_drivers_whose_clock_jumps_trip_nothing(lifts):
    for hours in (1, -0.25):
        lifts.stamp = lambda hours=hours: lifts.clock.stamp() + round(hours * 3600e9)
        lifts.run(2 * TIMEOUT)
        assert all(lifts.speeds())


def test_a_position_that_is_not_finite(lifts):
    lifts.heights[1] = math.nan
    lifts.run(STEP)
    lifts.assert_stopped("its position is nan")


def test_an_orientation_that_is_not_finite(lifts):
    lifts.orientation_w = math.nan
    lifts.run(STEP)
    lifts.assert_stopped("no valid orientation")


def test_a_stalled_lift(lifts_with):
    lifts = lifts_with("push:=0.2", "max_lag:=0.05")
    lifts.enable()
    lifts.stalled.add(0)
    lifts.run(0.5)
    lifts.assert_stopped("does not follow its commands")


def test_after_a_tilt_a_jog_only_levels_the_load(lifts_with):
    lifts = lifts_with("max_lag:=.inf")
    lifts.enable()
    lifts.heights[0] += 0.3
    lifts.run(STEP)
    lifts.assert_stopped("past max_tilt")
    assert lifts.call("reset").success
    assert "max_tilt" in lifts.call("enable").message
    assert lifts.call("jog").success
    jog, message = lifts.publisher("robot_0/jog", TwistStamped), TwistStamped()
    for wanted, allowed in ((5.0, 0.0), (math.nan, 0.0), (-5.0, -0.05)):
        message.twist.linear.z = wanted
        jog.publish(message)
        lifts.run(TIMEOUT - STEP)
        assert lifts.speeds() == [allowed, 0.0, 0.0]
    lifts.run(0.1)  # it brakes within its limit once the last jog has run out
    assert not any(lifts.speeds())


@pytest.mark.parametrize(
    ("node", "timeout", "early"),
    [("arbiter", TIMEOUT, 0.02), ("robot_1", TIMEOUT, HEARTBEAT), ("supervisor", SILENCE, 0.2)],
)
def test_a_frozen_node(lifts, node, timeout, early):
    lifts.frozen.add(node)
    lifts.assert_stops_after(timeout, f"{node}: silent", early)
    # It does not go on by itself when it wakes, not even for one command.
    for sent in lifts.commands:
        sent.clear()
    lifts.frozen.clear()
    lifts.run(0.3)
    assert {message.data[0] for sent in lifts.commands for message in sent} == {0.0}
    assert lifts.states() == {"tripped"}
    assert lifts.call("reset").success
    lifts.enable()


@pytest.mark.parametrize("survivor", ["robot_2", "arbiter", "supervisor", "critic"])
def test_one_survivor_stops_every_lift(lifts_with, survivor, capfd):
    lifts = lifts_with(nodes=[*CONTROL, "critic"])
    lifts.enable()
    for node in set(lifts.groups) - {survivor}:
        lifts.kill(node)
    lifts.assert_stops_after(TIMEOUT, "", HEARTBEAT)
    assert lifts.groups[survivor].watchdog.is_needed()
    lifts.run(ZERO_FOR)
    assert not lifts.groups[survivor].watchdog.is_needed()
    assert lifts.node.count_publishers(f"/{FRONT}") == 0
    assert (
        f"robot_0 is silent, and its controller on /{FRONT} was sent zero" in capfd.readouterr()[1]
    )


def test_a_survivor_says_so_if_the_controller_is_out_of_reach(lifts, capfd):
    lifts.node.destroy_subscription(next(iter(lifts.node.subscriptions)))
    lifts.kill("robot_0")
    lifts.run(TIMEOUT + ZERO_FOR + STEP)
    assert f"/{FRONT} cannot be reached, so the robot may be moving" in capfd.readouterr()[1]


def test_zero_goes_where_the_killed_node_was_remapped_to(lifts_with):
    lifts = lifts_with(ros_arguments=["--ros-args", "-r", f"robot_0:{FRONT}:=/elsewhere"])
    lifts.commands[0] = lifts.collect("/elsewhere", Float64MultiArray)
    lifts.enable()
    lifts.kill("robot_0")
    lifts.assert_stops_after(TIMEOUT, "robot_0: silent", HEARTBEAT)


def test_in_shadow_mode_no_death_makes_a_publisher(lifts_with):
    lifts = lifts_with("shadow:=true")
    lifts.kill("robot_0")
    lifts.run(2 * TIMEOUT)
    assert lifts.commands == [[], [], []]


@pytest.fixture
def mux_with(tmp_path):
    """A mux that is forwarding a joystick's commands, and the list of what it has sent."""
    (config := tmp_path / "mux.yaml").write_text(
        "twist_mux: {ros__parameters: {use_stamped: false, topics: {"
        "joy: {topic: joy, timeout: 0.5, priority: 2}, nav: {topic: nav, timeout: 0.5, priority: 1}"
        "}}}"
    )
    with ExitStack() as stack:

        def make(*arguments):
            common = f"config:={config}", f"out:={tmp_path / 'run'}"
            bench = Bench("mux", *common, *arguments, nodes=["mux", "supervisor"])
            stack.enter_context(bench)
            sent, forward = bench.collect(bench.graph.output.name, Twist), Twist()
            joystick, forward.linear.x = bench.publisher("joy", Twist), 1.0
            bench.drivers.append(lambda: joystick.publish(forward))
            bench.run(0.2)
            return bench, sent

        yield make


@pytest.mark.parametrize(
    ("arguments", "timeout"),
    [([], TIMEOUT), (["nodes:=supervisor"], SILENCE)],
    ids=["beside it", "on another computer"],
)
def test_a_survivor_stops_the_base_of_a_killed_mux(mux_with, arguments, timeout):
    bench, sent = mux_with(*arguments)
    bench.kill("mux")
    bench.run(timeout - HEARTBEAT - STEP)
    assert sent[-1].linear.x == 1.0
    bench.run(HEARTBEAT + 3 * STEP)
    assert sent[-1] == Twist()


def test_a_watcher_that_was_held_up_does_not_disturb_the_mux(mux_with):
    bench, sent = mux_with()
    bench.frozen.add("supervisor")
    bench.run(1)
    for _ in range(5):  # turns that other work has filled
        bench.run(0.1)
        bench.groups["supervisor"].tend()
    bench.frozen.clear()
    bench.run(1)
    assert {message.linear.x for message in sent} == {1.0}


def test_a_mux_that_has_said_goodbye_leaves_its_topic_to_others(mux_with):
    bench, sent = mux_with()
    bench.groups["mux"].stop()
    bench.settle()
    bench.kill("mux")
    sent.clear()
    bench.run(1)
    assert not sent


@pytest.mark.parametrize(
    ("topic", "kind"), [("robot_1/cmd_vel", TwistStamped), (FRONT, Float64MultiArray)]
)
def test_a_second_publisher(lifts, topic, kind):
    lifts.publisher(topic, kind)
    lifts.run(STEP)
    lifts.assert_stopped(f"{topic}: has a second publisher")


def command_in_place_of_the_arbiter(lifts, message):
    """Return what robot_0 sends on a message that comes before it has seen a new publisher."""
    lifts.commands[0].clear()
    lifts.publisher("robot_0/cmd_vel", TwistStamped).publish(message)
    lifts.groups["robot_0"].bus.turn(wait=False)
    lifts.settle()
    return {each.data[0] for each in lifts.commands[0]}


def test_a_played_back_command_is_not_obeyed(lifts):
    played = lifts.collect("robot_0/cmd_vel", TwistStamped)
    lifts.run(2 * TIMEOUT + 0.1)
    assert played[0].twist.linear.z
    assert command_in_place_of_the_arbiter(lifts, played[0]) == {0.0}
    lifts.assert_stopped("answers no recent reading")


def test_a_command_that_is_not_finite_is_not_obeyed(lifts):
    played = lifts.collect("robot_0/cmd_vel", TwistStamped)
    lifts.run(0.05)
    played[-1].twist.linear.z = math.nan
    assert command_in_place_of_the_arbiter(lifts, played[-1]) == {0.0}
    lifts.assert_stopped("is not a finite command")


def test_a_driver_of_another_type(lifts):
    # One participant cannot have two types on a topic.
    with mock.patch.dict(os.environ, lifts.environment), own_context() as context:
        driver = rclpy.create_node("driver", context=context)
        driver.create_publisher(Twist, "joint_states", 1)
        wait_for(lambda: lifts.node.count_publishers("/joint_states") == 2)
        lifts.run(STEP)
        driver.destroy_node()
    lifts.assert_stopped("has the type geometry_msgs/msg/Twist, and hbrl has sensor_msgs")


def test_a_controller_that_goes_away(lifts):
    lifts.node.destroy_subscription(next(iter(lifts.node.subscriptions)))
    lifts.run(STEP)
    assert lifts.speeds()[1:] == [0.0, 0.0]
    assert f"the controller on /{FRONT}: is missing" in lifts.causes()


HEARD_AS_ONE = pytest.mark.xfail(
    "publisher_gid" not in inspect.getsource(rclpy.subscription),
    reason="this rclpy does not say who sent a message, so several stops are heard as one",
    strict=True,
)


@HEARD_AS_ONE
@pytest.mark.parametrize("reliability", [ReliabilityPolicy.BEST_EFFORT, ReliabilityPolicy.RELIABLE])
def test_a_button_holds_against_another_stops_heartbeat(lifts, reliability):
    button = lifts.publisher("emergency_stop", Bool, QoSProfile(depth=1, reliability=reliability))
    button.publish(Bool(data=True))
    lifts.settle()
    lifts.assert_stopped("emergency stop")
    lifts.run(0.1)
    assert "still pressed" in lifts.call("reset").message
    button.publish(Bool(data=False))
    assert "reset it first" in lifts.call("enable").message
    assert lifts.call("reset").success
    lifts.enable()


def test_a_press_whose_publisher_has_gone_can_be_reset(lifts):
    button = lifts.publisher("emergency_stop", Bool)
    button.publish(Bool(data=True))
    lifts.run(STEP)
    lifts.node.destroy_publisher(button)
    lifts.run(STEP)
    assert lifts.call("reset").success
    lifts.enable()


@HEARD_AS_ONE
def test_one_stops_heartbeat_does_not_hide_anothers_silence(lifts):
    other = lifts.publisher("emergency_stop", Bool)
    lifts.drivers.append(lambda: other.publish(Bool(data=False)))
    lifts.silent.add("stop")
    lifts.assert_stops_after(TIMEOUT, "has gone silent")


def unplug(lifts):
    lifts.silent.add("stop")
    lifts.node.destroy_publisher(lifts.stop)
    lifts.run(STEP)


def test_no_robot_is_enabled_without_its_emergency_stop(lifts):
    unplug(lifts)
    lifts.assert_stopped("emergency stop has gone")
    assert lifts.call("reset").success
    for order in ("enable", "jog"):
        assert "/emergency_stop: has no publisher" in lifts.call(order).message

    # A stop that sends only its changes is not expected to beat.
    lifts.publisher("emergency_stop", Bool).publish(Bool(data=False))
    lifts.enable()
    lifts.run(3)
    assert all(lifts.speeds())


def test_a_misspelt_emergency_stop_is_named(lifts_with):
    response = lifts_with("emergency_stop:=emergency_stpo").call("enable")
    assert not response.success
    assert "/emergency_stpo: has no publisher" in response.message


def test_the_settings_may_say_that_there_is_no_emergency_stop(lifts_with):
    lifts = lifts_with("emergency_stop:=null")
    unplug(lifts)
    lifts.enable()


class Simulator:
    """Publishes /clock at a share of the wall's pace."""

    def __init__(self, bench, pace):
        self.pace, self.nanoseconds = pace, 5 * 10**9
        self._publisher = bench.publisher("/clock", Clock)
        bench.drivers.insert(0, self._step)

    def _step(self):
        self.nanoseconds += round(1e9 * STEP * self.pace)
        self._publisher.publish(Clock(clock=stamp(self.nanoseconds)))


@pytest.fixture
def simulated(lifts_with):
    lifts = lifts_with("use_sim_time:=true")
    assert "/clock: stands still" in lifts.call("enable").message
    simulator = Simulator(lifts, 0.5)
    lifts.run(1.2)
    lifts.enable()
    return lifts, simulator


def test_with_use_sim_time_a_timeout_is_in_simulated_seconds(simulated):
    lifts, _ = simulated
    lifts.silent.add("imu")
    lifts.assert_stops_after(2 * TIMEOUT, "imu: silent")


def test_a_jump_back_on_clock_is_survived(simulated):
    lifts, simulator = simulated
    simulator.nanoseconds, times = 10**9, [lifts["arbiter"].clock.now()]
    lifts.drivers.append(lambda: times.append(lifts["arbiter"].clock.now()))
    lifts.run(1)
    assert all(lifts.speeds())
    assert all(before <= after for before, after in pairwise(times))


def test_a_stalled_clock(simulated):
    lifts, simulator = simulated
    simulator.pace = 0.0
    lifts.assert_stops_after(STALL, "/clock: stands still")


def test_a_robot_that_is_killed_as_the_clock_stalls_is_stopped(simulated):
    lifts, simulator = simulated
    simulator.pace = 0.0
    for robot in ROBOTS:
        lifts.kill(robot)
    lifts.assert_stops_after(STALL + TIMEOUT, "", HEARTBEAT)
