"""Stand-ins for real robots, to rehearse with. A new one is one file, and one line here."""

STAND_INS = {
    "lifting": "hbrl.ros.stand_in.lifts:StandInLifts",
    "trails": "hbrl.ros.stand_in.camera:StandInCameraRobot",
}
"""By a task's name up to its first hyphen."""
