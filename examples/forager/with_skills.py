"""The forager without the four behaviors that fetch and carry. Grown skills take their place.

grown.yaml is a result of `hbrl train no_behaviors.py`. docs/skills.md walks through this file.
"""

from dataclasses import replace
from pathlib import Path

import forager

import hbrl

GROWN = hbrl.load_policy(Path(__file__).parent / "grown.yaml")  # or a run's folder

SKILLS = [GROWN.skill(number, f"skill_{number}") for number in (1, 2, 3, 4)]
WRITTEN = {each.name: each for each in forager.TASK.behaviors}
ABOVE = ["escape", "dock", "avoid", "keep_clear", "recharge", "top_up"]
BELOW = ["head_out", "follow_wall", "wander"]

TASK = replace(
    forager.TASK,
    behaviors=[*map(WRITTEN.get, ABOVE), *SKILLS, *map(WRITTEN.get, BELOW)],
    hand_design=[],
)
