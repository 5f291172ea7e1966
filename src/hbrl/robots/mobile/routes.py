"""A map as a robot of one radius meets it: its walls, the patrol's goals, and the ways to them.

Each goal has a table of shortest paths, which gives for every cell a *carrot*: the point a little
way along the path. So to find the way from anywhere is one look-up, in the twin and on the robot.
"""

import heapq
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from hbrl.core.arrays import Floats
from hbrl.core.compiling import compiled
from hbrl.core.errors import InputError
from hbrl.core.robot import OccupancyMap
from hbrl.robots.mobile.maps import FREE

LOOK_AHEAD = 0.6
"""How far along the path a carrot is, in metres."""
ELBOW_ROOM = 0.1
"""What a path needs on each side of the robot, in metres."""
COMFORT = 0.5
"""Within this many more metres of a wall a path costs more, up to three times its length."""
SQUEEZE = 1e4
"""What a metre costs where the robot does not fit. A robot that is there is led out."""
MOST_GOALS = 16
FLOOR_PER_GOAL = 6.0
"""Square metres."""
MOST_CELLS = 1024
"""Along a side of the tables of paths."""
_BORDER = 2
_MOVES = tuple((x, y) for x in range(-2, 3) for y in range(-2, 3) if math.gcd(x, y) == 1)


class Frame(NamedTuple):
    """Where a grid lies: the corner of its first cell, its rotation, and a cell's side."""

    x: float
    y: float
    cos: float
    sin: float
    cell: float


def in_cells(frame: Frame, x: float, y: float) -> tuple[float, float]:
    """Return the column and the row of a point of the map, with their fractions."""
    x, y = (x - frame.x) / frame.cell, (y - frame.y) / frame.cell
    return frame.cos * x + frame.sin * y, frame.cos * y - frame.sin * x


def in_metres(frame: Frame, column: float, row: float) -> tuple[float, float]:
    """Undo `in_cells`. It takes arrays too."""
    x, y = column * frame.cell, row * frame.cell
    return frame.x + frame.cos * x - frame.sin * y, frame.y + frame.sin * x + frame.cos * y


class Walls(NamedTuple):
    """All that is not known to be free, with a border of wall around it."""

    frame: Frame
    strides: NDArray[np.uint8]
    """(rows, columns): the half cells that a ray may go on from each cell. A wall has 0."""


def room_at(walls: Walls, x: float, y: float) -> float:
    """Return the distance from a point to the nearest wall, to within a cell."""
    column, row = in_cells(walls.frame, x, y)
    if not (0.0 <= row < walls.strides.shape[0] and 0.0 <= column < walls.strides.shape[1]):
        return 0.0
    stride = float(walls.strides[int(row), int(column)])
    return (0.5 * stride + 0.75) * walls.frame.cell if stride else 0.0


class Routes(NamedTuple):
    """The shortest paths to some goals. The tables are (goals, rows, columns)."""

    frame: Frame
    goals: Floats
    """(goals, 2)."""
    carrots: NDArray[np.int32]
    """Each as row · columns + column."""
    remaining: NDArray[np.float32]
    """The length of the path from the carrot on."""


class Way(NamedTuple):
    """The way from a place to a goal."""

    goal_x: float
    goal_y: float
    carrot_x: float
    carrot_y: float
    length: float


def way_to(routes: Routes, goal: int, x: float, y: float) -> Way:
    """Look up the way to a goal. From where no path leads, it is the straight line."""
    _, rows, columns = routes.carrots.shape
    column, row = in_cells(routes.frame, x, y)
    at = goal, int(min(max(row, 0.0), rows - 1.0)), int(min(max(column, 0.0), columns - 1.0))
    carrot, remaining = int(routes.carrots[at]), float(routes.remaining[at])
    goal_x, goal_y = to_x, to_y = routes.goals[goal, 0], routes.goals[goal, 1]
    if remaining:
        to_x, to_y = in_metres(routes.frame, carrot % columns + 0.5, carrot // columns + 0.5)
    return Way(goal_x, goal_y, to_x, to_y, remaining + math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2))


