"""What the robot observes of real messages, and when it knows that it is lost."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from hypothesis import given, settings
from hypothesis import strategies as st
from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState, LaserScan

import hbrl
from hbrl.core.randomness import stream
from mobile_robots import HEIGHT, LIDARS, WIDTH, mounting, room_task, scan_at

BATTERY = """sensors=[
    mobile.Sensor("worn", 0.0, lambda o, c: o.worn + c.dt),
    mobile.Sensor(
        "charge", 1.0, lambda o, c: 0.5, ("battery", "sensor_msgs/BatteryState", "percentage")
    ),
]"""


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return hbrl.load_task(room_task(tmp_path_factory.mktemp("room")))


def at(message, x, y, heading):
    pose = message.pose.pose
    pose.position.x, pose.position.y = x, y
    pose.orientation.z, pose.orientation.w = math.sin(heading / 2), math.cos(heading / 2)
    return message


class Sensing:
    def __init__(self, task, lidar="all round", **hardware):
        self.lidar, self.task = LIDARS[lidar], task.configured(mounting(LIDARS[lidar]))
        self.robot = self.task.wired(self.task.hardware.read(hardware))
        self.readings = self.robot.blank_readings()

    def __call__(self, x, y, heading=0.0, post=None, ranges=None):
        self.readings["odom"] = at(Odometry(), x, y, heading)
        self.readings["odom"].header.stamp.nanosec = round(1e8 * self.readings.time) % 10**9
        self.readings["scan"] = scan = scan_at(LaserScan(), x, y, heading, self.lidar, post)
        scan.ranges = scan.ranges if ranges is None else ranges
        self.readings.time += 0.1
        seen = self.robot.sense(self.readings, self.task.record)
        self.hazard = (self.robot.hazard(seen, self.readings, self.task.record) or [""])[0]
        return seen


@pytest.mark.parametrize("lidar", LIDARS)
@settings(max_examples=20)
@given(heading=st.floats(-3, 3), bearing=st.sampled_from([-1, 0, 1]))
def test_every_lidar_finds_a_post_in_the_same_sector(task, lidar, heading, bearing):
    angle = heading + bearing * math.pi / 4
    post = 2.5 + 0.8 * math.cos(angle), 2 + 0.8 * math.sin(angle), 0.1
    o = Sensing(task, lidar)(2.5, 2.0, heading, post)
    sectors = [o.front, o.front_left, o.front_right]
    assert sectors.pop(bearing) == o.clearance == pytest.approx(0.48, abs=0.01)
    assert min(sectors) > 1.7
    assert o.nearest_bearing == pytest.approx(bearing * math.pi / 4, abs=0.05)
    assert (o.ahead == pytest.approx(0.48, abs=0.01)) == (bearing == 0)
    assert not o.contact


@given(st.floats(0.3, WIDTH - 0.3), st.floats(0.3, HEIGHT - 0.3))
@settings(max_examples=20)
def test_the_sectors_go_round_to_the_left(task, x, y):
    o = Sensing(task, "backwards")(x, y)
    walls = [WIDTH - x, HEIGHT - y, x, y]
    for sector, wall in zip((o.front, o.left, o.back, o.right), walls, strict=True):
        assert sector <= wall - 0.21 or wall >= 2.99
    assert o.clearance == pytest.approx(min(walls) - 0.22, abs=0.01)


def test_a_blocked_path_has_a_gap_on_the_open_side(task):
    free, blocked = (Sensing(task)(1.0, 2.0, post=post) for post in (None, (1.7, 2.1, 0.1)))
    assert (free.goal_x, free.goal_range, free.goal_bearing) == (2.6, pytest.approx(1.6), 0.0)
    assert free.gap_bearing == free.path_bearing == pytest.approx(0.0, abs=0.15)
    assert -0.8 < blocked.gap_bearing < -0.3


def test_a_goal_is_reached_or_given_up(task):
    sensing = Sensing(task)
    sensing(1.0, 2.0)
    o = sensing(2.4, 2.0)
    assert (o.reached, o.missed, o.goal_x) == (1, 0, 1.0)
    sensing.readings.time += 30
    o = sensing(2.2, 2.0)
    assert (o.reached, o.missed, o.goal_x) == (1, 1, 2.6)


@pytest.mark.parametrize("ranges", [[], [math.nan] * 360, [0.0] * 360])
def test_a_scan_with_no_reading_is_a_fault(task, ranges):
    with pytest.raises(ValueError, match="scan: every ray"):
        Sensing(task)(2.0, 2.0, ranges=ranges)


@pytest.mark.parametrize("reading", [0.05, -math.inf])
def test_a_covered_lidar_is_a_fault(task, reading):
    with pytest.raises(ValueError, match="on the robot"):
        Sensing(task)(2.0, 2.0, ranges=[reading] * 360)


def test_an_episode_is_not_scored_for_the_goals_of_earlier_ones(task):
    sensing, c = Sensing(task), task.record
    seen = [sensing(1.0, 2.0)._replace(reached=5 + tick // 60) for tick in (1, 70, c.ticks)]
    states = [sensing.robot.state_of(np.array([o], float), c) for o in seen]
    assert sum(map(task.score, states, (1, 70, c.ticks), [c] * 3)) == 2


def test_infinity_is_open_floor(task):
    assert Sensing(task)(2.0, 2.0, ranges=[math.inf] * 360).ahead == 3.5


def test_a_localizer_is_carried_on_by_odometry_for_a_metre(task):
    sensing = Sensing(task, pose="amcl_pose")
    sensing(1.0, 1.0)
    assert sensing.hazard == "nothing has come on amcl_pose"
    sensing.readings["amcl_pose"] = at(PoseWithCovarianceStamped(), 3.0, 2.0, math.pi / 2)
    sensing(1.0, 1.0)
    assert "has jumped" in sensing.hazard
    for tenths in (13, 16, 19):
        o = sensing(tenths / 10, 1.0)
    assert (o.x, o.y, o.heading) == pytest.approx((3.0, 2.9, math.pi / 2))
    assert not sensing.hazard
    sensing(2.2, 1.0)
    assert sensing.hazard == "amcl_pose has been silent for 1 m"


def test_a_late_pose_is_matched_with_the_odometry_of_its_own_moment(task):
    sensing, late = Sensing(task, pose="amcl_pose"), at(PoseWithCovarianceStamped(), 3.0, 2.0, 1.0)
    for heading in (0.0, 0.1):
        sensing(1.0, 1.0, heading)
    late.header.stamp = sensing.readings["odom"].header.stamp
    sensing.readings["amcl_pose"] = late
    assert sensing(1.0, 1.0, 0.3).heading == pytest.approx(1.2)


def test_a_goal_in_another_frame_is_a_fault(task):
    sensing = Sensing(task)
    sensing.readings["goal_pose"] = goal = PoseStamped()
    goal.header.frame_id = "base_link"
    with pytest.raises(ValueError, match="goal_pose: is in the frame base_link"):
        sensing(2.0, 2.0)


def test_a_pose_off_the_map_is_a_hazard(task):
    (sensing := Sensing(task))(-3.0, 1.0, ranges=[1.0] * 360)
    assert sensing.hazard == "its pose (-3.0, 1.0) is off the map"


def test_a_users_sensors_come_from_their_steps_or_their_topics(tmp_path):
    task = hbrl.load_task(room_task(tmp_path, BATTERY))
    random = stream(0)
    state = task.reset(random, task.record)
    task.step(state, np.zeros((1, 2)), random, task.record)
    assert task.observe(state, 0, task.record)[-2:] == (0.1, 0.5)
    sensing = Sensing(task)
    assert sensing(2.0, 2.0)[-2:] == (0.0, 1.0)
    assert sensing.hazard == "nothing has come on battery"
    sensing.readings["battery"] = BatteryState(percentage=0.25)
    assert sensing(2.0, 2.0)[-2:] == (0.1, 0.25)
    assert not sensing.hazard
