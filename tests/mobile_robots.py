"""A small room for the mobile robot's tests, and a lidar in it that is worked out exactly."""

import math
from pathlib import Path

import numpy as np
from PIL import Image

WIDTH, HEIGHT = 5.0, 4.0
GOALS = [(1.0, 2.0), (2.6, 2.0)]
TASK = """
from pathlib import Path

from hbrl import mobile

TASK = mobile.task(
    map=Path(__file__).parent / "room.yaml",
    goals={goals},
    constants=mobile.Constants(ticks=150, obstacles=2, moving=0.5),
    reward=lambda before, command, after, tick, c: mobile.progress(before, after),
    behaviors=[mobile.follow_gap, mobile.go_to_goal],
    {more}
)
"""


def write_map(folder, image, name="room.pgm", **keys):
    """Write an image, which may be an array, with its YAML file, and return the latter."""
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(Path(folder, name))
    usual = {"resolution": 0.05, "origin": [0, 0, 0], "negate": 0, "occupied_thresh": 0.65}
    keys = {"image": name, **usual, "free_thresh": 0.196, **keys}
    path = Path(folder, "room.yaml")
    path.write_text("".join(f"{key}: {value}\n" for key, value in keys.items()))
    return path


def room_task(folder, more="", goals=GOALS):
    """Write a task in an empty room, whose corner is at the origin, and return its path."""
    write_map(folder, np.full((round(20 * HEIGHT), round(20 * WIDTH)), 254, np.uint8))
    (path := Path(folder, "room.py")).write_text(TASK.format(goals=goals, more=more))
    return str(path)


def exact_range(x, y, angle, post=None):
    """Return how far a ray goes in the room, in which a post (x, y, radius) may stand."""
    cos, sin = math.cos(angle) or 1e-12, math.sin(angle) or 1e-12
    length = min((WIDTH * (cos > 0) - x) / cos, (HEIGHT * (sin > 0) - y) / sin)
    if post:
        along = (post[0] - x) * cos + (post[1] - y) * sin
        inside = post[2] ** 2 - math.dist(post[:2], (x, y)) ** 2 + along**2
        length = min(length, along - math.sqrt(inside)) if inside > 0 and along > 0 else length
    return length


def scan_at(message, x, y, heading, lidar, post=None):
    """Fill a `LaserScan` as a lidar with these habits would see the room."""
    first, step, count = lidar["first"], lidar["step"], lidar["count"]
    ahead, left = lidar.get("lidar_x", 0.0), lidar.get("lidar_y", 0.0)
    cos, sin = math.cos(heading), math.sin(heading)
    x, y = x + cos * ahead - sin * left, y + sin * ahead + cos * left
    message.angle_min, message.angle_increment = first, step
    message.range_min, message.range_max, ranges = 0.02, 3.0, []
    for ray in range(count):
        angle = (first + ray * step) * (-1 if lidar.get("lidar_upside_down") else 1)
        length = exact_range(x, y, heading + lidar.get("lidar_yaw", 0.0) + angle, post)
        # Some rays are lost, and some hit a mast on the robot itself.
        flaws = {3: math.nan, 8: 0.0, 13: 0.04, 18: 99.0}
        ranges.append(flaws.get(ray % 23, length if length < 3.0 else lidar.get("far", math.inf)))
    message.ranges = ranges
    return message


LIDARS = {
    "all round": {"first": 0.0, "step": math.tau / 360, "count": 360, "far": 0.0},
    "clockwise": {"first": 2.0, "step": -4 / 300, "count": 301, "lidar_x": 0.1},
    "backwards": {"first": -math.pi, "step": 0.01, "count": 628, "lidar_yaw": math.pi},
    "upside down": {"first": -1.5, "step": 0.01, "count": 400}
    | {"lidar_upside_down": True, "lidar_yaw": 0.4, "lidar_y": -0.08},
}


def mounting(lidar):
    """Return the constants that tell hbrl where a lidar is."""
    return {key: value for key, value in lidar.items() if key.startswith("lidar_")}
