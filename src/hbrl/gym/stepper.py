"""A task's world, a tick at a time, for a learner that brings its own loop."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Space, logger, spaces
from gymnasium.error import ResetNeeded

from hbrl.core.arrays import Floats
from hbrl.core.errors import InputError, unknown
from hbrl.core.experience import blank_experience
from hbrl.core.process import cleaned_up
from hbrl.core.randomness import TESTS, mix
from hbrl.runs.worlds import GazeboTeam
from hbrl.subsumption.episode import world_stream
from hbrl.subsumption.tick import Stages, stages
from hbrl.tasks import load_task

BACKENDS = ("twin", "gazebo")


def noted(render_mode: str | None) -> str | None:
    """Return a mode of rendering. As `gymnasium.make` does, only warn of one that is not offered.

    Stable-Baselines3 asks every environment for `rgb_array`, whether or not it will render.
    """
    if render_mode is not None:
        logger.warn("render_mode=%r gives no picture: hbrl's tasks do not render", render_mode)
    return render_mode


class Stepper:
    """The stages of our own loop, with the caller in the place of the arbiter."""

    def __init__(self, task: str | Path, backend: str, constants: Mapping[str, Any]) -> None:
        if backend not in BACKENDS:
            raise InputError(f"backend: {unknown('backend', backend, BACKENDS)}")
        self._resources = ExitStack()
        self._resources.enter_context(cleaned_up())
        self.task = own = load_task(str(task)).configured(constants)
        self._draw: Callable[..., Any]
        if backend == "gazebo":
            team = self._resources.enter_context(closing(GazeboTeam(own)))
            self._stages, self._draw = team.stages(), team.reset
        else:
            parts: Any = stages(own)
            self._stages, self._draw = Stages(*map(own.runnable, parts)), own.runnable(own.reset)
        self._experience, self._c = blank_experience(own), own.record
        self._ticks = self._tick = own.constants.ticks
        self._seed, self._episode = int(np.random.default_rng().integers(2**62)), -1
        self._low, self._high, self._whole = own.command_limits

    def observation_space(self, robots: int) -> Space[Any]:
        """Describe some robots' observations, end to end."""
        return spaces.Box(-np.inf, np.inf, (robots * len(self.task.blank_observation),), np.float64)

    def action_space(self, robots: int) -> Space[Any]:
        """Describe some robots' actions, end to end: whole numbers from 0, or else ±1."""
        if self._whole:
            return spaces.MultiDiscrete(np.tile(self._high - self._low + 1, robots))
        return spaces.Box(-1.0, 1.0, (robots * len(self._low),), np.float32)

    def reset(self, seed: int | None) -> Floats:
        """Begin the next episode. A seed starts over, with the starts of `evaluate` for it."""
        if seed is not None:
            self._seed, self._episode = seed % 2**62, -1
        self._episode, self._tick, self._performance = self._episode + 1, 0, 0.0
        self._random = world_stream(mix(self._seed, TESTS), self._episode)
        self._world = self.task.world_record(self._random)
        self._state = self._draw(self._random, self._world)
        return self._observe()

    def step(self, actions: Any) -> tuple[Floats, Floats, bool, dict[str, float]]:
        """Take a tick. Return observations and rewards by robot, whether it is over, and facts."""
        tick, experience, c = self._tick, self._experience, self._c
        if tick == self._ticks:
            raise ResetNeeded("no episode is under way; call reset")
        commands = experience.commands[tick]
        commands[:] = self._commands(np.asarray(actions, dtype=float))
        self._stages.step(self._state, commands, self._random, self._world)
        self._tick += 1
        observations = self._observe()
        self._stages.judge(experience, tick, c)
        self._performance += self._stages.score(self._state, self._tick, c)
        over, facts = self._tick == self._ticks, {"performance": self._performance}
        return observations, experience.rewards[tick].copy(), over, facts

    def close(self) -> None:
        """Free Gazebo's world, if there is one."""
        self._resources.close()

    def _observe(self) -> Floats:
        observations: Floats = self._experience.observations[self._tick]
        self._stages.observe(observations, self._state, self._world)
        return observations.copy()

    def _commands(self, actions: Floats) -> Floats:
        wanted, low, high = self._experience.commands[0].size, self._low, self._high
        if actions.size != wanted or np.isnan(actions).any():
            raise InputError(f"action: the team's should be {wanted} numbers, not {actions!r:.60}")
        rows = actions.reshape(-1, len(low))
        commands = low + rows if self._whole else (high + low) / 2 + rows * (high - low) / 2
        within: Floats = np.minimum(np.maximum(commands, low), high)
        return within
