"""Users' task files for the tests: the one that `hbrl new` writes, with edits."""

from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
ROVER = (CHECKOUT / "config/tasks/rover.py").read_text()
HEAD = CHECKOUT / "examples/pan_tilt/pan_tilt.py"
UNCOMPILED = ("    reward=reward,\n", "    reward=reward,\n    compiles=False,\n")
"""The edit that spares a test the compiler."""


def rover(*edits, path="rover.py"):
    """Write the rover with each (old, new) replaced, and return its path."""
    text = ROVER
    for old, new in edits:
        assert old in text
        text = text.replace(old, new, 1)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return path


def line_of(part, path="rover.py"):
    lines = Path(path).read_text().splitlines()
    return next(number for number, line in enumerate(lines, start=1) if part in line)
