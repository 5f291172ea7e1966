"""The names that task files get as `hbrl.mobile`."""

from hbrl.robots.mobile.behaviors import (
    avoid,
    escape,
    face_path,
    follow_gap,
    follow_wall,
    go_to_goal,
    slow_down,
    steer,
    stop,
)
from hbrl.robots.mobile.constants import MobileConstants as Constants
from hbrl.robots.mobile.sensing import Command, Observation, Sensor
from hbrl.robots.mobile.tasks import collisions, missed_goals, progress, task

__all__ = [
    "Command",
    "Constants",
    "Observation",
    "Sensor",
    "avoid",
    "collisions",
    "escape",
    "face_path",
    "follow_gap",
    "follow_wall",
    "go_to_goal",
    "missed_goals",
    "progress",
    "slow_down",
    "steer",
    "stop",
    "task",
]
