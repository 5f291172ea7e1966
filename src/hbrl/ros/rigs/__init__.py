"""Kinds of robot, by the topics of their drivers. A new kind is one file, and one line here."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from hbrl.tasks import TASKS

if TYPE_CHECKING:
    from hbrl.ros.rigs.rig import Rig

RIGS = {"lifting": "hbrl.ros.rigs.lifts:LiftRig", "trails": "hbrl.ros.rigs.camera:CameraRig"}
"""By a task's name up to its first hyphen."""
ANY_TASK = "hbrl.ros.rigs.plain:PlainRig"


def rig_for(task: str) -> "type[Rig]":
    """Return the kind of robot that a task runs on."""
    name = task.partition("-")[0] if task in TASKS or task in RIGS else ""
    rig: type[Rig] = resolve_name(RIGS.get(name, ANY_TASK))
    return rig
