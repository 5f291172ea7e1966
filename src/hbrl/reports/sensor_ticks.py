"""The ticks of a plain bag: what a task's robot would have observed, and a policy decided."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hbrl.bags.resampling import stretches
from hbrl.bags.robot_log import Sensing, read_robot_log
from hbrl.core.arrays import Floats, Integers
from hbrl.core.errors import InputError
from hbrl.reports.sources import Source
from hbrl.runs.families import start_method
from hbrl.runs.online import RobotOnline
from hbrl.runs.resolving import Given, from_experiment, resolve
from hbrl.tasks import load_task
from hbrl.tasks.files import is_file, stem


class SensorTicks(NamedTuple):
    """Each array is indexed by tick and then by robot."""

    online: RobotOnline
    """The task and the policy, as a run on hardware has them."""
    seconds: Floats
    observations: Floats
    commands: Floats
    """What the controllers were sent, or NaN."""

    def decisions(self) -> tuple[Integers, Floats]:
        """Return the policy's controllers and commands. Its memory lasts an episode, as ever."""
        online, decider = self.online, self.online.decider()
        kept = 1 + len(online.command_fields)
        rows = np.zeros((*self.observations.shape[:2], kept))
        for step, observations in enumerate(self.observations):
            rows[step] = decider.decide(*divmod(step, online.ticks), observations)[:, :kept]
        return rows[:, :, 0].astype(np.int64), rows[:, :, 1:]


def sensor_ticks(
    source: Source, task: str | None, policy: Path | None, changes: Sequence[Given] = ()
) -> SensorTicks:
    """Sense a bag of a robot's own topics at each tick of its task.

    Args:
        source: The bag.
        task: A task's file or name, or a settings file. None takes the policy's.
        policy: None takes the hand design.
        changes: Further settings, such as the names of topics.
    """
    if task is None and policy is None:
        causes = "".join(f" {note}" for note in source.notes)
        raise InputError(
            f"{source.path}: holds no run of hbrl: it has no decisions. To read it as a robot's"
            f" sensors, give --policy or --task.{causes}"
        )
    given = [*(from_experiment(task) if task else ()), *changes]
    given += [Given("policy", policy)] if policy else []
    own = {"learn": "none", "launch.backend": "hardware"}
    settings = resolve([*given, *(Given(*x) for x in own.items())])
    online = start_method(settings).online()
    if not isinstance(online, RobotOnline) or (
        is_file(settings.task) and load_task(settings.task).robot is None
    ):
        raise InputError(f"{stem(settings.task)}: has no hbrl.Robot that says how it senses")
    robot, c, fields = online.robot, online.constants, online.observation_fields
    sensing = Sensing([*robot.readings], lambda x: robot.observation(x, c, fields), True, online.dt)
    log = read_robot_log(
        source.path, robot, sensing, source.namespace, source.note, commanded=False
    )
    parts = list(stretches(log, online.dt, smooth=False))
    if not parts:
        raise InputError(f"{source.path}: has no two readings in a row")
    if len(parts) > 1:
        source.note(f"Its {len(parts) - 1:,} gaps were left out.")
    seconds, observations, _, commands = map(np.concatenate, zip(*parts, strict=True))
    return SensorTicks(online, np.round(seconds - seconds[0], 9), observations, commands[:, 0])
