"""The arguments of a launch that change nothing in its run, and so are not among its settings."""

from collections.abc import Sequence

from hbrl.core.schema import Schema
from hbrl.runs.given import Given


class Options(Schema):
    """Which processes a launch starts."""

    use_composition: bool | None = None
    """Whether the nodes share a process. None shares one in a simulation, and not on hardware."""
    rviz: bool = False


def options_in(given: Sequence[Given]) -> Options:
    """Pick the options out of a launch's arguments, of which the last counts."""
    return Options.read({x.key: x.value for x in given if x.key in Options.model_fields})
