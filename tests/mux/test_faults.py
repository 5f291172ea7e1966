"""The mux's node among faulty neighbors, on a clock that the test steps."""

import math
from contextlib import ExitStack

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool, Float64

from bench import Bench
from hbrl.core.errors import InputError
from hbrl.ros.transport.topic import stamp
from hbrl.runs.yaml_file import to_text
from muxes import sources

INPUTS = sources(pad=(0.5, 90), dock=(5, 20), nav=(0.5, 10))


class Base:
    """A mux on a bench, with a publisher for each input and the speeds that have come out."""

    def __init__(self, bench, output):
        self.bench, self._sent = bench, bench.collect(output, TwistStamped)
        self._inputs = {x: bench.publisher(f"{x}_in", TwistStamped, 100) for x in INPUTS}
        bench.settle()

    def send(self, name, speed, turn=0.0):
        message = TwistStamped()
        message.twist.linear.x, message.twist.angular.z = float(speed), turn
        self._inputs[name].publish(message)

    def speeds(self):
        self.bench.settle()
        return [message.twist.linear.x for message in self._sent]

    def repeat(self, seconds, action, every=0.05):
        for _ in range(round(seconds / every)):
            action()
            self.bench.run(every)

    def problems(self, node="mux"):
        return "; ".join(self.bench[node].status()["problems"])


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def base(*arguments, locks=None, nodes=("mux",), remaps=(), output="cmd_vel_out"):
            file = tmp_path / "mux.yaml"
            file.write_text(to_text({"topics": INPUTS, "locks": sources(**locks or {})}))
            arguments = f"config:={file}", f"out:={tmp_path}/run", *arguments
            ros = ["--ros-args", *(word for each in remaps for word in ("-r", each))]
            bench = stack.enter_context(Bench("mux", *arguments, nodes=nodes, ros_arguments=ros))
            return Base(bench, output)

        yield base


def test_commands_that_piled_up_while_it_was_held_up_are_dropped(start):
    base = start()
    base.send("pad", 1)
    assert base.speeds() == [1]
    base.bench.frozen.add("mux")
    base.repeat(2, lambda: base.send("pad", 2))
    base.bench.frozen.clear()
    base.bench.run(0.1)
    assert base.speeds() == [1, 0]
    base.bench.run(0.02)
    base.send("nav", 3)
    base.send("pad", 4)
    assert base.speeds() == [1, 0, 4]
    assert "was held up" in base.problems()


@pytest.mark.parametrize(("topic", "speeds"), [("halt_in", []), ("emergency_stop", []), ("x", [2])])
def test_a_command_that_is_still_young_waits_for_the_locks_behind_it(topic, speeds, start):
    base = start(locks={"halt": (0, 255)})
    stop = base.bench.publisher(topic, Bool)
    base.bench.frozen.add("mux")
    base.send("dock", 1)
    base.send("dock", 2)
    base.bench.run(2)
    stop.publish(Bool(data=True))
    base.bench.frozen.clear()
    base.bench.run(0.12)
    assert base.speeds() == speeds


def test_the_old_beats_of_a_dead_lock_do_not_release_it(start):
    base = start(locks={"alive": (0.5, 255)})
    alive = base.bench.publisher("alive_in", Bool)
    base.bench.frozen.add("mux")
    alive.publish(Bool(data=False))
    base.bench.run(2)
    base.bench.frozen.clear()
    base.repeat(0.4, lambda: base.send("pad", 1))
    assert base.speeds() == []
    alive.publish(Bool(data=False))
    base.send("pad", 2)
    assert base.speeds() == [2]


@pytest.mark.parametrize(
    ("topic", "locks"), [("emergency_stop", {}), ("halt_in", {"halt": (0, 255)})]
)
def test_a_stop_that_was_beating_and_goes_silent_masks_all_until_it_is_restarted(
    topic, locks, start
):
    base = start(f"emergency_stop:={topic}", locks=locks)
    stop = base.bench.publisher(topic, Bool)
    base.repeat(1, lambda: stop.publish(Bool(data=False)))
    base.send("dock", 1)
    base.bench.run(0.19)
    assert base.speeds() == [1]
    base.bench.run(0.02)
    assert base.speeds() == [1, 0]
    base.bench.node.destroy_publisher(stop)
    base.repeat(2, lambda: base.send("pad", 2))
    assert base.speeds() == [1, 0]
    assert base.bench["mux"].status()["activity"] == "the emergency stop has gone silent"
    base.bench.publisher(topic, Bool).publish(Bool(data=False))
    base.bench.settle()
    base.send("pad", 3)
    assert base.speeds() == [1, 0, 3]


def test_a_stop_that_the_user_names_masks_all_while_nothing_publishes_it(start):
    base = start("emergency_stop:=button")
    base.send("pad", 1)
    assert base.speeds() == []
    assert base.bench["mux"].status()["activity"] == "nothing publishes the emergency stop /button"
    base.bench.publisher("button", Bool)
    base.bench.settle()
    base.send("pad", 2)
    assert base.speeds() == [2]


