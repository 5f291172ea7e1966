"""A robot that a task's file declares: on the bench as hardware, and behind ROS in the twin."""

import math
from pathlib import Path

import pytest
from geometry_msgs.msg import Accel
from nav_msgs.msg import Odometry
from rosbags.highlevel import AnyReader
from sensor_msgs.msg import JointState, Range
from std_msgs.msg import Float64MultiArray
from visualization_msgs.msg import MarkerArray

import hbrl
from bench import STEP, Bench
from commands import afresh, refusal, succeeds
from hbrl.core.errors import InputError
from hbrl.ros.launch.preparing import prepare
from hbrl.ros.transport.topic import stamp
from task_files import HEAD, UNCOMPILED, line_of, rover

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

TIMEOUT = 0.25
JOINT = "hbrl.JointVelocityCommand('x', [hbrl.Joint('j', 1, {})]) or ("
ROBOT = """
def sense(readings, c):
    return readings["sonar"].range, readings["odom"].twist.twist.linear.x


def simulate(state, readings, c):
    readings["sonar"].range, readings["odom"].twist.twist.linear.x = state


ROBOT = hbrl.Robot(
    readings={"sonar": "sensor_msgs/Range", "odom": "nav_msgs/Odometry"},
    sense=sense,
    command=hbrl.CommandTopic("drive", "geometry_msgs/Accel", {"linear.x": hbrl.Limits(0.8)}),
    simulate=simulate,
)
TASK = hbrl.Task(
    robot=ROBOT,
"""


def with_robot(*edits):
    return rover(("TASK = hbrl.Task(\n", ROBOT), UNCOMPILED, *edits)


class HardwareBench(Bench):
    turns = 2

    def __init__(self, task, *arguments):
        nodes = ["robot_0", "arbiter", "supervisor"]
        common = "backend:=hardware", "emergency_stop:=null", f"nodes:={','.join(nodes)}"
        super().__init__(task, *common, "ticks:=100000", "out:=run", *arguments, nodes=nodes)

    def enable(self):
        self.run(0.6)
        response = self.call("enable")
        assert response.success, response.message

    def cause(self):
        return self["robot_0"].status()["cause"]


class HeadBench(HardwareBench):
    """The example's head, whose joints are at their setpoints unless they are stalled."""

    def __init__(self, structure):
        Path("p.yaml").write_text(f"{{format: 2, task: {HEAD}, structure: {structure}}}")
        super().__init__(str(HEAD), "policy:=p.yaml")
        self.sent = self.collect("head_controller/commands", Float64MultiArray)
        self.positions, self.ball, self.stalled = [0.5, -0.2], Odometry(), False
        self.ball.pose.pose.position.y, self.ball.pose.pose.position.z = -1.0, 1.0
        self._joints = self.publisher("joint_states", JointState)
        self._ball = self.publisher("ball", Odometry)

    def drive(self):
        if self.sent and not self.stalled:
            self.positions = list(self.sent[-1].data)
        joints = JointState(name=["tilt", "other", "pan"])
        joints.position = [self.positions[1], 7.0, self.positions[0]]
        joints.header.stamp = self.ball.header.stamp = stamp(self.clock.stamp())
        self._ball.publish(self.ball)
        self._joints.publish(joints)

    def pans(self):
        return [message.data[0] for message in self.sent]


def test_a_head_holds_where_it_is_found_and_moves_within_its_limits():
    with HeadBench("[follow]") as head:
        head.run(0.3)
        assert not head.sent  # It does not know yet what holding still would be.
        head.drivers.append(head.drive)
        head.enable()
        assert {tuple(message.data) for message in head.sent[:20]} == {(0.5, -0.2)}
        head.run(0.5)
        assert 0.5 - 2.0 * 0.55 < head.positions[0] < 0
        head.run(3)  # The ball is at -π/2, beyond the travel.
        assert head.positions == pytest.approx([-1.5, 0.0], abs=1e-3)
        assert min(head.pans()) >= -1.5
        assert not head.cause()


@pytest.mark.parametrize("order", ["pause", "disable"])
def test_a_head_that_is_told_to_stand_still_does_not_go_to_zero(order):
    with HeadBench("[follow]") as head:
        head.drivers.append(head.drive)
        head.enable()
        head.run(0.7)
        assert head.call(order).success
        head.run(0.1)
        head.sent.clear()
        head.run(0.5)
        (held,) = set(head.pans())
        assert held < -0.2


def test_a_head_with_no_active_behavior_stands_still():
    with HeadBench("[rest]") as head:
        head.drivers.append(head.drive)
        head.enable()
        head.run(0.5)
        assert set(head.pans()) == {0.5}
        assert head["arbiter"].decision[0, 1:3].tolist() == [0.5, -0.2]  # as the reward sees it


