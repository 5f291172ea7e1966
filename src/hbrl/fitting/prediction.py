"""Run a twin through a bag's commands, and set it to a reading at the start of each window."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.behavior import Behavior
from hbrl.core.dependencies import constants_read
from hbrl.core.errors import InputError
from hbrl.core.motion_model import MotionModel
from hbrl.core.randomness import stream
from hbrl.core.robot import Robot
from hbrl.core.task import Task
from hbrl.fitting.drives import Drives
from hbrl.subsumption.tick import stages
from hbrl.tasks.files import stem


def motion_model_of(task: Task, robot: Robot) -> MotionModel:
    """Return the robot's own model, or else make one of the whole twin and `state_of`."""
    if robot.motion_model:
        return robot.motion_model
    if robot.state_of is None:
        raise InputError(
            f"{stem(task.name)}: does not say how to set its twin from an observation; give its"
            " hbrl.Robot a state_of"
        )
    fields, like = task.observation._fields, task.reset(stream(0), task.record)
    is_floats = isinstance(like, np.ndarray) and like.dtype.kind == "f"
    return MotionModel(
        fields=fields,
        decisive=fields,
        topics=list(robot.readings),
        sense=lambda readings, c: robot.observation(readings, c, fields),
        start=task.reset,
        restore=_merged if is_floats else _copied if task.compiles else _deep_copied,
        step=task.step,
        observe=stages(task).observe,
    )


def _merged(state: Floats, told: Floats, _c: Any) -> Floats:
    """Keep the twin's own value wherever `state_of` has left a NaN."""
    for place in range(state.size):
        if not np.isnan(told.flat[place]):
            state.flat[place] = told.flat[place]
    return state


def _copied(_state: Any, told: Any, _c: Any) -> Any:
    return told.copy()


def _deep_copied(_state: Any, told: Any, _c: Any) -> Any:
    return deepcopy(told)


class Predictor:
    """Predicts each tick of some drives, with any values of the uncertain constants.

    Args:
        task: Gives the other constants.
        robot: Its robot.
        model: From `motion_model_of`.
        drives: The bags.
    """

    def __init__(self, task: Task, robot: Robot, model: MotionModel, drives: Drives) -> None:
        self._task, self.drives = task, drives
        self._state_of = None if robot.motion_model else robot.state_of
        self._run = task.runnable(_runner(model))
        self._angles = [model.fields.index(name) for name in model.angles]
        self._readings = drives.sensed[drives.restores]
        self._read = constants_read(Behavior("", self._state_of or len), task.constants)
        self._anchors: tuple[list[Any], Any] | None = None

    def errors(
        self, values: Mapping[str, float], key: int = 0, commands: Floats | None = None
    ) -> Floats:
        """Return the predicted less the sensed, as (ticks, robots, fields).

        Args:
            values: Some constants.
            key: Names the twin's noise.
            commands: In place of the recorded ones. They may cut a tick into fewer steps.
        """
        drives, c = self.drives, self._task.record.copy()
        for name, value in values.items():
            c[name] = value if isinstance(c[name], float) else round(value)
        errors, commands = drives.sensed.copy(), drives.commands if commands is None else commands
        c["dt"] /= commands.shape[1]
        marks = drives.begins, drives.restores
        self._run(errors, commands.copy(), *marks, self._anchored(c), stream(key), c)
        errors -= drives.sensed
        errors[:, :, self._angles] = (errors[:, :, self._angles] + np.pi) % (2 * np.pi) - np.pi
        return np.nan_to_num(errors, copy=False, nan=1e9).clip(-1e9, 1e9)

    def _anchored(self, c: Any) -> Any:
        """Return what `restore` takes at the start of each window."""
        if self._state_of is None:
            return self._readings
        read = [np.asarray(c[name]).tolist() for name in self._read]
        if self._anchors is None or self._anchors[0] != read:
            states = [deepcopy(self._state_of(rows.copy(), c)) for rows in self._readings]
            self._anchors = read, self._like_the_twins(states)
        return self._anchors[1]

    def _like_the_twins(self, states: list[Any]) -> Any:
        like = self._task.reset(stream(0), self._task.record)
        if not isinstance(like, np.ndarray):
            return states
        first = np.asarray(states[0])
        if first.shape != like.shape or first.dtype.names != like.dtype.names:
            raise InputError(
                f"state_of: a fit needs the whole state, as reset gives it, with the shape"
                f" {like.shape} and not {first.shape}; NaN stands for what sensors cannot tell"
            )
        return np.array(states, like.dtype)


def _runner(model: MotionModel) -> Callable[..., None]:
    start, restore, step, observe = model.start, model.restore, model.step, model.observe

    def run(
        rows: Floats,
        commands: Floats,
        begins: Any,
        restores: Any,
        anchors: Any,
        random: Any,
        c: Any,
    ) -> None:
        state, window = start(random, c), 0
        for tick in range(len(rows)):
            if begins[tick]:
                state = start(random, c)
            else:
                for part in range(commands.shape[1]):
                    step(state, commands[tick - 1, part], random, c)
                observe(rows[tick], state, c)
            if restores[tick]:
                state, window = restore(state, anchors[window], c), window + 1

    return run
