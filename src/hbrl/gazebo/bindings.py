"""Gazebo's Python modules, which each release names differently."""

import re
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from hbrl.core.errors import MissingError


class Bindings(NamedTuple):
    """The modules of one Gazebo release."""

    release: str
    math: ModuleType
    sim: ModuleType
    transport: ModuleType
    messages: ModuleType

    def message(self, name: str) -> Any:
        """Return a message's class, such as `WorldControl` from `world_control_pb2`."""
        file = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower().replace("laser_scan", "laserscan")
        return getattr(import_module(f"{self.messages.__name__}.{file}_pb2"), name)


# gz.math comes first, since gz.sim returns its types.
RELEASES = {
    "Jetty": ("gz.math", "gz.sim", "gz.transport", "gz.msgs"),
    "Ionic": ("gz.math8", "gz.sim9", "gz.transport14", "gz.msgs11"),
    "Harmonic": ("gz.math7", "gz.sim8", "gz.transport13", "gz.msgs10"),
}


@cache
def bindings() -> Bindings:
    """Import the newest release that is installed."""
    for release, names in RELEASES.items():
        try:
            return Bindings(release, *map(import_module, names))
        except ModuleNotFoundError as error:
            if error.name not in ("gz", *names):
                raise MissingError(f"Gazebo {release} needs the module {error.name}") from error
        except ImportError as error:
            raise MissingError(f"Gazebo {release} is installed but cannot load: {error}") from error
    raise MissingError(
        f"found no Python bindings of Gazebo {', '.join(RELEASES)}; run `make env` and "
        "`. .conda/activate` in hbrl's checkout, or install gz-sim9-python and "
        "gz-transport14-python from conda-forge, or use the twin backend"
    )
