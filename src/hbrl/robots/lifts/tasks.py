"""What all tasks on the lifts share: the twin that their constants ask for, and the robots."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

from hbrl.core.behavior import Behavior
from hbrl.core.dependencies import constants_read
from hbrl.core.task import Task
from hbrl.robots.lifts import imperfect, twin
from hbrl.robots.lifts.robot import LiftHardware

_OPTIONAL = ("delay", "height_noise", "tilt_noise", "max_speed", "max_acceleration", "coast")


class LiftingTask(Task):
    """Picks its twin by its constants, so that the exact one pays nothing for the other."""

    def __post_init__(self) -> None:
        """Keep the lifts' Gazebo world and hardware only as long as the twin is theirs."""
        super().__post_init__()
        parts = self.observation, self.command, self.observe, self.compiles
        ours = parts == (twin.Observation, twin.Command, twin.observe, True)
        if self.robot in (None, LiftHardware):
            ours &= self.step in (twin.step, imperfect.step)
            object.__setattr__(self, "robot", LiftHardware if ours else None)

    def configured(self, constants: Mapping[str, Any], where: str = "") -> Self:
        """Return the same task with some constants changed. A user's own parts stay."""
        task: Any = super().configured(constants, where)
        if task.step in (twin.step, imperfect.step):
            reset, step = imperfect.exact_reset(task.reset), twin.step
            if imperfect.is_imperfect(task.constants):
                reset, step = imperfect.late_reset(reset), imperfect.step
            task = replace(task, reset=reset, step=step)
        before: Any = self.constants
        if task.idle is twin.keep_speed or (task.idle is None and not before.coast):
            task = replace(task, idle=twin.keep_speed if task.constants.coast else None)
        configured: Self = task
        return configured

    def ignored_constants(self) -> dict[str, str]:
        """Name the delay, noise, limits or stop that a user's own `step` or `idle` leaves out."""
        c, found = self.constants, {}
        parts: list[Any] = [self.reset, self.observe, self.step, self.idle]
        read = {name for part in parts for name in constants_read(Behavior("", part), c)}
        for key in _OPTIONAL:
            off = twin.LiftingConstants.model_fields[key].default
            part = "idle" if key == "coast" else "step"
            if getattr(c, key, off) != off and key not in read and getattr(self, part) is not None:
                typed = str(off).lower().replace("inf", ".inf")
                found[key] = (
                    f"has no effect, since the task's own `{part}` never reads it; apply c.{key}"
                    f" there, or set it to {typed}"
                )
        return found


def task(**parts: Any) -> Task:
    """Make a task on the lifts. It takes the arguments of `Task`, and has its own for the twin."""
    ours: dict[str, Any] = {
        "observation": twin.Observation,
        "command": twin.Command,
        "reset": twin.reset,
        "observe": twin.observe,
        "step": twin.step,
        "score": twin.score,
        "idle": twin.keep_speed,
        "command_range": [(-5.0, 5.0)],
    }
    return LiftingTask(**ours | parts)
