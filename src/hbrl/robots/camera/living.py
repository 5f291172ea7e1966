"""One life as a training: a step is an episode. The nodes get their parts from here too."""

from functools import cached_property
from typing import Annotated, Any, ClassVar, cast

from pydantic import Field, field_validator

from hbrl.core.errors import unknown
from hbrl.core.places import share_folder
from hbrl.core.schema import Whole
from hbrl.macro.adults import ADULTS
from hbrl.robots.camera.constants import MOST_CYCLES, TrailsConstants
from hbrl.robots.camera.evolution import EvolutionTraining
from hbrl.robots.camera.life import ADULT, CHILD, Life
from hbrl.robots.camera.online import TrailsOnline
from hbrl.robots.camera.policy_file import LifeFile
from hbrl.robots.camera.reinforcers import hand_written
from hbrl.robots.camera.robot import CameraHardware, CameraSettings
from hbrl.robots.camera.solo import Solo, evaluate_in_gazebo
from hbrl.robots.camera.world import TwinFloor
from hbrl.runs.families import Family
from hbrl.runs.settings import Launch
from hbrl.runs.training import Map, Metrics, Training
from hbrl.runs.yaml_file import read_mapping

SHIPPED = {2: "config/policies/trails.yaml", 3: "config/policies/trails-three.yaml"}
"""Evolved reinforcers, by the number of trails."""


class LivingSettings(CameraSettings):
    """The settings of one life."""

    cycles: Annotated[Whole, Field(ge=1, le=MOST_CYCLES)] | None = None
    """Of all stages and trails together. None gives each its usual length."""
    adult: str | None = None
    """None takes the policy's learned adult, or else the fast one. `constants.adult` is the one
    that reinforcers are scored with."""

    @field_validator("adult")
    @classmethod
    def _known(cls, name: str | None) -> str | None:
        if name not in (None, *ADULTS):
            raise ValueError(unknown("adult", name, ADULTS))
        return name


class Living(Training):
    """An adulthood in which nothing is learned. Subclasses name the stages that learn."""

    Settings = LivingSettings
    unit = TrailsOnline.unit
    learners: ClassVar[tuple[str, ...]] = ()

    def __init__(self, settings: LivingSettings) -> None:
        self._settings = settings
        self._online = self._begin(_starting_policy(settings))
        self.steps = self._online.episodes
        self._states: dict[str, Any] = {}
        self._done = 0

    def advance(self, step: int, spread: Map) -> Metrics:
        """Live one episode in the twin."""
        episode = self._solo.live(step)
        self._states, self._done = self._solo.states(), step + 1
        return self._online.metrics(episode)

    def policy(self) -> LifeFile:
        """Return the policy with all that has been learned."""
        return self._online.policy(self._states)

    def state(self) -> dict[str, Any]:
        """Return the learners' states, and where the life stands."""
        return {"learners": self._states, "done": self._done, "at": self._solo.bookmark()}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        self._states, self._done = state["learners"], state["done"]
        self._online = self._begin(self.policy())
        self._solo.go_on(self._done, state["at"])

    def online(self) -> TrailsOnline:
        """Return the same life, cut into the parts that ROS nodes play."""
        return self._online

    def _begin(self, start: LifeFile) -> TrailsOnline:
        settings, stages = self._settings, self.learners or (ADULT,)
        life = Life(start, stages, settings.adult, settings.cycles, (settings.seed, 0))
        hardware, launch = cast(CameraHardware, settings.wiring()), settings.launch or Launch()
        return TrailsOnline(life, self.learners, hardware, launch)

    @cached_property
    def _solo(self) -> Solo:
        return Solo(self._online, TwinFloor(self._online.life.constants))


class AdultLiving(Living):
    """Learns which macro action to use, as the targets move from trail to trail."""

    learners = (ADULT,)


class ChildLiving(Living):
    """Learns a macro action from each reinforcer."""

    learners = (CHILD,)


class WholeLiving(Living):
    """Learns the macro actions, and then which to use."""

    learners = (CHILD, ADULT)


def _starting_policy(settings: LivingSettings) -> LifeFile:
    """Return the user's policy, or the shipped reinforcers, or else those written by hand."""
    trails = TrailsConstants.read(settings.constants, "constants.").load_floor().trails
    if settings.policy is not None:
        values = settings.policy
    elif trails in SHIPPED:
        values = read_mapping(share_folder() / SHIPPED[trails])
    else:
        values = {"task": settings.task, "reinforcers": hand_written(trails).tolist()}
    policy = LifeFile.read(values | {"constants": settings.constants}, "policy.")
    policy.check("policy.")
    return policy


FAMILY = Family(
    policy=LifeFile,
    trainings={
        "adult": AdultLiving,
        "child": ChildLiving,
        **dict.fromkeys(("both", "child,adult"), WholeLiving),
        "none": Living,
        **dict.fromkeys(("evolution", "reinforcers"), EvolutionTraining),
    },
    constants=lambda _task: TrailsConstants(),
    backends=lambda _task: ("gazebo", "twin", "hardware"),
    in_gazebo=evaluate_in_gazebo,
    lacking={
        "structure,behaviors,constants,coevolution": "has no behaviors, and only grows skills"
    },
)
