"""A life as the nodes play it: the rules of the twin's loops, a cycle at a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hbrl.runs.online import Episode, Online
from hbrl.runs.trails.decider import MacroDecider
from hbrl.runs.trails.judge import Judge
from hbrl.runs.trails.life import Life
from hbrl.runs.trails.life_file import LifeFile, macro_names, unpack_state
from hbrl.runs.trails.rows import DECISION_FIELDS, OBSERVATION_FIELDS
from hbrl.runs.trails.schedule import ADULT, CHILD
from hbrl.runs.trails.story import Story
from hbrl.runs.trails.students import STUDENTS, MacroStudent
from hbrl.tasks.trails.driving import Twist
from hbrl.tasks.trails.motion import CYCLE_SECONDS
from hbrl.tasks.trails.target import par_rate


class TrailsOnline(Online):
    """The parts of a life in which `learners` learn."""

    robots = 1
    dt = CYCLE_SECONDS
    observation_fields = OBSERVATION_FIELDS
    command_fields = Twist._fields
    decision_fields = DECISION_FIELDS

    def __init__(self, life: Life, learners: tuple[str, ...]) -> None:
        self.life, self.learners = life, learners
        self.ticks, self.episodes = life.schedule.ticks, life.schedule.episodes
        self._story = Story(life.floor.trails)

    def decider(self) -> MacroDecider:
        """Make the arbiter's part."""
        return MacroDecider(self.life, self.dt)

    def judge(self) -> Judge:
        """Make the critic's part."""
        return Judge(self.life)

    def student(self, name: str) -> MacroStudent:
        """Make one learner's part."""
        return STUDENTS[name](self.life)

    def metrics(self, episode: Episode) -> dict[str, Any]:
        """Make an episode's row. `performance` is the rate of targets, as a share of par."""
        period, floor = self.life.schedule[episode.number], self.life.floor
        reward, grown = float(episode.rewards.mean()), period.stage == ADULT
        row = {
            "cycle": (episode.number + 1) * self.ticks,
            "stage": period.stage,
            "trail": floor.names[1 + period.trail],
            "reward": reward,
            "performance": reward / par_rate(floor.lengths[period.trail]) if grown else 0.0,
        }
        if ADULT in episode.states:
            picks = (
                episode.states[ADULT]["picks"] if grown else np.eye(floor.trails + 1)[period.trail]
            )
            row |= dict(zip(macro_names(floor.trails), map(float, picks), strict=True))
        self._story.add(row)
        return row

    def story(self) -> str:
        """Tell which macro action had control, and how well it did, as the targets moved."""
        return self._story.text()

    def policy(self, states: Mapping[str, dict[str, Any]]) -> LifeFile:
        """Return the starting policy with all that has been learned since."""
        start, actors = self.life.start, self.life.macro_actions()
        learners = start.learners.model_dump()
        if CHILD in states:
            actors = unpack_state(actors, states[CHILD]["weights"])
            learners[CHILD] = {"evaluators": states[CHILD]["evaluators"]}
        if ADULT in states and any(states[ADULT]["picks"]):
            learners[ADULT] = states[ADULT]
        # The shortest decimals that give the same float32.
        weights = actors[..., 0].astype(str).astype(float).tolist() if actors.any() else None
        return start.changed({"macro_actions": weights, "learners": learners})
