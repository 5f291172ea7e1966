"""A bag's ticks as named columns, for other tools."""

import csv
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from hbrl.core.arrays import Floats, Integers
from hbrl.core.errors import InputError
from hbrl.core.places import at_home
from hbrl.reports.run_rows import read_rows
from hbrl.reports.sensor_ticks import sensor_ticks
from hbrl.reports.sources import Source
from hbrl.reports.ticks import name_of
from hbrl.reports.trust import is_built_in, resolve_recorded
from hbrl.runs.families import start_method
from hbrl.runs.folder import csv_cell
from hbrl.runs.resolving import Given
from hbrl.tasks.blame import blaming

Columns = dict[str, NDArray[Any]]
ROWS_AT_ONCE = 4096


def read_ticks(
    bag: str | Path,
    *,
    task: str | Path | None = None,
    policy: str | Path | None = None,
    namespace: str | None = None,
    **settings: Any,
) -> Columns:
    """Return a bag's ticks as flat arrays, with one entry for each robot at each tick.

    All bags give `seconds`, `robot`, and each `observation.FIELD` and `command.FIELD`. A run of
    hbrl adds `episode`, `tick`, `controller` and `reward`. What a lost message held is NaN.

    Args:
        bag: A run's folder, or any bag.
        task: For a plain bag of a robot's topics: its task, or a settings file.
        policy: For a plain bag: adds what this policy would have done, as `controller` and each
            `decision.FIELD`. It also tells the task.
        namespace: The run's or the robot's, in a bag that holds several.
        **settings: For a plain bag: whatever `--set` takes, such as a topic's name.
    """
    given = [Given(*each) for each in settings.items()]
    named = None if task is None else os.fspath(task)
    with blaming():
        source = Source(at_home(bag), namespace)
        return tick_columns(source, named, None if policy is None else at_home(policy), given)


def tick_columns(
    source: Source, task: str | None, policy: Path | None, changes: Sequence[Given]
) -> Columns:
    """Do the work of `read_ticks`."""
    if source.run and (policy or changes):
        raise InputError(
            f"{source.path}: holds a run, with its own policy and settings; `hbrl replay` compares"
            " another policy with it"
        )
    if source.run:
        return _of_run(source)
    ticks = sensor_ticks(source, task, policy, changes)
    online, team = ticks.online, ticks.observations.shape[:2]
    columns = _flat(team, seconds=ticks.seconds[:, None], robot=np.arange(team[1]))
    columns |= _fields("observation", online.observation_fields, ticks.observations)
    columns |= _fields("command", online.command_fields, ticks.commands)
    if policy:
        controllers, commands = ticks.decisions()
        columns["controller"] = _named(controllers, online.controllers)
        columns |= _fields("decision", online.command_fields, commands)
    return columns


def _of_run(source: Source) -> Columns:
    assert source.run is not None
    rows = read_rows(source.run, task := source.settings.get("task", ""))
    names: Sequence[str] = rows.behaviors
    if not names and is_built_in(task):
        names = start_method(resolve_recorded(source.settings, "")).online().controllers
    team, moments = rows.controllers.shape, rows.moments[:, None]
    columns = _flat(
        team,
        seconds=rows.seconds[:, None],
        episode=(moments >> 32) + 1,
        tick=moments & 0xFFFFFFFF,
        robot=np.arange(team[1]),
    )
    columns |= {"controller": _named(rows.controllers, names), "reward": rows.rewards.ravel()}
    columns |= _fields("observation", rows.observation_fields, rows.observations)
    columns |= _fields("command", rows.command_fields, rows.commands)
    # The command to stand still that ends an episode is no policy's.
    length = source.constants.get("ticks")
    kept = columns["tick"] != (length if isinstance(length, int) else -1)
    return {name: columns.pop(name)[kept] for name in list(columns)}


def _flat(team: tuple[int, ...], **arrays: NDArray[Any]) -> Columns:
    return {name: np.broadcast_to(each, team).flatten() for name, each in arrays.items()}


def _fields(kind: str, names: Sequence[str], values: Floats) -> Columns:
    return {f"{kind}.{name}": values[:, :, place].ravel() for place, name in enumerate(names)}


def _named(controllers: Integers, names: Sequence[str]) -> NDArray[Any]:
    used, places = np.unique(controllers.ravel(), return_inverse=True)
    return np.array([name_of(each, names) for each in used.tolist()], object)[places]


def write_csv(file: TextIO, columns: Mapping[str, NDArray[Any]]) -> None:
    """Write numbers with all their digits, NaN as an empty cell, and text so that it stays text."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    for first in range(0, len(columns["seconds"]), ROWS_AT_ONCE):
        cells = (_cells(each[first : first + ROWS_AT_ONCE]) for each in columns.values())
        writer.writerows(zip(*cells, strict=True))


def _cells(column: NDArray[Any]) -> list[Any]:
    if column.dtype == object:
        return [csv_cell(each) for each in column]
    cells = column.astype(object)
    cells[np.isnan(column)] = ""
    return list(cells)
