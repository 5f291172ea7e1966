"""What a user can set about a life on the trails. The defaults are the paper's."""

from functools import lru_cache
from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from hbrl.core.errors import InputError, unknown
from hbrl.core.schema import Schema, Whole
from hbrl.macro.adults import ADULTS
from hbrl.robots.camera.floor import Floor
from hbrl.robots.camera.motion import MOTIONS
from hbrl.tasks.files import identify_image

MOST_CYCLES = 10_000_000
"""In one phase. A float32 counts exactly up to 16.7 million."""


@lru_cache(maxsize=4)
def _cached_floor(name: str) -> Floor:
    from hbrl.robots.camera.floor_image import load_floor  # only a floor should wait for SciPy

    return load_floor(name)


class TrailsConstants(Schema):
    """The floor, the robot's motion, the kind of adult, and the length of each phase."""

    floor: str = "paper"
    """A built-in floor, or the path of an image."""
    motion: str = "paper"
    adult: str = "paper"
    childhood: Annotated[Whole, Field(ge=0, le=MOST_CYCLES)] = 100_000
    """Cycles with each reinforcer."""
    adulthood: Annotated[Whole, Field(ge=4, le=MOST_CYCLES)] = 200_000
    """Cycles with the targets on each trail. The last quarter of them is scored."""

    @field_validator("floor")
    @classmethod
    def _readable(cls, name: str) -> str:
        """Name an image by its version, so that a later change to the file changes no run."""
        try:
            name = identify_image(name, "floor")
            _cached_floor(name)
        except InputError as error:
            raise ValueError(str(error)) from None
        return name

    @field_validator("motion", "adult")
    @classmethod
    def _known(cls, name: str, info: ValidationInfo) -> str:
        choices = MOTIONS if info.field_name == "motion" else ADULTS
        if name not in choices:
            raise ValueError(unknown(str(info.field_name), name, choices))
        return name

    @property
    def scored(self) -> int:
        """The cycles at the end of each trail's turn that count towards fitness."""
        return self.adulthood // 4

    def load_floor(self) -> Floor:
        """Return the floor, which is read once in a process."""
        return _cached_floor(self.floor)