def test_a_stalled_head_trips_and_stops_pushing():
    with HeadBench("[follow]") as head:
        head.drivers.append(head.drive)
        head.enable()
        head.stalled = True
        head.ball.pose.pose.position.x = -1.0
        head.run(2)
        assert "does not follow its commands" in head.cause()
        assert list(head.sent[-1].data) == head.positions


def test_a_head_trips_however_slowly_a_joint_leaves_its_setpoint():
    with HeadBench("[wait]") as head:
        head.drivers.append(head.drive)
        head.enable()
        head.run(0.5)
        head.stalled = True
        for _ in range(60):  # The joint is pushed aside at a tenth of its top speed.
            head.positions[0] += 0.01
            head.run(0.05)
        assert "does not follow its commands" in head.cause()


@pytest.mark.parametrize("silence", [0.0, 2 * TIMEOUT])
def test_a_head_that_has_moved_at_rest_is_not_pulled_back(silence):
    """It has drooped without power, or its driver has started again."""
    with HeadBench("[rest]") as head:
        head.drivers.append(head.drive)
        head.run(0.3)
        head.drivers.clear()
        head.run(silence)
        head.positions, head.stalled = [-0.5, -0.2], True
        head.drivers.append(head.drive)
        if not silence:
            head.run(STEP)
        head.sent.clear()
        head.enable()
        head.run(0.3)
        assert (set(head.pans()), head.cause()) == ({-0.5}, "")


def test_a_head_that_sags_at_rest_is_not_led_further_down():
    with HeadBench("[rest]") as head:
        head.drivers.append(head.drive)
        head.run(0.3)
        head.stalled = True
        for _ in range(5):
            head.positions[0] = head.pans()[-1] - 0.6
            head.run(0.1)
        assert set(head.pans()) == {0.5}


def test_nobody_sends_zero_to_the_head_of_a_killed_node():
    with HeadBench("[follow]") as head:
        head.drivers.append(head.drive)
        head.enable()
        head.kill("robot_0")
        head.sent.clear()
        head.run(3 * TIMEOUT)
        assert not head.sent


@pytest.fixture
def driving():
    """The rover as hardware, on a type of message that hbrl knows nothing of."""
    with HardwareBench(with_robot(('    return readings["sonar"]', GUARD))) as bench:
        bench.sent, bench.sonar = bench.collect("drive", Accel), Range(range=5.0)
        sonar, odometry = bench.publisher("sonar", Range), bench.publisher("odom", Odometry)
        bench.drivers += [lambda: odometry.publish(Odometry()), lambda: sonar.publish(bench.sonar)]
        bench.enable()
        bench.run(0.3)
        assert bench.sent[-1].linear.x == 0.8  # It asks for 1.
        yield bench


GUARD = '    assert readings["sonar"].range != 0\n    return readings["sonar"]'


def test_any_silent_reading_stops_it(driving):
    del driving.drivers[0]
    driving.run(TIMEOUT - 2 * STEP)
    assert driving.sent[-1].linear.x
    driving.run(4 * STEP)
    assert (driving.sent[-1], driving.cause()) == (Accel(), "odom: silent")


def test_an_observation_that_is_not_finite_stops_it(driving):
    driving.sonar.range = math.inf
    driving.run(STEP)
    assert (driving.sent[-1], driving.cause()) == (Accel(), "sense: gap is inf")


def test_an_error_in_sense_stops_it_and_names_the_line(driving):
    driving.sonar.range = 0.0
    driving.run(STEP)
    assert driving.sent[-1] == Accel()
    assert f"rover.py:{line_of('assert readings')}: " in driving.cause()


@pytest.mark.parametrize(
    ("hazard", "cause"),
    [
        ("('too near', [-1])", "too near"),
        ("'too near'", "hazard should return None, or words and a sign for each of"),
        ("('too near', [-1, 0])", "hazard should return"),
        ("True", "hazard should return"),
    ],
)
def test_a_hazard_of_any_form_stops_it(hazard, cause):
    edit = "simulate=simulate", f"hazard=lambda o, r, c: {hazard} if o.gap < 1 else None"
    with HardwareBench(with_robot(edit)) as bench:
        sent, reading = bench.collect("drive", Accel), Range(range=5.0)
        sonar, odometry = bench.publisher("sonar", Range), bench.publisher("odom", Odometry)
        bench.drivers += [lambda: odometry.publish(Odometry()), lambda: sonar.publish(reading)]
        bench.enable()
        reading.range = 0.5
        bench.run(0.1)
        assert cause in bench.cause()
        assert sent[-1] == Accel()


