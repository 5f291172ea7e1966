"""Learning by episodes. The twin's training and the nodes get their learners from here."""

import zlib
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar

from pydantic import Field

from hbrl.core.errors import InputError, unknown
from hbrl.core.experience import check_size
from hbrl.core.schema import Schema, Whole
from hbrl.runs.settings import Section, Settings
from hbrl.runs.subsumption.online import SubsumptionOnline
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.runs.training import Map, Metrics, Training
from hbrl.subsumption.learner import Learner
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.structure import DEFAULT_SEARCH, SEARCHES
from hbrl.subsumption.structure.learner import StructureLearner
from hbrl.subsumption.structure.search import Problem
from hbrl.subsumption.trainer import Trainer
from hbrl.tasks import load_task

Episodes = Annotated[Whole, Field(ge=1, le=10_000_000)]


class LearningSettings(Settings):
    """The settings of any run that goes by episodes."""

    episodes: Episodes = 50
    pinned: list[str] | None = None
    """The top layers that no learner may touch. None takes the policy's, or else the task's."""
    from_scratch: bool = False
    """True learns from nothing, and not from the hand design or the policy."""


class StructureSettings(LearningSettings):
    """The settings of a run that learns the structure."""

    learner: str = DEFAULT_SEARCH
    options: Section

    @classmethod
    def sections(cls, values: Mapping[str, Any]) -> dict[str, type[Schema]]:
        """Return the chosen learner's options."""
        name = values.get("learner", cls.model_fields["learner"].default)
        if not isinstance(name, str) or name not in SEARCHES:
            raise InputError(f"learner: {unknown('learner', name, SEARCHES)}")
        return {**super().sections(values), "options": SEARCHES[name].Options}


class Learning(Training):
    """Episodes of the policy that the user gave, or of the hand design. Subclasses add learners."""

    Settings: ClassVar[type[LearningSettings]] = LearningSettings
    unit = "episode"

    def __init__(self, settings: Any) -> None:
        self.settings, self.steps = settings, settings.episodes
        self.task = task = load_task(settings.task).configured(settings.constants)
        check_size(task)
        hand_design = {"task": settings.task, "structure": list(task.hand_design)}
        start = SubsumptionFile.read(settings.policy or hand_design)
        self.pinned = list(start.pinned_in(task) if settings.pinned is None else settings.pinned)
        task.indices(self.pinned, "pinned")
        below = [name for name in start.structure if name not in self.pinned]
        self.start = start.changed({"structure": self.pinned + below}).policy(task)
        self.learners = self.make_learners()
        self._kept = start.learners
        for learner in self.learners:
            try:
                if learner.name in start.learners:
                    learner.restore(start.learners[learner.name])
            except (ValueError, KeyError, TypeError, IndexError):
                raise InputError(f"policy: learners.{learner.name} is damaged; delete it") from None

    def make_learners(self) -> list[Learner]:
        """Return the learners, as they are before any experience."""
        return []

    def advance(self, step: int, spread: Map) -> Metrics:
        """Run one episode in the twin."""
        return self.metrics(*self._trainer.run(step))

    def metrics(self, policy: Policy, reward: float, performance: float) -> Metrics:
        """Make an episode's row."""
        structure = " > ".join(self.task.names(policy.structure))
        return {"reward": reward, "performance": performance, "structure": structure}

    def policy(self) -> SubsumptionFile:
        """Return the best policy that the learners know, with their state."""
        policy = self.start
        for learner in self.learners:
            policy = learner.best(policy)
        return SubsumptionFile.of(self.task, policy, self.pinned, self._kept | self.state())

    def state(self) -> dict[str, Any]:
        """Return each learner's state."""
        return {learner.name: learner.state() for learner in self.learners}

    def restore(self, state: dict[str, Any]) -> None:
        """Restore each learner that `state` has a key for."""
        for learner in self.learners:
            if learner.name in state:
                learner.restore(state[learner.name])

    def online(self) -> SubsumptionOnline:
        """Return the same episodes, cut into the parts that ROS nodes play."""
        return SubsumptionOnline(self)

    @cached_property
    def _trainer(self) -> Trainer:
        return Trainer(self.task, self.start, self.learners, self.settings.seed)


class StructureLearning(Learning):
    """Learns which behavior outranks which."""

    Settings = StructureSettings

    def make_learners(self) -> list[Learner]:
        """Add the structure learner, which starts from nothing unless it is given a policy."""
        settings, pinned = self.settings, self.task.indices(self.pinned)
        initial = tuple(self.start.structure[len(pinned) :].tolist())
        problem = Problem(
            free=tuple(index for index in range(len(self.task.behaviors)) if index not in pinned),
            pinned=pinned,
            episodes=settings.episodes,
            seed=settings.seed,
            initial=initial if settings.policy else None,
            repeatable=settings.repeatable,
            world=self._world(),
        )
        options = SEARCHES[settings.learner].Options.read(settings.options)
        return [*super().make_learners(), StructureLearner(settings.learner, problem, options)]

    def _world(self) -> int:
        """Digest all but the structure that an episode's reward depends on."""
        backend = self.settings.launch.backend if self.settings.launch else "twin"
        parts = [backend, self.task.constants.model_dump(), self.pinned, self.start.tables.tolist()]
        return zlib.crc32(repr([self.task.name, *parts]).encode())
