"""What every run is told. Each kind of training adds its own keys."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from hbrl.core.hardware import Hardware
from hbrl.core.schema import Names, Schema, Whole
from hbrl.runs.formats import FORMAT
from hbrl.tasks import load_task

Seed = Annotated[Whole, Field(ge=0, lt=2**62)]
Episodes = Annotated[Whole, Field(ge=1, le=10_000_000)]
Section = Annotated[dict[str, Any], Field(default_factory=dict)]
"""A group of keys whose schema depends on other settings, such as the task's constants."""


class Launch(Schema):
    """How a run goes over ROS."""

    backend: Literal["gazebo", "twin", "hardware"] = "gazebo"
    namespace: Annotated[
        str,
        Field(pattern=r"^(/?[A-Za-z][A-Za-z0-9_]*)?(/[A-Za-z][A-Za-z0-9_]*)*/?$", max_length=100),
    ] = ""
    record: bool = True
    gui: bool = False
    model: str | None = None
    """The robot's file for Gazebo, in place of the one that its task names."""
    world: str | None = None
    """The same for its world."""
    domain: Annotated[Whole, Field(ge=0, le=232)] | None = None
    """The ROS domain. None takes the shell's on hardware, and otherwise one that nothing uses."""
    discovery: Literal["localhost", "subnet"] | None = None
    """None takes the shell's on hardware, and otherwise localhost."""
    nodes: Annotated[Names, Field(min_length=1)] | None = None
    """The nodes to start here. None starts them all."""
    shadow: bool = False
    """Whether to decide and record, and command nothing."""


class Settings(Schema):
    """A run's settings. Once resolved they hold every value, and are enough to repeat the run."""

    format: int = FORMAT
    task: str
    learn: str
    seed: Seed = 0
    constants: Section
    hardware: dict[str, Any] | None = None
    """The wiring and safety of real robots. Only `backend:=hardware` reads it."""
    launch: Launch | None = None
    policy: dict[str, Any] | None = None
    """The policy to start from, whole."""

    @property
    def on_hardware(self) -> bool:
        """Whether it runs on real robots."""
        return self.launch is not None and self.launch.backend == "hardware"

    def wiring(self) -> Hardware:
        """Return the `hardware` section on hardware, and its defaults in simulation."""
        schema, launch = self.hardware_schema(self.task), self.launch or Launch(backend="twin")
        return (
            schema.read(self.hardware or {})
            if self.on_hardware
            else schema.simulated(launch.backend)
        )

    def without_effect(self) -> dict[str, str]:
        """Name the `hardware` section anywhere but on hardware."""
        return {} if self.on_hardware else {"hardware": "launch.backend"}

    @classmethod
    def hardware_schema(cls, task: str) -> type[Hardware]:
        """Return the schema of a task's `hardware` section."""
        return load_task(task).hardware

    @classmethod
    def sections(cls, values: Mapping[str, Any]) -> dict[str, type[Schema]]:
        """Return the schema of each `Section` but `constants`, given the top-level values."""
        return {}
