"""The one loop that runs an episode: compiled in the twin, and as it stands around a simulator."""

from collections.abc import Callable
from typing import Any

from hbrl.core.arrays import borrowed
from hbrl.core.experience import Experience
from hbrl.core.randomness import CHOICES, STARTS, Random, mix, stream
from hbrl.core.task import Task
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.tick import Stages

AfterTick = Callable[[Any, Policy, Experience, int], None]
"""`after_tick(memory, policy, experience, tick)` may change its memory and the policy's tables."""
Loop = Callable[[Experience, Policy, Any, Any, Random, int, Any, Any], float]
"""`loop(experience, policy, memory, state, random, key, c, world)` gives the performance.

`world` is the constants as the twin sees them, with its uncertain ones drawn.
"""
Episode = Callable[[Experience, Policy, Any, int, int, int, Any], float]
"""`episode(experience, policy, memory, seed, number, start, c)` gives the performance."""


def world_stream(seed: int, start: int) -> Random:
    """Open the stream that a start state, and then the world's noise, are drawn from."""
    return stream(mix(mix(seed, STARTS), start))


def choice_key(seed: int, episode: int) -> int:
    """Name the behaviors' random choices in an episode."""
    return mix(mix(seed, CHOICES), episode)


def learn_nothing(_memory: Any, _policy: Policy, _experience: Experience, _tick: int) -> None:
    """Leave the policy as it is."""


def episode_loop(stages: Stages, after_tick: AfterTick = learn_nothing) -> Loop:
    """Make the loop in which all robots observe, all decide, all move, and all are rewarded."""
    observe, decide, step, judge, score = stages

    def loop(
        experience: Experience,
        policy: Policy,
        memory: Any,
        state: Any,
        random: Random,
        key: int,
        c: Any,
        world: Any,
    ) -> float:
        performance = 0.0
        observe(experience.observations[0], state, world)
        for tick in range(c.ticks):
            decide(experience, tick, policy, key, c)
            step(state, experience.commands[tick], random, world)
            observe(experience.observations[tick + 1], state, world)
            judge(experience, tick, c)
            performance += score(state, tick + 1, c)
            after_tick(memory, policy, experience, tick)
        return performance

    return loop


def twin_episode(task: Task, loop: Loop) -> Episode:
    """Make the function that draws a start state and runs `loop` from it, ready to compile."""
    reset, (draw, swap) = task.reset, task.drawing

    def run(arguments: Any) -> float:
        experience, policy, memory, state, random, key, c, world = borrowed(arguments)
        return loop(experience, policy, memory, state, random, key, c, world)

    def episode(
        experience: Experience,
        policy: Policy,
        memory: Any,
        seed: int,
        number: int,
        start: int,
        c: Any,
    ) -> float:
        random = world_stream(seed, start)
        world = swap(c, draw(random, c))
        state = reset(random, world)
        return run((experience, policy, memory, state, random, choice_key(seed, number), c, world))

    return episode
