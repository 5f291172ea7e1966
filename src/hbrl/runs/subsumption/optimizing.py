"""The trainings in which an optimizer learns the structure, the tunable constants, or both."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import model_validator

from hbrl.core.errors import InputError, unknown
from hbrl.core.schema import Schema
from hbrl.core.task import Task
from hbrl.runs.subsumption.behaviors import BehaviorLearning, ConcurrentLearning
from hbrl.runs.subsumption.learning import Learning, StructureLearning
from hbrl.runs.subsumption.settings import StructureSettings
from hbrl.subsumption.learner import Learner
from hbrl.subsumption.optimizer import Optimizer
from hbrl.subsumption.structure import SEARCHES
from hbrl.subsumption.tuning import DEFAULT_OPTIMIZER
from hbrl.subsumption.tuning.trust_region import TrustRegion
from hbrl.tasks import load_task
from hbrl.tasks.files import FILES, is_file
from hbrl.tasks.loading import run_file

OPTIMIZERS = {DEFAULT_OPTIMIZER.name: DEFAULT_OPTIMIZER}
WORK, MOST_EPISODES = 750_000_000, 100_000
"""A compiled twin's default budget: in ticks × robots × behaviors, and at most."""
PYTHON_TICKS, FEW_EPISODES = 100_000, (50, 300)
"""The default budget of a twin that is not compiled: in ticks, and at least and at most."""
SEARCH_EPISODES = 1_000
"""The default budget of a search of structures, which runs one episode at a time."""


def fitting_episodes(task: Task) -> int:
    """Return an optimizer's default budget in the twin, which depends on the task's size alone."""
    c, (fewest, most) = task.constants, FEW_EPISODES
    if not task.compiles:
        return min(max(PYTHON_TICKS // c.ticks, fewest), most)
    episodes = WORK / (c.ticks * c.robots * max(len(task.behaviors), 1) * task.effort)
    return min(max(int(float(f"{episodes:.2g}")), most), MOST_EPISODES)


def optimizer_named(name: object) -> type[Optimizer]:
    """Return a built-in optimizer, or the `LEARNER` of a user's file, which is run."""
    if is_file(name):
        kind = getattr(run_file(name), "LEARNER", None)
        if not (isinstance(kind, type) and issubclass(kind, Optimizer)):
            raise InputError(
                f"learner: {FILES[name].path} should set LEARNER to a subclass of hbrl.Optimizer"
            )
        if missing := sorted(kind.__abstractmethods__):
            raise InputError(f"learner: {FILES[name].path}: LEARNER lacks {', '.join(missing)}")
        return kind
    if not isinstance(name, str) or name not in OPTIMIZERS:
        cause = unknown("learner", name, [*OPTIMIZERS, *SEARCHES])
        raise InputError(f"learner: {cause}, or give a .py file")
    return OPTIMIZERS[name]


class OptimizerSettings(StructureSettings):
    """The settings of a run that learns the structure, the constants, or both."""

    learner: str = DEFAULT_OPTIMIZER.name
    careful: bool | None = None
    """Whether trials stay near the best policy so far, and are cut short if they fall behind. None
    is true on hardware, and false elsewhere."""

    @property
    def is_careful(self) -> bool:
        """Whether it learns carefully."""
        wanted = self.on_hardware if self.careful is None else self.careful
        return wanted and "careful" not in self.without_effect()

    def without_effect(self) -> dict[str, str]:
        """Name `careful` for another learner, and where there is no design to stay near."""
        cause = "from_scratch" if self.learner in OPTIMIZERS else "learner"
        idle = self.from_scratch or self.learner not in OPTIMIZERS
        return super().without_effect() | ({"careful": cause} if idle else {})

    @model_validator(mode="before")
    @classmethod
    def _with_fitting_budget(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Give a run in the twin alone more episodes than Gazebo and robots have time for."""
        if "episodes" in values or values.get("launch"):
            return values
        task = load_task(values["task"]).configured(values["constants"])
        episodes = fitting_episodes(task)
        searches = str(values.get("learner")) in SEARCHES
        return values | {"episodes": min(episodes, SEARCH_EPISODES) if searches else episodes}

    @classmethod
    def sections(cls, values: Mapping[str, Any]) -> dict[str, type[Schema]]:
        """Return the chosen learner's options."""
        if str(name := values.get("learner", DEFAULT_OPTIMIZER.name)) in SEARCHES:
            return super().sections(values)
        return {"options": optimizer_named(name).Options}


class Optimizing(StructureLearning):
    """Learns with the optimizer that `learner` names, unless that is a search of structures."""

    Settings: ClassVar[type[OptimizerSettings]] = OptimizerSettings

    def make_learners(self) -> list[Learner]:
        """Return the search of structures, if the settings name one."""
        if self.settings.learner not in SEARCHES:
            return []
        if self.settings.learn != "structure":
            raise InputError(
                f"learner: {self.settings.learner} learns no constants; set learn=structure"
            )
        return super().make_learners()

    def optimizer(self) -> tuple[type[Optimizer], Schema] | None:
        """Return the optimizer that the settings name, and its options."""
        if self.settings.learner in SEARCHES:
            return None
        kind = TrustRegion if self.settings.is_careful else optimizer_named(self.settings.learner)
        return kind, kind.Options.read(self.settings.options)


class _ThenTuning(Learning):
    """Follows the learning of tables with the default optimizer."""

    def optimizer(self) -> tuple[type[Optimizer], Schema]:
        return DEFAULT_OPTIMIZER, DEFAULT_OPTIMIZER.Options()


class BehaviorsThenConstants(_ThenTuning, BehaviorLearning):
    """Learns the tables in the first half of a run, and the constants in the second."""


class Everything(_ThenTuning, ConcurrentLearning):
    """Learns the tables and the structure, and then the constants and the structure."""