def test_markers_that_fail_do_not_end_the_run(capfd):
    with HardwareBench(with_robot(("simulate=simulate", "markers=lambda o, n, c: 1 / 0"))) as bench:
        shown = bench.collect("markers", MarkerArray)
        bench.run(1.5)
        assert shown
    assert capfd.readouterr().err.count("ZeroDivisionError") == 1


@pytest.mark.parametrize("sensed", [None, [1.0], "ab", [[1.0], 2.0]])
def test_a_sense_that_gives_no_observation_is_named(sensed):
    robot = hbrl.Robot(sense=lambda _readings, _c: sensed, command=hbrl.TwistCommand("x", 1.0))
    with pytest.raises(InputError, match=r"sense: should return \(gap, speed\), not"):
        robot.observation(robot.blank_readings(), None, ["gap", "speed"])


def test_a_survivor_stops_it_if_its_node_is_killed(driving):
    driving.kill("robot_0")
    driving.run(TIMEOUT + 3 * STEP)
    assert driving.sent[-1] == Accel()


def test_the_twin_stands_behind_its_topics_and_the_bag_has_them():
    ended = afresh("up", "robot", f"task:={with_robot()}", "learn:=none", "episodes:=1", "out:=ros")
    assert ended.returncode == 0, ended.stderr
    with AnyReader([Path("ros/bag")]) as bag:
        assert bag.topics["/hbrl/recorded/sonar"].msgcount == 101
        drive = bag.messages(bag.topics["/hbrl/recorded/drive"].connections)
        assert max(bag.deserialize(data, x.msgtype).linear.x for x, _, data in drive) == 0.8
    succeeds("report", "ros", "--out", "page.html")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (('"sensor_msgs/Range"', "np.array"), "sonar: should have a type such as"),
        (('"sonar": "sensor', '"so nar": "sensor'), "should be a topic's name"),
        (("def sense(readings, c)", "def sense(readings)"), "sense: should take (readings, c)"),
        (("hbrl.Limits(0.8)", "hbrl.Limits(-1)"), "limits should be above 0"),
        (("hbrl.Limits(0.8)", "hbrl.Limits(1, 1, 0, 2)"), "only a joint can have a travel"),
        (("hbrl.Limits(0.8)}", "hbrl.Limits(0.8)}, [-0.1]"), "limits should be above 0"),
        (("hbrl.CommandTopic(", JOINT.format("sign=2")), "j: sign should be 1 or -1"),
        (("hbrl.CommandTopic(", JOINT.format("max_lag=-1")), "j: delay and max_lag should"),
        (("simulate=simulate", "gazebo=print, world='a.sdf'"), "world: has no effect"),
        (("hbrl.CommandTopic(", "hbrl.TwistCommand('x', 1) or ("), "x takes 2 numbers"),
        (("ticks=100", "ticks=100, robots=2"), "for each of 2 robots"),
        (("simulate=simulate", "unrecorded=['sonra']"), "unrecorded: unknown topic 'sonra'"),
        (("robot=ROBOT", "robot=sense"), "robot: should be an hbrl.Robot"),
        (
            ("hbrl.CommandTopic(", "hbrl.JointPositionCommand('x', [hbrl.Joint('j', 1)]) or ("),
            "give the task an idle rule",
        ),
    ],
)
def test_a_robot_that_does_not_fit_its_task_is_refused(edit, message):
    assert message in refusal("check", with_robot(edit))


@pytest.mark.parametrize(
    ("edit", "argument", "message"),
    [
        (("msgs/Range", "msgs/Rnge"), "seed:=0", "this ROS has no message sensor_msgs/Rnge"),
        (('linear.x": hbrl', 'linear.w": hbrl'), "seed:=0", "drive: its fields do not fit"),
        (('linear.x": hbrl', 'linear": hbrl'), "seed:=0", "drive: its fields do not fit"),
        (('geometry_msgs/Accel", {"linear.x', 'std_msgs/Int32", {"data'), "seed:=0", "do not fit"),
        (("Limits(0.8)", "Limits()"), "backend:=hardware", "needs a limit on each speed"),
        (("", ""), "backend:=gazebo", "Gazebo needs the robot's model"),
        (("    robot=ROBOT,\n", ""), "backend:=hardware", "unknown backend 'hardware'"),
    ],
)
def test_a_launch_that_cannot_work_is_refused_before_it_writes(edit, argument, message):
    with pytest.raises(InputError, match=message):
        prepare(with_robot(edit), [argument, "out:=run"])
    assert not Path("run").exists()
