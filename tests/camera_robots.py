"""Launch hbrl on the camera robot's stand-in, with the shipped example of its settings."""

import sys
from collections import defaultdict
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from rosbags.highlevel import AnyReader
from scipy.spatial import KDTree

from hbrl.core.places import share_folder
from hbrl.robots.camera.constants import TrailsConstants
from launches import HBRL, Launched, finished, up

EXAMPLE = share_folder() / "config/hardware/camera_robot.yaml"
USER = """
import sys, time, rclpy
from std_msgs.msg import String
from std_srvs.srv import Trigger

rclpy.init()
node = rclpy.create_node("user")
faults = node.create_publisher(String, "stand_in/faults", 1)
# The arbiter and the recorder should hear the robot before it moves.
while not faults.get_subscription_count() or node.count_subscribers("robot_0/sensors") < 2:
    time.sleep(0.05)
time.sleep(1)
for _ in range(5):
    faults.publish(String(data=sys.argv[1]))
    time.sleep(0.05)
for service in sys.argv[2:]:
    client = node.create_client(Trigger, service)
    client.wait_for_service()
    while True:
        answer = client.call_async(Trigger.Request())
        rclpy.spin_until_future_complete(node, answer, timeout_sec=5.0)
        if answer.done() and answer.result().success:
            break
        time.sleep(0.2)
"""


class Bench(NamedTuple):
    run: Launched
    variables: dict

    def order(self, faults, *services):
        """Set the stand-in's faults, and then call each service until it succeeds."""
        finished(Launched(sys.executable, "-c", USER, faults, *services, **self.variables))


@contextmanager
def camera_bench(folder, options, arguments):
    arguments = f"config:={EXAMPLE}", *arguments
    # A killed stand-in cannot remove its files, so they go in the test's folder.
    with Launched(*HBRL, "stand-in", "trails", *options, *arguments, TMPDIR=folder) as robot:
        variables = {"ROS_DOMAIN_ID": robot.domain, "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
        with up("trails", folder / "run", *arguments, **variables) as run:
            yield Bench(run, variables)


class Drive(NamedTuple):
    """What a bag says of a run. Each row starts with its sender's time, not the recorder's."""

    places: np.ndarray
    """x, y and heading, at each frame that the robot's node used."""
    commands: np.ndarray
    """The speed and turn that it sent."""
    motions: np.ndarray
    """The speed and turn that the base reported."""


def read_drive(folder):
    rows = defaultdict(list)
    with AnyReader([folder / "run/bag"]) as bag:
        for connection, _, data in bag.messages():
            name = connection.topic.rpartition("/")[2]
            if connection.topic.endswith("/robot_0/sensors"):
                rows[name].append(bag.deserialize(data, connection.msgtype).data[:4])
            elif "diff_drive_controller" in connection.topic:
                rows[name].append(_timed_twist(bag.deserialize(data, connection.msgtype)))
    return Drive(*(np.array(rows[name]) for name in ("sensors", "cmd_vel", "odom")))


def _timed_twist(message):
    header = getattr(message, "header", None)
    while hasattr(message, "twist"):
        message = message.twist
    time = header.stamp.sec + 1e-9 * header.stamp.nanosec if header else np.nan
    return time, message.linear.x, message.angular.z


def path_length(places):
    return np.linalg.norm(np.diff(places[:, :2], axis=0), axis=1).sum()


def off_the_trail(places):
    """Return how far the middle of the retina is from the green centre line at each place, in m."""
    x, y, heading = places.T
    middles = np.stack([x + 0.4 * np.cos(heading), y + 0.4 * np.sin(heading)], axis=1)
    return KDTree(TrailsConstants().load_floor().lines[0] / 100).query(middles)[0]


def stopping_time(drive):
    """Return the seconds from the arrival of the last frame until the base has halted for good."""
    last_move = np.flatnonzero(drive.motions[:, 1:].any(axis=1))[-1]
    return drive.motions[last_move, 0] - drive.places[-1, 0]
