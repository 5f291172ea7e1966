"""The camera robot, which reaches targets on coloured trails. Its twin's lengths are in cm."""

ARGUMENTS = {
    "learn": "adult (default), child, both or none",
    **dict.fromkeys(("task", "episodes", "learner", "from_scratch", "model", "world")),
    **dict.fromkeys(("careful", "candidate")),
    "cycles": "how many cycles to run, on all trails together",
    "adult": "fast (default) or paper",
    "floor": "paper (default), three-trails, or the path of your own image",
}
"""Where its launch's arguments differ from the usual ones. None marks one that it does not take."""
