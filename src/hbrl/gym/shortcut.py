"""An environment's episode at about the cost of a loop written by hand.

The usual loop moves every number through the arrays of an `Experience` at each tick. Compiled,
that is free, but in Python it costs several steps of a small environment. This one keeps lists,
and fills the arrays once. It covers behaviors that follow their rules and have no memory.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats, named
from hbrl.core.behavior import Rule
from hbrl.core.experience import NO_ACTION, NO_STATE, NOBODY, Experience, running_total
from hbrl.core.task import Task
from hbrl.gym.environment import Step
from hbrl.subsumption.episode import Loop


@dataclass
class Episode:
    """The state of a task whose world is an environment."""

    step: Step
    seen: list[float]
    reward: float = 0.0
    ended: bool = False


class _Constants:
    """A record's fields as plain attributes, which Python reads far faster."""

    def __init__(self, record: Any) -> None:
        for name in record.dtype.names:
            setattr(self, name, record[name])

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)


def shortcut(
    task: Task,
    rules: Sequence[Rule],
    reward: Callable[..., float] | None,
    usual: Loop,
    with_proposals: bool,
) -> Loop:
    """Make the loop.

    Args:
        task: The task.
        rules: Those of its behaviors, as the user wrote them.
        reward: The user's own, or None for the environment's.
        usual: Runs the policies that follow a table.
        with_proposals: Whether to note what every behavior proposed.
    """
    kind, zero, new = task.observation, task.zero_command, tuple.__new__
    idle, tune = task.idle or (lambda _o, _c: zero), task.tune
    asked = rules if with_proposals else ()

    def loop(*arguments: Any) -> float:
        experience, policy, _, episode, _, _, record, *_ = arguments
        if policy.tabled.any():
            return usual(*arguments)
        tuned, step = _Constants(tune(record, policy.tuned)), episode.step
        c = _Constants(record) if task.idle or reward else record
        layers = [(index, rules[index]) for index in policy.structure.tolist()]
        o = new(kind, (*episode.seen, 0.0, 0.0))
        seen, controllers, commands, proposals = [o], [], [], []
        for _ in range(c["ticks"]):
            for controller, rule in layers:  # noqa: B007 - it is noted below
                if (command := rule(o, tuned)) is not None:
                    break
            else:
                controller, command = NOBODY, idle(o, c)
            for rule in asked:
                proposals.append(rule(o, tuned))
            o = new(kind, step(command))
            seen.append(o)
            controllers.append(controller)
            commands.append(command)
            if o[-1]:
                break
        lived = len(commands)
        _note_observations(experience, seen)
        rest = experience.observations[lived:-1, 0].tolist() if task.idle else []
        commands += [idle(new(kind, each), c) for each in rest]
        _note_decisions(experience, controllers, _rows(commands, zero))
        if with_proposals:
            _note_proposals(experience, proposals, zero)
        experience.rewards[:] = earned = experience.observations[1:, :, -2]
        if reward:
            experience.rewards[:lived, 0] = [
                reward(seen[tick], named(zero, commands[tick]), seen[tick + 1], tick + 1, c)
                for tick in range(lived)
            ]
        return running_total(earned)

    return loop


def _note_observations(experience: Experience, seen: Sequence[tuple[float, ...]]) -> None:
    rows = experience.observations[:, 0]
    numbers = np.fromiter(chain.from_iterable(seen), float, len(seen) * rows.shape[1])
    rows[: len(seen)] = numbers.reshape(len(seen), -1)
    rows[len(seen) :] = (*seen[-1][:-2], 0.0, 1.0)


def _note_decisions(experience: Experience, controllers: Sequence[int], commands: Floats) -> None:
    experience.controllers[: len(controllers), 0] = controllers
    experience.controllers[len(controllers) :] = NOBODY
    experience.commands[: len(commands), 0] = commands
    experience.commands[len(commands) :] = 0.0


def _note_proposals(experience: Experience, proposals: Sequence[Any], zero: Any) -> None:
    """Note each behavior's command or None, which are listed tick after tick."""
    active = bytes([each is not None for each in proposals])
    (places,) = np.frombuffer(active, bool).nonzero()
    experience.states[:], experience.choices[:], experience.proposals[:] = NO_STATE, NO_ACTION, 0.0
    experience.choices.reshape(-1)[places] = 1
    commands = _rows(list(compress(proposals, active)), zero)
    experience.proposals.reshape(-1, len(zero))[places] = commands


def _rows(commands: Sequence[Any], zero: Any) -> Floats:
    try:
        return np.array(commands, float).reshape(len(commands), len(zero))
    except ValueError:  # as when some are numbers and others tuples
        return np.array([named(zero, each) for each in commands])
