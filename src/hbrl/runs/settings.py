"""What every run is told. Each kind of training adds its own keys."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from hbrl.core.schema import Schema, Whole
from hbrl.runs.formats import FORMAT

Seed = Annotated[Whole, Field(ge=0, lt=2**62)]
Section = Annotated[dict[str, Any], Field(default_factory=dict)]
"""A group of keys whose schema depends on other settings, such as the task's constants."""


class Launch(Schema):
    """How a run goes over ROS."""

    backend: Literal["gazebo", "twin"] = "gazebo"
    namespace: Annotated[
        str, Field(pattern=r"^(/?[A-Za-z][A-Za-z0-9_]*)?(/[A-Za-z][A-Za-z0-9_]*)*/?$", max_length=100)
    ] = ""
    record: bool = True
    gui: bool = False
    domain: Annotated[Whole, Field(ge=0, le=232)] | None = None
    """The ROS domain. None takes one that nothing on this machine uses."""
    discovery: Literal["localhost", "subnet"] = "localhost"


class Settings(Schema):
    """A run's settings. Once resolved they hold every value, and are enough to repeat the run."""

    format: int = FORMAT
    task: str
    learn: str
    seed: Seed = 0
    constants: Section
    launch: Launch | None = None
    policy: dict[str, Any] | None = None
    """The policy to start from, whole."""

    @classmethod
    def sections(cls, values: Mapping[str, Any]) -> dict[str, type[Schema]]:
        """Return the schema of each `Section` but `constants`, given the top-level values."""
        return {}
