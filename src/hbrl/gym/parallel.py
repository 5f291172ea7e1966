"""`hbrl.ParallelTaskEnv`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from gymnasium import Space

from hbrl.core.errors import InputError, MissingError
from hbrl.gym.stepper import Stepper, noted

try:
    from pettingzoo import ParallelEnv
except ImportError:
    raise MissingError("PettingZoo is not installed; run pip install 'hbrl[gym]'") from None

ByAgent = dict[str, Any]


class ParallelTaskEnv(ParallelEnv):  # type: ignore[misc]
    """A task as a PettingZoo environment, with an agent a robot. It takes what `TaskEnv` takes."""

    metadata = {"name": "hbrl_v0", "render_modes": []}

    def __init__(
        self,
        task: str | Path,
        backend: str = "twin",
        *,
        render_mode: str | None = None,
        **constants: Any,
    ) -> None:
        self.render_mode = noted(render_mode)
        self._stepper = stepper = Stepper(task, backend, constants)
        self.task = stepper.task
        self.possible_agents = [f"robot_{index}" for index in range(self.task.constants.robots)]
        self.agents: list[str] = []
        self.observation_spaces = {x: stepper.observation_space(1) for x in self.possible_agents}
        self.action_spaces = {x: stepper.action_space(1) for x in self.possible_agents}

    def observation_space(self, agent: str) -> Space[Any]:
        """Describe what one robot senses."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        """Describe what one robot can be told."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[ByAgent, ByAgent]:
        """Begin an episode."""
        self.agents = list(self.possible_agents)
        return self._by_agent(self._stepper.reset(seed)), {agent: {} for agent in self.agents}

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ...]:
        """Take a tick. An episode ends only by its time limit, for all the robots at once."""
        agents = self.possible_agents
        if absent := [agent for agent in self.agents if agent not in actions]:
            raise InputError(f"actions: there is none for {', '.join(absent)}")
        seen, rewards, over, facts = self._stepper.step([actions[each] for each in self.agents])
        self.agents = [] if over else self.agents
        ends = dict.fromkeys(agents, False), dict.fromkeys(agents, over)
        infos = {agent: dict(facts) for agent in agents}
        return self._by_agent(seen), self._by_agent(rewards.tolist()), *ends, infos

    def render(self) -> None:
        """Draw nothing."""

    def close(self) -> None:
        """Free Gazebo's world, if there is one."""
        self._stepper.close()

    def _by_agent(self, rows: Iterable[Any]) -> ByAgent:
        return dict(zip(self.possible_agents, rows, strict=True))
