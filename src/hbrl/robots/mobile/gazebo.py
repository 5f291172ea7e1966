"""The mobile robot in Gazebo: in a world raised from its map, or in the user's own."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.places import share_folder
from hbrl.gazebo.description import put
from hbrl.gazebo.model_world import ModelWorld
from hbrl.robots.mobile.lidar import ray_angle
from hbrl.robots.mobile.routes import Walls, in_metres
from hbrl.robots.mobile.twin import move_obstacles

HEIGHT = 1.0
"""Of walls and obstacles, in metres."""
_STATIC = """
<model name="{name}"><static>true</static><link name="body">
  <collision name="body_collision"><geometry>{shape}</geometry></collision>
  <visual name="body"><geometry>{shape}</geometry>
    <material><ambient>{colour}</ambient><diffuse>{colour}</diffuse></material>
  </visual>
</link></model>"""


class MobileWorld(ModelWorld):
    """Builds whichever of the model and the world the user has not named.

    A world of its own making has the twin's obstacles too, which move by the twin's rule.

    Args:
        task: A `MobileTask`, whose `robot` names the user's files.
        gui: Whether to open Gazebo's window.
    """

    def __init__(self, task: Any, gui: bool) -> None:
        robot, c, self._walls = task.robot, task.record, task.site.walls
        self._folder = TemporaryDirectory(prefix="hbrl-")
        self._count = 0 if robot.world else int(c.obstacles)
        folder = Path(self._folder.name)
        model = robot.model or _written(base_model(c), folder / "base.sdf")
        world = robot.world or _written(_world(self._walls, c, folder), folder / "world.sdf")
        super().__init__(replace(robot, model=model, world=world, place=self._places), task, gui)

    def step(self, commands: Sequence[Sequence[float]]) -> None:
        """Move the obstacles, and then follow the command for one tick."""
        if moving := round(self._c.moving * self._count):
            x, y, _ = self._place_of_robot()
            move_obstacles(self._obstacles, self._walls, x, y, self._c)
            for index in range(moving):
                self._move(f"obstacle_{index}", self._place_of_obstacle(index))
        super().step(commands)

    def close(self) -> None:
        """Free the world, and delete its files."""
        super().close()
        self._folder.cleanup()

    def _places(self, state: Any, _c: Any) -> dict[str, Any]:
        self._obstacles: Floats = state[0]["obstacles"].copy()
        places = {f"obstacle_{x}": self._place_of_obstacle(x) for x in range(self._count)}
        return places | {"robot": state[0]["motion"][:3].tolist()}

    def _place_of_obstacle(self, index: int) -> list[float]:
        return [*self._obstacles[index, :2].tolist(), HEIGHT / 2, 0.0]


def base_model(c: Any) -> Element:
    """Fit hbrl's own model to the robot's radius and lidar."""
    root = ElementTree.parse(share_folder() / "models/mobile_base/model.sdf").getroot()
    put(root, ".//collision[@name='body_collision']//radius", c.radius)
    put(root, ".//visual[@name='body']//radius", c.radius)
    for name, sign in (("left", 1), ("right", -1)):
        put(
            root,
            f".//link[@name='{name}']/pose",
            0,
            sign * 0.6 * c.radius,
            0.05,
            -math.pi / 2,
            0,
            0,
        )
    for name, sign in (("front", 1), ("back", -1)):
        put(
            root,
            f".//collision[@name='{name}_collision']/pose",
            sign * 0.7 * c.radius,
            0,
            0.02,
            0,
            0,
            0,
        )
    put(root, ".//wheel_separation", 1.2 * c.radius)
    put(root, ".//odom_publish_frequency", 1 / c.dt)
    roll = math.pi * c.lidar_upside_down
    put(root, ".//sensor/pose", c.lidar_x, c.lidar_y, 0.25, roll, 0, c.lidar_yaw)
    put(root, ".//sensor/update_rate", 1 / c.dt)
    put(root, ".//horizontal/min_angle", ray_angle(0, c))
    put(root, ".//horizontal/max_angle", ray_angle(c.rays - 1, c))
    put(root, ".//range/max", c.lidar_range)
    put(root, ".//noise/stddev", c.range_noise)
    root.findall(".//horizontal/samples")[0].text = str(c.rays)
    return root


def _world(walls: Walls, c: Any, folder: Path) -> Element:
    root = ElementTree.parse(share_folder() / "worlds/empty.sdf").getroot()
    put(root, ".//max_step_size", 0.01)
    (folder / "walls.stl").write_bytes(_stl(wall_faces(walls)))
    post = f"<cylinder><radius>{c.obstacle_radius}</radius><length>{HEIGHT}</length></cylinder>"
    models = [("walls", "<mesh><uri>walls.stl</uri></mesh>", "0.4 0.45 0.5")]
    models += [(f"obstacle_{index}", post, "0.9 0.5 0.1") for index in range(c.obstacles)]
    for index, (name, shape, colour) in enumerate(models):
        model = ElementTree.fromstring(_STATIC.format(name=name, shape=shape, colour=colour))
        ElementTree.SubElement(model, "pose").text = f"{1000 * bool(index)} {index} 0 0 0 0"
        root[0].append(model)
    return root


def wall_faces(walls: Walls) -> Floats:
    """Return each straight stretch of wall as (faces, 2 ends, 2), with the floor on its right."""
    solid, faces = (walls.strides == 0).astype(np.int8), []
    for grid, axes in ((solid, [0, 1]), (solid.T, [1, 0])):
        for sign in (1, -1):
            changes = np.diff(np.diff(grid, axis=0) == sign, axis=1, prepend=False, append=False)
            lines, ends = np.nonzero(changes)
            stretches = np.column_stack([ends, lines + 1])[:, axes].reshape(-1, 2, 2)
            faces.append(stretches[:, :: sign if axes[0] == 0 else -sign])
    columns, rows = np.moveaxis(np.concatenate(faces), 2, 0)
    return np.stack(in_metres(walls.frame, columns, rows), axis=2)


def _stl(faces: Floats) -> bytes:
    """Raise faces to two triangles each, as a binary STL."""
    corners: Floats = np.zeros((len(faces), 2, 3, 3))
    corners[..., :2] = faces[:, [[0, 1, 1], [0, 1, 0]]]
    corners[..., 2] = [[0, 0, HEIGHT], [0, HEIGHT, HEIGHT]]
    corners = corners.reshape(-1, 3, 3)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    rows = np.zeros(len(corners), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("_", "<u2")])
    rows["normal"], rows["corners"] = normals / np.linalg.norm(normals, axis=1)[:, None], corners
    return bytes(80) + len(rows).to_bytes(4, "little") + rows.tobytes()


def _written(root: Element, path: Path) -> Path:
    ElementTree.ElementTree(root).write(path)
    return path
