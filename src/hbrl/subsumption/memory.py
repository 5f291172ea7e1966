"""Behaviors that remember numbers, or that hold their command for a while.

Such a behavior runs exactly once in every tick, whether or not it controls, and leaves its proposal
in the robot's memory. Arbitration then reads it there as often as it likes, and so stays a pure
function. A robot's memory is one row of floats, which is zero when an episode starts.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from hbrl.core.arrays import Floats, named, store
from hbrl.core.behavior import Behavior, Rule, Table
from hbrl.core.task import BehaviorSet
from hbrl.subsumption.arbitration import by_index

Recall = Callable[[Any, Floats, Any], Any]
"""`recall(observation, memory, c)` runs the behaviors that have memory, and returns what the rules
of `Recalling.task` take in place of an observation."""


class Recalling(NamedTuple):
    """A task whose rules have no memory, and the function that runs before them in each tick."""

    task: Any
    recall: Recall


def recalling(task: BehaviorSet) -> Recalling:
    """Split a task's behaviors into what changes the memory and what only reads it."""
    if not task.memory_size:
        return Recalling(task, lambda observation, _memory, _c: observation)
    behaviors, updates, first, zero = [], [], 0, task.zero_command
    for each in task.behaviors:
        size = each.memory_size(len(zero))
        rule = _remembered(first, zero) if size else _plain(each.rule)
        behaviors.append(Behavior(each.name, rule, each.table and _plain_table(each.table)))
        updates += [_update(each, first, first + size, zero)] if size else []
        first += size
    update, count = by_index(updates), len(updates)

    def recall(observation: Any, memory: Floats, c: Any) -> Any:
        for index in range(count):
            update(index, observation, memory, None, c)
        return observation, memory

    idle = task.idle and _plain(task.idle)
    return Recalling(replace(task, behaviors=behaviors, idle=idle), recall)


def _update(behavior: Behavior, first: int, end: int, zero: Any) -> Callable[..., None]:
    """Make the function that runs one behavior.

    Its part of the memory holds the ticks for which it is still active, its command, and then its
    own numbers.
    """
    given: Any = behavior.rule
    hold: Any = behavior.hold
    own = first + 1 + len(zero)
    rule = given if behavior.memory else lambda o, c, _numbers: given(o, c)
    seconds: Any = (lambda c: c[hold]) if isinstance(hold, str) else lambda _c: hold

    def update(_index: int, observation: Any, memory: Floats, _unused: None, c: Any) -> None:
        command = rule(observation, c, memory[own:end])
        if command is None:
            memory[first] = max(memory[first] - 1.0, 0.0)
        else:
            memory[first] = max(round(seconds(c) / c.dt), 0) + 1.0
            store(memory[first + 1 : own], named(zero, command))

    return update


def _remembered(first: int, zero: Any) -> Rule:
    end = first + 1 + len(zero)
    return lambda seen, _c: named(zero, seen[1][first + 1 : end]) if seen[1][first] else None


def _plain(rule: Rule) -> Rule:
    return lambda seen, c: rule(seen[0], c)


def _plain_table(table: Table) -> Table:
    actions = {words: _plain(rule) for words, rule in table.actions.items()}
    return Table(_plain(table.state), table.states, actions)
