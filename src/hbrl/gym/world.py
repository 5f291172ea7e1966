"""Any Gymnasium environment as the twin of a task that is not compiled.

Its reward, and whether it has ended, are two more fields of the observation. After an early end
nothing moves, no behavior is active and nothing is earned, so every episode has the same length.
"""

import os
import threading
from collections import namedtuple
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial, wraps
from typing import Any, Literal

import gymnasium

from hbrl.core.arrays import Floats
from hbrl.core.behavior import Behavior, Rule, as_behavior
from hbrl.core.errors import InputError
from hbrl.core.randomness import Random, integer
from hbrl.core.task import Constants, Task
from hbrl.gym.spaces import from_numbers, size, to_numbers

MAX_NUMBERS = 1000
"""The most that an observation or an action may have."""

Environment = gymnasium.Env[Any, Any]


@dataclass
class _World:
    environment: Environment
    seen: list[float]
    reward: float = 0.0
    ended: bool = False


def gym_task(
    environment: str | Callable[[], Environment],
    behaviors: Sequence[Behavior | Rule],
    *,
    observation: str | Sequence[str] | None = None,
    constants: Constants | None = None,
    **parts: Any,
) -> Task:
    """Make a task whose world is a Gymnasium environment, and whose behaviors are any Python.

    Args:
        environment: An id for `gymnasium.make`, or a function that makes one.
        behaviors: Each gives an action's numbers, or None.
        observation: Names for an observation's numbers; by default x0, x1 and so on.
        constants: Settings. Unless they set `ticks`, it is the environment's time limit.
        **parts: Any other argument of `Task`, such as `pinned`, `idle` or another `reward`.
    """
    make = partial(gymnasium.make, environment) if isinstance(environment, str) else environment
    owned = cache(lambda _process, _thread: make())

    def own() -> Environment:
        return owned(os.getpid(), threading.get_ident())

    def reset(random: Random, c: Any) -> _World:
        if c.robots != 1:
            raise InputError(f"robots: a Gymnasium environment has one, not {c.robots}")
        first, _ = own().reset(seed=integer(random, 2**31))
        return _World(own(), to_numbers(own().observation_space, first))

    seen = _named("Observation", observation, own().observation_space, ("reward", "ended"))
    return Task(
        constants=_timed(constants or Constants(), own()),
        observation=seen,
        command=_named("Command", None, own().action_space),
        reset=reset,
        observe=lambda world, _robot, _c: (*world.seen, world.reward, float(world.ended)),
        step=_step,
        reward=partial(_judge, parts.pop("reward", _own_reward)),
        score=lambda world, _tick, _c: world.reward,
        behaviors=[_until_end(as_behavior(each)) for each in behaviors],
        compiles=False,
        **parts,
    )


def _step(world: _World, commands: Floats, _random: Random, _c: Any) -> None:
    world.reward = 0.0
    if not world.ended:
        environment = world.environment
        action = from_numbers(environment.action_space, iter(commands[0].tolist()))
        seen, reward, terminated, truncated, _ = environment.step(action)
        world.seen = to_numbers(environment.observation_space, seen)
        world.reward, world.ended = float(reward), bool(terminated or truncated)


def _own_reward(_before: Any, _command: Any, after: Any, _tick: int, _c: Any) -> float:
    return float(after.reward)


def _judge(reward: Callable[..., float], before: Any, *others: Any) -> float:
    return 0.0 if before.ended else reward(before, *others)


def _until_end(behavior: Behavior) -> Behavior:
    def silenced(rule: Rule) -> Rule:
        return wraps(rule)(lambda o, c: None if o.ended else rule(o, c))

    table = behavior.table and replace(behavior.table, state=silenced(behavior.table.state))
    return Behavior(behavior.name, silenced(behavior.rule), table)


def _named(
    kind: Literal["Observation", "Command"],
    names: str | Sequence[str] | None,
    space: gymnasium.Space[Any],
    extra: Sequence[str] = (),
) -> type[Any]:
    count = size(space)
    if count > MAX_NUMBERS:
        raise InputError(
            f"{kind.lower()}: {count:,} numbers are more than the limit of {MAX_NUMBERS:,}; wrap"
            " the environment so that it gives a few features"
        )
    fields = names.replace(",", " ").split() if isinstance(names, str) else names
    fields = fields or [f"x{place}" for place in range(count)]
    if len(fields) != count:
        raise InputError(f"{kind.lower()}: should have {count} names, not {len(fields)}")
    return namedtuple(kind, [*fields, *extra])


def _timed(constants: Constants, environment: Environment) -> Constants:
    if "ticks" in constants.model_fields_set:
        return constants
    limit = environment.spec and environment.spec.max_episode_steps
    if not limit:
        raise InputError("the environment has no time limit; give constants=Constants(ticks=...)")
    return constants.changed({"ticks": limit})