class Site:
    """A map, prepared for a robot.

    Args:
        occupancy: The map.
        radius: The robot's.
        goals: The (x, y) of the patrol's goals, in order. With none, some are spread over the map.
        name: What refusals call the map.

    Attributes:
        walls: What the lidar sees of the map.
        starts: (places, 2): where an episode may start.
        routes: The ways to the patrol's goals.
    """

    def __init__(
        self, occupancy: OccupancyMap, radius: float, goals: Sequence[Sequence[float]], name: str
    ) -> None:
        self.occupancy = occupancy
        frame, free = _cropped(occupancy)
        distances = ndimage.distance_transform_edt(free)
        strides = np.where(free, np.clip(2 * distances - 2, 1, 255), 0).astype(np.uint8)
        self.walls = Walls(frame, strides)

        step = max(int(radius / 2 / frame.cell), math.ceil(max(free.shape) / MOST_CELLS))
        room = np.pad(distances[step // 2 :: step, step // 2 :: step] - 0.5, _BORDER) * frame.cell
        corner = in_metres(frame, -_BORDER * step, -_BORDER * step)
        self._frame = Frame(*corner, frame.cos, frame.sin, step * frame.cell)
        spare = room - radius - ELBOW_ROOM
        self._costs = np.where(spare >= 0, 1 + 2 * np.maximum(1 - spare / COMFORT, 0), SQUEEZE)
        self._costs[room <= 0] = math.inf

        region = self._region(spare >= 0, goals[:1])
        self._places = self._centres(region)
        if len(self._places) * self._frame.cell**2 < 1.0:
            raise InputError(
                f"{name}: has no square metre of free floor for a robot of radius {radius:g} m;"
                " check its resolution, negate and thresholds"
            )
        wide = self._centres(region & (spare >= min(0.2, np.median(spare[region]))))
        self.starts = wide[:: 1 + len(wide) // 4096].copy()
        for place in goals:
            if math.dist(place, self.nearest_place(*place)) > max(radius, self._frame.cell):
                raise InputError(f"goals: the robot cannot get to {tuple(place)} on {name}")
        count = round(len(self._places) * self._frame.cell**2 / FLOOR_PER_GOAL)
        self.routes = self.routes_to(
            goals or _round_of(self.starts, min(max(count, 4), MOST_GOALS))
        )

    def nearest_place(self, x: float, y: float) -> tuple[float, float]:
        """Return the point nearest to this one that the robot can get to."""
        nearest = self._places[np.square(self._places - (x, y)).sum(axis=1).argmin()]
        return float(nearest[0]), float(nearest[1])

    def routes_to(self, goals: Sequence[Sequence[float]]) -> Routes:
        """Find the shortest paths to some goals. Other threads can run meanwhile."""
        shape, search = (len(goals), *self._costs.shape), compiled(_search)
        carrots, remaining = np.zeros(shape, np.int32), np.zeros(shape, np.float32)

        def fill(index: int) -> None:
            column, row = map(int, in_cells(self._frame, *self.nearest_place(*goals[index])))
            tables = self._costs.ravel(), carrots[index].ravel(), remaining[index].ravel()
            search(*tables, shape[2], row * shape[2] + column, self._frame.cell)

        with ThreadPoolExecutor(4) as threads:
            list(threads.map(fill, range(len(goals))))
        return Routes(self._frame, np.array(goals, float), carrots, remaining)

    def _centres(self, cells: NDArray[np.bool_]) -> Floats:
        rows, columns = np.nonzero(cells)
        return np.column_stack(in_metres(self._frame, columns + 0.5, rows + 0.5))  # type: ignore[arg-type]

    def _region(
        self, fits: NDArray[np.bool_], first: Sequence[Sequence[float]]
    ) -> NDArray[np.bool_]:
        """Return the connected floor at the first goal, or else the largest."""
        labels, _ = ndimage.label(fits, np.ones((3, 3)))
        if not fits.any():
            return fits
        if first:
            chosen = labels[fits][np.square(self._centres(fits) - first).sum(axis=1).argmin()]
        else:
            areas = np.bincount(labels[fits]).astype(float)
            rows, columns = np.nonzero(fits)
            # Under some thresholds the unexplored ground around a building counts as free.
            corners = [(rows + sign * columns).argmin() for sign in (1, -1)]
            corners += [(rows + sign * columns).argmax() for sign in (1, -1)]
            if len(around := set(labels[fits][corners])) == 1:
                areas[around.pop()] /= 5
            chosen = areas.argmax()
        region: NDArray[np.bool_] = labels == chosen
        return region


def _cropped(occupancy: OccupancyMap) -> tuple[Frame, NDArray[np.bool_]]:
    """Return the free cells, cut to their bounding box and with a border around it."""
    free, (x, y, yaw) = occupancy.cells == FREE, occupancy.origin
    frame = Frame(x, y, math.cos(yaw), math.sin(yaw), occupancy.resolution)
    rows, columns = [*ndimage.find_objects(free.view(np.uint8)), np.s_[0:1, 0:1]][0]
    x, y = in_metres(frame, columns.start - _BORDER, rows.start - _BORDER)
    return frame._replace(x=x, y=y), np.pad(free[rows, columns], _BORDER)


def _round_of(places: Floats, count: int) -> list[Sequence[float]]:
    """Choose places that are far from each other, each followed by the nearest that is left."""
    chosen, nearest = [], np.square(places - places.mean(axis=0)).sum(axis=1)
    for _ in range(count):
        chosen.append(tuple(places[nearest.argmax()]))
        nearest = np.square(places[:, None] - chosen).sum(axis=2).min(axis=1)
    ordered: list[Sequence[float]] = [chosen.pop(0)]
    while chosen:
        ordered.append(chosen.pop(np.square(np.subtract(chosen, ordered[-1])).sum(axis=1).argmin()))
    return ordered


def _search(
    costs: Floats,
    carrots: NDArray[np.int32],
    remaining: NDArray[np.float32],
    columns: int,
    goal: int,
    side: float,
) -> None:
    """Fill one goal's tables, which are flat, by Dijkstra's algorithm over 16 neighbours."""
    best, lengths = np.full(len(costs), math.inf), np.zeros(len(costs))
    onward, waiting = np.full(len(costs), goal), [(0.0, goal)]
    best[goal] = 0.0
    while waiting:
        cost, cell = heapq.heappop(waiting)
        if cost > best[cell]:
            continue
        carrot = cell
        while carrot != goal and lengths[cell] - lengths[carrot] < LOOK_AHEAD:
            carrot = onward[carrot]
        carrots[cell], remaining[cell] = carrot, lengths[carrot]
        for right, up in _MOVES:
            other, length = cell + up * columns + right, side * math.sqrt(right**2 + up**2)
            through = cost + length * max(costs[cell], costs[other])
            if through < best[other]:
                best[other], onward[other], lengths[other] = through, cell, lengths[cell] + length
                heapq.heappush(waiting, (through, other))
