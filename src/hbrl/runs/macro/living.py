"""Grown skills that act, and may go on learning, an episode at a time: in the twin or over ROS."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from hbrl.core.errors import InputError
from hbrl.macro.learner import SkillLearner
from hbrl.macro.lives import controller_of
from hbrl.runs.conclusion import Conclusion
from hbrl.runs.macro.policy_file import SkillsFile
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.settings import Episodes, Settings
from hbrl.runs.task_online import TaskOnline, is_repeatable
from hbrl.runs.training import Map, Metrics, Training
from hbrl.subsumption.learner import Learner, Trainer
from hbrl.tasks.files import stem


class LivingSettings(Settings):
    """The settings of a run that goes on with grown skills."""

    episodes: Episodes = 50
    pinned: list[str] | None = None
    """The behaviors that go before every skill. None takes the policy's, or else the task's."""


class Living(Training):
    """Episodes in which the skills learn, or the adult, or each in one half, or neither."""

    Settings = LivingSettings
    unit = "episode"

    def __init__(self, settings: LivingSettings) -> None:
        if settings.policy is None:
            raise InputError(
                f"learn: {settings.learn} goes on from grown skills, and {stem(settings.task)} has"
                " none; give as policy a run of `hbrl train reinforcers`"
            )
        self.settings, self.steps = settings, settings.episodes
        pinned = {} if settings.pinned is None else {"pinned": settings.pinned}
        stored = SkillsFile.read(settings.policy | {"constants": settings.constants} | pinned)
        self.task = task = stored.configured_task()
        self.repeatable = is_repeatable(task, settings)
        self._survey, self._first = stored.survey(task), stored.individual(task)
        self.start: Any = controller_of(task, self._survey, self._first)
        childhood = {"child": self.steps, "child,adult": self.steps // 2}.get(settings.learn, 0)
        self._learner = SkillLearner(task, self._survey, self._first.copy(), childhood)
        self.nodes: list[Learner] = [] if settings.learn == "none" else [self._learner]

    def advance(self, step: int, spread: Map) -> Metrics:
        """Run one episode in the twin."""
        return self.metrics(*self._trainer.run(step))

    def metrics(self, policy: Any, reward: float, performance: float) -> Metrics:
        """Make an episode's row."""
        stage = "child" if len(policy.young) else "adult"
        return {"reward": reward, "performance": performance, "stage": stage}

    def policy(self) -> SkillsFile:
        """Return the skills and the adult as they are now."""
        return SkillsFile.of(self.task, self._survey, self._learner.individual)

    def conclude(self) -> Conclusion:
        """Return them with the start, which they must beat in the twin to be kept."""
        start = SkillsFile.of(self.task, self._survey, self._first) if self.nodes else None
        return Conclusion(self.policy(), start, spent=self.steps)

    def state(self) -> dict[str, Any]:
        """Return the learner's state."""
        return {learner.name: learner.state() for learner in self.nodes}

    def restore(self, state: dict[str, Any]) -> None:
        """Restore the learner, if `state` has a key for it."""
        if self._learner.name in state:
            self._learner.restore(state[self._learner.name])

    def online(self) -> "SkillsOnline":
        """Return the same episodes, cut into the parts that ROS nodes play."""
        return SkillsOnline(self)

    @cached_property
    def _trainer(self) -> Trainer:
        return Trainer(self.task, self.start, self.nodes, self.settings.seed)


class SkillsOnline(TaskOnline):
    """The parts of a `Living`."""

    def whole(self, policy: PolicyFile | None) -> Mapping[str, Any]:
        """Return all of a controller, which must have as many skills as the run's."""
        controller: Any = self._learning.start
        if policy is not None:
            count = len(controller.actors)
            if not (isinstance(policy, SkillsFile) and len(policy.skills) == count):
                raise InputError(f"the run has {count} grown skills, and so must the policy")
            controller = policy.policy(self.task)
        return {field: array.tolist() for field, array in controller._asdict().items()}
