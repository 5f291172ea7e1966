"""A whole policy as one behavior of another task.

The behavior is an ordinary one with memory, whose rule runs the policy's own arbitration. So it
runs once in every tick, and the policy's holds and memories go on while other layers control,
exactly as if its layers stood in the outer structure.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats, named, picked
from hbrl.core.behavior import Behavior, Fields, Nested, Rule, condition_words
from hbrl.core.control_paths import path_layout, path_taken
from hbrl.core.experience import NOBODY
from hbrl.core.task import BehaviorSet
from hbrl.core.tunables import tuning
from hbrl.subsumption.arbitration import arbitration
from hbrl.subsumption.memory import recalling
from hbrl.subsumption.policy import BY_RULE, Policy, table_rows

PATH, DT, LAYERS = range(3)
"""The places in its memory: the path taken, a tick's length, and then what its layers remember."""


def nest(
    name: str,
    task: BehaviorSet,
    policy: Policy,
    words: Any,
    when: Callable[[Any, Any], bool] | None = None,
    sees: Rule | None = None,
) -> Behavior:
    """Make the behavior that proposes whatever a policy commands.

    It is not active while none of the policy's layers is. They see the constants that they were
    trained with, apart from `dt`, which is the outer task's.

    Args:
        name: What the outer structure calls it.
        task: The policy's task.
        policy: One that never explores, and has at least one layer.
        words: For `Nested.words`.
        when: `when(o, c)` says if it may act, from the outer observation and constants.
        sees: `sees(o, c)` makes the policy's observation from those. By default each of its
            fields is the outer observation's field of the same name.
    """
    constants = task.tune(task.record, policy.tuned)
    task, policy = _only_layers(task, policy)
    (recalled, recall), layout, blank = recalling(task), path_layout(task), task.blank_observation
    arbitrate, retimed = arbitration(recalled), tuning(("dt",))
    allowed, seen = when or _always, sees or (lambda o, _c: picked(blank, o))

    def rule(o: Any, c: Any, memory: Floats) -> Any:
        memory[DT], remembered = c.dt, memory[LAYERS:]
        own = retimed(constants, memory[DT:LAYERS])
        observation = recall(named(blank, seen(o, c)), remembered, own)
        layer, command = arbitrate(observation, policy, 0, own)
        memory[PATH] = path_taken(layer, remembered, layout)
        return command if layer != NOBODY and allowed(o, c) else None

    rule.__doc__ = f"{condition_words(when) if when else 'Always'}, as its own layers decide."
    nested = Nested(task.behaviors, constants, blank._fields, when, sees, words)
    needs = Fields(() if sees else blank._fields, task.command._fields)
    return Behavior(name, rule, memory=LAYERS + task.memory_size, nested=nested, needs=needs)


def _always(_o: Any, _c: Any) -> bool:
    return True


def _only_layers(task: BehaviorSet, policy: Policy) -> tuple[BehaviorSet, Policy]:
    """Leave out the behaviors and the tables that a policy does not use, and its task's `idle`."""
    layers: Sequence[int] = policy.structure.tolist()
    tabled, rows = [each for each in layers if policy.tabled[each] != BY_RULE], table_rows(task)
    used = BehaviorSet(
        constants=task.constants,
        observation=task.observation,
        command=task.command,
        behaviors=[
            task.behaviors[each] if each in tabled else replace(task.behaviors[each], table=None)
            for each in layers
        ],
    )
    tables = policy.tables[[row for each in tabled for row in rows[each]]]
    return used, Policy(np.arange(len(layers)), policy.tabled[layers], tables, policy.tuned)
