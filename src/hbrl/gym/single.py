"""`hbrl.TaskEnv`."""

from pathlib import Path
from typing import Any

import gymnasium

from hbrl.core.arrays import Floats
from hbrl.gym.stepper import Stepper, noted


class TaskEnv(gymnasium.Env[Floats, Any]):
    """A task as a Gymnasium environment. One agent sees and commands the whole team.

    Args:
        task: A built-in task, or a task's file.
        backend: `twin` or `gazebo`.
        render_mode: As in Gymnasium. There is nothing to render, so any but None gets a warning.
        **constants: Changes to the task's constants.
    """

    metadata = {"render_modes": []}

    def __init__(
        self,
        task: str | Path,
        backend: str = "twin",
        *,
        render_mode: str | None = None,
        **constants: Any,
    ) -> None:
        self.render_mode = noted(render_mode)
        self._stepper = Stepper(task, backend, constants)
        self.task = self._stepper.task
        self.observation_space = self._stepper.observation_space(self.task.constants.robots)
        self.action_space = self._stepper.action_space(self.task.constants.robots)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Begin an episode."""
        super().reset(seed=seed)
        return self._stepper.reset(seed).ravel(), {}

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """Take a tick, for the robots' mean reward. An episode ends only by its time limit."""
        observations, rewards, over, facts = self._stepper.step(action)
        return observations.ravel(), float(rewards.sum() / len(rewards)), False, over, facts

    def render(self) -> None:
        """Draw nothing."""

    def close(self) -> None:
        """Free Gazebo's world, if there is one."""
        self._stepper.close()
