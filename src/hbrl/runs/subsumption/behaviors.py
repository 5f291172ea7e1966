"""Learning the behaviors' tables, under a fixed structure or together with it."""

from collections.abc import Mapping
from typing import Any, ClassVar

from hbrl.core.schema import Schema
from hbrl.runs.settings import Episodes, Section
from hbrl.runs.subsumption.learning import Learning, StructureLearning
from hbrl.runs.subsumption.settings import LearningSettings, StructureSettings
from hbrl.subsumption.behaviors.learner import BehaviorLearner
from hbrl.subsumption.behaviors.options import (
    BehaviorOptions,
    BesideASearchOptions,
    ConcurrentOptions,
)
from hbrl.subsumption.behaviors.race import TableProblem, TableRace
from hbrl.subsumption.learner import Learner
from hbrl.subsumption.tables import learnable, ready_to_learn


class BehaviorSettings(LearningSettings):
    """The settings of a run that learns tables."""

    episodes: Episodes = 400
    behaviors: Section

    @classmethod
    def sections(cls, values: Mapping[str, Any]) -> dict[str, type[Schema]]:
        """Return the behavior learner's options."""
        return {**super().sections(values), "behaviors": BehaviorOptions}


class ConcurrentSettings(BehaviorSettings, StructureSettings):
    """The settings of a run that learns tables and the structure."""

    episodes: Episodes = 1000
    learner: str = "zero_order"
    """The search that runs beside the method `values`. The race moves the layers itself."""

    @classmethod
    def sections(cls, values: Mapping[str, Any]) -> dict[str, type[Schema]]:
        """Return both learners' options. To name a `learner` is to ask for the two of them."""
        options = BesideASearchOptions if "learner" in values else ConcurrentOptions
        return {**super().sections(values), "behaviors": options}

    def without_effect(self) -> dict[str, str]:
        """Name the search's keys, where no search runs."""
        idle = ("learner", "options") if self.behaviors["method"] == "race" else ()
        return super().without_effect() | dict.fromkeys(idle, "behaviors.method")


class BehaviorLearning(Learning):
    """Learns the tables of the behaviors in the structure."""

    Settings: ClassVar[type[LearningSettings]] = BehaviorSettings

    def __init__(self, settings: Any) -> None:
        super().__init__(settings)
        # After its saved state is back, so that a user's edit to a table outranks that state.
        if isinstance(learner := self.learners[-1], BehaviorLearner) and not settings.from_scratch:
            learner.follow(ready_to_learn(self.task, self.start, self._learnable(), False))

    def make_learners(self) -> list[Learner]:
        """Return the race alone, or else add the learner of values."""
        settings, options = self.settings, BehaviorOptions.read(self.settings.behaviors)
        if options.method == "values":
            return [
                *super().make_learners(),
                BehaviorLearner(self.task, self._learnable(), options),
            ]
        problem = TableProblem(
            task=self.task,
            start=self.start,
            behaviors=self._learnable(),
            movable=self.movable(),
            from_scratch=settings.from_scratch,
            episodes=self.episodes,
            seed=settings.seed,
            world=settings.launch.backend if settings.launch else "twin",
        )
        return [TableRace(problem)]

    def movable(self) -> list[int]:
        """Return the behaviors whose layers may be moved, added or dropped."""
        return []

    def _learnable(self) -> tuple[int, ...]:
        """Return the behaviors with a table that may get a layer, and so can be learned."""
        placed = {*self.start.structure.tolist(), *self.movable()}
        return learnable(self.task, placed - set(self.task.indices(self.pinned)))


class ConcurrentLearning(BehaviorLearning, StructureLearning):
    """Learns every behavior's table, and the structure with them."""

    Settings: ClassVar[type[ConcurrentSettings]] = ConcurrentSettings

    def movable(self) -> list[int]:
        """Return all the behaviors that are not pinned."""
        return [i for i, each in enumerate(self.task.behaviors) if each.name not in self.pinned]
