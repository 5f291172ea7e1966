"""Any Gymnasium environment as the twin of a task that is not compiled.

Its reward, and whether it has ended, are two more fields of the observation. After an early end
nothing moves, no behavior is active and nothing is earned, so every episode has the same length.
"""

from collections import namedtuple
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Literal

from hbrl.core.arrays import Floats
from hbrl.core.behavior import Behavior, Rule, as_behavior
from hbrl.core.errors import InputError
from hbrl.core.randomness import Random, integer
from hbrl.core.task import Constants, Task
from hbrl.gym.environment import MAX_NUMBERS, Env, Environment
from hbrl.gym.shortcut import Episode, shortcut
from hbrl.subsumption.episode import Loop
from hbrl.tasks.blame import blamed_on


@dataclass(frozen=True, kw_only=True)
class GymTask(Task):
    """A task that `gym_task` has made.

    Attributes:
        as_made: Its functions then. If one has been replaced since, it has no shortcut.
    """

    as_made: tuple[Any, ...] = ()

    def shortcut(self, usual: Loop, with_proposals: bool) -> Loop:
        """Make a quicker loop than `usual`, which gives the same experience."""
        if self.as_made != self._functions() or self.memory_size:
            return usual
        *rules, reward = (vars(each)["__wrapped__"] for each in self._functions()[4:])
        return shortcut(
            self, rules, None if reward is _own_reward else reward, usual, with_proposals
        )

    def _functions(self) -> tuple[Any, ...]:
        rules = (as_behavior(each).rule for each in self.behaviors)
        return self.reset, self.observe, self.step, self.score, *rules, self.reward


def gym_task(
    environment: str | Callable[[], Env],
    behaviors: Sequence[Behavior | Rule] = (),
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
    world = Environment(environment)
    sizes = world.sizes()

    @blamed_on(world.place)
    def reset(random: Random, c: Any) -> Episode:
        if c.robots != 1:
            raise InputError(f"robots: a Gymnasium environment has one, not {c.robots}")
        return Episode(*world.reset(integer(random, 2**31)))

    @blamed_on(world.place)
    def observe(episode: Episode, _robot: int, _c: Any) -> tuple[float, ...]:
        return (*episode.seen, episode.reward, float(episode.ended))

    def step(episode: Episode, commands: Floats, _random: Random, _c: Any) -> None:
        episode.reward = 0.0
        if not episode.ended:
            *episode.seen, episode.reward, ended = world.step(episode.step, commands[0].tolist())
            episode.ended = bool(ended)

    task = GymTask(
        constants=_timed(constants or Constants(), sizes.time_limit),
        observation=_named("Observation", observation, sizes.observation, ("reward", "ended")),
        command=_named("Command", None, sizes.action),
        reset=reset,
        observe=observe,
        step=step,
        reward=_nothing_after_end(parts.pop("reward", _own_reward)),
        measures=[_nothing_after_end(each) for each in parts.pop("measures", ())],
        score=lambda episode, _tick, _c: episode.reward,
        behaviors=[_until_end(as_behavior(each)) for each in behaviors],
        compiles=False,
        end_flag="ended",
        command_range=parts.pop("command_range", None) or _command_range(sizes.limits),
        **parts,
    )
    return replace(task, as_made=task._functions())


def _command_range(limits: Sequence[tuple[float, float, bool]]) -> list[Any]:
    if all(whole for *_, whole in limits):
        return [range(int(low), int(high) + 1) for low, high, _ in limits]
    return [(low, high) for low, high, _ in limits]


def _own_reward(_before: Any, _command: Any, after: Any, _tick: int, _c: Any) -> float:
    return float(after.reward)


def _nothing_after_end(reward: Callable[..., float]) -> Callable[..., float]:
    return wraps(reward)(lambda before, *others: 0.0 if before.ended else reward(before, *others))


def _until_end(behavior: Behavior) -> Behavior:
    def silenced(rule: Callable[..., Any]) -> Callable[..., Any]:
        return wraps(rule)(lambda o, *others: None if o.ended else rule(o, *others))

    table = behavior.table and replace(behavior.table, state=silenced(behavior.table.state))
    return replace(behavior, rule=silenced(behavior.rule), table=table)


def _named(
    kind: Literal["Observation", "Command"],
    names: str | Sequence[str] | None,
    count: int,
    extra: Sequence[str] = (),
) -> type[Any]:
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


def _timed(constants: Constants, limit: int | None) -> Constants:
    if "ticks" in constants.model_fields_set:
        return constants
    if not limit:
        raise InputError("the environment has no time limit; give constants=Constants(ticks=...)")
    return constants.changed({"ticks": limit})
