"""A shipped world and its models as XML, to be fitted to a run's settings and then loaded."""

from copy import deepcopy
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from hbrl.core.errors import MissingError
from hbrl.core.share import share_folder

# Gazebo knows its own elements by this prefix, not by their namespace.
ElementTree.register_namespace("gz", "http://gazebosim.org/schema")


class Description:
    """`worlds/NAME.sdf` as `world`, and each model that it includes in `models`, by name."""

    def __init__(self, name: str) -> None:
        self.world = _read(f"worlds/{name}.sdf")
        names = {_model_name(uri) for uri in self.world.iterfind("world/include/uri")}
        self.models = {model: _read(f"models/{model}/model.sdf") for model in names}

    def add_system(self, filename: str, name: str) -> None:
        """Have the world load one more of Gazebo's systems."""
        for world in self.world.iterfind("world"):
            ElementTree.SubElement(world, "plugin", filename=filename, name=name)

    def remove_visuals(self) -> None:
        """Leave out what only a window or a camera needs; Gazebo passes over it at each step."""
        for root in (self.world, *self.models.values()):
            for link in root.findall(".//link"):
                link[:] = [part for part in link if part.tag != "visual"]

    def write(self, folder: Path) -> Path:
        """Write every file into `folder` and return the world's.

        Includes become paths, so Gazebo searches for no model, on this machine or on Fuel.
        """
        world = deepcopy(self.world)
        for uri in world.iterfind("world/include/uri"):
            name = _model_name(uri)
            uri.text = str(folder / f"{name}.model.sdf")
            ElementTree.ElementTree(self.models[name]).write(uri.text)
        ElementTree.ElementTree(world).write(folder / "world.sdf")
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
