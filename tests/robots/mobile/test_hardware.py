"""The mobile robot against someone else's drivers, in another process and on the wall clock."""

import sys
from contextlib import ExitStack, contextmanager

import pytest
from geometry_msgs.msg import PoseStamped
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Float64MultiArray

from hbrl.robots.mobile.sensing import Observation
from hbrl.ros.console import console
from lab import PATIENT, Lab
from launches import Launched, own_domain, up
from mobile_robots import LIDARS, mounting, room_task
from task_files import CHECKOUT


@contextmanager
def driving(folder, lidar, hertz, twist_type):
    """Enable the hand design on a base, and give the `Lab`, whose `seen` is the observation."""
    task, arguments = room_task(folder), [*PATIENT, "emergency_stop:=null", "ticks:=100000"]
    arguments += [f"{key}:={value}" for key, value in mounting(LIDARS[lidar]).items()]
    arguments += [f"stamped:={twist_type != 'Twist'}", "learn:=none", "backend:=hardware"]
    with own_domain(), ExitStack() as stack:
        driver = [sys.executable, CHECKOUT / "tests/base_driver.py", lidar, hertz, twist_type]
        base = stack.enter_context(Launched(*driver))
        stack.enter_context(
            up(task, folder / "run", *arguments, "nodes:=robot_0,arbiter,supervisor")
        )
        lab = Lab(stack.enter_context(console("", None)), task, arguments)
        lab.seen = Observation(*[0.0] * len(Observation._fields))

        def note(message):
            lab.seen = Observation(*message.data[1:])

        lab.node.create_subscription(
            Float64MultiArray, "robot_0/sensors", note, qos_profile_sensor_data
        )
        yield lab
        assert "touched" not in base.output


def enable(lab):
    lab.enable(absent=["critic", "recorder"])
    lab.wait_untripped(lab.is_moving)


def test_a_slow_lidar_on_its_back_and_a_plain_twist(tmp_path):
    with driving(tmp_path, "upside down", 5, "Twist") as lab:
        enable(lab)
        lab.wait_untripped(lambda: lab.seen.reached == 1)
        assert lab.seen.x > 2.2


@pytest.fixture(scope="module")
def fast_base(tmp_path_factory):
    with driving(tmp_path_factory.mktemp("base"), "backwards", 25, "TwistStamped") as lab:
        yield lab


@pytest.fixture
def lab(fast_base):
    enable(fast_base)
    return fast_base


def test_a_goal_from_rviz_goes_before_the_patrol(lab):
    goal, publisher = PoseStamped(), lab.node.create_publisher(PoseStamped, "goal_pose", 1)
    goal.pose.position.x, goal.pose.position.y = 2.2, 1.2
    lab.wait_for(publisher.get_subscription_count)
    publisher.publish(goal)
    lab.wait_untripped(lambda: lab.seen.goal_y == pytest.approx(1.2, abs=0.1))
    lab.wait_untripped(lambda: lab.seen.goal_y == 2.0)
    assert (lab.seen.x, lab.seen.y) == pytest.approx((2.2, 1.2), abs=0.45)
    lab.console.call("disable")
    lab.wait_untripped(lab.is_still)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("silent scan", "scan: silent"), ("silent odom", "odom: silent"), ("jump 0.7", "has jumped")],
)
def test_a_fault_stops_it(lab, fault, cause):
    lab.fault(fault)
    lab.assert_stops(cause)
    lab.fault("")
    lab.reset()
