"""Learning the behaviors' tables, under a fixed structure or together with it."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from hbrl.core.schema import Schema
from hbrl.runs.settings import Section
from hbrl.runs.subsumption.learning import (
    Episodes,
    Learning,
    LearningSettings,
    StructureLearning,
    StructureSettings,
)
from hbrl.subsumption.behaviors.learner import BehaviorLearner
from hbrl.subsumption.behaviors.options import BehaviorOptions, ConcurrentOptions
from hbrl.subsumption.learner import Learner


class BehaviorSettings(LearningSettings):
    """The settings of a run that learns tables."""

    behaviors: Section

    @classmethod
    def sections(cls, values: Mapping[str, Any]) -> dict[str, type[Schema]]:
        """Return the behavior learner's options."""
        return {**super().sections(values), "behaviors": BehaviorOptions}


class ConcurrentSettings(BehaviorSettings, StructureSettings):
    """The settings of a run that learns tables and the structure."""

    episodes: Episodes = 200
    learner: str = "zero_order"

    @classmethod
    def sections(cls, values: Mapping[str, Any]) -> dict[str, type[Schema]]:
        """Return both learners' options."""
        return {**super().sections(values), "behaviors": ConcurrentOptions}


class BehaviorLearning(Learning):
    """Learns the tables of the behaviors in the structure: from the policy's, or from nothing."""

    Settings: ClassVar[type[LearningSettings]] = BehaviorSettings

    def __init__(self, settings: Any) -> None:
        super().__init__(settings)
        # After its saved state is back, so that a user's edit to a table outranks that state.
        self._learner.follow(self.start)

    def make_learners(self) -> list[Learner]:
        """Add the behavior learner."""
        behaviors = set(self.candidates()) - set(self.task.indices(self.pinned))
        options = BehaviorOptions.read(self.settings.behaviors)
        self._learner = BehaviorLearner(self.task, behaviors, options)
        return [*super().make_learners(), self._learner]

    def candidates(self) -> Iterable[int]:
        """Return the behaviors that may get a layer, and so have something to learn from."""
        return map(int, self.start.structure)


class ConcurrentLearning(BehaviorLearning, StructureLearning):
    """Learns every behavior's table while a search tries structures."""

    Settings: ClassVar[type[ConcurrentSettings]] = ConcurrentSettings

    def candidates(self) -> Iterable[int]:
        """Return all the behaviors."""
        return range(len(self.task.behaviors))
