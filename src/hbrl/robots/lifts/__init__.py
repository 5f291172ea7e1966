"""Lift robots that raise a load together. Task files get these names as `hbrl.lifts`."""

from hbrl.robots.lifts.tasks import task
from hbrl.robots.lifts.twin import HIGHEST, LOWEST, MIDDLE, Command, Observation, Range
from hbrl.robots.lifts.twin import LiftingConstants as Constants

__all__ = ["HIGHEST", "LOWEST", "MIDDLE", "Command", "Constants", "Observation", "Range", "task"]
