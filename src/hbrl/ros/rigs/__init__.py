"""Kinds of robot, by the topics of their drivers. A new kind is one file, and one line here."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from hbrl.tasks import robots_of

if TYPE_CHECKING:
    from hbrl.ros.rigs.rig import Rig

RIGS = {
    "lifting": "hbrl.ros.rigs.lifts:LiftRig",
    "trails": "hbrl.ros.rigs.camera:CameraRig",
    "mux": "hbrl.ros.rigs.mux:MuxRig",
}
"""By `robots_of` a task."""
ANY_TASK = "hbrl.ros.rigs.plain:PlainRig"


def rig_for(task: str) -> "type[Rig]":
    """Return the kind of robot that a task runs on."""
    rig: type[Rig] = resolve_name(RIGS.get(robots_of(task), ANY_TASK))
    return rig
