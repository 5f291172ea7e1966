"""A user's Gymnasium environment: made when needed, closed after use, and named in each fault."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from math import isfinite, isnan
from typing import Any, NoReturn, TypeVar

import gymnasium
import numpy as np

from hbrl.core import process as cleanup
from hbrl.core.errors import HbrlError, InputError
from hbrl.gym.spaces import from_numbers, limits, quick_action, quick_numbers, size, to_numbers
from hbrl.tasks.blame import explain, place_of
from hbrl.tasks.environment_sizes import Sizes, sizes_of

T = TypeVar("T")
Env = gymnasium.Env[Any, Any]
Step = Callable[[Any], list[float]]
"""Takes the action nearest to a command, which is a number or several. Returns the numbers of the
observation, then the reward, and then 1 if the episode has ended and 0 if not."""

MAX_NUMBERS = 1000
"""The most that an observation or an action may have."""
_STEP = "observation", "reward", "terminated", "truncated", "info"
_NUMBERS = float, int


class Environment:
    """Runs episodes in rows of numbers. Each thread of each process has an instance of its own.

    Args:
        source: An id for `gymnasium.make`, or a function that makes the environment.
    """

    def __init__(self, source: str | Callable[[], Env]) -> None:
        if not (isinstance(source, str) or callable(source)):
            raise InputError(
                "environment: should be an id, or a function that makes the environment, such as"
                f" `lambda: gymnasium.make(...)`, not {source!s:.60}"
            )
        self._make = partial(gymnasium.make, source) if isinstance(source, str) else source
        self.place = _place_of(source)
        """The start of a message about this environment."""
        self._name = source if isinstance(source, str) else _name_of(source)
        self._instances: dict[tuple[int, int], Env] = {}
        self._episodes: dict[tuple[int, int], object] = {}

    def sizes(self) -> Sizes:
        """Count the numbers in an observation and in an action, and find the time limit."""
        return sizes_of(self._name, self._measure)

    def _measure(self) -> Sizes:
        instance, counts = self._instance(), []
        for name in ("observation_space", "action_space"):
            try:
                space: Any = getattr(instance, name, None)
                counts.append(size(space))
            except InputError as error:
                raise InputError(f"{self.place}{name}: {error}") from None
        spec = getattr(instance, "spec", None)
        actions = limits(instance.action_space) if counts[1] <= MAX_NUMBERS else []
        return Sizes(counts[0], counts[1], spec and spec.max_episode_steps, tuple(actions))

    def reset(self, seed: int) -> tuple[Step, list[float]]:
        """Begin an episode, and return what steps it and the first observation."""
        instance = self._instance()
        result = self._call("reset(seed=...)", lambda: instance.reset(seed=seed))
        seen, _ = self._unpack("reset", result, "observation", "info")
        self._episodes[_owner()] = episode = self._stepper(instance)
        return episode, self._numbers("reset's observation", instance.observation_space, seen)

    def step(self, episode: Step, command: Sequence[float]) -> list[float]:
        """Step an episode, unless another has begun since."""
        if self._episodes.get(_owner()) is not episode:
            raise InputError(f"{self.place}runs one episode at a time, and another has begun")
        return episode(command)

    def _stepper(self, instance: Env) -> Step:
        """Make a `Step`. What is usual takes few operations, and all else is looked at in full."""
        move, space, actions = instance.step, instance.observation_space, instance.action_space
        usual_action, usual_numbers = quick_action(actions), quick_numbers(space)

        def step(command: Any) -> list[float]:
            if (action := usual_action(command)) is None:
                action = self._action(actions, command)
            try:
                result: Any = move(action)
            except Exception as error:  # noqa: BLE001 - raised again, with the environment's name
                self._fail("step", error)
            if type(result) is not tuple or len(result) != len(_STEP):
                result = self._unpack("step", result, *_STEP)
            seen, earned, terminated, truncated, _ = result
            if not (isinstance(earned, _NUMBERS) and isfinite(earned)):
                earned = self._reward(earned)
            numbers = usual_numbers(seen) or self._numbers("step's observation", space, seen)
            going = (terminated is False or terminated is np.False_) and truncated is False
            numbers += (
                float(earned),
                0.0 if going else float(np.any(terminated) or np.any(truncated)),
            )
            return numbers

        return step

    def _action(self, space: gymnasium.Space[Any], command: Any) -> Any:
        numbers = np.asarray(command, dtype=float).ravel().tolist()
        if len(numbers) != size(space) or any(map(isnan, numbers)):
            raise InputError(f"{self.place}a behavior gave it {numbers}; `hbrl check` looks for it")
        return from_numbers(space, iter(numbers))

    def _instance(self) -> Env:
        owner = _owner()
        if owner not in self._instances:
            inherited = any(process != os.getpid() for process, _ in self._instances)
            advice = "; each worker makes its own, so try --workers 1" if inherited else ""
            with cleanup.handlers_kept():
                self._instances[owner] = instance = self._call("making it", self._make, advice)
                # One that cannot give back what it took, such as `rclpy.init()`, is made only once.
                if _has_close(instance):
                    cleanup.defer(partial(self._close, owner))
        return self._instances[owner]

    def _close(self, owner: tuple[int, int]) -> None:
        self._episodes.pop(owner, None)
        self._call("close", self._instances.pop(owner).close)

    def _call(self, what: str, function: Callable[[], T], advice: str = "") -> T:
        try:
            return function()
        except Exception as error:  # noqa: BLE001 - raised again, with the environment's name
            self._fail(what, error, advice)

    def _fail(self, what: str, error: Exception, advice: str = "") -> NoReturn:
        if isinstance(error, HbrlError):
            raise error
        cause = explain(error) or " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"{self.place}{what} failed: {cause:.400}{advice}") from error

    def _unpack(self, method: str, result: Any, *names: str) -> Sequence[Any]:
        if isinstance(result, tuple | list) and len(result) == len(names):
            return result
        given = f"{len(result)} values" if isinstance(result, tuple) else _brief(result)
        raise InputError(
            f"{self.place}{method} should return ({', '.join(names)}), as Gymnasium's API says,"
            f" not {given}"
        )

    def _numbers(self, what: str, space: gymnasium.Space[Any], member: Any) -> list[float]:
        try:
            return to_numbers(space, member)
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"{self.place}{what} should have the shape of {_brief(space)}, not {_brief(member)}"
            ) from None

    def _reward(self, value: Any) -> float:
        """Read a finite number, which may come as an array of one."""
        with suppress(TypeError, ValueError):
            if isfinite(number := float(np.asarray(value, dtype=float).item())):
                return number
        raise InputError(f"{self.place}the reward should be one finite number, not {_brief(value)}")


def _owner() -> tuple[int, int]:
    return os.getpid(), threading.get_ident()


def _brief(value: object) -> str:
    return f"{' '.join(repr(value).split()):.80}"


def _has_close(instance: Any) -> bool:
    """Tell whether an environment or any of its wrappers does something in `close`."""
    close = getattr(type(instance), "close", gymnasium.Env.close)
    if close is gymnasium.Wrapper.close:
        return _has_close(instance.env)
    return close is not gymnasium.Env.close


def _name_of(make: Callable[[], Env]) -> str:
    """Name a function as every process does. A task's module is named by its file's digest."""
    return ".".join(getattr(make, key, "") for key in ("__module__", "__qualname__"))


def _place_of(source: Any) -> str:
    if isinstance(source, partial):
        names = [each for each in source.args if source.func is gymnasium.make]
        return _place_of(names[0] if names else source.func)
    return f"{source}: " if isinstance(source, str) else place_of(source)
