"""A bag as the fit takes it: what was sensed and commanded, at each tick of the task."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from hbrl.bags.resampling import Stretch, stretches
from hbrl.bags.robot_log import Sensing, read_robot_log
from hbrl.core.arrays import Floats, Integers
from hbrl.core.errors import InputError
from hbrl.core.motion_model import MotionModel
from hbrl.core.robot import Robot
from hbrl.core.task import Task
from hbrl.reports.run_rows import read_rows
from hbrl.reports.sources import Source

HORIZON = 1.0
"""The seconds for which the twin runs on by itself, before it is set to a reading again."""
SETTLING = 2
"""The windows that are passed over after a gap, while the twin catches up with the commands."""
WILD = 3.0
"""A reading is wild if it is this many times its field's usual span from its neighbours."""
FEWEST_WINDOWS = 12
BLOCKS, HELD_OUT_EVERY = 40, 4
UNUSED = -1


class Drives(NamedTuple):
    """All the stretches of some bags, end to end. Each array has one entry a tick.

    A *window* is the ticks that the twin predicts from one reading. Windows in which the robot is
    told to move are dealt into *blocks* of neighbours, and every fourth block is held out.
    """

    sensed: Floats
    """(ticks, robots, fields)."""
    commands: Floats
    """(ticks, steps, robots, fields)."""
    begins: NDArray[np.bool_]
    """Whether a stretch begins here."""
    restores: NDArray[np.bool_]
    """Whether a window begins here."""
    timed: NDArray[np.bool_]
    """Whether the robot ran freely, and not in lock-step with its commands."""
    blocks: Integers
    """The block in which the tick's prediction is judged, or `UNUSED`."""

    @property
    def held_out(self) -> NDArray[np.bool_]:
        """Which ticks the fit does not see."""
        return np.isin(self.blocks, range(HELD_OUT_EVERY // 2, BLOCKS, HELD_OUT_EVERY))

    @property
    def fitted(self) -> NDArray[np.bool_]:
        """Which ticks it goes by."""
        chosen: NDArray[np.bool_] = (self.blocks != UNUSED) & ~self.held_out
        return chosen


def window_ticks(task: Task) -> int:
    """Return the length of a window. A short episode still holds several."""
    return max(2, min(round(HORIZON / task.constants.dt), task.constants.ticks // 4))


def read_drives(sources: list[Source], task: Task, robot: Robot, model: MotionModel) -> Drives:
    """Read some bags, or raise an `InputError` that says why they cannot be fitted."""
    parts: list[tuple[Any, ...]] = []
    used, length = [], window_ticks(task)
    steps = model.steps if any(x.run is None or x.on_hardware for x in sources) else 1
    for source in sources:
        timed = source.run is None or source.on_hardware
        raw = source.run is None or (timed and not {*model.topics} & {*robot.unrecorded})
        found = (_from_topics if raw else _from_rows)(source, task, robot, model)
        for stretch in found:
            _mend(stretch, model, source)
            restores, windows = _windows(stretch, length, robot.commands[0].holds_still, timed)
            begins, runs = np.arange(len(windows)) == 0, np.full(len(windows), timed)
            used.append(np.where(windows == UNUSED, UNUSED, windows + len(parts) * 2**32))
            told = stretch.commands.repeat(steps // stretch.commands.shape[1], axis=1)
            parts.append((stretch.sensed, told, begins, restores, runs))
    where = ", ".join(str(source.path) for source in sources)
    if not parts:
        raise InputError(f"{where}: has no two ticks in a row with both readings and commands")
    sensed, commands, begins, restores, runs = map(np.concatenate, zip(*parts, strict=True))
    if not commands.any():
        raise InputError(f"{where}: the robot stands still: it is never told to move")
    windows = np.concatenate(used)
    kept, numbers = np.unique(windows[windows != UNUSED], return_inverse=True)
    if len(kept) < FEWEST_WINDOWS:
        seconds = length * task.constants.dt
        raise InputError(
            f"{where}: the robot stands still, or the bag has gaps, for all but"
            f" {len(kept) * seconds:.3g} s; a fit needs {FEWEST_WINDOWS * seconds:.3g} s of motion"
        )
    windows[windows != UNUSED] = numbers * min(BLOCKS, len(kept)) // len(kept)
    return Drives(sensed, commands, begins, restores, runs, windows)


def _mend(stretch: Stretch, model: MotionModel, source: Source) -> None:
    """Unwrap the angles, and pass over lone readings that are far outside all the others."""
    sensed = stretch.sensed
    for place in map(model.fields.index, model.angles):
        sensed[:, :, place] = np.unwrap(sensed[:, :, place], axis=0)
    spreads = np.ptp(np.quantile(sensed, [0.05, 0.95], axis=0), axis=0)
    usual = median_filter(sensed, (3, 1, 1), mode="nearest")
    if (wild := (np.abs(sensed - usual) > WILD * spreads) & (spreads > 0)).any():
        source.note(f"Wild readings of {model.fields[np.argwhere(wild)[0, 2]]} were left out.")
        sensed[wild] = usual[wild]
        stretch.measured[1:] &= ~wild[1:].any(axis=(1, 2))


def _windows(
    stretch: Stretch, length: int, positions: bool, timed: bool
) -> tuple[NDArray[np.bool_], Integers]:
    """Say where windows begin, and number the window that judges each tick."""
    restores, due = np.zeros(len(stretch.times), bool), 0
    for tick in np.flatnonzero(stretch.measured).tolist():
        if tick >= due:
            restores[tick], due = True, tick + length
    numbers = np.cumsum(restores) - 1
    asked: Any = stretch.commands
    asked = np.abs(np.diff(asked, axis=0, prepend=asked[:1])) > 1e-6 if positions else asked
    told = np.bincount(numbers, asked.any(axis=(1, 2, 3))) > 0
    told[1:] |= told[:-1].copy()  # It takes a while to come to rest.
    told[: SETTLING * timed] = False
    windows = numbers - restores
    return restores, np.where(stretch.measured & (windows >= 0) & told[windows], windows, UNUSED)


def _from_topics(source: Source, task: Task, robot: Robot, model: MotionModel) -> Iterator[Stretch]:
    c, dt, own = task.record, task.constants.dt, robot.motion_model is not None
    sensing = Sensing(model.topics, lambda readings: model.sense(readings, c), not own, dt)
    log = read_robot_log(source.path, robot, sensing, source.namespace, source.note, commanded=True)
    (times, values), sent = log.sensed, [each.times for each in log.commands if len(each.times)]
    if len(sent) < len(log.commands):
        raise InputError(f"{source.path}: no message on {robot.commands[0].topic} is a command")
    if max(each[0] for each in sent) > times[-1] or min(each[-1] for each in sent) < times[0]:
        raise InputError(
            f"{source.path}: its commands and its readings share no time, so they were recorded by"
            " two clocks; record them with one recorder"
        )
    for place in map(model.fields.index, model.angles):
        values[:, :, place] = np.unwrap(values[:, :, place], axis=0)
    found = [
        part
        for each in stretches(log, dt, model.steps, smooth=True)
        for part in _cut(each, _is_known(each.commands))
    ]
    if len(found) > 1:
        lost = sum(b.times[0] - a.times[-1] - dt for a, b in pairwise(found))
        source.note(f"Its {len(found) - 1:,} gaps, of {lost:.1f} s in all, were left out.")
    yield from found


def _from_rows(source: Source, task: Task, robot: Robot, model: MotionModel) -> Iterator[Stretch]:
    assert source.run is not None
    rows, c = read_rows(source.run, ""), task.constants
    has = rows.commands.shape[1], rows.command_fields, source.constants.get("dt", c.dt)
    wanted = c.robots, list(task.command._fields), c.dt
    if has != wanted:
        raise InputError(
            f"{source.path}: its robots, commands and dt are {has!r:.200}, and the task's {wanted}"
        )
    for name in (each for each in model.fields if each not in rows.observation_fields):
        raise InputError(f"{source.path}: has no observations with the field {name}")
    sensed = rows.observations[:, :, [rows.observation_fields.index(x) for x in model.fields]]
    whole = Stretch(rows.seconds, sensed, np.ones(len(sensed), bool), rows.commands[:, None])
    known = _is_known(sensed) & _is_known(rows.commands)
    cuts = np.flatnonzero(np.diff(rows.moments) != 1) + 1
    for first, end in pairwise([0, *cuts.tolist(), len(known)]):
        for part in _cut(_slice(whole, first, end), known[first:end]):
            if robot.motion_model:
                _limit(part, robot, c.dt)
            yield part


def _limit(stretch: Stretch, robot: Robot, dt: float) -> None:
    """Turn decisions into what the controllers were sent. Joints are a model's first fields."""
    for index, command in enumerate(robot.commands):
        control, sensed = command.control(), stretch.sensed[:, index, : len(command.joints)]
        rows = zip(stretch.commands[:, 0, index].tolist(), sensed.tolist(), strict=True)
        stretch.commands[:, 0, index] = [control.follow(*row, dt) for row in rows]


def _is_known(values: Floats) -> NDArray[np.bool_]:
    return np.asarray(np.isfinite(values).all(axis=tuple(range(1, values.ndim))))


def _cut(stretch: Stretch, known: NDArray[np.bool_]) -> Iterator[Stretch]:
    """Yield the parts in which all is known, each from its first measured tick."""
    edges = np.flatnonzero(np.diff(known, prepend=False, append=False)).reshape(-1, 2)
    for first, end in edges.tolist():
        measured = first + np.flatnonzero(stretch.measured[first:end])
        if len(measured) > 1:
            yield _slice(stretch, measured[0], end)


def _slice(stretch: Stretch, first: int, end: int) -> Stretch:
    return Stretch(*(each[first:end] for each in stretch))  # type: ignore[arg-type]
