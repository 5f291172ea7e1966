"""`nav_msgs/Odometry` of a robot on a level floor."""

import math

from builtin_interfaces.msg import Time
from nav_msgs.msg import Odometry

from hbrl.tasks.trails.driving import Place, Twist


def pack_odometry(place: Place, twist: Twist, now: Time) -> Odometry:
    """Make a message, with the frames of REP 105."""
    message = Odometry(child_frame_id="base_link")
    message.header.stamp, message.header.frame_id = now, "odom"
    position, turn = message.pose.pose.position, message.pose.pose.orientation
    position.x, position.y = place.x, place.y
    turn.z, turn.w = math.sin(place.heading / 2), math.cos(place.heading / 2)
    message.twist.twist.linear.x, message.twist.twist.angular.z = twist
    return message


def unpack_place(message: Odometry) -> Place:
    """Return where the robot is."""
    position, turn = message.pose.pose.position, message.pose.pose.orientation
    # q and −q are the same turn; the one with w ≥ 0 gives a heading from −π to π.
    sign = math.copysign(1.0, turn.w)
    return Place(position.x, position.y, 2 * math.atan2(sign * turn.z, sign * turn.w))
