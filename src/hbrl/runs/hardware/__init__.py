"""The `hardware` section of the settings. A new kind of robot is one file, and one line here."""

from pkgutil import resolve_name

from hbrl.runs.hardware.section import Hardware
from hbrl.tasks import robots_of

SECTIONS = {
    "lifting": "hbrl.runs.hardware.lifts:LiftHardware",
    "trails": "hbrl.runs.hardware.camera:CameraHardware",
    "mux": "hbrl.runs.hardware.mux:MuxHardware",
}
"""By `robots_of` a task."""


def hardware_for(task: str) -> type[Hardware]:
    """Return the schema of a task's `hardware` section."""
    name = SECTIONS.get(robots_of(task))
    return Hardware if name is None else resolve_name(name)
