"""The settings of the runs that learn a subsumption policy by episodes."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from hbrl.core.errors import InputError, unknown
from hbrl.core.schema import Schema, Whole
from hbrl.runs.settings import Episodes, Section, Settings
from hbrl.subsumption.structure import DEFAULT_SEARCH, SEARCHES


class LearningSettings(Settings):
    """The settings of any run that goes by episodes."""

    episodes: Episodes = 50
    pinned: list[str] | None = None
    """The top layers that no learner may touch. None takes the policy's, or else the task's."""
    from_scratch: bool = False
    """True learns from nothing, and not from the hand design or the policy."""
    test_episodes: Annotated[Whole, Field(ge=0, multiple_of=2)] | None = None
    """How many of the last episodes test the result against the start. None takes a fitting share,
    and 0 leaves the test to the twin, outside the run's episodes."""
    candidate: dict[str, Any] | None = None
    """A policy's controller, to compare with the start in turns until one is surely better."""

    def without_effect(self) -> dict[str, str]:
        """Name the keys that concern a start, where a run has none or learns nothing."""
        if self.learn == "none":
            idle = {"from_scratch": "learn", "test_episodes": "learn"}
        elif self.learn == "coevolution":
            idle = {"test_episodes": "learn"}
        else:
            idle = {"test_episodes": "from_scratch"} if self.from_scratch else {}
        idle |= {} if self.learn == "none" else {"candidate": "learn"}
        return super().without_effect() | idle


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
