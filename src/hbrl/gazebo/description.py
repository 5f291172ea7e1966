"""A world and its models as XML, to be fitted to a run's settings and then loaded."""

import re
from copy import deepcopy
from pathlib import Path
from typing import Self
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from hbrl.core.errors import MissingError
from hbrl.core.places import share_folder

# Gazebo knows its own elements by this prefix, not by their namespace.
ElementTree.register_namespace("gz", "http://gazebosim.org/schema")


class Description:
    """A `world`, and the `models` that it includes as `model://NAME`, by name."""

    def __init__(self, world: Element, models: dict[str, Element]) -> None:
        self.world, self.models = world, models

    @classmethod
    def shipped(cls, name: str) -> Self:
        """Read hbrl's own `worlds/NAME.sdf`, with its models."""
        world = _read(f"worlds/{name}.sdf")
        names = {_model_name(uri) for uri in world.iterfind("world/include/uri")}
        return cls(world, {model: _read(f"models/{model}/model.sdf") for model in names})

    def add_system(self, name: str) -> None:
        """Have the world load one more of Gazebo's systems, such as `SceneBroadcaster`."""
        filename = f"gz-sim{re.sub('(?=[A-Z])', '-', name).lower()}-system"
        filename = filename.replace("force-torque", "forcetorque")
        for world in self.world.iterfind("world"):
            ElementTree.SubElement(
                world, "plugin", filename=filename, name=f"gz::sim::systems::{name}"
            )

    def remove_visuals(self) -> None:
        """Leave out what only a window or a camera needs; Gazebo passes over it at each step."""
        for root in (self.world, *self.models.values()):
            for link in root.findall(".//link"):
                link[:] = [part for part in link if part.tag != "visual"]

    def write(self, folder: Path) -> Path:
        """Write every file into `folder` and return the world's.

        The includes of `models` become paths, so Gazebo does not search for them.
        """
        files = {folder / "world.sdf": deepcopy(self.world)}
        paths = {}
        for name, model in self.models.items():
            paths[name] = folder / f"{name}.model.{'urdf' if model.tag == 'robot' else 'sdf'}"
            files[paths[name]] = deepcopy(model)
        for path, root in files.items():
            for uri in root.iterfind(".//include/uri"):
                uri.text = str(paths.get(_model_name(uri), uri.text))
            ElementTree.ElementTree(root).write(path)
        return folder / "world.sdf"


def put(root: Element, path: str, *values: float) -> None:
    """Make `values` the text of the one element at `path`."""
    (element,) = root.findall(path)
    element.text = " ".join(str(float(value)) for value in values)


def _model_name(uri: Element) -> str:
    return str(uri.text).removeprefix("model://")


def _read(name: str) -> Element:
    path = share_folder() / name
    try:
        return ElementTree.parse(path).getroot()
    except (OSError, ElementTree.ParseError) as error:
        raise MissingError(f"cannot read {path} ({error}); install hbrl again") from error
