"""A life as the nodes play it: the rules of the twin's loops, a cycle at a time."""

from collections.abc import Mapping
from typing import Any

from hbrl.runs.online import Episode, Online
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.trails.decider import MacroDecider
from hbrl.runs.trails.judge import Judge
from hbrl.runs.trails.life import Life
from hbrl.runs.trails.life_file import LifeFile, macro_names, pack_state, unpack_state
from hbrl.runs.trails.rows import DECISION_FIELDS, OBSERVATION_FIELDS
from hbrl.runs.trails.schedule import ADULT, CHILD
from hbrl.runs.trails.story import Story
from hbrl.runs.trails.students import STUDENTS, AdultStudent, MacroStudent
from hbrl.tasks.trails.driving import Twist
from hbrl.tasks.trails.motion import CYCLE_SECONDS
from hbrl.tasks.trails.target import par_rate


class TrailsOnline(Online):
    """The parts of a life in which `learners` learn."""

    robots = 1
    observation_fields = OBSERVATION_FIELDS
    command_fields = Twist._fields
    decision_fields = DECISION_FIELDS

    def __init__(self, life: Life, learners: tuple[str, ...], dt: float = CYCLE_SECONDS) -> None:
        self.life, self.learners, self.dt = life, learners, dt
        self.controllers = macro_names(life.floor.trails)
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
        row |= {name: episode.control.get(name, 0) / self.ticks for name in self.controllers}
        self._story.add(row)
        return row

    def story(self) -> str:
        """Tell which macro action had control, and how well it did, as the targets moved."""
        return self._story.text()

    def whole(self, policy: PolicyFile | None) -> Mapping[str, Any]:
        """Return a policy's macro actions and adult, or those that the run starts with."""
        life = self.life if policy is None else self.life.under(LifeFile.read(policy.values()))
        return AdultStudent(life).part() | {"macro_actions": pack_state(life.macro_actions())}

    def policy(self, states: Mapping[str, dict[str, Any]]) -> LifeFile:
        """Return the starting policy with all that has been learned since."""
        start, actors = self.life.start, self.life.macro_actions()
        learners = start.learners.model_dump()
        if CHILD in states:
            actors = unpack_state(actors, states[CHILD]["macro_actions"])
            learners[CHILD] = {"evaluators": states[CHILD]["evaluators"]}
        if ADULT in states and any(states[ADULT]["picks"]):
            learners[ADULT] = states[ADULT]
        # The shortest decimals that give the same float32.
        weights = actors[..., 0].astype(str).astype(float).tolist() if actors.any() else None
        return start.changed({"macro_actions": weights, "learners": learners})