@pytest.mark.parametrize("bad", [(math.nan,), (1, math.inf)])
def test_a_command_that_is_not_finite_is_dropped_hides_nothing_and_is_named(bad, start):
    base = start()
    base.send("pad", *bad)
    base.send("nav", 3)
    assert base.speeds() == [3]
    assert "pad sends NaN or infinity" in base.problems()
    base.bench.run(5.1)
    assert "NaN" not in base.problems()


def test_a_command_ends_with_its_timeout_though_a_silent_input_below_has_not_expired(start):
    base = start()
    base.send("dock", 1)
    base.send("pad", 2)
    base.bench.run(0.5)
    assert base.speeds() == [1, 2]
    base.bench.run(0.07)
    assert base.speeds() == [1, 2, 0]


def test_an_input_of_20_hz_takes_over_with_no_zero(start):
    base = start()
    base.send("pad", 2)
    base.repeat(1, lambda: base.send("nav", 1))
    assert set(base.speeds()) == {2, 1}


def test_a_simulator_with_long_steps_is_no_hold_up_and_its_reset_leaves_no_command(start):
    base = start("use_sim_time:=true")
    clock = base.bench.publisher("/clock", Clock)
    for seconds in (100, 100.4, 100.8, 1, 1.4, 1.8):
        clock.publish(Clock(clock=stamp(round(1e9 * seconds))))
        base.bench.settle()
        if seconds > 99:
            base.send("pad", seconds)
            base.bench.settle()
    assert base.speeds() == [100, 100.4, 100.8, 0]


def test_remapped_topics_in_a_namespace_give_no_false_warning(start):
    remaps = "cmd_vel_out:=/base/cmd_vel", "halt_in:=/button", "odom:=/base/odom"
    arguments = "namespace:=rover", "reorder:=dock,nav"
    options = {"locks": {"halt": (0, 255)}, "remaps": remaps, "nodes": ["mux", "reward"]}
    base = start(*arguments, output="/base/cmd_vel", **options)
    assert "/base/odom is missing" in base.problems("reward")
    assert "nothing publishes /button" in base.problems()
    base.bench.publisher("/button", Bool)
    odometry = base.bench.publisher("/base/odom", Odometry)
    base.repeat(1.5, lambda: odometry.publish(Odometry()))
    base.send("nav", 1)
    assert (base.speeds(), base.problems(), base.problems("reward")) == ([1], "", "")
    base.bench.publisher("/base/cmd_vel", TwistStamped)
    base.repeat(1.1, lambda: odometry.publish(Odometry()))
    assert base.problems() == "/base/cmd_vel has a second publisher"


def test_a_remapping_that_feeds_the_output_to_an_input_is_refused(start):
    with pytest.raises(InputError, match="/nav_in is both an input and cmd_vel_out"):
        start(remaps=["cmd_vel_out:=nav_in"])


@pytest.mark.parametrize("body", [0.12, -math.inf])
def test_a_ray_that_always_hits_the_body_is_named_and_costs_no_more(body, start):
    bench = (base := start("reorder:=dock,nav", "scan:=scan", nodes=["reward"])).bench
    odometry, lidar = bench.publisher("odom", Odometry), bench.publisher("scan", LaserScan)
    earned = bench.collect("mux/earned", Float64)
    for step in range(30):
        ahead = 0.25 if step == 29 else 3.0
        lidar.publish(LaserScan(ranges=[ahead, body, math.inf], range_min=0.1, range_max=9.0))
        message = Odometry()
        message.header.stamp, message.pose.pose.position.x = stamp(step * 10**8), 0.1 * step
        odometry.publish(message)
        bench.run(0.1)
    assert [each.data for each in earned[-2:]] == pytest.approx([0.1, 0.1 - 0.5 * 0.1])
    assert "own body, so the reward leaves out rays 1" in base.problems("reward")


def test_the_verdict_is_in_the_diagnostics_and_the_mux_goes_on_in_the_better_order(start):
    arguments = "reorder:=dock,nav", "window:=0.2", "windows:=12", "reward_topic:=pay"
    nodes = ["mux", "supervisor", "structure_learner"]
    base = start(*arguments, f"nodes:={','.join(nodes)}", nodes=nodes)
    pay = base.bench.publisher("pay", Float64)
    diagnostics = base.bench.collect(base.bench.graph.topics.diagnostics.name, DiagnosticArray)
    for _ in range(100):
        base.send("dock", 1)
        base.send("nav", 2)
        pay.publish(Float64(data=base.speeds()[-1]))
        base.bench.run(0.05, step=0.05)
    (status,) = (each for each in diagnostics[-1].status if each.name.endswith("mux"))
    assert "pad > nav > dock. Verdict against the given order: better. Reward +" in status.message
    assert {each.key: each.value for each in status.values}["verdict"] == "better"
    assert base.speeds()[-1] == 2
